"""Sweep one block once, under a farkle penalty.

A farkle raises the mover's count, so within one set of scores the positions are played in falling
order of counts and each needs a single pass. Only a penalty leads backward; it reads the previous
sweep's value, which `SuccessorValues` holds until this sweep replaces it, or a `forecast` made from that.

Between two players the other's chance is 1 minus the mover's. So in double precision, the cheaper pass of the
mover's own chance will do.
"""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.game import START
from farkle.kernels.solve.policy_iteration import Passes
from farkle.kernels.turn import NEGLIGIBLE, Chances, Integers, Stored
from farkle.kernels.turn.cycle import period_of
from farkle.kernels.turn.lanes import (
    FARKLE_COUNT,
    FARKLE_ROW,
    LEAST_BY_SUBTRACTION,
    Lanes,
    SuccessorValues,
    after_farkle,
    group_end,
    own_chance,
    played,
    run_pass,
)
from farkle.kernels.turn.layers import load_turns

_HEADROOM = 0.02  # a turn's horizon allows for its chance after a farkle to rise by this share of the losing chance

MOST_GROUPS = 32
"""Of loaded lanes. Turns that differ only in the mover's farkle count have the same banks, so they share a group."""


class Order(NamedTuple):
    counts: Integers  # [step, player]: every set of farkle counts, the highest totals first
    # [cycle]: a newcomer's farkle changes no count, so a cycle is played once more for each newcomer
    repeats: Integers


class Previous(NamedTuple):
    """What forecasts are made from."""

    # [rotation, line, row, seat]: the previous sweep's `SuccessorValues`, with no farkles counted for the mover,
    # up to the first row past the block. It has no rows if this sweep makes no forecasts.
    chances: Stored
    # [rotation]: in the first sweep, the first row that is at the target; in later ones 0
    slope_stop: Integers


class Loaded(NamedTuple):
    """The turns for which each group of lanes is ready."""

    key: Integers  # [group]: their mover and their opponents' farkle counts, as one number; -1 for none
    highest: Chances  # [group, lane]: the highest chance after a farkle that their horizon allows for


def loaded_for(lanes: Lanes) -> Loaded:
    return Loaded(np.zeros(len(lanes.top), np.int64), np.zeros(lanes.limit.shape))


@subroutine
def forecast(now: Stored, previous: Stored, row: int, solved_row: int, slope_stop: int) -> None:
    """Forecast a line's chances at a row that this sweep has yet to reach. The lines are [row, seat].

    If this sweep has raised a seat's chance by 2% at the nearest solved row, it will do much the same at this one.
    The first sweep has only equal shares to go by, so it also follows the slope of the solved rows.
    """
    higher_row, in_all = min(2 * solved_row - row, slope_stop - 1), 0.0
    for seat in range(now.shape[1]):
        solved = now[solved_row, seat] + NEGLIGIBLE
        chance = (previous[row, seat] + NEGLIGIBLE) * solved / (previous[solved_row, seat] + NEGLIGIBLE)
        if higher_row > solved_row:
            chance *= solved / (now[higher_row, seat] + NEGLIGIBLE)
        now[row, seat] = chance
        in_all += chance
    for seat in range(now.shape[1]):
        now[row, seat] /= in_all


@subroutine
def _forecast_penalties(successors: SuccessorValues, previous: Previous, order: Order, cells: Integers) -> None:
    """Forecast every unsolved position to which a penalty leads from one cycle."""
    rotations, edge, farkle_counts, layers = successors.exits.shape[:4]
    for step in range(len(order.counts) * len(cells)):
        counts, mover = order.counts[step // len(cells)], step % len(cells)
        rotation, line = mover % rotations, _line(cells, counts, mover + 1, edge, farkle_counts)
        own_row = successors.first_row[rotation] + cells[mover]
        for layer in range(layers):
            link = successors.exits[rotation, cells[mover], counts[mover], layer]
            if link[FARKLE_COUNT] == 0 and link[FARKLE_ROW] <= own_row:
                now, before = successors.chances[rotation, line, :, 0], previous.chances[rotation, line]
                forecast(now, before, link[FARKLE_ROW], own_row + 1, previous.slope_stop[rotation])


@subroutine
def _load(
    successors: SuccessorValues,
    cycles: Integers,
    counts: Integers,
    mover: int,
    passes: Passes,
    lanes: Lanes,
    loaded: Loaded,
) -> int:
    """Make a group of lanes ready for one mover's turn in each cycle, and return that group."""
    rotations, edge, farkle_counts, layers = successors.exits.shape[:4]
    players, rotation, key = len(counts), mover % rotations, 0
    for later in range(mover + 1, mover + players):
        key = key * farkle_counts + counts[later % players]
    key = key * players + mover
    group = key % len(loaded.key)
    is_ready = loaded.key[group] == key and layers == 1  # later layers depend on the mover's count
    for lane in range(len(lanes.steering)):
        cells, turn = cycles[min(lane, len(cycles) - 1)], lanes.turns[group, lane]  # spare lanes repeat the last cycle
        turn[0], turn[1], turn[2] = _line(cells, counts, mover + 1, edge, farkle_counts), cells[mover], counts[mover]
        for seat in range(players):
            lanes.farkle[group, seat, lane] = after_farkle(successors, rotation, turn, 0, seat)
        is_ready &= lanes.farkle[group, 0, lane] <= loaded.highest[group, lane]
    if is_ready:
        return group
    for lane in range(len(lanes.steering)):
        turn = lanes.turns[group, lane]
        turn[2] = 0  # the count with the highest chance, by the previous sweep
        highest = max(lanes.farkle[group, 0, lane], after_farkle(successors, rotation, turn, 0, 0))
        loaded.highest[group, lane], turn[2] = highest + _HEADROOM * (1 - highest), counts[mover]
    load_turns(successors, rotation, lanes, group, loaded.highest[group], passes.layers)
    loaded.key[group] = key
    return group


@kernel
def sweep_cycles(
    successors: SuccessorValues,
    previous: Previous,
    cycles: Integers,
    order: Order,
    passes: Passes,
    lanes: Lanes,
    loaded: Loaded,
) -> None:
    """Play each of `cycles`, [cycle, player] -> cell, at every farkle count.

    `passes.own` is empty where they will not do.
    """
    rotations, edge, farkle_counts = successors.exits.shape[:3]
    players, width = cycles.shape[1], len(lanes.steering)
    start = 0
    while start < len(cycles):
        stop = group_end(cycles, start, width)
        repeats = 0
        for cycle in range(start, stop):
            repeats = max(repeats, order.repeats[cycle])
            if previous.chances.shape[2]:
                _forecast_penalties(successors, previous, order, cycles[cycle])
        for group in range(len(loaded.key)):
            loaded.key[group] = -1
        for step in range(len(order.counts) * repeats * players):
            counts, mover = order.counts[step // (repeats * players)], step % players
            rotation, before = mover % rotations, (mover + players - 1) % players
            group = _load(successors, cycles[start:stop], counts, mover, passes, lanes, loaded)
            own_is_enough = len(passes.own) > 0
            if own_is_enough:
                run_pass(passes.own[rotation], lanes, group, ())
                for lane in range(width):
                    own_is_enough &= 1 - own_chance(lanes, lane) >= LEAST_BY_SUBTRACTION
            if not own_is_enough:
                run_pass(passes.full[rotation], lanes, group, ())
            for lane in range(stop - start):
                # A position is stored among the successors of the player whose turn leads to it.
                cells, home = cycles[start + lane], before % rotations
                # With equal scores this is an earlier mover's position. A second update could undo the first, and so
                # hide how far the chance is from settled.
                if mover >= period_of(cells, rotations):
                    continue
                line = successors.chances[home, _line(cells, counts, mover, edge, farkle_counts)]
                entry = line[successors.first_row[home] + cells[before], counts[before]]
                if own_is_enough:
                    entry[0], entry[1] = own_chance(lanes, lane), 1 - own_chance(lanes, lane)
                    continue
                for seat in range(players):
                    entry[seat] = played(lanes, group, lane, 0, START, seat)
        start = stop


@subroutine
def _line(cells: Integers, counts: Integers, first: int, edge: int, farkle_counts: int) -> int:
    """The line of all players but one, from player `first` on."""
    line = 0
    for later in range(first, first + len(cells) - 1):
        player = later % len(cells)
        line = (line * edge + cells[player]) * farkle_counts + counts[player]
    return line
