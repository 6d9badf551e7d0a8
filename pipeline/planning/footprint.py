"""Work out the disk and memory that a run needs, and refuse one that cannot fit."""

import os
import shutil
from collections.abc import Iterable
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.pipeline.planning.defaults import SORT_BYTES_PER_POSITION
from farkle.pipeline.store import ArraySpec, Header, Layout, Location
from farkle.pipeline.units import size

PROCESS_BYTES = 350 << 20
"""Python with dask and numba, once it has compiled the kernels; measured."""

_LARGEST_KEPT = 32 << 20  # bytes; glibc hands any larger allocation back as soon as it is freed
_DESCRIPTIONS = 25  # files and folders of metadata and coordinates, for each player; about
_SCRATCH_BYTES_PER_CYCLE = 4  # its record, its place in a run and in a list, compressed; measured


class Footprint(NamedTuple):
    table_bytes: int
    scratch_bytes: int
    task_bytes: int  # the most that one task holds

    def process_bytes(self, threads: int) -> int:
        return PROCESS_BYTES + threads * self.task_bytes


def _cycles(layout: Layout) -> int:
    """Count the cycles, nearly: the few with fewer distinct turns than players count for less than one."""
    return layout.lattice.movers * layout.lattice.score_tuples // layout.players


def footprint(layout: Layout) -> Footprint:
    lattice, players = layout.lattice, layout.players
    rows, counts = lattice.size + layout.safe_lead + 1, layout.rules.counter_values
    column = layout.block_size ** (players - 1) * rows * counts**players * players
    column *= np.dtype(layout.dtype).itemsize
    # A block's task holds a column per rotation and about three more while it reads one. The C allocator
    # keeps as much again that has been freed, unless the arrays are large.
    tasks = [(players + 3) * (column + min(column, _LARGEST_KEPT))]
    tasks.append(max(layout.positions_per_chunk * SORT_BYTES_PER_POSITION, 2 * layout.cuts_bytes))
    for array in layout.final_arrays:
        tasks.append(2 * 8 * prod(array.chunks) * array.grid[2])  # in double precision, and as stored
    offers = len(layout.offer_chunks) * layout.offers.chunk_bytes if layout.rules.piggyback else 0
    if offers:  # two rotations' inputs and outputs, and as much again while they are read
        tasks.append(8 * lattice.blocks_per_axis * layout.offers.chunk_bytes)
    one_sweep = prod(layout.win.grid) * layout.win.chunk_bytes if layout.repeats_sweeps else 0
    return Footprint(
        table_bytes=sum(prod(array.grid) * array.chunk_bytes for array in layout.chance_arrays) + offers,
        scratch_bytes=_SCRATCH_BYTES_PER_CYCLE * _cycles(layout) + one_sweep,
        task_bytes=max(tasks),
    )


def _files_and_folders(chunks: Iterable[tuple[int, ...]]) -> int:
    """Count some chunks of one array, and the folders that lead to them: one for each of their numbers but the last."""
    count, level = 0, set(chunks)
    while level:
        count += len(level)
        level = {numbers[:-1] for numbers in level if numbers}
    return count


def _whole(array: ArraySpec) -> int:
    """Count all of an array's chunks, and their folders."""
    return sum(prod(array.grid[:length]) for length in range(len(array.grid) + 1))


def inodes(layout: Layout) -> int:
    """Count the most files and folders that a run has at one time."""
    lattice = layout.lattice
    lists = _files_and_folders((*block, 0) for depth in lattice.blocks_by_depth for block in depth)
    throughout = _whole(layout.cycles) + lists + _DESCRIPTIONS * layout.players
    # A run has a folder and a last chunk that is part full. The runs are removed before the sweep begins.
    runs = _cycles(layout) // layout.runs.chunks[1] + 2 * layout.runs.shape[0]
    chances = sum(map(_whole, layout.chance_arrays)) + 2 * _whole(layout.win) * layout.repeats_sweeps
    chances += _files_and_folders(chunk.numbers for chunk in layout.offer_chunks) + 2 * layout.depths
    return throughout + max(runs, chances)


def _require_inodes(location: Location, layout: Layout, disk: Path, stored: int) -> None:
    if not hasattr(os, "statvfs"):  # Windows has no such limit
        return
    status, wanted = os.statvfs(disk), inodes(layout) - stored
    if status.f_files and wanted > status.f_favail:  # a file system with no fixed number of inodes gives 0
        raise FarkleError(
            f"this run needs {wanted:,} more files and folders on the disk of {location}, which has inodes for"
            f" {status.f_favail:,}; it would fit with a larger block_size or another `output`"
        )


def require_disk(location: Location, header: Header) -> None:
    """Refuse a run whose remaining depths will not fit. An object store has no size to ask for."""
    if not location.folder or header.complete:
        return
    layout, needs = header.layout, footprint(header.layout)
    folder = location.folder
    present, disk = list(folder.rglob("*")), next(path for path in (folder, *folder.parents) if path.exists())
    stored, free = sum(file.stat().st_size for file in present if file.is_file()), shutil.disk_usage(disk).free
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
    _require_inodes(location, layout, disk, len(present))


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
