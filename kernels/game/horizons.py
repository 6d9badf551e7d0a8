"""How far to follow the things that have no natural end: a turn's total, its secure straights, and a lead."""

from functools import cache
from math import ceil, log, sqrt

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.hands import SECURED, WON, Hands, Option, hands_of
from farkle.kernels.game.rules import STEP, Rules, Steps, to_steps

MAX_TURN_STEPS = 6_000
"""Rules under which one turn has a real chance of scoring more than this are refused."""

_ERROR = 1e-12  # the most that cutting off a total or a lead may change a chance
_CHAIN_ERROR = 1e-11  # the same for secure straights


def _mean_of_best(hands: Hands, hand: int, worth: dict[Option, float]) -> float:
    summed = sum(ways * max(map(worth.__getitem__, choice)) for choice, ways in hands.choices(hand) if choice)
    return summed / hands.throws(hand)


def _every_option(hands: Hands) -> set[Option]:
    return {option for choices in hands.by_hand for choice, _ in choices for option in choice}


@cache
def _steps_out_of_reach(hands: Hands, chance: float) -> Steps:
    """Find the least gain that one turn, played for nothing else, reaches with at most this chance."""
    # reach[hand][k]: the chance of gaining k more steps with that hand to roll
    reach = {hand: [1.0] for hand in hands.every}
    reach[SECURED] = reach[hands.full]
    options = _every_option(hands)
    needed = 0
    while reach[hands.full][needed] > chance:
        needed += 1
        if needed > MAX_TURN_STEPS:
            raise FarkleError(
                f"rules.scoring: a single turn can too easily pass the limit of {MAX_TURN_STEPS * STEP:,} points;"
                " lower the points or make farkles likelier"
            )
        worth = {(gain, left): 0 if left == WON else reach[left][max(needed - gain, 0)] for gain, left in options}
        for hand in hands.every:
            reach[hand].append(_mean_of_best(hands, hand, worth))
    return Steps(needed)


@cache
def straights_followed(hands: Hands) -> int:
    """How many secure straights in one turn are worth reckoning with."""
    if not hands.straight:
        return 0
    # meets[hand]: the chance, for one who plays for nothing else, of a straight before a farkle
    meets = {**dict.fromkeys(hands.every, 0.0), SECURED: 1.0, WON: 0.0}
    options = _every_option(hands)
    for _ in range(200):
        worth = {option: meets[option[1]] for option in options}
        meets |= {hand: _mean_of_best(hands, hand, worth) for hand in hands.every}
    if meets[hands.full] > 0.5:
        raise FarkleError("rules.secure_straight: farkles are so rare that straights never stop coming")
    return ceil(log(_CHAIN_ERROR) / log(meets[hands.full])) - 1


def overrun(hands: Hands) -> Steps:
    """The further totals that a pass covers where banking never becomes sure, as when hot dice must be rolled."""
    return _steps_out_of_reach(hands, _ERROR)


def further_totals(rules: Rules) -> Steps:
    """`overrun`, or 0 for rules under which the highest bank is the best that a mover can get."""
    hands = hands_of(rules)
    return overrun(hands) if not hands.may_bank(hands.full) or rules.score_cap or hands.instant_win else Steps(0)


def safe_lead(rules: Rules, players: int) -> Steps:
    """The lead in the final round beyond which a larger one is counted as no better.

    To matter, one turn must build that lead and another must wipe it out, so the error is at most
    the square of one turn's chance of scoring that much, for each opponent.
    """
    chance = sqrt(_ERROR / (players - 1))
    return Steps(_steps_out_of_reach(hands_of(rules), chance) + to_steps(rules.min_bank))
