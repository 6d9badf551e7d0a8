"""Measure how soon an export shows advice: python tests/companion/time_taps.py FOLDER [RULES]. This is no test.

Chromium's CPU is slowed four times. A turn begins, the dice are thrown, and six taps follow. The time
runs from the last tap to the end of the first frame that has the ranked moves.
"""

import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

THROW, BETWEEN_TAPS = 2000, 400  # milliseconds
POSITIONS = {
    "two players": "4200,6100",
    "six, at the start": "0,0,0,0,0,0",
    "six, halfway": "5000,4000,6000,5500,3000,7000",
    "six, near the end": "9000,8000,9500,7000,8500,6000",
    "eight, in the final round": "9000,8000,9500,7000,8500,6000,9000,10500",
    "eight, all on 9,950": ",".join(["9950"] * 8),
}
ROLLS = {"ordinary": ["115234", "111552", "123456"], "2,500": ["222333"]}
PLAY = """async ([roll, pause, between]) => {
  const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const tap = (face) => document.querySelector(`[aria-label='Add a ${face}']`).click();
  const lastTap = performance.now() + pause + 5 * between;
  for (let place = 0; place < 6; place++) {
    await sleep(lastTap - (5 - place) * between - performance.now());
    tap(roll[place]);
  }
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(".move.best"));
  await new Promise((resume) => scheduler.postTask(resume, { priority: "user-blocking" }));
  return performance.now() - lastTap;
}"""


def main(folder, rules="standard"):
    address = Path(folder, "index.html").absolute().as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 640})
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        for name, scores in POSITIONS.items():
            for kind, rolls in ROLLS.items():
                waits = []
                for roll in rolls:
                    page.goto(f"{address}?rules={rules}&scores={scores}")
                    waits.append(page.evaluate(PLAY, [roll, THROW, BETWEEN_TAPS]))
                print(f"{name}, {kind} roll: median {median(waits):.0f} ms, most {max(waits):.0f} ms", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
