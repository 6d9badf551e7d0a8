"""Feed turns to the pass of `forward`, which needs nothing but the mover's own chances."""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import call_pass, subroutine
from farkle.kernels.turn.lanes import BASE, EARLIEST, LATEST, PassConstants, SuccessorValues, first_sure_bank
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored


class OwnLanes(NamedTuple):
    """The arrays on which the pass runs, with a lane for each turn. Most are described in `passes` and `forward`."""

    address: int  # of the pass
    constants: PassConstants
    # The caller fills these four:
    turns: Integers  # [lane]: the line, the mover's cell and the mover's farkle count
    farkle: Stored  # [lane]
    highest: Chances  # [lane]: the most that the horizon is to allow for `farkle` to be
    enough: Stored  # [lane]

    bank: Stored  # [total, lane]
    flat_bank: Stored  # the same memory
    value: Stored  # [total, hand - 1, lane]
    flow: Stored  # [total, hand, lane]
    ends: Stored  # [total, lane]
    won: Stored  # [lane]


def own_lanes_for(address: int, lanes: int, successors: SuccessorValues, constants: PassConstants) -> OwnLanes:
    (totals, hands), dtype = constants.needed.shape, successors.chances.dtype
    bank = np.zeros((totals, lanes), dtype)
    return OwnLanes(
        address=address,
        constants=constants,
        turns=np.zeros((lanes, 3), np.int64),
        farkle=np.zeros(lanes, dtype),
        highest=np.zeros(lanes),
        enough=np.zeros(lanes, dtype),
        bank=bank,
        flat_bank=bank.reshape(-1),
        value=np.zeros((totals, hands, lanes), dtype),
        flow=np.zeros((totals, hands + 1, lanes), dtype),
        ends=np.zeros_like(bank),
        won=np.zeros(lanes, dtype),
    )


@subroutine
def _fill_bank(successors: SuccessorValues, rotation: int, lanes: OwnLanes, totals: int) -> None:
    bank = lanes.bank
    for lane in range(np.uint64(len(lanes.turns))):  # unsigned indices need no wrapping
        turn = lanes.turns[lane]
        line, link = successors.chances[rotation, turn[0]], successors.exits[rotation, turn[1], turn[2], 0]
        base, earliest, mover = link[BASE], link[EARLIEST], np.uint64(line.shape[2] - 1)
        last_row = min(successors.last_row[rotation], base + link[LATEST])
        at_last_row = max(min(totals, last_row - base), earliest)
        for total in range(np.uint64(earliest)):
            bank[total, lane] = FORBIDDEN
        for total in range(np.uint64(earliest), np.uint64(at_last_row)):
            bank[total, lane] = line[np.uint64(base) + total, 0, mover]
        last = line[last_row, 0, mover]
        for total in range(np.uint64(at_last_row), np.uint64(totals)):
            bank[total, lane] = last


@subroutine
def _rising_from(lanes: OwnLanes, totals: int) -> int:
    """Find the total from which every mover's chance on banking only rises. A turn sees only those above its own."""
    flat, width, last_fall = lanes.flat_bank, np.uint64(len(lanes.turns)), np.uint32(0)
    for place in range(width, np.uint64(totals) * width):  # in a form that the compiler turns into vector code
        last_fall = max(last_fall, np.uint32(place) if flat[place] < flat[place - width] else np.uint32(0))
    return max(int(np.int64(last_fall // width)) - 1, 0)


@subroutine
def play_own_turns(successors: SuccessorValues, rotation: int, lanes: OwnLanes) -> int:
    """Run the pass on the turns in the lanes. Returns how many totals `ends` has, if the pass went forward; else 0."""
    constants, top = lanes.constants, 0
    for lane in range(len(lanes.turns)):
        top = max(top, first_sure_bank(successors, rotation, lanes.turns[lane], 0, lanes.highest[lane], constants))
    totals = top + constants.largest_gain
    _fill_bank(successors, rotation, lanes, totals)
    backward = (lanes.bank, lanes.bank, lanes.farkle, constants.needed, lanes.value)  # nothing is secured
    forward = (lanes.enough, lanes.flow, lanes.ends, lanes.won)
    call_pass(lanes.address, (top, _rising_from(lanes, totals)), backward + forward)
    went_forward = False
    for lane in range(len(lanes.turns)):
        went_forward |= best_chance(lanes, lane) > lanes.enough[lane]
    return totals if went_forward else 0


@subroutine
def best_chance(lanes: OwnLanes, lane: int) -> float:
    """Read the mover's chance at the start of the turn, after a pass."""
    return float(lanes.value[0, -1, lane])
