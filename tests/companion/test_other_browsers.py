"""The companion's main flows in Firefox and in WebKit."""

import re

import pytest
from support.commands import farkle
from support.page_scripts import SEEDED_DICE
from support.webdriver import eventually, firefox, webkit

pytestmark = pytest.mark.servers

LINK = "?rules=standard&scores=4200,6100&turn=350&roll=11523"


@pytest.fixture(params=[firefox, webkit])
def driver(request, tmp_path):
    with request.param(tmp_path) as driver:
        yield driver


def test_a_file_advises_and_a_host_solves_and_keeps_score_offline(driver, request, site, from_file, static_host):
    def sees(selector, pattern):
        eventually(lambda: re.search(pattern, " ".join(driver.texts(selector))))

    def tap(roll):
        for face in roll:
            driver.click(f"[aria-label='Add a {face}']")

    def total(typed):
        for digit in typed:
            driver.click(f"[data-key='{digit}']")
        driver.click("#bank")

    driver.goto(from_file + LINK)
    sees(".move.best", "Bank 600.*27.09%")

    with static_host(site) as address:
        driver.goto(address)
        driver.element("#offline")
    driver.goto(f"{address}?rules=standard&set=target=2000&set=opening=300&name=Ours")  # the host has stopped
    driver.click("#change-rules")
    driver.click("#rules-check")
    driver.fill("#rules-name", "Kitchen")
    driver.click("#rules-use")
    for place, name in enumerate(["Ann", "Bo"]):
        driver.fill(f"#name-{place}", name)
    driver.click("#start")
    tap("111526")
    position = ["--set", "target=2000", "--set", "opening=300", "--scores", "0,0", "--roll", "111526", "--json"]
    sees(".move.best", re.escape(f"{farkle('advise', *position).json['moves'][0]['win']:.2%}"))
    driver.photograph(f"companion-{request.node.callspec.id}")
    driver.click("[data-move='1115 bank']")
    driver.click("#switch")
    total("600")

    driver.goto(address)
    sees("#scores .score", "^350 600$")
    driver.click("[data-turn='1']")  # the window is wide, so the sheet lies beside the game
    driver.fill("#total", "400")
    driver.click("#bank")
    driver.click("#open-menu")
    driver.click("#open-seating")
    driver.click("#join")
    driver.fill("#seating-rows li:last-child .name", "Cy")
    driver.click("#seat")
    sees("#scores .score", "^400 600 0$")
    driver.click("#undo")
    driver.click("#redo")
    sees("#scores .chance", "about")
    driver.click("#open-menu")
    driver.run("history.back()")
    eventually(lambda: not driver.texts("dialog[open]"))
    tap("122346")
    driver.click("[data-move='1 roll']")
    tap("11156")
    driver.click("[data-move='1115 bank']")
    driver.fill("#total", "1,400")
    driver.click("#bank")
    driver.click("#farkle")
    driver.click("#farkle")
    sees("#advice", "Bo won!.*chance of winning.*Ann.*gave up")
    driver.photograph(f"companion-{request.node.callspec.id}-review")


def test_a_whole_game_against_perfect_play_offline(driver, request, site, static_host):
    def next_button():
        """Give the selector of what is to be pressed next, once there is something."""
        choices = [
            "#ranking",
            ".move.best",
            "#hint:enabled:not([aria-pressed=true])",
            "#rolling:not(:has(#hint:enabled)) .primary:enabled",
        ]
        return eventually(lambda: next((selector for selector in choices if driver.texts(selector)), None))

    with static_host(site) as address:
        driver.goto(address)
        driver.element("#offline")
    driver.goto(address)
    driver.element("#play-computer")
    driver.photograph(f"companion-{request.node.callspec.id}-first")
    driver.click("#play-computer")
    driver.click("#change")
    driver.fill("#target", "1,000")
    driver.run(SEEDED_DICE)
    driver.photograph(f"companion-{request.node.callspec.id}-setup")
    driver.click("#start")
    driver.click("#auto-play")
    driver.click("#thrown button:enabled")
    assert len(driver.texts("#thrown [aria-pressed=true]")) == 1
    driver.photograph(f"companion-{request.node.callspec.id}-felt")
    rolled = driver.texts("#thrown .spoken")
    driver.goto(address)
    eventually(lambda: driver.texts("#thrown .spoken") == rolled)
    while (selector := next_button()) != "#ranking":
        driver.click(selector)
    assert max(int(score.replace(",", "")) for score in driver.texts("#scores .score")) >= 1000
    eventually(lambda: driver.texts("#review .graph"))
