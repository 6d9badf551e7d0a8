"""What the stages share during one run: the client, the hold on the table, and whom to tell."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from distributed import Client

from farkle.pipeline.graph import Key, Task, run_graph
from farkle.pipeline.progress import Progress
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.writer import Writer
from farkle.pipeline.workers import Job


class OutOfTimeError(Exception):
    """The deadline has passed, or would before the next checkpoint."""


class Watcher(Protocol):
    def say(self, message: str) -> None: ...

    def advance(self, progress: Progress, header: Header) -> None: ...


@dataclass
class Run:
    client: Client
    writer: Writer
    job: Job
    watcher: Watcher
    deadline: float | None = None  # on `time.monotonic`'s clock

    def __post_init__(self) -> None:
        self._first_header = self.header
        self._had_workers = False

    @property
    def header(self) -> Header:
        return self.writer.header

    @property
    def layout(self) -> Layout:
        return self.header.layout

    def stream(self, tasks: Iterable[Task]) -> Iterator[tuple[Key, Any]]:
        return run_graph(self.client, self.job, tasks, self._waiting)

    def _waiting(self, has_workers: bool) -> None:
        if self._had_workers and not has_workers:
            self.watcher.say("The cluster has no workers; the run goes on when one joins.")
        self._had_workers = has_workers
        # A run that can work reaches one checkpoint however short its time, so that resuming ends.
        may_stop = self.header is not self._first_header or not has_workers
        if may_stop and self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOfTimeError

    def compute(self, tasks: list[Task]) -> list[Any]:
        """The results of some tasks, in their order, with progress shown."""
        results = {}
        for key, result in self.stream(tasks):
            results[key] = result
            self.watcher.advance(Progress(key[0], len(results), len(tasks)), self.header)
        return [results[task.key] for task in tasks]
