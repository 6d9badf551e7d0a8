"""The work of one task of the sweep: read what a piece needs, solve it, write its chunks."""

from itertools import product

import numpy as np

from farkle.kernels.block import solve_block
from farkle.kernels.final_round import Line, last_turns
from farkle.kernels.lattice import Block
from farkle.kernels.turn import Chances, Stored
from farkle.pipeline.store.header import Checkpoint, Tally
from farkle.pipeline.store.layout import FinalRoundPiece, Piece
from farkle.pipeline.store.reader import Table


def final_round_chances(table: Table, piece: FinalRoundPiece) -> Chances:
    """A piece of the final round, from the stored level with one player fewer."""
    layout, grid = table.layout, table.layout.final_grid
    region = layout.region_of(piece)
    tie_span, _, *other_spans, lead_span, _ = region
    ties, leads = tie_span.start + 1, grid.leads
    movers, *others = grid.score_axes(piece.remaining)
    other_scores = [axis[span] for axis, span in zip(others, other_spans, strict=True)]
    wanted = range(leads.first, leads.first + leads.count)[lead_span]
    below = {
        tied: table.read(layout.final_round(piece.remaining - 1), (slice(tied - 1, tied), *other_spans))[0]
        for tied in ({1, ties, ties + 1} if others else ())
    }
    chances = np.zeros([span.stop - span.start for span in region])
    for cells in product(*map(range, map(len, other_scores))):
        # A leading score is above every remaining player's; the other entries stay 0.
        highest = max((scores[cell] for scores, cell in zip(other_scores, cells, strict=True)), default=0)
        skipped = min(max(highest + 1 - wanted.start, 0), len(wanted))
        after: Line = {tied: lines[cells] for tied, lines in below.items()}.__getitem__ if others else leads.nobody_left
        solved = last_turns(layout.rules, layout.players, leads, after, ties, wanted[skipped:], movers)
        chances[0][:, *cells, skipped:] = solved
    return chances


def solve_piece(table: Table, piece: Piece) -> Checkpoint:
    layout, lattice = table.layout, table.layout.lattice
    if isinstance(piece, FinalRoundPiece):
        table.write(layout.final_round(piece.remaining), layout.region_of(piece), final_round_chances(table, piece))
        return Checkpoint()

    def read_column(block: Block) -> Stored:
        own, *opponents = lattice.spans(block)
        return table.column(tuple(opponents), own.stop)

    work_list = table.read_records(layout.work_list(piece))
    result = solve_block(lattice, piece, work_list, layout.lanes, read_column, table.block)
    for block, chances in result.chances.items():
        table.write(layout.win, lattice.spans(block), chances)
    tally = Tally(regret=result.regret, mixed_cycles=result.mixed_cycles, unsettled_cycles=result.unsettled_cycles)
    return Checkpoint(tally=tally, mixes=list(result.mixes.items()))
