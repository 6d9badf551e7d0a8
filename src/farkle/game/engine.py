"""The game itself: a frozen state, and the two things that can happen to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from farkle.game.turn_state import Position, Situation, check_roll
from farkle.kernels.errors import FarkleError
from farkle.kernels.game.rules import Rules, Seat
from farkle.kernels.game.scoring import DICE, Hold, distinct_rolls, legal_holds, must_roll_on
from farkle.text.phrases import spaced

Faces = tuple[int, ...]


class IllegalMoveError(FarkleError):
    """The game is left as it was."""


class Roll(NamedTuple):
    roll: Faces  # empty for a farkle whose dice nobody noted


class Decision(NamedTuple):
    keep: Faces  # ascending
    then: Literal["roll", "bank"]


Event = Roll | Decision


@dataclass(frozen=True)
class Game:
    rules: Rules
    seats: tuple[Seat, ...]  # the first player's first, whoever is to move
    mover: int = 0
    turns: int = 0  # finished
    turn: int = 0  # points set aside, without the roll that is showing
    dice: int = DICE  # to roll, or showing
    aside: tuple[Faces, ...] = ()  # the holds since all six dice were last rolled
    roll: Faces = ()  # showing and waiting for a decision; empty when the mover is about to roll
    winners: tuple[int, ...] = ()

    @classmethod
    def start(cls, rules: Rules, players: int) -> Self:
        return cls(rules, (rules.newcomer,) * players)

    @cached_property
    def situation(self) -> Situation:
        return Situation(self.rules, self.seats[self.mover :] + self.seats[: self.mover])

    @cached_property
    def position(self) -> Position:
        return Position(self.rules, self.situation.seats, self.turn, self.dice)

    @cached_property
    def holds(self) -> list[Hold]:
        return legal_holds(self.rules, self.roll) if self.roll else []

    def some_farkle(self) -> Faces:
        """All farkles come to the same."""
        for roll, _ in distinct_rolls(self.dice):
            if not legal_holds(self.rules, roll):
                return roll
        raise IllegalMoveError("under these rules that many dice always score")

    def hold_of(self, keep: Faces) -> Hold:
        for hold in self.holds:
            if hold.faces == tuple(sorted(keep)):
                return hold
        if not self.roll:
            raise IllegalMoveError("there is no roll to keep dice from")
        kept, rolled = spaced(sorted(keep)), spaced(sorted(self.roll))
        if any(keep.count(face) > self.roll.count(face) for face in keep):
            raise IllegalMoveError(f"the roll {rolled} does not have {kept}")
        split = "" if self.rules.split_sets else ", and a set is kept whole"
        raise IllegalMoveError(f"{kept or 'nothing'} is no hold: every die kept must score{split}")

    def with_hold(self, hold: Hold) -> tuple[Seat, int]:
        """The mover's seat and the turn total, once these dice are set aside."""
        seat = self.seats[self.mover]
        if hold.secure:
            return self.rules.after_straight(seat, hold.points), self.turn
        return seat, self.rules.capped(self.turn + hold.points)

    def wins_with(self, hold: Hold) -> bool:
        return hold.wins or self.rules.has_won(self.with_hold(hold)[0])

    def obstacle(self, hold: Hold, then: str) -> str | None:
        """Why the rules do not allow that after this hold, if they do not."""
        rules, (seat, total), lead = self.rules, self.with_hold(hold), self.situation.lead
        if self.wins_with(hold):
            return "these dice win the game, so there is nothing more to roll" if then == "roll" else None
        if then == "roll":
            return None
        if must_roll_on(rules, hold):
            return "hot dice must be rolled"
        least = rules.least_bank(seat, after_straight=hold.secure, lead=lead)
        if total >= least:
            return None
        if least > rules.least_bank(seat, after_straight=hold.secure):
            return f"in the final round you must catch up with {lead:,}, which takes {least:,} in this turn"
        return f"you need {least:,} in one turn to {'bank' if seat.on_board else 'get on the board'}"

    def after(self, event: Event) -> "Game":
        if self.winners:
            raise IllegalMoveError("the game is over")
        return self._rolled(event.roll) if isinstance(event, Roll) else self._decided(*event)

    def _rolled(self, roll: Faces) -> "Game":
        if self.roll:
            raise IllegalMoveError("keep some of the dice that are showing first")
        roll = roll or self.some_farkle()
        check_roll(self.dice, roll)
        showing = replace(self, roll=roll, aside=() if self.dice == DICE else self.aside)
        return showing if showing.holds else self._ended(self.rules.after_farkle(self.seats[self.mover]))

    def _decided(self, keep: Faces, then: str) -> "Game":
        hold = self.hold_of(keep)
        if obstacle := self.obstacle(hold, then):
            raise IllegalMoveError(obstacle)
        seat, total = self.with_hold(hold)
        if self.wins_with(hold):
            return replace(self._ended(seat), winners=(self.mover,))
        if then == "bank":
            return self._ended(self.rules.after_bank(seat, total))
        aside = (*self.aside, hold.faces)
        return replace(self, seats=self._seats_with(seat), turn=total, dice=hold.dice_left, aside=aside, roll=())

    def _seats_with(self, seat: Seat) -> tuple[Seat, ...]:
        return (*self.seats[: self.mover], seat, *self.seats[self.mover + 1 :])

    def _ended(self, seat: Seat) -> "Game":
        seats, following = self._seats_with(seat), (self.mover + 1) % len(self.seats)
        # The first seat at the target to come round again is the one that began the final round.
        over = self.rules.has_won(seat) or seats[following].score >= self.rules.target
        winners = tuple(number for number, other in enumerate(seats) if over and other.score == max(seats).score)
        return Game(self.rules, seats, following, self.turns + 1, winners=winners)

    @property
    def result(self) -> tuple[float, ...]:
        """Each seat's share of the win, once the game is over."""
        return tuple((seat in self.winners) / len(self.winners) for seat in range(len(self.seats)))
