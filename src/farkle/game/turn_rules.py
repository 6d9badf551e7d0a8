"""Which moves are legal in one turn. What does not change from roll to roll is worked out once."""

from functools import lru_cache, partial
from typing import Any, Literal

from farkle.kernels.game import DiceSet, Hold, Memory, Rules, Seat, Situation, ending_of, legal_holds, obstacle_to_bank

Then = Literal["roll", "bank"]

_ROLLS_KEPT = 20_000  # for each dice set; six fair dice and fewer have 923


class Rulebook:
    """One game's rules, with what every turn needs of them at hand. `rulebook` makes it."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.ending, self.cap = rules, ending_of(rules), rules.cap
        self.seats_differ = rules.movers(2) > 1
        self.dice_sets = [own.dice_set for own in rules.by_dice_set]
        # [dice set]: from a sorted roll and what the turn remembers, to the roll's holds
        self.holds = [lru_cache(_ROLLS_KEPT)(partial(legal_holds, own)) for own in rules.by_dice_set]

    def __reduce__(self) -> tuple[Any, ...]:
        return rulebook, (self.rules,)  # a copy of a game shares it


@lru_cache(16)
def rulebook(rules: Rules) -> Rulebook:
    return Rulebook(rules)


class TurnRules:
    """The rules as they apply to one mover against the others' scores. `turn` is the total before the hold."""

    __slots__ = ("_dice", "_least", "_to_hit", "book", "dice_set", "mover", "seats")

    def __init__(self, book: Rulebook, seats: tuple[Seat, ...], mover: int) -> None:
        """`seats` and `mover` are as in `Situation`."""
        self.book, self.seats, self.mover = book, seats, mover
        self._dice = mover % len(book.dice_sets)
        self.dice_set: DiceSet = book.dice_sets[self._dice]
        self._to_hit = book.ending.to_hit(seats[0].score)
        self._least: int | None = None  # the least bank, once it has been asked for

    @property
    def situation(self) -> Situation:
        return Situation(self.book.rules, self.seats, mover=self.mover)

    def holds(self, turn: int, roll: tuple[int, ...], memory: Memory) -> list[Hold]:
        """List the legal holds of a roll. A farkle has none."""
        scoring = self.book.holds[self._dice](tuple(sorted(roll)), memory)
        if self._to_hit is None:
            return scoring.copy()
        return [hold for hold in scoring if hold.wins or turn + hold.points <= self._to_hit]

    def with_hold(self, turn: int, hold: Hold) -> tuple[Seat, int]:
        """Give the mover's seat and the turn total, once these dice are set aside."""
        if hold.secure:
            return self.seats[0].lifted(self.book.rules), turn
        return self.seats[0], min(turn + hold.points, self.book.cap)

    def wins_with(self, turn: int, hold: Hold) -> bool:
        if hold.secure:
            return hold.wins or self.book.ending.wins_at_once(self.with_hold(turn, hold)[0].score)
        return hold.wins or turn + hold.points == self._to_hit

    def least_bank(self, seat: Seat, *, after_lift: bool = False) -> int:
        lead = self.book.ending.lead([other.score for other in self.seats])
        return seat.least_bank(self.book.rules, after_lift=after_lift, lead=lead)

    def ways_on(self, turn: int, hold: Hold) -> tuple[Then, ...]:
        """List what the mover may do after a hold. One that wins the game counts as a bank."""
        if self.wins_with(turn, hold):
            return ("bank",)
        if obstacle_to_bank(self.book.rules, hold.dice_left, hold.memory):
            return ("roll",)
        seat, total = self.with_hold(turn, hold)
        if self._least is None:
            self._least = self.least_bank(self.seats[0])
        least = self.least_bank(seat, after_lift=True) if hold.secure else self._least
        return ("roll", "bank") if total >= least else ("roll",)
