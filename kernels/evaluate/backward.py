"""Work back through a turn by a plan, to what rolling gives at each total and state from which the turn may begin.

Piggybacking needs this, since a turn can then begin at any offer. The graph must have one layer.
"""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel
from farkle.kernels.evaluate import plans as column
from farkle.kernels.evaluate.follow import limits_of
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.ranking import Ranking, judge, judge_total, rank_options, ranking_for
from farkle.kernels.evaluate.turn_set import Layers
from farkle.kernels.game import MAX_TURN_STEPS, TurnGraph
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import ChoiceArrays, choice_arrays
from farkle.kernels.turn import Chances


class Evaluator(NamedTuple):
    """The working arrays for `work_back`. One of these serves one thread."""

    arrays: ChoiceArrays
    ranking: Ranking
    values: Chances  # [node, the three figures of `work_back`], once a hold has led there


def evaluator_for(graph: TurnGraph) -> Evaluator:
    ranking = ranking_for(graph)
    return Evaluator(choice_arrays(graph), ranking, np.zeros((len(ranking.worths), 3)))


@kernel
def work_back(
    evaluator: Evaluator, plans: PlanSet, layers: Layers, turn: int, ends: Chances, top: int, begun: Chances
) -> None:
    """Evaluate a fixed policy from every starting total. From the total `top` on, the turn is taken to be banked.

    ends: [total, state - 1][the mover's chance after banking, the turns still to come]; the last total stands for
    higher ones. begun: out, [total, state - 1] of the offer, which the plan takes or not; a total of 0 is no offer.
    It has those two figures, through banking or an instant win alone, and then the chance of a farkle.
    """
    arrays, ranking, values = evaluator
    plan, limits = plans.plans[layers.plan[turn, 0]], limits_of(layers, plans, turn, 0)
    rows = slice(plan[column.FIRST_ROW], plan[column.STOP_ROW])
    worth, bank, offers = (
        plans.worth[rows],
        plans.bank[rows],
        plans.offers[plan[column.FIRST_OFFER] : plan[column.STOP_OFFER]],
    )
    richest_on_banking, states, last = (
        plan[column.RICHEST_ON_BANKING] != 0,
        arrays.states,
        min(limits.latest, len(ends) - 1),
    )
    # From this total on, every total is judged alike, so the options keep their order.
    even_from = max(len(worth) - 1, limits.earliest)
    top, banked_from = min(top, MAX_TURN_STEPS), MAX_TURN_STEPS
    for special in (limits.winning, limits.latest, limits.to_hit):
        if special < top + arrays.largest_gain:
            even_from = max(even_from, special + 1)
    for total in range(min(top, even_from + 1) - 1, -1, -1):
        all_banked = True
        for state in range(states):
            all_banked &= judge(worth, bank, limits, total, state + 1)[1] or total > limits.to_hit
        if not all_banked:
            break
        banked_from = total
    top = min(top, max(banked_from, len(begun)))
    for state in range(states):
        ranking.is_shared_out[state] = False
    for total in range(top + arrays.largest_gain - 1, -1, -1):
        base, takes = total * (states + 1), offers[min(total, len(offers) - 1)]
        onward, banked = values[base:], ends[min(total, last)]
        judge_total(ranking, worth, bank, limits, total)
        for state in range(states):
            node = np.uint64(base + state)  # unsigned indices need no wrapping
            stops = ranking.banks[node] or total >= top or total > limits.to_hit
            begins = (total < len(begun) and takes[state]) if total else state == states - 1
            chance, turns, farkled = arrays.instant_wins[state], 0.0, arrays.farkles[state]
            if begins or not stops:
                if total < even_from or not ranking.is_shared_out[state]:
                    rank_options(arrays, ranking, total, state, richest_on_banking, limits)
                for taken in range(np.uint64(arrays.options_from[state]), np.uint64(ranking.taken_stop[state])):
                    share, after = ranking.taken_shares[taken], onward[ranking.taken_nodes[taken]]
                    chance += share * after[0]
                    turns += share * after[1]
                    farkled += share * after[2]
                if richest_on_banking:
                    for option in range(arrays.options_from[state], arrays.options_from[state + 1]):
                        gain, left = arrays.options[option, field.GAIN], arrays.options[option, field.ONWARD]
                        chance += ranking.richest[option] * ends[min(total + gain, last), left - 1, 0]
                        turns += ranking.richest[option] * ends[min(total + gain, last), left - 1, 1]
            if begins:
                begun[total, state, 0], begun[total, state, 1], begun[total, state, 2] = chance, turns, farkled
            if total > limits.to_hit:
                chance, turns, farkled = 0.0, 0.0, 1.0
            elif stops:
                chance, turns, farkled = banked[state, 0], banked[state, 1], 0.0
            values[node, 0], values[node, 1], values[node, 2] = chance, turns, farkled
    for total in range(len(begun)):
        for state in range(states):
            if not total or not offers[min(total, len(offers) - 1), state]:
                for figure in range(3):
                    begun[total, state, figure] = begun[0, states - 1, figure]
