"""Run a stage's task graph on a dask client.

Tasks pass their data through the store, so an edge only says "after". The driver holds the edges
and hands the scheduler the tasks that are ready. The scheduler's graph then stays small for any
size of table, and a lost worker never makes it recompute a finished depth for lineage's sake.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, NamedTuple

from dask.utils import key_split
from distributed import Client, KilledWorker, as_completed
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from farkle.kernels.errors import FarkleError
from farkle.pipeline.workers import Job

LOOKAHEAD = 2048
"""The most tasks that the driver and the scheduler hold at once."""

Key = tuple[Any, ...]
"""The stage, which names the group on the dashboard, then whatever tells its tasks apart."""


class Task(NamedTuple):
    key: Key
    function: Callable[..., Any]  # of the table and the arguments; safe to run twice, even at once
    arguments: tuple[Any, ...]
    after: Iterable[Key] = ()  # tasks that came earlier in the graph; others count as done
    priority: float = 0


class _Call(NamedTuple):
    """Opaque to dask, which would otherwise search the arguments for keys and futures."""

    job: Job
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def run(self) -> Any:
        return self.function(self.job.table_on_worker(), *self.arguments)


def run_graph(client: Client, job: Job, tasks: Iterable[Task]) -> Iterator[tuple[Key, Any]]:
    """Yield each task's key and result as it finishes. A task comes after those that it waits for."""
    upcoming = iter(tasks)
    unfinished: dict[Key, Task] = {}
    waits_for: dict[Key, set[Key]] = {}
    followers: dict[Key, list[Key]] = defaultdict(list)
    running: dict[Any, Key] = {}
    finishing = as_completed(loop=client.loop)

    def start_if_ready(key: Key) -> None:
        if not waits_for[key]:
            del waits_for[key]
            task = unfinished[key]
            call = _Call(job, task.function, task.arguments)
            name = (key[0], job.token, repr(key[1:]))
            future = client.submit(call.run, key=name, priority=task.priority)
            running[future] = key
            finishing.add(future)

    try:
        while True:
            for task in islice(upcoming, LOOKAHEAD - len(unfinished)):
                waits_for[task.key] = {key for key in task.after if key in unfinished}
                unfinished[task.key] = task
                for key in waits_for[task.key]:
                    followers[key].append(task.key)
                start_if_ready(task.key)
            if not unfinished:
                return
            future = next(finishing)
            result = future.result()
            key = running.pop(future)
            future.release()
            del unfinished[key]
            for follower in followers.pop(key, ()):
                waits_for[follower].remove(key)
                start_if_ready(follower)
            yield key, result
    except KilledWorker as error:
        raise FarkleError(
            f"several workers in a row died on one {key_split(error.task)} task, perhaps for want of memory"
        ) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise FarkleError("the connection to the scheduler was lost; run the same command to resume") from None
