"""A scheduler and workers as a user starts them, with dask's own commands."""

from functools import partial

import dask


class Cluster:
    def __init__(self, processes, host="127.0.0.1", setups=(), worker_ttl="5 minutes"):
        """`worker_ttl` is how long the scheduler waits for a silent worker; dask makes it at least 5 s."""
        self._processes = processes
        configure = partial(dask.config.set, {"distributed.scheduler.worker-ttl": worker_ttl})
        arguments = ["--host", host, "--port", 0, "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = processes.start("distributed.cli.dask_scheduler", arguments, [configure, *setups])
        self.address = self.scheduler.having_said("dashboard at:").err.split("Scheduler at:")[1].split()[0]

    def add_worker(self, *setups, host="127.0.0.1"):
        arguments = [self.address, "--host", host, "--nthreads", 1, "--no-nanny", "--memory-limit", 0]
        arguments += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        worker = self._processes.start("distributed.cli.dask_worker", arguments, setups)
        address = worker.having_said("Listening to:").err.split("Start worker at:")[1].split()[0]
        self.scheduler.having_said(f"compute stream, {address}")
        return worker

    def solve(self, config, *options, setups=()):
        return self._processes.farkle("solve", config, "--scheduler", self.address, *options, setups=setups)

    def solve_and_add_worker(self, game, setup, late):
        """Start a driver, and one worker either before it or once it has handed out tasks."""
        if not late:
            self.add_worker(setup)
        driver = self.solve(game.config)
        if late:
            driver.having_said("The cluster has no workers")
            self.add_worker(setup)
        return driver
