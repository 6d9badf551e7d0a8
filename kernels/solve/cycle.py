"""Close one cycle from the outcomes of its turns, and store it. All the ways to solve a block's cycles share this.

With its choices fixed, a turn's chances are (those through banking) + p x (those after a farkle), so a cycle is a
small linear system. Within a cycle, `turn` r is the position in which player r moves, and chances are kept by player.
"""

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
def close_cycle(outcomes: Chances, chances: Chances) -> None:
    """Solve a cycle's linear system. Scaling to a sum of 1 avoids the cancellation in 1 - (all farkle)."""
    players = len(chances)
    for turn in range(players):
        total = 0.0
        for player in range(players):
            chance = 0.0
            for later in range(turn + players - 1, turn - 1, -1):
                outcome = outcomes[later - players if later >= players else later]
                chance = outcome[player] + outcome[players] * chance
            chances[turn, player] = chance
            total += chance
        for player in range(players):
            chances[turn, player] = chances[turn, player] / total if total > 0 else 1 / players


@kernel
def store_cycle(successors: SuccessorValues, cells: Integers, chances: Chances) -> None:
    """Store a cycle's chances, [turn, player], in the lines that later cycles will read."""
    players, (rotations, edge) = len(cells), successors.exits.shape[:2]
    for turn in range(players):
        player = following = 0 if turn == players - 1 else turn + 1
        entry = successors.chances[turn % rotations, flat_index(cells, following, players - 1, edge), cells[turn], 0]
        for seat in range(players):
            entry[seat] = chances[following, player]
            player = 0 if player == players - 1 else player + 1
