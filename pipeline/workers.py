"""Make sure that every worker runs this version and sees this store before it writes anything."""

import socket
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from distributed import Client, Worker, WorkerPlugin

from farkle import kernels, pipeline
from farkle.kernels.compile.codecache import source_digest
from farkle.kernels.errors import FarkleError
from farkle.pipeline.store import Header, Layout, Location, StoredTable, Sweep, TableLostError
from farkle.pipeline.version import farkle_version

_TOKEN_KEY = "work/run"


@cache
def version_stamp() -> str:
    """Name this version: the release, and a digest of the solver's source, since checkouts differ within a release."""
    return f"{farkle_version()}+{source_digest(kernels, pipeline)[:8]}"


def _require_same_software(where: str, found: object) -> None:
    """Refuse another process's `version_stamp` if it differs, or the error that it got in importing it."""
    if isinstance(found, ImportError):
        raise FarkleError(f"{where} lacks a package ({found}); install farkle-solver there as it is on the driver")
    if isinstance(found, str) and found != version_stamp():
        raise FarkleError(
            f"{where} has farkle-solver {found} and the driver has {version_stamp()}; install the same on both"
        )


@contextmanager
def checking_software(client: Client) -> Iterator[Callable[[], None]]:
    """Check the scheduler and the present workers. The function checks the workers that have joined since."""
    topic, reports = f"farkle-{uuid.uuid4().hex}", list[tuple[float, tuple[str, str, str]]]()

    class Report(WorkerPlugin):
        """Defined here so that it is sent whole. A worker without farkle dies of its first task, saying nothing."""

        async def setup(self, worker: Worker) -> None:
            try:
                report = worker.address, import_module("farkle.pipeline.workers").version_stamp(), ""
            except ImportError as error:
                report = worker.address, "", str(error)
            await worker.scheduler.log_event(topic=topic, msg=report)

    def check_reports() -> None:
        while reports:
            address, stamp, error = reports.pop()[1]
            _require_same_software(f"the worker at {address}", stamp or ImportError(error))

    try:
        _require_same_software("the scheduler", client.run_on_scheduler(version_stamp))
    except ImportError as error:
        _require_same_software("the scheduler", error)
    client.subscribe_topic(topic, reports.append)
    client.register_plugin(Report(), name=topic)
    try:
        for address, found in client.run(version_stamp, on_error="return").items():
            _require_same_software(f"the worker at {address}", found)
        yield check_reports
    finally:
        with suppress(Exception):  # the scheduler may be gone, and a plugin that stays does no harm
            client.unregister_worker_plugin(topic)


@dataclass(frozen=True, kw_only=True)
class TaskTable(StoredTable):
    """The table as tasks get it. It refuses to work on a worker or in a run that should not touch it."""

    drivers_version: str
    landmark: tuple[str, bytes | None]  # a key and its content, which only a worker that shares the store finds

    def read(self, *arguments: Any) -> Any:
        _require_fit_worker(self)
        return super().read(*arguments)

    def write(self, *arguments: Any, **options: Any) -> None:
        self._require_current_run()
        super().write(*arguments, **options)

    def has_committed(self, sweep: Sweep, depth: int) -> bool:
        """Whether this run's driver has recorded a depth as finished."""
        _require_fit_worker(self)
        header = Header.read(self.location)
        if (header.sweep.number, header.depths_done) <= (sweep.number, depth):
            return False
        self._require_current_run()
        return True

    def _require_current_run(self) -> None:
        """Stop a task that has outlived its run: by now the place may hold another game's table."""
        _require_fit_worker(self)
        if self.location.read(self.landmark[0]) != self.landmark[1]:
            raise TableLostError(self.location)


@lru_cache(maxsize=8)
def _require_fit_worker(table: TaskTable) -> None:
    where, (key, content) = f"the worker on {socket.gethostname()}", table.landmark
    if version_stamp() != table.drivers_version:
        raise FarkleError(f"{where} has farkle-solver {version_stamp()} and the driver has {table.drivers_version}")
    if table.location.read(key) != content:
        raise FarkleError(
            f"{where} does not see the driver's {table.location};"
            " put `output` on a shared file system or an object store"
        )


def table_for_tasks(client: Client, location: Location, layout: Layout, *, writes: bool) -> TaskTable:
    """Prepare a table for a run's tasks, and check that the present workers see it."""
    key = _TOKEN_KEY if writes else "zarr.json"
    if writes:
        location.write(key, uuid.uuid4().hex.encode())
    table = TaskTable(location, layout, drivers_version=version_stamp(), landmark=(key, location.read(key)))
    # A worker that cannot be reached just now is no error: it is checked with its first task.
    for outcome in client.run(_require_fit_worker, table, on_error="return").values():
        if isinstance(outcome, FarkleError):
            raise outcome
    return table
