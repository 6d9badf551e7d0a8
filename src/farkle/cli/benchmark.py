"""`farkle benchmark`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from farkle.cli.options import Config, Json, Players
from farkle.cli.output import note, print_facts, print_json, size
from farkle.kernels.errors import FarkleError


def benchmark(
    config: Config = "two-players",
    players: Players = None,
    warm: Annotated[bool, Option(help="Solve again once the code is compiled.")] = True,
    one_core: Annotated[bool, Option(help="Also solve on a single core.")] = False,
    stages: Annotated[bool, Option(help="Also time enumerate and sort alone.")] = False,
    verify: Annotated[bool, Option(help="Also verify the table.")] = False,
    as_json: Json = False,
) -> None:
    """Time a solve on this machine beside the yardstick, in a temporary folder."""
    from farkle.benchmark.commands import measurements
    from farkle.benchmark.yardstick import yardstick_seconds
    from farkle.pipeline.config import load_config
    from farkle.pipeline.defaults import layout_for

    if not sys.platform.startswith("linux"):
        raise FarkleError("the benchmark needs Linux, to pin cores and to read a process's peak memory")
    layout = layout_for(load_config(config, players=players))
    yardstick, positions = yardstick_seconds(), layout.lattice.positions
    runs = {}
    with TemporaryDirectory() as folder:
        parts = {"warm": warm, "one_core": one_core, "stages": stages, "verify": verify}
        for name, found in measurements(config, layout.players, Path(folder), **parts):
            note(f"Timed {name}: {found.wall_seconds:.1f} s.")
            yardsticks = found.cpu_seconds / yardstick
            runs[name] = {**found._asdict(), "yardsticks": yardsticks, "per_position": yardsticks / positions}
    if as_json:
        print_json({"yardstick_microseconds": 1e6 * yardstick, "positions": positions, "runs": runs})
        return
    print(f"{positions:,} positions; one yardstick is {1e6 * yardstick:.1f} microseconds of CPU here.\n")
    rows = {"": ["CPU s", "Wall s", "Yardsticks", "Per position", "Memory", "Disk"]}
    for name, run in runs.items():
        times = [f"{run['cpu_seconds']:.2f}", f"{run['wall_seconds']:.2f}"]
        ratios = [f"{run['yardsticks']:,.0f}", f"{run['per_position']:.4f}"]
        rows[name] = [*times, *ratios, size(run["peak_memory"]), size(run["disk"])]
    print_facts({name: "".join(f"{cell:>14}" for cell in cells) for name, cells in rows.items()})
