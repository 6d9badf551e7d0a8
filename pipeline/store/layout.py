"""Which arrays a table has, how they are chunked and which depth writes each chunk.

docs/store.md describes the format. Everything here is arithmetic on the rules and a few sizes that
are fixed when the table is created, because a block's bytes depend on them.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from farkle.kernels.game import Block, Ending, Lattice, Rotation, Rules, ending_of
from farkle.kernels.solve.final_grid import FinalRoundGrid
from farkle.kernels.solve.records import cells_per_block
from farkle.kernels.solve.rounds import RoundsGrid

Precision = Literal["double", "single"]
Region = tuple[slice, ...]

PADDING = -1
"""Fills up a chunk of records. It differs from ABSENT so that a lost chunk is not taken for an empty one."""
ABSENT = -2

SWEEPS_FOLDER = "work/sweeps"

CHUNKS_PER_RUN = 4
_PIECES_PER_CHUNK = 16  # a merge reads a small slice of every run, so runs are chunked finely
_FINAL_ROUND_EDGE = {1: 512, 2: 48, 3: 12, 4: 6}  # scores along a chunk's edge, by players left
_FINAL_ROUND_LEADS = 256


class ArraySpec(NamedTuple):
    path: str
    dimensions: tuple[str, ...]
    shape: tuple[int, ...]
    chunks: tuple[int, ...]
    dtype: str

    @property
    def holds_chances(self) -> bool:
        return self.dtype.startswith("float")

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(-(-length // edge) for length, edge in zip(self.shape, self.chunks, strict=True))

    @property
    def chunk_bytes(self) -> int:
        return prod(self.chunks) * np.dtype(self.dtype).itemsize

    def chunks_in(self, region: Region) -> Iterator["Chunk"]:
        """The chunks that a region touches. Axes that it leaves out are taken whole."""
        spans = [*region, *[slice(None)] * (len(self.shape) - len(region))]
        bounds = (span.indices(length) for span, length in zip(spans, self.shape, strict=True))
        numbers = (range(a // edge, -(-b // edge)) for (a, b, _), edge in zip(bounds, self.chunks, strict=True))
        return (Chunk(self, index) for index in product(*numbers))


class Chunk(NamedTuple):
    array: ArraySpec
    numbers: tuple[int, ...]

    @property
    def key(self) -> str:
        return "/".join([self.array.path, "c", *map(str, self.numbers)])

    @property
    def region(self) -> Region:
        axes = zip(self.numbers, self.array.chunks, self.array.shape, strict=True)
        return tuple(slice(number * edge, min((number + 1) * edge, length)) for number, edge, length in axes)


class FinalRoundPiece(NamedTuple):
    """One task of the final round or of a game of rounds: all the mover's scores, for a chunk of each other axis."""

    remaining: int
    numbers: tuple[int, ...]  # of the chunk with the mover's lowest scores


Piece = Block | FinalRoundPiece
"""What one task of the sweep solves."""


class Sweep(NamedTuple):
    """One pass over all the depths. A penalty needs several, and a last one that copies the result into the table."""

    number: int = 1
    last: bool = True
    forecasts: bool = False  # whether a penalty leads to a forecast of this sweep's chances, or to the previous sweep's

    @property
    def folder(self) -> str:
        """Where this sweep's arrays are. Each has its own, so that a late task cannot touch a newer sweep's values."""
        return "" if self.last else f"{SWEEPS_FOLDER}/{self.number}/"

    @property
    def previous(self) -> "Sweep | None":
        return Sweep(self.number - 1, last=False) if self.number > 1 else None


LAST_SWEEP = Sweep()
"""Names the table's own arrays, whatever that sweep's number was."""


class Layout(BaseModel):
    """A table's game and the sizes that it was created with. Every array's shape follows from them."""

    model_config = ConfigDict(frozen=True)

    rules: Rules
    players: int
    precision: Precision
    block_size: int
    lanes: int
    safe_lead: int  # in steps; 0 without a final round or a number of rounds
    positions_per_chunk: int  # of the enumeration; the sort's memory is a fixed multiple of it

    @property
    def title(self) -> str:
        """The game in a few words, such as "2 players to 10,000"."""
        rounds, target = self.rules.rounds, self.rules.target
        if not rounds:
            return f"{self.players} players to {target:,}"
        players = f"1 player to {target:,}" if self.players == 1 else f"{self.players} players"
        return f"{players} over {rounds} round{'s' * (rounds > 1)}"

    @property
    def dtype(self) -> str:
        return "float64" if self.precision == "double" else "float32"

    @property
    def lattice(self) -> Lattice:
        return _lattice(self.rules, self.players, self.block_size)

    @property
    def final_grid(self) -> FinalRoundGrid:
        return FinalRoundGrid(self.rules, self.players, self.safe_lead)

    @property
    def rounds_grid(self) -> RoundsGrid:
        return RoundsGrid(self.rules, self.players, self.safe_lead)

    @property
    def ending(self) -> Ending:
        return ending_of(self.rules)

    @property
    def final_depths(self) -> int:
        """How many of the first depths go by the turns left: one, then two, and so on. In a game of rounds all do."""
        return self.ending.final_turns(self.players) + self.ending.rounds * self.players

    @property
    def final_group(self) -> str:
        """Where the arrays of those depths are."""
        return "turns_left" if self.rules.rounds else "final_round"

    @property
    def repeats_sweeps(self) -> bool:
        """Whether scores can fall to positions that a sweep has yet to reach."""
        return bool(self.rules.penalty) and not self.rules.rounds

    @property
    def positions(self) -> int:
        return self.final_depths * prod(self.rounds_grid.shape[:-1]) if self.rules.rounds else self.lattice.positions

    @property
    def depths(self) -> int:
        return self.final_depths + self.lattice.block_depths

    def depth_of(self, block: Block) -> int:
        return self.final_depths + self.lattice.depth_of(block)

    def checkpoint_group(self, depth: int, sweep: Sweep = LAST_SWEEP) -> str:
        """Where a depth's checkpoint is. The final round's are shared by all sweeps."""
        return f"{sweep.folder if depth >= self.final_depths else ''}checkpoints/{depth}"

    def _per_seat(self, name: str, seats: int) -> tuple[str, ...]:
        return tuple(f"{name}_{seat}" for seat in range(seats))

    @property
    def has_counters(self) -> bool:
        """Whether `win` has an axis for each seat's counter."""
        return bool(self.rules.penalty or self.rules.most_uses)

    @property
    def win(self) -> ArraySpec:
        return self.win_of(LAST_SWEEP)

    def win_of(self, sweep: Sweep) -> ArraySpec:
        seats, counts = self.players, [self.rules.counter_values] * self.has_counters
        names = ("score", "farkles" if self.rules.penalty else "spent")[: 1 + len(counts)]
        dimensions = (*(f"{name}_{seat}" for seat in range(seats) for name in names), "seat")
        shape, chunks = ((*[edge, *counts] * seats, seats) for edge in (self.lattice.size, self.block_size))
        if self.lattice.movers > 1:
            dimensions, shape, chunks = ("mover", *dimensions), (self.lattice.movers, *shape), (1, *chunks)
        return ArraySpec(f"{sweep.folder}win", dimensions, shape, chunks, self.dtype)

    def win_region(self, mover: int, scores: Region) -> Region:
        """Widen a region of scores to every counter, and add the mover's seat if the table has that axis."""
        region = tuple(axis for span in scores for axis in (span, slice(None))) if self.has_counters else scores
        return (slice(mover, mover + 1), *region) if self.lattice.movers > 1 else region

    @property
    def offers(self) -> ArraySpec:
        """The array of a piggyback table's offers. Chunks in which the other player's score fell do not exist."""
        win, edge, dice = self.win, self.block_size, self.rules.dice_set.full
        dimensions, shape = (*win.dimensions[:-1], "banked_from", "dice"), (*win.shape[:-1], self.lattice.size, dice)
        return ArraySpec("offers", dimensions, shape, (*win.chunks[:-1], edge, dice), self.dtype)

    def offers_region(self, block: Rotation) -> Region:
        spans = self.lattice.spans(block.numbers)
        return self.win_region(block.mover, (*spans, slice(0, spans[1].stop)))

    @property
    def offer_chunks(self) -> list[Chunk]:
        if not self.rules.piggyback:
            return []
        blocks = (block for depth in self.lattice.blocks_by_depth for block in depth)
        return [chunk for block in blocks for chunk in self._offer_chunks_of(block)]

    def _offer_chunks_of(self, block: Block) -> list[Chunk]:
        rotations = self.lattice.rotations(block) if self.rules.piggyback else []
        return [chunk for rotation in rotations for chunk in self.offers.chunks_in(self.offers_region(rotation))]

    def final_round(self, remaining: int) -> ArraySpec:
        if self.rules.rounds:
            shape, names = self.rounds_grid.shape, ("standing_0", "standing_1", "lead", "chance")
            return ArraySpec(f"turns_left/{remaining}/win", names, shape, (shape[0], 1, *shape[2:]), self.dtype)
        shape = self.final_grid.shape(remaining)
        edges = (1, 1, *[_FINAL_ROUND_EDGE[remaining]] * remaining, _FINAL_ROUND_LEADS, remaining + 1)
        # As many chunks as those edges give, but of even length: a chunk is stored whole.
        chunks = tuple(-(-length // -(-length // edge)) for length, edge in zip(shape, edges, strict=True))
        # These axes differ from the root's `score_N`, and a tree of groups allows a dimension only one length.
        dimensions = ("at_risk", "ties", *self._per_seat("chaser", remaining), "lead", "chance")
        return ArraySpec(f"final_round/{remaining}/win", dimensions, shape, chunks, self.dtype)

    @property
    def cycles(self) -> ArraySpec:
        width = self.positions_per_chunk
        shape = (-(-self.lattice.score_tuples // width), width)
        return ArraySpec("work/cycles", ("chunk", "record"), shape, (1, width), "int64")

    @property
    def runs(self) -> ArraySpec:
        piece = -(-self.positions_per_chunk // _PIECES_PER_CHUNK)
        shape = (-(-self.cycles.shape[0] // CHUNKS_PER_RUN), piece * _PIECES_PER_CHUNK * CHUNKS_PER_RUN)
        return ArraySpec("work/runs", ("run", "rank"), shape, (1, piece), "int64")

    @property
    def blocks_per_merge(self) -> int:
        return CHUNKS_PER_RUN * self.positions_per_chunk // cells_per_block(self.lattice)

    @property
    def merges(self) -> int:
        """Count the sort's tasks that turn the runs into work lists."""
        return -(-sum(self.lattice.block_counts) // self.blocks_per_merge)

    @property
    def cuts_bytes(self) -> int:
        """The size of the sort's index, which says where in each run the records of each merge begin."""
        return 8 * self.runs.shape[0] * (self.merges + 1)

    @property
    def lists(self) -> ArraySpec:
        seats, cells = self.players, cells_per_block(self.lattice)
        shape, chunks = ((*[edge] * seats, cells) for edge in (self.lattice.blocks_per_axis, 1))
        return ArraySpec("work/lists", (*self._per_seat("block", seats), "order"), shape, chunks, "int32")

    @property
    def final_arrays(self) -> list[ArraySpec]:
        return list(map(self.final_round, range(1, self.final_depths + 1)))

    @property
    def chance_arrays(self) -> list[ArraySpec]:
        return self.final_arrays if self.rules.rounds else [self.win, *self.final_arrays]

    def work_list(self, block: Block) -> Chunk:
        return Chunk(self.lists, (*block, 0))

    def block_chunk(self, block: Rotation, sweep: Sweep = LAST_SWEEP) -> Chunk:
        (chunk,) = self.win_of(sweep).chunks_in(self.win_region(block.mover, self.lattice.spans(block.numbers)))
        return chunk

    def pieces(self, depth: int) -> list[Piece]:
        if depth >= self.final_depths:
            return [*self.lattice.blocks_by_depth[depth - self.final_depths]]
        chunks = self.final_round(depth + 1).chunks_in((slice(None), slice(None), slice(1)))
        return [FinalRoundPiece(depth + 1, chunk.numbers) for chunk in chunks]

    def piece_count(self, depth: int) -> int:
        """Count a depth's `pieces` without listing them."""
        if depth >= self.final_depths:
            return self.lattice.block_counts[depth - self.final_depths]
        grid = self.final_round(depth + 1).grid
        return prod(grid) // grid[2]

    def region_of(self, piece: FinalRoundPiece) -> Region:
        array = self.final_round(piece.remaining)
        risks, ties, _, *rest = Chunk(array, piece.numbers).region
        return (risks, ties, slice(0, array.shape[2]), *rest)

    def chunks_of(self, piece: Piece, sweep: Sweep = LAST_SWEEP) -> list[Chunk]:
        """The chunks that one task writes, and no other."""
        if isinstance(piece, FinalRoundPiece):
            return list(self.final_round(piece.remaining).chunks_in(self.region_of(piece)))
        chances = [self.block_chunk(block, sweep) for block in self.lattice.rotations(piece)]
        return chances + self._offer_chunks_of(piece)

    def positions_of(self, piece: Piece) -> int:
        """Count a task's positions, in which progress and speed are measured. The final round has none."""
        if isinstance(piece, FinalRoundPiece):
            return 0
        cells = prod(span.stop - span.start for span in self.lattice.spans(piece))
        return cells * prod(self.lattice.counter_values) * self.lattice.rotation_count(piece)


_lattice = cache(Lattice)
