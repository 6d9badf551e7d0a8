"""Keep the policies of a block's latest positions, and weigh one against a position's line.

With its choices fixed, a turn is only a chance of banking each total, of winning on the spot and of a farkle. That is
how a *policy* is kept here, so what it gives each seat against other opponents is one dot product.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import call_pass, subroutine
from farkle.kernels.compile.weigh import WEIGHED_AT_ONCE
from farkle.kernels.turn import Chances, Integers, Stored
from farkle.kernels.turn.lanes import BASE, EARLIEST, LATEST, LIMIT, Lanes, SuccessorValues

NO_POLICY = -1

_HEIGHT, _NEXT_SLOT = range(2)


class Forward(NamedTuple):
    """The pass of `forward`, with the arrays that it adds. Those are described there."""

    address: int
    enough: Stored
    flow: Stored
    ends: Stored
    won: Stored


def forward_for(address: int, lanes: Lanes) -> Forward:
    (totals, states), width, dtype = lanes.constants.needed.shape, len(lanes.steering), lanes.bank.dtype
    return Forward(address, *(np.zeros((*shape, width), dtype) for shape in ((), (totals, states + 1), (totals,), ())))


class Policies(NamedTuple):
    """A pool of policies, one to a slot. A cycle's *height* is the sum of its cells; the sweep works downward."""

    banked: Stored  # [slot, row - the first that a bank can lead to]
    rows: Integers  # [slot]: how many of those are used
    farkled: Chances  # [slot]
    won: Chances  # [slot]
    used_at: Integers  # [slot]: the lowest height at which a position has it
    of_position: NDArray[np.int32]  # [rotation, the cells of each player]: a slot, or NO_POLICY
    search: Integers  # the height for which a slot was last taken, and the next slot to try for it
    weigh: int  # the address of that function
    sums: Stored  # [seat]: its result


def policies_for(successors: SuccessorValues, cycles: Integers, weigh: int) -> Policies:
    """Allocate a pool for a work list, [cycle, player] -> cell. Only two heights are in use at one time."""
    players, (rotations, edge), dtype = cycles.shape[1], successors.exits.shape[:2], successors.chances.dtype
    slots = 2 * players * int(np.bincount(cycles.sum(axis=1)).max())
    return Policies(
        banked=np.empty((slots, successors.chances.shape[2]), dtype),
        rows=np.zeros(slots, np.int64),
        farkled=np.zeros(slots),
        won=np.zeros(slots),
        used_at=np.full(slots, players * edge + 1),
        of_position=np.full((rotations, edge**players), NO_POLICY, np.int32),
        search=np.full(2, -1),
        weigh=weigh,
        sums=np.zeros(players, dtype),
    )


@subroutine
def free_slot(policies: Policies, height: int) -> int:
    """Take a slot that no position at this height or the one above has. Low slots come first, to spare memory."""
    slot = policies.search[_NEXT_SLOT] if height == policies.search[_HEIGHT] else 0
    while policies.used_at[slot] <= height + 1:
        slot += 1
    policies.used_at[slot], policies.search[_HEIGHT], policies.search[_NEXT_SLOT] = height, height, slot + 1
    return int(slot)


@subroutine
def _rows_banked_to(successors: SuccessorValues, rotation: int, cell: int) -> tuple[int, int]:
    """Find the first and the last row that a mover's bank can lead to."""
    link = successors.exits[rotation, cell, 0, 0]
    last = min(successors.last_row[rotation], link[BASE] + link[LATEST])
    return min(link[BASE] + link[EARLIEST], last), last


@subroutine
def record_policy(
    policies: Policies,
    slot: int,
    successors: SuccessorValues,
    rotation: int,
    cell: int,
    forward: Forward,
    lane: int,
    totals: int,
) -> None:
    """Keep the choices that a pass has followed forward in one lane."""
    ends, banked, link = forward.ends, policies.banked[slot], successors.exits[rotation, cell, 0, 0]
    first, stop = link[EARLIEST], min(totals, link[LIMIT] + 1)  # to stop past the limit is to farkle
    while stop > first and ends[stop - 1, lane] == 0:
        stop -= 1
    first_row, last_row = _rows_banked_to(successors, rotation, cell)
    rows = policies.rows[slot] = min(stop - first, last_row - first_row + 1)
    past_last_row = 0.0
    for total in range(first + rows, stop):
        past_last_row += ends[total, lane]
    in_all = past_last_row
    for row in range(np.uint64(rows)):
        banked[row] = ends[np.uint64(first) + row, np.uint64(lane)]
        in_all += banked[row]
    if past_last_row:
        banked[rows - 1] += past_last_row
    policies.won[slot] = forward.won[lane]
    policies.farkled[slot] = max(1 - in_all - forward.won[lane], 0.0)


@subroutine
def weigh_policy(
    policies: Policies, slot: int, successors: SuccessorValues, rotation: int, line: int, cell: int, outcome: Chances
) -> None:
    """Fill in what a policy gives each seat without a farkle, the mover's last, and after those a farkle's chance."""
    banked, rows, seats = policies.banked[slot], policies.rows[slot], len(policies.sums)
    chances = successors.chances[rotation, line, _rows_banked_to(successors, rotation, cell)[0] :]
    in_vectors = rows - rows % WEIGHED_AT_ONCE
    call_pass(policies.weigh, (in_vectors,), (banked, chances, policies.sums))
    for seat in range(np.uint64(seats)):
        chance = float(policies.sums[seat])
        for row in range(np.uint64(in_vectors), np.uint64(rows)):
            chance += banked[row] * chances[row, 0, seat]
        outcome[seat] = chance
    outcome[seats - 1] += policies.won[slot]
    outcome[seats] = policies.farkled[slot]
