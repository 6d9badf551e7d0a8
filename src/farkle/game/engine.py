"""The state of a game, and how a roll or a decision changes it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from farkle.game.checks import check_roll
from farkle.game.turn_state import Then, TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import (
    BLANK,
    PUT_BACK,
    DiceSet,
    Hold,
    Memory,
    Offer,
    Rules,
    Seat,
    as_rolled,
    ending_of,
    face_of,
    face_text,
    legal_holds,
    obstacle_to_bank,
)

Faces = tuple[int, ...]
"""Some dice, each as its mark: its face, which also says its kind if the dice differ."""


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
    hand: int | None = None  # that was left; needed under piggybacking


class Reply(NamedTuple):
    take_offer: bool


Event = Roll | Decision | Total | Reply


def _is_part(some: Faces, whole: Faces) -> bool:
    return all(some.count(face) <= whole.count(face) for face in some)


@dataclass(frozen=True)
class Game:
    """A game at one moment. It never changes: `after` gives the next one."""

    rules: Rules
    seats: tuple[Seat, ...]  # the first player's first, whoever is to move
    hand: int  # to roll, or showing
    mover: int = 0
    turns: int = 0  # finished
    turn: int = 0  # points set aside, without the roll that is showing
    aside: tuple[Faces, ...] = ()  # the holds since all the dice were last rolled
    roll: Faces = ()  # showing and waiting for a decision; empty when the mover is about to roll
    winners: tuple[int, ...] = ()
    offer: Offer | None = None  # waiting for the mover's reply
    memory: Memory = BLANK
    misses: int = 0  # as in `TurnState`

    @classmethod
    def start(cls, rules: Rules, seats: tuple[Seat, ...]) -> Self:
        return cls(rules, seats, rules.for_seat(0).dice_set.full)

    @cached_property
    def state(self) -> TurnState:
        """The game as its mover sees it, before the roll that is showing."""
        seats, movers = self.seats[self.mover :] + self.seats[: self.mover], self.rules.movers(len(self.seats))
        return TurnState(
            self.rules,
            seats,
            self.turn,
            self.hand,
            memory=self.memory,
            misses=self.misses,
            mover=self.mover % movers,
            offer=self.offer,
        )

    @property
    def dice_set(self) -> DiceSet:
        """The mover's dice."""
        return self.state.dice_set

    @property
    def dice(self) -> int:
        return self.state.dice

    @cached_property
    def holds(self) -> list[Hold]:
        return self.state.holds(self.roll) if self.roll else []

    def hold_of(self, keep: Faces) -> Hold:
        for hold in self.holds:
            if hold.faces == tuple(sorted(keep)):
                return hold
        if not self.roll:
            raise IllegalMoveError("there is no roll to keep dice from")
        spoken = self.dice_set.spoken
        if not _is_part(as_rolled(keep), self.roll):
            raise IllegalMoveError(
                f"the roll {spoken(self.roll)} does not have {' '.join(map(face_text, as_rolled(keep)))}"
            )
        raise IllegalMoveError(f"{spoken(keep) or 'nothing'} is no hold: {self.why_no_hold(keep)}")

    def spare_dice(self, keep: Faces) -> Faces:
        """Find the fewest of these dice that have to be put back to leave a hold, or all if none does."""
        largest: Faces = max((hold.faces for hold in self.holds if _is_part(hold.faces, keep)), key=len, default=())
        return tuple(sorted((Counter(keep) - Counter(largest)).elements()))

    def why_no_hold(self, keep: Faces) -> str:
        """Say what is wrong with keeping some of the dice that are showing, which are no hold."""
        if not keep:
            return "keep at least one die that scores"
        scoring = [hold.faces for hold in legal_holds(self.state.own_rules, self.roll, self.memory)]
        if tuple(sorted(keep)) in scoring:
            return f"these dice would pass the target of {self.rules.target:,}, which must be hit exactly"
        if as_rolled(keep) != tuple(sorted(keep)):
            return "a 5 may be put back only under two_fives, as one of exactly two 5s beside other dice that score"
        if self.rules.must_hold_all and scoring and len(keep) < len(scoring[0]):
            return f"every die that scores must be kept: {self.dice_set.spoken(scoring[0])}"
        if idle := sorted(set(keep).difference(*scoring)):
            return f"a {' or '.join(dict.fromkeys(map(face_text, idle)))} scores nothing in this roll"
        larger = min((faces for faces in scoring if _is_part(keep, faces)), key=len, default=None)
        if not larger:
            return "these dice do not all score together"
        if tuple(sorted(keep)) in self._holds_if_sets_split:
            return f"these rules keep a set whole, so it has to be {self.dice_set.spoken(larger)}"
        return f"it takes {self.dice_set.spoken(larger)} for all of these to score"

    @cached_property
    def _holds_if_sets_split(self) -> set[Faces]:
        rules = self.state.own_rules.model_copy(update={"split_sets": True})
        return {hold.faces for hold in legal_holds(rules, self.roll, self.memory)}

    def after(self, event: Event) -> "Game":
        if self.winners:
            raise IllegalMoveError("the game is over")
        if isinstance(event, Total):
            return self._totalled(*event)
        if isinstance(event, Reply):
            return self._replied(event.take_offer)
        return self._rolled(event.roll) if isinstance(event, Roll) else self._decided(*event)

    def _replied(self, take_offer: bool) -> "Game":
        if not self.offer:
            raise IllegalMoveError("there is no offer to take or leave")
        total, hand = self.offer if take_offer else (0, self.hand)
        return replace(self, turn=total, hand=hand, offer=None)

    def _totalled(self, total: int, hand: int | None) -> "Game":
        if self.roll:
            raise IllegalMoveError("keep some of the dice that are showing first")
        if obstacle := self.state.obstacle_to_total(total):
            raise IllegalMoveError(obstacle)
        if self.rules.piggyback and not (hand and 0 < hand <= self.dice_set.full):
            raise IllegalMoveError("the next player may take over, so give the dice left too, as in 350/2")
        if (
            self.rules.piggyback
            and hand
            and (obstacle := obstacle_to_bank(self.rules, self.dice_set.size(hand), BLANK))
        ):
            raise IllegalMoveError(obstacle)
        return self._banked(self.seats[self.mover], self.rules.capped(total), hand or self.hand)

    def _banked(self, seat: Seat, total: int, hand: int) -> "Game":
        game = self._ended(seat.after_bank(self.rules, total))
        if game.winners or not game.seats[game.mover].may_piggyback(self.rules):
            return game
        return replace(game, offer=Offer(total, hand))

    def _rolled(self, roll: Faces) -> "Game":
        if self.roll:
            raise IllegalMoveError("keep some of the dice that are showing first")
        if self.offer and roll:
            raise IllegalMoveError("take the offer or start afresh first")
        if not roll:  # the turn ends in the same way however it came to that
            return self._ended(self.seats[self.mover].after_farkle(self.rules))
        check_roll(self.state, roll)
        showing = replace(self, roll=roll, aside=() if self.dice == self.rules.dice else self.aside)
        if showing.holds:
            return replace(showing, misses=0)
        if self.state.tries_left > 1:
            return replace(self, misses=self.misses + 1)
        return self._ended(self.seats[self.mover].after_farkle(self.rules))

    def _decided(self, keep: Faces, then: Then) -> "Game":
        hold = self.hold_of(keep)
        if obstacle := self.state.obstacle(hold, then):
            raise IllegalMoveError(obstacle)
        seat, total = self.state.with_hold(hold)
        if self.state.wins_with(hold):
            hit = total == self.state.ending.to_hit(seat.score)
            return replace(self._ended(seat.after_bank(self.rules, total) if hit else seat), winners=(self.mover,))
        if then == "bank":
            return self._banked(seat, total, hold.hand)
        aside, seats = (
            (*self.aside, tuple(mark for mark in hold.faces if face_of(mark) != PUT_BACK)),
            self._seats_with(seat),
        )
        return replace(self, seats=seats, turn=total, hand=hold.hand, memory=hold.memory, aside=aside, roll=())

    def _seats_with(self, seat: Seat) -> tuple[Seat, ...]:
        return (*self.seats[: self.mover], seat, *self.seats[self.mover + 1 :])

    def _ended(self, seat: Seat) -> "Game":
        """End the turn with its player on this seat."""
        seats, following = self._seats_with(seat), (self.mover + 1) % len(self.seats)
        ending, winners = ending_of(self.rules), []
        if ending.is_over(max(seats).score, seats[following].score, following):
            winners = ending.shares([other.score for other in seats]).nonzero()[0].tolist()
        hand = self.rules.for_seat(following).dice_set.full
        return Game(self.rules, seats, hand, following, self.turns + 1, winners=tuple(winners))

    @property
    def result(self) -> tuple[float, ...]:
        """Each seat's share of the win, once the game is over."""
        return tuple((seat in self.winners) / len(self.winners) for seat in range(len(self.seats)))
