"""Which moves are legal in one turn. What does not change from roll to roll is worked out once."""

from functools import lru_cache
from typing import Any, Literal

from farkle.kernels.game import (
    DiceSet,
    Hold,
    Memory,
    Rules,
    Seat,
    Use,
    ending_of,
    kind_of,
    legal_holds,
    obstacle_to_bank,
    uses_on,
)

Then = Literal["roll", "bank", "badge", "farkle"]
"""What a move does with its dice. `badge` spends a use on them, and `farkle` takes a farkle that a use could undo."""

_KEPT = 20_000  # answers in each cache; six fair dice and fewer have 923 sorted rolls


class Rulebook:
    """One game's rules, with what every turn needs of them at hand. `rulebook` makes it."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.ending, self.cap = rules, ending_of(rules), rules.cap
        self.seats_differ = rules.movers(2) > 1
        self.dice_sets = [own.dice_set for own in rules.by_seat]
        self.uses = [own.badge.uses for own in rules.by_seat]
        self.roll = lru_cache(_KEPT)(self._roll)
        self.least_bank = lru_cache(_KEPT)(self._least_bank)

    def _roll(self, owner: int, roll: tuple[int, ...], memory: Memory) -> tuple[int | None, list[Hold]]:
        """Give the hand that shows a roll, and its holds. `owner` numbers the dice set, which may have no such hand."""
        if (ascending := tuple(sorted(roll))) != roll:
            return self.roll(owner, ascending, memory)
        dice_set = self.dice_sets[owner]
        hand = dice_set.hand_of(map(kind_of, roll)) if dice_set.every_mark.issuperset(roll) else None
        return hand, legal_holds(self.rules.by_seat[owner], roll, memory) if hand else []

    def _least_bank(self, seat: Seat, after_lift: bool, lead: int | None) -> int:
        return seat.least_bank(self.rules, after_lift=after_lift, lead=lead)

    def __reduce__(self) -> tuple[Any, ...]:
        return rulebook, (self.rules,)  # a copy of a game shares it


@lru_cache(16)
def rulebook(rules: Rules) -> Rulebook:
    return Rulebook(rules)


class TurnRules:
    """The rules as they apply to one mover against the others' scores. `turn` is the total before the hold."""

    __slots__ = ("_lead", "_least", "_to_hit", "book", "dice_set", "mover", "owner", "seats", "uses_left")

    def __init__(self, book: Rulebook, seats: tuple[Seat, ...], mover: int) -> None:
        """`seats` and `mover` are as in `Situation`."""
        self.book, self.seats, self.mover = book, seats, mover
        self.owner = mover % len(book.dice_sets)  # the number of the mover's dice set
        self.dice_set: DiceSet = book.dice_sets[self.owner]
        self.uses_left = book.uses[self.owner] - seats[0].spent
        self._to_hit = book.ending.to_hit(seats[0].score)
        self._lead = book.ending.lead([seat.score for seat in seats])
        self._least = book.least_bank(seats[0], False, self._lead)

    def holds(self, turn: int, roll: tuple[int, ...], memory: Memory) -> list[Hold]:
        """List the legal holds of a roll. A farkle has none."""
        return self.within_the_target(turn, self.book.roll(self.owner, roll, memory)[1])

    def uses(self, turn: int, roll: tuple[int, ...], holds: list[Hold]) -> list[Use]:
        """List the legal ways to spend a use of the mover's badge on a roll, which has these holds."""
        if not self.uses_left:
            return []
        uses = uses_on(self.book.rules.by_seat[self.owner], roll, [(hold.faces, hold.points) for hold in holds])
        return [use for use in uses if not use.points or turn + use.points >= self._least]

    def within_the_target(self, turn: int, holds: list[Hold]) -> list[Hold]:
        """Leave out the holds that would pass an exact target."""
        if self._to_hit is None:
            return holds.copy()
        return [hold for hold in holds if hold.wins or turn + hold.points <= self._to_hit]

    def with_hold(self, turn: int, hold: Hold) -> tuple[Seat, int]:
        """Give the mover's seat and the turn total, once these dice are set aside."""
        if hold.secure:
            return self.seats[0].lifted(self.book.rules), turn
        total = turn + hold.points
        return self.seats[0], total if total < self.book.cap else self.book.cap

    def wins_with(self, turn: int, hold: Hold) -> bool:
        if hold.secure:
            return hold.wins or self.book.ending.wins_at_once(self.with_hold(turn, hold)[0].score)
        return hold.wins or turn + hold.points == self._to_hit

    def ways_on(self, turn: int, hold: Hold) -> tuple[Then, ...]:
        """List what the mover may do after a hold. One that wins the game counts as a bank."""
        if self.wins_with(turn, hold):
            return ("bank",)
        if obstacle_to_bank(self.book.rules, hold.dice_left, hold.memory):
            return ("roll",)
        seat, total = self.with_hold(turn, hold)
        least = self.book.least_bank(seat, True, self._lead) if hold.secure else self._least
        return ("roll", "bank") if total >= least else ("roll",)
