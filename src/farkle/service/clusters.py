"""Choose the cluster that a job runs on, start it, and check that it is fit for the job."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from dask.system import CPU_COUNT
from pydantic import ValidationError

from farkle.cluster.dask_settings import explaining_dask_errors
from farkle.cluster.launch import launch, submission
from farkle.cluster.local import split_cores
from farkle.cluster.memory import memory_limit
from farkle.cluster.settings import (
    KINDS,
    MOST_THREADS,
    ClusterSettings,
    LocalSettings,
    SchedulerSettings,
    SubmittedSettings,
    UnwatchedSettings,
)
from farkle.kernels.errors import FarkleError
from farkle.pipeline.config import RunConfig, explain
from farkle.pipeline.graph import Runner, explaining_failures
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.footprint import require_memory
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import Layout
from farkle.pipeline.workers import checking_software


def cluster_settings(
    section: dict[str, object], source: str, workers: int | None, scheduler: str | None
) -> ClusterSettings:
    """Read a config's `cluster:` section, with the user's choice of workers or scheduler over it."""
    if workers and scheduler:
        raise FarkleError(
            "`workers` sizes a cluster that farkle starts; leave it out with a scheduler", field="workers"
        )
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


def within_this_process(*, watched: bool = True) -> LocalSettings:
    """Choose a cluster of threads alone. New processes would run the caller's script again."""
    return (LocalSettings if watched else UnwatchedSettings)(workers=min(CPU_COUNT, MOST_THREADS))


def require_local_memory(settings: ClusterSettings, layout: Layout) -> None:
    if isinstance(settings, LocalSettings):
        require_memory(layout, memory_limit(), *split_cores(settings.workers), "this machine or job")
    elif isinstance(settings, SubmittedSettings) and settings.memory_each is not None:
        where = "cluster.memory" if settings.memory_each == settings.memory else "the job in cluster.options"
        require_memory(layout, settings.memory_each, *split_cores(settings.cores_each), where)


@contextmanager
def running_on(
    settings: ClusterSettings, watcher: Watcher, layout: Layout | None = None, deadline: float | None = None
) -> Iterator[Runner]:
    """Start or reach a cluster. With a layout, its workers must have the memory for that table's tasks."""
    with (
        closing(watcher),
        explaining_dask_errors(),
        launch(settings, watcher.say, deadline) as client,
        explaining_failures(client),
    ):
        if not isinstance(settings, UnwatchedSettings):
            watcher.say(f"Dashboard: {client.dashboard_link}")
        workers = client.scheduler_info(n_workers=-1)["workers"]
        for address, worker in workers.items():
            if layout and worker["memory_limit"]:
                require_memory(layout, worker["memory_limit"], 1, worker["nthreads"], f"worker {address}")
        if not workers:
            watcher.say("Waiting for workers.")
        with checking_software(client) as check_new_workers:
            yield Runner(client, watcher, [check_new_workers])


def job_text(config: RunConfig, settings: ClusterSettings) -> str:
    """Write out the job script or manifest that a run would submit."""
    text = submission(settings)
    require_local_memory(settings, layout_for(config))
    return text
