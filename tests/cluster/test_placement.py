"""Where the tasks of a graph run."""

from threading import Barrier

import dask
from dask.task_spec import Task
from distributed import Client, LocalCluster

from farkle.pipeline.graph import Runner, task_name
from farkle.pipeline.progress import SILENT

WORKERS = 3
_together = Barrier(WORKERS)


def _meet(*_inputs):
    return _together.wait(timeout=30)


def test_tasks_with_the_same_inputs_spread_over_workers_that_join_late():
    # As in a sweep, the tasks wait for a large group. dask queues those of a small one in any case.
    name = task_name("sweep")
    inputs = [Task((name, 0, number), int) for number in range(8)]
    others = [Task((name, 1, number), _meet, *(task.ref() for task in inputs)) for number in range(WORKERS)]
    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        # Stealing would mend a bad placement, but only once a second.
        dask.config.set({"distributed.scheduler.work-stealing": False, "distributed.scheduler.worker-saturation": 1}),
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        results = Runner(client, SILENT).stream([*inputs, *others])
        assert [next(results)[1] for _ in inputs] == [0] * len(inputs)
        cluster.scale(WORKERS)
        assert sorted(place for _, place in results) == list(range(WORKERS))
