"""Follow a plan forward through one turn, to the exact chance of each way in which the turn can end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import plans
from farkle.kernels.evaluate.plans import Limits, Plan, limits_for
from farkle.kernels.game import MAX_TURN_STEPS, STEP, Seat, Situation, TurnGraph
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
    lifted: Chances  # [total in steps]: the turn goes on from there in the next layer
    farkled: float
    won: float  # on the spot


class Work(NamedTuple):
    """The working arrays for ranking a plan's options."""

    flow: Chances  # [node]: the chance of standing there; all 0 between turns
    worths: Chances  # [node]
    banks: NDArray[np.bool_]  # [node]
    banked: Chances  # [total]
    lifted: Chances  # [total]
    is_shared_out: NDArray[np.bool_]  # [state - 1]: whether its shares are this plan's
    # For each state, as they were at the last total at which it was rolled:
    order: NDArray[np.uint32]  # [place] -> an option's node at a total of 0, the worst first
    was_banked: NDArray[np.bool_]  # [place]
    best: NDArray[np.int32]  # [entry of `Merges`]: the place of its best option; for the last state shared out only
    best_beside_lift: NDArray[np.int32]  # the same for the choices with a lift, or NONE
    taken: Chances  # [place]: the share of rolls in which it is best, but for one with a lift
    richest: Chances  # [option]: likewise, where it is banked in place of the best
    places: NDArray[np.int32]  # [node at a total of 0]


def work_for(arrays: ChoiceArrays) -> Work:
    totals, options, stride = MAX_TURN_STEPS + arrays.largest_gain + 1, len(arrays.options), arrays.states + 1
    return Work(
        flow=np.zeros(totals * stride),
        worths=np.zeros(totals * stride),
        banks=np.zeros(totals * stride, bool),
        banked=np.zeros(totals),
        lifted=np.zeros(totals),
        is_shared_out=np.zeros(arrays.states, bool),
        order=arrays.nodes.copy(),
        was_banked=np.zeros(options, bool),
        best=np.full(options + len(arrays.pairs) + 1, NONE, np.int32),
        best_beside_lift=np.zeros(len(arrays.lifts), np.int32),
        taken=np.zeros(options),
        richest=np.zeros(options),
        places=np.zeros((arrays.largest_gain + 1) * stride, np.int32),
    )


@subroutine
def ranked_anew(work: Work, base: int, first: int, stop: int) -> bool:
    """Sort a state's options at a total, and say whether anything changed. From one total to the next, little does."""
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
        reached, onward = total + arrays.options[option, field.GAIN], arrays.options[option, field.ONWARD]
        if reached == limits.to_hit or (reached < limits.to_hit and limits.bankable[onward - 1]):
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
    arrays: ChoiceArrays, work: Work, total: int, state: int, richest_on_banking: bool, limits: Limits
) -> None:
    """Work out how often each of a state's options is taken, from their order."""
    choices, nodes, pairs, places, best = arrays.choices, arrays.nodes, arrays.pairs, work.places, work.best
    base, entry = total * (arrays.states + 1), np.uint64(0)
    for place in range(np.uint64(arrays.options_from[state]), np.uint64(arrays.options_from[state + 1])):
        places[work.order[place]], work.was_banked[place] = place, work.banks[base + work.order[place]]
        work.taken[place] = work.richest[place] = 0
    for option in range(np.uint64(arrays.options_from[state]), np.uint64(arrays.options_from[state + 1])):
        best[entry] = places[nodes[option]]
        entry += np.uint64(1)
    for pair in range(np.uint64(arrays.pairs_from[state]), np.uint64(arrays.pairs_from[state + 1])):
        best[entry] = max(best[pairs[pair, 0]], best[pairs[pair, 1]])
        entry += np.uint64(1)
    for choice in range(np.uint64(arrays.choices_from[state]), np.uint64(arrays.choices_from[state + 1])):
        if choices[choice, field.KIND] == field.ORDINARY:
            _take(arrays, work, choice, best[np.uint64(choices[choice, field.BEST])], richest_on_banking, limits, total)
    for number in range(arrays.lifts_from[state], arrays.lifts_from[state + 1]):  # the last entry of `best` is NONE
        work.best_beside_lift[number] = best[choices[arrays.lifts[number], field.BEST]]


@kernel
def _follow(
    arrays: ChoiceArrays,
    work: Work,
    worth: Chances,
    bank: NDArray[np.bool_],
    lift_worths: Chances,
    richest_on_banking: bool,
    limits: Limits,
    arrivals: Chances,
    first_state: int,
) -> tuple[float, float, int, int]:
    """Push the chances forward. Returns those of a farkle and a win, and how many totals are banked and lifted."""
    flow, order, taken = work.flow, work.order, work.taken
    states, stride = arrays.states, arrays.states + 1
    for total in range(len(arrivals)):
        flow[total * stride + first_state - 1] = arrivals[total]
    farkled = won = 0.0
    total, judged, stop_total, last_banked, last_lifted = 0, 0, len(arrivals), NONE, NONE
    work.is_shared_out[:] = False
    while total < min(stop_total, MAX_TURN_STEPS):
        base, held_at = total * stride, min(total, limits.latest)
        while judged <= total + arrays.largest_gain:
            for state in range(states):
                node = judged * stride + state
                work.worths[node], work.banks[node] = judge(worth, bank, limits, judged, state + 1)
            judged += 1
        for state in range(states + 1):
            chance, flow[base + state] = flow[base + state], 0
            if chance <= _NEGLIGIBLE:
                continue
            if total > limits.to_hit:  # the roll had no legal hold
                farkled += chance
                continue
            if state == states or work.banks[base + state]:
                work.banked[held_at] += chance
                last_banked = held_at
                continue
            first, stop = arrays.options_from[state], arrays.options_from[state + 1]
            near_target = total + arrays.largest_gain >= limits.to_hit  # where the richest legal hold changes
            if ranked_anew(work, base, first, stop) or near_target or not work.is_shared_out[state]:
                share_out(arrays, work, total, state, richest_on_banking, limits)
                work.is_shared_out[state] = True
            farkled += chance * arrays.farkles[state]
            won += chance * arrays.instant_wins[state]
            for number in range(arrays.lifts_from[state], arrays.lifts_from[state + 1]):
                choice, best = arrays.lifts[number], work.best_beside_lift[number]
                if best == NONE or lift_worths[min(held_at, len(lift_worths) - 1)] > work.worths[base + order[best]]:
                    work.lifted[held_at] += chance * arrays.chances[choice]
                    last_lifted = held_at
                else:
                    _take(arrays, work, choice, best, richest_on_banking, limits, total)
                    work.is_shared_out[state] = False
            onward, stop_total = flow[base:], max(stop_total, total + arrays.largest_gain + 1)
            for place in range(np.uint64(first), np.uint64(stop)):
                onward[order[place]] += chance * taken[place]
            if richest_on_banking:
                for option in range(first, stop):
                    onward[arrays.options[option, field.GAIN] * stride + states] += chance * work.richest[option]
        total += 1
    return farkled, won, last_banked + 1, NONE if total < stop_total else last_lifted + 1


class WholeTurn(NamedTuple):
    """How a turn ends, through all its layers."""

    banked: Chances  # [steps that the mover's score gains]
    farkles: list[tuple[Seat, float]]  # for each layer, the mover's seat afterwards and the chance of that
    won: float


class Follower:
    """Follows plans through turns. It holds working arrays, so one object serves one thread."""

    def __init__(self, graph: TurnGraph) -> None:
        self._graph, self._arrays = graph, choice_arrays(graph)
        self._work = work_for(self._arrays)

    def follow(self, plan: Plan, limits: Limits, arrivals: Chances | None = None) -> TurnEnds:
        """Follow a plan through one layer: the first, or one that is entered with these chances, [total]."""
        work, graph = self._work, self._graph
        worths = plan.lift_worths() if graph.lift else _START
        entry = (_START, graph.size) if arrivals is None else (arrivals, graph.after_lift)
        farkled, won, banked, lifted = _follow(
            self._arrays, work, plan.worth, plan.bank, worths, plan.richest_on_banking, limits, *entry
        )
        if lifted == NONE:
            raise FarkleError("under these rules a turn that is never banked has no practical end")
        ends = TurnEnds(work.banked[:banked].copy(), work.lifted[:lifted].copy(), farkled, won)
        work.banked[:banked] = work.lifted[:lifted] = 0
        return ends

    def whole_turn(self, layers: list[tuple[Plan, Situation]]) -> WholeTurn:
        """Follow each layer by its plan. The list stops short of a layer whose score has won the game."""
        followed, farkles, arrivals = list[TurnEnds](), [], None
        for plan, situation in layers:
            ends = self.follow(plan, limits_for(plan, situation, after_lift=bool(followed)), arrivals)
            followed.append(ends)
            farkles.append((situation.seats[0].after_farkle(situation.rules), ends.farkled))
            arrivals = ends.lifted
        if not self._graph.lift:
            return WholeTurn(ends.banked, farkles, ends.won)
        lifts = [(each.seats[0].score - layers[0][1].seats[0].score) // STEP for _, each in layers]
        banked = np.zeros(lifts[-1] + max(len(each.banked) for each in followed))
        for lift, each in zip(lifts, followed, strict=True):
            banked[lift : lift + len(each.banked)] += each.banked
        won, once_more = sum(each.won for each in followed), float(ends.lifted.sum())
        if situation.ending.wins_at_once(situation.seats[0].lifted(situation.rules).score):
            return WholeTurn(banked, farkles, won + once_more)
        farkles[-1] = farkles[-1][0], ends.farkled + once_more  # as in `play_layers`
        return WholeTurn(banked, farkles, won)
