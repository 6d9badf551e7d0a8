"""One run of the pipeline: the refusals that come first, the hold on the table, the cluster."""

import errno
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from dask.system import CPU_COUNT
from distributed import Client
from distributed.system import MEMORY_LIMIT
from pydantic import ValidationError

from farkle.cluster.dashboard import DashboardPage
from farkle.cluster.launch import launch
from farkle.cluster.local import processes_and_threads, split_cores
from farkle.cluster.settings import (
    KINDS,
    MOST_THREADS,
    ClusterSettings,
    LocalSettings,
    SchedulerSettings,
    SubmittedSettings,
)
from farkle.kernels.errors import FarkleError
from farkle.pipeline.config import RunConfig, explain
from farkle.pipeline.graph import needing_scheduler
from farkle.pipeline.planning.defaults import layout_for, output_of
from farkle.pipeline.planning.footprint import require_disk, require_memory
from farkle.pipeline.progress import Progress
from farkle.pipeline.run import Run
from farkle.pipeline.stages.checkpoint import recheck
from farkle.pipeline.stages.enumerate import enumerate_cycles
from farkle.pipeline.stages.sort import sort_cycles
from farkle.pipeline.stages.sweep import sweep
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.location import Location
from farkle.pipeline.store.writer import existing_header, open_for_writing
from farkle.pipeline.workers import MissingPackageError, start_job
from farkle.terminal.progress import Terminal, terminal


def cluster_settings(
    section: dict[str, object], source: str, workers: int | None, scheduler: str | None
) -> ClusterSettings:
    """The config's `cluster:` section, with the command line's choices over it."""
    if workers and scheduler:
        raise FarkleError("--workers sizes a cluster that farkle starts; leave it out with --scheduler")
    if scheduler:
        return SchedulerSettings(address=scheduler)
    kind = str(section.get("kind", "scheduler" if "address" in section else "local")).lower()
    if kind not in KINDS:
        raise FarkleError(f"{source}: cluster.kind: choose from {', '.join(KINDS)}")
    if workers and kind == "scheduler":
        section, kind = {}, "local"
    try:
        return KINDS[kind].model_validate({**section, "kind": kind, **({"workers": workers} if workers else {})})
    except ValidationError as error:
        raise explain(error, source, KINDS[kind], within="cluster") from None


def within_this_process() -> LocalSettings:
    """Threads alone. New processes would run the caller's script again, unless it guards against that."""
    return LocalSettings(workers=min(CPU_COUNT, MOST_THREADS))


def require_local_memory(settings: ClusterSettings, layout: Layout) -> None:
    if isinstance(settings, LocalSettings):
        require_memory(layout, MEMORY_LIMIT, *processes_and_threads(settings), "this machine")
    elif isinstance(settings, SubmittedSettings):
        require_memory(layout, settings.memory, *split_cores(settings.cores_each), "cluster.memory")


@contextmanager
def connected(settings: ClusterSettings, layout: Layout, screen: Terminal) -> Iterator[Client]:
    with launch(settings, screen.say) as client:
        screen.say(f"Dashboard: {client.dashboard_link}")
        workers = client.scheduler_info(n_workers=-1)["workers"]
        for address, worker in workers.items():
            if worker["memory_limit"]:
                require_memory(layout, worker["memory_limit"], 1, worker["nthreads"], f"worker {address}")
        if not workers:
            screen.say("Waiting for workers.")
        yield client


@dataclass(frozen=True)
class _Watchers:
    screen: Terminal
    page: DashboardPage

    def say(self, message: str) -> None:
        self.screen.say(message)

    def advance(self, progress: Progress, header: Header) -> None:
        self.screen.advance(progress, header)
        self.page.show(header, **progress._asdict())


@contextmanager
def _needing_space(location: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FarkleError(f"the disk of {location} is full; make room and run the same command to resume") from None
        raise


@contextmanager
def open_run(config: RunConfig, settings: ClusterSettings, max_seconds: float | None = None) -> Iterator[Run]:
    deadline = None if max_seconds is None else time.monotonic() + max_seconds
    location, wanted = output_of(config), layout_for(config)
    existing = existing_header(location, wanted)
    layout = existing.layout if existing else wanted
    require_local_memory(settings, layout)
    if not existing:
        require_disk(location, Header(layout=wanted))
    with _needing_space(location), open_for_writing(location, wanted) as writer, terminal() as screen:
        if existing:  # only now is nobody else changing the files that this counts
            require_disk(location, writer.header)
        if (layout.block_size, layout.positions_per_chunk) != (wanted.block_size, wanted.positions_per_chunk):
            screen.say("The table keeps the block_size and sort_memory that it was started with.")
        with connected(settings, layout, screen) as client, needing_scheduler(client):
            try:
                page = DashboardPage(client)
            except ImportError as error:
                raise MissingPackageError("the scheduler", error) from None
            yield Run(client, writer, start_job(client, writer.table), _Watchers(screen, page), deadline)


def run_remaining_stages(run: Run) -> None:
    recheck(run)
    enumerate_cycles(run)
    sort_cycles(run)
    sweep(run)
