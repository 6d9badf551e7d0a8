"""The commands that build a table, and `plan`."""

from collections.abc import Callable
from dataclasses import asdict

import typer

from farkle.cli.options import Config, Json, MaxTime, Output, Players, Scheduler, Set, Workers, flag_of
from farkle.cli.signals import SignalledError, stopping_on_signals
from farkle.cli.tables import summary
from farkle.kernels.errors import command_line
from farkle.pipeline.changes import as_options, read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.units import counted, duration, read_seconds, size
from farkle.service.inventory import finished_elsewhere
from farkle.terminal.output import note, print_facts, print_json
from farkle.terminal.progress import Terminal

OUT_OF_TIME = 75
"""The exit status after --max-time: sysexits' "try again later"."""


def _stage(name: str, description: str) -> Callable[..., None]:
    """Make the command for `solve` or for one stage. All of them take the same options."""

    def command(
        config: Config,
        output: Output = None,
        players: Players = None,
        changes: Set = None,
        workers: Workers = None,
        scheduler: Scheduler = None,
        max_time: MaxTime = None,
        as_json: Json = False,
    ) -> None:
        from farkle.pipeline.run import OutOfTimeError
        from farkle.service.clusters import cluster_settings
        from farkle.service.solving import build

        changed = read_changes(changes)
        loaded = load_config(config, changed, output=output, players=players)
        settings = cluster_settings(loaded.cluster, config, workers, scheduler)
        max_seconds = None if max_time is None else read_seconds(max_time)
        try:
            with stopping_on_signals():
                if elsewhere := finished_elsewhere(loaded):
                    note(f"This game already has a finished table at {elsewhere}; this run is for another.")
                table = build(loaded, settings, Terminal(), name, max_seconds, [config, *as_options(changed)])
        except (SignalledError, OutOfTimeError) as stop:
            given = {"output": output, "players": players, "workers": workers, "scheduler": scheduler}
            given["max_time"] = max_time
            options = [word for key, value in given.items() if value for word in (flag_of(key), str(value))]
            options += as_options(changed)
            options += ["--json"] if as_json else []
            note(f"Stopped at the last checkpoint. Resume with: {command_line('solve', config, *options)}")
            raise typer.Exit(128 + stop.number if isinstance(stop, SignalledError) else OUT_OF_TIME) from None
        summary(table.location, table.header, as_json)

    command.__name__, command.__doc__ = name, description
    return command


solve = _stage("solve", "Run whatever remains of the four stages. Run it again to resume or to repair.")
enumerate = _stage("enumerate", "List the game's cycles with their depths.")
sort = _stage("sort", "Sort the cycles, out of core, into one work list per block.")
sweep = _stage("sweep", "Solve the work lists from the endgame outward, with a checkpoint after each depth.")
checkpoint = _stage("checkpoint", "Re-check what is stored, and fall back to the last intact depth.")


def cluster(config: Config, players: Players = None, changes: Set = None, workers: Workers = None) -> None:
    """Print the SLURM job script or Kubernetes manifest of a run. Submits and writes nothing."""
    from farkle.service.clusters import cluster_settings, job_text

    loaded = load_config(config, read_changes(changes), players=players)
    print(job_text(loaded, cluster_settings(loaded.cluster, config, workers, None)), end="")


def plan(
    config: Config,
    output: Output = None,
    players: Players = None,
    changes: Set = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Say what a run will take, from a short calibration. Writes nothing."""
    from farkle.service.solving import planned

    loaded = load_config(config, read_changes(changes), output=output, players=players)
    found, cores, peak_memory, refusal = planned(loaded, workers, Terminal())
    if as_json:
        print_json({**asdict(found), "peak_memory": peak_memory, "refusal": refusal})
        return
    helpful = f"at most {found.most_useful_workers:,} can help"
    if more := found.for_more_workers:
        helpful += f"; {more.most_useful_workers:,} could with `block_size: {more.block_size}` in the config"
    entries = 0 if loaded.rules.rounds else found.final_round_entries
    final_round = f", and {entries:,} entries for the final round" if entries else ""
    print_facts(
        {
            "Positions": f"{found.positions:,}{final_round}",
            "Disk": f"{size(found.bytes)}, and {size(found.scratch_bytes)} of scratch,"
            f" in {found.files:,} files and folders",
            "Memory": f"{size(found.memory_per_worker)} for one worker, {size(peak_memory)} for {cores}",
            "Tasks": f"{found.tasks:,} over {counted(found.depths, 'depth')}"
            + (f", swept about {found.sweeps} times" if found.sweeps > 1 else ""),
            "Workers": helpful,
            "CPU time": f"about {duration(found.cpu_seconds)} on cores like these, projected from a short trial",
            "Projected": ", ".join(f"{duration(wall)} on {count:,}" for count, wall in found.wall_seconds.items())
            + " cores",
            **({"No room": refusal} if refusal else {}),
        }
    )
