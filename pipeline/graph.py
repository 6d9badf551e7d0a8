"""Run a stage's task graph on a dask client.

Tasks pass their data through the store, so an edge only says "after". The driver holds the edges
and hands the scheduler the tasks that are ready. The scheduler's graph then stays small for any
size of table, and a lost worker never makes it recompute a finished depth for lineage's sake.
"""

import asyncio
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, cast

from dask.utils import key_split
from distributed import Client, Future, KilledWorker
from distributed.comm.core import CommClosedError
from tornado.platform.asyncio import BaseAsyncIOLoop

from farkle.kernels.errors import FarkleError
from farkle.pipeline.workers import Job, MissingPackageError

LOOKAHEAD = 2048
"""The most tasks that the driver and the scheduler hold at once."""

_QUIET_SECONDS = 1.0  # without a result, before the driver asks after the cluster

Key = tuple[Any, ...]
"""The stage, which names the group on the dashboard, then whatever tells its tasks apart."""


class Task(NamedTuple):
    key: Key
    function: Callable[..., Any]  # of the table and the arguments; safe to run twice, even at once
    arguments: tuple[Any, ...]
    after: Iterable[Key] = ()  # tasks that came earlier in the graph; others count as done
    priority: float = 0


class SchedulerLostError(FarkleError):
    def __init__(self) -> None:
        super().__init__("the connection to the scheduler was lost; run the same command to resume")


@contextmanager
def needing_scheduler(client: Client) -> Iterator[None]:
    """A client that has lost its scheduler fails in many ways, depending on how far it got with closing."""
    try:
        yield
    except Exception as error:
        if client.status != "running" or isinstance(error, futures.CancelledError | CommClosedError):
            raise SchedulerLostError from None
        raise


async def _fetch(future: "Future[Any]") -> Any:
    """On the client's loop, so that the driver never waits on a result whose worker has since gone."""
    try:
        return await future
    except ImportError as error:
        raise MissingPackageError("a worker", error) from None
    except KilledWorker as error:
        raise FarkleError(
            f"several workers in a row died on one {key_split(error.task)} task, perhaps for want of memory"
        ) from None


def _has_workers(client: Client) -> bool:
    try:
        return bool(client.nthreads())
    except OSError:
        raise SchedulerLostError from None


def run_graph(
    client: Client, job: Job, tasks: Iterable[Task], waiting: Callable[[bool], None] = lambda has_workers: None
) -> Iterator[tuple[Key, Any]]:
    """Yield each task's key and result as it finishes. A task comes after those that it waits for.

    `waiting` is called before each wait for a result, with whether the cluster has workers, and may raise.
    """
    upcoming = iter(tasks)
    unfinished: dict[Key, Task] = {}
    waits_for: dict[Key, set[Key]] = {}
    followers: dict[Key, list[Key]] = defaultdict(list)
    running: dict[futures.Future[Any], tuple[Key, Future[Any]]] = {}
    finished: SimpleQueue[futures.Future[Any]] = SimpleQueue()
    loop = cast(BaseAsyncIOLoop, client.loop).asyncio_loop

    def start_if_ready(key: Key) -> None:
        if not waits_for[key]:
            del waits_for[key]
            task = unfinished[key]
            name = (key[0], job.token, repr(key[1:]))
            call = job.packed(task.function, task.arguments)
            future = client.submit(pickle.loads, call, key=name, priority=task.priority)
            fetching = asyncio.run_coroutine_threadsafe(_fetch(future), loop)
            running[fetching] = key, future
            fetching.add_done_callback(finished.put)

    def next_finished() -> futures.Future[Any]:
        waiting(True)
        while True:
            try:
                return finished.get(timeout=_QUIET_SECONDS)
            except Empty:
                waiting(_has_workers(client))

    with needing_scheduler(client):
        while True:
            for task in islice(upcoming, LOOKAHEAD - len(unfinished)):
                waits_for[task.key] = {key for key in task.after if key in unfinished}
                unfinished[task.key] = task
                for key in waits_for[task.key]:
                    followers[key].append(task.key)
                start_if_ready(task.key)
            if not unfinished:
                return
            fetched = next_finished()
            result = fetched.result()
            key, future = running.pop(fetched)
            future.release()
            del unfinished[key]
            for follower in followers.pop(key, ()):
                waits_for[follower].remove(key)
                start_if_ready(follower)
            yield key, result
