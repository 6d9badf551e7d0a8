"""Measure a sweep's speed, and estimate the time that it still needs."""

import time

from farkle.pipeline.stages.convergence import sweeps_left
from farkle.pipeline.store import FinalRoundPiece, Header, Layout, Pace, Piece

# Measured on two players to 31,000: a position costs as much again for each so many steps
_TO_GO = 700  # between the hindmost player and the target
_BEHIND = 300  # between the hindmost player and the leader; half that once the leader is near the target


def effort_of(layout: Layout, block: tuple[int, ...]) -> float:
    """Estimate what one position of a block costs, as a multiple of one at the very end of the game.

    A player who is far behind does best to roll on to high totals, so their pass is longer.
    """
    to_go = layout.block_size * (layout.lattice.blocks_per_axis - 1 - min(block))
    behind = layout.block_size * (max(block) - min(block))
    near_target = max(block) == layout.lattice.blocks_per_axis - 1
    return 1 + to_go / _TO_GO + (2 if near_target else 1) * behind / _BEHIND


def _work_of(layout: Layout, piece: Piece) -> float:
    return 0 if isinstance(piece, FinalRoundPiece) else layout.positions_of(piece) * effort_of(layout, piece)


class Speedometer:
    """Counts positions and work. The clock starts with the first block done, so compiling is left out."""

    def __init__(self, header: Header) -> None:
        layout = self._layout = header.layout
        pieces = [layout.pieces(depth) for depth in range(layout.depths)]
        self._work_by_depth = [sum(_work_of(layout, piece) for piece in depth) for depth in pieces]
        skipped = sum(layout.positions_of(piece) for depth in pieces[: header.depths_done] for piece in depth)
        self.done = len(header.residuals) * layout.lattice.positions + skipped
        self._work = self._work_up_to(header, header.depths_done)
        self._start: tuple[float, int, float] | None = None  # the time, positions and work then
        self.positions_per_second: float | None = None
        self._work_per_second = 0.0

    def _work_up_to(self, header: Header, depth: int) -> float:
        """Add up the work of all earlier sweeps, and of the present one's depths before this."""
        return len(header.residuals) * sum(self._work_by_depth) + sum(self._work_by_depth[:depth])

    def add(self, piece: Piece) -> None:
        if isinstance(piece, FinalRoundPiece):
            return
        self.done += self._layout.positions_of(piece)
        self._work += _work_of(self._layout, piece)
        if self._start:
            seconds = max(time.monotonic() - self._start[0], 1e-3)
            self.positions_per_second = (self.done - self._start[1]) / seconds
            self._work_per_second = (self._work - self._start[2]) / seconds
        else:
            self._start = (time.monotonic(), self.done, self._work)

    def total(self, header: Header) -> int:
        """Count the positions of all sweeps. Under a penalty their number is an estimate."""
        return (len(header.residuals) + sweeps_left(header)) * self._layout.lattice.positions

    def _seconds_until(self, work: float) -> float | None:
        return max(work - self._work, 0) / self._work_per_second if self._work_per_second else None

    def seconds_to_next_checkpoint(self, header: Header) -> float:
        return self._seconds_until(self._work_up_to(header, header.depths_done + 1)) or 0

    def seconds_left(self, header: Header) -> float | None:
        return self._seconds_until(self._work_up_to(header, 0) + sweeps_left(header) * sum(self._work_by_depth))

    def pace(self, header: Header) -> Pace | None:
        rate, left = self.positions_per_second, self.seconds_left(header)
        if rate is None or left is None:
            return None
        return Pace(positions_per_second=rate, seconds_left=left, measured_at=time.time())
