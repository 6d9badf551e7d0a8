"""The most points per turn in the long run, for a player on the board with no target and no opponents.

It is the same pass as for winning, with points, in steps, in place of chances. Under a penalty the
run of farkles carries over, and each count is worth something relative to a count of 0.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game.hands import DICE_COUNTS, choices_of, straights_followed
from farkle.kernels.game.rules import STEP, Rules, Seat
from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import FORBIDDEN, Chances, overrun, play_turns, six_dice_chances

_TOLERANCE = 1e-12  # steps per turn
_ROUNDS = 100


class Solitaire(NamedTuple):
    points_per_turn: float
    # [farkles in a row][dice left - 1]: the turn total from which to bank; None where one always rolls
    thresholds: list[list[int | None]]
    plans: list[Plan]  # by farkles in a row


def _without_instant_win(rules: Rules) -> Rules:
    """With no game to win, six of a kind is worth its ordinary points."""
    if rules.scoring.six_of_a_kind != "win":
        return rules
    return rules.model_copy(update={"scoring": rules.scoring.model_copy(update={"six_of_a_kind": None})})


def _outcomes(rules: Rules, after_farkle: Chances, lift: float, totals: int) -> tuple[Chances, Chances]:
    """[farkle count, total, dice - 1]: (steps through banking, chance of a farkle), for each count's turn.

    And [farkle count, total]: the worth of holding a secure straight.
    """
    choices = choices_of(rules)
    rows = totals + overrun(choices)
    secured = None
    for straights in range(straights_followed(choices), -1, -1):
        bank = np.tile(
            lift + np.arange(rows, dtype=float)[:, None] + straights * choices.straight, (len(after_farkle), 1, 1)
        )
        bank[:, : rules.least_bank(Seat(0), after_straight=straights > 0) // STEP] = FORBIDDEN
        if straights:
            secured = six_dice_chances(choices, bank, secured, after_farkle[:, None] + straights * choices.straight)
    secured = bank if secured is None else secured
    return play_turns(choices, bank, secured, after_farkle, totals), secured[:, :totals, 0]


@cache
def best_solitaire(rules: Rules) -> Solitaire:
    """Policy iteration over the farkle counts."""
    rules = _without_instant_win(rules)
    counts = rules.farkle_counts
    totals = overrun(choices_of(rules)) + rules.min_bank // STEP
    lost = np.zeros(counts)
    lost[-1] = rules.penalty.points // STEP if rules.penalty else 0
    # The pass keeps its values above 0, so every ending is lifted by the most that a farkle can cost.
    lift = lost[-1]
    worth, gain = np.zeros(counts), -np.inf
    for _ in range(_ROUNDS):
        after_farkle = np.roll(worth, -1) - lost
        outcomes, secured = _outcomes(rules, after_farkle + lift, lift, totals)
        farkles = outcomes[:, 0, DICE - 1, 1]
        steps = outcomes[:, 0, DICE - 1, 0] - (1 - farkles) * lift - farkles * lost
        # gain + worth[count] = steps + (chance of a farkle) x worth[count + 1], with worth[0] = 0
        system = np.eye(counts) - farkles[:, None] * np.roll(np.eye(counts), 1, axis=1)
        system[:, 0] = 1
        previous, (gain, *others) = gain, np.linalg.solve(system, steps)
        worth = np.array([0, *others])
        if gain - previous <= _TOLERANCE:
            break
    banks = (outcomes[..., 1] == 0) & (outcomes[..., 0] == np.arange(totals)[:, None] + lift)
    thresholds = [[_threshold(row[:, dice - 1]) for dice in DICE_COUNTS] for row in banks]
    worths = outcomes[..., 0] + outcomes[..., 1] * (after_farkle + lift)[:, None, None]
    return Solitaire(STEP * float(gain), thresholds, list(map(Plan, worths, banks, np.ascontiguousarray(secured))))


def _threshold(banks: NDArray[np.bool_]) -> int | None:
    """The total above the highest at which one rolls."""
    return STEP * (int(np.flatnonzero(~banks)[-1]) + 1) if banks[-1] else None
