"""Measure the luck of rolls: what a roll left each seat, with the mover's best move, less the mean over all rolls.

That mean is taken here, over the very values that the roll is judged by. So luck averages 0 whatever those values
are, and estimates serve as well as exact chances.
"""

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import ChoiceArrays, choice_arrays
from farkle.kernels.turn import Chances, Integers, first_totals
from farkle.kernels.turn.batch import Turns

# A turn's *nodes* are [total, column, seat]. There is a column for each state, and then these.
# In the column of a farkle, a row is the uses that have been spent in the turn.
_LIFTED, _FARKLED, _WON = -3, -2, -1


@subroutine
def _best_move(
    arrays: ChoiceArrays, nodes: Chances, limit: int, total: int, state: int, choice: int
) -> tuple[int, int]:
    """Find the node that the mover's best move from a choice leads to. The last total stands for all higher ones."""
    kind, last = arrays.choices[choice, field.KIND], len(nodes) - 1
    if kind == field.WINNING:
        return 0, _WON
    row, column, best = int(arrays.spent[state - 1]), _FARKLED, -np.inf
    if kind == field.WITH_LIFT:
        row, column = min(total, last), _LIFTED
        best = nodes[row, column, 0]
    for member in range(arrays.choices[choice, field.FIRST], arrays.choices[choice, field.STOP]):
        option = arrays.members[member]
        reached, onward = total + arrays.options[option, field.GAIN], arrays.options[option, field.ONWARD] - 1
        if reached <= limit and nodes[min(reached, last), onward, 0] >= best:
            row, column = min(reached, last), onward
            best = nodes[row, column, 0]
    return row, column


@kernel
def _add_luck(arrays: ChoiceArrays, nodes: Chances, limits: Integers, rolls: Integers, luck: Chances) -> None:
    for roll in range(len(rolls)):
        turn, total, state, rolled = rolls[roll, 0], rolls[roll, 1], rolls[roll, 2], rolls[roll, 3]
        for choice in range(arrays.choices_from[state - 1], arrays.choices_from[state]):
            row, column = _best_move(arrays, nodes[turn], limits[turn], total, state, choice)
            weight = (choice == rolled) - arrays.chances[choice]
            for seat in range(luck.shape[1]):
                luck[roll, seat] += weight * nodes[turn, row, column, seat]


def luck_of(turns: Turns, rolls: Integers) -> Chances:
    """Measure some rolls in these turns: [roll, seat], the mover first.

    rolls: [roll, (turn, total before the roll, state, choice in `ChoiceArrays`)]
    """
    graph, tops, (count, seats) = turns.graph, turns.tops(), turns.after_farkle.shape
    totals = 1 + min(rolls[:, 1].max() + graph.largest_gain, np.maximum(tops, turns.lengths).max()) + graph.uses
    nodes = np.empty((count, totals, graph.size + 3, seats))
    nodes[:, :, : graph.size] = turns.values(tops, totals)
    if graph.lift:
        nodes[:, :, _LIFTED] = first_totals(turns.lifted, totals)[:, :, 0]
    nodes[:, 0, _FARKLED], nodes[:, 0, _WON] = turns.after_farkle, np.eye(seats)[0]
    if turns.later_farkles is not None:
        nodes[:, : graph.uses + 1, _FARKLED] = turns.later_farkles
    luck = np.zeros((len(rolls), seats))
    _add_luck(choice_arrays(graph), nodes, np.ascontiguousarray(turns.limit), rolls, luck)
    return luck
