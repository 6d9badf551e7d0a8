"""Show a run's progress: a bar on a terminal, a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn
from rich.progress import Progress as Bar

from farkle.cli.output import duration, note
from farkle.pipeline.progress import Progress
from farkle.pipeline.store.header import Header

_SECONDS_BETWEEN_LINES = 10


def describe(progress: Progress, header: Header | None) -> list[str]:
    parts = []
    if header and progress.stage == "sweep":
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


class Terminal:
    def __init__(self, bar: Bar) -> None:
        self._bar = bar
        self._task = bar.add_task("starting", total=None, details="")
        self._last_line = time.monotonic()

    def say(self, message: str) -> None:
        note(message)

    def counter(self, name: str) -> Callable[[int, int], None]:
        return lambda done, total: self.advance(Progress(name, done, total))

    def advance(self, progress: Progress, header: Header | None = None) -> None:
        details = describe(progress, header)
        self._bar.update(
            self._task,
            description=progress.stage,
            completed=progress.done,
            total=progress.total,
            details=", ".join(details),
        )
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            note(", ".join([f"{progress.stage}: {progress.done / progress.total:.0%}", *details]))


@contextmanager
def terminal() -> Iterator[Terminal]:
    console = Console(stderr=True, soft_wrap=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(20),
        TaskProgressColumn(),
        TextColumn("{task.fields[details]}"),
    )
    with Bar(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        yield Terminal(bar)
