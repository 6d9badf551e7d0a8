"""Follow a plan forward through one turn, to the exact chance of each way in which the turn can end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels import plans
from farkle.kernels.choices import MAX_TURN_STEPS, Choices, largest_gain
from farkle.kernels.errors import FarkleError
from farkle.kernels.jit import kernel, subroutine
from farkle.kernels.menu import ADDED, GAIN, KIND, LEFT, NONE, ORDINARY, PARENT, RICHEST, STOP, Menu, menu_of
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
    # By option, as they were at the total last looked at with the option's number of dice:
    worths: Chances
    banks: NDArray[np.bool_]
    order: NDArray[np.int32]  # [rank] -> option, the worst first
    ranks: NDArray[np.int32]
    taken: Chances  # [option, 1 if it is then banked]: the share of rolls, but for one with a secure straight
    best: NDArray[np.int32]  # [choice]: the rank of its best option


@subroutine
def _ranked_anew(work: _Work, first: int, stop: int) -> bool:
    """Sort these options, and say whether any moved. From one total to the next, few do."""
    worths, banks, order = work.worths, work.banks, work.order
    moved = False
    for rank in range(first + 1, stop):
        option, place = order[rank], rank
        while place > first and beats(
            worths[order[place - 1]], banks[order[place - 1]], order[place - 1], worths[option], banks[option], option
        ):
            order[place] = order[place - 1]
            place -= 1
        order[place] = option
        moved |= place != rank
    return moved


@subroutine
def _take(menu: Menu, work: _Work, choice: int, share: float, richest_on_banking: bool) -> None:
    option = work.order[work.best[choice]]
    banks = work.banks[option]
    work.taken[menu.choices[choice, RICHEST] if banks and richest_on_banking else option, np.int8(banks)] += share


@subroutine
def _share_out(menu: Menu, work: _Work, dice: int, richest_on_banking: bool) -> None:
    for place in range(menu.options_from[dice], menu.options_from[dice + 1]):
        work.ranks[work.order[place]] = place
        work.taken[place, 0] = work.taken[place, 1] = 0
    for choice in range(menu.choices_from[dice], menu.choices_from[dice + 1]):
        parent = menu.choices[choice, PARENT]
        best = NONE if parent == NONE else work.best[parent]
        for member in range(menu.choices[choice, ADDED], menu.choices[choice, STOP]):
            best = max(best, work.ranks[menu.members[member]])
        work.best[choice] = best
        if menu.choices[choice, KIND] == ORDINARY:
            _take(menu, work, choice, menu.chances[choice], richest_on_banking)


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
    rolling, banked, options, forced = work.rolling, work.banked, menu.options, menu.roll_hot_dice
    farkled = won = 0.0
    last_rolled = last_banked = last_secured = NONE
    for total in range(len(arrivals)):
        if arrivals[total] > _NEGLIGIBLE and judge(worth, bank, limits, forced, total, DICE)[1]:
            banked[total], last_banked = arrivals[total], total
        elif arrivals[total] > _NEGLIGIBLE:
            rolling[total, DICE - 1], last_rolled = arrivals[total], total
    total, shared_out = -1, 0  # a bit for each number of dice whose `taken` is this plan's
    while total < min(last_rolled, MAX_TURN_STEPS):
        total += 1
        for dice in range(DICE):
            chance, rolling[total, dice] = rolling[total, dice], 0
            if chance <= _NEGLIGIBLE:
                continue
            first, stop = menu.options_from[dice], menu.options_from[dice + 1]
            changed = not shared_out >> dice & 1
            for option in range(first, stop):
                reached = total + options[option, GAIN]
                work.worths[option], banks = judge(worth, bank, limits, forced, reached, options[option, LEFT])
                changed |= banks != work.banks[option]
                work.banks[option] = banks
            if _ranked_anew(work, first, stop) or changed:
                _share_out(menu, work, dice, richest_on_banking)
                shared_out |= 1 << dice
            farkled += chance * menu.farkles[dice]
            won += chance * menu.instant_win * (dice == DICE - 1)
            if dice == DICE - 1 and menu.straight != NONE:
                best, share, held_at = work.best[menu.straight], menu.chances[menu.straight], min(total, limits.latest)
                if best == NONE or straight[min(held_at, len(straight) - 1)] > work.worths[work.order[best]]:
                    work.secured[held_at] += chance * share
                    last_secured = held_at
                else:
                    _take(menu, work, menu.straight, share, richest_on_banking)
                    shared_out &= ~(1 << dice)
            for option in range(first, stop):
                reached = total + options[option, GAIN]
                if work.taken[option, 0]:
                    rolling[reached, options[option, LEFT] - 1] += chance * work.taken[option, 0]
                    last_rolled = max(last_rolled, reached)
                if work.taken[option, 1]:
                    banked[min(reached, limits.latest)] += chance * work.taken[option, 1]
                    last_banked = max(last_banked, min(reached, limits.latest))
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
            np.arange(options, dtype=np.int32),
            np.zeros(options, np.int32),
            np.zeros((options, 2)),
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
