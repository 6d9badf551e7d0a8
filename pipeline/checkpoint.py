"""Stage 4: record each finished depth, and re-check the record against what is stored."""

from collections.abc import Iterator
from functools import reduce

from distributed import secede

from farkle.pipeline.graph import Task
from farkle.pipeline.run import Run
from farkle.pipeline.store.errors import DamagedTableError
from farkle.pipeline.store.header import Checkpoint, Pace, Tally
from farkle.pipeline.store.layout import Chunk, Layout
from farkle.pipeline.store.reader import Table
from farkle.pipeline.store.writer import Writer

_CHUNKS_PER_TASK = 64


def _chunks_of_depth(layout: Layout, depth: int) -> list[Chunk]:
    return [chunk for piece in layout.pieces(depth) for chunk in layout.chunks_of(piece)]


def make_depth_durable(table: Table, depth: int) -> None:
    secede()  # this only waits for the disk, so the worker can start another task meanwhile
    table.location.make_durable([chunk.key for chunk in _chunks_of_depth(table.layout, depth)])


def commit_depth(writer: Writer, found: Checkpoint, pace: Pace | None) -> None:
    """Record the next depth, whose chunks are durable. The header's rename is the moment it counts."""
    header = writer.header
    found.write(writer.location, header.depths_done)
    writer.commit(depths_done=header.depths_done + 1, tally=header.tally.plus(found.tally), pace=pace)


def first_fault(table: Table, chunks: list[Chunk]) -> str | None:
    try:
        for chunk in chunks:
            table.read(chunk.array, chunk.region)
    except DamagedTableError as error:
        return error.fault
    return None


def _checks(part: object, chunks: list[Chunk]) -> Iterator[Task]:
    for first in range(0, len(chunks), _CHUNKS_PER_TASK):
        yield Task(("checkpoint", part, first), first_fault, (chunks[first : first + _CHUNKS_PER_TASK],))


def _faults(run: Run, tasks: list[Task]) -> dict[object, str]:
    """One fault for each part that has any."""
    return {task.key[1]: fault for task, fault in zip(tasks, run.compute(tasks), strict=True) if fault}


def recheck(run: Run) -> list[str]:
    """Read all that the record vouches for, and fall back to what is intact. Return the faults."""
    layout, header = run.layout, run.header
    depths = range(header.depths_done)
    damaged = _faults(run, [task for depth in depths for task in _checks(depth, _chunks_of_depth(layout, depth))])
    faults, intact = [], []
    for depth in depths:
        try:
            if depth in damaged:
                raise DamagedTableError(run.writer.location, damaged[depth])
            intact.append(Checkpoint.read(run.writer.location, depth).tally)
        except DamagedTableError as error:
            faults.append(error.fault)
            run.writer.commit(depths_done=depth, tally=reduce(Tally.plus, intact, Tally()), pace=None)
            run.watcher.say(f"Found that {error.fault}: fell back to {depth} of {layout.depths} depths.")
            break

    # The work files matter only while there is something left to do with them.
    lists = [layout.work_list(block) for blocks in layout.lattice.blocks_by_depth for block in blocks]
    for flag, chunks in (("sorted", lists), ("enumerated", list(layout.cycles.chunks_in(())))):
        if getattr(run.header, flag) and not (run.header.complete or (flag == "enumerated" and run.header.sorted)):
            for fault in _faults(run, list(_checks(flag, chunks))).values():
                faults.append(fault)
                run.writer.commit(**{flag: False})
                run.watcher.say(f"Found that {fault}: the cycles must be {flag} again.")
    return faults
