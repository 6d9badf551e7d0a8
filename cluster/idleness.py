"""Tell the dask-kubernetes operator when a scheduler last heard from a driver. The scheduler pod preloads this.

The operator deletes a cluster that has been idle for its `idleTimeout`. It cannot ask a scheduler that is
under TLS, and dask's own HTTP server would show it far more, so this one answers that question alone.
"""

from distributed import Scheduler
from tornado import web

IDLENESS_PORT = 8788


def dask_setup(scheduler: Scheduler) -> None:
    last_heard = 0.0  # kept, since dask forgets a client whose connection closes

    class Handler(web.RequestHandler):
        def get(self) -> None:
            nonlocal last_heard
            # Before any driver there is dask's own "fire-and-forget" client, last seen at the scheduler's start.
            last_heard = max(last_heard, *(client.last_seen for client in scheduler.clients.values()))
            self.write({"idle_since": last_heard})

    web.Application([("/api/v1/check_idle", Handler)]).listen(IDLENESS_PORT)
