"""Lay out `Hands` as flat arrays, for the kernels that follow a plan or throw dice."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.hands import Hands
from farkle.kernels.game.merges import merges_of
from farkle.kernels.game.rolls import SECURED, WON, Choice
from farkle.kernels.game.rules import Steps

# The columns of `ChoiceArrays.options`
GAIN, LEFT = range(2)

# The columns of `ChoiceArrays.choices`. From FIRST to STOP in `ChoiceArrays.members` are a choice's options.
# BEST is its entry in the hand's `Merges`, or NONE.
KIND, BEST, FIRST, STOP = range(4)
ORDINARY, FARKLE, WINNING, WITH_STRAIGHT = range(4)
NONE = -1

_SHORTCUTS = 2048  # for each hand, in finding the choice that a random number stands for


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
    pairs: NDArray[np.uint32]  # [pair, 2], as in `Merges`
    pairs_from: NDArray[np.int32]
    # A number from 0 to 1 stands for the hand's first choice whose entry here is above it.
    running_chances: NDArray[np.float64]  # [choice]
    shortcuts: NDArray[np.int32]  # [hand - 1, equal part of that range]: the choice that its start stands for
    farkles: NDArray[np.float64]  # [hand - 1]
    instant_wins: NDArray[np.float64]  # [hand - 1]
    straights: NDArray[np.int32]  # the choices that have a secure straight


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
    pairs: list[tuple[int, int]] = []
    rows: list[tuple[int, ...]] = []
    members: list[int] = []
    options_from, pairs_from, choices_from, chances, running_chances, shortcuts = [0], [0], [0], [], [], []
    for hand in hands.every:
        merges = merges_of(hands, hand)
        number = {option: place for place, option in enumerate(merges.options, len(options))}
        options += merges.options
        pairs += merges.pairs
        for (choice, _), best in zip(hands.choices(hand), merges.best, strict=True):
            first = len(members)
            members += [number[option] for option in choice if option in number]
            rows.append((_kind(choice), NONE if best is None else best, first, len(members)))
        chances.append(np.array([ways for _, ways in hands.choices(hand)]) / hands.throws(hand))
        running_chances.append(np.append(chances[-1].cumsum()[:-1], 1))
        starts = np.arange(_SHORTCUTS) / _SHORTCUTS
        shortcuts.append(choices_from[-1] + running_chances[-1].searchsorted(starts, "right"))
        options_from.append(len(options))
        pairs_from.append(len(pairs))
        choices_from.append(len(rows))
    return ChoiceArrays(
        hands=hands.full,
        options=np.array(options, np.int32).reshape(-1, 2),
        nodes=np.array([gain * (hands.full + 1) + left - 1 for gain, left in options], np.uint32),
        largest_gain=hands.largest_gain,
        options_from=np.array(options_from, np.int32),
        choices=np.array(rows, np.int32),
        choices_from=np.array(choices_from, np.int32),
        chances=np.concatenate(chances),
        members=np.array(members, np.int32),
        pairs=np.array(pairs, np.uint32).reshape(-1, 2),
        pairs_from=np.array(pairs_from, np.int32),
        running_chances=np.concatenate(running_chances),
        shortcuts=np.array(shortcuts, np.int32),
        farkles=np.array(list(map(hands.farkle_chance, hands.every))),
        instant_wins=np.array(list(map(hands.win_chance, hands.every))),
        straights=np.array([number for number, row in enumerate(rows) if row[KIND] == WITH_STRAIGHT], np.int32),
    )
