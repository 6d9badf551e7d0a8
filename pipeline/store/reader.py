"""Read a table's chances, in the shapes that turns need. Only the chunks that are needed are fetched."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np

from farkle.kernels.game.rules import STEP, Seat
from farkle.kernels.solve.final_round import Chaser, Leads, Line, line_on_demand
from farkle.kernels.turn.plain import Chances, Mix, Stored
from farkle.pipeline.store.arrays import Arrays
from farkle.pipeline.store.errors import UnfinishedTableError
from farkle.pipeline.store.header import Checkpoint, Header
from farkle.pipeline.store.layout import LAST_SWEEP, Region, Sweep
from farkle.pipeline.store.location import Location


@dataclass(frozen=True)
class Table(Arrays):
    @classmethod
    def open(cls, place: str | Path) -> Self:
        """A finished table."""
        location = Location.of(place)
        header = Header.read(location)
        if not header.complete:
            raise UnfinishedTableError(
                f"{location} is unfinished ({header.depths_done} of {header.layout.depths} depths);"
                " run its `farkle solve` again to finish it"
            )
        return cls(location, header.layout)

    def chances(self, scores: Region, sweep: Sweep = LAST_SWEEP) -> Stored:
        """[cell, farkle count, for each seat in turn, then seat]; without a penalty there is one count."""
        layout = self.layout
        values = self.read(layout.win_of(sweep), layout.win_region(scores))
        return values if layout.rules.penalty else np.expand_dims(values, tuple(range(1, 2 * len(scores), 2)))

    def position(self, seats: tuple[Seat, ...]) -> Chances:
        """The chances at the start of a turn, before the final round."""
        counts = (axis for seat in seats for axis in (0, seat.farkles))
        return np.array(self.chances(self._cells(seats))[*counts], np.float64)

    def mix(self, seats: tuple[Seat, ...]) -> Mix | None:
        layout, indices = self.layout, tuple(map(self.layout.lattice.index_of, seats))
        group = layout.checkpoint_group(layout.depth_of(layout.lattice.block_of(indices)))
        return self._mixes(group).get(indices)

    def _mixes(self, group: str) -> dict[tuple[int, ...], Mix]:
        return dict(Checkpoint.read(self.location, group).mixes)

    def line(self, opponents: tuple[Seat, ...], first_index: int) -> Stored:
        """[row, mover's farkle count, seat]: one line of `column`."""
        counts = (axis for seat in opponents for axis in (0, seat.farkles))
        line: Stored = self.column(self._cells(opponents), first_index)[*counts]
        return line

    def _cells(self, seats: tuple[Seat, ...]) -> Region:
        return tuple(slice(index, index + 1) for index in map(self.layout.lattice.index_of, seats))

    def column(self, opponents: Region, first_index: int, sweep: Sweep = LAST_SWEEP) -> Stored:
        """The next turn's chances for each score that the mover can end on, with axes as in `chances`.

        The mover comes last. Their rows run on past the target, and the last holds for all higher scores.
        """
        layout = self.layout
        below = self.chances((*opponents, slice(first_index, None)), sweep)
        rows = layout.final_grid.beyond_target.count if layout.rules.has_final_round else 1
        column = np.empty((*below.shape[:-3], below.shape[-3] + rows, *below.shape[-2:]), below.dtype)
        column[..., :-rows, :, :] = below
        beyond = column[..., -rows:, :, :]
        if layout.rules.has_final_round:
            self._fill_final_round(beyond, opponents)
        else:
            beyond[...] = np.eye(layout.players)[-1]
        return column

    def _fill_final_round(self, beyond: Stored, opponents: Region) -> None:
        layout, lattice = self.layout, self.layout.lattice
        steps = list(np.broadcast_arrays(*np.ix_(*(lattice.scores[span] // STEP for span in opponents))))
        lines = cache(lambda risks: self._final_lines(steps, risks, 1, layout.final_grid.beyond_target))
        for counts in product(range(layout.rules.farkle_counts), repeat=len(opponents)):
            at_risk = [
                [layout.rules.at_risk(lattice.seat_at(index, count)) for index in range(span.start, span.stop)]
                for span, count in zip(opponents, counts, strict=True)
            ]
            risks = _risk_bits(np.ix_(*(np.array(flags, int) for flags in at_risk)))
            with_counts = beyond[*(axis for count in counts for axis in (slice(None), count))]
            for bits in np.unique(risks).tolist():
                np.copyto(with_counts, lines(bits)[..., None, :], where=(risks == bits)[..., None, None, None])

    def _final_lines(self, steps: list[Any], risks: int, ties: int, leads: Leads) -> Stored:
        """[..., leading score, chance] for remaining players with these scores, each [...] in steps."""
        grid = self.layout.final_grid
        indices, at_target = grid.locate(steps)
        indices.append(at_target + leads.first - grid.target)
        region = [slice(index.min(), index.max() + 1) for index in indices]
        region[-1] = slice(region[-1].start, region[-1].stop + leads.count - 1)
        kind = slice(risks, risks + 1), slice(ties - 1, ties)
        box = self.read(self.layout.final_round(len(steps)), (*kind, *region))[0, 0]
        lines = np.lib.stride_tricks.sliding_window_view(box, leads.count, axis=-2).swapaxes(-1, -2)
        return np.asarray(lines[*(index - span.start for index, span in zip(indices, region, strict=True))])

    def final_line(self, remaining: tuple[Seat, ...], leads: Leads, most_ties: int) -> Line:
        """The final round for these remaining players: stored where it is, else worked out."""
        if not remaining:
            return leads.nobody_left
        layout, offered = self.layout, self.layout.final_grid.beyond_target
        chasers = tuple(Chaser(seat.score // STEP, layout.rules.at_risk(seat)) for seat in remaining)
        stored = min(max(offered.first + offered.count - leads.first, 0), leads.count)
        near = Leads(leads.first, stored, capped=False)
        far = Leads(leads.first + stored, leads.count - stored, leads.capped)
        steps, risks = [np.array(chaser.score) for chaser in chasers], _risk_bits(c.at_risk for c in chasers)
        parts: list[Line] = []
        if near.count:
            parts.append(lambda ties: self._final_lines(steps, risks, ties, near))
        if far.count:
            parts.append(line_on_demand(layout.rules, layout.players, far, chasers, most_ties))
        lines = {ties: np.concatenate([part(ties) for part in parts]) for ties in range(1, most_ties + 1)}
        return lines.__getitem__


def _risk_bits(at_risk: Iterable[Any]) -> Any:
    """One bit per remaining player, the next to move lowest. For flags and for arrays of them."""
    return sum(flag << seat for seat, flag in enumerate(at_risk))
