"""Lay out `Hands` as flat arrays, for the kernels that follow a plan or throw dice."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.hands import SECURED, WON, Choice, Hands, extensions
from farkle.kernels.game.rules import Steps

# The columns of `ChoiceArrays.options`
GAIN, LEFT = range(2)

# The columns of `ChoiceArrays.choices`. From FIRST to STOP in `ChoiceArrays.members` are a choice's options, and
# from ADDED on those that its PARENT, an earlier choice, lacks.
KIND, PARENT, FIRST, ADDED, STOP = range(5)
ORDINARY, FARKLE, WINNING, WITH_STRAIGHT = range(4)
NONE = -1


class ChoiceArrays(NamedTuple):
    """Every hand's options and choices. Entry hand - 1 of a `*_from` array is where that hand's part starts.

    A *node* is a place in a turn. Each total has one for each hand, and then one for banking outright.
    """

    hands: int  # how many there are
    options: NDArray[np.int32]  # [option, column]; within a hand they rise by gain, then by the hand left
    nodes: NDArray[np.uint32]  # [option]: where it leads from a total of 0
    options_from: NDArray[np.int32]
    largest_gain: Steps
    choices: NDArray[np.int32]  # [choice, column]
    choices_from: NDArray[np.int32]
    chances: NDArray[np.float64]  # [choice]
    members: NDArray[np.int32]
    rolls: NDArray[np.int16]  # [hand - 1, one of many equally likely throws] -> choice
    farkles: NDArray[np.float64]  # [hand - 1]
    instant_wins: NDArray[np.float64]  # [hand - 1]
    straight: int  # the choice that has a secure straight, or NONE


def _kind(choice: Choice) -> int:
    lefts = {left for _, left in choice}
    if WON in lefts:
        return WINNING
    if SECURED in lefts:
        return WITH_STRAIGHT
    return ORDINARY if choice else FARKLE


@cache
def choice_arrays(hands: Hands) -> ChoiceArrays:
    options: list[tuple[int, int]] = []
    rows: list[tuple[int, ...]] = []
    chances: list[float] = []
    members: list[int] = []
    options_from, choices_from, rolls = [0], [0], []
    for hand in hands.every:
        number = {option: len(options) + place for place, option in enumerate(sorted(hands.options(hand)))}
        options += number
        ways = dict(hands.choices(hand))
        tree = extensions([choice for choice in ways if choice])
        parents = {child: parent for parent, children in tree.items() for child in children}
        row_of = {choice: len(rows) + place for place, choice in enumerate(sorted(ways, key=len))}
        for choice in row_of:
            parent = parents.get(choice, ())
            ordinary = [option for option in choice if option in number]
            first, inherited = len(members), sum(option in parent for option in ordinary)
            members += [number[option] for option in sorted(ordinary, key=lambda option: option not in parent)]
            span = first, first + inherited, len(members)
            rows.append((_kind(choice), row_of[parent] if parent else NONE, *span))
            chances.append(ways[choice] / hands.throws(hand))
        repeats = [ways[choice] * hands.throws(hands.full) // hands.throws(hand) for choice in row_of]
        rolls.append(np.repeat(list(row_of.values()), repeats))
        options_from.append(len(options))
        choices_from.append(len(rows))
    return ChoiceArrays(
        hands=hands.full,
        options=np.array(options, np.int32).reshape(-1, 2),
        nodes=np.array([gain * (hands.full + 1) + left - 1 for gain, left in options], np.uint32),
        largest_gain=hands.largest_gain,
        options_from=np.array(options_from, np.int32),
        choices=np.array(rows, np.int32),
        choices_from=np.array(choices_from, np.int32),
        chances=np.array(chances),
        members=np.array(members, np.int32),
        rolls=np.array(rolls, np.int16),
        farkles=np.array(list(map(hands.farkle_chance, hands.every))),
        instant_wins=np.array(list(map(hands.win_chance, hands.every))),
        straight=next((number for number, row in enumerate(rows) if row[KIND] == WITH_STRAIGHT), NONE),
    )
