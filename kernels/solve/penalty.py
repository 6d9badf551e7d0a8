"""Sweep one block once, under a farkle penalty.

A farkle raises the mover's count, so within one set of scores the positions are played in falling
order of counts and each needs a single pass. Only a penalty leads backward; it reads the previous
sweep's value, which `SuccessorValues` holds until this sweep replaces it.

Between two players the other's chance is 1 minus the mover's. So in double precision, the cheaper pass of the
mover's own chance will do.
"""

from typing import NamedTuple

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.game import START
from farkle.kernels.turn import Chances, Integers
from farkle.kernels.turn.lanes import (
    Lanes,
    SuccessorValues,
    after_farkle,
    group_end,
    load_turns,
    own_chance,
    played,
    run_pass,
)

_LEAST_BY_SUBTRACTION = 1e-6  # a smaller chance would keep under ten digits, so it takes a full pass


class Order(NamedTuple):
    counts: Integers  # [step, player]: every set of farkle counts, the highest totals first
    # [cycle]: a newcomer's farkle changes no count, so a cycle is played once more for each newcomer
    repeats: Integers


@kernel
def sweep_cycles(
    successors: SuccessorValues,
    cycles: Integers,
    order: Order,
    full_passes: Integers,
    own_passes: Integers,
    lanes: Lanes,
    highest: Chances,
) -> None:
    """Play each of `cycles`, [cycle, player] -> cell, at every farkle count.

    The passes are addresses by rotation; `own_passes` is empty where they will not do. `highest` is scratch, [lane].
    """
    rotations, edge, farkle_counts = successors.exits.shape[:3]
    players, width = cycles.shape[1], len(highest)
    start = 0
    while start < len(cycles):
        stop = group_end(cycles, start, width)
        repeats = 0
        for cycle in range(start, stop):
            repeats = max(repeats, order.repeats[cycle])
        for step in range(len(order.counts) * repeats * players):
            counts, mover = order.counts[step // (repeats * players)], step % players
            rotation, before = mover % rotations, (mover + players - 1) % players
            for lane in range(width):
                cells, turn = cycles[min(start + lane, stop - 1)], lanes.turns[0, lane]
                turn[0] = _line(cells, counts, mover + 1, edge, farkle_counts)
                turn[1], turn[2] = cells[mover], counts[mover]
                highest[lane] = after_farkle(successors, rotation, turn, 0, 0)
            load_turns(successors, rotation, lanes, 0, highest, full_passes[rotation])
            own_is_enough = len(own_passes) > 0
            if own_is_enough:
                run_pass(own_passes[rotation], lanes, 0, ())
                for lane in range(width):
                    own_is_enough &= 1 - own_chance(lanes, lane) >= _LEAST_BY_SUBTRACTION
            if not own_is_enough:
                run_pass(full_passes[rotation], lanes, 0, ())
            for lane in range(stop - start):
                # A position is stored among the successors of the player whose turn leads to it.
                cells, home = cycles[start + lane], before % rotations
                line = successors.chances[home, _line(cells, counts, mover, edge, farkle_counts)]
                entry = line[successors.first_row[home] + cells[before], counts[before]]
                if own_is_enough:
                    entry[0], entry[1] = own_chance(lanes, lane), 1 - own_chance(lanes, lane)
                    continue
                for seat in range(players):
                    entry[seat] = played(lanes, 0, lane, 0, START, seat)
        start = stop


@subroutine
def _line(cells: Integers, counts: Integers, first: int, edge: int, farkle_counts: int) -> int:
    """The line of all players but one, from player `first` on."""
    line = 0
    for later in range(first, first + len(cells) - 1):
        player = later % len(cells)
        line = (line * edge + cells[player]) * farkle_counts + counts[player]
    return line
