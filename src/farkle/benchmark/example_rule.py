"""The rule of docs/python.md, which `farkle measure speed` times as a user's own strategy."""

from farkle.kernels.game import Situation
from farkle.strategies.custom import from_rule


@from_rule
def cautious(situation: Situation, turn: int, dice_left: int) -> bool:
    return turn >= 300 and dice_left <= 3
