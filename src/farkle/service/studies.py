"""Simulations and reports, each on a cluster of its own, for the commands and the Python API."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from distributed import Client

from farkle.analysis import compare, simulate
from farkle.analysis.fairness import fairest_head_start, with_head_starts
from farkle.analysis.pages import Findings
from farkle.cli.comparing import compared
from farkle.cli.output import note
from farkle.cluster.launch import launch
from farkle.cluster.settings import ClusterSettings, LocalSettings
from farkle.kernels.errors import FarkleError
from farkle.kernels.game.lattice import Lattice
from farkle.pipeline.graph import needing_scheduler
from farkle.pipeline.stages.verify import Verdict, verify
from farkle.pipeline.store.reader import Table
from farkle.service.lookup import Lookup
from farkle.strategies.registry import Contender, recipes
from farkle.terminal.progress import terminal

REPORTED = ("optimal", "card", "max-points", "one-roll", "threshold:300", "threshold:500", "threshold:1000")
MAX_POSITIONS_FOR_HEAD_STARTS = 20_000_000


@contextmanager
def _cluster(settings: ClusterSettings, quiet: bool = True) -> Iterator[Client]:
    with launch(settings, note) as client, needing_scheduler(client):
        if not quiet:
            note(f"Dashboard: {client.dashboard_link}")
        yield client


def simulated(
    lookup: Lookup,
    seats: Sequence[Contender],
    games: int,
    seed: int | None,
    settings: ClusterSettings,
    quiet: bool = False,
) -> simulate.Simulation:
    simulate.check_games(games)
    lookup = lookup.for_game(lookup.rules, len(seats))
    with lookup.naming_the_repair():
        made = recipes(seats, lookup.rules, len(seats), lookup.table_for)
        with _cluster(settings, quiet) as client, terminal() as screen:
            seed = secrets.randbits(32) if seed is None else seed
            return simulate.simulate(client, made, games, seed, screen.counter("simulate"))


def _verdict(table: Table) -> Verdict:
    with _cluster(LocalSettings()) as client, terminal() as screen:
        verdict = verify(client, Table(table.location, table.layout), screen.advance)
    if verdict.failures:
        raise FarkleError(f"{table.location} fails verification, so there is no report: {', '.join(verdict.failures)}")
    return verdict


def findings(lookup: Lookup, table: Table, games: int, *, verified: bool) -> Findings:
    rules, players = lookup.rules, lookup.players
    simulate.check_games(games)
    verdict = _verdict(table) if verified else None
    wider = lookup.for_game(with_head_starts(rules), players)
    affordable = wider.stored() or Lattice(wider.rules, players, 1).positions <= MAX_POSITIONS_FOR_HEAD_STARTS
    head_start = fairest_head_start(wider.table(solve_any=True) if affordable else table)
    opening = tuple(table.position((rules.newcomer,) * players).tolist())
    if players == 2 and compare.fits(rules):
        exact = {name: compared(lookup, name, "optimal") for name in REPORTED}
        turns = simulate.Estimate(length := exact["optimal"].turns_first, 0, length, length)
        return Findings(opening, head_start, bool(affordable), turns, exact, {}, games, verdict)
    optimal, *others = recipes(REPORTED, rules, players, lookup.table_for)
    with _cluster(LocalSettings()) as client, terminal() as screen:
        perfect = simulate.simulate(client, [optimal] * players, games, 0, screen.counter("optimal"))
        results = {"optimal": perfect.win}
        for other in others:
            seatings = ([other if seat == own else optimal for seat in range(players)] for own in range(players))
            runs = (simulate.simulate(client, seats, games, 0, screen.counter(other.name)) for seats in seatings)
            results[other.name] = [run.win[own] for own, run in enumerate(runs)]
    return Findings(opening, head_start, bool(affordable), perfect.turns, {}, results, games, verdict)
