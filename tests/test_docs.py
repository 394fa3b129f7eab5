"""The manual is true: its code runs, its links lead somewhere, its reference is fresh.

A page's `python` blocks share their names. Each line of an `sh` block is an `estrella`
command that must succeed. A `text` block is the output of the block just before it,
in which "..." stands for anything. `<!-- not run: why -->` exempts the next block.
"""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from estrella.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

FENCE = re.compile(r"^ *```.*?```$", re.MULTILINE | re.DOTALL)
BLOCK = re.compile(
    r"(?P<exempt>^<!-- not run: [^\n]+ -->\n)?"
    r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
LINK = re.compile(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)')
SECONDS = re.compile(r"\d+\.\d+ s\b")


def each_page(skip=""):
    pages = [page for page in PAGES if page.name != skip]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_commands(code):
    for line in code.replace("\\\n", "").splitlines():
        program, *args = shlex.split(line, comments=True)
        assert program == "estrella", f"Only estrella can be run: {line}"
        assert main(args) == 0, line


def assert_shown(shown, printed):
    shown, printed = (SECONDS.sub("0 s", text) for text in (shown, printed))
    if not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
        assert printed == shown


@each_page(skip="performance.md")  # Its commands run the benchmarks.
def test_code_blocks_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        # The reference's `pycon` blocks are docstrings' examples, which run as such.
        if block["exempt"] or block["language"] in ("text", "pycon"):
            continue
        if block["language"] == "python":
            # Padded, so that a traceback names the line of the page.
            source = "\n" * text.count("\n", 0, block.start("code")) + block["code"]
            exec(compile(source, str(page), "exec"), names)
        else:
            assert block["language"] == "sh", f"Name its language: {block[0]}"
            run_commands(block["code"])
        printed = capsys.readouterr().out
        if block["output"]:
            assert_shown(block["output"], printed)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    """Return the names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


@each_page()
def test_links_resolve(page):
    for name, anchor in LINK.findall(re.sub(r"`[^`]*`", "", prose(page))):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    linked = {ROOT / name for name, _ in LINK.findall(prose(ROOT / "README.md"))}
    assert set(PAGES) - linked == {ROOT / "README.md"}


def test_the_api_reference_is_up_to_date():
    built = runpy.run_path(str(ROOT / "docs/build_api.py"))["reference"]()
    is_fresh = built == (ROOT / "docs/api.md").read_text("utf-8")
    assert is_fresh, "docs/api.md differs from the docstrings; run `make docs`."
