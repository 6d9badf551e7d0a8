"""Read a table's chances, in the shapes that turns need. Only the chunks that are needed are fetched."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np

from farkle.kernels.errors import command_line
from farkle.kernels.game import STEP, Seat
from farkle.kernels.solve.final_round import Chaser, Leads
from farkle.kernels.turn import Chances, Mix, Stored
from farkle.pipeline.store.arrays import Arrays
from farkle.pipeline.store.errors import UnfinishedTableError
from farkle.pipeline.store.header import Checkpoint, Header
from farkle.pipeline.store.layout import LAST_SWEEP, Region, Sweep
from farkle.pipeline.store.location import Location


@dataclass(frozen=True)
class StoredTable(Arrays):
    """A table in its store. It is opened by `open`; the stages also use it while it is unfinished."""

    @classmethod
    def open(cls, place: str | Path) -> Self:
        """Open a finished table."""
        location = Location.of(place)
        return cls.finished(location, Header.read(location))

    @classmethod
    def finished(cls, location: Location, header: Header) -> Self:
        """Open a table whose header has been read, or refuse it if it is unfinished."""
        if not header.complete:
            raise UnfinishedTableError(
                f"{location} is unfinished ({header.depths_done} of {header.layout.depths} depths);"
                f" finish it with: {command_line('solve', str(location))}"
            )
        return cls(location, header.layout)

    def chances(self, scores: Region, sweep: Sweep = LAST_SWEEP) -> Stored:
        """Read a region of positions: [cell, farkle count, for each seat in turn, then seat]."""
        layout = self.layout
        values = self.read(layout.win_of(sweep), layout.win_region(scores))
        return values if layout.rules.penalty else np.expand_dims(values, tuple(range(1, 2 * len(scores), 2)))

    def position(self, seats: tuple[Seat, ...]) -> Chances:
        """Read each seat's chance at the start of a turn, before the final round."""
        counts = (axis for seat in seats for axis in (0, seat.farkles))
        return np.array(self.chances(self._cells(seats))[*counts], np.float64)

    def mix(self, seats: tuple[Seat, ...]) -> Mix | None:
        layout, indices = self.layout, tuple(map(self.layout.lattice.index_of, seats))
        group = layout.checkpoint_group(layout.depth_of(layout.lattice.block_of(indices)))
        return self._mixes(group).get(indices)

    def _mixes(self, group: str) -> dict[tuple[int, ...], Mix]:
        return dict(Checkpoint.read(self.location, group).mixes)

    def line(self, opponents: tuple[Seat, ...], first_index: int) -> Stored:
        """Read `successors` for one set of opponents: [row, mover's farkle count, seat]."""
        counts = (axis for seat in opponents for axis in (0, seat.farkles))
        line: Stored = self.successors(self._cells(opponents), first_index)[*counts]
        return line

    def _cells(self, seats: tuple[Seat, ...]) -> Region:
        return tuple(slice(index, index + 1) for index in map(self.layout.lattice.index_of, seats))

    def successors(self, opponents: Region, first_index: int, sweep: Sweep = LAST_SWEEP) -> Stored:
        """Read the next turn's chances for each score that the mover can end on, with axes as in `chances`.

        The mover comes last. Their rows run on past the target, and the last holds for all higher scores.
        """
        layout = self.layout
        below = self.chances((*opponents, slice(first_index, None)), sweep)
        rows = layout.final_grid.beyond_target.count if layout.final_depths else 1
        lines = np.empty((*below.shape[:-3], below.shape[-3] + rows, *below.shape[-2:]), below.dtype)
        lines[..., :-rows, :, :] = below
        beyond = lines[..., -rows:, :, :]
        if layout.final_depths:
            self._fill_final_round(beyond, opponents)
        else:
            beyond[...] = np.eye(layout.players)[-1]
        return lines

    def _fill_final_round(self, beyond: Stored, opponents: Region) -> None:
        layout, lattice = self.layout, self.layout.lattice
        steps = list(np.broadcast_arrays(*np.ix_(*(lattice.scores[span] // STEP for span in opponents))))
        lines = cache(lambda risks: self._final_lines(steps, risks, 1, layout.final_grid.beyond_target))
        for counts in product(range(layout.rules.farkle_counts), repeat=len(opponents)):
            at_risk = [
                [lattice.seat_at(index, count).at_risk(layout.rules) for index in range(span.start, span.stop)]
                for span, count in zip(opponents, counts, strict=True)
            ]
            risks = _risk_bits(np.ix_(*(np.array(flags, int) for flags in at_risk)))
            with_counts = beyond[*(axis for count in counts for axis in (slice(None), count))]
            for bits in np.unique(risks).tolist():
                np.copyto(with_counts, lines(bits)[..., None, :], where=(risks == bits)[..., None, None, None])

    def _final_lines(self, steps: list[Any], risks: int, ties: int, leads: Leads) -> Stored:
        """Read [..., leading score, chance] for remaining players with these scores, each [...] in steps."""
        grid = self.layout.final_grid
        indices, at_target = grid.locate(steps)
        indices.append(at_target + leads.first - grid.target)
        region = [slice(index.min(), index.max() + 1) for index in indices]
        region[-1] = slice(region[-1].start, region[-1].stop + leads.count - 1)
        kind = slice(risks, risks + 1), slice(ties - 1, ties)
        box = self.read(self.layout.final_round(len(steps)), (*kind, *region))[0, 0]
        lines = np.lib.stride_tricks.sliding_window_view(box, leads.count, axis=-2).swapaxes(-1, -2)
        return np.asarray(lines[*(index - span.start for index, span in zip(indices, region, strict=True))])

    def final_round(self, chasers: tuple[Chaser, ...], leads: Leads, ties: int) -> Stored:
        """Read the final round for these remaining players and so many tied leaders: [leading score, chance]."""
        steps = [np.array(chaser.score) for chaser in chasers]
        return self._final_lines(steps, _risk_bits(chaser.at_risk for chaser in chasers), ties, leads)


def _risk_bits(at_risk: Iterable[Any]) -> Any:
    """Pack flags, or arrays of them, into one bit for each remaining player, the next to move lowest."""
    return sum(flag << seat for seat, flag in enumerate(at_risk))
