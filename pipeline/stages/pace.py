"""Measure a sweep's speed, and estimate the time that it still needs."""

import time
from collections import deque
from statistics import fmean
from typing import NamedTuple

from farkle.pipeline.stages.convergence import sweeps_left
from farkle.pipeline.store import FinalRoundPiece, Header, Layout, Pace, Piece

# Measured on two players to 31,000: a position costs as much again for each so many steps
_TO_GO = 2000  # between the hindmost player and the target
_BEHIND = 250  # between the hindmost player and the leader
_NEAR_TARGET = 1.35  # times as much, for each player in the last block, where a pass can take fewer shortcuts

# The first blocks are the endgame's. They cost more than the rest, and they have to compile.
# So no time left is given until the speed is measured from beyond this share of a run's work, and so many readings.
_SETTLED = 0.08
_FIRST_READINGS = 2


def effort_of(layout: Layout, block: tuple[int, ...]) -> float:
    """Estimate what one position of a block costs, as compared with those of the game's other blocks.

    A player who is far behind does best to roll on to high totals, so their pass is longer. With loaded dice a
    pass is long whoever leads: it runs to the target, and on to a safe lead.
    """
    if layout.rules.dice_sets or layout.rules.most_uses:
        steps_to_go = fmean(layout.lattice.size - (span.start + span.stop) / 2 for span in layout.lattice.spans(block))
        return steps_to_go + layout.safe_lead
    to_go = layout.block_size * (layout.lattice.blocks_per_axis - 1 - min(block))
    behind = layout.block_size * (max(block) - min(block))
    near_target = block.count(layout.lattice.blocks_per_axis - 1)
    return (1 + to_go / _TO_GO + behind / _BEHIND) * _NEAR_TARGET**near_target


def _work_of_depth(layout: Layout, depth: int, threads: int) -> dict[Piece, float]:
    """Estimate the work of each block. Threads that wait for a depth's dearest block count as work too."""
    blocks = [piece for piece in layout.pieces(depth) if not isinstance(piece, FinalRoundPiece)]
    work = [layout.positions_of(block) * effort_of(layout, block) for block in blocks]
    with_waiting = max(threads * max(work) / sum(work), 1) if work else 1
    return {block: each * with_waiting for block, each in zip(blocks, work, strict=True)}


class _Reading(NamedTuple):
    seconds: float
    positions: float
    work: float


class Speedometer:
    """Counts positions and work. The speed is that of the later half of this run's work, so its start is forgotten."""

    def __init__(self, header: Header, threads: int) -> None:
        layout = self._layout = header.layout
        pieces = [layout.pieces(depth) for depth in range(layout.depths)]
        by_depth = [_work_of_depth(layout, depth, threads) for depth in range(layout.depths)]
        self._work_of = {block: work for depth in by_depth for block, work in depth.items()}
        self._work_by_depth = [sum(depth.values()) for depth in by_depth]
        skipped = sum(layout.positions_of(piece) for depth in pieces[: header.depths_done] for piece in depth)
        self.done: float = len(header.residuals) * layout.lattice.positions + skipped
        self._work = self._work_before = self._work_up_to(header, header.depths_done)
        self._readings = deque[_Reading]()
        self._forgotten = 0  # readings
        self.positions_per_second: float | None = None
        self._work_per_second = 0.0

    def _work_up_to(self, header: Header, depth: int) -> float:
        """Add up the work of all earlier sweeps, and of the present one's depths before this."""
        return len(header.residuals) * sum(self._work_by_depth) + sum(self._work_by_depth[:depth])

    def add(self, piece: Piece, share: float = 1) -> None:
        """Count a share of a piece as done just now."""
        if isinstance(piece, FinalRoundPiece) or not share:
            return
        self.done += share * self._layout.positions_of(piece)
        self._work += share * self._work_of[piece]
        now, readings = _Reading(time.monotonic(), self.done, self._work), self._readings
        while len(readings) > 1 and readings[1].work < (self._work_before + now.work) / 2:
            readings.popleft()
            self._forgotten += 1
        if readings:
            seconds = max(now.seconds - readings[0].seconds, 1e-3)
            self.positions_per_second = (now.positions - readings[0].positions) / seconds
            self._work_per_second = (now.work - readings[0].work) / seconds
        readings.append(now)

    def total(self, header: Header) -> int:
        """Count the positions of all sweeps. Under a penalty their number is an estimate."""
        return (len(header.residuals) + sweeps_left(header)) * self._layout.lattice.positions

    def _seconds_until(self, work: float) -> float | None:
        return max(work - self._work, 0) / self._work_per_second if self._work_per_second else None

    def seconds_to_next_checkpoint(self, header: Header) -> float:
        return self._seconds_until(self._work_up_to(header, header.depths_done + 1)) or 0

    def seconds_left(self, header: Header) -> float | None:
        """Estimate the time left, or return None while it is too early to tell."""
        in_all = self._work_up_to(header, 0) + sweeps_left(header) * sum(self._work_by_depth)
        settled_from = self._work_before + _SETTLED * (in_all - self._work_before)
        if self._forgotten < _FIRST_READINGS or self._readings[0].work < settled_from:
            return None
        return self._seconds_until(in_all)

    def pace(self, header: Header) -> Pace | None:
        rate, left = self.positions_per_second, self.seconds_left(header)
        if rate is None or left is None:
            return None
        return Pace(positions_per_second=rate, seconds_left=left, measured_at=time.time())
