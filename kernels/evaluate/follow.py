"""Follow plans forward through turns, to the exact chance of each way in which a turn can end."""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.ranking import Layer, Ranking, begin_layer, judge_total, rank_options, ranking_for, richest
from farkle.kernels.evaluate.turn_set import LEFT_OPEN, TOO_RARE, WINS, Layers
from farkle.kernels.game import MAX_TURN_STEPS, TurnGraph
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import NONE
from farkle.kernels.turn import Chances

FIGURES = 3  # that `work_back` finds

_NEGLIGIBLE = 1e-16  # a chance of standing somewhere that is not followed further


class TurnEnds(NamedTuple):
    """The chance of each way in which some turns can end."""

    banked: Chances  # [turn, steps by which the mover's new score is above `lowest`]
    lowest: int  # the lowest score that any of the turns starts from, in steps
    farkled: Chances  # [turn, layer]
    won: Chances  # [turn]: on the spot
    lifted: Chances  # [turn, total]: of entering a layer that is LEFT_OPEN; the last total stands for higher ones
    # [turn, further uses spent, steps gained]: of ending after a use, by a bank or a farkle. The last column stands for
    # all higher gains. The other arrays leave these ends out.
    spending: Chances


class Evaluator(NamedTuple):
    """The working arrays for going through a turn, forward or backward."""

    ranking: Ranking
    standing: Chances  # [node]: the chance of standing there; all 0 between turns
    lifted: Chances  # [total]: the same on entering the next layer
    values: Chances  # [node, figure], flattened, once a hold has led there


@subroutine
def _follow_layer(
    evaluator: Evaluator, layer: Layer, arrivals: int, banked: Chances, start: int, spending: Chances
) -> tuple[float, float, int, int]:
    """Push forward the chances that stand at the first so many totals, and add those that are banked to `banked`.

    `spending` is one turn's, as in `TurnEnds`. That turn began in the state `start`.
    Returns the chances of a farkle and a win, and how many totals are banked and lifted. The last is NONE for a
    turn without end.
    """
    ranking, arrays, limits = evaluator.ranking, evaluator.ranking.arrays, layer.limits
    states, stride = arrays.states, arrays.states + 1
    farkled = won = 0.0
    total, stop_total, last_banked, last_lifted = 0, arrivals, NONE, NONE
    for arrival in range(arrivals):
        judge_total(ranking, layer, arrival)
    while total < min(stop_total, MAX_TURN_STEPS):
        base, held_at = total * stride, min(total, limits.latest)
        onward, banks, stopped = evaluator.standing[base:], ranking.banks[base:], 0.0
        for state in range(states, -1, -1):  # an option that gains nothing leads to a lower state
            place = np.uint64(state)  # unsigned indices need no wrapping
            chance, onward[place] = onward[place], 0.0
            if chance == 0:
                continue
            spent = arrays.spent[state] - arrays.spent[start - 1] if state < states else 0
            if total > limits.to_hit:  # the roll had no legal hold
                farkled += chance
            elif state == states or (banks[place] and not spent):
                stopped += chance
            elif banks[place]:
                gained = min(total * arrays.turn_percents[state] // 100, spending.shape[1] - 1)
                spending[spent, gained] += chance
            elif chance > _NEGLIGIBLE:
                while stop_total <= total + arrays.largest_gain:
                    judge_total(ranking, layer, stop_total)
                    stop_total += 1
                rank_options(ranking, layer, total, state)
                if spent:
                    spending[spent, 0] += chance * arrays.farkles[state]
                else:
                    farkled += chance * arrays.farkles[state]
                won += chance * arrays.instant_wins[state]
                for taken in range(np.uint64(arrays.options_from[state]), np.uint64(ranking.taken_stop[state])):
                    onward[ranking.taken_nodes[taken]] += chance * ranking.taken_shares[taken]
                if layer.richest_on_banking:
                    for option in range(arrays.options_from[state], arrays.options_from[state + 1]):
                        onward[arrays.options[option, field.GAIN] * stride + states] += chance * ranking.richest[option]
                for number in range(arrays.lifts_from[state], arrays.lifts_from[state + 1]):
                    choice, best = arrays.lifts[number], ranking.best_beside_lift[number]
                    share, lift_worth = arrays.chances[choice], layer.straight[min(held_at, len(layer.straight) - 1)]
                    if best == NONE or lift_worth > ranking.worths[base + arrays.nodes[best]]:
                        evaluator.lifted[held_at] += chance * share
                        last_lifted = held_at
                    elif layer.richest_on_banking and banks[arrays.nodes[best]]:
                        gain = arrays.options[richest(arrays, choice, limits, total), field.GAIN]
                        onward[gain * stride + states] += chance * share
                    else:
                        onward[arrays.nodes[best]] += chance * share
        if stopped > _NEGLIGIBLE:
            banked[held_at] += stopped
            last_banked = held_at
        total += 1
    return farkled, won, last_banked + 1, NONE if total < stop_total else last_lifted + 1


@kernel
def _follow(evaluator: Evaluator, plans: PlanSet, layers: Layers, ends: TurnEnds) -> int:
    """Add to `ends`. Returns how many columns of `banked` are used, or NONE if a turn has no end."""
    arrays, columns = evaluator.ranking.arrays, 0
    for turn in range(len(layers.score)):
        start = arrays.starts[min(layers.spent[turn], len(arrays.starts) - 1)]
        evaluator.standing[start - 1], arrivals, layer = 1, 1, 0
        while arrivals:
            first = layers.score[turn, layer] - ends.lowest
            played = begin_layer(evaluator.ranking, plans, layers.plan[turn, layer], layers, turn, layer)
            banked, spending = ends.banked[turn, first:], ends.spending[turn]
            farkled, won, banks, arrivals = _follow_layer(evaluator, played, arrivals, banked, start, spending)
            if arrivals == NONE:
                return NONE
            columns, following = max(columns, first + banks), layers.plan[turn, layer + 1]
            for total in range(arrivals):
                chance, evaluator.lifted[total] = evaluator.lifted[total], 0
                if following == WINS:
                    won += chance
                elif following == TOO_RARE:  # as in `play_layers`
                    farkled += chance
                elif following == LEFT_OPEN:
                    ends.lifted[turn, min(total, ends.lifted.shape[1] - 1)] += chance
                else:
                    evaluator.standing[total * (arrays.states + 1) + arrays.after_lift - 1] = chance
            ends.farkled[turn, layer] = farkled
            ends.won[turn] += won
            if following < 0:
                break
            layer += 1
    return columns


class Follower:
    """Follows plans through turns. It holds working arrays, so one object serves one thread."""

    def __init__(self, graph: TurnGraph) -> None:
        nodes = len((ranking := ranking_for(graph)).worths)
        self.evaluator = Evaluator(ranking, np.zeros(nodes), np.zeros(MAX_TURN_STEPS), np.zeros(nodes * FIGURES))
        self._banked: Chances = np.zeros((0, 0))  # all 0 between calls; a row's later columns are never touched

    def follow(self, plans: PlanSet, layers: Layers, lifted_totals: int = 1, gains: int = 1) -> TurnEnds:
        """Follow some turns through their layers. The numbers are of the columns in `lifted` and in `spending`."""
        turns, lowest = len(layers.score), int(layers.score.min())
        most = int(layers.score.max()) - lowest + MAX_TURN_STEPS
        if turns > len(self._banked) or most > self._banked.shape[1]:
            self._banked = np.zeros(np.maximum(self._banked.shape, (turns, most)))
        lifted, spending = (
            np.zeros((turns, lifted_totals)),
            np.zeros((turns, len(self.evaluator.ranking.arrays.starts), gains)),
        )
        ends = TurnEnds(self._banked, lowest, np.zeros(layers.score.shape), np.zeros(turns), lifted, spending)
        columns = _follow(self.evaluator, plans, layers, ends)
        if columns == NONE:
            for array in (self.evaluator.standing, self.evaluator.lifted, self._banked):
                array[:] = 0
            raise FarkleError("under these rules a turn that is never banked has no practical end")
        banked = self._banked[:turns, :columns].copy()
        self._banked[:turns, :columns] = 0
        return ends._replace(banked=banked)
