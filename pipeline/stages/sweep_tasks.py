"""The work of one task of the sweep: read what a piece needs, solve it, write its chunks."""

from functools import partial

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import CUT_ERROR, Block
from farkle.kernels.solve.block import Sources, method_for, solve_block
from farkle.kernels.turn import Chances
from farkle.pipeline.shares import share_reporter
from farkle.pipeline.store import Checkpoint, FinalRoundPiece, Piece, StoredTable, Sweep, Tally
from farkle.pipeline.workers import TaskTable

# A sweep with forecasts leaves about this share of the error of the one before, so its passes need not be exact.
_FORECAST_ERROR = 0.01


def final_round_chances(table: StoredTable, piece: FinalRoundPiece, *, shortcuts: bool = True) -> Chances:
    """Solve a piece of the final round, or of a game of rounds, from the stored array for one turn fewer."""
    layout = table.layout
    if layout.rules.rounds:
        read_next = partial(table.read, layout.final_round(piece.remaining - 1), ())
        return layout.rounds_grid.solve(piece.remaining, piece.numbers[1], read_next, shortcuts=shortcuts)
    return layout.final_grid.solve(
        layout.region_of(piece), lambda region: table.read(layout.final_round(piece.remaining - 1), region)
    )


def sources_of(table: StoredTable, sweep: Sweep) -> Sources:
    return Sources(
        lines=partial(table.successors, sweep=sweep),
        finished=partial(table.chances, sweep=sweep),
        offers=table.offers,
        previous_sweep=partial(table.chances, sweep=sweep.previous) if sweep.previous else None,
        forecasts=sweep.forecasts,
        cut_error=max(_FORECAST_ERROR ** (sweep.number + 1), CUT_ERROR) if sweep.forecasts else CUT_ERROR,
    )


def _solve_block(table: StoredTable, sweep: Sweep, block: Block) -> Checkpoint:
    layout, lattice, sources = table.layout, table.layout.lattice, sources_of(table, sweep)
    work_list, method = layout.work_list(block), method_for(lattice, np.dtype(layout.dtype).itemsize)
    result = solve_block(lattice, block, table.read_records(work_list), layout.lanes, sources, method, share_reporter())
    if not all(np.isfinite(chances).all() for chances in result.chances.values()):
        raise FarkleError(f"{table.location}: the work list {work_list.key} leaves cycles out; solve to a new output")
    for rotation, chances in result.chances.items():
        chunk = layout.block_chunk(rotation, sweep)
        table.write(chunk.array, chunk.region, chances.reshape([span.stop - span.start for span in chunk.region]))
    for rotation, offers in result.offers.items():
        table.write(layout.offers, layout.offers_region(rotation), offers[None] if lattice.movers > 1 else offers)
    tally = Tally(
        # A value from the sweep before is off by at most the change, and so is a choice made by it.
        regret=max(result.regret, result.change),
        change=result.change,
        mixed_cycles=result.mixed_cycles,
        unsettled_cycles=result.unsettled_cycles,
    )
    return Checkpoint(tally=tally, mixes=list(result.mixes.items()))


def _copy_block(table: StoredTable, settled: Sweep, block: Block) -> Checkpoint:
    """Copy a block of the sweep that ended a penalty game's solve into the table itself."""
    layout = table.layout
    for source, chunk in zip(layout.chunks_of(block, settled), layout.chunks_of(block), strict=True):
        table.write(chunk.array, chunk.region, table.read(source.array, source.region))
    # A depth's findings go with the first of its blocks.
    if block != layout.pieces(layout.depth_of(block))[0]:
        return Checkpoint()
    return Checkpoint.read(table.location, layout.checkpoint_group(layout.depth_of(block), settled))


def solve_piece(table: StoredTable, sweep: Sweep, piece: Piece) -> Checkpoint:
    if not isinstance(piece, FinalRoundPiece):
        if sweep.last and sweep.previous:
            return _copy_block(table, sweep.previous, piece)
        return _solve_block(table, sweep, piece)
    layout = table.layout
    table.write(layout.final_round(piece.remaining), layout.region_of(piece), final_round_chances(table, piece))
    return Checkpoint()


def sweep_piece(table: TaskTable, sweep: Sweep, depth: int, piece: Piece, *_inputs: Checkpoint) -> Checkpoint:
    """Solve a piece, unless its depth is committed. The tasks that gave `_inputs` have stored what it reads.

    When a worker is lost, dask runs its finished tasks again to get their results back. For a
    committed depth nobody needs those, and the chunks are safe.
    """
    return Checkpoint() if table.has_committed(sweep, depth) else solve_piece(table, sweep, piece)
