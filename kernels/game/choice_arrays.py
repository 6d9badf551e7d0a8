"""Lay out `TurnGraph` as flat arrays, for the kernels that follow a plan or throw dice."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.merges import NO_ENTRY, Numbers, comparisons_of, members_of
from farkle.kernels.game.points import Steps
from farkle.kernels.game.turn_graph import TurnGraph

# The columns of `ChoiceArrays.options`
GAIN, ONWARD = range(2)

# The columns of `ChoiceArrays.choices`. From FIRST to STOP in `ChoiceArrays.members` are a choice's options.
# BEST is the entry with the best of them, or NONE.
KIND, BEST, FIRST, STOP = range(4)
ORDINARY, FARKLE, WINNING, WITH_LIFT = range(4)
NONE = -1

_SHORTCUTS = 2048  # for each state, in finding the choice that a random number stands for


class ChoiceArrays(NamedTuple):
    """Every state's options and choices. Entry state - 1 of a `*_from` array is where that state's part starts.

    A *node* is a place in a turn. Each total has one for each state, and then one for banking outright.
    An *entry* is as in `Comparisons`, but numbered among its own state's alone: first the options, then the pairs.
    """

    states: int  # how many there are
    bankable: NDArray[np.bool_]  # [state - 1]
    after_lift: int
    spent: NDArray[np.int32]  # [state - 1]: the uses that have been spent on the way from the start state
    turn_percents: NDArray[np.int32]  # [state - 1]: what the turn total counts on banking
    starts: NDArray[np.int32]  # [uses spent before the turn]: the state that it starts in; the last stands for more
    options: NDArray[np.int32]  # [option, column]; within a state they rise by gain, then by the next state
    nodes: NDArray[np.uint32]  # [option]: where it leads from a total of 0
    options_from: NDArray[np.int32]
    largest_gain: Steps
    choices: NDArray[np.int32]  # [choice, column]
    choices_from: NDArray[np.int32]
    chances: NDArray[np.float64]  # [choice]
    members: NDArray[np.int32]
    pairs: NDArray[np.uint32]  # [pair, 2]: earlier entries
    pairs_from: NDArray[np.int32]
    # A number from 0 to 1 stands for the state's first choice whose entry here is above it.
    running_chances: NDArray[np.float64]  # [choice]
    shortcuts: NDArray[np.int32]  # [state - 1, equal part of that range]: the choice that its start stands for
    farkles: NDArray[np.float64]  # [state - 1]
    instant_wins: NDArray[np.float64]  # [state - 1]
    lifts: NDArray[np.int32]  # the choices that lead to the next layer
    lifts_from: NDArray[np.int32]


def _starts(ascending: Numbers, count: int) -> NDArray[np.int32]:
    """Find where the run of each number below `count` starts, and where the last one stops."""
    return ascending.searchsorted(np.arange(count + 1)).astype(np.int32)


@cache
def choice_arrays(graph: TurnGraph) -> ChoiceArrays:
    members = members_of(graph)
    found = comparisons_of(graph, members)
    # A key is (state - 1) x `width` + an entry of `Comparisons`. An option has one for each state that offers it.
    width = len(found.richest) + 1
    option_keys, own = np.unique(members.state_index[members.choice] * width + members.option, return_inverse=True)
    keys = np.union1d(option_keys, found.state_index * width + np.arange(len(members.options), len(found.richest)))

    def renumbered(state_index: Numbers, entries: Numbers) -> Numbers:
        return keys.searchsorted(state_index * width + entries) - keys.searchsorted(state_index * width)

    options, pair_order = members.options[option_keys % width], found.state_index.argsort(kind="stable")
    has_none, members_from = found.best == NO_ENTRY, _starts(members.choice, len(found.best))
    kinds = np.select([members.wins, members.lifts, has_none], [WINNING, WITH_LIFT, FARKLE], ORDINARY)
    best = np.where(has_none, NONE, renumbered(members.state_index, found.best))
    choices_from = _starts(members.state_index, graph.size)
    running = [np.append(chances.cumsum()[:-1], 1) for chances in np.split(graph.chances, choices_from[1:-1])]
    shortcuts = np.array([chances.searchsorted(np.arange(_SHORTCUTS) / _SHORTCUTS, "right") for chances in running])
    by_state = [layer for layer in graph.layers for _ in range(layer.first, layer.size)]
    starts = {layer.uses: layer.size for layer in reversed(graph.layers)}  # an ordinary layer is the lowest of its uses
    return ChoiceArrays(
        states=graph.size,
        bankable=graph.bank_mask,
        after_lift=graph.after_lift,
        spent=np.array([graph.uses - layer.uses for layer in by_state], np.int32),
        turn_percents=np.array([layer.turn_percent for layer in by_state], np.int32),
        starts=np.array(list(starts.values()), np.int32),
        options=options.astype(np.int32),
        nodes=(options[:, GAIN] * (graph.size + 1) + options[:, ONWARD] - 1).astype(np.uint32),
        largest_gain=graph.largest_gain,
        options_from=_starts(option_keys // width, graph.size),
        choices=np.column_stack([kinds, best, members_from[:-1], members_from[1:]]).astype(np.int32),
        choices_from=choices_from,
        chances=graph.chances,
        members=own.astype(np.int32),
        pairs=renumbered(found.state_index[:, None], found.pairs)[pair_order].astype(np.uint32),
        pairs_from=_starts(found.state_index[pair_order], graph.size),
        running_chances=np.concatenate(running),
        shortcuts=(choices_from[:-1, None] + shortcuts).astype(np.int32),
        farkles=np.array(list(map(graph.farkle_chance, graph.every))),
        instant_wins=np.array(list(map(graph.win_chance, graph.every))),
        lifts=np.flatnonzero(members.lifts).astype(np.int32),
        lifts_from=_starts(members.state_index[members.lifts], graph.size),
    )
