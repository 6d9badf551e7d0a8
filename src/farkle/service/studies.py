"""Run simulations and reports, each on a cluster of its own."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from farkle.advice.caveats import MAY_STAND_OFF, may_stand_off
from farkle.analysis import compare, records, simulate
from farkle.analysis.fairness import fairest_head_start, with_head_starts
from farkle.analysis.pages import Report
from farkle.cluster.settings import ClusterSettings, LocalSettings
from farkle.game.checks import starting_seats
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Lattice, opening_seats
from farkle.pipeline.store import StoredTable
from farkle.service.clusters import running_on
from farkle.service.comparing import compared_with
from farkle.service.lookup import Lookup
from farkle.service.outputs import require_writable, write_outputs
from farkle.service.solving import verified
from farkle.strategies.registry import BUILT_IN, Contender, recipes

REPORTED = [name for name, kind in BUILT_IN.items() if not kind.takes_points and name != "estimate"]
REPORTED += ["threshold:300", "threshold:500", "threshold:1000"]
MAX_POSITIONS_FOR_HEAD_STARTS = 20_000_000


def simulated(
    lookup: Lookup,
    seats: Sequence[Contender],
    games: int,
    seed: int | None,
    settings: ClusterSettings,
    *,
    scores: tuple[int, ...] | None = None,
    uses: tuple[int, ...] | None = None,
    round: int | None = None,
    adjust: bool = False,
    keep_records: bool = False,
) -> simulate.Simulation:
    """Play games. `adjust` takes the luck out by the game's exact table if there is one, and else by the estimate."""
    simulate.check_games(games)
    if adjust and games == 1:
        raise FarkleError("`adjust` needs more than one game, to tell its standard error", field="adjust")
    lookup = lookup.for_game(lookup.rules, len(seats))
    from_the_opening = scores is None and uses is None and round is None
    start = () if from_the_opening else starting_seats(lookup.rules, len(seats), scores, uses, round)
    made = recipes(seats, lookup.rules, lookup.players, lookup.table_for)
    judge, seed = lookup.best_table() if adjust else None, secrets.randbits(32) if seed is None else seed
    with running_on(settings, lookup.watcher) as runner:
        try:
            return simulate.simulate(runner, made, games, seed, judge, start=start, keep_records=keep_records)
        except FarkleError as error:
            if error.code == "too-long" and lookup.opened and may_stand_off(lookup.opened):
                raise FarkleError(f"a game did not end. {MAY_STAND_OFF}", code=error.code) from None
            raise


def csv_path(given: str | Path, games: int, *, force: bool) -> Path:
    """Check that so many games can be written to this file, before they are played."""
    if games > records.MAX_ROWS:
        raise FarkleError(f"`csv` takes at most {records.MAX_ROWS:,} games", field="csv")
    path = Path(os.path.expanduser(given))  # noqa: PTH111  (`Path.expanduser` raises for a name such as ~games.csv)
    require_writable(path, "csv", force=force)
    return path


def write_csv(path: Path, found: simulate.Simulation, *, force: bool) -> None:
    try:
        write_outputs({path: records.games_csv(found)}, force=force)
    except FarkleError as error:
        raise FarkleError(f"{error}; seed {found.seed} plays the same games again", field=error.field) from None


def _table_with_head_starts(lookup: Lookup, *, may_solve: bool) -> StoredTable | None:
    """Find or solve the table that also holds the scores below the opening. None if it is not to be had."""
    wider = lookup.for_game(with_head_starts(lookup.rules), lookup.players)
    if not wider.stored():
        positions = Lattice(wider.rules, wider.players, 1).positions
        if not may_solve or positions > MAX_POSITIONS_FOR_HEAD_STARTS:
            return None
        lookup.watcher.say(
            f"To try head starts below the opening, the report needs a second table, of {positions:,} positions."
            " --no-head-starts skips it."
        )
    return wider.table(solve_any=True)


def reported(lookup: Lookup, table: StoredTable, games: int, *, verify: bool, head_starts: bool) -> Report:
    rules, players = lookup.rules, lookup.players
    simulate.check_games(games)
    lookup.require_exact()
    verdict = verified(table, LocalSettings(), lookup.watcher) if verify else None
    if verdict and verdict.failures:
        raise FarkleError(f"{table.location} fails verification, so there is no report: {', '.join(verdict.failures)}")
    wider = _table_with_head_starts(lookup, may_solve=head_starts)
    head_start = fairest_head_start(wider or table)
    opening = tuple(table.position(opening_seats(rules, players)).tolist())
    if players == 2 and compare.fits(rules):
        exact = dict(zip(REPORTED, compared_with(lookup, REPORTED, "optimal"), strict=True))
        turns = simulate.Estimate(length := exact["optimal"].turns_first, 0, length, length)
        return Report(opening, head_start, bool(wider), turns, exact, {}, games, verdict)
    optimal, *others = recipes(REPORTED, rules, players, lookup.table_for)
    with running_on(LocalSettings(), lookup.watcher) as runner:
        perfect = simulate.simulate(runner, [optimal] * players, games, 0)
        results = {"optimal": perfect.win}
        for other in others:
            seatings = ([other if seat == own else optimal for seat in range(players)] for own in range(players))
            runs = (simulate.simulate(runner, seats, games, 0) for seats in seatings)
            results[other.name] = [run.win[own] for own, run in enumerate(runs)]
    return Report(opening, head_start, bool(wider), perfect.turns, {}, results, games, verdict)
