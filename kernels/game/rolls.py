"""List every roll of a hand. Six unlike dice have 117,648, hence the arrays."""

from collections import Counter
from functools import cache, reduce
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.dice import FACES, JOKER, DiceSet, face_of
from farkle.kernels.game.rules import MAX_DICE

# [face]: a group of faces is packed as the sum of these
FACE_CODES = np.array([0, *((MAX_DICE + 1) ** power for power in range(JOKER))], np.int32)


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
    _, firsts, places = np.unique(FACE_CODES[faces].sum(axis=1), return_index=True, return_inverse=True)
    return faces[firsts].tolist(), places
