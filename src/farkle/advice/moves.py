"""Win chances before a roll, and every legal move after one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from farkle.advice.successors import Outlook
from farkle.game.turn_state import Position, check_roll
from farkle.kernels.game.rules import STEP
from farkle.kernels.game.scoring import Hold, legal_holds, must_roll_on
from farkle.kernels.turn.plain import Chances, Mix, Turn
from farkle.pipeline.store.reader import Table


@dataclass(frozen=True)
class Move:
    hold: Hold
    then: Literal["roll", "bank"]
    turn: int  # the turn total with the hold
    chances: tuple[float, ...]  # by seat, mover first
    farkle_risk: float = 0.0  # of the next roll
    wins_at_once: bool = False  # the hold itself ends the game; `then` is "bank"
    share: float = 0.0  # how often perfect play makes this move: 1 for the best, unless the turn is mixed

    @property
    def win(self) -> float:
        return self.chances[0]

    @property
    def preference(self) -> tuple[bool, bool, int, int]:
        """Between exactly equal moves: bank before roll, then more points, then more dice left."""
        return self.wins_at_once, self.then == "bank", self.hold.points, self.hold.dice_left


@dataclass(frozen=True)
class Advice:
    moves: list[Move]  # best first; none on a farkle
    after_farkle: tuple[float, ...]


def _listed(chances: Chances) -> tuple[float, ...]:
    return tuple(np.minimum(chances, 1).tolist())


def odds(table: Table, position: Position) -> tuple[float, ...]:
    """Each seat's chance of winning, mover first."""
    outlook = Outlook.of(table, position, position.turn)
    if position.turn or max(position.scores) >= position.rules.target:
        return _listed(outlook.turn().rolling(position.turn // STEP, outlook.mix)[position.dice - 1])
    return _listed(table.position(position.seats))


def _moves_with(
    hold: Hold, total: int, rolling: Chances, position: Position, outlook: Outlook, turn: Turn
) -> Iterator[Move]:
    """`total` and `rolling`, [dice - 1, seat], are as if the hold's points went to the turn."""
    rules = position.rules
    if hold.wins or (hold.secure and rules.has_won(rules.after_straight(position.seats[0], hold.points))):
        yield Move(hold, "bank", position.turn, _listed(np.eye(len(position.seats))[0]), wins_at_once=True)
        return
    if hold.secure:
        turn, total = outlook.turn(straight=hold.points), position.turn
        rolling = turn.rolling(total // STEP)
    risk = turn.choices.farkle_chance(hold.dice_left)
    yield Move(hold, "roll", total, _listed(rolling[hold.dice_left - 1]), risk)
    if not must_roll_on(rules, hold) and (banked := turn.banking(total // STEP)) is not None:
        yield Move(hold, "bank", total, _listed(banked))


def advise(table: Table, position: Position, roll: tuple[int, ...]) -> Advice:
    check_roll(position.dice, roll)
    holds = legal_holds(position.rules, roll)
    outlook = Outlook.of(table, position, position.turn + max((hold.points for hold in holds), default=0))
    turn = outlook.turn()
    if not holds:
        return Advice([], _listed(turn.after_farkle))
    totals = [position.rules.capped(position.turn + hold.points) for hold in holds]
    options = zip(holds, totals, turn.rolling(np.array(totals) // STEP, outlook.mix), strict=True)
    moves = [move for option in options for move in _moves_with(*option, position, outlook, turn)]
    moves.sort(key=lambda move: (move.win, move.preference), reverse=True)
    return Advice(_with_shares(moves, turn, outlook.mix), _listed(turn.after_farkle))


def _with_shares(ranked: list[Move], turn: Turn, mix: Mix | None) -> list[Move]:
    def best_if(own_after_farkle: float) -> Move:
        def win(move: Move) -> float:
            if move.then == "bank" or move.hold.secure:
                return move.win
            outcome = turn.outcomes(move.turn // STEP, np.array([own_after_farkle]))[0, move.hold.dice_left - 1]
            return float(outcome[0] + outcome[-1] * own_after_farkle)

        return max(ranked, key=lambda move: (win(move), move.preference))

    played = [(best_if(mix.low), 1 - mix.weight), (best_if(mix.high), mix.weight)] if mix else [(ranked[0], 1.0)]
    shared = [replace(move, share=sum(share for best, share in played if best is move)) for move in ranked]
    return sorted(shared, key=lambda move: -move.share)
