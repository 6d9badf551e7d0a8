"""Run `farkle` commands as a user does, each in a process of its own, and measure them."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from farkle.kernels.errors import FarkleError
from farkle.pipeline.progress import Progress, Watcher


class Case(NamedTuple):
    """A command to time. In its words, {folder} stands for a folder of its own."""

    command: list[str]
    target_seconds: float | None = None
    before: tuple[list[str], ...] = ()  # commands that compile its code and solve its tables
    on_a_new_machine: bool = False
    one_core: bool = False


class Measurement(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_memory: int  # bytes, of the largest process
    disk: int  # bytes in the table that the command names, afterwards


def environment_in(home: Path) -> dict[str, str]:
    """Give a command's environment variables, with its compiled code, tables and games all in one folder."""
    return os.environ | {f"FARKLE_{name.upper()}": str(home / name) for name in ("cache", "data", "games")}


def _measure(arguments: list[str], home: Path, one_core: bool) -> Measurement:
    if not sys.platform.startswith("linux"):
        raise FarkleError("the benchmark needs Linux, to pin cores and to read a process's peak memory")
    cores = os.sched_getaffinity(0)
    with TemporaryFile("w+") as log:
        os.sched_setaffinity(0, {min(cores)} if one_core else cores)  # the child inherits it
        start = time.perf_counter()
        command = [sys.executable, "-m", "farkle", *arguments]
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment_in(home))
        os.sched_setaffinity(0, cores)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise FarkleError(f"`farkle {arguments[0]}` failed: {' '.join(log.readlines()[-1:])}")
    tables = [Path(word) for word in arguments if word.endswith(".zarr")]
    disk = sum(file.stat().st_size for table in tables for file in table.rglob("*") if file.is_file())
    return Measurement(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024, disk)


def timings(cases: dict[str, Case], folder: Path, watcher: Watcher) -> dict[str, Measurement]:
    """Time some cases in order. They share their compiled code and their tables, but for those on a new machine."""
    found = {}
    with closing(watcher):
        for number, (name, case) in enumerate(cases.items()):
            watcher.advance(Progress(f"timing {name}", number, len(cases)))
            with TemporaryDirectory(dir=folder) as own:
                home = Path(own) if case.on_a_new_machine else folder
                for command in (*case.before, case.command):
                    found[name] = _measure([word.replace("{folder}", own) for word in command], home, case.one_core)
            watcher.say(f"Timed {name}: {found[name].cpu_seconds:.1f} s of CPU.")
    return found
