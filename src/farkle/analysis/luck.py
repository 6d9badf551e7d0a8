"""Add up the luck in simulated games, from the rolls that they log."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from farkle.analysis.table_turns import TableTurns
from farkle.kernels.evaluate import playout
from farkle.kernels.evaluate.luck import luck_of
from farkle.kernels.turn import Chances
from farkle.pipeline.store import StoredTable
from farkle.strategies.strategy import Strategy


class LuckMeter:
    """Judges rolls by a game's own table, or by the estimate from a two-player one. Threads may share it."""

    def __init__(self, table: StoredTable, strategies: Sequence[Strategy]) -> None:
        self._turns, self._lock = TableTurns(table, strategies, for_mover=False), Lock()
        self._players, self._movers = len(strategies), table.layout.rules.movers(len(strategies))

    def add(self, rolls: playout.Numbers, luck: Chances, before_each: Callable[[], None]) -> None:
        """Add the luck of some rows of a `playout.Log` to their games': [game, seat], the first player's first."""
        if not len(rolls):
            return
        seats = (rolls[:, playout.MOVER, None] + np.arange(self._players)) % self._players  # the mover's first
        positions = np.column_stack([rolls[:, playout.MOVER] % self._movers, np.take_along_axis(rolls, seats, axis=1)])
        order = np.lexsort(positions.T)
        starts = np.flatnonzero(np.diff(positions[order], axis=0, prepend=-1).any(axis=1))
        distinct, counts = positions[order[starts]], np.diff(starts, append=len(rolls))
        by_roll = np.empty(seats.shape)
        with self._lock:
            for chosen, _, turns in self._turns.batches(distinct[:, 0], distinct[:, 1:]):
                before_each()
                in_turn = np.repeat(np.arange(len(chosen)), counts[chosen])
                place_in_turn = np.arange(len(in_turn)) - in_turn.searchsorted(in_turn)
                numbers = order[starts[chosen][in_turn] + place_in_turn]
                thrown = rolls[numbers[:, None], [playout.TOTAL, playout.STATE, playout.CHOICE]]
                by_roll[numbers] = luck_of(turns, np.column_stack([in_turn, thrown]))
        # In the order of the rolls, so that a game's sum does not depend on the games beside it.
        np.add.at(luck, (rolls[:, playout.GAME, None], seats), by_roll)
