"""Stage 1: list every cycle with its depth, one chunk of positions to a task."""

import operator

from farkle.kernels.solve.records import cycles_among
from farkle.pipeline.run import Run
from farkle.pipeline.store import Chunk, StoredTable


def enumerate_chunk(table: StoredTable, number: int) -> int:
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
    if run.layout.rules.rounds:
        run.writer.commit(enumerated=True, sorted=True)
        run.watcher.say(
            f"A game of rounds has no cycles to enumerate or sort. It has {run.layout.positions:,} positions."
        )
        return
    calls = [(run.table, number) for number in range(run.layout.cycles.shape[0])]
    count = run.runner.map_reduce("enumerate", enumerate_chunk, calls, operator.add)
    run.writer.commit(enumerated=True)
    run.watcher.say(f"Enumerated {count:,} cycles of {run.layout.lattice.positions:,} positions.")
