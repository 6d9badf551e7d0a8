"""Tell a front end how far a long job has got."""

from typing import NamedTuple

from farkle.pipeline.store import Header


class Progress(NamedTuple):
    stage: str
    done: float  # positions in the sweep, tasks in the other stages; a part of a task counts too
    total: int
    seconds_left: float | None = None
    positions_per_second: float | None = None
    header: Header | None = None  # of the table that is being swept

    @property
    def share(self) -> float:
        return self.done / self.total


class Watcher:
    """Hears how a job is going. This one ignores it all; a front end overrides what it shows."""

    def say(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        """Hear something that bears on an answer, and so must reach even a user who wants no progress."""
        self.say(message)

    def advance(self, progress: Progress) -> None:
        pass

    def close(self) -> None:
        """Hear that a job has ended, well or not. Another may follow."""


SILENT = Watcher()
