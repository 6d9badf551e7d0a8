"""Every long command shows progress within 3 s, and stops within 2 s of Ctrl-C.

Each runs on a terminal with no compiled code. On a busy machine the clock says nothing, so a wait counts as too long
only if the command also used that much CPU time in it, or if it never ends.
"""

import io
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pexpect
import psutil
import pytest
from support.games import strategies

from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading

PATIENCE = 60  # seconds before a wait counts as a hang
SHOW_CURSOR, HIDE_CURSOR = "\x1b[?25h", "\x1b[?25l"
EIGHT = " ".join(["estimate"] * 8)
LOADED = "standard --set dice_sets=odd:2,weighted,pie/lucky:2"

# Each command, with what it shows once it is at its own work.
COMMANDS = {
    "solve three-players": "sweep:",
    "solve three-players --workers 6": "sweep:",
    f"solve {LOADED}": "sweep:",
    f"plan {LOADED}": "timing 2 players:",
    "verify {table}": "verify:",
    f"simulate {EIGHT} --table {{table}}": "simulate:",
    "review {game} --table {table}": "review:",
    "play --opponent card --table {table}": "so far",
    "compare optimal card --table {table}": "so far",
    "card --table {table}": "so far",
    "report --table {table}": "so far",
    "choose --own odd:3,pie,weighted:2": "so far",
    "measure estimate --players 8 --table {table}": "so far",
    "export site": "sweep:",
    "odds --scores 0,0": "sweep:",
}


@pytest.fixture(scope="module")
def table(solved):
    return solved(rules="standard")


@pytest.fixture(scope="module")
def game(table, tmp_path_factory):
    heading = Heading(rules=table.layout.rules, players=read_seats(["threshold:300"] * 8), seed=1)
    match = Match.start(heading, tmp_path_factory.mktemp("game") / "eight.jsonl")
    (strategy,) = strategies(table, "threshold:300")
    while not match.game.winners:
        match.play(match.computer_decision(lambda _: strategy) or match.throw(match.game))
    return match.record.path


class Stopwatch:
    def __init__(self, pid):
        self._process = psutil.Process(pid)
        self._wall = time.monotonic()
        self._first_cpu = self._cpu = sum(self._process.cpu_times()[:2])

    def seconds(self):
        """The lesser of wall and CPU time. Once the process is gone, its CPU time is the last that was read."""
        with suppress(psutil.NoSuchProcess):
            self._cpu = sum(self._process.cpu_times()[:2])
        return min(time.monotonic() - self._wall, self._cpu - self._first_cpu)


def read_until(terminal, condition):
    """Keep reading, or the command would wait for its terminal."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        terminal.expect([pexpect.TIMEOUT, pexpect.EOF], timeout=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("command", "at_work"), COMMANDS.items(), ids=[command[:36] for command in COMMANDS])
def test_a_long_command_shows_progress_and_stops(command, at_work, table, game, tmp_path):
    words = [word.format(table=table.location, game=game) for word in command.split()]
    environment = os.environ | {"FARKLE_CACHE": str(tmp_path / "cache"), "TERM": "xterm"}
    options = {"cwd": tmp_path, "env": environment, "encoding": "utf-8", "timeout": PATIENCE}
    with pexpect.spawn(sys.executable, ["-m", "farkle", *words], **options) as terminal:
        shown = terminal.logfile_read = io.StringIO()
        since_start = Stopwatch(terminal.pid)
        terminal.expect("(?=so far)")
        assert since_start.seconds() < 3
        terminal.expect(at_work)
        working = Stopwatch(terminal.pid)
        read_until(terminal, lambda: working.seconds() > 0.3)

        since_ctrl_c = Stopwatch(terminal.pid)
        terminal.sendintr()
        read_until(terminal, lambda: since_ctrl_c.seconds() >= 2 or not terminal.isalive())
        assert since_ctrl_c.seconds() < 2
        terminal.expect(pexpect.EOF)
    assert "Traceback" not in shown.getvalue()
    assert shown.getvalue().rfind(SHOW_CURSOR) > shown.getvalue().rfind(HIDE_CURSOR)
    assert terminal.exitstatus == 128 + signal.SIGINT


STUCK = """
import hashlib, sys
from farkle import __main__
from farkle.cli import main
main.run = lambda _: hashlib.pbkdf2_hmac("sha512", b"", b"", 2_000_000_000)  # many minutes in one call
__main__.main()
"""


@pytest.mark.slow
def test_a_command_that_is_stuck_in_compiled_code_says_so_in_a_log_and_stops():
    with subprocess.Popen([sys.executable, "-c", STUCK], stderr=subprocess.PIPE, text=True) as command:
        try:
            assert command.stderr.readline().startswith("farkle: working, 0:0")
            command.terminate()
            assert command.wait(PATIENCE) == 128 + signal.SIGTERM
        finally:
            command.kill()
