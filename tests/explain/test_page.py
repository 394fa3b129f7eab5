"""The page in a real browser. Set ESTRELLA_CHROMIUM if `chromium` is not on PATH."""

import math
import os
import runpy
import shutil
from fractions import Fraction

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import estrella as es

ROMANIA = runpy.run_path("examples/romania.py")["problem"]
SMA_TREE = runpy.run_path("examples/sma_tree.py")["problem"]
HOSTILE = "</script><img src=x onerror=alert(1)><!--$script\u2028"
FLAGS = "gpu", "quic", "background-networking", "component-update", "sync"

# Keeps the text that each canvas shows now.
SPY = """
const { getContext } = HTMLCanvasElement.prototype;
const { fillText } = CanvasRenderingContext2D.prototype;
HTMLCanvasElement.prototype.getContext = function (...options) {
  this.texts = [];
  return getContext.apply(this, options);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, room) {
  this.canvas.texts.push(text);
  fillText.call(this, text, x, y, room);
};
"""


@pytest.fixture(scope="module")
def browser():
    """Playwright's event loop runs while this lasts, so it ends with the module."""
    chromium = os.environ.get("ESTRELLA_CHROMIUM") or shutil.which("chromium")
    assert chromium, "These tests need Chromium on PATH, or in ESTRELLA_CHROMIUM."
    with sync_playwright() as playwright:
        flags = [f"--disable-{flag}" for flag in FLAGS]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def show(browser, tmp_path):
    """Open a search's page. It must log no error, and request nothing."""
    faults, path, page = [], tmp_path / "page.html", browser.new_page()
    for event in "pageerror", "dialog":
        page.on(event, lambda fault: faults.append(fault))
    page.on("console", lambda m: m.type == "error" and faults.append(m.text))
    page.on("request", lambda r: r.url == path.as_uri() or faults.append(r.url))
    page.add_init_script(SPY)

    def show(search, problem, width=1280, dark=False, framed=False, **options):
        trace = search(problem, **{"trace": True} | options).trace
        trace.save(path)
        if framed:
            path.write_text(trace._repr_html_(), "utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme="dark" if dark else "light")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert not faults


def settle(page):
    page.evaluate("new Promise(requestAnimationFrame)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def slide(page, step):
    page.locator("#slider").fill(str(step))
    settle(page)


def rows(page, name):
    return [" ".join(r.split()) for r in page.locator(f"#{name} li").all_inner_texts()]


def texts(page, canvas):
    return page.evaluate("id => document.getElementById(id).texts", canvas)


def pixels(page, canvas):
    return page.evaluate("id => document.getElementById(id).toDataURL()", canvas)


def test_romania_is_stepped_through_with_keys_and_no_click(show):
    page = show(es.astar, ROMANIA)
    expect(page.locator("#position")).to_have_text("Step 1 of 7")
    expect(page.locator("#play")).to_have_text("Play")
    assert (rows(page, "open"), rows(page, "closed")) == (["Arad 0 + 366 = 366"], [])
    first = [pixels(page, canvas) for canvas in ("tree", "state", "chart")]

    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    expect(page.locator("#sentence")).to_contain_text("Take Sibiu")
    opened = [int(row.split()[-1]) for row in rows(page, "open")]
    assert opened == [413, 417, 447, 449, 671]
    assert rows(page, "closed") == ["Sibiu 140 + 253 = 393", "Arad 0 + 366 = 366"]
    assert "220 + 193 = 413" in texts(page, "tree")
    assert "Pitesti" not in texts(page, "tree")
    assert {"Pitesti", "Neamt", "140", "★"} <= set(texts(page, "state"))
    assert "393: 1; f 413: 0" in page.get_attribute("#chart", "aria-label")

    press(page, "End", "ArrowRight")
    expect(page.locator("#sentence")).to_contain_text("goal, at cost 418")
    press(page, "Home", "ArrowLeft")
    assert [pixels(page, canvas) for canvas in ("tree", "state", "chart")] == first


def test_play_pause_and_the_slider(show):
    page = show(es.astar, ROMANIA)
    page.click("#next")
    press(page, "Space")
    expect(page.locator("#play")).to_have_text("Pause")
    slide(page, 3)
    expect(page.locator("#play")).to_have_text("Play")
    press(page, "ArrowRight")  # The slider has the focus, and must not move twice.
    expect(page.locator("#position")).to_have_text("Step 5 of 7")
    page.select_option("#speed", "30")
    page.click("#play")
    expect(page.locator("#position")).to_have_text("Step 7 of 7")
    expect(page.locator("#play")).to_have_text("Play")


def test_the_tree_is_panned_and_zoomed_and_a_row_is_inspected(show):
    page = show(es.astar, ROMANIA)
    press(page, "End")
    seen = {pixels(page, "tree")}
    page.click("#zoom-in")
    seen.add(pixels(page, "tree"))
    page.drag_and_drop("#tree", "#tree", target_position={"x": 30, "y": 90})
    assert len(seen | {pixels(page, "tree")}) == 3
    page.locator("#open li", has_text="Zerind").click()
    expect(page.locator("#state-title")).to_have_text("Zerind")


def test_idastar_shows_its_thresholds(show):
    page, thresholds = show(es.idastar, ROMANIA), []
    for _ in range(int(page.get_attribute("#slider", "max")) + 1):
        thresholds.append(int(page.inner_text("#threshold").split()[1]))
        press(page, "ArrowRight")
    assert list(dict.fromkeys(thresholds)) == [366, 393, 413, 415, 417, 418]
    path = [row.split()[0] for row in rows(page, "closed")]
    assert path == ["Bucharest", "Pitesti", "Rimnicu", "Sibiu", "Arad"]


def test_smastar_shows_what_it_remembers_and_drops(show):
    page = show(es.smastar, SMA_TREE, max_nodes=3)
    slide(page, 3)
    assert "0 + 12 = 12 → 13 (15)" in texts(page, "tree")
    assert [row[0] for row in rows(page, "open")] == ["A", "G", "H"]
    assert rows(page, "closed") == ["B 10 + 5 = 15"]
    assert page.locator("#trail li").all_inner_texts() == ["A", "G"]


def test_boards_and_nets(show):
    page = show(es.astar, es.SlidingPuzzle("1 2 3 / 4 _ 6 / 7 5 8"))
    assert "".join(texts(page, "state")) == "12346758"
    press(page, "End")
    assert "".join(texts(page, "state")) == "12345678"
    cube = es.Cube("R", heuristic=lambda state: 0)
    assert "".join(texts(show(es.astar, cube), "state")) == cube.start


def maps():
    walls = np.zeros((9, 9), bool)
    walls[2:7, 4] = True
    yield es.Grid(walls=walls, diagonal=True).problem((4, 0), (4, 8)), ""
    voxels = es.Grid(walls=[walls] * 3, diagonal=True)
    yield voxels.problem((0, 4, 0), (2, 4, 8)), "Seen along the first axis"
    yield es.RobotMap(100 * walls, 0.5, radius=0.5).problem((0.2, 2), (4.2, 2)), ""
    village = es.RoadMap.read("examples/village.osm")
    yield village.problem((42.500, 1.501), (42.502, 1.504)), "OpenStreetMap"
    ring = [(n, (n + 1) % 999, 1) for n in range(999)]
    yield es.Graph.from_edges(ring, directed=True).problem(0, 20), "Laid out"


def test_every_map_shows_the_search_spread(show):
    for problem, note in maps():
        page = show(es.astar, problem)
        before = pixels(page, "state")
        press(page, "End")
        assert pixels(page, "state") != before
        assert texts(page, "state") == ["★"]
        assert note in page.text_content("#note")


def test_a_long_trace_says_that_it_is_cut_and_holds_few_rows(show):
    board = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1", heuristic="misplaced")
    page = show(es.astar, board, trace=5000, max_expansions=3000)
    expect(page.locator("#notice")).to_contain_text("first 5,000 events")
    press(page, "End")
    assert 0 < len(rows(page, "closed")) < 20
    assert page.inner_text("#state-sum") in texts(page, "tree")
    page.locator("#closed").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(page.locator("#closed li").last).to_contain_text("867/254/3_1")
    page.click("#whole")
    assert texts(page, "tree") == []


@pytest.mark.parametrize("dark", [False, True])
def test_a_phone_has_no_sideways_scroll(show, dark):
    long = es.Problem("x" * 300, neighbors=lambda s: [s + "y"], goal="x" * 300 + "yy")
    for problem in ROMANIA, long:
        page = show(es.idastar, problem, width=320, dark=dark)
        press(page, "End")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(paper[4:].split(",")[0]) < 128) == dark


def test_a_hostile_name_stays_text(show):
    graph = es.Graph.from_edges([(HOSTILE, "b", 1)]).problem("b", HOSTILE)
    for problem in graph, es.Problem("b", neighbors=lambda _: [HOSTILE], goal=HOSTILE):
        page = show(es.astar, problem)
        press(page, "End")
        expect(page.locator("#sentence")).to_contain_text(HOSTILE[:-1])
        assert page.locator("img").count() == 0


def test_unusual_searches(show):
    steps = {0: [(1, Fraction(1, 3)), (2, 2**60 + 1), (3, 1)]}
    guess = {0: 0, 1: 0, 2: 0, 3: math.inf}
    problem = es.Problem(0, lambda n: steps.get(n, []), goal=2, heuristic=guess)
    page = show(es.astar, problem)
    press(page, "End")
    assert {"1/3 + 0 = 1/3", "1 + ∞ = ∞"} <= set(texts(page, "tree"))
    expect(page.locator("#state-sum")).to_contain_text(str(2**60 + 1))
    page = show(es.astar, es.SlidingPuzzle("2 1 / 3 _"))
    expect(page.locator("#sentence")).to_contain_text("unsolvable")


def test_a_notebook_gets_the_page_in_a_sandbox(show):
    page = show(es.astar, ROMANIA, framed=True)
    assert page.get_attribute("iframe", "sandbox") == "allow-scripts"
    frame = page.frame_locator("iframe")
    frame.locator("#next").click()
    page.keyboard.press("ArrowRight")
    expect(frame.locator("#sentence")).to_contain_text("Take Sibiu")
