"""The dice as a turn sees them: for each number of dice, the choices that a roll can offer.

Two rolls whose holds lead to the same (steps gained, dice left) pairs are the same choice.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.rules import STEP, Rules
from farkle.kernels.scoring import DICE, distinct_rolls, legal_holds

Option = tuple[int, int]
"""Steps gained and dice left."""

Choice = tuple[Option, ...]
"""The options of one roll, ascending; empty for a farkle."""

DICE_COUNTS = range(1, DICE + 1)


@dataclass(frozen=True)
class Choices:
    """Rules that differ only in their target, ending or limits share one of these, and its code."""

    by_dice: tuple[tuple[tuple[Choice, int], ...], ...]  # [dice - 1] -> (choice, ways to roll it)

    def of(self, dice: int) -> tuple[tuple[Choice, int], ...]:
        return self.by_dice[dice - 1]

    def options(self, dice: int) -> set[Option]:
        return {option for choice, _ in self.of(dice) for option in choice}

    def farkle_chance(self, dice: int) -> float:
        return float(dict(self.of(dice)).get((), 0) / 6**dice)


@cache
def choices_of(rules: Rules) -> Choices:
    by_dice = []
    for dice in DICE_COUNTS:
        ways_by_choice: Counter[Choice] = Counter()
        for roll, ways in distinct_rolls(dice):
            options = {(hold.points // STEP, hold.dice_left) for hold in legal_holds(rules, roll)}
            ways_by_choice[tuple(sorted(options))] += ways
        by_dice.append(tuple(sorted(ways_by_choice.items())))
    return Choices(tuple(by_dice))


@cache
def largest_gain(choices: Choices) -> int:
    """The most steps that one hold is worth."""
    return max(gain for dice in DICE_COUNTS for gain, _ in choices.options(dice))


@cache
def reachable_dice(choices: Choices, totals: int) -> NDArray[np.uint8]:
    """For each turn total in steps, bit d - 1 is set if a turn can stand there with d dice to roll."""
    options = {dice: choices.options(dice) for dice in DICE_COUNTS}
    masks = [0] * (totals + largest_gain(choices))
    masks[0] = 1 << DICE - 1
    for total in range(totals):
        for dice in DICE_COUNTS:
            if masks[total] >> dice - 1 & 1:
                for gain, left in options[dice]:
                    masks[total + gain] |= 1 << left - 1
    return np.array(masks[:totals], dtype=np.uint8)


@cache
def steps_out_of_reach(choices: Choices, chance: float) -> int:
    """The least total that one turn, played for nothing else, reaches with at most this chance."""
    # reach[d][k]: the chance of gaining k more steps with d dice to roll
    reach = {dice: [1.0] for dice in DICE_COUNTS}
    options = set().union(*map(choices.options, DICE_COUNTS))
    needed = 0
    while reach[DICE][needed] > chance:
        needed += 1
        after = {(gain, left): reach[left][max(needed - gain, 0)] for gain, left in options}
        for dice in DICE_COUNTS:
            hits = sum(ways * max(map(after.__getitem__, ch)) for ch, ways in choices.of(dice) if ch)
            reach[dice].append(hits / 6**dice)
    return needed


def can_end(rules: Rules) -> bool:
    """Whether a first turn can reach a total that may be banked."""
    choices = choices_of(rules)
    least = rules.least_bank(0) // STEP
    return bool(reachable_dice(choices, least + largest_gain(choices))[least:].any())
