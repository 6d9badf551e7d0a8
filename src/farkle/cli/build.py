"""The commands that build a table, and `plan`."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from farkle.cli.options import Config, Json, MaxTime, Output, Players, Scheduler, Workers
from farkle.cli.output import command_line, duration, note, print_facts, print_json, size
from farkle.cli.signals import SignalledError, stopping_on_signals
from farkle.cli.tables import summary
from farkle.kernels.errors import FarkleError

if TYPE_CHECKING:
    from farkle.pipeline.run import Run

OUT_OF_TIME = 75
"""The exit status after --max-time: sysexits' "try again later"."""

_PROJECTED_CORES = (2, 64, 512)


def read_seconds(text: str) -> float:
    if re.fullmatch(r"\d+:[0-5]\d:[0-5]\d", text):
        hours, minutes, seconds = map(float, text.split(":"))
        return 3600 * hours + 60 * minutes + seconds
    units = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]*)", text.lower())
    if not match or match[2] not in units:
        raise FarkleError(f"--max-time {text} is no time; write it like 90s, 45m, 12h or 1:30:00")
    return float(match[1]) * units[match[2]]


def _stage(work: Callable[["Run"], None]) -> Callable[..., None]:
    """Make a command of a stage. All of them take the same options."""

    def command(
        config: Config,
        output: Output = None,
        players: Players = None,
        workers: Workers = None,
        scheduler: Scheduler = None,
        max_time: MaxTime = None,
        as_json: Json = False,
    ) -> None:
        from farkle.pipeline.config import load_config
        from farkle.pipeline.run import OutOfTimeError
        from farkle.service.solving import cluster_settings, open_run

        loaded = load_config(config, output=output, players=players)
        settings = cluster_settings(loaded.cluster, config, workers, scheduler)
        max_seconds = None if max_time is None else read_seconds(max_time)
        try:
            with stopping_on_signals(), open_run(loaded, settings, max_seconds) as run:
                work(run)
        except (SignalledError, OutOfTimeError) as stop:
            given = {
                "output": output,
                "players": players,
                "workers": workers,
                "scheduler": scheduler,
                "max-time": max_time,
            }
            options = [word for name, value in given.items() if value for word in (f"--{name}", str(value))]
            options += ["--json"] if as_json else []
            note(f"Stopped at the last checkpoint. Resume with: {command_line('solve', config, *options)}")
            raise typer.Exit(128 + stop.number if isinstance(stop, SignalledError) else OUT_OF_TIME) from None
        summary(run.writer.location, run.header, as_json)

    command.__name__, command.__doc__ = work.__name__, work.__doc__
    return command


@_stage
def solve(run: "Run") -> None:
    """Run whatever remains of the four stages. Run it again to resume or to repair."""
    from farkle.service.solving import run_remaining_stages

    run_remaining_stages(run)


@_stage
def enumerate_(run: "Run") -> None:
    """List the game's cycles with their depths."""
    from farkle.pipeline.stages.enumerate import enumerate_cycles

    enumerate_cycles(run)


@_stage
def sort(run: "Run") -> None:
    """Sort the cycles, out of core, into one work list per block."""
    from farkle.pipeline.stages.sort import sort_cycles

    sort_cycles(run)


@_stage
def sweep(run: "Run") -> None:
    """Solve the work lists from the endgame outward, with a checkpoint after each depth."""
    from farkle.pipeline.stages.checkpoint import recheck
    from farkle.pipeline.stages.sweep import sweep

    recheck(run)
    sweep(run)


@_stage
def checkpoint(run: "Run") -> None:
    """Re-check what is stored, and fall back to the last intact depth."""
    from farkle.pipeline.stages.checkpoint import recheck

    if not recheck(run):
        run.watcher.say(f"All {run.header.depths_done} finished depths are intact.")


def plan(
    config: Config, output: Output = None, players: Players = None, workers: Workers = None, as_json: Json = False
) -> None:
    """Say what a run will take, from a short calibration. Writes nothing."""
    from farkle.cluster.local import processes_and_threads
    from farkle.cluster.settings import LocalSettings
    from farkle.kernels.compile import codecache
    from farkle.pipeline.config import load_config
    from farkle.pipeline.planning import forecast as planner
    from farkle.pipeline.planning.defaults import layout_for, output_of
    from farkle.pipeline.planning.footprint import footprint, require_disk
    from farkle.pipeline.store.header import Header

    loaded = load_config(config, output=output, players=players)
    location, layout = output_of(loaded), layout_for(loaded)
    note(f"This game has {layout.lattice.positions:,} positions and takes {size(footprint(layout).table_bytes)}.")
    require_disk(location, Header(layout=layout))
    with codecache.read_only():
        costs = planner.calibrate(loaded)
    processes, threads = processes_and_threads(LocalSettings.model_construct(workers=workers))
    found = planner.plan(loaded, costs, tuple(sorted({processes * threads, *_PROJECTED_CORES})))
    peak_memory = processes * footprint(layout).process_bytes(threads)
    if as_json:
        print_json({**asdict(found), "peak_memory": peak_memory})
        return
    print_facts(
        {
            "Positions": f"{found.positions:,}, and {found.final_round_entries:,} entries for the final round",
            "Disk": f"{size(found.bytes)}, and {size(found.scratch_bytes)} of scratch",
            "Memory": f"{size(found.memory_per_worker)} for one worker, {size(peak_memory)} for {processes * threads}",
            "Tasks": f"{found.tasks:,} over {found.depths} depths"
            + (f", swept about {found.sweeps} times" if found.sweeps > 1 else ""),
            "Workers": f"at most {found.most_useful_workers:,} can help",
            "CPU time": f"about {duration(found.cpu_seconds)} on cores like these",
            "Projected": ", ".join(f"{duration(wall)} on {cores}" for cores, wall in found.wall_seconds.items())
            + " cores",
        }
    )
