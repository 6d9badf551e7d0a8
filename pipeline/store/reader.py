"""Read a table's chances, in the shapes that turns need. Only the chunks that are needed are fetched."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from farkle.kernels.final_round import Leads, Line, line_on_demand, outright_win
from farkle.kernels.lattice import Block
from farkle.kernels.rules import STEP
from farkle.kernels.turn import Chances, Mix, Stored
from farkle.pipeline.store.arrays import Arrays
from farkle.pipeline.store.errors import UnfinishedTableError
from farkle.pipeline.store.header import Checkpoint, Header
from farkle.pipeline.store.layout import Region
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

    def block(self, block: Block) -> Stored:
        return self.read(self.layout.win, self.layout.lattice.spans(block))

    def position(self, scores: tuple[int, ...]) -> Chances:
        """The chances at the start of a turn, before the final round."""
        chances = self.read(self.layout.win, self._cells(scores))
        return chances.reshape(-1).astype(np.float64)

    def mix(self, scores: tuple[int, ...]) -> Mix | None:
        depth = self.layout.depth_of(self.layout.lattice.block_of(scores))
        return dict(Checkpoint.read(self.location, depth).mixes).get(scores)

    def line(self, scores: tuple[int, ...]) -> Stored:
        """[row, seat]: one line of `column`, from the mover's own score on."""
        own, *opponents = self._cells(scores)
        return self.column(tuple(opponents), own.start).reshape(-1, len(scores))

    def _cells(self, scores: tuple[int, ...]) -> Region:
        return tuple(slice(index, index + 1) for index in map(self.layout.lattice.index_of, scores))

    def column(self, opponents: Region, first_index: int) -> Stored:
        """[each opponent's cell, row, seat]: the next turn's chances for each score that the mover can bank to.

        The mover's seat is last. Rows run on past the target, and the last holds for all higher scores.
        """
        layout = self.layout
        below = self.read(layout.win, (*opponents, slice(first_index, None)))
        if not layout.rules.has_final_round:
            beyond = np.broadcast_to(outright_win(layout.players), (*below.shape[:-2], 1, layout.players))
            return np.concatenate([below, beyond], axis=-2, dtype=below.dtype)
        steps = np.broadcast_arrays(*np.ix_(*(layout.lattice.scores[span] // STEP for span in opponents)))
        leads = layout.final_grid.beyond_target
        return np.concatenate([below, leads.closed(self._final_lines(list(steps), 1, leads))], axis=-2)

    def _final_lines(self, steps: list[np.ndarray], ties: int, leads: Leads) -> Stored:
        """[..., leading score, chance] for remaining players with these scores, each [...] in steps."""
        grid = self.layout.final_grid
        indices, at_target = grid.locate(steps)
        indices.append(at_target + leads.first - grid.target)
        region = [slice(index.min(), index.max() + 1) for index in indices]
        region[-1] = slice(region[-1].start, region[-1].stop + leads.count - 1)
        box = self.read(self.layout.final_round(len(steps)), (slice(ties - 1, ties), *region))[0]
        lines = np.lib.stride_tricks.sliding_window_view(box, leads.count, axis=-2).swapaxes(-1, -2)
        return np.asarray(lines[*(index - span.start for index, span in zip(indices, region, strict=True))])

    def final_line(self, remaining: tuple[int, ...], leads: Leads, most_ties: int) -> Line:
        """The final round for these remaining scores, in steps: stored where it is, else worked out."""
        if not remaining:
            return leads.nobody_left
        layout, offered = self.layout, self.layout.final_grid.beyond_target
        stored = min(max(offered.first + offered.count - leads.first, 0), leads.count)
        near = Leads(leads.first, stored, capped=False)
        far = Leads(leads.first + stored, leads.count - stored, leads.capped)
        steps = [np.array(score) for score in remaining]
        parts: list[Line] = []
        if near.count:
            parts.append(lambda ties: self._final_lines(steps, ties, near))
        if far.count:
            parts.append(line_on_demand(layout.rules, layout.players, far, remaining, most_ties))
        lines = {ties: np.concatenate([part(ties) for part in parts]) for ties in range(1, most_ties + 1)}
        return lines.__getitem__
