"""Perfect play, and its estimate for larger games, as strategies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache

from farkle.advice.successors import AnyTable, TurnSuccessors
from farkle.kernels.evaluate.plans import Plan, PlanSet, plan_set
from farkle.kernels.game import START, Rules, Seat, Situation, every_graph, lifts_followed, to_steps
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR
from farkle.kernels.turn import Chances, TurnValues, bank_array, exits_of, first_totals
from farkle.kernels.turn.exits import LayerExits
from farkle.kernels.turn.offers import OfferTurn, bank_between_two, offers_by_total, own_chances_of, totals_that_differ
from farkle.pipeline.store import StoredTable
from farkle.strategies.strategy import Strategy

if TYPE_CHECKING:
    from farkle.kernels.evaluate.best_plans import LinePlanner

_ROUNDING = 1e-10  # as a share of a chance; it includes the effect of a pass's horizon
_LINES_KEPT = 4096
_LAYERS_KEPT = 100_000

_Rest = tuple[int, tuple[Seat, ...]]
"""All of a situation but the mover's own score and farkles: the mover's seat, and the opponents."""


def best_plan(turn: TurnValues, offered: int = 0) -> Plan:
    """Plan the best way to play one layer, and to answer an offer of any of the first so many totals."""
    worth, banked, rolling = turn.own_chances(offered)
    lifted = first_totals(turn.lifted, len(worth))[:, 0, 0] if turn.graph.lift else None
    return _plan_from(worth, banked, rolling, lifted)


def _plan_from(worth: Chances, banked: Chances, rolling: Chances, lifted: Chances | None = None) -> Plan:
    """Make the plan that goes with the results of `TurnValues.own_chances`."""
    banks, offers = worth <= banked, None
    if len(rolling):
        offers = rolling > rolling[0, START]
        banks = worth <= banked + _ROUNDING * worth  # a player who could as well wait must not do so for ever
        # Once the next player will take any offer, more points change nothing against perfect play. They are still
        # to be preferred, so rounding must not tell such totals apart.
        worth = np.where(np.abs(worth - worth[-1]) <= _ROUNDING * worth, worth[-1], worth)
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
        self._exits: dict[Seat, LayerExits] = {}  # by the mover, in a line that starts at the lowest score
        self._planners: dict[tuple[int, tuple[Seat, ...]], LinePlanner] = {}  # by the mover's seat, and the movers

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
            turns = list(self._offer_turns(self._table, rules, mover, positions))
            return plan_set([_plan_from(*chances) for chances in own_chances_of(rules, turns)])
        if not is_below_target or rules.piggyback or len(set(others)) > 1:
            return super().plan_many(rules, mover, positions)
        line = self._successors(mover, others[:1]).line[..., -1]
        if (mover, movers) not in self._planners:
            self._planners[mover, movers] = LinePlanner(rules.for_seat(mover), movers, line.shape)
        return self._planners[mover, movers].plans(line)

    def _offer_turns(
        self, table: StoredTable, rules: Rules, mover: int, positions: Sequence[tuple[Seat, ...]]
    ) -> Iterator[OfferTurn]:
        """Gather two-player turns under piggybacking. Their offers are read a block of movers at a time."""
        lattice = table.layout.lattice
        for _, block in groupby(positions, lambda seats: lattice.index_of(seats[0]) // lattice.block_size):
            pairs = [Situation(rules, seats, mover=mover) for seats in block]
            indices = np.array([list(map(lattice.index_of, pair.seats)) for pair in pairs])
            first_own, first_other = indices.min(axis=0).tolist()
            last_own, last_other = indices.max(axis=0).tolist()
            region = slice(first_other, last_other + 1), slice(first_own + 1, None), slice(first_own, last_own + 1)
            stored = table.offers((mover + 1) % lattice.movers, region)
            for pair, (own, other) in zip(pairs, (indices - [first_own, first_other]).tolist(), strict=True):
                line = self._successors(mover, pair.seats[1:]).line[:, :1, -1:]
                if pair.seats[0] not in self._exits:
                    self._exits[pair.seats[0]] = exits_of(rules, pair.seats[0], lattice.index_of, False, None)
                exits = self._exits[pair.seats[0]]
                totals = max(len(line) - exits.base, exits.earliest + 1)
                bank = bank_array(line, exits.base, exits.earliest, exits.latest, totals)
                offered = offers_by_total(pair, stored[other, own:, own], totals_that_differ(rules, totals))
                farkled, most = float(line[exits.farkle_row, 0, 0]), to_steps(pair.seats[1].score)
                yield OfferTurn(bank_between_two(bank, offered), farkled, exits.limit, most + 1)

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
            spare -= mover == lower or successors.row_of(lower.after_farkle(rules)) >= len(successors.line) - 1
            if (lifted := self._on_entering.get((mover, rest))) is None:
                climbed.append(mover)
        for higher in reversed(climbed):
            worth = self._plan(higher, rest, lifted).worth
            lifted = self._on_entering[higher, rest] = worth[:, graph.after_lift - 1, None, None].copy()
        return lifted


class Estimate(Optimal):
    """Plays any number of opponents by a two-player table."""

    name = "estimate"
    # Advice works out in full what each possible lead is worth in the final round. This player takes the
    # chasers one at a time instead, which is a hundred times faster; docs/estimate.md gives what it costs.
    _final_round_error = 1.0


class BestReply(Optimal):
    """Plays as well as can be against one known opponent."""

    name = "best-reply"
