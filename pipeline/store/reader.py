"""Read a table's chances, in the shapes that turns need. Only the chunks that are needed are fetched."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np

from farkle.kernels.errors import command_line
from farkle.kernels.game import STEP, Rotation, Seat, ending_of
from farkle.kernels.solve.final_round import Chaser, Leads
from farkle.kernels.turn import Chances, Mix, Stored, rows_past_target
from farkle.pipeline.store.arrays import Arrays
from farkle.pipeline.store.errors import UnfinishedTableError
from farkle.pipeline.store.header import Checkpoint, Header, Shortfall
from farkle.pipeline.store.layout import LAST_SWEEP, Region, Sweep
from farkle.pipeline.store.location import Location


@dataclass(frozen=True)
class StoredTable(Arrays):
    """A table in its store. It is opened by `open`; the stages also use it while it is unfinished."""

    shortfall: Shortfall | None = None  # of a finished table that is not exact

    @classmethod
    def open(cls, place: str | Path) -> Self:
        """Open a finished table."""
        location = Location.of(place)
        return cls.finished(location, Header.read(location))

    @classmethod
    def finished(cls, location: Location, header: Header) -> Self:
        """Open a table whose header has been read, or refuse it if it is unfinished."""
        if not header.complete:
            of_sweep = f" of sweep {header.sweep.number}" if header.layout.repeats_sweeps else ""
            raise UnfinishedTableError(
                f"{location} is unfinished ({header.depths_done} of {header.layout.depths} depths{of_sweep});"
                f" finish it with: {command_line('solve', str(location))}"
            )
        return cls(location, header.layout, header.shortfall)

    def chances(self, mover: int, scores: Region, sweep: Sweep = LAST_SWEEP) -> Stored:
        """Read a region of positions: [cell, counter, for each seat in turn, then seat]."""
        layout = self.layout
        values = self.read(layout.win_of(sweep), layout.win_region(mover, scores))
        values = values[0] if layout.lattice.movers > 1 else values
        return values if layout.has_counters else np.expand_dims(values, tuple(range(1, 2 * len(scores), 2)))

    def offers(self, mover: int, scores: Region) -> Stored:
        """Read [mover's score, other's score, other's score before their bank, hand - 1]: the chance on rolling."""
        values = self.read(self.layout.offers, self.layout.win_region(mover, scores))
        return values[0] if self.layout.lattice.movers > 1 else values

    def position(self, seats: tuple[Seat, ...], mover: int = 0) -> Chances:
        """Read each seat's chance at the start of a turn, before the final round."""
        layout, rules = self.layout, self.layout.rules
        if rules.rounds:
            other = seats[1] if len(seats) > 1 else Seat(rules.target)
            lead = np.clip((seats[0].score - other.score) // STEP, -layout.safe_lead, layout.safe_lead)
            stored = self.read(layout.final_round(sum(rules.rounds - seat.turns for seat in seats)), ())
            found = stored[seats[0].standing(rules), other.standing(rules), lead + layout.safe_lead]
            return np.array(found[: len(seats)], np.float64)
        counts = (axis for seat in seats for axis in (0, seat.counter))
        return np.array(self.chances(mover, self._cells(seats))[*counts], np.float64)

    def mix(self, seats: tuple[Seat, ...], mover: int = 0) -> Mix | None:
        layout, indices = self.layout, tuple(map(self.layout.lattice.index_of, seats))
        group = layout.checkpoint_group(layout.depth_of(layout.lattice.block_of(indices)))
        return self._mixes(group).get(layout.lattice.mix_key(Rotation(mover, indices)))

    def _mixes(self, group: str) -> dict[tuple[int, ...], Mix]:
        return dict(Checkpoint.read(self.location, group).mixes)

    def line(self, mover: int, opponents: tuple[Seat, ...], first_index: int) -> Stored:
        """Read `successors` for one set of opponents: [row, mover's counter, seat]."""
        counts = (axis for seat in opponents for axis in (0, seat.counter))
        line: Stored = self.successors(mover, self._cells(opponents), first_index)[*counts]
        return line

    def _cells(self, seats: tuple[Seat, ...]) -> Region:
        return tuple(slice(index, index + 1) for index in map(self.layout.lattice.index_of, seats))

    def successors(self, mover: int, opponents: Region, first_index: int, sweep: Sweep = LAST_SWEEP) -> Stored:
        """Read the next turn's chances for each score that the mover can end on, with axes as in `chances`.

        The mover comes last. Their rows run on past the target, and the last holds for all higher scores.
        """
        layout, ending = self.layout, ending_of(self.layout.rules)
        following = (mover + 1) % layout.lattice.movers
        below = self.chances(following, (*opponents, slice(first_index, None)), sweep)
        chasers = ending.final_turns(layout.players, mover)
        leads = layout.final_grid.beyond_target.count if layout.final_depths else 1
        final_round = np.ones((leads, 1), below.dtype)
        if chasers:
            final_round = self._final_round_of(following, opponents[:chasers])
        beyond = rows_past_target(final_round, layout.players)
        # It is the same for every farkle count of the mover's, and whatever the scores of those who have finished.
        beyond = np.expand_dims(beyond, (*range(2 * chasers, 2 * len(opponents)), -2))
        beyond = np.broadcast_to(beyond, (*below.shape[:-3], beyond.shape[-3], *below.shape[-2:]))
        return np.concatenate([below, beyond], axis=-3)

    def _final_round_of(self, mover: int, chasers: Region) -> Stored:
        """Read the final round under one leader: [cell, farkle count, for each chaser, then leading score, chance]."""
        layout, lattice, leads = self.layout, self.layout.lattice, self.layout.final_grid.beyond_target
        steps = list(np.broadcast_arrays(*np.ix_(*(lattice.scores[span] // STEP for span in chasers))))
        if not layout.rules.penalty:
            return np.expand_dims(self._final_lines(mover, steps, 0, 1, leads), tuple(range(1, 2 * len(steps), 2)))
        lines = cache(lambda risks: self._final_lines(mover, steps, risks, 1, leads))
        axes = (length for cells in steps[0].shape for length in (cells, layout.rules.farkle_counts))
        chances = np.empty((*axes, leads.count, len(chasers) + 1), layout.dtype)
        for counts in product(range(layout.rules.farkle_counts), repeat=len(chasers)):
            at_risk = [
                [lattice.seat_at(index, count).at_risk(layout.rules) for index in range(span.start, span.stop)]
                for span, count in zip(chasers, counts, strict=True)
            ]
            risks = _risk_bits(np.ix_(*(np.array(flags, int) for flags in at_risk)))
            with_counts = chances[*(axis for count in counts for axis in (slice(None), count))]
            for bits in np.unique(risks).tolist():
                np.copyto(with_counts, lines(bits), where=(risks == bits)[..., None, None])
        return chances

    def _final_lines(self, mover: int, steps: list[Any], risks: int, ties: int, leads: Leads) -> Stored:
        """Read [..., leading score, chance] for remaining players with these scores, each [...] in steps."""
        grid = self.layout.final_grid
        indices, at_target = grid.locate(steps)
        indices.append(at_target + leads.first - grid.target)
        region = [slice(index.min(), index.max() + 1) for index in indices]
        region[-1] = slice(region[-1].start, region[-1].stop + leads.count - 1)
        first = grid.first_index(mover, risks, len(steps))
        kind = slice(first, first + 1), slice(ties - 1, ties)
        box = self.read(self.layout.final_round(len(steps)), (*kind, *region))[0, 0]
        lines = np.lib.stride_tricks.sliding_window_view(box, leads.count, axis=-2).swapaxes(-1, -2)
        return np.asarray(lines[*(index - span.start for index, span in zip(indices, region, strict=True))])

    def final_round(self, mover: int, chasers: tuple[Chaser, ...], leads: Leads, ties: int) -> Stored:
        """Read the final round for these remaining players and so many tied leaders: [leading score, chance]."""
        steps = [np.array(chaser.score) for chaser in chasers]
        return self._final_lines(mover, steps, _risk_bits(chaser.at_risk for chaser in chasers), ties, leads)


def _risk_bits(at_risk: Iterable[Any]) -> Any:
    """Pack flags, or arrays of them, into one bit for each remaining player, the next to move lowest."""
    return sum(flag << seat for seat, flag in enumerate(at_risk))
