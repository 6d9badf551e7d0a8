"""Follow a plan forward through one turn, to the exact chance of each way in which the turn can end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import plans
from farkle.kernels.evaluate.plans import Limits, Plan
from farkle.kernels.game.choice_arrays import (
    ADDED,
    CELLS,
    GAIN,
    KIND,
    NONE,
    ORDINARY,
    PARENT,
    RICHEST,
    STOP,
    Menu,
    menu_of,
)
from farkle.kernels.game.hands import MAX_TURN_STEPS, Choices
from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import Chances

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
    flow: Chances  # [cell]: the chance of standing there; all 0 between turns
    worths: Chances  # [cell]
    banks: NDArray[np.bool_]  # [cell]
    banked: Chances  # [total]
    secured: Chances  # [total]
    # For each number of dice, as they were at the last total at which it was rolled:
    order: NDArray[np.uint32]  # [rank] -> an option's cell at a total of 0, the worst first
    was_banked: NDArray[np.bool_]  # [rank]
    best: NDArray[np.int32]  # [choice]: the rank of its best option
    taken: Chances  # [rank]: the share of rolls in which it is best, but for one with a secure straight
    richest: Chances  # [option]: likewise, where it is banked in place of the best
    ranks: NDArray[np.int32]  # [cell at a total of 0]


@subroutine
def _ranked_anew(work: _Work, base: int, first: int, stop: int) -> bool:
    """Sort these options at a total, and say whether anything changed. From one total to the next, little does."""
    worths, banks, order, was_banked = work.worths[base:], work.banks[base:], work.order, work.was_banked
    changed, below = False, -np.inf
    for rank in range(np.uint64(first), np.uint64(stop)):  # unsigned indices need no wrapping
        cell = order[rank]
        changed |= banks[cell] != was_banked[rank]
        if worths[cell] > below:
            below = worths[cell]
            continue
        place = np.int64(rank)
        while place > first:
            other = order[place - 1]
            if beats(worths[cell], banks[cell], cell, worths[other], banks[other], other):
                break
            order[place], changed = other, True
            place -= 1
        order[place] = cell
    return changed


@subroutine
def _take(menu: Menu, work: _Work, choice: int, richest_on_banking: bool) -> None:
    rank = work.best[choice]
    if richest_on_banking and work.was_banked[rank]:
        work.richest[menu.choices[choice, RICHEST]] += menu.chances[choice]
    else:
        work.taken[rank] += menu.chances[choice]


@subroutine
def _share_out(menu: Menu, work: _Work, base: int, dice: int, richest_on_banking: bool) -> None:
    choices, cells, members, ranks, best = menu.choices, menu.cells, menu.members, work.ranks, work.best
    for rank in range(np.uint64(menu.options_from[dice]), np.uint64(menu.options_from[dice + 1])):
        ranks[work.order[rank]], work.was_banked[rank] = rank, work.banks[base + work.order[rank]]
        work.taken[rank] = work.richest[rank] = 0
    for choice in range(np.uint64(menu.choices_from[dice]), np.uint64(menu.choices_from[dice + 1])):
        rank = best[choices[choice, PARENT]]  # the last entry, NONE, stands for no parent
        for member in range(np.uint64(choices[choice, ADDED]), np.uint64(choices[choice, STOP])):
            rank = max(rank, ranks[cells[np.uint64(members[member])]])
        best[choice] = rank
        if choices[choice, KIND] == ORDINARY:
            _take(menu, work, choice, richest_on_banking)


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
    flow, order, taken = work.flow, work.order, work.taken
    for total in range(len(arrivals)):
        flow[total * CELLS + DICE - 1] = arrivals[total]
    farkled = won = 0.0
    total, judged, stop_total, last_banked, last_secured = 0, 0, len(arrivals), NONE, NONE
    shared_out = 0  # a bit for each number of dice whose shares are this plan's
    while total < min(stop_total, MAX_TURN_STEPS):
        base, held_at = total * CELLS, min(total, limits.latest)
        while judged <= total + menu.largest_gain:
            for dice in range(DICE):
                cell = judged * CELLS + dice
                work.worths[cell], work.banks[cell] = judge(worth, bank, limits, menu.roll_hot_dice, judged, dice + 1)
            judged += 1
        for dice in range(DICE + 1):
            chance, flow[base + dice] = flow[base + dice], 0
            if chance <= _NEGLIGIBLE:
                continue
            if dice == DICE or work.banks[base + dice]:
                work.banked[held_at] += chance
                last_banked = held_at
                continue
            first, stop = menu.options_from[dice], menu.options_from[dice + 1]
            if _ranked_anew(work, base, first, stop) or not shared_out >> dice & 1:
                _share_out(menu, work, base, dice, richest_on_banking)
                shared_out |= 1 << dice
            farkled += chance * menu.farkles[dice]
            won += chance * menu.instant_win * (dice == DICE - 1)
            if dice == DICE - 1 and menu.straight != NONE:
                best = work.best[menu.straight]
                if best == NONE or straight[min(held_at, len(straight) - 1)] > work.worths[base + order[best]]:
                    work.secured[held_at] += chance * menu.chances[menu.straight]
                    last_secured = held_at
                else:
                    _take(menu, work, menu.straight, richest_on_banking)
                    shared_out &= ~(1 << dice)
            onward, stop_total = flow[base:], max(stop_total, total + menu.largest_gain + 1)
            for rank in range(np.uint64(first), np.uint64(stop)):
                onward[order[rank]] += chance * taken[rank]
            for option in range(first, stop if richest_on_banking else first):
                onward[menu.options[option, GAIN] * CELLS + DICE] += chance * work.richest[option]
        total += 1
    return farkled, won, last_banked + 1, NONE if total < stop_total else last_secured + 1


class Follower:
    """Holds the working arrays, so it serves one thread."""

    def __init__(self, choices: Choices) -> None:
        self._menu = menu = menu_of(choices)
        totals, options = MAX_TURN_STEPS + menu.largest_gain + 1, len(menu.options)
        self._work = _Work(
            flow=np.zeros(totals * CELLS),
            worths=np.zeros(totals * CELLS),
            banks=np.zeros(totals * CELLS, bool),
            banked=np.zeros(totals),
            secured=np.zeros(totals),
            order=menu.cells.copy(),
            was_banked=np.zeros(options, bool),
            best=np.full(len(menu.choices) + 1, NONE, np.int32),
            taken=np.zeros(options),
            richest=np.zeros(options),
            ranks=np.zeros((menu.largest_gain + 1) * CELLS, np.int32),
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
