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
    seats, edge, blocks, size = lattice.players, lattice.block_size, lattice.blocks_per_axis, lattice.size
    cells = cells_per_block(lattice)
    block_of, cell_of = np.divmod(np.arange(size), edge)
    # The tuples are taken in whole rows, along which only the last seat's index changes.
    first_row, skipped = divmod(start, size)
    rows = np.unravel_index(np.arange(first_row, -(-stop // size)), (size,) * (seats - 1))

    def added_up(parts: list[Records]) -> Records:
        """Add up a number for each tuple. parts: [seat][index], what that seat adds."""
        by_row = sum(part[index] for part, index in zip(parts[:-1], rows, strict=True))
        return np.asarray(np.add.outer(by_row, parts[-1]).ravel()[skipped : skipped + stop - start])

    powers = range(seats)[::-1]
    places = [block_of * blocks**power * cells + cell_of * edge**power for power in powers]  # by block, then by cell
    own, least = added_up(places), np.ones(stop - start, bool)
    for turn in range(lattice.movers, seats, lattice.movers):  # the rotations that have the first seat to move again
        least &= own <= added_up(places[-turn:] + places[:-turn])
    per_block = _records_per_block(lattice)
    depths = (blocks - 1 - block_of) * blocks**seats * per_block + (edge - 1 - cell_of) * cells
    digits = [depths + block_of * blocks**power * per_block + cell_of * edge**power for power in powers]
    return np.asarray(added_up(digits)[least])


def cells_of(lattice: Lattice, records: Records) -> NDArray[np.int32]:
    """Reduce a block's records to their cells, which is all that its work list keeps."""
    return (records % cells_per_block(lattice)).astype(np.int32)
