"""End a run that has no worker and will get none, where dask would wait for ever."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TypeVar

from distributed import Client

from farkle.kernels.errors import FarkleError

_LONGEST_PAUSE = 30.0

_Found = TypeVar("_Found")


def wait_until(ready: Callable[[], _Found], raise_if_stuck: Callable[[], None]) -> _Found:
    """Wait for `ready`. `raise_if_stuck` is called ever less often, since it asks a shared service."""
    start = next_check = time.monotonic()
    while not (found := ready()):
        if (now := time.monotonic()) >= next_check:
            raise_if_stuck()
            next_check = now + min(1 + (now - start) / 4, _LONGEST_PAUSE)
        time.sleep(0.5)
    return found


@contextmanager
def supervised(client: Client, raise_if_stuck: Callable[[], None]) -> Iterator[None]:
    """Wait for the first worker. If all are later gone for good, end the body with `raise_if_stuck`'s error."""
    over = threading.Event()
    problems: list[FarkleError] = []

    def watch() -> None:
        # A lost scheduler is the run's own to report.
        with suppress(OSError, CancelledError):
            try:
                while not over.wait(1):
                    wait_until(lambda: over.is_set() or client.status != "running" or client.nthreads(), raise_if_stuck)
            except FarkleError as problem:
                problems.append(problem)
                client.close()  # which wakes the run from its wait for a task

    wait_until(client.nthreads, raise_if_stuck)
    watcher = threading.Thread(target=watch, name="farkle-supervisor", daemon=True)
    watcher.start()
    try:
        yield
    except Exception:
        if problems:
            raise problems[0] from None
        raise
    finally:
        over.set()
        watcher.join(timeout=2)  # it may be waiting on a service that does not answer
