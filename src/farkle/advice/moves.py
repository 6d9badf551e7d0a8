"""Work out the win chances before a roll, and rank the legal moves after one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from farkle.advice.estimate import is_exact
from farkle.advice.successors import TurnSuccessors
from farkle.game.checks import check_roll
from farkle.game.turn_state import Then, TurnState
from farkle.kernels.evaluate.plans import rank
from farkle.kernels.game import STEP, Hold, legal_holds, to_steps
from farkle.kernels.turn import Chances, Mix, TurnValues, rows_from
from farkle.pipeline.store import StoredTable


@dataclass(frozen=True)
class Move:
    hold: Hold
    then: Then
    turn: int  # the turn total with the hold
    chances: tuple[float, ...]  # by seat, mover first
    farkle_risk: float = 0.0  # of the next roll
    wins_at_once: bool = False  # the hold itself ends the game; `then` is "bank"
    share: float = 0.0  # how often perfect play makes this move: 1 for the best, unless the turn is mixed
    exact: bool = True  # False if the chances are estimates

    @property
    def win(self) -> float:
        return self.chances[0]


@dataclass(frozen=True)
class Advice:
    moves: list[Move]  # best first; none on a farkle
    after_farkle: tuple[float, ...]
    exact: bool


class Odds(tuple[float, ...]):
    """Each seat's chance of winning, mover first."""

    exact = True  # False if they are estimates


def _listed(chances: Chances) -> tuple[float, ...]:
    return tuple(np.minimum(chances, 1).tolist())


def _rank(move: Move, win: float) -> tuple[Any, ...]:
    return rank((win, move.wins_at_once), move.then == "bank", (move.hold.points, move.hold.dice_left))


def odds(table: StoredTable, state: TurnState) -> Odds:
    """Give each seat's chance of winning when the mover is about to roll."""
    successors, exact = TurnSuccessors.of(table, state, state.turn), is_exact(table, state)
    if state.is_below_target and not state.turn and exact:
        found = Odds(_listed(table.position(state.seats)))
    else:
        found = Odds(_listed(successors.values().rolling(to_steps(state.turn), successors.mix)[state.dice - 1]))
    found.exact = exact
    return found


def _move(state: TurnState, hold: Hold, then: Then, values: TurnValues, rolling: Chances) -> Move:
    """Value one legal move. `rolling`, [hand - 1, seat], is for the turn total with the hold."""
    if state.wins_with(hold):
        return Move(hold, then, state.turn, _listed(np.eye(len(state.seats))[0]), wins_at_once=True)
    total = state.with_hold(hold)[1]
    if then == "bank":
        return Move(hold, then, total, _listed(rows_from(values.bank, to_steps(total), 1)[0]))
    return Move(hold, then, total, _listed(rolling[hold.dice_left - 1]), values.hands.farkle_chance(hold.dice_left))


def advise(table: StoredTable, state: TurnState, roll: tuple[int, ...]) -> Advice:
    """Rank every legal move for a roll."""
    check_roll(state.dice, roll)
    holds = legal_holds(state.rules, roll)
    successors = TurnSuccessors.of(table, state, state.turn + max((hold.points for hold in holds), default=0))
    values, exact = successors.values(), is_exact(table, state)
    if not holds:
        return Advice([], _listed(values.after_farkle), exact)
    totals = np.array([to_steps(state.with_hold(hold)[1]) for hold in holds])
    valued = {
        hold: (values, rolling) for hold, rolling in zip(holds, values.rolling(totals, successors.mix), strict=True)
    }
    for hold in holds:
        if hold.secure and not state.wins_with(hold):  # the turn goes on from a higher score
            lifted = successors.values(after_straight=True)
            valued[hold] = lifted, lifted.rolling(to_steps(state.turn))
    moves = [_move(state, hold, then, *valued[hold]) for hold, then in state.legal_moves(holds)]
    moves.sort(key=lambda move: _rank(move, move.win), reverse=True)
    moves = [replace(move, exact=exact) for move in _with_shares(moves, values, successors.mix)]
    return Advice(moves, _listed(values.after_farkle), exact)


def _with_shares(ranked: list[Move], values: TurnValues, mix: Mix | None) -> list[Move]:
    """Mark how often perfect play makes each move, and put the moves that it makes first."""

    def best_if(own_after_farkle: float) -> Move:
        def win(move: Move) -> float:
            if move.then == "bank" or move.hold.secure:
                return move.win
            outcome = values.outcomes(move.turn // STEP, np.array([own_after_farkle]))[0, move.hold.dice_left - 1]
            return float(outcome[0] + outcome[-1] * own_after_farkle)

        return max(ranked, key=lambda move: _rank(move, win(move)))

    played = [(best_if(mix.low), 1 - mix.weight), (best_if(mix.high), mix.weight)] if mix else [(ranked[0], 1.0)]
    shared = [replace(move, share=sum(share for best, share in played if best is move)) for move in ranked]
    return sorted(shared, key=lambda move: -move.share)
