"""Run `farkle` commands as a user does, each in a process of its own, and measure them."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from typing import NamedTuple

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import MAX_SEATS, STEP, face_text
from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.store import StoredTable

_PAIRINGS = (("one-roll", "threshold:300"), ("optimal", "max-points"), ("optimal", "optimal"), ("optimal", "card"))
_GROWING = ("solve", "compare optimal max-points", "card", "report", "simulate optimal optimal --games 10000 --seed 0")


class Measurement(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_memory: int  # bytes, of the largest process
    disk: int  # bytes in the table afterwards


def measure(arguments: list[str], table: Path, cache: Path, *, one_core: bool = False) -> Measurement:
    """Run one command, with its code in `cache` and its own tables beside that. The disk is that of `table`."""
    if not sys.platform.startswith("linux"):
        raise FarkleError("the benchmark needs Linux, to pin cores and to read a process's peak memory")
    cores = os.sched_getaffinity(0)
    with TemporaryFile("w+") as log:
        os.sched_setaffinity(0, {min(cores)} if one_core else cores)  # the child inherits it
        start = time.perf_counter()
        command = [sys.executable, "-m", "farkle", *arguments]
        places = {"FARKLE_CACHE": str(cache), "FARKLE_DATA": str(cache.with_name("data"))}
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | places)
        os.sched_setaffinity(0, cores)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise FarkleError(f"`farkle {arguments[0]}` failed: {' '.join(log.readlines()[-1:])}")
    disk = sum(file.stat().st_size for file in table.rglob("*") if file.is_file())
    return Measurement(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024, disk)


def measurements(
    config: str, players: int, folder: Path, *, warm: bool, one_core: bool, stages: bool, verify: bool, study: bool
) -> Iterator[tuple[str, Measurement]]:
    """Time each command. The first solve starts with no compiled code, and the rest use what it compiled."""
    cache, table = folder / "cache", folder / "table.zarr"

    def build(stage: str, into: Path, workers: int | None = None) -> Measurement:
        arguments = [stage, config, "--players", str(players), "--output", str(into)]
        arguments += ["--workers", str(workers)] if workers else []
        return measure(arguments, into, cache, one_core=workers == 1)

    yield "solve, compiling", build("solve", table)
    if warm:
        yield "solve", build("solve", folder / "warm.zarr")
    if one_core:
        yield "solve on one core", build("solve", folder / "one-core.zarr", workers=1)
    if stages:
        for stage in ("enumerate", "sort"):
            yield stage, build(stage, folder / "stages.zarr")
    lattice = StoredTable.open(table).layout.lattice
    dice_set = lattice.rules.for_seat(0).dice_set
    roll = "".join(map(face_text, dice_set.throw(dice_set.full, Random(0)))) if lattice.rules.dice_sets else "115236"
    question = ["advise", "--table", str(table), "--scores", ",".join("0" * players), "--mover", "1"]
    question += ["--roll", roll[: lattice.rules.dice]]
    measure(question, table, cache)  # under an immediate ending, this is the first use of the plain pass
    yield "advise", measure(question, table, cache)
    if players == 2 and not lattice.rules.dice_sets:
        # The dearest question: every chaser is close, so the whole final round is played out.
        question[question.index("--scores") + 1] = ",".join([str(lattice.scores[-1])] * MAX_SEATS)
        measure(question, table, cache)
        yield "advise for eight", measure(question, table, cache)
    if verify:
        yield "verify", measure(["verify", str(table)], table, cache)
    if study:
        where = ["--table", str(table)]
        for compiling in (["compare", "optimal", "one-roll"], ["simulate", "one-roll", "one-roll", "--games", "1"]):
            measure([*compiling, *where], table, cache)
        for pair in _PAIRINGS:
            yield f"compare {' '.join(pair)}", measure(["compare", *pair, *where], table, cache)
            million = ["simulate", *pair, "--games", "1000000", "--seed", "0", *where]
            yield f"simulate {' '.join(pair)}", measure(million, table, cache)


def growth(config: str, target: int, folder: Path, watcher: Watcher) -> Iterator[tuple[str, Measurement, Measurement]]:
    """Time the two-player commands at a target, and at 3.1 times that, which has ten times the positions."""
    cache, larger = folder / "cache", round(3.1 * target / STEP) * STEP

    def timed(command: list[str], points: int) -> Measurement:
        table = folder / f"to-{points}.zarr"
        if command == ["solve"]:
            game = [config, "--players", "2", "--set", f"target={points}"]
            return measure(["solve", *game, "--output", str(table)], table, cache)
        page = ["--output", str(folder / "page.html")] if command[0] in ("card", "report") else []
        return measure([*command, *page, "--table", str(table)], table, cache)

    for number, command in enumerate(map(str.split, _GROWING)):
        watcher.advance(Progress(f"timing {command[0]}", number, len(_GROWING)))
        timed(command, target - STEP)  # to compile
        yield command[0], timed(command, target), timed(command, larger)
