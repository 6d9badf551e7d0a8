"""Stage 1: list every cycle with its depth, one chunk of positions to a task."""

from farkle.kernels.solve.records import cycles_among
from farkle.pipeline.graph import Task
from farkle.pipeline.run import Run
from farkle.pipeline.store.layout import Chunk
from farkle.pipeline.store.reader import Table


def enumerate_chunk(table: Table, number: int) -> int:
    layout = table.layout
    start = number * layout.positions_per_chunk
    records = cycles_among(layout.lattice, start, min(start + layout.positions_per_chunk, layout.lattice.score_tuples))
    chunk = Chunk(layout.cycles, (number, 0))
    table.write_records(chunk, records)
    table.location.make_durable([chunk.key])
    return len(records)


def enumerate_cycles(run: Run) -> None:
    if run.header.enumerated:
        run.watcher.say("Skipped enumerate: already done.")
        return
    chunks = range(run.layout.cycles.shape[0])
    counts = run.compute([Task(("enumerate", number), enumerate_chunk, (number,)) for number in chunks])
    run.writer.commit(enumerated=True)
    run.watcher.say(f"Enumerated {sum(counts):,} cycles of {run.layout.lattice.positions:,} positions.")
