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
from farkle.terminal.output import print_columns, print_json
from farkle.terminal.progress import Terminal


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
    from farkle.benchmark.commands import timings
    from farkle.benchmark.one_game import benchmark_cases
    from farkle.benchmark.server import move_latency
    from farkle.benchmark.yardstick import yardstick_seconds

    loaded = load_config(config, read_changes(changes), players=players)
    layout = layout_for(loaded)
    if study and layout.players != 2:
        raise FarkleError("--study is for two players")
    yardstick, positions = yardstick_seconds(), layout.positions
    with TemporaryDirectory() as folder:
        table = Path(folder, "table.zarr")
        cases = benchmark_cases(loaded, table, warm=warm, one_core=one_core, stages=stages, verify=verify, study=study)
        timed = timings(cases, Path(folder), Terminal())
        latency = move_latency(table, layout.players, Path(folder)) if serve else None
    runs, rows = {}, []
    for name, found in timed.items():
        cpu, wall, memory, disk = found
        yardsticks = cpu / yardstick
        runs[name] = {**found._asdict(), "yardsticks": yardsticks, "per_position": yardsticks / positions}
        ratios = f"{yardsticks:,.0f}", f"{yardsticks / positions:.4f}"
        rows.append([name, f"{cpu:.2f}", f"{wall:.2f}", *ratios, size(memory), size(disk)])
    if as_json:
        served = {"serve": latency._asdict()} if latency else {}
        print_json({"yardstick_microseconds": 1e6 * yardstick, "positions": positions, "runs": runs, **served})
        return
    print(f"{positions:,} positions; one yardstick is {1e6 * yardstick:.1f} microseconds of CPU here.\n")
    print_columns(["", "CPU s", "Wall s", "Yardsticks", "Per position", "Memory", "Disk"], rows)
    if latency:
        print(
            f"\n{latency.moves:,} moves in {latency.games} games at once, {latency.moves_per_second:.0f} a second: the"
            f" median took {latency.median_ms:.1f} ms, the 99th percentile {latency.p99_ms:.1f} ms and the slowest"
            f" {latency.worst_ms:.0f} ms."
        )
