"""The page that steps through a search, in Chromium."""

import shutil
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

import estrella as es

EVENTS = 50_000

# A step counts until the frame after it, so that the time of painting is in it.
STEPS = """async (shares) => {
  const slider = document.getElementById("slider"), times = [];
  const frame = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  for (const [share, offset] of shares) {
    await frame();
    const began = performance.now();
    slider.value = Math.round(share * slider.max) + offset;
    slider.dispatchEvent(new Event("input"));
    await frame();
    times.push(performance.now() - began);
  }
  return times.slice(1);
}"""


def searches():
    board = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1", heuristic="misplaced")
    costs = np.random.default_rng(0).uniform(1, 9, (300, 300))
    grid = es.Grid(costs=costs, diagonal=False).problem((150, 150), (0, 0))
    streets = [(n, n + d, 1 + n * d % 7) for n in range(40_000) for d in (1, 200)]
    yield "A*, 8-puzzle", es.astar, board
    yield "IDA*, 8-puzzle", es.idastar, board
    yield "A*, grid", es.astar, grid
    yield "A*, graph", es.astar, es.Graph.from_edges(streets).problem(20_100, 0)


def stepping(options):
    """Writing, opening and stepping through 50,000 events, with no GPU."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        for name, search, problem in searches():
            trace = search(problem, trace=EVENTS, max_expansions=EVENTS).trace
            assert len(trace.events) == EVENTS
            page, path = browser.new_page(), Path(folder, "page.html")
            began = perf_counter()
            trace.save(path)
            written = perf_counter()
            page.goto(path.as_uri())
            page.evaluate(STEPS, [[0, 0]])
            opened = perf_counter()
            steps = page.evaluate(STEPS, [[1, -n] for n in range(41)])
            jumps = page.evaluate(STEPS, [[n % 2, 0] for n in range(21)])
            print(
                f"{name:15} {path.stat().st_size / 1e6:4.1f} MB, written in "
                f"{written - began:.2f} s, opened in {opened - written:.2f} s; a step "
                f"near the end {np.median(steps):.0f} ms (at most {max(steps):.0f}), "
                f"a jump from end to end at most {max(jumps):.0f} ms"
            )
            page.close()


PARTS = [stepping]
