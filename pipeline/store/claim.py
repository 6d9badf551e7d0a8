"""One driver to a table at a time, with nothing to clean up after a driver that died."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from farkle.kernels.errors import FarkleError
from farkle.pipeline.store.location import Location

LOCK_KEY = "work/farkle.lock"

HEARTBEAT_SECONDS = 2.0
_BEATS_MISSED = 5  # a lease that stands still for this many beats is a dead driver's


class TableBusyError(FarkleError):
    def __init__(self, location: Location) -> None:
        super().__init__(f"another farkle is writing {location}; wait for it or stop it")


@contextmanager
def claim(location: Location) -> Iterator[threading.Event]:
    """Hold the table. The event is set if the claim is lost, after which nothing may be committed."""
    lost = threading.Event()
    with _lock(location, location.folder) if location.folder else _lease(location, lost):
        yield lost


@contextmanager
def _lock(location: Location, folder: Path) -> Iterator[None]:
    """The operating system lets go of the lock when its process ends, however it ends."""
    (folder / LOCK_KEY).parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK_KEY)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise TableBusyError(location) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _lease(location: Location, lost: threading.Event) -> Iterator[None]:
    """An object store has no locks, so the holder keeps rewriting a file. No clocks are compared."""
    if seen := location.read(LOCK_KEY):
        for _ in range(_BEATS_MISSED):
            time.sleep(HEARTBEAT_SECONDS)
            if location.read(LOCK_KEY) not in (seen, None):
                raise TableBusyError(location)
    holder = uuid.uuid4().hex.encode()
    released = threading.Event()

    def beat() -> None:
        location.write(LOCK_KEY, holder + b" " + uuid.uuid4().hex.encode())

    def is_ours() -> bool:
        return (location.read(LOCK_KEY) or b"").startswith(holder)

    def keep() -> None:
        while not released.wait(HEARTBEAT_SECONDS) and not lost.is_set():
            with suppress(Exception):  # the run's own writes report a store that stays unreachable
                if is_ours():
                    beat()
                else:
                    lost.set()

    beat()
    time.sleep(HEARTBEAT_SECONDS / 2)  # of two drivers that start together, the later write stands
    if not is_ours():
        raise TableBusyError(location)
    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        released.set()
        keeper.join()
        with suppress(Exception):  # a lease left behind expires by itself
            if is_ours():
                location.remove(LOCK_KEY)
