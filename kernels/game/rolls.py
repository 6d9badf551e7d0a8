"""List every roll of a hand, and sort the rolls into choices. Six unlike dice have 117,648, hence the arrays."""

from collections import Counter
from functools import cache, reduce
from itertools import combinations_with_replacement, compress, product
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.dice import FACES, JOKER, DiceSet, face_of
from farkle.kernels.game.rules import MAX_DICE, STEP, Rules
from farkle.kernels.game.scoring import scoring_faces

Option = tuple[int, int]
"""The steps gained and the hand left, or in place of the hand one of the next two."""
SECURED = 1000  # a secure straight: its steps go to the banked score
WON = 1001  # the hold wins the game
_LEFTS = 1024  # an option is packed as gain x this + what is left

Choice = tuple[Option, ...]
"""The options of one roll, ascending; empty for a farkle."""

# [face]: a group of faces is packed as the sum of these
_FACE_CODES = np.array([0, *((MAX_DICE + 1) ** power for power in range(JOKER))], np.int32)


class Rolls(NamedTuple):
    """The rolls of one hand, those of zero weight included. Dice of one kind are not told apart."""

    marks: NDArray[np.int64]  # [roll, die], the kinds ascending
    ways: NDArray[np.float64]  # [roll]: its weight


@cache
def _rolls_of_alike(count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """List the rolls of so many alike dice as [roll, die] -> a weight's index, with the orders that each comes in."""
    rolls = list(combinations_with_replacement(range(len(FACES)), count))
    orders = [factorial(count) // prod(map(factorial, Counter(roll).values())) for roll in rolls]
    return np.array(rolls), np.array(orders, float)


def _joined(first: Rolls, second: Rolls) -> Rolls:
    marks = np.hstack([first.marks.repeat(len(second.ways), axis=0), np.tile(second.marks, (len(first.ways), 1))])
    return Rolls(marks, np.outer(first.ways, second.ways).ravel())


def rolls_of(dice: DiceSet, hand: int) -> Rolls:
    by_kind = []
    for kind, count in Counter(dice.kinds_in(hand)).items():
        sides, orders = _rolls_of_alike(count)
        weights = np.array(dice.kinds[kind].weights, float)
        by_kind.append(Rolls(np.array(dice.marks(kind))[sides], orders * weights[sides].prod(axis=1)))
    return reduce(_joined, by_kind)


def by_faces(rolls: Rolls) -> tuple[list[list[int]], NDArray[np.intp]]:
    """List the distinct faces that some rolls show, and each roll's place in that list."""
    faces = face_of(rolls.marks)
    _, firsts, places = np.unique(_FACE_CODES[faces].sum(axis=1), return_index=True, return_inverse=True)
    return faces[firsts].tolist(), places


@cache
def _holds_table(rules: Rules, size: int) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Score all rolls of so many dice. Returns the number of each packed group of faces, and [rolled, held] -> option.

    An option is packed, without the hand left. It is 0 where the faces are no hold.
    """
    faces = range(1, JOKER + 1) if rules.dice_set.jokers else FACES
    groups = [group for count in range(size, 0, -1) for group in combinations_with_replacement(faces, count)]
    numbers = np.zeros(_FACE_CODES[faces[-1]] * size + 1, np.int16)
    numbers[[sum(_FACE_CODES[face] for face in group) for group in groups]] = range(len(groups))
    rolls = [group for group in groups if len(group) == size]
    options = np.zeros((len(rolls), len(groups)), np.int32)
    for number, roll in enumerate(rolls):
        for held, points, secure, wins in scoring_faces(rules, roll):
            packed = WON if wins else points // STEP * _LEFTS + SECURED * secure
            options[number, numbers[_FACE_CODES[1:] @ held]] = packed
    return numbers, options


def choices_of_rolls(rules: Rules, hand: int, rolls: Rolls) -> tuple[list[Choice], NDArray[np.intp]]:
    """List the distinct choices that a hand's rolls offer, and each roll's place in that list."""
    dice, kinds = rules.dice_set, rules.dice_set.kinds_in(hand)
    subsets = list(product((0, 1), repeat=len(kinds)))[1:]  # of the dice, to hold; the last is all of them
    lefts = np.array([dice.hand_after(kinds, compress(kinds, subset)) for subset in subsets], np.int32)
    numbers, table = _holds_table(rules, len(kinds))
    held = numbers[_FACE_CODES[face_of(rolls.marks)] @ np.array(subsets, np.int32).T]
    options = table[held[:, -1:], held]  # [roll, subset]
    options += lefts * ((options > 0) & (options % _LEFTS == 0))
    places: dict[Choice, int] = {}

    @cache
    def place_of(row: bytes) -> int:
        packed = sorted(set(memoryview(row).cast("i")) - {0})
        choice = ((0, WON),) if WON in packed else tuple(divmod(option, _LEFTS) for option in packed)
        return places.setdefault(choice, len(places))

    found = np.array(list(map(place_of, options.view(f"V{options.strides[0]}").ravel().tolist())))
    return list(places), found
