"""End a run whose cluster will never finish it, where dask would wait for ever."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TypeVar

from distributed import Client

from farkle.kernels.errors import FarkleError
from farkle.pipeline.run import OutOfTimeError
from farkle.pipeline.units import duration

SILENT_SECONDS = 300.0
"""How long a scheduler, SLURM or Kubernetes may give no answer before the run ends."""

RUN_DECIDES_THE_END = {"distributed.scheduler.idle-timeout": None, "distributed.scheduler.no-workers-timeout": None}
"""dask's settings for a scheduler of our own, which must outlast a job's time in the queue."""

_LONGEST_PAUSE = 30.0

_Found = TypeVar("_Found")


def wait_until(ready: Callable[[], _Found], raise_if_stuck: Callable[[], None], deadline: float | None) -> _Found:
    """Wait for `ready`. `raise_if_stuck` is called ever less often, since it asks a shared service."""
    start = next_check = time.monotonic()
    while not (found := ready()):
        if (now := time.monotonic()) >= next_check:
            raise_if_stuck()
            next_check = now + min(1 + (now - start) / 4, _LONGEST_PAUSE)
        if deadline is not None and now > deadline:
            raise OutOfTimeError
        time.sleep(0.5)
    return found


class Supervisor:
    """Watches one cluster. `raise_if_stuck` is called while it has no workers, and says if none will come."""

    def __init__(self, client: Client, raise_if_stuck: Callable[[], None] = lambda: None) -> None:
        self._client, self._raise_if_stuck = client, raise_if_stuck
        self._over = threading.Event()
        self._last_answer = time.monotonic()
        self._problem: FarkleError | None = None

    def wait_for_a_worker(self, deadline: float | None) -> None:
        wait_until(self._needs_no_wait, self._raise_if_stuck, deadline)

    def _needs_no_wait(self) -> bool:
        if self._over.is_set() or self._client.status != "running":  # a lost scheduler is the run's own to report
            return True
        try:
            workers = self._client.nthreads(callback_timeout=SILENT_SECONDS)
        except (OSError, CancelledError, RuntimeError):  # the last if the client has just been closed
            if time.monotonic() - self._last_answer < SILENT_SECONDS:
                return False
            raise FarkleError(
                f"the scheduler has not answered for {duration(SILENT_SECONDS)}; run the same command to resume"
            ) from None
        self._last_answer = time.monotonic()
        return bool(workers)

    def _watch(self) -> None:
        try:
            while not self._over.wait(1):
                self.wait_for_a_worker(None)
        except FarkleError as problem:
            self._problem = problem
            with suppress(OSError):  # it times out on a silent scheduler
                self._client.close()  # which wakes the run from its wait

    @contextmanager
    def watching(self) -> Iterator[None]:
        """End the body with an error if the scheduler falls silent, or if the workers are gone for good."""
        watcher = threading.Thread(target=self._watch, name="farkle-supervisor", daemon=True)
        watcher.start()
        try:
            yield
        except Exception:
            if self._problem:
                raise self._problem from None
            raise
        finally:
            self._over.set()
            watcher.join(timeout=2)  # it may be waiting on a service that does not answer
