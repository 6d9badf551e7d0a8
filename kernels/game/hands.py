"""The hands that can be left to roll, and the choices that a roll of each can offer.

Arrays have the hand as an axis, at index hand - 1. An *option* is what a hold leads to, and a *choice* is
all the options of one roll. Rolls with the same options are one choice.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.dice import DiceSet
from farkle.kernels.game.ending import ending_of
from farkle.kernels.game.rolls import SECURED, WON, Choice, Option, choices_of_rolls, rolls_of
from farkle.kernels.game.rules import Rules, Steps, to_steps
from farkle.kernels.game.scoring import straight_points

FULL = -1
"""The index of the full hand along an array's axis of hands."""


@dataclass(frozen=True)
class Hands:
    """The dice as the solver sees them. Rules that differ only in target or limits share their `Hands`."""

    by_hand: tuple[tuple[tuple[Choice, float], ...], ...]  # [hand - 1] -> (choice, the weight of its throws)
    bankable: int  # the mover may bank with this hand left, or a lower one
    can_overshoot: bool  # a hold that would pass the target is not legal
    straight: Steps  # what a secure straight banks; 0 without that rule
    loaded: DiceSet | None  # None in a game with fair dice only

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

    def choices(self, hand: int) -> tuple[tuple[Choice, float], ...]:
        return self.by_hand[hand - 1]

    @cached_property
    def _throws(self) -> list[float]:
        return [sum(ways for _, ways in choices) for choices in self.by_hand]

    def throws(self, hand: int) -> float:
        """The weight of all throws of a hand together."""
        return self._throws[hand - 1]

    @cached_property
    def _options(self) -> list[set[Option]]:
        every_option = (set(chain.from_iterable(choice for choice, _ in choices)) for choices in self.by_hand)
        return [{option for option in options if option[1] < SECURED} for options in every_option]

    def options(self, hand: int) -> set[Option]:
        """The hand's options that add to the turn total."""
        return self._options[hand - 1]

    def _chance_of(self, wanted: Choice, hand: int) -> float:
        # The choices are sorted, so a farkle and an instant win come first.
        return dict(self.choices(hand)[:2]).get(wanted, 0) / self.throws(hand)

    def farkle_chance(self, hand: int) -> float:
        return self._chance_of((), hand)

    def overshoot_chance(self, hand: int, most: Steps) -> float:
        """The chance of a roll whose every hold gains more than this."""
        return sum(ways for choice, ways in self.choices(hand) if choice and choice[0][0] > most) / self.throws(hand)

    @cached_property
    def least_farkle(self) -> float:
        return min(map(self.farkle_chance, self.every))

    def win_chance(self, hand: int) -> float:
        """The chance that a roll of a hand wins on the spot."""
        return self._chance_of(((0, WON),), hand)

    @cached_property
    def instant_win(self) -> float:
        """The most that `win_chance` is for any hand."""
        return max(map(self.win_chance, self.every))

    @cached_property
    def largest_gain(self) -> Steps:
        """The most that one hold is worth."""
        return Steps(max((gain for hand in self.every for gain, _ in self.options(hand)), default=1))


@cache
def hands_of(rules: Rules) -> Hands:
    """Work out the hands of rules with one dice set. Where the seats' dice differ, ask `Rules.for_seat` first."""
    scoring = {key: getattr(rules, key) for key in ("scoring", "dice", "dice_sets", "split_sets", "secure_straight")}
    by_hand = _choices_by_hand(Rules.model_construct(**scoring))
    loaded = rules.dice_set if rules.dice_sets else None
    straight = to_steps(straight_points(rules))
    return Hands(by_hand, len(by_hand) - rules.roll_hot_dice, ending_of(rules).is_exact, straight, loaded)


def every_hands(rules: Rules) -> list[Hands]:
    """List the hands of each dice set in a game."""
    return list(map(hands_of, rules.by_dice_set))


@lru_cache(16)
def _choices_by_hand(rules: Rules) -> tuple[tuple[tuple[Choice, float], ...], ...]:
    by_hand = []
    for hand in range(1, rules.dice_set.full + 1):
        rolls = rolls_of(rules.dice_set, hand)
        choices, places = choices_of_rolls(rules, hand, rolls)
        weighed = zip(choices, np.bincount(places, rolls.ways).tolist(), strict=True)
        by_hand.append(tuple(sorted(pair for pair in weighed if pair[1])))
    return tuple(by_hand)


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
    options = [(hand - 1, gain, left - 1) for hand in hands.every for gain, left in hands.options(hand)]
    rolled, gains, lefts = np.array(options, int).reshape(-1, 3).T
    reached = np.zeros((totals + hands.largest_gain, hands.full), bool)
    reached[0, FULL] = True
    for total in range(totals):
        open_to_it = reached[total, rolled]
        reached[total + gains[open_to_it], lefts[open_to_it]] = True
    return reached[:totals]


@cache
def richest_only(hands: Hands) -> Hands:
    """Keep only the richest of a choice's options that leave one hand. It is the best if more points are better."""
    by_hand = []
    for choices in hands.by_hand:
        ways_by_choice = defaultdict[Choice, float](float)
        for choice, ways in choices:
            richest = {left: gain for gain, left in choice}
            ways_by_choice[tuple(sorted(zip(richest.values(), richest, strict=True)))] += ways
        by_hand.append(tuple(sorted(ways_by_choice.items())))
    return replace(hands, by_hand=tuple(by_hand))
