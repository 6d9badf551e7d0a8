"""The real server with scripted dice, and real Chromium."""

import os
import shutil
import socket
import threading
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

import uvicorn

from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.web.app import create_app
from support.commands import require
from support.games import events_of, rules_of

DESKTOP, PHONE = {"width": 1100, "height": 760}, {"width": 360, "height": 640}
SHORT = {"preset": "standard", "target": 2000}


@contextmanager
def chromium():
    program = shutil.which("chromium")
    require(program and find_spec("playwright"), "needs chromium on PATH, and the test-browser extra")
    from playwright.sync_api import sync_playwright

    as_users_have_it = {"executable_path": program, "ignore_default_args": ["--disable-back-forward-cache"]}
    with sync_playwright() as playwright, closing(playwright.chromium.launch(**as_users_have_it)) as browser:
        yield browser


def expect(subject):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(subject)


@contextmanager
def serving(tables, configs, dice):
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(Catalog(SILENT, tables, configs)) as shelf:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(create_app(shelf, dice=dice), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


def photograph(page, name):
    """Set FARKLE_SCREENSHOTS to a folder to look at the pages."""
    if folder := os.environ.get("FARKLE_SCREENSHOTS"):
        width = page.viewport_size["width"]
        page.screenshot(path=Path(folder, f"{name}-{width}.png"), animations="disabled")
        page.screenshot(path=Path(folder, f"{name}-{width}-whole.png"), full_page=True, animations="disabled")


class Player:
    """Works the game page as a person does."""

    def __init__(self, page, address, dice):
        self.page, self.address, self.dice = page, address, dice

    def start(self, rules, *seats, tutor=True):
        """A seat is a strategy, or `person:NAME`."""
        page = self.page
        page.goto(self.address)
        page.select_option("#rules", rules)
        page.select_option("#count", str(len(seats)))
        for number, seat in enumerate(seats):
            kind, _, name = seat.partition(":")
            page.select_option(f"#kind-{number}", kind)
            if name:
                page.fill(f"#name-{number}", name)
        page.set_checked("#setup-tutor", tutor)
        self.look("setup")
        page.click("#start")
        page.wait_for_selector("#game", timeout=120_000)
        self.pause()

    def look(self, name):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide"
        photograph(self.page, name)

    def sees(self, selector, words):
        """Assert that something with these words is wholly inside the viewport."""
        expect(self.page.locator(selector)).to_contain_text(words)
        expect(self.page.locator(selector)).to_be_in_viewport(ratio=0.99)

    def pause(self, milliseconds=500):
        """Let the moment pass in which the page takes a press for half of a double click."""
        self.page.clock.fast_forward(milliseconds)

    def press(self, selector):
        self.pause()
        self.page.click(selector)
        self.pause()

    def text(self, selector):
        return self.page.inner_text(selector)

    def faces(self, selector):
        return "".join(die.get_attribute("data-face") for die in self.page.locator(f"#dice {selector}").all())

    @property
    def selected(self):
        return self.faces("[aria-pressed=true]")

    @property
    def enabled(self):
        return self.page.locator("#felt .buttons button:enabled").all_text_contents()

    @property
    def announced(self):
        return [line.get_attribute("class") for line in self.page.locator("#announcements p").all()]

    def select(self, faces):
        for face in faces:
            self.page.locator(f"#dice [data-face='{face}'][aria-pressed=false]").first.click()

    def moving(self, action, pause=500):
        """Every move draws the dice anew."""
        before = self.page.query_selector("#dice .die")
        action()
        before.wait_for_element_state("hidden")
        self.pause(pause)

    def roll(self, thrown=None, keep=""):
        self.dice.queue += [thrown] if thrown else []
        self.select(keep)
        self.moving(lambda: self.page.click("#roll"))

    def bank(self, keep=""):
        self.select(keep)
        self.moving(lambda: self.page.click("#done"))

    def score_with(self, *rolls):
        """A turn of rolls in which all six dice score."""
        for number, thrown in enumerate(rolls):
            self.roll(thrown, keep=rolls[number - 1] if number else "")
        self.bank(rolls[-1])


def resume(player, script, rules=SHORT, seats=("human", "human"), **heading):
    """Open a saved game that has got this far."""
    match = Match.start(Heading(rules=rules_of(rules), players=read_seats(seats), **heading))
    match.play(*events_of(script))
    player.page.goto(f"{player.address}?game={match.record.path.stem}")
    player.page.wait_for_selector("#game")
    return lambda: Match.resume(match.record.path)
