"""`farkle benchmark`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from farkle.cli.options import Config, Json, Players, Set
from farkle.kernels.errors import FarkleError
from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.units import size
from farkle.terminal.output import note, print_facts, print_json


def benchmark(
    config: Config = "two-players",
    players: Players = None,
    changes: Set = None,
    warm: Annotated[bool, Option(help="Solve again once the code is compiled.")] = True,
    one_core: Annotated[bool, Option(help="Also solve on a single core.")] = False,
    stages: Annotated[bool, Option(help="Also time enumerate and sort alone.")] = False,
    verify: Annotated[bool, Option(help="Also verify the table.")] = False,
    study: Annotated[bool, Option(help="Also time compare, and a million simulated games.")] = False,
    serve: Annotated[bool, Option(help="Also time the server's moves with 50 games going.")] = False,
    as_json: Json = False,
) -> None:
    """Time a solve on this machine beside the yardstick, in a temporary folder."""
    from farkle.benchmark.commands import measurements
    from farkle.benchmark.server import move_latency
    from farkle.benchmark.yardstick import yardstick_seconds

    loaded = load_config(config, read_changes(changes), players=players)
    layout = layout_for(loaded)
    if study and layout.players != 2:
        raise FarkleError("--study is for two players")
    yardstick, positions = yardstick_seconds(), layout.lattice.positions
    runs = {}
    with TemporaryDirectory() as folder:
        run_file = Path(folder, "run.yaml")
        run_file.write_text(loaded.model_dump_json(), "utf-8")
        parts = {"warm": warm, "one_core": one_core, "stages": stages, "verify": verify, "study": study}
        for name, found in measurements(str(run_file), layout.players, Path(folder), **parts):
            note(f"Timed {name}: {found.wall_seconds:.1f} s.")
            yardsticks = found.cpu_seconds / yardstick
            runs[name] = {**found._asdict(), "yardsticks": yardsticks, "per_position": yardsticks / positions}
        latency = move_latency(Path(folder, "table.zarr"), layout.players, Path(folder)) if serve else None
    if as_json:
        served = {"serve": latency._asdict()} if latency else {}
        print_json({"yardstick_microseconds": 1e6 * yardstick, "positions": positions, "runs": runs, **served})
        return
    print(f"{positions:,} positions; one yardstick is {1e6 * yardstick:.1f} microseconds of CPU here.\n")
    rows = {"": ["CPU s", "Wall s", "Yardsticks", "Per position", "Memory", "Disk"]}
    for name, run in runs.items():
        times = [f"{run['cpu_seconds']:.2f}", f"{run['wall_seconds']:.2f}"]
        ratios = [f"{run['yardsticks']:,.0f}", f"{run['per_position']:.4f}"]
        rows[name] = [*times, *ratios, size(run["peak_memory"]), size(run["disk"])]
    print_facts({name: "".join(f"{cell:>14}" for cell in cells) for name, cells in rows.items()})
    if latency:
        print(
            f"\n{latency.moves:,} moves in {latency.games} games at once, {latency.moves_per_second:.0f} a second: the"
            f" median took {latency.median_ms:.1f} ms, the 99th percentile {latency.p99_ms:.1f} ms and the slowest"
            f" {latency.worst_ms:.0f} ms."
        )
