"""Win chances before a roll, and every legal move after one."""

from dataclasses import dataclass, replace
from typing import Literal

from farkle.kernels.choices import choices_of
from farkle.kernels.scoring import FACES, Hold, legal_holds
from farkle.pipeline.store.reader import Table
from farkle.play.outlook import Outlook
from farkle.play.position import ImpossiblePositionError, Position


@dataclass(frozen=True)
class Move:
    hold: Hold
    then: Literal["roll", "bank"]
    turn: int  # the turn total with the hold
    chances: tuple[float, ...]  # by seat, mover first
    farkle_risk: float  # of the next roll; 0 on banking
    share: float = 0.0  # how often perfect play makes this move: 1 for the best, unless the turn is mixed

    @property
    def win(self) -> float:
        return self.chances[0]

    @property
    def preference(self) -> tuple[bool, int, int]:
        """Between exactly equal moves: bank before roll, then more points, then more dice left."""
        return self.then == "bank", self.hold.points, self.hold.dice_left


@dataclass(frozen=True)
class Advice:
    moves: list[Move]  # best first; none on a farkle
    after_farkle: tuple[float, ...]


def odds(table: Table, position: Position) -> tuple[float, ...]:
    """Each seat's chance of winning, mover first."""
    outlook = Outlook.of(table, position, position.turn)
    if position.turn or position.in_final_round:
        return tuple(outlook.rolling(position.turn, position.dice).tolist())
    return tuple(table.position(position.scores).tolist())


def check_roll(position: Position, roll: tuple[int, ...]) -> None:
    if not set(roll) <= set(FACES):
        raise ImpossiblePositionError(f"dice show 1 to 6, not {min(set(roll) - set(FACES))}")
    if len(roll) != position.dice:
        raise ImpossiblePositionError(f"there are {position.dice} dice to roll, not {len(roll)}")


def advise(table: Table, position: Position, roll: tuple[int, ...]) -> Advice:
    check_roll(position, roll)
    rules = position.rules
    holds = legal_holds(rules, roll)
    outlook = Outlook.of(table, position, position.turn + max((hold.points for hold in holds), default=0))
    moves = []
    for hold in holds:
        turn = rules.capped(position.turn + hold.points)
        risk = choices_of(rules).farkle_chance(hold.dice_left)
        moves.append(Move(hold, "roll", turn, tuple(outlook.rolling(turn, hold.dice_left).tolist()), risk))
        if (banked := outlook.banking(turn)) is not None:
            moves.append(Move(hold, "bank", turn, tuple(banked.tolist()), 0.0))
    moves.sort(key=lambda move: (move.win, move.preference), reverse=True)
    return Advice(_with_shares(outlook, moves) if moves else [], tuple(outlook.after_farkle.tolist()))


def _with_shares(outlook: Outlook, ranked: list[Move]) -> list[Move]:
    def best_if(own_after_farkle: float) -> Move:
        def win(move: Move) -> float:
            if move.then == "bank":
                return move.win
            return outlook.rolling_if(move.turn, move.hold.dice_left, own_after_farkle)

        return max(ranked, key=lambda move: (win(move), move.preference))

    mix = outlook.mix
    played = [(best_if(mix.low), 1 - mix.weight), (best_if(mix.high), mix.weight)] if mix else [(ranked[0], 1.0)]
    shared = [replace(move, share=sum(share for best, share in played if best is move)) for move in ranked]
    return sorted(shared, key=lambda move: -move.share)
