"""Run a cluster on this machine's cores, with nothing open beyond loopback."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster, Nanny, Status, Worker

from farkle.cluster.dashboard import start_on_first_visit
from farkle.cluster.dask_settings import settings_hint, unless_changed
from farkle.cluster.settings import MOST_THREADS, LocalSettings, UnwatchedSettings
from farkle.cluster.supervision import RUN_DECIDES_THE_END, Supervisor
from farkle.kernels.errors import FarkleError
from farkle.pipeline.graph import task_name

# A worker's own HTTP server would otherwise listen on the LAN address.
_LOOPBACK = "127.0.0.1"
_START_SECONDS = 120
_CLOSE_SECONDS = 0.3
# A contact address is some other scheduler's, and our workers would call it.
_REQUIRED = {**RUN_DECIDES_THE_END, "distributed.scheduler.contact-address": None}
# Ctrl-C reaches worker processes too, and each would print a traceback; the driver closes them.
_IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


class _LocalWorker(Worker):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["dashboard"] = False  # dask gives one to every worker whose HTTP server has an address, as ours must
        super().__init__(*arguments, **options)

    async def close(self, **options: Any) -> str | None:  # type: ignore[override]  # dask's own differ among themselves
        """Close without waiting long for the running tasks, whose results nobody wants by now."""
        options["timeout"] = _CLOSE_SECONDS
        return await super().close(**options)


def split_cores(cores: int | None) -> tuple[int, int]:
    """Split so many cores, or all of this machine's, into equal processes. Returns how many, and their threads each."""
    cores = cores or CPU_COUNT
    threads = max(count for count in range(1, MOST_THREADS + 1) if cores % count == 0)
    return cores // threads, threads


def _require_workers(cluster: LocalCluster, hint: str) -> None:
    if all(worker.status in (Status.closed, Status.failed) for worker in list(cluster.workers.values())):
        raise FarkleError(f"every worker has ended{hint}")


@contextmanager
def local_client(settings: LocalSettings) -> Iterator[Client]:
    processes, threads = split_cores(settings.workers)
    # Workers in the driver's process need no port at all.
    transport: dict[str, object] = {"protocol": "inproc://", "worker_class": _LocalWorker}
    if processes > 1:
        users = dask.config.get("distributed.worker.preload")
        preload = [_IGNORE_CTRL_C, *([users] if isinstance(users, str) else users)]
        in_own_process = partial(Nanny, worker_class=_LocalWorker)
        transport = {"protocol": "tcp://", "host": _LOOPBACK, "preload": preload, "worker_class": in_own_process}
    host = settings.dashboard.rpartition(":")[0]
    config = {
        # Left to itself, dask would name the LAN address in the link.
        "distributed.dashboard.link": f"{{scheme}}://{host}:{{port}}/status",
        # Its sampling profiler sees nothing inside the kernels and costs several percent.
        "distributed.worker.profile.enabled": False,
        # Fifty times a second it would wake up, only to see whether it had been held up.
        "distributed.admin.tick.interval": "500ms",
    }
    hint = settings_hint()  # before we make settings of our own
    with dask.config.set(unless_changed(config) | _REQUIRED), warnings.catch_warnings():
        # The link has the port that was free; the LAN address is not used; `dashboard` is meant as given.
        warnings.filterwarnings("ignore", "Port .* in use|Couldn't detect a suitable IP|Setting `dashboard`")
        warnings.filterwarnings("ignore", "coroutine .* was never awaited", module="distributed")  # if it cannot start
        with (
            LocalCluster(
                n_workers=processes,
                threads_per_worker=threads,
                processes=processes > 1,
                dashboard_address=settings.dashboard,
                worker_dashboard_address=f"{_LOOPBACK}:0",
                memory_limit=0,  # the run was sized before it started, and tasks keep nothing to spill
                death_timeout=_START_SECONDS,  # or a worker seeks its scheduler for ever
                silence_logs=logging.CRITICAL,
                scheduler_kwargs={"dashboard": False},
                **transport,
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
            Supervisor(client, partial(_require_workers, cluster, hint)).watching(),
        ):
            if not isinstance(settings, UnwatchedSettings):
                start_on_first_visit(cluster.scheduler)
            # Under some settings dask starts well, and then tries for ever to fetch a result.
            client.submit(int, key=task_name("trial")).result(timeout=_START_SECONDS)
            yield client
