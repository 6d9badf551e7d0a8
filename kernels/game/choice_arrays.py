"""`Choices` as flat arrays, for the kernels that follow a plan."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.hands import DICE_COUNTS, SECURED, WON, Choice, Choices, extensions, largest_gain
from farkle.kernels.game.scoring import DICE

# The columns of `Menu.options`
GAIN, LEFT = range(2)

# The columns of `Menu.choices`. From FIRST to STOP in `Menu.members` are a choice's options, and
# from ADDED on those that its PARENT, an earlier choice, lacks. RICHEST is its best option to bank.
KIND, PARENT, FIRST, ADDED, STOP, RICHEST = range(6)
ORDINARY, FARKLE, WINNING, WITH_STRAIGHT = range(4)
NONE = -1

OUTCOMES = 6**DICE

CELLS = 8
"""A *cell* is a turn total times this, plus the dice left - 1; or plus DICE for a total that is banked outright."""


class Menu(NamedTuple):
    """Options rise by gain, then by dice left. Entry d - 1 of a `*_from` array starts the part for d dice."""

    options: NDArray[np.int32]  # [option, column]
    cells: NDArray[np.uint32]  # [option]: where it leads from a total of 0
    options_from: NDArray[np.int32]
    largest_gain: int
    choices: NDArray[np.int32]  # [choice, column]
    choices_from: NDArray[np.int32]
    chances: NDArray[np.float64]  # [choice]
    members: NDArray[np.int32]
    rolls: NDArray[np.int16]  # [dice - 1, one of OUTCOMES equally likely throws] -> choice
    farkles: NDArray[np.float64]  # [dice - 1]
    instant_win: float  # with six dice
    straight: int  # the choice that has a secure straight, or NONE
    roll_hot_dice: bool


def _kind(choice: Choice) -> int:
    lefts = {left for _, left in choice}
    return FARKLE if not choice else WINNING if WON in lefts else WITH_STRAIGHT if SECURED in lefts else ORDINARY


@cache
def menu_of(choices: Choices) -> Menu:
    options: list[tuple[int, int]] = []
    rows: list[tuple[int, ...]] = []
    chances: list[float] = []
    members: list[int] = []
    options_from, choices_from, rolls = [0], [0], []
    for dice in DICE_COUNTS:
        number = {option: len(options) + place for place, option in enumerate(sorted(choices.options(dice)))}
        options += number
        ways = dict(choices.of(dice))
        tree = extensions([choice for choice in ways if choice])
        parents = {child: parent for parent, children in tree.items() for child in children}
        row_of = {choice: len(rows) + place for place, choice in enumerate(sorted(ways, key=len))}
        for choice in row_of:
            parent = parents.get(choice, ())
            ordinary = [option for option in choice if option in number]
            first, inherited = len(members), sum(option in parent for option in ordinary)
            members += [number[option] for option in sorted(ordinary, key=lambda option: option not in parent)]
            bankable = [number[gain, left] for gain, left in ordinary if left < DICE or not choices.roll_hot_dice]
            span = first, first + inherited, len(members)
            rows.append((_kind(choice), row_of[parent] if parent else NONE, *span, max(bankable, default=NONE)))
            chances.append(ways[choice] / 6**dice)
        rolls.append(np.repeat(list(row_of.values()), [ways[choice] * 6 ** (DICE - dice) for choice in row_of]))
        options_from.append(len(options))
        choices_from.append(len(rows))
    return Menu(
        options=np.array(options, np.int32).reshape(-1, 2),
        cells=np.array([gain * CELLS + left - 1 for gain, left in options], np.uint32),
        largest_gain=largest_gain(choices),
        options_from=np.array(options_from, np.int32),
        choices=np.array(rows, np.int32),
        choices_from=np.array(choices_from, np.int32),
        chances=np.array(chances),
        members=np.array(members, np.int32),
        rolls=np.array(rolls, np.int16),
        farkles=np.array(list(map(choices.farkle_chance, DICE_COUNTS))),
        instant_win=choices.instant_win,
        straight=next((number for number, row in enumerate(rows) if row[KIND] == WITH_STRAIGHT), NONE),
        roll_hot_dice=choices.roll_hot_dice,
    )
