"""Time the companion in Chromium, from a file and with nothing stored: its solves, and its taps on a slowed CPU."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

import psutil

from farkle.benchmark.games import GAMES
from farkle.companion.site import PAGE, exported_files
from farkle.kernels.errors import FarkleError

if TYPE_CHECKING:
    from playwright.sync_api import Page

# Each is a game, its scores, and whether the taps come while it is being solved.
_TAPPED = {
    "two players": ("new-scoring", "4200,6100", False),
    "six, near the end": ("new-scoring", "9000,8000,9500,7000,8500,6000", False),
    "eight, all on 9,950": ("new-scoring", ",".join(["9950"] * 8), False),
    "five, during the family's solve": ("family", "5000,4000,6000,5500,3000", True),
}
_SLOWED = 4
_LONGEST_SOLVE = 300  # seconds

_WATCH_CHANCE = r"""() => {
  addEventListener("click", () => (globalThis.times = { start: performance.now() }), { capture: true, once: true });
  new MutationObserver(() => {
    const chance = document.querySelector("#scores .chance")?.textContent;
    if (chance) times.first ??= performance.now();
    if (/\.\d\d%/.test(chance)) times.exact ??= performance.now();
  }).observe(document.getElementById("scores"), { childList: true, subtree: true });
}"""

# A turn of two rolls. Each wait runs from when a tap is due to the end of the first frame after it.
_TAP_A_TURN = """async () => {
  const painted = async () => {
    await new Promise(requestAnimationFrame);
    await new Promise((resume) => scheduler.postTask(resume, { priority: "user-blocking" }));
  };
  const [taps, advice] = [[], []];
  const tap = async (selector, pause) => {
    const due = performance.now() + pause;
    await new Promise((resume) => setTimeout(resume, pause));
    document.querySelector(selector).click();
    await painted();
    taps.push(performance.now() - due);
    return due;
  };
  for (const [roll, move] of [["115234", "1 roll"], ["22253", "2225 bank"]]) {
    let due = 0;
    for (const face of roll) due = await tap(`[aria-label='Add a ${face}']`, due ? 400 : 2000);
    while (!document.querySelector(".move.best")) await painted();
    advice.push(performance.now() - due);
    await tap(`[data-move='${move}']`, 1000);
  }
  return [Math.max(...taps), Math.max(...advice)];
}"""


class PageSolve(NamedTuple):
    first_advice_seconds: float  # from the tap on Start
    exact_seconds: float
    added_memory: int  # the most bytes that the browser's processes held beyond what they did before that tap


class TapWaits(NamedTuple):
    slowest_tap_ms: float
    slowest_advice_ms: float  # from a roll's last tap to its ranked moves


def write_page(folder: Path) -> None:
    """Export the page with no table."""
    for path, content in exported_files({}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


@contextmanager
def _new_browser() -> Iterator["Page"]:
    program = shutil.which("chromium")
    if not (program and find_spec("playwright")):
        raise FarkleError("this needs chromium on PATH, and the test-browser extra")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 640})
        page.set_default_timeout(1000 * _LONGEST_SOLVE)
        yield page


def _link(folder: Path, game: str, **more: str) -> str:
    preset, changes = GAMES[game]
    sets = [("set", f"{key}={json.dumps(value)}") for key, value in changes.items()]
    return f"{(folder / PAGE).as_uri()}?{urlencode([('rules', preset), *sets, *more.items()])}"


def _browser_memory() -> int:
    """Add up the memory of this process's children, with what they share counted once."""
    held = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            info = child.memory_full_info()
            held += getattr(info, "pss", info.uss)
    return held


def time_solve(folder: Path, game: str) -> PageSolve:
    with _new_browser() as page:
        page.goto(_link(folder, game, name="Benchmark"))
        page.wait_for_selector("#start")
        page.evaluate(_WATCH_CHANCE)
        before = most = _browser_memory()
        page.click("#start")
        for _ in range(_LONGEST_SOLVE):
            page.wait_for_timeout(1000)
            most, times = max(most, _browser_memory()), page.evaluate("times")
            if "exact" in times:
                first, exact = ((times[key] - times["start"]) / 1000 for key in ("first", "exact"))
                return PageSolve(first, exact, most - before)
        raise FarkleError(f"the page did not solve {game}: {page.inner_text('#table-status')}")


def time_taps(folder: Path) -> Iterator[tuple[str, TapWaits]]:
    with _new_browser() as page:
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": _SLOWED})
        for name, (game, scores, while_solving) in _TAPPED.items():
            page.goto(_link(folder, game, scores=scores))
            page.wait_for_selector("#scores .chance:has-text('%')")
            page.wait_for_selector("#table-status", state="visible" if while_solving else "hidden")
            yield name, TapWaits(*page.evaluate(_TAP_A_TURN))
