"""Make sure that every worker runs this version and sees this store before it writes anything."""

import hashlib
import socket
import uuid
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

from distributed import Client

from farkle import kernels, pipeline
from farkle.kernels.errors import FarkleError
from farkle.pipeline.store.reader import Table

_TOKEN_KEY = "work/run"


@cache
def version_stamp() -> str:
    """The release, and a digest of the solver's source, since checkouts differ within a release."""
    folders = (Path(package.__file__ or "").parent for package in (kernels, pipeline))
    sources = (path.read_text("utf-8") for folder in folders for path in sorted(folder.rglob("*.py")))
    return f"{version('farkle-solver')}+{hashlib.sha256(''.join(sources).encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Job:
    """What every task carries, so that a worker that joins late is checked too."""

    table: Table
    token: str  # the driver left it in the store; only a worker that shares the store finds it
    version: str
    writes: bool

    def table_on_worker(self) -> Table:
        return _checked_table(self)


@lru_cache(maxsize=8)
def _checked_table(job: Job) -> Table:
    worker = f"the worker on {socket.gethostname()}"
    if version_stamp() != job.version:
        raise FarkleError(f"{worker} has farkle-solver {version_stamp()} and the driver has {job.version}")
    location = job.table.location
    if not (location.read(_TOKEN_KEY) == job.token.encode() if job.writes else location.read("zarr.json")):
        raise FarkleError(
            f"{worker} does not see the driver's {location}; put `output` on a shared file system or an object store"
        )
    return job.table


def _check_worker(job: Job) -> None:
    job.table_on_worker()


def start_job(client: Client, table: Table, *, writes: bool = True) -> Job:
    job = Job(table, uuid.uuid4().hex[:12], version_stamp(), writes)
    if writes:
        table.location.write(_TOKEN_KEY, job.token.encode())
    try:
        client.run_on_scheduler(version_stamp)  # it unpickles the tasks, so it needs the package too
        client.run(_check_worker, job)
    except (ImportError, AttributeError) as error:
        raise FarkleError(f"install farkle-solver {job.version} on the scheduler and every worker: {error}") from None
    return job
