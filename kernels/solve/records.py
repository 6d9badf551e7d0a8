"""Encode each cycle as a 64-bit *record*, so that sorting the records gives an order in which to solve them.

From the most significant digit: the block's depth, the block, the depth inside the block, the cell
(the position's place inside the block). Of a cycle's rotations, the record names the one with the
least block, then the least cell.
"""

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import Block, Lattice

Records = NDArray[np.int64]


def cells_per_block(lattice: Lattice) -> int:
    return int(lattice.block_size**lattice.players)


def _records_per_block(lattice: Lattice) -> int:
    return lattice.players * lattice.block_size * cells_per_block(lattice)


def record_range(lattice: Lattice, block: Block) -> tuple[int, int]:
    """The half-open range in which a block's records lie."""
    grid = (lattice.blocks_per_axis,) * lattice.players
    rank = int(np.ravel_multi_index((lattice.depth_of(block), *block), (lattice.block_depths, *grid)))
    return rank * _records_per_block(lattice), (rank + 1) * _records_per_block(lattice)


def cycles_among(lattice: Lattice, start: int, stop: int) -> Records:
    """Make the records of the cycles that score tuples `start` to `stop`, counted in C order, stand for."""
    seats, edge, blocks = lattice.players, lattice.block_size, lattice.blocks_per_axis
    cells = cells_per_block(lattice)
    indices = np.unravel_index(np.arange(start, stop), (lattice.size,) * seats)
    block_of, cell_of = np.divmod(np.arange(lattice.size), edge)
    # digits[k][index]: what an index adds to (block, cell) as the k-th seat
    digits = [block_of * blocks**power * cells + cell_of * edge**power for power in range(seats)][::-1]

    def place(rotation: int) -> Records:
        return np.asarray(sum(digits[k][indices[(k + rotation) % seats]] for k in range(seats)))

    own = place(0)
    alike = range(lattice.movers, seats, lattice.movers)  # the rotations that have the first seat to move again
    least = np.logical_and.reduce([np.ones(len(own), bool), *(own <= place(rotation) for rotation in alike)])
    chosen = [index[least] for index in indices]
    block, cell = np.divmod(own[least], cells)
    block_depth = sum(blocks - 1 - block_of[index] for index in chosen)
    inner_depth = sum(edge - 1 - cell_of[index] for index in chosen)
    rank = block_depth * blocks**seats + block
    return np.asarray(rank * _records_per_block(lattice) + inner_depth * cells + cell)


def cells_of(lattice: Lattice, records: Records) -> NDArray[np.int32]:
    """Reduce a block's records to their cells, which is all that its work list keeps."""
    return (records % cells_per_block(lattice)).astype(np.int32)
