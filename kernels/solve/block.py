"""Solve one block and its rotations, given the finished positions that their turns lead to.

Chances come and go as [cell, farkle count, for each seat in turn, then seat]; without a penalty
each count's axis has length 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.codegen import PassSpec
from farkle.kernels.compile.native import native_pass
from farkle.kernels.game.hands import choices_of
from farkle.kernels.game.lattice import Block, Lattice, distinct_rotations, rotated
from farkle.kernels.game.rules import STEP
from farkle.kernels.solve.cycle import Neighbours, Passes, keep_cycle, solve_cycles, workspace
from farkle.kernels.solve.mixing import settle
from farkle.kernels.solve.penalty import Order, relax_cycles
from farkle.kernels.turn.lanes import (
    FARKLE_COUNT,
    FARKLE_ROW,
    Columns,
    Dice,
    Integers,
    blank_columns,
    dice_for,
    lanes_for,
    lowest_index,
    plain_turn,
)
from farkle.kernels.turn.plain import Chances, Mix, Stored

# Regret, as a share of the mover's chance, at which a turn counts as settled; by bytes in a float.
_TOLERANCE = {8: 1e-12, 4: 1e-6}


class Sources(NamedTuple):
    """Where a block's inputs come from. A region is a slice of indices per seat."""

    column: Callable[[tuple[slice, ...], int], Stored]  # opponents' region, first row; runs past the target
    finished: Callable[[tuple[slice, ...]], Stored]
    previous_sweep: Callable[[tuple[slice, ...]], Stored] | None = None


@dataclass
class BlockResult:
    chances: dict[Block, Stored] = field(default_factory=dict)
    mixes: dict[tuple[int, ...], Mix] = field(default_factory=dict)  # by each seat's index, mover first
    regret: float = 0.0
    change: float = 0.0  # the most that a chance moved since the previous sweep
    mixed_cycles: int = 0
    unsettled_cycles: int = 0


def _extent(lattice: Lattice, block: Block) -> list[slice]:
    """The cells that exist: blocks at the target's edge are cut short."""
    return [slice(span.stop - span.start) for span in lattice.spans(block)]


class _BlockSolver:
    def __init__(self, lattice: Lattice, block: Block, lanes: int, sources: Sources) -> None:
        self.lattice, self.block, self.sources = lattice, block, sources
        self.slots = distinct_rotations(block)  # the block in which each player in turn is the mover
        self.result = BlockResult()
        spans = [lattice.spans(movers) for movers in self.slots]
        ahead = (sources.column(tuple(opponents), own.stop) for own, *opponents in spans)  # one at a time
        column = next(ahead)
        past_target, dtype = column.shape[-3] - (lattice.size - spans[0][0].stop), column.dtype
        edges = (lattice.block_size,) * (lattice.players - 1)
        self.columns: Columns = blank_columns(lattice, self.slots, edges, past_target, dtype)
        for slot in range(len(self.slots)):
            column = next(ahead) if slot else column
            self._rows(slot, 0, self._own_rows(slot).stop)[...] = np.nan
            self._rows(slot, self._own_rows(slot).stop, self.columns.last_row[slot] + 1)[...] = column
        self.dice: Dice = dice_for(lattice, past_target)
        self.spec = PassSpec(choices_of(lattice.rules), lattice.players, dtype.itemsize, lanes, True, shortcuts=True)

    def _own_rows(self, slot: int) -> range:
        first = int(self.columns.first_row[slot])
        return range(first, first + _extent(self.lattice, self.slots[slot])[0].stop)

    def _rows(self, slot: int, start: int, stop: int) -> Stored:
        """A view of some rows of a column, with an axis for each opponent's cell and count."""
        lattice, chances = self.lattice, self.columns.chances[slot]
        opponent = (lattice.block_size, lattice.rules.farkle_counts)
        by_axis = chances.reshape(*opponent * (lattice.players - 1), *chances.shape[1:])
        existing = [axis for cells in _extent(lattice, self.slots[slot])[1:] for axis in (cells, slice(None))]
        rows: Stored = by_axis[*existing, slice(start, stop)]
        return rows

    def _solved(self, slot: int) -> Stored:
        """A column's own rows are the block of the turn that follows."""
        rows = self._own_rows(slot)
        return self._rows(slot, rows.start, rows.stop)

    def _neighbours(self) -> Neighbours:
        lattice, edge = self.lattice, self.lattice.block_size
        known = np.full((len(self.slots), *[edge + 1] * lattice.players), np.nan)
        has_next = np.zeros((len(self.slots), edge), np.bool_)
        for slot, block in enumerate(self.slots):
            cells = _extent(lattice, block)
            has_next[slot, cells[0]] = np.diff(lattice.scores, append=0)[lattice.span(block[0])] == STEP
            for axis, span in enumerate(spans := lattice.spans(block)):
                if span.stop == lattice.size:
                    continue
                if axis:
                    opponents = (*spans[1:axis], slice(span.stop, span.stop + 1), *spans[axis + 1 :])
                    across = self.sources.finished((*opponents, spans[0]))
                else:
                    across = self._rows(slot, edge, edge + 1)
                face = np.moveaxis(across[..., -1].reshape(across.shape[:-1:2]), -1, 0)
                known[slot][*cells[:axis], slice(edge, None), *cells[axis + 1 :]] = face
        return Neighbours(known.reshape(len(self.slots), -1), has_next)

    def _settle(self, cells: Integers) -> Chances:
        """Solve one cycle with the plain pass, mixing if need be. Returns its chances, [turn, player]."""
        edge = self.lattice.block_size
        positions = distinct_rotations(tuple((np.array(self.block) * edge + cells).tolist()))
        turns = []
        for mover in range(len(positions)):
            cell, *others = np.roll(cells, -mover)
            counts = self.lattice.rules.farkle_counts
            line = int(np.ravel_multi_index(np.multiply(others, counts), [edge * counts] * len(others)))
            turns.append(plain_turn(self.lattice, self.columns, mover % len(self.slots), line, cell))
        found, result = settle(turns), self.result
        result.mixes |= {positions[turn]: mix for turn, mix in found.mixes.items()}
        result.regret = max(result.regret, found.regret)
        result.mixed_cycles += bool(found.mixes)
        result.unsettled_cycles += not found.settled
        return found.chances

    def solve_exactly(self, cycles: Integers) -> None:
        spec, neighbours = self.spec, self._neighbours()
        full, own = (native_pass(variant).address for variant in (spec, replace(spec, full=False)))
        passes = Passes(full, own, _TOLERANCE[spec.itemsize])
        lanes = lanes_for(spec.seats, spec.lanes, spec.seats, self.dice, self.columns.chances.dtype)
        work = workspace(spec.seats, spec.lanes)
        regrets = np.zeros(len(cycles))
        start = 0
        while start < len(cycles):
            stop = solve_cycles(self.columns, neighbours, cycles, start, self.dice, passes, lanes, work, regrets)
            for cells in cycles[start:stop][np.isnan(regrets[start:stop])]:
                keep_cycle(self.columns, neighbours, cells, self._settle(cells))
            start = stop
        self.result.regret = max(self.result.regret, float(np.nan_to_num(regrets).max()))

    def _start_from_previous_sweep(self) -> list[Stored]:
        """Fill the rows that this sweep has yet to reach. Returns the blocks as they stood."""
        lattice, columns = self.lattice, self.columns
        for slot, block in enumerate(self.slots):
            own, *opponents = lattice.spans(block)
            rows = self._rows(slot, 0, self._own_rows(slot).stop)
            if self.sources.previous_sweep:
                rows[...] = self.sources.previous_sweep((*opponents, slice(lowest_index(lattice, block[0]), own.stop)))
                continue
            # With no sweep to go by, a penalty leads to the nearest position that is solved.
            rows[...] = 1 / lattice.players
            stages = columns.stages[slot]
            above = columns.first_row[slot] + np.arange(lattice.block_size)[:, None, None] + 1
            penalised = stages[..., FARKLE_COUNT] == 0
            penalised[0] &= lattice.seat_at(own.start).on_board
            stages[..., FARKLE_ROW] = np.maximum(stages[..., FARKLE_ROW], penalised * above)
        return [self._solved(slot).copy() for slot in range(len(self.slots))]

    def relax(self, cycles: Integers) -> None:
        lattice, spec = self.lattice, self.spec
        before = self._start_from_previous_sweep()
        counts = sorted(product(range(lattice.rules.farkle_counts), repeat=spec.seats), key=sum, reverse=True)
        newcomers = ((cycles == 0) & (np.array(self.block) == 0)).sum(axis=1) * bool(lattice.rules.opening)
        lanes = lanes_for(1, spec.lanes, spec.seats, self.dice, self.columns.chances.dtype)
        order = Order(np.array(counts), 1 + newcomers)
        relax_cycles(self.columns, cycles, order, self.dice, native_pass(spec).address, lanes, np.zeros(spec.lanes))
        if newcomers[-1] == spec.seats:  # the opening position, the one true cycle left
            self._solved(0)[(0, slice(None)) * spec.seats] = self._settle(cycles[-1])[0]
        self.result.change = max(float(np.abs(self._solved(slot) - old).max()) for slot, old in enumerate(before))

    def finish(self) -> BlockResult:
        self.result.chances = {rotated(movers): self._solved(slot).copy() for slot, movers in enumerate(self.slots)}
        return self.result


def solve_block(
    lattice: Lattice, block: Block, work_list: NDArray[np.int32], lanes: int, sources: Sources
) -> BlockResult:
    """Solve the cycles of a work list, in its order."""
    solver = _BlockSolver(lattice, block, lanes, sources)
    cycles = np.stack(np.unravel_index(work_list, [lattice.block_size] * lattice.players), axis=1)
    (solver.relax if lattice.rules.penalty else solver.solve_exactly)(cycles)
    return solver.finish()
