"""Check a finished table from its stored values alone, by playing every turn again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import Block, distinct_rotations
from farkle.kernels.solve.certificate import LIMITS, Findings, certify_block, findings_of
from farkle.kernels.turn import Mix
from farkle.kernels.turn.lanes import lowest_index
from farkle.pipeline.graph import Runner
from farkle.pipeline.stages.sweep_tasks import final_round_chances
from farkle.pipeline.store import Checkpoint, FinalRoundPiece, Piece, StoredTable
from farkle.pipeline.workers import table_for_tasks


class Certificate(NamedTuple):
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


def verify_block(table: StoredTable, block: Block, mixes: dict[tuple[int, ...], Mix]) -> tuple[Findings, str]:
    lattice = table.layout.lattice
    spans = lattice.spans(block)
    lines = table.successors(spans[1:], lowest_index(lattice, block[0]))
    findings, scores = certify_block(lattice, block, table.chances(spans), lines, mixes)
    return findings, f"scores {','.join(map(str, scores))} in chunk {table.layout.block_chunk(block).key}"


def verify_final_round(table: StoredTable, piece: FinalRoundPiece) -> tuple[Findings, str]:
    array = table.layout.final_round(piece.remaining)
    stored = table.read(array, table.layout.region_of(piece))
    played = final_round_chances(table, piece)
    possible = played.any(axis=-1)
    residual = np.abs(stored - played)[possible].max(axis=-1)
    return findings_of(stored[possible], played[possible][:, 0], residual), f"an entry of {array.path}"


def _verify_part(table: StoredTable, part: Piece, mixes: dict[tuple[int, ...], Mix]) -> tuple[Findings, str]:
    return verify_final_round(table, part) if isinstance(part, FinalRoundPiece) else verify_block(table, part, mixes)


def _worse(first: tuple[Findings, str], second: tuple[Findings, str]) -> tuple[Findings, str]:
    return first[0].worst(second[0]), first[1] if first[0].residual > second[0].residual else second[1]


def _parts(table: StoredTable) -> Iterator[tuple[StoredTable, Piece, dict[tuple[int, ...], Mix]]]:
    """Yield the arguments of `_verify_part` for each piece of the final round, and for each block."""
    layout = table.layout
    for depth in range(layout.depths):
        mixes = Checkpoint.read(table.location, layout.checkpoint_group(depth)).mixes
        for piece in layout.pieces(depth):
            for part in [piece] if isinstance(piece, FinalRoundPiece) else distinct_rotations(piece):
                yield table, part, {place: mix for place, mix in mixes if layout.lattice.block_of(place) == part}


def verify(runner: Runner, table: StoredTable) -> Certificate:
    """Check every stored turn. It writes nothing, so it works on a read-only table."""
    shared = table_for_tasks(runner.client, table.location, table.layout, writes=False)
    worst, furthest_off = runner.map_reduce("verify", _verify_part, list(_parts(shared)), _worse)
    return Certificate(worst, LIMITS[np.dtype(table.layout.dtype).itemsize], furthest_off)
