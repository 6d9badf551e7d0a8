"""One run of the pipeline: the refusals that come first, the hold on the table, the cluster."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

from distributed import Client
from distributed.system import MEMORY_LIMIT
from pydantic import ValidationError

from farkle.cli.progress import Terminal, terminal
from farkle.cluster.dashboard import DashboardPage
from farkle.cluster.launch import launch
from farkle.cluster.local import processes_and_threads, split_cores
from farkle.cluster.settings import KINDS, ClusterSettings, LocalSettings, SchedulerSettings, SubmittedSettings
from farkle.kernels.errors import FarkleError
from farkle.pipeline.checkpoint import recheck
from farkle.pipeline.config import RunConfig, explain
from farkle.pipeline.defaults import layout_for, output_of
from farkle.pipeline.enumerate import enumerate_cycles
from farkle.pipeline.footprint import require_disk, require_memory
from farkle.pipeline.run import Progress, Run
from farkle.pipeline.sort import sort_cycles
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.writer import existing_header, open_for_writing
from farkle.pipeline.sweep import sweep
from farkle.pipeline.workers import start_job


class SignalledError(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Stop at once. The last checkpoint stands whenever a run ends, so there is nothing to finish."""

    def stop(number: int, _frame: FrameType | None) -> None:
        raise SignalledError(number)

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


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
def open_run(config: RunConfig, settings: ClusterSettings, max_seconds: float | None = None) -> Iterator[Run]:
    deadline = None if max_seconds is None else time.monotonic() + max_seconds
    location, wanted = output_of(config), layout_for(config)
    header = existing_header(location, wanted) or Header(layout=wanted)
    require_disk(location, header)
    require_local_memory(settings, header.layout)
    with (
        open_for_writing(location, wanted) as writer,
        terminal() as screen,
        connected(settings, header.layout, screen) as client,
    ):
        job = start_job(client, writer.table)
        yield Run(client, writer, job, _Watchers(screen, DashboardPage(client)), deadline)


def run_remaining_stages(run: Run) -> None:
    recheck(run)
    enumerate_cycles(run)
    sort_cycles(run)
    sweep(run)
