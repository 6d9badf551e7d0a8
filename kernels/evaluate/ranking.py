"""Rank a state's options by a plan, and work out in what share of the rolls each one is taken.

The kernels that go forward and backward through a turn share this. From one total to the next the ranking seldom
changes in a way that matters, so the shares are worked out again only when it does.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import subroutine
from farkle.kernels.evaluate import plans as column
from farkle.kernels.evaluate.plans import Limits, PlanSet
from farkle.kernels.evaluate.turn_set import Layers
from farkle.kernels.game import MAX_TURN_STEPS, TurnGraph
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import NONE, ChoiceArrays, choice_arrays
from farkle.kernels.turn import Chances

judge = subroutine(column.judge)
rank = subroutine(column.rank)

_BITS = 64
_BANKING = 1 << 30  # more than any node's number


class Layer(NamedTuple):
    """One layer of a turn, with its plan as in `Plan`."""

    worth: Chances
    bank: NDArray[np.bool_]
    straight: Chances
    offers: NDArray[np.bool_]
    richest_on_banking: bool
    limits: Limits


class Ranking(NamedTuple):
    """The working arrays, which serve one thread. A state's *places* are the same range of numbers as its options."""

    arrays: ChoiceArrays
    worths: Chances  # [node]
    banks: NDArray[np.bool_]  # [node]
    ties: NDArray[np.int32]  # [node]: what decides between equal worths, as one number
    offered: NDArray[np.uint64]  # [choice]: a bit for each of its options. Options 64 apart have the same bit.
    is_shared_out: NDArray[np.bool_]  # [state - 1]: whether its shares are this plan's
    # For each state, as they were at the last total at which it was rolled:
    order: NDArray[np.uint32]  # [place] -> an option's node at a total of 0, the worst first
    options: NDArray[np.uint32]  # [place] -> that option
    was_banked: NDArray[np.bool_]  # [option]
    beaten: NDArray[np.uint64]  # [option]: the bits of all the choices of which it is the best
    # The options that are taken, from the state's first place on. A roll that offers a lift is left out.
    taken_stop: NDArray[np.uint32]  # [state - 1]
    taken_nodes: NDArray[np.uint32]
    taken_shares: Chances
    richest: Chances  # [option]: the share of rolls in which it is banked in place of the best
    best_beside_lift: NDArray[np.int32]  # [choice that offers a lift]: its best other option, or NONE
    # Scratch for one state:
    best: NDArray[np.int32]  # [entry, as in `ChoiceArrays`]: the place of its best option
    shares: Chances  # [place]


def ranking_for(graph: TurnGraph) -> Ranking:
    arrays = choice_arrays(graph)
    nodes, options = (MAX_TURN_STEPS + arrays.largest_gain + 1) * (arrays.states + 1), len(arrays.options)
    sizes = arrays.choices[:, field.STOP] - arrays.choices[:, field.FIRST]
    offered, bits = np.zeros(len(sizes), np.uint64), np.uint64(1) << (arrays.members % _BITS).astype(np.uint64)
    np.bitwise_or.at(offered, np.arange(len(sizes)).repeat(sizes), bits)
    return Ranking(
        arrays=arrays,
        worths=np.zeros(nodes),
        banks=np.zeros(nodes, bool),
        ties=np.zeros(nodes, np.int32),
        offered=offered,
        is_shared_out=np.zeros(arrays.states, bool),
        order=arrays.nodes.copy(),
        options=np.arange(options, dtype=np.uint32),
        was_banked=np.zeros(options, bool),
        beaten=np.zeros(options, np.uint64),
        taken_stop=np.zeros(arrays.states, np.uint32),
        taken_nodes=np.zeros(options, np.uint32),
        taken_shares=np.zeros(options),
        richest=np.zeros(options),
        best_beside_lift=np.zeros(len(arrays.lifts), np.int32),
        best=np.zeros(options + len(arrays.pairs), np.int32),
        shares=np.zeros(options),
    )


@subroutine
def begin_layer(ranking: Ranking, plans: PlanSet, plan: int, layers: Layers, turn: int, layer: int) -> Layer:
    """Take up one layer of a turn with one of the plans, and forget the shares of the plan before."""
    for state in range(ranking.arrays.states):
        ranking.is_shared_out[state] = False
    own = plans.plans[plan]
    rows, richest_on_banking = slice(own[column.FIRST_ROW], own[column.STOP_ROW]), own[column.RICHEST_ON_BANKING] != 0
    found = layers.limits[turn, layer, own[column.ROLLS_UNTIL_AHEAD]]
    limits = Limits(found[0], found[1], found[2], layers.bankable, found[3])
    offers = plans.offers[own[column.FIRST_OFFER] : own[column.STOP_OFFER]]
    return Layer(plans.worth[rows], plans.bank[rows], plans.straight[rows], offers, richest_on_banking, limits)


@subroutine
def judge_total(ranking: Ranking, layer: Layer, total: int) -> None:
    """Fill in the nodes of one total."""
    states = ranking.arrays.states
    for state in range(states):
        node = total * (states + 1) + state
        found, banks = judge(layer.worth, layer.bank, layer.limits, total, state + 1)
        place = np.uint64(node)  # unsigned indices need no wrapping
        ranking.worths[place], ranking.banks[place], ranking.ties[place] = found, banks, node + banks * _BANKING


@subroutine
def _is_above(worth: float, tie: int, other_worth: float, other_tie: int) -> bool:
    """Compare two options as `rank` does."""
    return worth > other_worth or (tie > other_tie and worth == other_worth)


@subroutine
def rises_by_node(ranking: Ranking, total: int) -> bool:
    """Say whether each of a total's nodes ranks below the next, as when a plan simply takes the most points."""
    states, worths, ties, rises = ranking.arrays.states, ranking.worths, ranking.ties, True
    for state in range(states):
        node = total * (states + 1) + state
        following = node + (1 if state < states - 1 else 2)
        rises &= _is_above(worths[following], ties[following], worths[node], ties[node])
    return rises


@subroutine
def _sort(ranking: Ranking, base: int, first: int, stop: int) -> bool:
    """Sort a state's options at a total, and say whether the best option of some roll may have changed."""
    worths, ties, order, options = ranking.worths[base:], ranking.ties[base:], ranking.order, ranking.options
    overtaken, one = np.uint64(0), np.uint64(1)  # unsigned indices need no wrapping
    highest, highest_tie = -np.inf, -1
    for place in range(np.uint64(first), np.uint64(stop)):
        node = order[place]
        worth, tie = worths[node], ties[node]
        if _is_above(worth, tie, highest, highest_tie):
            highest, highest_tie = worth, tie
            continue
        option, moved_to = options[place], np.uint64(place)
        while moved_to > np.uint64(first):
            other = order[moved_to - one]
            if _is_above(worth, tie, worths[other], ties[other]):
                break
            overtaken |= ranking.beaten[option] >> (np.uint64(options[moved_to - one]) % np.uint64(_BITS))
            order[moved_to], options[moved_to] = other, options[moved_to - one]
            moved_to -= one
        order[moved_to], options[moved_to] = node, option
    return bool(overtaken & one)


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
def _share_out(ranking: Ranking, layer: Layer, total: int, state: int) -> None:
    """Work out how often each of a state's options is taken, from their order."""
    arrays, best, options, shares = ranking.arrays, ranking.best, ranking.options, ranking.shares
    choices, pairs, beaten = arrays.choices, arrays.pairs, ranking.beaten
    first, stop = np.uint64(arrays.options_from[state]), np.uint64(arrays.options_from[state + 1])
    entry = stop - first
    for place in range(first, stop):
        best[options[place] - first] = place
        shares[place] = ranking.richest[place] = 0
        beaten[place] = 0
    for pair in range(np.uint64(arrays.pairs_from[state]), np.uint64(arrays.pairs_from[state + 1])):
        best[entry] = max(best[pairs[pair, 0]], best[pairs[pair, 1]])
        entry += np.uint64(1)
    for choice in range(np.uint64(arrays.choices_from[state]), np.uint64(arrays.choices_from[state + 1])):
        if choices[choice, field.KIND] == field.ORDINARY:
            winner = np.uint64(best[np.uint64(choices[choice, field.BEST])])
            beaten[options[winner]] |= ranking.offered[choice]
            if layer.richest_on_banking and ranking.was_banked[options[winner]]:
                ranking.richest[richest(arrays, choice, layer.limits, total)] += arrays.chances[choice]
            else:
                shares[winner] += arrays.chances[choice]
    for lift in range(arrays.lifts_from[state], arrays.lifts_from[state + 1]):
        ranking.best_beside_lift[lift] = NONE
        if choices[arrays.lifts[lift], field.BEST] != NONE:
            option = ranking.best_beside_lift[lift] = options[best[choices[arrays.lifts[lift], field.BEST]]]
            beaten[option] |= ranking.offered[arrays.lifts[lift]]
    taken = first
    for place in range(first, stop):
        if shares[place] > 0:
            ranking.taken_nodes[taken], ranking.taken_shares[taken] = ranking.order[place], shares[place]
            taken += np.uint64(1)
    ranking.taken_stop[state], ranking.is_shared_out[state] = taken, True


@subroutine
def rank_options(ranking: Ranking, layer: Layer, total: int, state: int) -> None:
    """Bring a state's shares up to date for a roll at this total. The nodes that it leads to must have been judged."""
    arrays = ranking.arrays
    base, first, stop = total * (arrays.states + 1), arrays.options_from[state], arrays.options_from[state + 1]
    changed = first < stop and _sort(ranking, base, first, stop)
    if layer.richest_on_banking:
        changed |= total + arrays.largest_gain >= layer.limits.to_hit  # where the richest legal hold changes
        banks = ranking.banks[base:]
        for option in range(np.uint64(first), np.uint64(stop)):
            changed |= banks[arrays.nodes[option]] != ranking.was_banked[option]
            ranking.was_banked[option] = banks[arrays.nodes[option]]
    if changed or not ranking.is_shared_out[state]:
        _share_out(ranking, layer, total, state)
