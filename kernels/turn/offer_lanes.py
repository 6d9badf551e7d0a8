"""Put the offers of a two-player block into the lanes' banks, and take the mover's own from the pass.

Besides its chances, a position under piggybacking stores its *offers*: the mover's chance on rolling at each turn
total and state that the other player can have banked. The total is given by the score that they banked it from.
Each subroutine does nothing if it is given None for the offers, and numba then compiles none of it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import subroutine
from farkle.kernels.game import STEP, Lattice, Rotation, ending_of, to_steps, turn_graph
from farkle.kernels.turn.offers import last_turn_offers, last_turn_place, totals_that_differ
from farkle.kernels.turn.values import Chances, Integers, Stored

ReadOffers = Callable[[int, tuple[slice, ...]], Stored]
"""From the mover's seat and a region of [mover's score, other's score, other's score before], gives [..., state]."""

_MOVER, _OTHER, _AHEAD = range(3)

_last_turn_place = subroutine(last_turn_place)


class Offers(NamedTuple):
    """The offers that a block's turns make and receive. An *index* is a score's place on the lattice's axis.

    The pairs are by rotation. A block with one rotation has it twice, so that one kernel serves all blocks.
    """

    ahead: tuple[Stored, Stored]  # [other's cell, mover's new index - the first, mover's cell, state - 1]
    received: tuple[Stored, Stored]  # out, [mover's cell, other's cell, the other's index before, state - 1]
    first: Integers  # [rotation]: the indices of the mover's cell 0 and the other's, and the first in `ahead`
    has_last_turn: NDArray[np.bool_]  # [rotation]: whether the other plays again once the mover reaches the target
    last_turn: Chances  # [0 if the leader is at the cap, else 1]: `last_turn_offers`
    steps: Integers  # [index]: the score
    may_take: NDArray[np.bool_]  # [index]
    target: int  # this and the rest are in steps
    cap: int
    rows_past_target: int
    least_totals: int  # whose offers can differ, whatever the mover's score
    further: int  # the totals that a pass covers past the last change in any bank's value


def offers_of(
    lattice: Lattice, rotations: list[Rotation], read: ReadOffers, past_target: int, further: int, *, is_solved: bool
) -> Offers:
    """Read the offers that some rotations' banks make. Unless the block is solved, its own are found on the way."""
    rules, graph, ending = lattice.rules, turn_graph(lattice.rules), ending_of(lattice.rules)
    ahead, received, first = [], [], []
    for mover, block in rotations:
        own, other = lattice.spans(block)
        first.append((own.start, other.start, own.start if is_solved else own.stop))
        ahead.append(read((mover + 1) % lattice.movers, (other, slice(first[-1][_AHEAD], None), own)))
        shape = own.stop - own.start, other.stop - other.start, other.stop, graph.size
        received.append(np.zeros(shape, ahead[-1].dtype))
    last_turn = np.zeros((2, 1, graph.size))
    if ending.has_final_round:
        last_turn = np.array([last_turn_offers(graph, can_pass) for can_pass in (False, True)])
    return Offers(
        ahead=(ahead[0], ahead[-1]),
        received=(received[0], received[-1]),
        first=np.array(first),
        has_last_turn=np.array([ending.final_turns(2, mover) > 0 for mover, _ in rotations]),
        last_turn=last_turn,
        steps=lattice.scores // STEP,
        may_take=np.array([lattice.seat_at(index).may_piggyback(rules) for index in range(lattice.size)]),
        target=to_steps(rules.target),
        cap=to_steps(rules.cap),
        rows_past_target=past_target,
        least_totals=totals_that_differ(rules, 0),
        further=further,
    )


@subroutine
def has_offers(offers: Offers | None) -> bool:
    return offers is not None


@subroutine
def offer_totals(offers: Offers | None, rotation: int, cell: int) -> int:
    """Count the totals over which the value of a mover's bank can change. The last stands for all higher ones."""
    if offers is None:
        return 0
    to_target = offers.target - offers.steps[offers.first[rotation, _MOVER] + cell]
    return int(max(to_target + offers.rows_past_target, offers.least_totals))


@subroutine
def _spread(bank: Stored, total: int, lane: int, offered: Stored, is_open: bool) -> None:
    """Give a total a column for each state, in which the other takes the offer or starts afresh, as is best."""
    first, place = np.uint64(total * len(offered)), np.uint64(lane)  # unsigned indices need no wrapping
    for seat in range(len(bank)):
        afresh = bank[seat, total, place]
        for state in range(np.uint64(len(offered))):
            taken = offered[state] if is_open else 0.0
            bank[seat, first + state, place] = max(afresh, taken) if seat else min(afresh, 1 - taken)


@subroutine
def _spread_lane(offers: Offers, rotation: int, turn: Integers, bank: Stored, lane: int, totals: int) -> None:
    """Spread one lane's totals in place. They go from the highest down, so that none is overwritten unread."""
    line, cell, first, steps = turn[0], turn[1], offers.first[rotation], offers.steps
    mover, other, last = first[_MOVER] + cell, first[_OTHER] + line, offer_totals(offers, rotation, cell) - 1
    ahead, in_block = offers.ahead[rotation], offers.received[1 - rotation]
    plays_again = offers.has_last_turn[rotation] and offers.may_take[other]
    for total in range(totals - 1, -1, -1):
        index = len(steps) + steps[mover] + total - offers.target
        if index >= len(steps) or index <= mover:  # a total that leads to no higher score may not be banked
            can_pass, behind = _last_turn_place(steps[mover], steps[other], min(total, last), offers.cap)
            offered = offers.last_turn[int(can_pass), min(max(behind, 0), offers.last_turn.shape[1] - 1)]
            _spread(bank, total, lane, offered, plays_again and index > mover)
        elif index >= first[_AHEAD]:
            _spread(bank, total, lane, ahead[line, index - first[_AHEAD], cell], True)
        else:
            _spread(bank, total, lane, in_block[line, index - first[_MOVER], mover], True)


@subroutine
def add_offers(
    offers: Offers | None, rotation: int, turns: Integers, bank: Stored, top: int, rising_from: int, largest_gain: int
) -> tuple[int, int]:
    """Turn a group's banks, loaded with one column as far as `top`, into banks by state. Renews the pass's two totals.

    No total makes banking surely best, so the top lies `further` past the last change and the highest total on offer.
    """
    if offers is None:
        return top, rising_from
    states, width, loaded, highest = offers.last_turn.shape[2], len(turns), top + 1, 0
    for lane in range(width):
        _spread_lane(offers, rotation, turns[lane], bank, lane, loaded)
        highest = max(highest, offers.steps[offers.first[rotation, _OTHER] + turns[lane, 0]])
    row, is_even = loaded * states, True
    while is_even and row > states:
        row -= 1
        for lane in range(width):
            is_even &= bank[0, row, lane] == bank[0, row - states, lane]
    top = max(row // states, highest) + 1 + offers.further
    for seat in range(len(bank)):
        for higher in range(np.uint64(loaded * states), np.uint64((top + largest_gain) * states)):
            for lane in range(np.uint64(width)):
                bank[seat, higher, lane] = bank[seat, higher - np.uint64(states), lane]
    return int(top), int(row // states)


@subroutine
def keep_offers(offers: Offers | None, rotation: int, turns: Integers, rolled: Stored) -> None:
    """Fill in `received` for a group's turns, from what an own pass gave for rolling: [total, state - 1, lane]."""
    if offers is None:
        return
    first, steps = offers.first[rotation], offers.steps
    for lane in range(len(turns)):
        line, cell = turns[lane, 0], turns[lane, 1]
        received, other = offers.received[rotation][cell, line], first[_OTHER] + line
        for before in range(other if offers.may_take[first[_MOVER] + cell] else 0):
            for state in range(rolled.shape[1]):
                received[before, state] = rolled[steps[other] - steps[before], state, lane]
