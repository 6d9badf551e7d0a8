"""Show a run's progress: a bar on a terminal, a line now and then in a log."""

import time
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn
from rich.progress import Progress as Bar

from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.units import duration
from farkle.terminal.output import note

_SECONDS_BETWEEN_LINES = 10


def _details(progress: Progress) -> list[str]:
    parts = []
    if header := progress.header:
        parts.append(f"depth {header.depths_done}/{header.layout.depths}")
        if header.layout.rules.penalty:
            parts[-1] += f" of sweep {header.sweep.number}"
        if header.residual is not None:
            parts.append(f"residual {header.residual:.1e}")
    if progress.positions_per_second:
        parts.append(f"{progress.positions_per_second:,.0f} positions/s")
    if progress.seconds_left is not None:
        parts.append(f"{duration(progress.seconds_left)} left")
    return parts


class Terminal(Watcher):
    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._last_line = time.monotonic()

    def say(self, message: str) -> None:
        note(message)

    def advance(self, progress: Progress) -> None:
        if not self._bar:
            console = Console(stderr=True, soft_wrap=True)
            columns = "{task.description}", BarColumn(20), TaskProgressColumn(), "{task.fields[details]}"
            options: dict[str, Any] = {"transient": True, "refresh_per_second": 2, "redirect_stdout": False}
            self._bar = Bar(*columns, console=console, disable=not console.is_terminal, **options)
            self._task = self._bar.add_task("", details="")
            self._bar.start()
        details, (stage, done, total, *_) = _details(progress), progress
        self._bar.update(self._task, description=stage, completed=done, total=total, details=", ".join(details))
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            note(", ".join([f"{stage}: {done / total:.0%}", *details]))

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None
