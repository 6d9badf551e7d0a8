"""Follow a plan forward through one turn, to the exact chance of each way in which the turn can end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels import plans
from farkle.kernels.choices import MAX_TURN_STEPS, Choices, largest_gain
from farkle.kernels.errors import FarkleError
from farkle.kernels.jit import kernel, subroutine
from farkle.kernels.menu import (
    ADDED,
    FARKLE,
    GAIN,
    KIND,
    LEFT,
    NONE,
    PARENT,
    RICHEST,
    STOP,
    WINNING,
    WITH_STRAIGHT,
    Menu,
    menu_of,
)
from farkle.kernels.plans import Limits, Plan
from farkle.kernels.scoring import DICE
from farkle.kernels.turn import Chances

_NEGLIGIBLE = 1e-16  # a chance of standing somewhere that is not followed further
_START = np.ones(1)

judge = subroutine(plans.judge)


@subroutine
def beats(worth: float, banks: bool, option: int, best_worth: float, best_banks: bool, best: int) -> bool:
    """The order of `Plan`: by worth, then banking, then points and dice left."""
    if worth != best_worth:
        return worth > best_worth
    return banks if banks != best_banks else option > best


class Endings(NamedTuple):
    banked: Chances  # [total in steps]
    secured: Chances  # [total in steps]: a secure straight is held there, and the turn goes on
    farkled: float
    won: float  # on the spot


class _Work(NamedTuple):
    rolling: Chances  # [total, dice - 1]: the chance of rolling there; all 0 between turns
    banked: Chances
    secured: Chances
    worths: Chances  # [option], at the total in hand
    banks: NDArray[np.bool_]
    taken: Chances  # [option]: the chance of a roll in which it is taken
    best: NDArray[np.int32]  # [choice] -> option


@kernel
def _follow(
    menu: Menu,
    work: _Work,
    worth: Chances,
    bank: NDArray[np.bool_],
    straight: Chances,
    richest_on_banking: bool,
    limits: Limits,
    arrivals: Chances,
) -> tuple[float, float, int, int]:
    """The chances of a farkle and of an instant win, and how many totals are banked and secured."""
    rolling, banked, secured, worths, banks, taken, best = work
    options, choices, forced = menu.options, menu.choices, menu.roll_hot_dice
    farkled = won = 0.0
    last_rolled = last_banked = last_secured = -1
    for total in range(len(arrivals)):
        if arrivals[total] > _NEGLIGIBLE:
            if judge(worth, bank, limits, forced, total, DICE)[1]:
                banked[total] += arrivals[total]
                last_banked = total
            else:
                rolling[total, DICE - 1] = arrivals[total]
                last_rolled = total
    total = -1
    while total < min(last_rolled, MAX_TURN_STEPS):
        total += 1
        for dice in range(DICE):
            chance = rolling[total, dice]
            rolling[total, dice] = 0
            if chance <= _NEGLIGIBLE:
                continue
            for option in range(menu.options_from[dice], menu.options_from[dice + 1]):
                reached = total + options[option, GAIN]
                worths[option], banks[option] = judge(worth, bank, limits, forced, reached, options[option, LEFT])
                taken[option] = 0
            for choice in range(menu.choices_from[dice], menu.choices_from[dice + 1]):
                share, kind, parent = chance * menu.chances[choice], choices[choice, KIND], choices[choice, PARENT]
                pick = NONE if parent == NONE else best[parent]
                for member in range(choices[choice, ADDED], choices[choice, STOP]):
                    option = menu.members[member]
                    if pick == NONE or beats(worths[option], banks[option], option, worths[pick], banks[pick], pick):
                        pick = option
                best[choice] = pick
                if kind == FARKLE:
                    farkled += share
                elif kind == WINNING:
                    won += share
                elif kind == WITH_STRAIGHT and (
                    pick == NONE or straight[min(total, limits.latest, len(straight) - 1)] > worths[pick]
                ):
                    last_secured = min(total, limits.latest)
                    secured[last_secured] += share
                elif richest_on_banking and banks[pick]:
                    ending = min(total + options[choices[choice, RICHEST], GAIN], limits.latest)
                    banked[ending] += share
                    last_banked = max(last_banked, ending)
                else:
                    taken[pick] += share
            for option in range(menu.options_from[dice], menu.options_from[dice + 1]):
                reached = total + options[option, GAIN]
                if taken[option] and banks[option]:
                    banked[min(reached, limits.latest)] += taken[option]
                    last_banked = max(last_banked, min(reached, limits.latest))
                elif taken[option]:
                    rolling[reached, options[option, LEFT] - 1] += taken[option]
                    last_rolled = max(last_rolled, reached)
    return farkled, won, last_banked + 1, NONE if last_rolled > total else last_secured + 1


class Follower:
    """Holds the working arrays, so it serves one thread."""

    def __init__(self, choices: Choices) -> None:
        self._menu = menu = menu_of(choices)
        totals, options = MAX_TURN_STEPS + largest_gain(choices) + 1, len(menu.options)
        self._work = _Work(
            np.zeros((totals, DICE)),
            np.zeros(totals),
            np.zeros(totals),
            np.zeros(options),
            np.zeros(options, bool),
            np.zeros(options),
            np.zeros(len(menu.choices), np.int32),
        )
        self._no_straight = None if choices.straight else _START

    def follow(self, plan: Plan, limits: Limits, arrivals: Chances = _START) -> Endings:
        """arrivals: [total], the chance of standing there with six dice, before deciding whether to bank."""
        work = self._work
        straight = plan.straight_worths() if self._no_straight is None else self._no_straight
        farkled, won, banked, secured = _follow(
            self._menu, work, plan.worth, plan.bank, straight, plan.richest_on_banking, limits, arrivals
        )
        if secured == NONE:
            raise FarkleError("under these rules a turn that is never banked has no practical end")
        endings = Endings(work.banked[:banked].copy(), work.secured[:secured].copy(), farkled, won)
        work.banked[:banked] = work.secured[:secured] = 0
        return endings
