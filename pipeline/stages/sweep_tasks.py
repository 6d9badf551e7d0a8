"""The work of one task of the sweep: read what a piece needs, solve it, write its chunks."""

from functools import partial
from itertools import product

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.lattice import Block
from farkle.kernels.solve.block import Sources, solve_block
from farkle.kernels.solve.final_round import Line, last_turns
from farkle.kernels.turn.plain import Chances
from farkle.pipeline.store.header import Checkpoint, Tally
from farkle.pipeline.store.layout import FinalRoundPiece, Piece, Sweep
from farkle.pipeline.store.reader import Table


def final_round_chances(table: Table, piece: FinalRoundPiece) -> Chances:
    """A piece of the final round, from the stored level with one player fewer."""
    layout, grid = table.layout, table.layout.final_grid
    region = layout.region_of(piece)
    risk_span, tie_span, _, *other_spans, lead_span, _ = region
    other_risks, at_risk = divmod(risk_span.start, 2)
    ties, leads = tie_span.start + 1, grid.leads
    movers, *others = grid.score_axes(piece.remaining)
    other_scores = [axis[span] for axis, span in zip(others, other_spans, strict=True)]
    wanted = leads.scores[lead_span]
    below = {}
    for tied in {1, ties, ties + 1} if others else ():
        kind = slice(other_risks, other_risks + 1), slice(tied - 1, tied)
        below[tied] = table.read(layout.final_round(piece.remaining - 1), (*kind, *other_spans))[0, 0]
    chances = np.zeros([span.stop - span.start for span in region])
    for cells in product(*map(range, map(len, other_scores))):
        # A leading score is above every remaining player's; the other entries stay 0.
        highest = max((scores[cell] for scores, cell in zip(other_scores, cells, strict=True)), default=0)
        skipped = min(max(highest + 1 - wanted.start, 0), len(wanted))
        after: Line = {tied: lines[cells] for tied, lines in below.items()}.__getitem__ if others else leads.nobody_left
        solved = last_turns(layout.rules, layout.players, leads, after, ties, wanted[skipped:], movers, bool(at_risk))
        chances[0, 0][:, *cells, skipped:] = solved
    return chances


def _solve_block(table: Table, sweep: Sweep, block: Block) -> Checkpoint:
    layout, lattice = table.layout, table.layout.lattice
    sources = Sources(
        column=partial(table.column, sweep=sweep),
        finished=partial(table.chances, sweep=sweep),
        previous_sweep=partial(table.chances, sweep=sweep.previous) if sweep.previous else None,
    )
    work_list = layout.work_list(block)
    result = solve_block(lattice, block, table.read_records(work_list), layout.lanes, sources)
    if not all(np.isfinite(chances).all() for chances in result.chances.values()):
        raise FarkleError(f"{table.location}: the work list {work_list.key} leaves cycles out; solve to a new output")
    for rotation, chances in result.chances.items():
        chunk = layout.block_chunk(rotation, sweep)
        table.write(chunk.array, chunk.region, chances.reshape([span.stop - span.start for span in chunk.region]))
    tally = Tally(
        # A value from the sweep before is off by at most the change, and so is a choice made by it.
        regret=max(result.regret, result.change),
        change=result.change,
        mixed_cycles=result.mixed_cycles,
        unsettled_cycles=result.unsettled_cycles,
    )
    return Checkpoint(tally=tally, mixes=list(result.mixes.items()))


def solve_piece(table: Table, sweep: Sweep, piece: Piece) -> Checkpoint:
    if not isinstance(piece, FinalRoundPiece):
        return _solve_block(table, sweep, piece)
    layout = table.layout
    table.write(layout.final_round(piece.remaining), layout.region_of(piece), final_round_chances(table, piece))
    return Checkpoint()
