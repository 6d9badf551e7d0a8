"""Solve one block and its rotations, given the finished positions that their turns lead to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.choices import choices_of
from farkle.kernels.codegen import PassSpec
from farkle.kernels.cycle import BlockState, Passes, keep_cycle, solve_cycles, workspace
from farkle.kernels.lanes import Integers, dice_for, fresh_scans, movers_of
from farkle.kernels.lattice import Block, Lattice, distinct_rotations, rotated
from farkle.kernels.mixing import settle
from farkle.kernels.native import native_pass
from farkle.kernels.rules import STEP
from farkle.kernels.turn import Mix, Stored, bank_values

# Regret, as a share of the mover's chance, at which a turn counts as settled; by bytes in a float.
_TOLERANCE = {8: 1e-12, 4: 1e-6}

ReadColumn = Callable[[Block], Stored]
"""Block -> [each opponent's cell, row, seat]: its movers' column, from the next block's rows on."""

ReadBlock = Callable[[Block], Stored]
"""Block -> [each seat's cell, seat]."""


@dataclass
class BlockResult:
    chances: dict[Block, Stored] = field(default_factory=dict)
    mixes: dict[tuple[int, ...], Mix] = field(default_factory=dict)  # by scores in points, mover first
    regret: float = 0.0
    mixed_cycles: int = 0
    unsettled_cycles: int = 0


def _extent(lattice: Lattice, block: Block) -> tuple[slice, ...]:
    """The cells that exist: blocks at the target's edge are cut short."""
    return tuple(slice(span.stop - span.start) for span in lattice.spans(block))


def _gather(lattice: Lattice, slots: list[Block], read_column: ReadColumn, read_block: ReadBlock) -> BlockState:
    players, edge = lattice.players, lattice.block_size
    ahead = [read_column(block) for block in slots]
    rows = [_extent(lattice, block)[0].stop + column.shape[-2] for block, column in zip(slots, ahead, strict=True)]
    columns = np.empty((len(slots), *[edge] * (players - 1), max(rows), players), ahead[0].dtype)
    neighbours = np.full((len(slots), *[edge + 1] * players), np.nan)
    base, earliest = np.zeros((2, len(slots), edge), np.int64)
    has_next = np.zeros((len(slots), edge), np.bool_)
    for slot, block in enumerate(slots):
        own, *others = _extent(lattice, block)
        columns[slot][*others, own] = np.nan
        columns[slot][*others, own.stop : rows[slot]] = ahead[slot]
        base[slot, own], earliest[slot, own], _ = movers_of(lattice, block[0], rows[slot])
        has_next[slot, own] = np.diff(lattice.scores, append=0)[lattice.span(block[0])] == STEP
        for axis, number in enumerate(block):
            if number + 1 == lattice.blocks_per_axis:
                continue
            across = rotated((*block[:axis], number + 1, *block[axis + 1 :]))
            after_farkle = np.moveaxis((read_block(across) if axis else ahead[slot])[..., -1], -1, 0)
            face = [own, *others]
            face[axis] = slice(edge, None)
            neighbours[slot][*face] = after_farkle.take([0], axis)
    return BlockState(
        columns.reshape(len(slots), -1, max(rows), players),
        fresh_scans(len(slots), edge ** (players - 1)),
        base,
        earliest,
        np.array(rows) - 1,
        neighbours.reshape(len(slots), -1),
        has_next,
    )


def _mix(lattice: Lattice, block: Block, state: BlockState, cells: Integers, result: BlockResult) -> None:
    """Settle a cycle that policy iteration could not."""
    edge, slots = lattice.block_size, len(state.base)
    position = tuple(lattice.scores[np.array(block) * edge + cells].tolist())
    turns = distinct_rotations(position)
    banks, guesses = [], []
    for turn, scores in enumerate(turns):
        slot, (cell, *others) = turn % slots, np.roll(cells, -turn)
        line = state.columns[slot, np.ravel_multi_index(others, [edge] * len(others))]
        banks.append(bank_values(lattice.rules, scores[0], line[: state.last_row[slot] + 1], state.base[slot, cell]))
        guesses.append(float(line[cell, -1]))
    found = settle(lattice.rules, banks, np.array(guesses))
    keep_cycle(state, cells, found.chances)
    result.mixes |= {turns[turn]: mix for turn, mix in found.mixes.items()}
    result.regret = max(result.regret, found.regret)
    result.mixed_cycles += bool(found.mixes)
    result.unsettled_cycles += not found.settled


def solve_block(
    lattice: Lattice,
    block: Block,
    work_list: NDArray[np.int32],
    lanes: int,
    read_column: ReadColumn,
    read_block: ReadBlock,
) -> BlockResult:
    """Solve the cycles of a work list, in its order. Positions that it leaves out stay NaN."""
    players, edge = lattice.players, lattice.block_size
    slots = distinct_rotations(block)
    state = _gather(lattice, slots, read_column, read_block)
    dtype = state.columns.dtype
    dice = dice_for(lattice, state.last_row[0] + 1 + lattice.span(block[0]).start - lattice.size)
    spec = PassSpec(choices_of(lattice.rules), players, dtype.itemsize, lanes, full=True, shortcuts=True)
    full, own = (native_pass(variant).address for variant in (spec, replace(spec, full=False)))
    passes = Passes(full, own, _TOLERANCE[dtype.itemsize])
    work = workspace(players, len(dice.needed), lanes, dtype)
    cycles = np.stack(np.unravel_index(work_list, [edge] * players), axis=1)
    regrets = np.zeros(len(cycles))

    result = BlockResult()
    start = 0
    while start < len(cycles):
        stop = solve_cycles(state, cycles, start, dice, passes, work, regrets)
        for cells in cycles[start:stop][np.isnan(regrets[start:stop])]:
            _mix(lattice, block, state, cells, result)
        start = stop
    result.regret = max(result.regret, float(np.nan_to_num(regrets).max()))
    for slot, movers in enumerate(slots):
        solved = rotated(movers)  # a column holds the positions of the turn that follows
        column = state.columns[slot].reshape(*[edge] * (players - 1), -1, players)
        result.chances[solved] = column[_extent(lattice, solved)].copy()
    return result
