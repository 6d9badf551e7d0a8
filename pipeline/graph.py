"""Hand task graphs to dask, and collect their results.

Large data goes through the store, so a task's result is only a small summary. A long stage is cut
into *windows*, each a graph of its own, so that the scheduler's load does not grow with the table.
"""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, TypeVar

from dask.base import annotate
from dask.task_spec import Task
from dask.utils import key_split
from distributed import Client, KilledWorker, as_completed
from distributed.comm.core import CommClosedError

from farkle.kernels.errors import FarkleError
from farkle.pipeline import shares
from farkle.pipeline.progress import Progress, Watcher

WINDOW_TASKS = 4096
"""The most tasks in one graph, unless a single depth has more. The dashboard draws up to 5,000."""

_POLL_SECONDS = 0.02
_QUIET_SECONDS = 1.0  # without a result, before the driver asks whether the cluster has workers

_Result = TypeVar("_Result")


class _StorageTask(Task):
    """A task that gets its data from storage, and so waits in the scheduler's queue for any worker with room.

    dask would put any other task where its inputs are, and so crowd a whole sweep onto the worker that began it.
    """

    @property
    def data_producer(self) -> bool:
        return True


def task_name(stage: str) -> str:
    """Make the first part of some tasks' keys. It is unique, and the dashboard shows it as the stage alone."""
    return f"{stage}-{uuid.uuid4().hex}"


@contextmanager
def explaining_failures(client: Client) -> Iterator[None]:
    """Turn the loss of the scheduler or of workers, which dask reports in many ways, into one line."""
    try:
        yield
    except KilledWorker as error:
        raise FarkleError(
            f"several workers in a row died on one {key_split(error.task)} task, perhaps for want of memory"
        ) from None
    except Exception as error:
        if client.status != "running" or isinstance(error, CancelledError | CommClosedError):
            raise SchedulerLostError from None
        raise


class SchedulerLostError(FarkleError):
    def __init__(self) -> None:
        super().__init__("the connection to the scheduler was lost; run the same command to resume")


@dataclass
class Runner:
    """Runs graphs on one cluster."""

    client: Client
    watcher: Watcher
    checks: list[Callable[[], None]] = field(default_factory=list)  # called while it waits; they raise to stop it
    has_workers: bool = True

    def __post_init__(self) -> None:
        # Each is the time, then a task's key and share. They arrive in another thread.
        self._reports = deque[tuple[float, tuple[str, float]]](maxlen=WINDOW_TASKS)
        self.client.subscribe_topic(shares.TOPIC, self._reports.append)

    def threads(self) -> int:
        """Count the tasks that can run at once, taking a cluster with no workers yet to have one thread."""
        return max(int(sum(self.client.nthreads().values())), 1)

    def _look_for_workers(self) -> None:
        """Tell the user when the cluster has come to have no workers."""
        try:
            found = bool(self.client.nthreads())
        except OSError:
            raise SchedulerLostError from None
        if self.has_workers and not found:
            self.watcher.say("The cluster has no workers; the run goes on when one joins.")
        self.has_workers = found

    def stream(
        self,
        tasks: Sequence[Task],
        wanted: Sequence[Task] = (),
        partly_done: Callable[[Task, float], None] = lambda _task, _share: None,
    ) -> Iterator[tuple[Task, Any]]:
        """Run a graph, earlier tasks first. Yield each task, or each of `wanted`, with its result as it finishes.

        `partly_done` hears what tasks tell their `share_reporter`, which may be after their results.
        """
        given = {task.key: task for task in tasks}
        priorities = {key: -place for place, key in enumerate(given)}
        graph = {task.key: _StorageTask(task.key, task.func, *task.args, **task.kwargs) for task in tasks}
        self._look_for_workers()
        with annotate(priority=priorities.get):
            futures = self.client.get(graph, [task.key for task in wanted or tasks], sync=False)
        finished = as_completed(futures, loop=self.client.loop, with_results=True)
        by_name = {str(task.key): task for task in tasks}

        def pass_on_reports() -> None:
            while self._reports:
                _, (name, share) = self._reports.popleft()
                if name in by_name:  # other runs may share the cluster
                    partly_done(by_name[name], share)

        while not finished.is_empty():
            self._wait_for(finished, pass_on_reports)
            future, result = next(finished)
            if isinstance(result, CancelledError):
                raise result
            future.release()  # or dask would compute it again if its worker were lost
            yield given[future.key], result

    def _wait_for(self, finished: as_completed, meanwhile: Callable[[], None]) -> None:
        last_news = time.monotonic()
        while True:
            for check in self.checks:
                check()
            meanwhile()
            if finished.has_ready():
                return
            time.sleep(_POLL_SECONDS)
            if time.monotonic() > last_news + _QUIET_SECONDS:
                self._look_for_workers()
                last_news = time.monotonic()

    def map_reduce(
        self,
        stage: str,
        function: Callable[..., _Result],
        calls: Sequence[tuple[Any, ...]],
        combine: Callable[[_Result, _Result], _Result],
    ) -> _Result:
        """Call a function with each tuple of arguments, and combine the results in the order of the calls."""
        name, results = task_name(stage), list[_Result]()
        self.watcher.advance(Progress(stage, 0, len(calls)))
        for first in range(0, len(calls), WINDOW_TASKS):
            window = enumerate(calls[first : first + WINDOW_TASKS], first)
            tasks, by_key = [Task((name, number), function, *arguments) for number, arguments in window], {}
            for task, result in self.stream(tasks):
                by_key[task.key] = result
                self.watcher.advance(Progress(stage, first + len(by_key), len(calls)))
            results += [by_key[task.key] for task in tasks]
        return reduce(combine, results)
