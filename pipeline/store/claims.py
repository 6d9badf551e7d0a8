"""Let one driver at a time write a table, with nothing to clean up after a driver that died."""

import errno
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

from farkle.kernels.errors import FarkleError
from farkle.pipeline.store.location import Location

LOCK_KEY = "work/farkle.lock"

HEARTBEAT_SECONDS = 2.0
_BEATS_MISSED = 5  # a lease that stands still for this many beats is a dead driver's
_GLANCE_SECONDS = 0.25  # to wait for a lock, which `is_claimed` may be holding for a moment
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)  # as Lustre with noflock, or NFS without its lock daemon


class TableBusyError(FarkleError):
    code = "busy-table"

    def __init__(self, location: Location) -> None:
        super().__init__(f"another farkle is writing {location}; wait for it or stop it")


class TableLostError(FarkleError):
    def __str__(self) -> str:  # not in __init__, so that it survives pickling on its way back from a worker
        return f"{self.args[0]} was removed, or taken over by another run"


def claim(location: Location) -> AbstractContextManager[Callable[[], bool]]:
    """Hold the table. The function says whether it is still held; if not, nothing may be committed."""
    if not location.folder:
        return _lease(location)
    (location.folder / LOCK_KEY).parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = _locked(location.folder)
    except filelock.Timeout:
        raise TableBusyError(location) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        return _lease(location)
    return _holding(lock, location.folder)


def is_claimed(location: Location) -> bool | None:
    """Say whether a live driver holds the table. None if its lock is one that this user may not try."""
    if not location.has(LOCK_KEY):
        return False
    if not location.folder:
        return _lease_is_kept(location)
    try:
        _locked(location.folder).release()
    except filelock.Timeout:
        return True
    except OSError as error:
        return _lease_is_kept(location) if error.errno in _NO_LOCKS else None
    return False


def _locked(folder: Path) -> filelock.BaseFileLock:
    # filelock's own stand-in for a lock is a file that stays when its holder dies on another machine.
    lock = filelock.FileLock(folder / LOCK_KEY, fallback_to_soft=False)
    lock.acquire(timeout=_GLANCE_SECONDS)
    return lock


def _lease_is_kept(location: Location) -> bool:
    """Watch a lease until it is rewritten, or has stood still for so long that its driver must be dead."""
    if seen := location.read(LOCK_KEY):
        for _ in range(_BEATS_MISSED):
            time.sleep(HEARTBEAT_SECONDS)
            if location.read(LOCK_KEY) not in (seen, None):
                return True
    return False


@contextmanager
def _holding(lock: filelock.BaseFileLock, folder: Path) -> Iterator[Callable[[], bool]]:
    """Hold a folder by a file lock, which the operating system frees when its process ends."""
    try:
        # A folder that is removed and made anew has a new lock, which another driver can take.
        locked = (folder / LOCK_KEY).stat()
        yield lambda: (folder / LOCK_KEY).exists() and os.path.samestat(locked, (folder / LOCK_KEY).stat())
    finally:
        lock.release()


@contextmanager
def _lease(location: Location) -> Iterator[Callable[[], bool]]:
    """Hold a store that has no locks, by rewriting a file every few seconds. No clocks are compared."""
    if _lease_is_kept(location):
        raise TableBusyError(location)
    holder = uuid.uuid4().hex.encode()
    released = threading.Event()

    def beat() -> None:
        location.write(LOCK_KEY, holder + b" " + uuid.uuid4().hex.encode())

    def is_ours() -> bool:
        return (location.read(LOCK_KEY) or b"").startswith(holder)

    def keep() -> None:
        while not released.wait(HEARTBEAT_SECONDS):
            with suppress(FarkleError, OSError):  # the run's own writes report a store that stays unusable
                if not is_ours():
                    return
                beat()

    beat()
    time.sleep(HEARTBEAT_SECONDS / 2)  # of two drivers that start together, the later write stands
    if not is_ours():
        raise TableBusyError(location)
    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield is_ours
    finally:
        released.set()
        keeper.join()
        with suppress(FarkleError):  # a lease left behind expires by itself
            if is_ours():
                location.remove(LOCK_KEY)
