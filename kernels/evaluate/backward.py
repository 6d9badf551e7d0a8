"""Work back through a turn by a plan, to what rolling gives at every total and state.

Piggybacking needs this, since a turn can then begin anywhere. The graph must have one layer.
"""

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel
from farkle.kernels.evaluate.follow import Work, judge, ranked_anew, share_out, work_for
from farkle.kernels.evaluate.plans import Limits, Plan
from farkle.kernels.game import MAX_TURN_STEPS, TurnGraph
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import ChoiceArrays, choice_arrays
from farkle.kernels.turn import Chances


@kernel
def _work_back(
    arrays: ChoiceArrays,
    work: Work,
    worth: Chances,
    bank: NDArray[np.bool_],
    richest_on_banking: bool,
    limits: Limits,
    ends: Chances,
    values: Chances,
    rolled: Chances,
) -> None:
    """Fill `rolled`. values: [node, the three figures], once a hold has led there."""
    states, top, last = arrays.states, len(rolled), min(limits.latest, len(ends) - 1)
    for total in range(top + arrays.largest_gain - 1, -1, -1):
        base = total * (states + 1)
        for state in range(states):
            chance, turns, farkled = arrays.instant_wins[state], 0.0, arrays.farkles[state]
            if total < top:
                first, stop = arrays.options_from[state], arrays.options_from[state + 1]
                near_target = total + arrays.largest_gain >= limits.to_hit
                if ranked_anew(work, base, first, stop) or near_target or total == top - 1:
                    share_out(arrays, work, total, state, richest_on_banking, limits)
                for place in range(np.uint64(first), np.uint64(stop)):
                    share, after = work.taken[place], values[np.uint64(base) + work.order[place]]
                    chance += share * after[0]
                    turns += share * after[1]
                    farkled += share * after[2]
                    if work.richest[place]:
                        gain, onward = arrays.options[place, field.GAIN], arrays.options[place, field.ONWARD]
                        chance += work.richest[place] * ends[min(total + gain, last), onward - 1, 0]
                        turns += work.richest[place] * ends[min(total + gain, last), onward - 1, 1]
                rolled[total, state, 0], rolled[total, state, 1], rolled[total, state, 2] = chance, turns, farkled
            node = base + state
            work.worths[node], work.banks[node] = judge(worth, bank, limits, total, state + 1)
            if total > limits.to_hit:
                chance, turns, farkled = 0.0, 0.0, 1.0
            elif work.banks[node] or total >= top:
                chance, turns, farkled = ends[min(total, last), state, 0], ends[min(total, last), state, 1], 0.0
            values[node, 0], values[node, 1], values[node, 2] = chance, turns, farkled


class Evaluator:
    """Evaluates plans. It holds working arrays, so one object serves one thread."""

    def __init__(self, graph: TurnGraph) -> None:
        self._arrays = choice_arrays(graph)
        self._work = work_for(self._arrays)
        self._values = np.zeros((len(self._work.worths), 3))

    def rolling(self, plan: Plan, limits: Limits, ends: Chances, top: int) -> Chances:
        """Find what rolling gives at each total below `top`, where the turn is taken to be banked.

        ends: [total, state - 1][the mover's chance after banking, the turns still to come]. The result has those two,
        through banking or an instant win alone, and then the chance of a farkle.
        """
        rolled = np.empty((min(top, MAX_TURN_STEPS), self._arrays.states, 3))
        _work_back(
            self._arrays, self._work, plan.worth, plan.bank, plan.richest_on_banking, limits, ends, self._values, rolled
        )
        return rolled
