"""Follow plans forward through turns, to the exact chance of each way in which a turn can end."""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import plans as column
from farkle.kernels.evaluate.plans import Limits, Plan, PlanSet, plan_set
from farkle.kernels.evaluate.ranking import Ranking, judge_total, rank_options, ranking_for, richest
from farkle.kernels.evaluate.turn_set import LEFT_OPEN, TOO_RARE, WINS, Layers, turn_set
from farkle.kernels.game import MAX_TURN_STEPS, Seat, Situation, TurnGraph
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import NONE, ChoiceArrays, choice_arrays
from farkle.kernels.turn import Chances

_NEGLIGIBLE = 1e-16  # a chance of standing somewhere that is not followed further


class TurnEnds(NamedTuple):
    """The chance of each way in which some turns can end."""

    banked: Chances  # [turn, steps by which the mover's new score is above `lowest`]
    lowest: int  # the lowest score that any of the turns starts from, in steps
    farkled: Chances  # [turn, layer]
    won: Chances  # [turn]: on the spot
    lifted: Chances  # [turn, total]: of entering a layer that is LEFT_OPEN; the last total stands for higher ones


class WholeTurn(NamedTuple):
    """How one turn ends."""

    banked: Chances  # [steps that the mover's score gains]
    farkles: list[tuple[Seat, float]]  # for each layer, the mover's seat afterwards and the chance of that
    won: float


class _Flow(NamedTuple):
    """The chances of standing at each place in a turn. They are all 0 between turns."""

    nodes: Chances  # [node]
    lifted: Chances  # [total]: on entering the next layer


@subroutine
def limits_of(layers: Layers, plans: PlanSet, turn: int, layer: int) -> Limits:
    found = layers.limits[turn, layer, plans.plans[layers.plan[turn, layer], column.ROLLS_UNTIL_AHEAD]]
    return Limits(found[0], found[1], found[2], layers.bankable, found[3])


@subroutine
def _follow_layer(
    arrays: ChoiceArrays,
    ranking: Ranking,
    flow: _Flow,
    plans: PlanSet,
    plan: int,
    limits: Limits,
    arrivals: int,
    banked: Chances,
) -> tuple[float, float, int, int]:
    """Push forward the chances that stand at the first so many totals, and add those that are banked to `banked`.

    Returns the chances of a farkle and a win, and how many totals are banked and lifted. The last is NONE for a
    turn without end.
    """
    first_row, stop_row = plans.plans[plan, column.FIRST_ROW], plans.plans[plan, column.STOP_ROW]
    worth, bank, richest_on_banking = (
        plans.worth[first_row:stop_row],
        plans.bank[first_row:stop_row],
        plans.plans[plan, column.RICHEST_ON_BANKING] != 0,
    )
    states, stride = arrays.states, arrays.states + 1
    farkled = won = 0.0
    total, stop_total, last_banked, last_lifted = 0, arrivals, NONE, NONE
    for arrival in range(arrivals):
        judge_total(ranking, worth, bank, limits, arrival)
    for state in range(states):
        ranking.is_shared_out[state] = False
    while total < min(stop_total, MAX_TURN_STEPS):
        base, held_at = total * stride, min(total, limits.latest)
        onward, banks, stopped = flow.nodes[base:], ranking.banks[base:], 0.0
        for state in range(stride):
            place = np.uint64(state)  # unsigned indices need no wrapping
            chance, onward[place] = onward[place], 0
            if total > limits.to_hit:  # the roll had no legal hold
                farkled += chance
            elif state == states or banks[place]:
                stopped += chance
            elif chance > _NEGLIGIBLE:
                while stop_total <= total + arrays.largest_gain:
                    judge_total(ranking, worth, bank, limits, stop_total)
                    stop_total += 1
                rank_options(arrays, ranking, total, state, richest_on_banking, limits)
                farkled += chance * arrays.farkles[state]
                won += chance * arrays.instant_wins[state]
                for taken in range(np.uint64(arrays.options_from[state]), np.uint64(ranking.taken_stop[state])):
                    onward[ranking.taken_nodes[taken]] += chance * ranking.taken_shares[taken]
                if richest_on_banking:
                    for option in range(arrays.options_from[state], arrays.options_from[state + 1]):
                        onward[arrays.options[option, field.GAIN] * stride + states] += chance * ranking.richest[option]
                for number in range(arrays.lifts_from[state], arrays.lifts_from[state + 1]):
                    choice, best = arrays.lifts[number], ranking.best_beside_lift[number]
                    share, lift_worth = arrays.chances[choice], plans.straight[min(first_row + held_at, stop_row - 1)]
                    if best == NONE or lift_worth > ranking.worths[base + arrays.nodes[best]]:
                        flow.lifted[held_at] += chance * share
                        last_lifted = held_at
                    elif richest_on_banking and banks[arrays.nodes[best]]:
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
def _follow(arrays: ChoiceArrays, ranking: Ranking, flow: _Flow, plans: PlanSet, layers: Layers, ends: TurnEnds) -> int:
    """Add to `ends`. Returns how many columns of `banked` are used, or NONE if a turn has no end."""
    stride, columns = arrays.states + 1, 0
    for turn in range(len(layers.score)):
        flow.nodes[arrays.states - 1], arrivals, layer = 1, 1, 0
        while arrivals:
            first, limits = layers.score[turn, layer] - ends.lowest, limits_of(layers, plans, turn, layer)
            farkled, won, banks, arrivals = _follow_layer(
                arrays, ranking, flow, plans, layers.plan[turn, layer], limits, arrivals, ends.banked[turn, first:]
            )
            if arrivals == NONE:
                return NONE
            columns, following = max(columns, first + banks), layers.plan[turn, layer + 1]
            for total in range(arrivals):
                chance, flow.lifted[total] = flow.lifted[total], 0
                if following == WINS:
                    won += chance
                elif following == TOO_RARE:  # as in `play_layers`
                    farkled += chance
                elif following == LEFT_OPEN:
                    ends.lifted[turn, min(total, ends.lifted.shape[1] - 1)] += chance
                else:
                    flow.nodes[total * stride + arrays.after_lift - 1] = chance
            ends.farkled[turn, layer] = farkled
            ends.won[turn] += won
            if following < 0:
                break
            layer += 1
    return columns


class Follower:
    """Follows plans through turns. It holds working arrays, so one object serves one thread."""

    def __init__(self, graph: TurnGraph) -> None:
        self._arrays, self._ranking = choice_arrays(graph), ranking_for(graph)
        self._flow = _Flow(np.zeros(len(self._ranking.worths)), np.zeros(MAX_TURN_STEPS))
        self._banked: Chances = np.zeros((0, 0))  # all 0 between calls; a row's later columns are never touched

    def follow(self, plans: PlanSet, layers: Layers, lifted_totals: int = 1) -> TurnEnds:
        """Follow some turns through their layers."""
        turns, lowest = len(layers.score), int(layers.score.min())
        most = int(layers.score.max()) - lowest + MAX_TURN_STEPS
        if turns > len(self._banked) or most > self._banked.shape[1]:
            self._banked = np.zeros(np.maximum(self._banked.shape, (turns, most)))
        ends = TurnEnds(
            self._banked, lowest, np.zeros(layers.score.shape), np.zeros(turns), np.zeros((turns, lifted_totals))
        )
        columns = _follow(self._arrays, self._ranking, self._flow, plans, layers, ends)
        if columns == NONE:
            for array in (*self._flow, self._banked):
                array[:] = 0
            raise FarkleError("under these rules a turn that is never banked has no practical end")
        banked = self._banked[:turns, :columns].copy()
        self._banked[:turns, :columns] = 0
        return ends._replace(banked=banked)

    def whole_turn(self, layers: list[tuple[Plan, Situation]]) -> WholeTurn:
        """Follow one turn by each layer's plan. The list stops short of a layer whose score has won the game."""
        start, plans = layers[0][1], {situation.seats: plan for plan, situation in layers}
        turn = turn_set(start.rules, start.mover, [start.seats])
        ends = self.follow(plan_set([plans[position] for position in turn.positions]), turn.layers)
        farkles = zip(turn.after_farkle[0][: len(layers)], ends.farkled[0].tolist(), strict=False)
        return WholeTurn(ends.banked[0], list(farkles), float(ends.won[0]))
