"""Let a long task tell the driver what share of its work is done, and find out that it is no longer wanted."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError

from distributed import Status, get_worker

TOPIC = "farkle-shares"
"""The events of this topic are a task's key, as text, and its share from 0 to 1."""

_LEAST_SECONDS = 0.25  # between two reports of one task
_BACK_OFF = 0.1  # of the task's age, between two reports, so that long tasks on a large cluster send few


def share_reporter() -> Callable[[float], None]:
    """Make the function through which the running task reports. Outside a task it does nothing."""
    try:
        worker = get_worker()
    except ValueError:
        return lambda _share: None
    key, started = str(worker.get_current_task()), time.monotonic()
    next_report = started + _LEAST_SECONDS

    def report(share: float) -> None:
        nonlocal next_report
        if worker.status in (Status.closing, Status.closed):  # dask cannot stop a thread, so it has to stop itself
            raise CancelledError
        if (now := time.monotonic()) >= next_report:
            next_report = now + max(_LEAST_SECONDS, _BACK_OFF * (now - started))
            worker.log_event(TOPIC, (key, share))

    return report


class Shares:
    """Remembers how far some tasks have got, so that reports that come late or twice count for nothing."""

    def __init__(self) -> None:
        self._highest: dict[Hashable, float] = {}

    def gain(self, task: Hashable, share: float) -> float:
        """Record a task's share, which is 1 once it has finished. Returns how much of that is new."""
        before = self._highest.get(task, 0.0)
        self._highest[task] = max(before, share)
        return self._highest[task] - before
