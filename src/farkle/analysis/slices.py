"""Cut two-dimensional slices out of a table, for the plots."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from farkle.game.checks import checked, mover_of, seats_of
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import STEP, Seat, Situation, newcomer, turn_graph
from farkle.kernels.turn import Chances
from farkle.pipeline.store import StoredTable
from farkle.strategies.optimal import Optimal


@dataclass(frozen=True)
class Cut:
    """A slice by the scores of the mover and the next player. Any others stay put, and nobody has farkles counted."""

    table: StoredTable
    others: tuple[Seat, ...]
    mover: int = 0  # as in `Situation`

    @classmethod
    def of(cls, table: StoredTable, others: tuple[int, ...] | None, mover: int | None = None) -> Self:
        rules, held = table.layout.rules, table.layout.players - 2
        others = (cls(table, ()).middle,) * held if others is None else others
        if len(others) != held:
            raise FarkleError(
                f"with {held + 2} players, `others` takes {held} scores, not {len(others)}", field="others"
            )
        cut = cls(table, seats_of(rules, others), mover_of(rules, held + 2, mover))
        cut._check(newcomer(rules))
        return cut

    def _check(self, mover: Seat) -> None:
        rules = self.table.layout.rules
        if not checked(TurnState(rules, (mover, newcomer(rules), *self.others), 0, rules.dice)).is_below_target:
            raise FarkleError(f"a plot needs scores below the target of {rules.target:,}")

    @property
    def indices(self) -> list[int]:
        """The indices of a newcomer and of every score above 0."""
        lattice = self.table.layout.lattice
        return [lattice.index_of(newcomer(lattice.rules)), *np.flatnonzero(lattice.scores > 0).tolist()]

    @property
    def scores(self) -> NDArray[np.int64]:
        return self.table.layout.lattice.scores[self.indices]

    @property
    def middle(self) -> int:
        """The score that is nearest to half the target."""
        return int(self.scores[np.abs(self.scores - self.table.layout.rules.target / 2).argmin()])

    def win_map(self) -> Chances:
        """The mover's chance at the start of a turn: [mover's score, next player's score]."""
        layout = self.table.layout
        held = (slice(index, index + 1) for index in map(layout.lattice.index_of, self.others))
        box = self.table.chances(self.mover, (slice(None), slice(None), *held))
        no_farkles: tuple[int | slice, ...] = (slice(None), 0, slice(None), 0, *(0, 0) * len(self.others))
        return box[no_farkles][..., 0][np.ix_(self.indices, self.indices)].astype(float)

    def frontier(self, score: int) -> Chances:
        """The least turn total that is banked, or NaN if none is: [next player's score, state - 1]."""
        rules, lattice = self.table.layout.rules, self.table.layout.lattice
        (mover,), optimal = seats_of(rules, (score,)), Optimal(self.table)
        self._check(mover)
        least, graph = mover.least_bank(rules) // STEP, turn_graph(rules)
        found = np.full((len(self.indices), graph.size), np.nan)
        for row, index in zip(found, self.indices, strict=True):
            situation = Situation(rules, (mover, lattice.seat_at(index), *self.others), mover=self.mover)
            bank = optimal.plan(situation).bank & graph.bank_mask
            bank = bank[min(least, len(bank) - 1) :]
            row[:] = np.where(bank.any(axis=0), STEP * (least + bank.argmax(axis=0)), np.nan)
        return found
