"""Show on standard error that work is going on: a line that is redrawn on a terminal, a line now and then in a log.

This module imports no other part of farkle, so that a command can show its line while those are still loading.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple, TextIO, cast

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

QUIET_SECONDS = 2.0
"""How long a command may take before it says that it is working."""

_SECONDS_BETWEEN_LINES = 10.0  # in a log
_TICK_SECONDS = 0.1


class Figures(NamedTuple):
    stage: str
    share: float  # from 0 to 1
    details: list[str]


class StatusLine:
    """Shows a job's figures, or else that a command is working. Safe to call from many threads."""

    def __init__(self, first_log_line_after: float = _SECONDS_BETWEEN_LINES) -> None:
        self._started = time.monotonic()
        self._next_log_line = self._started + first_log_line_after
        self._console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False)
        self._lock = threading.RLock()
        self._live: Live | None = None
        self._figures: Figures | None = None
        self.command: str | None = None  # the name to show between jobs, until the command has answered

    def show(self, figures: Figures | None) -> None:
        """Show a job's figures. None says that the job has ended."""
        self._figures = figures
        self.update()

    def end(self) -> None:
        """Clear the line, so that something else can be printed in its place."""
        self.command = None
        self.show(None)

    def update(self) -> None:
        with self._lock:
            now = time.monotonic()
            if not self._figures and not (self.command and now > self._started + QUIET_SECONDS):
                if self._live:
                    self._live.stop()
                self._live = None
            elif not self._console.is_interactive:
                if now > self._next_log_line:
                    self._next_log_line = now + _SECONDS_BETWEEN_LINES
                    sys.stderr.write(" ".join(self._words(self._figures)) + "\n")
                    sys.stderr.flush()
            elif not self._live:
                self._live = Live(
                    console=self._console, get_renderable=self._drawing, transient=True, redirect_stdout=False
                )
                self._live.start(refresh=True)

    def _words(self, figures: Figures | None) -> tuple[str, str]:
        """Give the words before the bar, and those after it. The clock moves even while code is being compiled."""
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        clock = f"{minutes}:{seconds:02} so far"
        if figures is None:
            return f"{self.command or 'farkle'}:", f"working, {clock}"
        return f"{figures.stage}:", ", ".join([f"{figures.share:.0%}", *figures.details, clock])

    def _drawing(self) -> RenderableType:
        figures = self._figures
        before, after = self._words(figures)
        bar = ProgressBar(total=1, completed=figures.share, width=20) if figures else ProgressBar(None, width=20)
        row = Table.grid(padding=(0, 1))
        row.add_row(Text(before), bar, Text(after))
        return row


class _Announcing:
    """Stands in for a stream, and calls a function before anything is written to it."""

    def __init__(self, stream: TextIO, before_writing: Callable[[], None]) -> None:
        self._stream, self._before_writing = stream, before_writing

    def write(self, text: str) -> int:
        self._before_writing()
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


_of_command: StatusLine | None = None


def status_line() -> StatusLine:
    """Give the line of the command that this process runs. Where farkle is only a library, make a new one."""
    return _of_command or StatusLine()


@contextmanager
def showing_work(command: str | None) -> Iterator[None]:
    """Say that the command is working, from when it has taken `QUIET_SECONDS` until it begins to print its answer.

    With no command, only the figures of jobs are shown.
    """
    global _of_command
    line = _of_command = StatusLine(first_log_line_after=QUIET_SECONDS)
    line.command = command
    over = threading.Event()

    def tick() -> None:
        while not over.wait(_TICK_SECONDS):
            line.update()

    threading.Thread(target=tick, name="farkle-status-line", daemon=True).start()
    try:
        with redirect_stdout(cast(TextIO, _Announcing(sys.stdout, line.end))):
            yield
    finally:
        over.set()
        line.end()
        _of_command = None
