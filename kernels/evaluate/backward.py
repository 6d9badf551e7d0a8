"""Work back through a turn by a plan, to what rolling gives at each total and state from which the turn may begin.

Piggybacking needs this, since a turn can then begin at any offer. The graph must have one layer.
"""

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.evaluate.follow import FIGURES, Evaluator
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.ranking import Layer, begin_layer, judge_total, rank_options, rises_by_node
from farkle.kernels.evaluate.turn_set import Layers
from farkle.kernels.game import MAX_TURN_STEPS
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.turn import Chances

_SETTLED = 1e-16  # the most that one more roll may move a figure


@subroutine
def _rolled(
    evaluator: Evaluator, layer: Layer, ends: Chances, total: int, state: int, is_even: bool
) -> tuple[float, float, float]:
    """Add up the three figures for a roll whose options are ranked. If `is_even`, this total stands for higher ones."""
    ranking, arrays, stride = evaluator.ranking, evaluator.ranking.arrays, evaluator.ranking.arrays.states + 1
    onward = evaluator.values[FIGURES * total * stride :]
    chance, turns, farkled = arrays.instant_wins[state], 0.0, arrays.farkles[state]
    for taken in range(np.uint64(arrays.options_from[state]), np.uint64(ranking.taken_stop[state])):
        node, share = ranking.taken_nodes[taken], ranking.taken_shares[taken]
        # Unsigned indices need no wrapping.
        at = np.uint64(node % np.uint32(stride) if is_even else node) * np.uint64(FIGURES)
        chance += share * onward[at]
        turns += share * onward[at + np.uint64(1)]
        farkled += share * onward[at + np.uint64(2)]
    if layer.richest_on_banking:
        for option in range(arrays.options_from[state], arrays.options_from[state + 1]):
            gain, left = arrays.options[option, field.GAIN], arrays.options[option, field.ONWARD]
            end, share = ends[min(total + gain, len(ends) - 1), left - 1], ranking.richest[option]
            chance, turns = chance + share * end[0], turns + share * end[1]
    return chance, turns, farkled


@subroutine
def _roll_evenly(evaluator: Evaluator, layer: Layer, ends: Chances, total: int) -> None:
    """Value the states that are rolled at a total from which nothing changes, and at the totals that it leads to."""
    ranking, values, states = evaluator.ranking, evaluator.values, evaluator.ranking.arrays.states
    base = total * (states + 1)
    for state in range(states):
        rank_options(ranking, layer, total, state)
    for _ in range(MAX_TURN_STEPS):
        moved = 0.0
        for state in range(states):
            if not ranking.banks[base + state]:
                for figure, found in enumerate(_rolled(evaluator, layer, ends, total, state, True)):
                    at = FIGURES * (base + state) + figure
                    moved, values[at] = max(moved, abs(found - values[at])), found
        if moved <= _SETTLED:
            break
    row = FIGURES * (states + 1)
    for at in range(total * row, (total + ranking.arrays.largest_gain) * row):
        values[at + row] = values[at]


@subroutine
def _last_change(by_total: Chances, least: int) -> int:
    """Find the total, not under `least`, from which [total, state - 1, value] stays as it is."""
    for total in range(len(by_total) - 1, least, -1):
        for state in range(by_total.shape[1]):
            higher, lower = by_total[total, state], by_total[total - 1, state]
            if higher[0] != lower[0] or higher[1] != lower[1]:
                return total
    return least


@subroutine
def _banked_from(layer: Layer, top: int) -> int:
    """Find a total from which the plan banks in every state, short of `top`."""
    for total in range(top - 1, layer.limits.earliest - 1, -1):
        banks = layer.bank[min(total, layer.limits.latest, len(layer.bank) - 1)]
        for state in range(len(banks)):
            if not (banks[state] and layer.limits.bankable[state]):
                return total + 1
    return min(top, layer.limits.earliest)


@kernel
def work_back(
    evaluator: Evaluator, plans: PlanSet, plan: int, layers: Layers, turn: int, ends: Chances, top: int, begun: Chances
) -> None:
    """Evaluate a fixed policy from every starting total. From the total `top` on, the turn may be taken to be banked.

    ends: [total, state - 1][the mover's chance after banking, the turns still to come]; the last total stands for
    higher ones. begun: out, [total, state - 1] of the offer, which the plan takes or not; a total of 0 is no offer.
    It has those two figures, through banking or an instant win alone, and then the chance of a farkle.
    """
    ranking, values, arrays = evaluator.ranking, evaluator.values, evaluator.ranking.arrays
    layer, states, top = begin_layer(ranking, plans, plan, layers, turn, 0), arrays.states, min(top, MAX_TURN_STEPS)
    limits, offers, ends = layer.limits, layer.offers, ends[: layer.limits.latest + 1]
    # From this total on, every total is judged alike, so the options keep their order.
    judged_alike = max(len(layer.worth) - 1, limits.earliest)
    for special in (limits.winning, limits.latest, limits.to_hit):
        if special < top + arrays.largest_gain:
            judged_alike = max(judged_alike, special + 1)
    even_from = _last_change(ends, max(judged_alike, len(begun)))  # from here on, the banks are alike too
    top = min(top, even_from)
    top = min(top, max(_banked_from(layer, top + 1), len(begun)))
    highest, keeps_order = top + arrays.largest_gain, not layer.richest_on_banking
    for total in range(highest, -1, -1):
        takes, banked = offers[min(total, len(offers) - 1)], ends[min(total, len(ends) - 1)]
        judge_total(ranking, layer, total)
        keeps_order = keeps_order and (total == highest or rises_by_node(ranking, total))
        for state in range(states):
            node = np.uint64(total * (states + 1) + state)  # unsigned indices need no wrapping
            stops = ranking.banks[node] or total >= top or total > limits.to_hit
            begins = (total < len(begun) and takes[state]) if total else state == states - 1
            if begins or not stops:
                if (total < judged_alike and not keeps_order) or not ranking.is_shared_out[state]:
                    rank_options(ranking, layer, total, state)
                chance, turns, farkled = _rolled(evaluator, layer, ends, total, state, False)
            if begins:
                begun[total, state, 0], begun[total, state, 1], begun[total, state, 2] = chance, turns, farkled
            if total > limits.to_hit:
                chance, turns, farkled = 0.0, 0.0, 1.0
            elif stops:
                chance, turns, farkled = banked[state, 0], banked[state, 1], 0.0
            at = node * np.uint64(FIGURES)
            values[at], values[at + np.uint64(1)], values[at + np.uint64(2)] = chance, turns, farkled
        if total == top == even_from and total <= limits.to_hit:
            _roll_evenly(evaluator, layer, ends, total)
    for total in range(len(begun)):
        for state in range(states):
            if not total or not offers[min(total, len(offers) - 1), state]:
                for figure in range(FIGURES):
                    begun[total, state, figure] = begun[0, states - 1, figure]
