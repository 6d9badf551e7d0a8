"""Check a finished table from its stored values alone, by playing every turn again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np

from farkle.kernels.game import Rotation
from farkle.kernels.solve.certificate import LIMITS, Findings, certify_block, findings_of
from farkle.kernels.turn import Mix
from farkle.pipeline.graph import Runner
from farkle.pipeline.stages.sweep_tasks import final_round_chances, sources_of
from farkle.pipeline.store import LAST_SWEEP, Checkpoint, FinalRoundPiece, StoredTable
from farkle.pipeline.workers import table_for_tasks

_Item = TypeVar("_Item")
_Part = Rotation | FinalRoundPiece
_Arguments = tuple[StoredTable, _Part, dict[tuple[int, ...], Mix]]


class Certificate(NamedTuple):
    findings: Findings
    limits: Findings
    furthest_off: str  # where the residual is largest
    checked: int  # blocks, counting each piece of the final round as one
    blocks: int

    @property
    def failures(self) -> list[str]:
        named = zip(Findings._fields, self.findings, self.limits, strict=True)
        return [
            f"{name.replace('_', ' ')} {found:.2g} is over {limit:g}"
            for name, found, limit in named
            if not found <= limit
        ]


def _verify_final_round(table: StoredTable, piece: FinalRoundPiece) -> tuple[Findings, str]:
    array = table.layout.final_round(piece.remaining)
    stored = table.read(array, table.layout.region_of(piece))
    played = final_round_chances(table, piece, shortcuts=False)
    possible = played.any(axis=-1)
    residual = np.abs(stored - played)[possible].max(axis=-1)
    return findings_of(stored[possible], played[possible][:, 0], residual), f"an entry of {array.path}"


def _verify_part(table: StoredTable, part: _Part, mixes: dict[tuple[int, ...], Mix]) -> tuple[Findings, str]:
    if isinstance(part, FinalRoundPiece):
        return _verify_final_round(table, part)
    findings, scores = certify_block(table.layout.lattice, part, sources_of(table, LAST_SWEEP), mixes)
    return findings, f"scores {','.join(map(str, scores))} in chunk {table.layout.block_chunk(part).key}"


def _worse(first: tuple[Findings, str], second: tuple[Findings, str]) -> tuple[Findings, str]:
    return first[0].worst(second[0]), first[1] if first[0].residual > second[0].residual else second[1]


def _parts(table: StoredTable, depth: int) -> Iterator[_Arguments]:
    """Yield the arguments of `_verify_part` for each of a depth's blocks, or pieces of the final round."""
    layout, lattice = table.layout, table.layout.lattice
    mixes = defaultdict[_Part, dict[tuple[int, ...], Mix]](dict)  # by block, then by position
    for key, mix in Checkpoint.read(table.location, layout.checkpoint_group(depth)).mixes:
        mover, indices = lattice.position_of(key)
        mixes[Rotation(mover, lattice.block_of(indices))][indices] = mix
    for piece in layout.pieces(depth):
        parts: Sequence[_Part] = [piece] if isinstance(piece, FinalRoundPiece) else lattice.rotations(piece)
        for part in parts:
            yield table, part, mixes.get(part, {})


def _spread_over(items: list[_Item], count: int, random: Random) -> list[_Item]:
    """Draw one item from each of so many equal stretches of a list."""
    return [random.choice(items[len(items) * n // count : len(items) * (n + 1) // count]) for n in range(count)]


def sample_of(by_depth: list[list[_Item]], count: int) -> list[_Item]:
    """Draw a seeded sample: one part of every depth, if the count allows, and the rest in step with their sizes."""
    random = Random(0)
    shuffled = [random.sample(parts, len(parts)) for parts in by_depth]
    firsts, others = [parts[0] for parts in shuffled], [part for parts in shuffled for part in parts[1:]]
    if count <= len(firsts):
        return _spread_over(firsts, count, random)
    return firsts + _spread_over(others, count - len(firsts), random)


def verify(runner: Runner, table: StoredTable, sample: int | None = None) -> Certificate:
    """Check every stored turn, or those of a sample of blocks. It writes nothing, so it works on a read-only table."""
    for_tasks = table_for_tasks(runner.client, table.location, table.layout, writes=False)
    by_depth = [list(_parts(for_tasks, depth)) for depth in range(table.layout.depths)]
    parts = list(chain.from_iterable(by_depth))
    chosen = sample_of(by_depth, sample) if sample and sample < len(parts) else parts
    worst, furthest_off = runner.map_reduce("verify", _verify_part, chosen, _worse)
    return Certificate(worst, LIMITS[np.dtype(table.layout.dtype).itemsize], furthest_off, len(chosen), len(parts))
