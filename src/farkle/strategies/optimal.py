"""Perfect play, as a strategy."""

from functools import lru_cache

from cachetools import LRUCache

from farkle.advice.successors import Outlook
from farkle.game.turn_state import Situation
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game.hands import choices_of, straights_followed
from farkle.kernels.game.rules import STEP, Seat
from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import Chances, bank_along, own_chances, rows_from, stage_of
from farkle.pipeline.store.reader import Table
from farkle.strategies.strategy import Strategy

_OUTLOOKS_KEPT = 4096
_STRAIGHTS_KEPT = 100_000


class Optimal(Strategy):
    """It remembers what it has worked out, so one object serves one thread at a time."""

    name = "optimal"

    def __init__(self, table: Table) -> None:
        self._table, self._rules = table, table.layout.rules
        self._choices = choices_of(self._rules)
        self._outlook = lru_cache(_OUTLOOKS_KEPT)(self._read_outlook)
        self._with_six_dice: LRUCache[tuple[Seat, ...], Chances] = LRUCache(_STRAIGHTS_KEPT)

    def plan(self, situation: Situation) -> Plan:
        seats = situation.seats
        mixes = len(seats) > 2 and max(seats).score < self._rules.target
        if mixes and (mix := self._table.mix(seats)):
            return self._plan(seats, mix.low)._replace(otherwise=(mix.weight, self._plan(seats, mix.high)))
        return self._plan(seats)

    def _read_outlook(self, opponents: tuple[Seat, ...]) -> Outlook:
        """For the lowest mover, whose outlook covers every other's."""
        return Outlook.of(self._table, Situation(self._rules, (self._table.layout.lattice.seat_at(0), *opponents)), 0)

    def _plan(self, seats: tuple[Seat, ...], assumed_after_farkle: float | None = None) -> Plan:
        return self._plan_given(seats, self._after_straight(seats), assumed_after_farkle)

    def _plan_given(self, seats: tuple[Seat, ...], secured: Chances | None, after_farkle: float | None = None) -> Plan:
        """secured: [total, 1]; None where a straight is too rare, or the mover too far ahead, for it to matter."""
        outlook = self._outlook(seats[1:])
        own = outlook.line[..., -1:]
        # A total of 0 is only ever offered to bank after a straight, so one plan serves before and after.
        stage = stage_of(self._rules, seats[0], outlook.row_of, True, outlook.position.lead)
        bank = bank_along(stage, own[:, 0], max(len(own) - stage.base, stage.earliest + 1))
        farkled = own[min(max(stage.farkle_row, 0), len(own) - 1), stage.farkle_count]
        secured = farkled[None] if secured is None else secured
        after_farkle = float(farkled[0]) if after_farkle is None else after_farkle
        worth, banked = own_chances(self._choices, bank, secured, after_farkle)
        straight = rows_from(secured, 0, len(worth))[:, 0] if self._rules.secure_straight else None
        return Plan(worth, worth <= banked[:, None], straight, rolls_until_ahead=False)

    def _after_straight(self, seats: tuple[Seat, ...]) -> Chances | None:
        """Climb one straight at a time to a score that is known or as good as won, then work back down."""
        rules, (mover, *opponents) = self._rules, seats
        if not rules.secure_straight:
            return None
        outlook, climbed, secured = self._outlook(seats[1:]), list[tuple[Seat, ...]](), None
        spare = straights_followed(self._choices)  # once the score has stopped mattering, an instant win still does
        while secured is None and spare:
            lower, mover = mover, rules.after_straight(mover, self._choices.straight * STEP)
            spare -= mover == lower or outlook.row_of(rules.after_farkle(lower)) >= len(outlook.line) - 1
            if (secured := self._with_six_dice.get((mover, *opponents))) is None:
                climbed.append((mover, *opponents))
        for higher in reversed(climbed):
            secured = self._with_six_dice[higher] = self._plan_given(higher, secured).worth[:, DICE - 1 :].copy()
        return secured
