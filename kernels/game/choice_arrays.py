"""Lay out `TurnGraph` as flat arrays, for the kernels that follow a plan or throw dice."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.explore import LIFTED, WON, Choice
from farkle.kernels.game.merges import merges_of
from farkle.kernels.game.rules import Steps
from farkle.kernels.game.turn_graph import TurnGraph

# The columns of `ChoiceArrays.options`
GAIN, ONWARD = range(2)

# The columns of `ChoiceArrays.choices`. From FIRST to STOP in `ChoiceArrays.members` are a choice's options.
# BEST is its entry in the state's `Merges`, or NONE.
KIND, BEST, FIRST, STOP = range(4)
ORDINARY, FARKLE, WINNING, WITH_LIFT = range(4)
NONE = -1

_SHORTCUTS = 2048  # for each state, in finding the choice that a random number stands for


class ChoiceArrays(NamedTuple):
    """Every state's options and choices. Entry state - 1 of a `*_from` array is where that state's part starts.

    A *node* is a place in a turn. Each total has one for each state, and then one for banking outright.
    """

    states: int  # how many there are
    bankable: NDArray[np.bool_]  # [state - 1]
    after_lift: int
    options: NDArray[np.int32]  # [option, column]; within a state they rise by gain, then by the next state
    nodes: NDArray[np.uint32]  # [option]: where it leads from a total of 0
    options_from: NDArray[np.int32]
    largest_gain: Steps
    choices: NDArray[np.int32]  # [choice, column]
    choices_from: NDArray[np.int32]
    chances: NDArray[np.float64]  # [choice]
    members: NDArray[np.int32]
    pairs: NDArray[np.uint32]  # [pair, 2], as in `Merges`
    pairs_from: NDArray[np.int32]
    # A number from 0 to 1 stands for the state's first choice whose entry here is above it.
    running_chances: NDArray[np.float64]  # [choice]
    shortcuts: NDArray[np.int32]  # [state - 1, equal part of that range]: the choice that its start stands for
    farkles: NDArray[np.float64]  # [state - 1]
    instant_wins: NDArray[np.float64]  # [state - 1]
    lifts: NDArray[np.int32]  # the choices that lead to the next layer
    lifts_from: NDArray[np.int32]


def _kind(choice: Choice) -> int:
    onwards = {onward for _, onward in choice}
    if WON in onwards:
        return WINNING
    if LIFTED in onwards:
        return WITH_LIFT
    return ORDINARY if choice else FARKLE


@cache
def choice_arrays(graph: TurnGraph) -> ChoiceArrays:
    options: list[tuple[int, int]] = []
    pairs: list[tuple[int, int]] = []
    rows: list[tuple[int, ...]] = []
    members: list[int] = []
    options_from, pairs_from, choices_from, chances, running_chances, shortcuts = [0], [0], [0], [], [], []
    for state in graph.every:
        merges = merges_of(graph, state)
        number = {option: place for place, option in enumerate(merges.options, len(options))}
        options += merges.options
        pairs += merges.pairs
        for (choice, _), best in zip(graph.choices(state), merges.best, strict=True):
            first = len(members)
            members += [number[option] for option in choice if option in number]
            rows.append((_kind(choice), NONE if best is None else best, first, len(members)))
        chances.append(np.array([ways for _, ways in graph.choices(state)]) / graph.throws(state))
        running_chances.append(np.append(chances[-1].cumsum()[:-1], 1))
        starts = np.arange(_SHORTCUTS) / _SHORTCUTS
        shortcuts.append(choices_from[-1] + running_chances[-1].searchsorted(starts, "right"))
        options_from.append(len(options))
        pairs_from.append(len(pairs))
        choices_from.append(len(rows))
    lifts = np.array([number for number, row in enumerate(rows) if row[KIND] == WITH_LIFT], np.int32)
    return ChoiceArrays(
        states=graph.size,
        bankable=graph.bank_mask,
        after_lift=graph.after_lift,
        options=np.array(options, np.int32).reshape(-1, 2),
        nodes=np.array([gain * (graph.size + 1) + onward - 1 for gain, onward in options], np.uint32),
        largest_gain=graph.largest_gain,
        options_from=np.array(options_from, np.int32),
        choices=np.array(rows, np.int32),
        choices_from=np.array(choices_from, np.int32),
        chances=np.concatenate(chances),
        members=np.array(members, np.int32),
        pairs=np.array(pairs, np.uint32).reshape(-1, 2),
        pairs_from=np.array(pairs_from, np.int32),
        running_chances=np.concatenate(running_chances),
        shortcuts=np.array(shortcuts, np.int32),
        farkles=np.array(list(map(graph.farkle_chance, graph.every))),
        instant_wins=np.array(list(map(graph.win_chance, graph.every))),
        lifts=lifts,
        lifts_from=lifts.searchsorted(choices_from).astype(np.int32),
    )
