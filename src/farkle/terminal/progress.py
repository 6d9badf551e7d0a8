"""Show a run's progress: a bar on a terminal, a line now and then in a log."""

from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.units import duration
from farkle.terminal.output import note
from farkle.terminal.status_line import Figures, status_line


def _details(progress: Progress) -> list[str]:
    parts = []
    if header := progress.header:
        parts.append(f"depth {header.depths_done}/{header.layout.depths}")
        if header.layout.repeats_sweeps:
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
        self._line = status_line()

    def say(self, message: str) -> None:
        note(message)

    def advance(self, progress: Progress) -> None:
        self._line.show(Figures(progress.stage, progress.share, _details(progress)))

    def close(self) -> None:
        self._line.show(None)
