"""The dice as a turn sees them: for each number of dice, the choices that a roll can offer.

Two rolls whose holds lead to the same (steps gained, dice left) pairs are the same choice.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from math import ceil, log

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.rules import STEP, Rules
from farkle.kernels.game.scoring import DICE, Hold, distinct_rolls, legal_holds

Option = tuple[int, int]
"""Steps gained and dice left, or in place of the dice left one of the next two."""
SECURED = DICE + 1  # a secure straight: its steps go to the banked score
WON = DICE + 2

Choice = tuple[Option, ...]
"""The options of one roll, ascending; empty for a farkle."""

DICE_COUNTS = range(1, DICE + 1)

MAX_TURN_STEPS = 6_000
"""Rules under which one turn has a real chance of scoring more than this are refused."""

_CHAIN_ERROR = 1e-11


@dataclass(frozen=True)
class Choices:
    """Rules that differ only in their target, ending or limits share one of these, and its code."""

    by_dice: tuple[tuple[tuple[Choice, int], ...], ...]  # [dice - 1] -> (choice, ways to roll it)
    roll_hot_dice: bool

    def __hash__(self) -> int:
        return self._hash  # every cached look-up asks, and the tuples are long

    @cached_property
    def _hash(self) -> int:
        return hash((self.by_dice, self.roll_hot_dice))

    def of(self, dice: int) -> tuple[tuple[Choice, int], ...]:
        return self.by_dice[dice - 1]

    def options(self, dice: int) -> set[Option]:
        """Those that add to the turn total."""
        return {(gain, left) for choice, _ in self.of(dice) for gain, left in choice if left <= DICE}

    def farkle_chance(self, dice: int) -> float:
        return float(dict(self.of(dice)).get((), 0) / 6**dice)

    @cached_property
    def least_farkle(self) -> float:
        return min(map(self.farkle_chance, DICE_COUNTS))

    @cached_property
    def instant_win(self) -> float:
        """The chance that six dice win on the spot."""
        return float(dict(self.of(DICE)).get(((0, WON),), 0) / 6**DICE)

    @cached_property
    def straight(self) -> int:
        """The steps that a secure straight banks; 0 without the rule."""
        return max((gain for choice, _ in self.of(DICE) for gain, left in choice if left == SECURED), default=0)


def _choice(holds: list[Hold]) -> Choice:
    if any(hold.wins for hold in holds):
        return ((0, WON),)
    return tuple(sorted({(hold.points // STEP, SECURED if hold.secure else hold.dice_left) for hold in holds}))


@cache
def choices_of(rules: Rules) -> Choices:
    by_dice = []
    for dice in DICE_COUNTS:
        ways_by_choice: Counter[Choice] = Counter()
        for roll, ways in distinct_rolls(dice):
            ways_by_choice[_choice(legal_holds(rules, roll))] += ways
        by_dice.append(tuple(sorted(ways_by_choice.items())))
    return Choices(tuple(by_dice), rules.roll_hot_dice)


def extensions(choices: list[Choice]) -> dict[Choice, list[Choice]]:
    """A tree in which each choice extends its largest subset, so that their maxima share work."""
    children: dict[Choice, list[Choice]] = defaultdict(list)
    for choice in choices:
        subsets = [other for other in choices if set(other) < set(choice)]
        children[max(subsets, key=len, default=())].append(choice)
    return children


@cache
def largest_gain(choices: Choices) -> int:
    """The most steps that one hold is worth."""
    return max((gain for dice in DICE_COUNTS for gain, _ in choices.options(dice)), default=1)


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


def _mean_of_best(choices: Choices, dice: int, worth: dict[Option, float]) -> float:
    return float(
        sum(ways * max(map(worth.__getitem__, choice)) for choice, ways in choices.of(dice) if choice) / 6**dice
    )


def _every_option(choices: Choices) -> set[Option]:
    return {option for dice in DICE_COUNTS for choice, _ in choices.of(dice) for option in choice}


@cache
def steps_out_of_reach(choices: Choices, chance: float) -> int:
    """The least gain that one turn, played for nothing else, reaches with at most this chance."""
    # reach[d][k]: the chance of gaining k more steps with d dice to roll
    reach = {dice: [1.0] for dice in DICE_COUNTS}
    reach[SECURED] = reach[DICE]
    options = _every_option(choices)
    needed = 0
    while reach[DICE][needed] > chance:
        needed += 1
        if needed > MAX_TURN_STEPS:
            raise FarkleError(
                f"rules.scoring: a single turn can too easily pass the limit of {MAX_TURN_STEPS * STEP:,} points;"
                " lower the points or make farkles likelier"
            )
        worth = {(gain, left): 0 if left == WON else reach[left][max(needed - gain, 0)] for gain, left in options}
        for dice in DICE_COUNTS:
            reach[dice].append(_mean_of_best(choices, dice, worth))
    return needed


@cache
def straights_followed(choices: Choices) -> int:
    """How many secure straights in one turn are worth reckoning with."""
    if not choices.straight:
        return 0
    # meets[d]: the chance, for one who plays for nothing else, of a straight before a farkle
    meets = {**dict.fromkeys(DICE_COUNTS, 0.0), SECURED: 1.0, WON: 0.0}
    options = _every_option(choices)
    for _ in range(200):
        worth = {option: meets[option[1]] for option in options}
        meets |= {dice: _mean_of_best(choices, dice, worth) for dice in DICE_COUNTS}
    if meets[DICE] > 0.5:
        raise FarkleError("rules.secure_straight: farkles are so rare that straights never stop coming")
    return ceil(log(_CHAIN_ERROR) / log(meets[DICE])) - 1


def can_end(rules: Rules) -> bool:
    """Whether a first turn can score for good."""
    choices = choices_of(rules)
    least = rules.least_bank(rules.newcomer) // STEP
    dice = reachable_dice(choices, least + DICE * largest_gain(choices))[least:]
    may_bank = dice & (1 << DICE - 1) - 1 if rules.roll_hot_dice else dice
    return bool(may_bank.any() or choices.straight or choices.instant_win)
