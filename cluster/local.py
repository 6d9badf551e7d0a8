"""Run a cluster on this machine's cores, with nothing open beyond loopback."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from farkle.cluster.settings import MOST_THREADS, LocalSettings

# A worker's own HTTP server would otherwise listen on the LAN address.
_LOOPBACK = "127.0.0.1"


def split_cores(cores: int) -> tuple[int, int]:
    """Split cores into equal processes. Returns how many, and the threads of each."""
    threads = max(count for count in range(1, MOST_THREADS + 1) if cores % count == 0)
    return cores // threads, threads


def processes_and_threads(settings: LocalSettings) -> tuple[int, int]:
    return split_cores(settings.workers or CPU_COUNT)


@contextmanager
def local_client(settings: LocalSettings) -> Iterator[Client]:
    processes, threads = processes_and_threads(settings)
    # Workers in the driver's process need no port at all.
    transport = {"protocol": "inproc://"} if processes == 1 else {"protocol": "tcp://", "host": _LOOPBACK}
    if processes > 1:  # Ctrl-C reaches them too, and each would print a traceback; the driver closes them
        transport["preload"] = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
    host = settings.dashboard.rpartition(":")[0]
    config = {
        # Left to itself, dask would name the LAN address in the link.
        "distributed.dashboard.link": f"{{scheme}}://{host}:{{port}}/status",
        # Its sampling profiler sees nothing inside the kernels and costs several percent.
        "distributed.worker.profile.enabled": False,
    }
    with dask.config.set(config), warnings.catch_warnings():
        # The link has the port that was free; the LAN address is not used; `dashboard` is meant as given.
        warnings.filterwarnings("ignore", "Port .* in use|Couldn't detect a suitable IP|Setting `dashboard`")
        with (
            LocalCluster(
                n_workers=processes,
                threads_per_worker=threads,
                processes=processes > 1,
                dashboard_address=settings.dashboard,
                worker_dashboard_address=f"{_LOOPBACK}:0",
                dashboard=False,  # the workers'; the scheduler's follows from its address
                memory_limit=0,  # the run was sized before it started, and tasks keep nothing to spill
                silence_logs=logging.CRITICAL,
                **transport,
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client
