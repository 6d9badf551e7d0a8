"""The hands that can be left to roll, and the choices that a roll of each can offer.

A *hand* is a number of dice. Arrays have it as an axis, at index hand - 1. An *option* is what a hold
leads to, and a *choice* is all the options of one roll. Rolls with the same options are one choice.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.ending import ending_of
from farkle.kernels.game.rules import STEP, Rules, Steps
from farkle.kernels.game.scoring import FACES, Hold, distinct_rolls, legal_holds

Option = tuple[int, int]
"""The steps gained and the hand left, or in place of the hand one of the next two."""
SECURED = 1000  # a secure straight: its steps go to the banked score
WON = 1001  # the hold wins the game

Choice = tuple[Option, ...]
"""The options of one roll, ascending; empty for a farkle."""

FULL = -1
"""The index of the full hand along an array's axis of hands."""


@dataclass(frozen=True)
class Hands:
    """The dice as the solver sees them. Rules that differ only in target or limits share their `Hands`."""

    by_hand: tuple[tuple[tuple[Choice, int], ...], ...]  # [hand - 1] -> (choice, throws that give it)
    bankable: int  # the mover may bank with a hand of up to this many dice left
    can_overshoot: bool  # a hold that would pass the target is not legal

    def __hash__(self) -> int:
        return self._hash  # every cached look-up asks, and the tuples are long

    @cached_property
    def _hash(self) -> int:
        return hash((self.by_hand, self.bankable, self.can_overshoot))

    @property
    def full(self) -> int:
        """The hand that a turn starts with, and has again after hot dice."""
        return len(self.by_hand)

    @property
    def every(self) -> range:
        return range(1, self.full + 1)

    def may_bank(self, hand: int) -> bool:
        return hand <= self.bankable

    def choices(self, hand: int) -> tuple[tuple[Choice, int], ...]:
        return self.by_hand[hand - 1]

    def throws(self, hand: int) -> int:
        """How many equally likely ways there are to throw a hand."""
        return int(len(FACES) ** hand)

    def options(self, hand: int) -> set[Option]:
        """The hand's options that add to the turn total."""
        return {(gain, left) for choice, _ in self.choices(hand) for gain, left in choice if left < SECURED}

    def farkle_chance(self, hand: int) -> float:
        return dict(self.choices(hand)).get((), 0) / self.throws(hand)

    @cached_property
    def least_farkle(self) -> float:
        return min(map(self.farkle_chance, self.every))

    def win_chance(self, hand: int) -> float:
        """The chance that a roll of a hand wins on the spot."""
        return dict(self.choices(hand)).get(((0, WON),), 0) / self.throws(hand)

    @cached_property
    def instant_win(self) -> float:
        """The most that `win_chance` is for any hand."""
        return max(map(self.win_chance, self.every))

    @cached_property
    def straight(self) -> Steps:
        """What a secure straight banks; 0 without that rule."""
        gains = (gain for choice, _ in self.choices(self.full) for gain, left in choice if left == SECURED)
        return Steps(max(gains, default=0))

    @cached_property
    def largest_gain(self) -> Steps:
        """The most that one hold is worth."""
        return Steps(max((gain for hand in self.every for gain, _ in self.options(hand)), default=1))


@cache
def hands_of(rules: Rules) -> Hands:
    by_hand = []
    for hand in range(1, rules.dice + 1):
        ways_by_choice: Counter[Choice] = Counter()
        for roll, ways in distinct_rolls(hand):
            ways_by_choice[_choice(legal_holds(rules, roll))] += ways
        by_hand.append(tuple(sorted(ways_by_choice.items())))
    bankable = rules.dice - 1 if rules.roll_hot_dice else rules.dice
    return Hands(tuple(by_hand), bankable, ending_of(rules).is_exact)


def _choice(holds: list[Hold]) -> Choice:
    if any(hold.wins for hold in holds):
        return ((0, WON),)
    return tuple(sorted({(hold.points // STEP, SECURED if hold.secure else hold.dice_left) for hold in holds}))


def extensions(choices: list[Choice]) -> dict[Choice, list[Choice]]:
    """Arrange choices in a tree, each under its largest subset, so that finding their best options shares work."""
    children: dict[Choice, list[Choice]] = defaultdict(list)
    for choice in choices:
        subsets = [other for other in choices if set(other) < set(choice)]
        children[max(subsets, key=len, default=())].append(choice)
    return children


@cache
def reachable(hands: Hands, totals: int) -> NDArray[np.bool_]:
    """Work out whether a turn can come to each total with each hand left: [total in steps, hand - 1]."""
    options = [hands.options(hand) for hand in hands.every]
    reached = [[False] * hands.full for _ in range(totals + hands.largest_gain)]
    reached[0][FULL] = True
    for total, index in product(range(totals), range(hands.full)):
        if reached[total][index]:
            for gain, left in options[index]:
                reached[total + gain][left - 1] = True
    return np.array(reached[:totals])
