"""The state of a game, and how a roll or a decision changes it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from farkle.game.checks import check_roll
from farkle.game.turn_state import Then, TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Hold, Rules, Seat, distinct_rolls, ending_of, legal_holds, spaced

Faces = tuple[int, ...]


class IllegalMoveError(FarkleError):
    code = "illegal-move"


class Roll(NamedTuple):
    roll: Faces  # empty for a farkle whose dice nobody noted


class Decision(NamedTuple):
    keep: Faces  # ascending
    then: Then


class Total(NamedTuple):
    """A turn with real dice that is entered only by what it banked."""

    total: int


Event = Roll | Decision | Total


def _is_part(some: Faces, whole: Faces) -> bool:
    return all(some.count(face) <= whole.count(face) for face in some)


@dataclass(frozen=True)
class Game:
    """A game at one moment. It never changes: `after` gives the next one."""

    rules: Rules
    seats: tuple[Seat, ...]  # the first player's first, whoever is to move
    dice: int  # to roll, or showing
    mover: int = 0
    turns: int = 0  # finished
    turn: int = 0  # points set aside, without the roll that is showing
    aside: tuple[Faces, ...] = ()  # the holds since all the dice were last rolled
    roll: Faces = ()  # showing and waiting for a decision; empty when the mover is about to roll
    winners: tuple[int, ...] = ()

    @classmethod
    def start(cls, rules: Rules, seats: tuple[Seat, ...]) -> Self:
        return cls(rules, seats, rules.dice)

    @cached_property
    def state(self) -> TurnState:
        """The game as its mover sees it, before the roll that is showing."""
        return TurnState(self.rules, self.seats[self.mover :] + self.seats[: self.mover], self.turn, self.dice)

    @cached_property
    def holds(self) -> list[Hold]:
        return legal_holds(self.rules, self.roll) if self.roll else []

    def some_farkle(self) -> Faces:
        """Any roll that scores nothing."""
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
        if not _is_part(keep, self.roll):
            raise IllegalMoveError(f"the roll {spaced(sorted(self.roll))} does not have {spaced(sorted(keep))}")
        raise IllegalMoveError(f"{spaced(sorted(keep)) or 'nothing'} is no hold: {self.why_no_hold(keep)}")

    def spare_dice(self, keep: Faces) -> Faces:
        """Find the fewest of these dice that have to be put back to leave a hold, or all if none does."""
        largest: Faces = max((hold.faces for hold in self.holds if _is_part(hold.faces, keep)), key=len, default=())
        return tuple(sorted((Counter(keep) - Counter(largest)).elements()))

    def why_no_hold(self, keep: Faces) -> str:
        """Say what is wrong with keeping some of the dice that are showing, which are no hold."""
        if not keep:
            return "keep at least one die that scores"
        if idle := sorted(set(keep).difference(*(hold.faces for hold in self.holds))):
            return f"a {' or '.join(map(str, idle))} scores nothing in this roll"
        larger = min((hold.faces for hold in self.holds if _is_part(keep, hold.faces)), key=len, default=None)
        if not larger:
            return "these dice do not all score together"
        if tuple(sorted(keep)) in self._holds_if_sets_split:
            return f"these rules keep a set whole, so it has to be {spaced(larger)}"
        return f"it takes {spaced(larger)} for all of these to score"

    @cached_property
    def _holds_if_sets_split(self) -> set[Faces]:
        return {hold.faces for hold in legal_holds(self.rules.model_copy(update={"split_sets": True}), self.roll)}

    def after(self, event: Event) -> "Game":
        if self.winners:
            raise IllegalMoveError("the game is over")
        if isinstance(event, Total):
            return self._banked(event.total)
        return self._rolled(event.roll) if isinstance(event, Roll) else self._decided(*event)

    def _banked(self, total: int) -> "Game":
        if self.roll:
            raise IllegalMoveError("keep some of the dice that are showing first")
        if obstacle := self.state.obstacle_to_total(total):
            raise IllegalMoveError(obstacle)
        return self._ended(self.seats[self.mover].after_bank(self.rules, self.rules.capped(total)))

    def _rolled(self, roll: Faces) -> "Game":
        if self.roll:
            raise IllegalMoveError("keep some of the dice that are showing first")
        roll = roll or self.some_farkle()
        check_roll(self.dice, roll)
        showing = replace(self, roll=roll, aside=() if self.dice == self.rules.dice else self.aside)
        return showing if showing.holds else self._ended(self.seats[self.mover].after_farkle(self.rules))

    def _decided(self, keep: Faces, then: Then) -> "Game":
        hold = self.hold_of(keep)
        if obstacle := self.state.obstacle(hold, then):
            raise IllegalMoveError(obstacle)
        seat, total = self.state.with_hold(hold)
        if self.state.wins_with(hold):
            return replace(self._ended(seat), winners=(self.mover,))
        if then == "bank":
            return self._ended(seat.after_bank(self.rules, total))
        aside = (*self.aside, hold.faces)
        return replace(self, seats=self._seats_with(seat), turn=total, dice=hold.dice_left, aside=aside, roll=())

    def _seats_with(self, seat: Seat) -> tuple[Seat, ...]:
        return (*self.seats[: self.mover], seat, *self.seats[self.mover + 1 :])

    def _ended(self, seat: Seat) -> "Game":
        """End the turn with its player on this seat."""
        seats, following = self._seats_with(seat), (self.mover + 1) % len(self.seats)
        ending, winners = ending_of(self.rules), []
        if ending.is_over(seat.score, seats[following].score):
            winners = ending.shares([other.score for other in seats]).nonzero()[0].tolist()
        return Game(self.rules, seats, self.rules.dice, following, self.turns + 1, winners=tuple(winners))

    @property
    def result(self) -> tuple[float, ...]:
        """Each seat's share of the win, once the game is over."""
        return tuple((seat in self.winners) / len(self.winners) for seat in range(len(self.seats)))
