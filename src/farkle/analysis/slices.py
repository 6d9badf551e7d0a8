"""Two-dimensional cuts through a table, as numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from farkle.game.turn_state import Position, Situation, seats_of
from farkle.kernels.errors import FarkleError
from farkle.kernels.game.rules import STEP, Seat
from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import Chances
from farkle.pipeline.store.reader import Table
from farkle.strategies.optimal import Optimal


@dataclass(frozen=True)
class Cut:
    """The mover and the next player, with any others held where they are and nobody on a run of farkles."""

    table: Table
    others: tuple[Seat, ...]

    @classmethod
    def of(cls, table: Table, others: tuple[int, ...] | None) -> Self:
        rules, held = table.layout.rules, table.layout.players - 2
        others = (cls(table, ()).middle,) * held if others is None else others
        if len(others) != held:
            raise FarkleError(f"with {held + 2} players, --others takes {held} scores, not {len(others)}")
        cut = cls(table, seats_of(rules, others))
        cut._check(rules.newcomer)
        return cut

    def _check(self, mover: Seat) -> None:
        rules = self.table.layout.rules
        if max(Position(rules, (mover, rules.newcomer, *self.others)).scores) >= rules.target:
            raise FarkleError(f"a plot needs scores below the target of {rules.target:,}")

    @property
    def indices(self) -> list[int]:
        """Those of a newcomer and of every score above 0."""
        lattice = self.table.layout.lattice
        return [lattice.index_of(lattice.rules.newcomer), *np.flatnonzero(lattice.scores > 0).tolist()]

    @property
    def scores(self) -> NDArray[np.int64]:
        return self.table.layout.lattice.scores[self.indices]

    @property
    def middle(self) -> int:
        """The score that is nearest to half the target."""
        return int(self.scores[np.abs(self.scores - self.table.layout.rules.target / 2).argmin()])

    def win_map(self) -> Chances:
        """[mover's score, next player's score]: the mover's chance at the start of a turn."""
        layout = self.table.layout
        held = (slice(index, index + 1) for index in map(layout.lattice.index_of, self.others))
        box = self.table.chances((slice(None), slice(None), *held))
        no_farkles: tuple[int | slice, ...] = (slice(None), 0, slice(None), 0, *(0, 0) * len(self.others))
        return box[no_farkles][..., 0][np.ix_(self.indices, self.indices)].astype(float)

    def frontier(self, score: int) -> Chances:
        """[next player's score, dice left - 1]: the least turn total that is banked; NaN where none is."""
        rules, lattice = self.table.layout.rules, self.table.layout.lattice
        (mover,), optimal = seats_of(rules, (score,)), Optimal(self.table)
        self._check(mover)
        least = rules.least_bank(mover) // STEP
        found = np.full((len(self.indices), DICE), np.nan)
        for row, index in zip(found, self.indices, strict=True):
            bank = optimal.plan(Situation(rules, (mover, lattice.seat_at(index), *self.others))).bank[least:]
            row[:] = np.where(bank.any(axis=0), STEP * (least + bank.argmax(axis=0)), np.nan)
        if rules.roll_hot_dice:
            found[:, DICE - 1] = np.nan
        return found
