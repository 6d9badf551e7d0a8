"""A turn in progress, and the moves that are legal in it. The game and the advice both go by this."""

from dataclasses import dataclass, field
from functools import cached_property

from farkle.game.turn_rules import Then, TurnRules, rulebook
from farkle.kernels.game import (
    BLANK,
    MAX_TARGET,
    STEP,
    Hold,
    Memory,
    Offer,
    Seat,
    Situation,
    Use,
    obstacle_to_bank,
    to_steps,
    tries,
)


@dataclass(frozen=True)
class TurnState(Situation):
    """A situation, with the points set aside, the hand to roll and what the turn remembers."""

    turn: int
    hand: int
    memory: Memory = field(default=BLANK, kw_only=True)
    misses: int = field(default=0, kw_only=True)  # tries that this hand has had, and scored nothing with
    offer: Offer | None = field(default=None, kw_only=True)  # that the mover has yet to take or leave
    stays: tuple[int, ...] = field(default=(), kw_only=True)  # dice that stay, while a use rolls the hand again

    @cached_property
    def turn_rules(self) -> TurnRules:
        return TurnRules(rulebook(self.rules), self.seats, self.mover)

    @property
    def dice(self) -> int:
        return self.dice_set.size(self.hand)

    @property
    def to_beat(self) -> int | None:
        """The best other score, or a lone player's target, if this may be the mover's last turn; else None."""
        return max(self.scores[1:], default=self.rules.target) if self.in_last_round else self.lead

    @property
    def tries_left(self) -> int:
        """How often the hand may still be rolled if it scores nothing, the coming roll included."""
        return tries(self.rules, self.dice) - self.misses

    def holds(self, roll: tuple[int, ...]) -> list[Hold]:
        """List the legal holds of a roll. A farkle has none."""
        return self.turn_rules.holds(self.turn, tuple(roll), self.memory)

    def uses_on(self, roll: tuple[int, ...]) -> list[Use]:
        """List the legal ways to spend a use of the mover's badge on a roll."""
        return self.turn_rules.uses(self.turn, roll, self.holds(roll))

    def farkle_risk(self, total: int, hold: Hold) -> float:
        """Give the chance that rolling on after a hold, with this turn total, leaves no legal hold."""
        to_hit, state = self.ending.to_hit(self.seats[0].score), self.graph.state_of(hold.hand, hold.memory)
        if to_hit is None:
            return self.graph.farkle_chance(state)
        room = to_steps(max(to_hit - total, 0))  # an offer can be past the target, and an instant win still wins
        return min(self.graph.farkle_chance(state) + self.graph.overshoot_chance(state, room), 1)

    def with_hold(self, hold: Hold) -> tuple[Seat, int]:
        """The mover's seat and the turn total, once these dice are set aside."""
        return self.turn_rules.with_hold(self.turn, hold)

    def wins_with(self, hold: Hold) -> bool:
        return self.turn_rules.wins_with(self.turn, hold)

    def obstacle(self, hold: Hold, then: Then) -> str | None:
        """Say why the rules forbid rolling or banking after this hold, or return None if they allow it."""
        if then in self.turn_rules.ways_on(self.turn, hold):
            return None
        if then == "farkle":
            return "this roll scores, so it is no farkle"
        if then == "roll":
            return "these dice win the game, so there is nothing more to roll"
        seat, total = self.with_hold(hold)
        return obstacle_to_bank(self.rules, hold.dice_left, hold.memory) or self._short_of_a_bank(
            seat, total, hold.secure
        )

    def obstacle_to_total(self, total: int) -> str | None:
        """Say why the turn cannot have ended by banking this total, or return None if it can."""
        if total % STEP or not 0 < total <= MAX_TARGET:
            return f"a turn's total is a multiple of {STEP}, up to {MAX_TARGET:,}"
        if (to_hit := self.ending.to_hit(self.seats[0].score)) and total > to_hit:
            return f"that would pass the target, which takes exactly {to_hit:,}"
        if total < self.turn:
            return f"there is {self.turn:,} in hand already; give the whole turn's total"
        return self._short_of_a_bank(self.seats[0], total, after_lift=False)

    def _short_of_a_bank(self, seat: Seat, total: int, after_lift: bool) -> str | None:
        rules, lead = self.rules, self.lead
        least = seat.least_bank(rules, after_lift=after_lift, lead=lead)
        if total >= least:
            return None
        if least > seat.least_bank(rules, after_lift=after_lift):
            return f"in the final round you must catch up with {lead:,}, which takes {least:,} in this turn"
        return f"you need {least:,} in one turn to {'bank' if seat.on_board else 'get on the board'}"
