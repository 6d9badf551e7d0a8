"""The chances against an opponent whose way of playing is known. They stand in for a table's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import Situation
from farkle.kernels.turn import Chances
from farkle.pipeline.store import Layout


class ReplyValues(NamedTuple):
    """The chances of a player who makes the best reply from one seat, as their turn ends."""

    # [the opponent's score index, their farkle count, row, own farkle count]; the rows run on past the target
    lines: Chances
    # Under piggybacking: from a situation, [total, state - 1] on banking
    with_offers: Callable[[Situation], Chances] | None = None


def for_both_seats(own: Chances) -> Chances:
    """Add an axis of seats to the mover's chances, with the mover's first. A forbidden bank gives the other 0."""
    return np.stack([own, np.where(own < 0, 0, 1 - own)], axis=-1)


@dataclass(frozen=True, eq=False)
class KnownOpponent:
    layout: Layout  # of the game's two-player table, which need not exist
    values_for: Callable[[int], ReplyValues]  # by the replying player's seat

    def line(self, situation: Situation, first_index: int) -> Chances:
        """Give what `StoredTable.line` would."""
        other, lines = situation.seats[1], self.values_for(situation.mover).lines
        return for_both_seats(lines[self.layout.lattice.index_of(other), other.farkles, first_index:])[..., ::-1]
