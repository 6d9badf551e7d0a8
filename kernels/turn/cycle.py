"""Close one cycle from the outcomes of its turns, and store it. `close_cycles` is its NumPy twin, for many cycles.

With its choices fixed, a turn's chances are (those through banking) + p x (those after a farkle), so a cycle is a
small linear system. Within a cycle, `turn` r is the position in which player r moves, and chances are kept by player.
"""

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.turn import Chances, Integers
from farkle.kernels.turn.lanes import SuccessorValues, flat_index


@subroutine
def period_of(cells: Integers, rotations: int) -> int:
    """Count the turns after which the cycle's position comes round again."""
    players = len(cells)
    for period in range(rotations, players, rotations):
        same = True
        for player in range(players):
            same &= cells[player] == cells[(player + period) % players]
        if same:
            return period
    return players


@subroutine
def close_cycle(outcomes: Chances, values: Chances) -> float:
    """Solve a cycle's linear system, and return the chance that somebody leaves it in one round.

    outcomes: [turn, value], and last the chance of a farkle. values: out, [turn, value]. The first values are the
    players' chances. Adding those up gives the chance of leaving without the cancellation in 1 - (all farkle).
    """
    players, count = values.shape
    leaves = 0.0
    for turn in range(players):
        leaves = 0.0
        for value in range(count):
            in_a_round = 0.0
            for later in range(turn + players - 1, turn - 1, -1):
                outcome = outcomes[later - players if later >= players else later]
                in_a_round = outcome[value] + outcome[count] * in_a_round
            values[turn, value] = in_a_round
            leaves += in_a_round if value < players else 0.0
        for value in range(count):
            values[turn, value] = values[turn, value] / leaves if leaves > 0 else 1 / players
    return leaves


def close_cycles(outcomes: Chances, players: int) -> Chances:
    """Solve cycles from their outcomes: [..., distinct turn, seat + 1] -> [..., distinct turn, seat], mover first."""
    chances = np.zeros_like(outcomes[..., :-1])
    for _ in range(players):
        chances = outcomes[..., :-1] + outcomes[..., -1:] * after_farkles(chances)
    leaves = chances.sum(axis=-1, keepdims=True)
    return np.asarray(np.divide(chances, leaves, out=np.full_like(chances, 1 / players), where=leaves > 0))


def after_farkles(chances: Chances) -> Chances:
    """Turn the result of `close_cycles` into the chances after each turn's farkle."""
    return np.roll(chances, (-1, 1), axis=(-2, -1))


def _store_cycle(successors: SuccessorValues, cells: Integers, chances: Chances) -> None:
    """Store a cycle's chances, [turn, player], in the lines that later cycles will read."""
    players, (rotations, edge) = len(cells), successors.exits.shape[:2]
    for turn in range(players):
        player = following = 0 if turn == players - 1 else turn + 1
        entry = successors.chances[turn % rotations, flat_index(cells, following, players - 1, edge), cells[turn], 0]
        for seat in range(players):
            entry[seat] = chances[following, player]
            player = 0 if player == players - 1 else player + 1


store_cycle, store_cycle_from_python = subroutine(_store_cycle), kernel(_store_cycle)
