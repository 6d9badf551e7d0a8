"""Perfect play, and its estimate for larger games, as strategies."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache

from farkle.advice.successors import AnyTable, TurnSuccessors
from farkle.kernels.evaluate.plans import ROUNDING, Plan, PlanSet
from farkle.kernels.game import (
    FARKLE,
    START,
    Lattice,
    Rotation,
    Rules,
    Seat,
    Situation,
    every_graph,
    lifts_followed,
    seat_after,
    to_steps,
)
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR, ROUGH_FINAL_ROUND_ERROR
from farkle.kernels.turn import Chances, Stored, TurnValues, bank_array, exits_of, first_totals
from farkle.kernels.turn.offers import totals_past_banks
from farkle.pipeline.store import StoredTable
from farkle.strategies.strategy import Strategy

if TYPE_CHECKING:
    from farkle.kernels.evaluate.best_plans import LinePlanner

_LINES_KEPT = 4096
_LAYERS_KEPT = 100_000

_Rest = tuple[int, tuple[Seat, ...]]
"""All of a situation but the mover's own score and farkles: the mover's seat, and the opponents."""


def best_plan(turn: TurnValues, offered: int = 0) -> Plan:
    """Plan the best way to play one layer, and to answer an offer of any of the first so many totals."""
    worth, banked, rolling = turn.own_chances(offered)
    lifted = first_totals(turn.lifted, len(worth))[:, 0, 0] if turn.graph.lift else None
    banks, offers = worth <= banked, None
    if len(rolling):
        offers = rolling > rolling[0, START]
        banks = worth <= banked + ROUNDING * worth  # a player who could as well wait must not do so for ever
        # Once the next player will take any offer, more points change nothing against perfect play. They are still
        # to be preferred, so rounding must not tell such totals apart.
        worth = np.where(np.abs(worth - worth[-1]) <= ROUNDING * worth, worth[-1], worth)
    return Plan(worth, banks, lifted, rolls_until_ahead=False, offers=offers)


class Optimal(Strategy):
    """Plays by the table. It remembers what it has worked out, so one object serves one thread at a time."""

    name = "optimal"
    _final_round_error = FINAL_ROUND_ERROR

    def __init__(self, table: AnyTable) -> None:
        self._table, self._rules = table, table.layout.rules
        self._graphs = every_graph(self._rules)
        self._successors = lru_cache(_LINES_KEPT)(self._read_successors)
        self._on_entering: LRUCache[tuple[Seat, _Rest], Chances] = LRUCache(_LAYERS_KEPT)
        self._planners: dict[tuple[int, tuple[Seat, ...]], LinePlanner] = {}  # by the mover's seat, and the movers
        self._with_offers: dict[int, tuple[LinePlanner, Stored]] = {}  # by the mover's seat; with all its lines

    def plan(self, situation: Situation) -> Plan:
        seat, rest = situation.seats[0], (situation.mover, situation.seats[1:])
        if self._rules.piggyback:
            turn = replace(self._successors(*rest), situation=situation).values()
            return best_plan(turn, to_steps(situation.scores[-1]) + 1)
        table, lifted = self._table, self._lifted(seat, rest)
        may_mix = table.layout.players > 2 and situation.is_below_target
        if may_mix and isinstance(table, StoredTable) and (mix := table.mix(situation.seats, situation.mover)):
            low, high = (self._plan(seat, rest, lifted, assumed) for assumed in (mix.low, mix.high))
            return low._replace(otherwise=(mix.weight, high))
        return self._plan(seat, rest, lifted)

    def plan_many(self, rules: Rules, mover: int, positions: Sequence[tuple[Seat, ...]]) -> PlanSet:
        """Plan turns against one opponent all together, since they read the same line of the table."""
        from farkle.kernels.evaluate.best_plans import LinePlanner  # it needs numba, which games otherwise do not

        movers, others = zip(*positions, strict=True)
        is_below_target = max(others).score < rules.target
        if is_below_target and rules.piggyback and isinstance(self._table, StoredTable):
            if mover not in self._with_offers:
                self._with_offers[mover] = self._planner_with_offers(self._table, mover)
            (planner, lines), index_of = self._with_offers[mover], self._table.layout.lattice.index_of
            return planner.plans(lines, np.array([(index_of(other), index_of(own)) for own, other in positions]))
        if not is_below_target or rules.piggyback or len(set(others)) > 1:
            return super().plan_many(rules, mover, positions)
        line = self._successors(mover, others[:1]).line[..., -1]
        if (mover, movers) not in self._planners:
            self._planners[mover, movers] = LinePlanner(rules.for_seat(mover), movers, line.shape)
        return self._planners[mover, movers].plans(line)

    def _planner_with_offers(self, table: StoredTable, mover: int) -> tuple["LinePlanner", Stored]:
        """Read all of a table's lines and offers, since with offers a study cannot go one line at a time."""
        from farkle.kernels.evaluate.best_plans import LinePlanner
        from farkle.kernels.turn.offer_lanes import offers_of

        def read(seat: int, _: tuple[slice, ...]) -> Stored:
            """Read a block at a time, since nothing is stored for a bank that would lower the score."""
            found = np.zeros((size, size, size, self._graphs[0].size), table.layout.dtype)
            for span in map(lattice.span, range(lattice.blocks_per_axis)):
                found[:, span, : span.stop] = table.offers(seat, (slice(0, size), span, slice(0, span.stop)))
            return found

        rules, lattice = self._rules, table.layout.lattice
        size, seats = lattice.size, lattice.numbered_seats
        lines = np.array([self._successors(mover, (other,)).line[..., -1] for other in seats])
        whole, past_target, further = Lattice(rules, 2, size), lines.shape[1] - size, totals_past_banks(rules)
        offers = offers_of(whole, [Rotation(mover, (0, 0))], read, past_target, further, is_solved=True)
        return LinePlanner(rules, seats, lines.shape, offers), lines

    def _read_successors(self, mover: int, opponents: tuple[Seat, ...]) -> TurnSuccessors:
        """Read the successors of the lowest score against these opponents. They include every other score's."""
        lowest = Situation(self._rules, (self._table.layout.lattice.seat_at(0), *opponents), mover=mover)
        return TurnSuccessors.of(self._table, lowest, 0, self._final_round_error)

    def _plan(self, seat: Seat, rest: _Rest, lifted: Chances | None, assumed: float | None = None) -> Plan:
        """Plan one layer. `lifted` is as in `TurnValues`, or None if a lift is too rare to matter."""
        successors, graph = self._successors(*rest), self._graphs[rest[0] % len(self._graphs)]
        own = successors.line[..., -1:]
        # A total of 0 can only be banked after a lift, so one plan serves as a first layer and as a later one.
        exits = exits_of(self._rules, seat, successors.row_of, True, successors.situation.lead)
        totals = max(len(own) - exits.base, exits.earliest + 1)
        bank = bank_array(own[:, :1], exits.base, exits.earliest, exits.latest, totals)
        farkled = own[min(max(exits.farkle_row, 0), len(own) - 1), exits.farkle_count].astype(float)
        lifted = farkled[None, None] if lifted is None else lifted
        return best_plan(
            TurnValues(graph, bank, lifted, farkled if assumed is None else np.array([assumed]), exits.limit)
        )

    def _lifted(self, mover: Seat, rest: _Rest) -> Chances | None:
        """Find the mover's chance on entering the next layer.

        That layer is the turn from a higher score, so each is kept. This climbs to a score that is known or as good
        as won, then works back down.
        """
        rules, graph = self._rules, self._graphs[rest[0] % len(self._graphs)]
        if not graph.lift:
            return None
        successors, climbed, lifted = self._successors(*rest), list[Seat](), None
        spare = lifts_followed(rules)  # once the score has stopped mattering, an instant win still does
        while lifted is None and spare:
            lower, mover = mover, mover.lifted(rules)
            farkled = seat_after(successors.situation.ending, lower, FARKLE)
            spare -= mover == lower or successors.row_of(farkled) >= len(successors.line) - 1
            if (lifted := self._on_entering.get((mover, rest))) is None:
                climbed.append(mover)
        for higher in reversed(climbed):
            worth = self._plan(higher, rest, lifted).worth
            lifted = self._on_entering[higher, rest] = worth[:, graph.after_lift - 1, None, None].copy()
        return lifted


class Estimate(Optimal):
    """Plays any number of opponents by a two-player table."""

    name = "estimate"
    _final_round_error = ROUGH_FINAL_ROUND_ERROR


class BestReply(Optimal):
    """Plays as well as can be against one known opponent."""

    name = "best-reply"
