"""How far to follow the things that have no natural end: a turn's total, its secure straights, and a lead."""

from functools import cache
from itertools import accumulate
from math import ceil, log, sqrt

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.hands import FULL, Hands, every_hands
from farkle.kernels.game.rolls import SECURED, WON
from farkle.kernels.game.rules import STEP, Rules, Steps, to_steps

MAX_TURN_STEPS = 6_000
"""Rules under which one turn has a real chance of scoring more than this are refused."""

_ERROR = 1e-12  # the most that cutting off a total or a lead may change a chance
_CHAIN_ERROR = 1e-11  # the same for secure straights


class _Rolling:
    """Averages the best option over the rolls of every hand. A farkle is worth 0."""

    def __init__(self, hands: Hands) -> None:
        rolls = [(hand, choice, ways) for hand in hands.every for choice, ways in hands.choices(hand) if choice]
        numbers = {option: None for _, choice, _ in rolls for option in choice}
        places = {option: place for place, option in enumerate(numbers)}
        self.gains, self.lefts = np.array(list(places), int).reshape(-1, 2).T  # [option]
        self._members = np.array([places[option] for _, choice, _ in rolls for option in choice], int)
        self._firsts = np.array([0, *accumulate(len(choice) for _, choice, _ in rolls)][:-1], int)
        self._hands = np.array([hand - 1 for hand, _, _ in rolls], int)
        self._chances = np.array([ways / hands.throws(hand) for hand, _, ways in rolls])
        self._full = hands.full

    def mean_of_best(self, worths: NDArray[np.float64]) -> NDArray[np.float64]:
        """From [option], give [hand - 1]."""
        best = np.maximum.reduceat(worths[self._members], self._firsts)
        return np.asarray(np.bincount(self._hands, best * self._chances, self._full), float)


@cache
def turn_reach(hands: Hands, chance: float = _ERROR) -> Steps:
    """Find the least gain that one turn, played for nothing else, reaches with at most this chance.

    If that is past MAX_TURN_STEPS, the result is one step more than that.
    """
    rolling = _Rolling(hands)
    columns, goes_on = np.minimum(rolling.lefts, hands.full) - 1, rolling.lefts != WON
    reach = np.ones((MAX_TURN_STEPS + 1, hands.full))  # [k, hand - 1]: the chance of gaining k more steps
    for needed in range(1, MAX_TURN_STEPS + 1):
        reach[needed] = rolling.mean_of_best(reach[np.maximum(needed - rolling.gains, 0), columns] * goes_on)
        if reach[needed, FULL] <= chance:
            return Steps(needed)
    return Steps(MAX_TURN_STEPS + 1)


def _steps_out_of_reach(hands: Hands, chance: float) -> Steps:
    if turn_reach(hands, chance) <= MAX_TURN_STEPS:
        return turn_reach(hands, chance)
    problem = f"a single turn can too easily pass the limit of {MAX_TURN_STEPS * STEP:,} points"
    if hands.loaded:
        raise FarkleError(
            f"rules.dice_sets: these dice farkle so rarely that {problem};"
            " they need an ending with no final round, and no cap, instant win, piggyback or roll_hot_dice"
        )
    raise FarkleError(f"rules.scoring: {problem}; lower the points or make farkles likelier")


@cache
def straights_followed(rules: Rules) -> int:
    """How many secure straights in one turn are worth reckoning with."""
    if not rules.secure_straight:
        return 0
    likeliest = max(map(_chance_of_a_straight, every_hands(rules)))
    if likeliest > 0.5:
        raise FarkleError("rules.secure_straight: farkles are so rare that straights never stop coming")
    return max(ceil(log(_CHAIN_ERROR) / log(max(likeliest, _CHAIN_ERROR))) - 1, 1)


def _chance_of_a_straight(hands: Hands) -> float:
    """Find the chance, for one who plays for nothing else, of a secure straight before a farkle."""
    rolling, meets = _Rolling(hands), np.zeros(hands.full)
    for _ in range(200):
        worths = np.where(rolling.lefts < SECURED, meets.take(rolling.lefts - 1, mode="clip"), rolling.lefts == SECURED)
        meets = rolling.mean_of_best(worths)
    return float(meets[FULL])


def overrun(hands: Hands) -> Steps:
    """The further totals that a pass covers where banking never becomes sure, as when hot dice must be rolled."""
    return _steps_out_of_reach(hands, _ERROR)


def further_totals(rules: Rules) -> Steps:
    """`overrun`, or 0 for rules under which the highest bank is the best that a mover can get."""
    sets = every_hands(rules)
    if rules.roll_hot_dice or rules.score_cap or any(hands.instant_win for hands in sets):
        return max(map(overrun, sets))
    return Steps(0)


def safe_lead(rules: Rules, players: int) -> Steps:
    """The lead in the final round beyond which a larger one is counted as no better.

    To matter, one turn must build that lead and another must wipe it out, so the error is at most
    the square of one turn's chance of scoring that much, for each opponent.
    """
    chance = sqrt(_ERROR / (players - 1))
    return Steps(max(_steps_out_of_reach(hands, chance) for hands in every_hands(rules)) + to_steps(rules.min_bank))
