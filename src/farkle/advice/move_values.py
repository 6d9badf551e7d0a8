"""Give the mover's win chance after each move, as `advise` does, for a caller that asks about very many rolls."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle.advice.estimate import is_exact
from farkle.advice.moves import advise
from farkle.advice.successors import KeptLines, TurnSuccessors
from farkle.game.engine import Game
from farkle.game.turn_rules import Then
from farkle.kernels.game import STEP, Hold, Rules, Seat, Situation, TurnGraph, graph_with_uses
from farkle.kernels.turn import Chances, first_totals
from farkle.pipeline.store import StoredTable

USUAL_TOTALS = 60
"""Turn totals, in steps, that are worked out for every turn. For a higher one, which is rare, it is done again."""

_MEMORY = 128 << 20  # bytes
_OVERHEAD = 800  # bytes of Python objects for each turn that is kept


class _Layer(NamedTuple):
    """The mover's chances in one layer of a turn."""

    rolling: Chances  # [total, state - 1]
    banking: Chances  # [total, column], as in `TurnValues`
    graph: TurnGraph
    exact: bool


def turns_that_fit(rules: Rules) -> int:
    """Count the turns that a cache may keep, with two arrays over the usual totals for each."""
    states = max(graph_with_uses(own, 0).size for own in rules.by_seat)
    return _MEMORY // (_OVERHEAD + USUAL_TOTALS * 8 * (states + 1))


class MoveValues:
    """Works each turn out once, and keeps the turns that were last asked about."""

    def __init__(self, table: StoredTable) -> None:
        self._table, self._rules = table, table.layout.rules
        self._layer = lru_cache(turns_that_fit(self._rules))(self._worked_out)
        self._lines = KeptLines(table)

    def of(self, game: Game, moves: Iterable[tuple[Hold, Then]]) -> tuple[list[float], bool]:
        """Give the win chance after each of some legal moves, and whether the chances are exact."""
        turn_rules, turn = game.turn_rules, game.turn
        if turn_rules.uses_left and game.uses:  # a use can lead to any roll, which the kept totals do not cover
            advice = advise(self._table, game.state, game.roll)
            wins = {(move.hold.faces, move.then): move.win for move in advice.moves}
            return [wins[hold.faces, then] for hold, then in moves], advice.exact
        seats, mover, chances = turn_rules.seats, turn_rules.mover, []
        usual = self._layer(seats, mover, USUAL_TOTALS, False)
        for hold, then in moves:
            if turn_rules.wins_with(turn, hold):
                chances.append(1.0)
                continue
            layer, total = usual, turn_rules.with_hold(turn, hold)[1] // STEP
            if hold.secure or total >= USUAL_TOTALS:
                doublings = (total // USUAL_TOTALS).bit_length()
                layer = self._layer(seats, mover, USUAL_TOTALS * 2**doublings, hold.secure)
            by_state = layer.banking if then == "bank" else layer.rolling
            column = (layer.graph.state_of(hold.hand, hold.memory) - 1) % by_state.shape[1]
            chances.append(by_state.item(total, column))
        return chances, usual.exact

    def _worked_out(self, seats: tuple[Seat, ...], mover: int, totals: int, after_lift: bool) -> _Layer:
        situation, highest_turn = Situation(self._rules, seats, mover=mover), STEP * (totals - 1)
        if len(seats) == 2:
            successors = self._lines.successors(situation, max(seats[0].score, self._rules.target) + highest_turn)
        else:  # the same opponents seldom come twice
            successors = TurnSuccessors.of(self._table, situation, highest_turn)
        values = successors.values(after_lift=after_lift)
        if not after_lift and (mix := successors.mix):
            rolling = values.rolling(np.arange(totals), mix)[..., 0]
        else:
            _, _, rolling = values.own_chances(totals)
        banking = first_totals(values.bank, totals)[..., 0]
        exact = is_exact(self._table, situation)
        return _Layer(np.minimum(rolling, 1), np.minimum(banking, 1), values.graph, exact)
