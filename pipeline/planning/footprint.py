"""Work out the disk and memory that a run needs, and refuse one that cannot fit."""

import shutil
from math import prod
from typing import NamedTuple

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.pipeline.planning.defaults import SORT_BYTES_PER_POSITION
from farkle.pipeline.store import Header, Layout, Location
from farkle.pipeline.units import size

PROCESS_BYTES = 260 << 20
"""Python with dask, numba and the compiled kernels, before any task runs; measured."""

_SCRATCH_BYTES_PER_CYCLE = 4  # its record, its place in a run and in a list, compressed; measured


class Footprint(NamedTuple):
    table_bytes: int
    scratch_bytes: int
    task_bytes: int  # the most that one task holds

    def process_bytes(self, threads: int) -> int:
        return PROCESS_BYTES + threads * self.task_bytes


def footprint(layout: Layout) -> Footprint:
    lattice, players = layout.lattice, layout.players
    rows, counts = lattice.size + layout.safe_lead + 1, layout.rules.farkle_counts
    column = layout.block_size ** (players - 1) * rows * counts**players * players
    # A block's task holds a column per rotation and about three more while it reads one. The C allocator
    # keeps as much again that has been freed.
    tasks = [2 * (players + 3) * column * np.dtype(layout.dtype).itemsize]
    tasks.append(layout.positions_per_chunk * SORT_BYTES_PER_POSITION)
    for array in layout.chance_arrays[1:]:
        tasks.append(2 * 8 * prod(array.chunks) * array.grid[2])  # in double precision, and as stored
    offers = len(layout.offer_chunks) * layout.offers.chunk_bytes if layout.rules.piggyback else 0
    if offers:  # two rotations' inputs and outputs, and as much again while they are read
        tasks.append(8 * lattice.blocks_per_axis * layout.offers.chunk_bytes)
    one_sweep = prod(layout.win.grid) * layout.win.chunk_bytes if layout.rules.penalty else 0
    return Footprint(
        table_bytes=sum(prod(array.grid) * array.chunk_bytes for array in layout.chance_arrays) + offers,
        scratch_bytes=_SCRATCH_BYTES_PER_CYCLE * lattice.movers * lattice.score_tuples // players + one_sweep,
        task_bytes=max(tasks),
    )


def require_disk(location: Location, header: Header) -> None:
    """Refuse a run whose remaining depths will not fit. An object store has no size to ask for."""
    if not location.folder or header.complete:
        return
    layout, needs = header.layout, footprint(header.layout)
    folder = location.folder
    stored = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    wanted = needs.table_bytes + needs.scratch_bytes - stored
    if wanted > free:
        halved = layout.precision == "double" and needs.table_bytes // 2 + needs.scratch_bytes <= free
        share = (free / (wanted + stored)) ** (1 / layout.players)
        target = int(layout.rules.target * share * 0.9) // 500 * 500
        remedies = [
            *(["`precision: single`"] if halved else []),
            *([f"a target of about {target}"] if target else []),
            f"an `output` with {size(wanted + stored)} free",
        ]
        raise FarkleError(
            f"this run needs {size(wanted)} more on the disk of {location}, which has"
            f" {size(free)} free; it would fit with {' or '.join(remedies)}"
        )


def require_memory(layout: Layout, limit: int, processes: int, threads: int, where: str) -> None:
    """Refuse workers that would outgrow their memory. `threads` is per process."""
    needs = footprint(layout)
    wanted = processes * needs.process_bytes(threads)
    if wanted > limit:
        fitting = (limit // processes - PROCESS_BYTES) // needs.task_bytes * processes
        remedy = f"{fitting} at a time would fit" if fitting > 0 else "give it more, or set a smaller block_size"
        raise FarkleError(
            f"{processes * threads} tasks at a time need {size(wanted)} of memory and {where} has"
            f" {size(limit)}; {remedy}"
        )
