"""Time the page in Chromium, from a file and with nothing stored: its solves, and its taps on a slowed CPU."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

import psutil

from farkle.benchmark.games import GAMES, TWELVE_DICE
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

# Each wait runs from when a tap is due to the end of the first frame after it.
_TAPPING = """
  globalThis.painted = async () => {
    await new Promise(requestAnimationFrame);
    await new Promise((resume) => scheduler.postTask(resume, { priority: "user-blocking" }));
  };
  globalThis.taps = [];
  globalThis.tap = async (selector, pause = 300) => {
    while (!document.querySelector(selector)) await painted();
    const due = performance.now() + pause;
    await new Promise((resume) => setTimeout(resume, pause));
    document.querySelector(selector).click();
    await painted();
    taps.push(performance.now() - due);
    return due;
  };"""

# Perfect play goes first. This gives the milliseconds since the page was opened, once it has shown a choice of dice.
_LET_THE_COMPUTER_BEGIN = """async () => {
  await tap("#play-computer", 0);
  const first = document.getElementById("mover");
  first.value = 1;
  first.dispatchEvent(new Event("change"));
  globalThis.randomRoll = () => "115234"; // it has several moves, so it needs the table
  await tap("#start", 0);
  while (!document.querySelector("#thrown [aria-pressed=true]")) await painted();
  return performance.now();
}"""

# From the first screen through a whole game against the computer, by the hint.
_PLAY_THE_COMPUTER = """async () => {
  for (const selector of ["#play-computer", "#start", "#auto-play"]) await tap(selector, 1000);
  const advice = [];
  while (!document.getElementById("ranking")) {
    if (document.querySelector("#hint:enabled")) {
      await tap("#thrown button");
      const due = await tap("#hint");
      while (!document.querySelector(".move.best")) await painted();
      advice.push(performance.now() - due);
      await tap(".move.best");
    } else {
      await tap("#rolling .primary:enabled, #hint:enabled");
    }
  }
  await tap("#open-sheet");
  return [Math.max(...taps), Math.max(...advice)];
}"""

# A turn of two rolls, and then one that is typed on the keypad.
_TAP_A_TURN = """async () => {
  const advice = [];
  for (const [roll, move] of [["115234", "1 roll"], ["22253", "2225 bank"]]) {
    let due = 0;
    for (const face of roll) due = await tap(`[aria-label='Add a ${face}']`, due ? 400 : 2000);
    while (!document.querySelector(".move.best")) await painted();
    advice.push(performance.now() - due);
    await tap(`[data-move='${move}']`, 1000);
  }
  for (const key of ["#switch", "[data-key='6']", "[data-key='50']", "#bank", "#open-sheet"]) await tap(key);
  return [Math.max(...taps), Math.max(...advice)];
}"""

# This gives the seconds from the tap to the first set in the ranking, and to the end of the search.
_PICK_A_SET = """async (dice) => {
  for (const die of dice) keepOwnedDie(die, 1);
  const due = await tap("#pick-set");
  while (!document.querySelector("#best-sets button")) await painted();
  const first = performance.now();
  while (document.getElementById("search-status").textContent.startsWith("Still")) await painted();
  return [first, performance.now()].map((time) => (time - due) / 1000);
}"""


class PageSolve(NamedTuple):
    first_advice_seconds: float  # from the tap on Start
    exact_seconds: float
    added_memory: int  # the most bytes that the browser's processes held beyond what they did before that tap


class TapWaits(NamedTuple):
    slowest_tap_ms: float
    slowest_advice_ms: float  # from a roll's last tap, or from Hint, to the ranked moves


class SetSearch(NamedTuple):
    first_set_seconds: float
    ranking_seconds: float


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
        page.add_init_script(_TAPPING)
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
        if game == "rounds-alone":  # the solve begins with this tap, so the time does too
            page.click("#play-alone")
        page.click("#start")
        for _ in range(_LONGEST_SOLVE):
            page.wait_for_timeout(1000)
            most, times = max(most, _browser_memory()), page.evaluate("times")
            if "exact" in times:
                first, exact = ((times[key] - times["start"]) / 1000 for key in ("first", "exact"))
                return PageSolve(first, exact, most - before)
        raise FarkleError(f"the page did not solve {game}: {page.inner_text('#table-status')}")


def time_first_perfect_move(folder: Path) -> float:
    """Time the page from being opened to perfect play's first choice under `standard`, in seconds."""
    with _new_browser() as page:
        page.goto((folder / PAGE).as_uri())
        return float(page.evaluate(_LET_THE_COMPUTER_BEGIN)) / 1000


def time_best_set(folder: Path) -> SetSearch:
    """Time the search among the twelve dice of the case `choose`, against the same opponent."""
    with _new_browser() as page:
        page.goto((folder / PAGE).as_uri())
        page.click("#keep-score")
        page.select_option("#rules", "kcd")
        page.check("#change")
        for place in range(2):
            page.select_option(f"#die-1-{place}", "lucky")
        return SetSearch(*page.evaluate(_PICK_A_SET, TWELVE_DICE.split(",")))


def time_taps(folder: Path) -> Iterator[tuple[str, TapWaits]]:
    with _new_browser() as page:
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": _SLOWED})
        page.goto((folder / PAGE).as_uri())
        yield "a whole game against the computer", TapWaits(*page.evaluate(_PLAY_THE_COMPUTER))
        for name, (game, scores, while_solving) in _TAPPED.items():
            page.goto(_link(folder, game, scores=scores))
            page.wait_for_selector("#scores .chance:has-text('%')")
            page.wait_for_selector("#table-status", state="visible" if while_solving else "hidden")
            yield name, TapWaits(*page.evaluate(_TAP_A_TURN))
