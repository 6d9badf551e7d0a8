"""Roll a whole hand with one random number, which is several times as fast as rolling each die."""

from bisect import bisect
from functools import lru_cache

import numpy as np

from farkle.game.engine import Game, Roll
from farkle.game.turn_rules import Rulebook
from farkle.kernels.game import rolls_of


@lru_cache(256)
def _every_roll(book: Rulebook, owner: int, hand: int) -> tuple[list[Roll], list[float]]:
    """List the rolls that a hand can show, and the chance of each roll or an earlier one. The last chance is 1."""
    marks, ways = rolls_of(book.dice_sets[owner], hand)
    up_to = np.cumsum(ways[ways > 0])
    return [Roll(tuple(roll)) for roll in np.sort(marks[ways > 0]).tolist()], (up_to / up_to[-1]).tolist()


def sorted_roll(game: Game, uniform: float) -> Roll:
    """Give the roll of the mover's hand that goes with a uniform number from 0 to below 1."""
    rolls, up_to = _every_roll(game.turn_rules.book, game.turn_rules.owner, game.hand)
    return rolls[bisect(up_to, uniform)]
