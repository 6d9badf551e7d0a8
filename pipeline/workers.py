"""Make sure that every worker runs this version and sees this store before it writes anything."""

import pickle
import socket
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any

from distributed import Client

from farkle import kernels, pipeline
from farkle.kernels.compile.codecache import source_digest
from farkle.kernels.errors import FarkleError
from farkle.pipeline.store.claim import TableLostError
from farkle.pipeline.store.reader import Table

_TOKEN_KEY = "work/run"


class MissingPackageError(FarkleError):
    def __init__(self, where: str, cause: BaseException) -> None:
        super().__init__(f"{where} lacks a package ({cause}); install farkle-solver there as it is on the driver")


@cache
def version_stamp() -> str:
    """The release, and a digest of the solver's source, since checkouts differ within a release."""
    return f"{version('farkle-solver')}+{source_digest(kernels, pipeline)[:8]}"


@dataclass(frozen=True, kw_only=True)
class _FencedTable(Table):
    """A task can outlive its run, and the place may hold another game's table by the time that it writes."""

    token: bytes

    def write(self, *arguments: Any, **options: Any) -> None:
        if self.location.read(_TOKEN_KEY) != self.token:
            raise TableLostError(self.location)
        super().write(*arguments, **options)


@dataclass(frozen=True)
class Job:
    """What every task carries, so that a worker that joins late is checked too."""

    table: Table
    token: str
    landmark: tuple[str, bytes | None]  # a key and its content, which only a worker that shares the store finds

    def packed(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
        """Bytes that `pickle.loads` turns into the function's result, by running it.

        dask unpickles a task on receipt, where a missing package or another version's classes
        would bring the worker down. Inside the task they are an error that the driver hears of.
        """
        return pickle.dumps(_Call(pickle.dumps((self, function, arguments))))


@dataclass(frozen=True)
class _Call:
    content: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _run_on_worker, (version_stamp(), self.content)


def _run_on_worker(drivers_version: str, content: bytes) -> Any:
    """Its name and parameters must stay the same in every version."""
    if version_stamp() != drivers_version:
        raise FarkleError(
            f"the worker on {socket.gethostname()} has farkle-solver {version_stamp()} and the driver has"
            f" {drivers_version}; install the same on both"
        )
    job, function, arguments = pickle.loads(content)
    _require_shared_store(job)
    return function(job.table, *arguments)


@lru_cache(maxsize=8)
def _require_shared_store(job: Job) -> None:
    key, content = job.landmark
    if job.table.location.read(key) != content:
        raise FarkleError(
            f"the worker on {socket.gethostname()} does not see the driver's {job.table.location};"
            " put `output` on a shared file system or an object store"
        )


def _nothing(_table: Table) -> None:
    """A task that is only the checks that come before every task."""


def start_job(client: Client, table: Table, *, writes: bool = True) -> Job:
    token = uuid.uuid4().hex[:12]
    if writes:
        table.location.write(_TOKEN_KEY, token.encode())
        job = Job(_FencedTable(**vars(table), token=token.encode()), token, (_TOKEN_KEY, token.encode()))
    else:
        job = Job(table, token, ("zarr.json", table.location.read("zarr.json")))
    # A worker that cannot be reached just now is no error: it is checked with its first task.
    for address, outcome in client.run(pickle.loads, job.packed(_nothing, ()), on_error="return").items():
        if isinstance(outcome, ImportError):
            raise MissingPackageError(f"the worker at {address}", outcome)
        if isinstance(outcome, FarkleError):
            raise outcome
    return job
