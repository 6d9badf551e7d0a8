"""The dice that a player brings, and the hands that can be left of them.

Dice that fall alike are one *kind*. A *hand* is the dice left to roll, whichever of a kind they are. Hands are
numbered from 1 by size, so with one kind a hand is just the number of dice.

A die in a roll is a *mark*: its face, plus ten times its kind. With one kind, a mark is just the face.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, combinations, groupby
from math import gcd, lcm
from random import Random
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

FACES = range(1, 7)
JOKER = 7
"""The face that a joker die has in place of its 1."""
PUT_BACK = 8
"""In a hold, the face of a 5 that scores and is rolled again all the same."""

_MARKS_PER_KIND = 10
MOST_WEIGHT = 10**9


def face_of(mark: Any) -> Any:
    """Take the face out of a mark, or out of an array of them."""
    return mark % _MARKS_PER_KIND


def kind_of(mark: int) -> int:
    return mark // _MARKS_PER_KIND


def mark_of(kind: int, face: int) -> int:
    return _MARKS_PER_KIND * kind + face


def face_text(mark: int) -> str:
    return {JOKER: "J", PUT_BACK: "P"}.get(face_of(mark)) or str(face_of(mark))


def put_back(five: int) -> int:
    return five - 5 + PUT_BACK


def as_rolled(marks: Iterable[int]) -> tuple[int, ...]:
    """Give the dice of a hold as they showed in the roll, ascending."""
    return tuple(sorted(mark - PUT_BACK + 5 if face_of(mark) == PUT_BACK else mark for mark in marks))


def _whole_weights(given: Any) -> tuple[int, ...]:
    """Read six weights, such as 6, 33.3 or 33.3%, and give the least whole numbers in the same proportion."""
    if not isinstance(given, list | tuple) or len(given) != len(FACES):
        raise ValueError("a die needs six weights, for the faces 1 to 6, like 6-0-1-1-6-4")
    texts = [str(weight).strip() for weight in given]
    try:
        weights = [Fraction(f"{float(text.removesuffix('%')):.6f}") for text in texts]
    except ValueError:
        raise ValueError("a weight is a number or a percentage, such as 6 or 33.3%") from None
    if min(weights) < 0 or not any(weights):
        raise ValueError("a die's weights cannot be negative, or all 0")
    if any("%" in text for text in texts) and abs(float(sum(weights)) - 100) > 3:
        raise ValueError(f"a die's percentages add up to {float(sum(weights)):g}, not 100")
    whole = [int(weight * lcm(*(other.denominator for other in weights))) for weight in weights]
    least = tuple(weight // gcd(*whole) for weight in whole)
    if max(least) > MOST_WEIGHT:
        raise ValueError(f"a die's weights can be at most {MOST_WEIGHT:,}")
    return least


class Die(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, Field(pattern="^[a-z0-9-]{0,40}$")] = ""
    weights: Annotated[tuple[int, ...], BeforeValidator(_whole_weights)]  # of the faces 1 to 6
    joker: bool = False  # its 1 is a joker

    @property
    def label(self) -> str:
        """Its name, or else its weights as they are typed: 6-0-1-1-6-4, with a j at the end for a joker."""
        return self.name or "-".join(map(str, self.weights)) + "j" * self.joker

    @property
    def nameless(self) -> "Die":
        return self.model_copy(update={"name": ""})


ORDINARY = Die(name="ordinary", weights=(1,) * len(FACES))


@dataclass(frozen=True)
class DiceSet:
    """One player's dice, in the order in which they were named."""

    dice: tuple[Die, ...]

    @cached_property
    def kinds(self) -> list[Die]:
        return list(dict.fromkeys(die.nameless for die in self.dice))

    @cached_property
    def kind_by_place(self) -> tuple[int, ...]:
        return tuple(self.kinds.index(die.nameless) for die in self.dice)

    @property
    def is_mixed(self) -> bool:
        """Whether it matters which die shows a face."""
        return len(self.kinds) > 1

    @cached_property
    def jokers(self) -> int:
        return sum(die.joker for die in self.dice)

    @cached_property
    def _hands(self) -> list[tuple[int, ...]]:
        """[hand - 1]: the kind of each of its dice, ascending."""
        kinds = sorted(self.kind_by_place)
        return [hand for size in range(1, len(kinds) + 1) for hand in sorted(set(combinations(kinds, size)))]

    @cached_property
    def _numbers(self) -> dict[tuple[int, ...], int]:
        return {(): self.full, **{kinds: hand for hand, kinds in enumerate(self._hands, 1)}}

    @cached_property
    def full(self) -> int:
        """The hand that a turn starts with, and has again after hot dice."""
        return len(self._hands)

    @cached_property
    def sizes(self) -> list[int]:
        """[hand - 1]: how many dice it has."""
        return list(map(len, self._hands))

    def size(self, hand: int) -> int:
        return self.sizes[hand - 1]

    def kinds_in(self, hand: int) -> tuple[int, ...]:
        return self._hands[hand - 1]

    def hand_of(self, kinds: Iterable[int]) -> int | None:
        """Find the hand with dice of these kinds: the full one if there are none, and None if the set lacks them."""
        return self._numbers.get(tuple(sorted(kinds)))

    def hand_after(self, rolled: Iterable[int], held: Iterable[int]) -> int:
        """Find the hand that is left when dice of some kinds are set aside."""
        left = sorted(rolled)
        for kind in held:
            left.remove(kind)
        return self._numbers[tuple(left)]

    def in_order(self, hand: int) -> list[int]:
        """List the kinds of a hand's dice in the set's order, which is how they are shown and typed."""
        wanted, found = Counter(self.kinds_in(hand)), []
        for kind in self.kind_by_place:
            wanted[kind] -= 1
            if wanted[kind] >= 0:
                found.append(kind)
        return found

    def arranged(self, marks: Iterable[int]) -> tuple[int, ...]:
        """Put some dice into the set's order. Those of one kind keep theirs."""
        marks = tuple(marks)
        by_kind = {kind: [mark for mark in marks if kind_of(mark) == kind] for kind in range(len(self.kinds))}
        return tuple(by_kind[kind].pop(0) for kind in self.kind_by_place if by_kind[kind])

    def dice_in(self, hand: int) -> list[Die]:
        return [self.dice[self.kind_by_place.index(kind)] for kind in self.kinds_in(hand)]

    def marks(self, kind: int) -> list[int]:
        """List what a die of a kind can show, in the order of its weights."""
        faces = [JOKER, *FACES[1:]] if self.kinds[kind].joker else FACES
        return [mark_of(kind, face) for face in faces]

    @cached_property
    def _to_throw(self) -> list[list[tuple[list[int], list[float], float]]]:
        """[hand - 1][die, in order]: its marks, the weights up to each mark but the last, and all the weights."""
        sums = [list(accumulate(map(float, die.weights))) for die in self.kinds]
        by_kind = [(self.marks(kind), up_to[:-1], up_to[-1]) for kind, up_to in enumerate(sums)]
        return [[by_kind[kind] for kind in self.in_order(hand)] for hand in range(1, self.full + 1)]

    def throw(self, hand: int, random: Random) -> tuple[int, ...]:
        """Roll a hand. A seed gives the dice that `random.choices` would, in a tenth of the time."""
        draw = random.random
        return tuple([marks[bisect(up_to, draw() * whole)] for marks, up_to, whole in self._to_throw[hand - 1]])

    @cached_property
    def every_mark(self) -> set[int]:
        return {mark for kind in range(len(self.kinds)) for mark in self.marks(kind)}

    def name(self, kind: int) -> str:
        """Name a kind after its first die. All fair dice are called ordinary."""
        die = self.dice[self.kind_by_place.index(kind)]
        return ORDINARY.label if die.nameless == ORDINARY.nameless else die.label

    def spoken(self, marks: Iterable[int]) -> str:
        """Put dice into words, ascending: `1 1 5`, or where the dice differ `1 1 (odd), 5 (pie)`."""
        marks = tuple(marks)
        groups = {kind: " ".join(map(face_text, same)) for kind, same in groupby(as_rolled(marks), kind_of)}
        named = {kind: f" ({self.name(kind)})" if self.is_mixed else "" for kind in groups}
        words = [faces + named[kind] for kind, faces in groups.items()]
        words += [f"putting a 5{named[kind_of(mark)]} back" for mark in marks if face_of(mark) == PUT_BACK]
        return ", ".join(words)

    def counted(self, hand: int, *, naming_dice: bool = True) -> str:
        """Put a hand into words: `3 dice`, or where that leaves a doubt `3 dice (2 odd, pie)`."""
        words = "1 die" if self.size(hand) == 1 else f"{self.size(hand)} dice"
        if not (naming_dice and self.is_mixed) or hand == self.full:
            return words
        kinds = Counter(self.kinds_in(hand)).items()
        return f"{words} ({', '.join(f'{count} ' * (count > 1) + self.name(kind) for kind, count in kinds)})"
