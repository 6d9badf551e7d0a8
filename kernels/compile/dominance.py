"""Guess which holds are never the best of their roll, so that the looped pass can leave them out.

A hold is *dominated* by another of the same roll that gains more and leaves dice that are nearly as good. How many
steps make up for the worse dice is the *gap* between two states. It depends on the game, so it is only guessed here,
from a few sample turns. The guess comes with *checks*, which the pass makes on its own values at every total. Once
one fails, the pass weighs every hold again. A bad guess therefore costs time, and never changes a value.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.instructions import Instructions, instructions_for
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import NEVER, TurnGraph, least_risks
from farkle.kernels.game.merges import Members, Numbers, members_of

ROUNDING = 2e-15
"""The share by which a value may be more than another, and still pass a check that it is no more."""

Compiler = Callable[[PassSpec], Callable[..., None]]
"""Gives the function that runs a pass."""

_TOTALS = 80  # in a made-up turn, up to the target
_LANES = 8  # as in the solver's own pass, whose code then serves here too
# Each made-up turn has a curve and a jump. The chance on banking grows like exp(curve x total), so a curve above 0 is a
# player who is behind. The jump is the share of the chance that only reaching the target brings.
_MADE_UP_TURNS = [
    *[(0.15, 0), (0.1, 0.5), (0.04, 0), (0.04, 0.1), (0.02, 0.4), (0.02, 0.8), (0.01, 1)],
    *[(0.001, 0), (0.001, 0.2), (0.001, 0.6)],
    *[(-0.01, 0), (-0.02, 0.1), (-0.02, 0.4), (-0.05, 0.6), (-0.06, 0.02), (-0.15, 0.2)],
]
_STEPS_IN_A_USE = np.resize([0, 12], _LANES)  # [lane]: what a badge's use is taken to be worth, from nothing to much
_WIDEST_GAP = 2  # steps. Wider gaps differ too much from game to game, and would save only a few holds more.


class Shortcuts(NamedTuple):
    instructions: Instructions  # without the dominated holds
    # [check][worse state, better state, steps], ascending: at any total, the worse state must be worth no more than the
    # better one is so many steps higher. A state that a hold leads to is checked against itself, one step higher.
    checks: Numbers


@lru_cache(32)
def _made_up_values(graph: TurnGraph, compiler: Compiler) -> NDArray[np.float64]:
    """Play the sample turns. Returns the mover's chance: [turn, state - 1, total]."""
    run, totals = compiler(PassSpec(graph, 1, 8, _LANES, full=False, shortcuts=False)), _TOTALS + graph.largest_gain
    counted, lead = np.arange(totals)[:, None] * graph.turn_percent // 100, graph.uses * _STEPS_IN_A_USE
    found = np.ones((len(_MADE_UP_TURNS), graph.size, _TOTALS + 1))
    if graph.below:
        found[:, : graph.first] = _made_up_values(graph.below, compiler)
    for turns in (slice(first, first + _LANES) for first in range(0, len(found), _LANES)):
        curves, jumps = np.transpose(_MADE_UP_TURNS[turns])
        rising = np.expm1(curves * (np.minimum(counted, _TOTALS) + lead)) / np.expm1(curves * (_TOTALS + lead))
        bank, value = np.where(counted < _TOTALS, (1 - jumps) * rising, 1), np.ones((totals, graph.size, _LANES))
        value[: _TOTALS + 1], needed = found[turns].T, np.ones((_TOTALS, graph.size), bool)
        arrays = bank, bank, bank[0], np.full(_LANES, float(NEVER)), needed, value, value
        run(_TOTALS, _TOTALS, totals, *(array.ctypes.data for array in arrays))
        found[turns] = value[: _TOTALS + 1].T
    return found


def _gaps(values: NDArray[np.float64]) -> Numbers:
    """Find [better - 1, worse - 1]: the steps that are sure to make up for the difference, or NEVER."""
    states = values.shape[1]
    gaps = np.full((states, states), NEVER)
    for better in range(states):
        ahead = np.pad(values[:, better], ((0, 0), (0, _WIDEST_GAP)), mode="edge")[:, None] * (1 + ROUNDING)
        in_reach = np.arange(states)
        for gap in range(_WIDEST_GAP, -1, -1):
            in_reach = in_reach[(values[:, in_reach] <= ahead[..., gap : gap + values.shape[2]]).all(axis=(0, 2))]
            gaps[better, in_reach] = gap + 1 if gap else 0  # a real game often needs one step more
    return gaps


def _without_dominated(members: Members, gaps: Numbers, ranks: Numbers) -> tuple[Members, Numbers]:
    """Drop the dominated members. Also returns [worse - 1, better - 1]: the least gap that was relied on, or NEVER.

    In each round every choice keeps its richest open member, and drops those which that one dominates. `ranks` has
    each state's place from the best to the worst, to choose between members with the same gain.
    """
    gains, states = members.options[:, 0], members.options[:, 1] - 1
    place_of_option = np.lexsort((ranks[states], -gains)).argsort()
    still_open = np.argsort(members.choice * len(gains) + place_of_option[members.option])
    kept, relied_on = np.zeros(len(still_open), bool), np.full_like(gaps, NEVER)
    while len(still_open):
        is_first = np.diff(members.choice[still_open], prepend=-1) > 0
        kept[still_open[is_first]] = True
        option = members.option[still_open]
        first = option[is_first][is_first.cumsum() - 1]
        lead = gains[first] - gains[option]
        dropped = ~is_first & (lead >= gaps[states[first], states[option]])
        np.minimum.at(relied_on, (states[option[dropped]], states[first[dropped]]), lead[dropped])
        still_open = still_open[~is_first & ~dropped]
    return members.only(np.flatnonzero(kept)), relied_on


@lru_cache(32)
def shortcuts_of(graph: TurnGraph, compiler: Compiler) -> Shortcuts:
    """Guess the dominated holds in the last layer of a graph that has no limit."""
    values, members = _made_up_values(graph, compiler), members_of(graph.last_layer)
    ranks = np.argsort(-values.sum(axis=(0, 2)), kind="stable").argsort()
    after_holds = np.unique(members.options[members.options[:, 0] > 0, 1]) - 1
    gaps = np.full((graph.size, graph.size), NEVER)
    gaps[np.ix_(after_holds, after_holds)] = _gaps(values[:, after_holds])
    # From the pass's top on nothing is checked. There a state is worth the less, the larger its risk.
    gaps[np.greater.outer(least_risks(graph), least_risks(graph))] = NEVER
    members, relied_on = _without_dominated(members, gaps, ranks)
    relied_on[after_holds, after_holds] = 1  # with values that rise, a check of one gap holds for every wider one
    worse, better = np.nonzero(relied_on < NEVER)
    return Shortcuts(
        instructions_for(graph.last_layer, members), np.column_stack([worse + 1, better + 1, relied_on[worse, better]])
    )
