"""Stage 3: solve the final round and then the work lists, from the endgame outward.

A block starts as soon as the blocks ahead of it are done, so depths overlap and no core waits at a
barrier. Checkpoints follow behind, in order.
"""

import time
from collections import defaultdict
from collections.abc import Iterator

from farkle.kernels.errors import FarkleError
from farkle.pipeline.checkpoint import commit_depth, make_depth_durable
from farkle.pipeline.graph import Key, Task
from farkle.pipeline.pieces import solve_piece
from farkle.pipeline.run import OutOfTimeError, Progress, Run
from farkle.pipeline.store.header import Checkpoint, Pace
from farkle.pipeline.store.layout import FinalRoundPiece, Layout, Piece


def _key(depth: int, piece: Piece) -> Key:
    return ("sweep-final-round" if isinstance(piece, FinalRoundPiece) else "sweep", depth, piece)


def sweep_graph(layout: Layout, first_depth: int) -> Iterator[Task]:
    for depth in range(first_depth, layout.depths):
        keys = []
        for piece in layout.pieces(depth):
            if depth > layout.final_depths and not isinstance(piece, FinalRoundPiece):
                ahead: list[Piece] = [*layout.lattice.blocks_ahead(piece)]
            else:
                ahead = layout.pieces(depth - 1) if depth else []
            keys.append(_key(depth, piece))
            yield Task(keys[-1], solve_piece, (piece,), [_key(depth - 1, p) for p in ahead], -depth)
        yield Task(("checkpoint", depth), make_depth_durable, (depth,), [*keys, ("checkpoint", depth - 1)], 1)


class _Speedometer:
    """Counts positions. The clock starts with the first block done, so compiling is left out."""

    def __init__(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        self.rate: float | None = None  # positions a second
        self._start: tuple[float, int] | None = None

    def add(self, positions: int) -> None:
        self.done += positions
        if self._start and positions:
            self.rate = (self.done - self._start[1]) / max(time.monotonic() - self._start[0], 1e-3)
        elif positions:
            self._start = (time.monotonic(), self.done)

    def seconds_until(self, done: int) -> float | None:
        return (done - self.done) / self.rate if self.rate else None

    @property
    def pace(self) -> Pace | None:
        if self.rate is None:
            return None
        left = (self.total - self.done) / self.rate
        return Pace(positions_per_second=self.rate, seconds_left=left, measured_at=time.time())


def sweep(run: Run) -> None:
    layout, first_depth = run.layout, run.header.depths_done
    if run.header.complete:
        run.watcher.say(f"Skipped sweep: all {layout.depths} depths are already done.")
        return
    if not run.header.sorted:
        raise FarkleError(f"{run.writer.location} has no work lists; run `farkle enumerate` and `farkle sort` first")
    if first_depth:
        run.watcher.say(f"Skipped {first_depth} of {layout.depths} depths: resuming from their checkpoint.")
    positions = [sum(map(layout.positions_of, layout.pieces(depth))) for depth in range(layout.depths)]
    speed = _Speedometer(sum(positions[:first_depth]), sum(positions))
    found: dict[int, Checkpoint] = defaultdict(Checkpoint)
    for (stage, depth, *piece), result in run.stream(sweep_graph(layout, first_depth)):
        if stage == "checkpoint":
            commit_depth(run.writer, found.pop(depth), speed.pace)
            next_depth = max(speed.seconds_until(sum(positions[: depth + 2])) or 0, 0)
            if run.deadline and not run.header.complete and time.monotonic() + next_depth > run.deadline:
                raise OutOfTimeError
        else:
            found[depth] = found[depth].plus(result)
            speed.add(layout.positions_of(*piece))
        progress = Progress("sweep", speed.done, speed.total, speed.seconds_until(speed.total), speed.rate)
        run.watcher.advance(progress, run.header)
