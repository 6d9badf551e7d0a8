"""Do slow work in the background, one job at a time, for callers who keep asking how it is going."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event, Lock
from time import monotonic

MAX_JOBS = 8

PATIENCE = 5.0
"""Seconds without a question after which a job counts as left."""


@dataclass
class _Job:
    outcome: Future[None]
    stop: Event
    asked: float


class Jobs:
    """Safe to call from many threads. A job that was left goes on until a wanted one has to wait for it."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}
        self._worker, self._lock = ThreadPoolExecutor(1), Lock()

    def close(self) -> None:
        with self._lock:
            self._worker.shutdown(wait=False, cancel_futures=True)
            for job in self._jobs.values():
                job.stop.set()

    def ask(self, key: Hashable, work: Callable[[Event], None]) -> bool:
        """Start a job unless it is under way, and say whether its turn has come.

        `work` should return soon after its event is set. A job's error is raised once; asking again tries again.
        """
        with self._lock:
            job = self._jobs.get(key)
            if job and job.outcome.done():
                self._jobs.pop(key).outcome.result()
                return True
            if job:
                # Only for one who keeps asking, or two who both ask seldom would stop each other's jobs for ever.
                if monotonic() - job.asked < PATIENCE:
                    self._drop_those_left()
                job.asked = monotonic()
            elif sum(not other.outcome.done() for other in self._jobs.values()) < MAX_JOBS:
                stop = Event()
                job = self._jobs[key] = _Job(self._worker.submit(work, stop), stop, monotonic())
            return not any(other.outcome.running() for other in self._jobs.values() if other is not job)

    def _drop_those_left(self) -> None:
        for key, job in list(self._jobs.items()):
            if monotonic() - job.asked >= PATIENCE and not job.outcome.done():
                job.outcome.cancel()
                job.stop.set()
                del self._jobs[key]
