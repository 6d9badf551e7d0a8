"""Check a finished table from its stored values alone, by playing every turn again."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from distributed import Client

from farkle.kernels.game.lattice import Block, distinct_rotations
from farkle.kernels.solve.certificate import LIMITS, Findings, certify_block, findings_of
from farkle.kernels.turn.lanes import lowest_index
from farkle.kernels.turn.plain import Mix
from farkle.pipeline.graph import Task, run_graph
from farkle.pipeline.progress import Progress
from farkle.pipeline.stages.sweep_tasks import final_round_chances
from farkle.pipeline.store.header import Checkpoint
from farkle.pipeline.store.layout import FinalRoundPiece
from farkle.pipeline.store.reader import Table
from farkle.pipeline.workers import start_job


class Verdict(NamedTuple):
    findings: Findings
    limits: Findings
    furthest_off: str  # where the residual is largest

    @property
    def failures(self) -> list[str]:
        named = zip(Findings._fields, self.findings, self.limits, strict=True)
        return [
            f"{name.replace('_', ' ')} {found:.2g} is over {limit:g}"
            for name, found, limit in named
            if not found <= limit
        ]


def verify_block(table: Table, block: Block, mixes: dict[tuple[int, ...], Mix]) -> tuple[Findings, str]:
    lattice = table.layout.lattice
    spans = lattice.spans(block)
    column = table.column(spans[1:], lowest_index(lattice, block[0]))
    findings, scores = certify_block(lattice, block, table.chances(spans), column, mixes)
    return findings, f"scores {','.join(map(str, scores))} in chunk {table.layout.block_chunk(block).key}"


def verify_final_round(table: Table, piece: FinalRoundPiece) -> tuple[Findings, str]:
    array = table.layout.final_round(piece.remaining)
    stored = table.read(array, table.layout.region_of(piece))
    played = final_round_chances(table, piece)
    possible = played.any(axis=-1)
    residual = np.abs(stored - played)[possible].max(axis=-1)
    return findings_of(stored[possible], played[possible][:, 0], residual), f"an entry of {array.path}"


def _graph(table: Table) -> Iterator[Task]:
    layout = table.layout
    for depth in range(layout.depths):
        mixes = dict(Checkpoint.read(table.location, layout.checkpoint_group(depth)).mixes)
        for piece in layout.pieces(depth):
            if isinstance(piece, FinalRoundPiece):
                yield Task(("verify-final-round", piece), verify_final_round, (piece,))
                continue
            for block in distinct_rotations(piece):
                inside = {place: mix for place, mix in mixes.items() if layout.lattice.block_of(place) == block}
                yield Task(("verify", block), verify_block, (block, inside))


def verify(client: Client, table: Table, advance: Callable[[Progress], None]) -> Verdict:
    """Writes nothing, so it works on a read-only table."""
    layout = table.layout
    total = layout.lattice.blocks_per_axis**layout.players + sum(
        map(len, map(layout.pieces, range(layout.final_depths)))
    )
    worst, furthest_off = Findings(), ""
    results = run_graph(client, start_job(client, table, writes=False), _graph(table))
    for done, (_, (findings, where)) in enumerate(results, 1):
        if findings.residual >= worst.residual:
            furthest_off = where
        worst = worst.worst(findings)
        advance(Progress("verify", done, total))
    return Verdict(worst, LIMITS[np.dtype(layout.dtype).itemsize], furthest_off)
