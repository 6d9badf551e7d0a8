"""Real processes that start quickly: each is forked from one that has imported the libraries."""

import atexit
import multiprocessing
import os
import sys
import time
from importlib import import_module

import psutil

PATIENCE = 120
"""Seconds before a wait counts as a hang."""

_LIBRARIES = [
    "distributed.cli.dask_scheduler",
    "distributed.cli.dask_worker",
    "distributed.dashboard.scheduler",
    "farkle.cli.build",
    "farkle.cli.main",
    "farkle.service.solving",
    "numba.np.arraymath",
    "pytest",  # a child imports the main script again
    "s3fs",
]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return outcome


def _child(module, arguments, setups, environment, log):
    os.setsid()  # like a shell's job, which Ctrl-C reaches as a whole
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(log.with_suffix(".out"), os.O_WRONLY), 1)
    os.dup2(os.open(log, os.O_WRONLY), 2)
    main = import_module(module).main
    for setup in setups:
        setup()
    sys.argv = [module, *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # a forked process skips them, and with them any noise or hang of theirs


class Process:
    """Runs a module's `main`, after calling each of `setups`."""

    def __init__(self, log, module, arguments, setups):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_LIBRARIES)
        self._log = log
        log.touch()
        log.with_suffix(".out").touch()
        arguments = [str(argument) for argument in arguments]
        self._process = context.Process(target=_child, args=(module, arguments, setups, dict(os.environ), log))
        self._process.start()
        self.pid = self._process.pid

    @property
    def out(self):
        return self._log.with_suffix(".out").read_text()

    @property
    def err(self):
        return self._log.read_text()

    def signal(self, number):
        os.kill(self.pid, number)

    def wait(self):
        """The exit status, or minus the signal that killed it."""
        self._process.join(PATIENCE)
        assert self._process.exitcode is not None, f"it hangs:\n{self.err}"
        return self._process.exitcode

    def _wait_until(self, condition):
        wait_until(lambda: not self._process.is_alive() or condition())
        assert self._process.is_alive(), f"it ended early:\n{self.err}"
        return self

    def stalled(self):
        return self._wait_until(lambda: psutil.Process(self.pid).status() == psutil.STATUS_STOPPED)

    def having_said(self, words):
        return self._wait_until(lambda: words in self.err)

    def kill(self):
        self._process.kill()
        self._process.join()


class Processes:
    """Starts processes, and leaves none behind."""

    def __init__(self, log_folder):
        self._log_folder = log_folder
        self._started = []

    def start(self, module, arguments, setups=()):
        self._started.append(Process(self._log_folder / f"{len(self._started)}.err", module, arguments, setups))
        return self._started[-1]

    def farkle(self, *arguments, setups=()):
        return self.start("farkle.__main__", arguments, setups)

    def close(self):
        for process in self._started:
            process.kill()
