"""Follow a plan forward through one turn, to the exact chance of each way in which the turn can end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import plans
from farkle.kernels.evaluate.plans import Limits, Plan
from farkle.kernels.game import MAX_TURN_STEPS, Hands
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import NONE, ChoiceArrays, choice_arrays
from farkle.kernels.turn import Chances

_NEGLIGIBLE = 1e-16  # a chance of standing somewhere that is not followed further
_START = np.ones(1)

judge = subroutine(plans.judge)
rank = subroutine(plans.rank)


class TurnEnds(NamedTuple):
    """The chance of each way in which a turn can end."""

    banked: Chances  # [total in steps]
    secured: Chances  # [total in steps]: a secure straight is held there, and the turn goes on
    farkled: float
    won: float  # on the spot


class Work(NamedTuple):
    """The working arrays for ranking a plan's options."""

    flow: Chances  # [node]: the chance of standing there; all 0 between turns
    worths: Chances  # [node]
    banks: NDArray[np.bool_]  # [node]
    banked: Chances  # [total]
    secured: Chances  # [total]
    # For each hand, as they were at the last total at which it was rolled:
    order: NDArray[np.uint32]  # [place] -> an option's node at a total of 0, the worst first
    was_banked: NDArray[np.bool_]  # [place]
    best: NDArray[np.int32]  # [entry of `Merges`]: the place of its best option; for the last hand shared out only
    straights_best: NDArray[np.int32]  # the same for the choices with a secure straight, or NONE
    taken: Chances  # [place]: the share of rolls in which it is best, but for one with a secure straight
    richest: Chances  # [option]: likewise, where it is banked in place of the best
    places: NDArray[np.int32]  # [node at a total of 0]


def work_for(arrays: ChoiceArrays) -> Work:
    totals, options, stride = MAX_TURN_STEPS + arrays.largest_gain + 1, len(arrays.options), arrays.hands + 1
    return Work(
        flow=np.zeros(totals * stride),
        worths=np.zeros(totals * stride),
        banks=np.zeros(totals * stride, bool),
        banked=np.zeros(totals),
        secured=np.zeros(totals),
        order=arrays.nodes.copy(),
        was_banked=np.zeros(options, bool),
        best=np.full(options + len(arrays.pairs) + 1, NONE, np.int32),
        straights_best=np.zeros(len(arrays.straights), np.int32),
        taken=np.zeros(options),
        richest=np.zeros(options),
        places=np.zeros((arrays.largest_gain + 1) * stride, np.int32),
    )


@subroutine
def ranked_anew(work: Work, base: int, first: int, stop: int) -> bool:
    """Sort a hand's options at a total, and say whether anything changed. From one total to the next, little does."""
    worths, banks, order, was_banked = work.worths[base:], work.banks[base:], work.order, work.was_banked
    changed, below = False, -np.inf
    for place in range(np.uint64(first), np.uint64(stop)):  # unsigned indices need no wrapping
        node = order[place]
        changed |= banks[node] != was_banked[place]
        if worths[node] > below:
            below = worths[node]
            continue
        moved_to = np.int64(place)
        while moved_to > first:
            other = order[moved_to - 1]
            if rank(worths[node], banks[node], node) > rank(worths[other], banks[other], other):
                break
            order[moved_to], changed = other, True
            moved_to -= 1
        order[moved_to] = node
    return changed


@subroutine
def richest(arrays: ChoiceArrays, choice: int, limits: Limits, total: int) -> int:
    """Find the option with the most points, and then the most dice left, among those of a choice that can be banked."""
    found = NONE
    for member in range(arrays.choices[choice, field.FIRST], arrays.choices[choice, field.STOP]):
        option = arrays.members[member]
        reached, left = total + arrays.options[option, field.GAIN], arrays.options[option, field.LEFT]
        if reached == limits.to_hit or (reached < limits.to_hit and left <= limits.bankable):
            found = max(found, option)
    return found


@subroutine
def _take(
    arrays: ChoiceArrays, work: Work, choice: int, place: int, richest_on_banking: bool, limits: Limits, total: int
) -> None:
    if richest_on_banking and work.was_banked[place]:
        work.richest[richest(arrays, choice, limits, total)] += arrays.chances[choice]
    else:
        work.taken[place] += arrays.chances[choice]


@subroutine
def share_out(
    arrays: ChoiceArrays, work: Work, total: int, hand: int, richest_on_banking: bool, limits: Limits
) -> None:
    """Work out how often each of a hand's options is taken, from their order."""
    choices, nodes, pairs, places, best = arrays.choices, arrays.nodes, arrays.pairs, work.places, work.best
    base, entry = total * (arrays.hands + 1), np.uint64(0)
    for place in range(np.uint64(arrays.options_from[hand]), np.uint64(arrays.options_from[hand + 1])):
        places[work.order[place]], work.was_banked[place] = place, work.banks[base + work.order[place]]
        work.taken[place] = work.richest[place] = 0
    for option in range(np.uint64(arrays.options_from[hand]), np.uint64(arrays.options_from[hand + 1])):
        best[entry] = places[nodes[option]]
        entry += np.uint64(1)
    for pair in range(np.uint64(arrays.pairs_from[hand]), np.uint64(arrays.pairs_from[hand + 1])):
        best[entry] = max(best[pairs[pair, 0]], best[pairs[pair, 1]])
        entry += np.uint64(1)
    for choice in range(np.uint64(arrays.choices_from[hand]), np.uint64(arrays.choices_from[hand + 1])):
        if choices[choice, field.KIND] == field.ORDINARY:
            _take(arrays, work, choice, best[np.uint64(choices[choice, field.BEST])], richest_on_banking, limits, total)
    if hand == arrays.hands - 1:
        for number in range(len(arrays.straights)):  # the last entry of `best` is NONE
            work.straights_best[number] = best[choices[arrays.straights[number], field.BEST]]


@kernel
def _follow(
    arrays: ChoiceArrays,
    work: Work,
    worth: Chances,
    bank: NDArray[np.bool_],
    straight: Chances,
    richest_on_banking: bool,
    limits: Limits,
    arrivals: Chances,
) -> tuple[float, float, int, int]:
    """Push the chances forward. Returns those of a farkle and a win, and how many totals are banked and secured."""
    flow, order, taken = work.flow, work.order, work.taken
    hands, stride = arrays.hands, arrays.hands + 1
    for total in range(len(arrivals)):
        flow[total * stride + hands - 1] = arrivals[total]
    farkled = won = 0.0
    total, judged, stop_total, last_banked, last_secured = 0, 0, len(arrivals), NONE, NONE
    shared_out = 0  # a bit for each hand whose shares are this plan's
    while total < min(stop_total, MAX_TURN_STEPS):
        base, held_at = total * stride, min(total, limits.latest)
        while judged <= total + arrays.largest_gain:
            for hand in range(hands):
                node = judged * stride + hand
                work.worths[node], work.banks[node] = judge(worth, bank, limits, judged, hand + 1)
            judged += 1
        for hand in range(hands + 1):
            chance, flow[base + hand] = flow[base + hand], 0
            if chance <= _NEGLIGIBLE:
                continue
            if total > limits.to_hit:  # the roll had no legal hold
                farkled += chance
                continue
            if hand == hands or work.banks[base + hand]:
                work.banked[held_at] += chance
                last_banked = held_at
                continue
            first, stop = arrays.options_from[hand], arrays.options_from[hand + 1]
            near_target = total + arrays.largest_gain >= limits.to_hit  # where the richest legal hold changes
            if ranked_anew(work, base, first, stop) or near_target or not shared_out >> hand & 1:
                share_out(arrays, work, total, hand, richest_on_banking, limits)
                shared_out |= 1 << hand
            farkled += chance * arrays.farkles[hand]
            won += chance * arrays.instant_wins[hand]
            for number in range(len(arrays.straights) if hand == hands - 1 else 0):
                choice, best = arrays.straights[number], work.straights_best[number]
                if best == NONE or straight[min(held_at, len(straight) - 1)] > work.worths[base + order[best]]:
                    work.secured[held_at] += chance * arrays.chances[choice]
                    last_secured = held_at
                else:
                    _take(arrays, work, choice, best, richest_on_banking, limits, total)
                    shared_out &= ~(1 << hand)
            onward, stop_total = flow[base:], max(stop_total, total + arrays.largest_gain + 1)
            for place in range(np.uint64(first), np.uint64(stop)):
                onward[order[place]] += chance * taken[place]
            if richest_on_banking:
                for option in range(first, stop):
                    onward[arrays.options[option, field.GAIN] * stride + hands] += chance * work.richest[option]
        total += 1
    return farkled, won, last_banked + 1, NONE if total < stop_total else last_secured + 1


class Follower:
    """Follows plans through turns. It holds working arrays, so one object serves one thread."""

    def __init__(self, hands: Hands) -> None:
        self._arrays = arrays = choice_arrays(hands)
        self._work = work_for(arrays)
        self._no_straight = None if hands.straight else _START

    def follow(self, plan: Plan, limits: Limits, arrivals: Chances = _START) -> TurnEnds:
        """Follow a plan. arrivals: [total], the chance of standing there with the full hand, free to bank or roll."""
        work = self._work
        straight = plan.straight_worths() if self._no_straight is None else self._no_straight
        farkled, won, banked, secured = _follow(
            self._arrays, work, plan.worth, plan.bank, straight, plan.richest_on_banking, limits, arrivals
        )
        if secured == NONE:
            raise FarkleError("under these rules a turn that is never banked has no practical end")
        ends = TurnEnds(work.banked[:banked].copy(), work.secured[:secured].copy(), farkled, won)
        work.banked[:banked] = work.secured[:secured] = 0
        return ends
