"""The state of a game, and how a roll or a decision changes it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from farkle.game.checks import check_roll
from farkle.game.turn_rules import Rulebook, Then, TurnRules, rulebook
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import (
    BLANK,
    FARKLE,
    HIGHEST_WIN,
    MOVER_WINS,
    PUT_BACK,
    WIN,
    DiceSet,
    Hold,
    Memory,
    Offer,
    Rules,
    Seat,
    Use,
    after_turn,
    as_rolled,
    banked_with,
    face_of,
    face_text,
    kind_of,
    legal_holds,
    obstacle_to_bank,
    tries,
)

Faces = tuple[int, ...]
"""Some dice, each as its mark: its face, which also says its kind if the dice differ."""


NOBODY = -1
"""The one winner of a game in which a player who is alone has fallen short of the target."""


class IllegalMoveError(FarkleError):
    code = "illegal-move"


class Roll(NamedTuple):
    roll: Faces  # empty for a farkle whose dice nobody noted


class Decision(NamedTuple):
    """A move. To spend a use, `keep` has the dice that the badge acts on, or none if nobody noted them."""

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


def _turn_rules(book: Rulebook, seats: tuple[Seat, ...], mover: int) -> TurnRules:
    return TurnRules(book, seats[mover:] + seats[:mover], mover if book.seats_differ else 0)


@dataclass(slots=True, unsafe_hash=True)  # not frozen, because that would make every event twice as slow
class Game:
    """A game at one moment. It never changes: `after` gives the next one."""

    rules: Rules
    seats: tuple[Seat, ...]  # the first player's first, whoever is to move
    hand: int  # to roll, or showing
    mover: int = 0
    turns: int = 0  # finished
    turn: int = 0  # points set aside, without the roll that is showing
    aside: tuple[Faces, ...] = ()  # the holds since all the dice were last rolled
    roll: Faces = ()  # waiting for a decision, even a farkle if a use can undo it; empty before a roll
    winners: tuple[int, ...] = ()
    offer: Offer | None = None  # waiting for the mover's reply
    memory: Memory = BLANK
    misses: int = 0  # as in `TurnState`
    stays: Faces = ()  # likewise
    # These two follow from the others.
    turn_rules: TurnRules = field(init=False, repr=False, compare=False)
    holds: list[Hold] = field(init=False, repr=False, compare=False)  # of the roll that is showing

    def __post_init__(self) -> None:
        self.turn_rules = _turn_rules(rulebook(self.rules), self.seats, self.mover)
        self.holds = self.turn_rules.holds(self.turn, self.roll, self.memory) if self.roll else []

    @classmethod
    def start(cls, rules: Rules, seats: tuple[Seat, ...]) -> Self:
        return cls(rules, seats, rules.for_seat(0).dice_set.full)

    @property
    def state(self) -> TurnState:
        """The game as its mover sees it, before the roll that is showing."""
        return TurnState(
            self.rules,
            self.turn_rules.seats,
            self.turn,
            self.hand,
            memory=self.memory,
            misses=self.misses,
            mover=self.turn_rules.mover,
            offer=self.offer,
            stays=self.stays,
        )

    @property
    def round(self) -> int:
        """The number of the round, from 1. Only a game of rounds counts those from before it was taken up."""
        if self.rules.rounds:
            return min(self.seats[self.mover].turns + 1, self.rules.rounds)
        return self.turns // len(self.seats) + 1

    @property
    def leader(self) -> int | None:
        """The seat that the others must pass in a play-off; None if no play-off is going on."""
        state = self.state
        if self.winners or not (state.ending.is_play_off and state.in_final_round):
            return None
        return (self.mover + len(state.chasers) + 1) % len(self.seats)

    @property
    def dice_set(self) -> DiceSet:
        """The mover's dice."""
        return self.turn_rules.dice_set

    @property
    def dice(self) -> int:
        return self.turn_rules.dice_set.size(self.hand)

    @property
    def uses(self) -> list[Use]:
        """The legal ways to spend a use on the roll that is showing."""
        return self.turn_rules.uses(self.turn, self.roll, self.holds) if self.roll else []

    def hold_of(self, keep: Faces) -> Hold:
        faces = tuple(sorted(keep))
        for hold in self.holds:
            if hold.faces == faces:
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
        if not self.holds:
            return "this roll is a farkle"
        if not keep:
            return "keep at least one die that scores"
        scoring = [hold.faces for hold in legal_holds(self.state.own_rules, self.roll, self.memory)]
        if tuple(sorted(keep)) in scoring:
            return f"these dice would pass the target of {self.rules.target:,}, which must be hit exactly"
        if as_rolled(keep) != tuple(sorted(keep)):
            return "a 5 may be put back only under two_fives, as one of exactly two 5s beside other dice that score"
        if self.rules.must_hold_all and any(len(keep) < len(faces) for faces in scoring):
            return f"every die that scores must be kept: {' or '.join(map(self.dice_set.spoken, scoring))}"
        if idle := sorted(set(keep).difference(*scoring)):
            return f"a {' or '.join(dict.fromkeys(map(face_text, idle)))} scores nothing in this roll"
        larger = min((faces for faces in scoring if _is_part(keep, faces)), key=len, default=None)
        if not larger:
            return "these dice do not all score together"
        if_sets_split = self.state.own_rules.model_copy(update={"split_sets": True})
        if any(hold.faces == tuple(sorted(keep)) for hold in legal_holds(if_sets_split, self.roll, self.memory)):
            return f"these rules keep a set whole, so it has to be {self.dice_set.spoken(larger)}"
        return f"it takes {self.dice_set.spoken(larger)} for all of these to score"

    def after(self, event: Event) -> "Game":
        if self.winners:
            raise IllegalMoveError("the game is over")
        if isinstance(event, Roll):
            return self._rolled(event.roll)
        if isinstance(event, Decision):
            return self._decided(event.keep, event.then)
        return self._totalled(*event) if isinstance(event, Total) else self._replied(event.take_offer)

    def _copy(self) -> "Game":
        """Begin the next game as a copy of this one, several times as fast as `dataclasses.replace` would."""
        game = object.__new__(Game)
        game.rules, game.seats, game.mover = self.rules, self.seats, self.mover
        game.turns, game.winners, game.offer = self.turns, self.winners, self.offer
        game.turn, game.hand, game.aside = self.turn, self.hand, self.aside
        game.roll, game.memory, game.misses, game.stays = self.roll, self.memory, self.misses, self.stays
        game.turn_rules, game.holds = self.turn_rules, self.holds
        return game

    def _replied(self, take_offer: bool) -> "Game":
        if not self.offer:
            raise IllegalMoveError("there is no offer to take or leave")
        game = self._copy()
        game.offer = None
        if take_offer:
            game.turn, game.hand = self.offer
        return game

    def _require_no_roll(self) -> None:
        if self.roll:
            choice = "keep some of the dice that are showing" if self.holds else "use the badge or take the farkle"
            raise IllegalMoveError(f"{choice} first")

    def _totalled(self, total: int, hand: int | None) -> "Game":
        self._require_no_roll()
        if obstacle := self.state.obstacle_to_total(total):
            raise IllegalMoveError(obstacle)
        if self.rules.piggyback:
            if not (hand and 0 < hand <= self.dice_set.full):
                raise IllegalMoveError("the next player may take over, so give the dice left too, as in 350/2")
            if obstacle := obstacle_to_bank(self.rules, self.dice_set.size(hand), BLANK):
                raise IllegalMoveError(obstacle)
        return self._ended(self.seats[self.mover], self.rules.capped(total), hand or self.hand)

    def _rolled(self, roll: Faces) -> "Game":
        self._require_no_roll()
        if self.offer and roll:
            raise IllegalMoveError("take the offer or start afresh first")
        if not roll:  # the turn ends in the same way however it came to that
            return self._ended(self.seats[self.mover], FARKLE)
        turn_rules = self.turn_rules
        hand, scoring = turn_rules.book.roll(turn_rules.owner, roll, self.memory)
        if hand != self.hand:
            check_roll(self.state, roll)  # which says what is wrong
        if self.stays:
            return self._changed_to(self.stays + roll)
        holds = turn_rules.within_the_target(self.turn, scoring)
        is_miss = not holds and not turn_rules.uses(self.turn, roll, holds)
        if is_miss and self.misses + 1 >= tries(self.rules, len(roll)):
            return self._ended(self.seats[self.mover], FARKLE)
        game = self._copy()
        if is_miss:
            game.misses += 1
            return game
        game.roll, game.holds, game.misses = roll, holds, 0
        if len(roll) == self.rules.dice:
            game.aside = ()
        return game

    def _changed_to(self, dice: Faces) -> "Game":
        """Show the roll that a use has made. It is then an ordinary one."""
        game = self._copy()
        game.roll, game.stays, game.hand = (), (), self.dice_set.hand_of(map(kind_of, dice)) or 0
        return game._rolled(self.dice_set.arranged(dice))

    def _spent_on(self, dice: Faces) -> "Game":
        rules, game = self.state.own_rules, self._copy()
        if not self.turn_rules.uses_left:
            raise IllegalMoveError("the badge has no use left" if rules.badge.uses else "there is no badge to use")
        seat = self.seats[self.mover]._replace(spent=self.seats[self.mover].spent + 1)
        game.seats = self._seats_with(seat)
        game.turn_rules = _turn_rules(self.turn_rules.book, game.seats, self.mover)
        if not (self.roll or dice or self.stays):
            return game
        if not (use := next((use for use in self.uses if use.dice == tuple(sorted(dice))), None)):
            spoken = self.dice_set.spoken(dice) or "no dice"
            raise IllegalMoveError(f"{rules.badge.title} cannot be used on {spoken} here: it {rules.badge.words}")
        if use.points:
            return game._ended(seat, banked_with(rules, self.turn, use))
        if not use.again:
            return game._changed_to(use.showing)
        game.roll, game.holds, game.stays, game.hand = (), [], use.showing, self.dice_set.hand_of(use.again) or 0
        return game

    def _decided(self, keep: Faces, then: Then) -> "Game":
        if then == "badge":
            return self._spent_on(keep)
        if then == "farkle" and self.roll and not self.holds:
            return self._ended(self.seats[self.mover], FARKLE)
        hold, turn_rules = self.hold_of(keep), self.turn_rules
        if then not in turn_rules.ways_on(self.turn, hold):
            raise IllegalMoveError(self.state.obstacle(hold, then))
        seat, total = turn_rules.with_hold(self.turn, hold)
        if then == "roll":
            return self._rolling_on(hold, seat, total)
        # Dice that hit an exact target win by being banked. Any others that win leave the score as it is.
        wins = turn_rules.wins_with(self.turn, hold) and total != turn_rules.book.ending.to_hit(seat.score)
        return self._ended(seat, WIN if wins else total, hold.hand)

    def _rolling_on(self, hold: Hold, seat: Seat, total: int) -> "Game":
        game, kept = self._copy(), hold.faces
        if self.rules.two_fives:
            kept = tuple(mark for mark in kept if face_of(mark) != PUT_BACK)
        game.turn, game.hand, game.memory = total, hold.hand, hold.memory
        game.aside, game.roll, game.holds = (*self.aside, kept), (), []
        if hold.secure:
            game.seats = self._seats_with(seat)
            game.turn_rules = _turn_rules(self.turn_rules.book, game.seats, self.mover)
        return game

    def _seats_with(self, seat: Seat) -> tuple[Seat, ...]:
        seats = list(self.seats)
        seats[self.mover] = seat
        return tuple(seats)

    def _ended(self, seat: Seat, outcome: int, hand: int = 0) -> "Game":
        """End the turn of a mover on this seat, as `after_turn` says. `hand` is what a bank leaves."""
        game, book = self._copy(), self.turn_rules.book
        scores = [other.score for other in self.seats]
        seat, following, standing = after_turn(book.ending, seat, scores, self.mover, outcome)
        seats = self._seats_with(seat)
        game.seats, game.mover, game.turns = seats, following, self.turns + 1
        game.turn_rules = _turn_rules(book, seats, following)
        game.turn, game.hand, game.aside = 0, game.turn_rules.dice_set.full, ()
        game.roll, game.holds, game.offer = (), [], None
        game.memory, game.misses, game.stays = BLANK, 0, ()
        if standing == MOVER_WINS:
            game.winners = (self.mover,)
        elif standing == HIGHEST_WIN:
            game.winners = tuple(book.ending.shares([other.score for other in seats]).nonzero()[0].tolist())
            game.winners = game.winners or (NOBODY,)
        elif outcome != FARKLE and seats[following].may_piggyback(self.rules):
            game.offer = Offer(outcome, hand)
        return game

    @property
    def result(self) -> tuple[float, ...]:
        """Each seat's share of the win, once the game is over."""
        return tuple((seat in self.winners) / len(self.winners) for seat in range(len(self.seats)))
