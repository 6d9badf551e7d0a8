"""Perfect play, and its estimate for larger games, as strategies."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from cachetools import LRUCache

from farkle.advice.successors import AnyTable, TurnSuccessors
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import FULL, Seat, Situation, every_hands, straights_followed, to_steps
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR
from farkle.kernels.turn import Chances, bank_array, exits_of, own_chances, rows_from
from farkle.kernels.turn.offers import OfferTurn, changing_totals
from farkle.kernels.turn.values import FORBIDDEN
from farkle.pipeline.store import StoredTable
from farkle.strategies.strategy import Strategy

_LINES_KEPT = 4096
_STRAIGHTS_KEPT = 100_000

_Rest = tuple[int, tuple[Seat, ...]]
"""All of a situation but the mover's own score and farkles: the mover's seat, and the opponents."""


def plan_with_offers(turn: OfferTurn, situation: Situation) -> Plan:
    """Plan the best way to play a turn under piggybacking."""
    offered = to_steps(situation.scores[-1]) + 1
    rolling = turn.own_rolling(max(changing_totals(turn.bank[..., 0]), offered))
    banking = turn.bank[..., 0].take(np.arange(len(rolling)), axis=0, mode="clip")
    banking[:, turn.hands.bankable :] = FORBIDDEN
    offers = rolling[:offered] > rolling[0, FULL]
    return Plan(np.maximum(rolling, banking), banking >= rolling, rolls_until_ahead=False, offers=offers)


class Optimal(Strategy):
    """Plays by the table. It remembers what it has worked out, so one object serves one thread at a time."""

    name = "optimal"
    _final_round_error = FINAL_ROUND_ERROR

    def __init__(self, table: AnyTable) -> None:
        self._table, self._rules = table, table.layout.rules
        self._hands = every_hands(self._rules)
        self._successors = lru_cache(_LINES_KEPT)(self._read_successors)
        self._with_full_hand: LRUCache[tuple[Seat, _Rest], Chances] = LRUCache(_STRAIGHTS_KEPT)

    def plan(self, situation: Situation) -> Plan:
        seat, rest = situation.seats[0], (situation.mover, situation.seats[1:])
        if self._rules.piggyback:
            return plan_with_offers(replace(self._successors(*rest), situation=situation).with_offers(), situation)
        table, secured = self._table, self._after_straight(seat, rest)
        may_mix = table.layout.players > 2 and situation.is_below_target
        if may_mix and isinstance(table, StoredTable) and (mix := table.mix(situation.seats, situation.mover)):
            low, high = (self._plan(seat, rest, secured, assumed) for assumed in (mix.low, mix.high))
            return low._replace(otherwise=(mix.weight, high))
        return self._plan(seat, rest, secured)

    def _read_successors(self, mover: int, opponents: tuple[Seat, ...]) -> TurnSuccessors:
        """Read the successors of the lowest score against these opponents. They include every other score's."""
        lowest = Situation(self._rules, (self._table.layout.lattice.seat_at(0), *opponents), mover=mover)
        return TurnSuccessors.of(self._table, lowest, 0, self._final_round_error)

    def _plan(self, seat: Seat, rest: _Rest, secured: Chances | None, after_farkle: float | None = None) -> Plan:
        """Plan a turn. `secured`, [total, 1], is the chance after a secure straight, or None if it cannot matter."""
        successors = self._successors(*rest)
        own = successors.line[..., -1:]
        # A total of 0 is only ever offered to bank after a straight, so one plan serves before and after.
        exits = exits_of(self._rules, seat, successors.row_of, True, successors.situation.lead)
        totals = max(len(own) - exits.base, exits.earliest + 1)
        bank = bank_array(own[:, 0], exits.base, exits.earliest, exits.latest, totals)
        farkled = own[min(max(exits.farkle_row, 0), len(own) - 1), exits.farkle_count]
        secured = farkled[None] if secured is None else secured
        after_farkle = float(farkled[0]) if after_farkle is None else after_farkle
        worth, banked = own_chances(self._hands[rest[0] % len(self._hands)], bank, secured, after_farkle)
        straight = rows_from(secured, 0, len(worth))[:, 0] if self._rules.secure_straight else None
        return Plan(worth, worth <= banked, straight, rolls_until_ahead=False)

    def _after_straight(self, mover: Seat, rest: _Rest) -> Chances | None:
        """Find the mover's chance after a secure straight, [total, 1].

        It climbs one straight at a time to a score that is known or as good as won, then works back down.
        """
        rules = self._rules
        if not rules.secure_straight:
            return None
        successors, climbed, secured = self._successors(*rest), list[Seat](), None
        spare = straights_followed(rules)  # once the score has stopped mattering, an instant win still does
        while secured is None and spare:
            lower, mover = mover, mover.after_straight(rules)
            spare -= mover == lower or successors.row_of(lower.after_farkle(rules)) >= len(successors.line) - 1
            if (secured := self._with_full_hand.get((mover, rest))) is None:
                climbed.append(mover)
        for higher in reversed(climbed):
            secured = self._with_full_hand[higher, rest] = self._plan(higher, rest, secured).worth[:, FULL:].copy()
        return secured


class Estimate(Optimal):
    """Plays any number of opponents by a two-player table."""

    name = "estimate"
    # Advice works out in full what each possible lead is worth in the final round. This player takes the
    # chasers one at a time instead, which is a hundred times faster; docs/estimate.md gives what it costs.
    _final_round_error = 1.0


class BestReply(Optimal):
    """Plays as well as can be against one known opponent."""

    name = "best-reply"
