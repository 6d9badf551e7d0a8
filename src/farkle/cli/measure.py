"""`farkle measure`: the benchmarks that time no single solve."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from typer import Option

from farkle.cli.options import Config, Json, RulesOption, Set, TableOption
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import MAX_SEATS
from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.units import size
from farkle.service.lookup import Lookup
from farkle.strategies.card import require_plain_game
from farkle.terminal.output import note, print_columns, print_json
from farkle.terminal.progress import Terminal

app = typer.Typer(help="Measure how good the estimate is, which offers to take, how costs grow, and the page.")


@app.command()
def estimate(
    players: Annotated[int, Option(min=3, max=MAX_SEATS, help="A small game's exact table is solved first.")] = 3,
    games: Annotated[int | None, Option(min=MAX_SEATS, show_default="300, or 4,800 to simulate")] = None,
    positions: Annotated[int, Option(min=1, help="Drawn from all over the table, to find the worst move.")] = 1000,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """What the estimate gives up against an exact table; without one, what it wins in simulated games."""
    from farkle.benchmark.estimate import accuracy, wins_among
    from farkle.benchmark.single_moves import single_moves
    from farkle.service.clusters import running_on, within_this_process

    lookup = Lookup.of(Terminal(), table, rules, players, read_changes(changes))
    if not lookup.can_have_table():
        require_plain_game(lookup.rules, "with no exact table this plays against the card, which")
        note(f"Simulating games, since {lookup.missing}")
        two_players = lookup.table_for(2)
        with running_on(within_this_process(), lookup.watcher) as runner:
            wins = wins_among(runner, two_players, players, games or 4800)
        if as_json:
            print_json({rival: {"win": win, "standard_error": error} for rival, (win, error) in wins.items()})
            return
        rows = [[rival, f"{win:.1%}", f"{error:.1%}", f"{1 / players:.1%}"] for rival, (win, error) in wins.items()]
        print_columns(["One estimate among", "Wins", "Standard error", "An equal share"], rows)
        return
    two_players, exact = lookup.table_for(2), lookup.table(solve_any=True)
    with closing(lookup.watcher) as watcher:
        found = accuracy(two_players, exact, games or 300, watcher)
        all_over = single_moves(two_players, exact, positions, watcher)
    if as_json:
        losses = {name: loss._asdict() for name, loss in found.losses.items()}
        sampled = {**all_over._asdict(), "worst_move": all_over.worst_move._asdict()}
        print_json({**found._asdict(), "losses": losses, "all_over": sampled})
        return
    rows = [[name, *(f"{100 * figure:.4f}" for figure in loss)] for name, loss in found.losses.items()]
    print_columns(["Points of win chance lost by", "In a game", "Standard error", "In the worst turn"], rows)
    print(f"In those games, the mover's chance is off by {_points_off(found.mean_error, found.largest_error)}.")
    worst = all_over.worst_move
    print(f"\nAt {positions:,} positions from all over the table, with every turn total and roll:")
    print(f"  A seat's chance is off by {_points_off(all_over.mean_error, all_over.largest_error)}.")
    print(
        f"  The worst single move gives up {100 * worst.loss:.2f} points. It comes on scores of"
        f" {' / '.join(map(str, worst.scores))}, with {worst.turn} in hand and {worst.dice} of the dice to roll."
    )
    print(f"  The tutor could call the best move a mistake at {all_over.wrongly_blamed:,} of them.")


def _points_off(mean: float, largest: float) -> str:
    return f"{100 * mean:.2f} points on average, {100 * largest:.1f} at most"


@app.command()
def offers(changes: Set = None, as_json: Json = False) -> None:
    """Under high-stakes: the least offers that perfect play takes."""
    from farkle.benchmark.offers import least_offers

    table = Lookup.of(Terminal(), None, "high-stakes", 2, {**read_changes(changes), "piggyback": True}).table()
    least = least_offers(table)
    if as_json:
        print_json({"least_offers": [row._asdict() for row in least]})
        return
    rows = [[" to ".join(map(str, scores)), *(str(total or "none") for total in totals)] for scores, totals in least]
    print_columns(["Least offer to take, by dice left", *map(str, range(1, len(rows[0])))], rows)


@app.command()
def speed(
    case: Annotated[list[str] | None, Option(help="Time only this one. May be repeated.", show_default="all")] = None,
    as_json: Json = False,
) -> None:
    """Time the commands that have a speed target, in seconds and in yardsticks. All take about 12 minutes."""
    from farkle.benchmark.commands import timings
    from farkle.benchmark.speed import CASES, TARGET_YARDSTICK
    from farkle.benchmark.yardstick import yardstick_seconds

    if set(case or ()) - set(CASES):
        raise FarkleError(f"`case` is one of {', '.join(CASES)}", field="case")
    yardstick, runs, rows = yardstick_seconds(), {}, []
    with TemporaryDirectory() as folder:
        timed = timings({name: CASES[name] for name in case or CASES}, Path(folder), Terminal())
    for name, found in timed.items():
        yardsticks, seconds = found.cpu_seconds / yardstick, CASES[name].target_seconds
        target = seconds and seconds / TARGET_YARDSTICK
        runs[name] = {**found._asdict(), "yardsticks": yardsticks, "target_yardsticks": target}
        times = f"{found.cpu_seconds:.1f}", f"{found.wall_seconds:.1f}"
        rows.append([name, *times, f"{yardsticks:,.0f}", f"{target:,.0f}" if target else "", size(found.peak_memory)])
    if as_json:
        print_json({"yardstick_microseconds": 1e6 * yardstick, "runs": runs})
        return
    print(f"One yardstick is {1e6 * yardstick:.1f} microseconds of CPU here.\n")
    print_columns(["Case", "CPU s", "Wall s", "Yardsticks", "Target", "Memory"], rows)


@app.command()
def growth(config: Config = "two-players", changes: Set = None, as_json: Json = False) -> None:
    """Time solve, compare, card, report and simulate for two players, then at ten times the positions."""
    from farkle.benchmark.commands import timings
    from farkle.benchmark.one_game import growth_cases

    loaded, runs, rows = load_config(config, read_changes(changes), players=2), {}, []
    with TemporaryDirectory() as folder:
        timed = timings(growth_cases(loaded, Path(folder)), Path(folder), Terminal())
    for name in list(timed)[::2]:  # each is followed by its large case
        small, large = timed[name], timed[f"{name}, large"]
        ratio = large.cpu_seconds / small.cpu_seconds
        runs[name] = {"small": small._asdict(), "large": large._asdict(), "ratio": ratio}
        times = f"{small.cpu_seconds:.1f}", f"{large.cpu_seconds:.1f}"
        rows.append([name, *times, f"{ratio:.1f}", size(large.peak_memory)])
    if as_json:
        print_json(runs)
        return
    print_columns(["Command", "CPU s", "At ten times", "Ratio", "Memory then"], rows)


@app.command()
def page(
    game: Annotated[
        list[str] | None, Option(help="Time only this game, `best-set` or `taps`. May be repeated.", show_default="all")
    ] = None,
    as_json: Json = False,
) -> None:
    """Time the page in Chromium: from Start to exact advice with nothing stored, and taps on a slowed CPU."""
    from farkle.benchmark.games import GAMES
    from farkle.benchmark.page import time_best_set, time_first_perfect_move, time_solve, time_taps, write_page

    wanted, solves = game or [*GAMES, "best-set", "taps"], {}
    if set(wanted) - {*GAMES, "best-set", "taps"}:
        raise FarkleError(f"`game` is one of {', '.join(GAMES)}, best-set or taps", field="game")
    with TemporaryDirectory() as folder:
        write_page(Path(folder))
        for name in filter(GAMES.__contains__, wanted):
            solves[name] = time_solve(Path(folder), name)
            note(f"Timed {name}: {solves[name].exact_seconds:.1f} s.")
        search = time_best_set(Path(folder)) if "best-set" in wanted else None
        first_move = time_first_perfect_move(Path(folder)) if "taps" in wanted else None
        taps = dict(time_taps(Path(folder))) if "taps" in wanted else {}
    if as_json:
        solved = {name: found._asdict() for name, found in solves.items()}
        tapped = {name: waits._asdict() for name, waits in taps.items()}
        searched = search._asdict() if search else None
        print_json({"solves": solved, "best_set": searched, "taps": tapped, "first_perfect_move_seconds": first_move})
        return
    if rows := [[name, f"{first:.1f}", f"{exact:.1f}", size(added)] for name, (first, exact, added) in solves.items()]:
        print_columns(["Seconds from Start to", "First advice", "Exact advice", "Memory added"], rows)
    if search:
        first, whole = search
        print(f"Picking from twelve dice: a first set after {first:.1f} s, and the whole ranking after {whole:.1f} s.")
    if rows := [[name, f"{tap:.0f}", f"{advice:.0f}"] for name, (tap, advice) in taps.items()]:
        print_columns(["Milliseconds, with the CPU slowed", "Slowest tap", "Last tap to advice"], rows)
        print(f"From opening the page to the computer's first perfect move: {first_move:.1f} s.")


@app.command()
def env(
    rules: RulesOption = None,
    changes: Set = None,
    steps: Annotated[int, Option(min=1000, help="In each of the eight runs.")] = 500_000,
    as_json: Json = False,
) -> None:
    """Time the learning environments for two players on one core, with and without regrets."""
    from farkle.learning import require_extra

    require_extra()
    from farkle.benchmark.environments import FIRST_STEPS, paces
    from farkle.benchmark.yardstick import yardstick_seconds

    lookup, found = Lookup.of(Terminal(), None, rules, 2, read_changes(changes)), []
    yardstick = yardstick_seconds()
    for pace in paces(lookup, steps):
        found.append((pace, 1 / (pace.steps_per_second * yardstick)))
        note(f"Timed {pace.name}: {pace.steps_per_second:,.0f} steps a second.")
    if as_json:
        runs = [{**pace._asdict(), "yardsticks_per_step": yardsticks} for pace, yardsticks in found]
        print_json({"yardstick_microseconds": 1e6 * yardstick, "steps": steps, "runs": runs})
        return
    print(f"{steps:,} steps in each run; one yardstick is {1e6 * yardstick:.1f} microseconds of CPU here.\n")
    rows = [
        [pace.name, f"{pace.steps_per_second:,.0f}", f"{pace.at_first:,.0f}", f"{yardsticks:.3f}"]
        for pace, yardsticks in found
    ]
    print_columns(["Run", "Steps a second", f"In the first {min(steps, FIRST_STEPS):,}", "Yardsticks a step"], rows)
