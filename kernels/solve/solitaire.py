"""Find the play that makes the most points per turn in the long run, with no target and no opponents.

It is the same pass as for winning, with points, in steps, in place of chances. Under a penalty the
run of farkles carries over, and each count is worth something relative to a count of 0.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import (
    FULL,
    MAX_TURN_STEPS,
    NEVER,
    STEP,
    Rules,
    Seat,
    hands_of,
    overrun,
    straights_followed,
    to_steps,
    turn_reach,
)
from farkle.kernels.turn import Chances, bank_array, play_straights, play_turns
from farkle.kernels.turn.offers import OfferTurn, changing_totals

_TOLERANCE = 1e-12  # steps per turn
_ROUNDS = 100


class Solitaire(NamedTuple):
    points_per_turn: float | None  # None for dice with which it pays to roll on for longer than a turn is followed
    # [farkles in a row][hand - 1]: the turn total from which to bank; None where one always rolls
    thresholds: list[list[int | None]]
    plans: list[Plan]  # by farkles in a row


def _endless(rules: Rules) -> Rules:
    """Take out what only ends a game. A set that would win is worth what its dice score otherwise."""
    sets: dict[str, object] = {}
    for key in ("five_of_a_kind", "six_of_a_kind"):
        worths = getattr(rules.scoring, key)
        sets[key] = None if worths in ("win", None) else tuple(0 if worth == "win" else worth for worth in worths)
    return rules.model_copy(update={"ending": "immediate", "scoring": rules.scoring.model_copy(update=sets)})


def _outcomes(rules: Rules, after_farkle: Chances, lift: float, totals: int) -> tuple[Chances, Chances]:
    """Play the turn of each farkle count. Returns its outcomes, and [farkle count, total]: a straight's worth."""
    hands, links = hands_of(rules), []
    rows, followed = totals + turn_reach(hands), straights_followed(rules)
    by_row = lift + np.arange(rows + followed * hands.straight, dtype=float)[:, None]
    for straights in range(followed + 1):
        secured_steps = np.full(len(after_farkle), straights * hands.straight)
        least = to_steps(Seat(0).least_bank(rules, after_straight=straights > 0))
        links.append((bank_array(by_row, secured_steps, least, NEVER, rows), (after_farkle + secured_steps)[:, None]))
    bank = links[0][0]
    secured = [bank, *play_straights(hands, links[:0:-1])][-1]
    return play_turns(hands, bank, secured, after_farkle, totals), secured[:, :totals, 0]


@cache
def best_solitaire(rules: Rules) -> Solitaire:
    """Solve the game for points alone, by policy iteration over the farkle counts."""
    rules = _endless(rules)
    counts = rules.farkle_counts
    totals = min(turn_reach(hands_of(rules)), MAX_TURN_STEPS // 2) + rules.min_bank // STEP
    lost = np.zeros(counts)
    lost[-1] = rules.penalty.points // STEP if rules.penalty else 0
    # The pass keeps its values above 0, so every ending is lifted by the most that a farkle can cost.
    lift = lost[-1]
    worth, gain = np.zeros(counts), -np.inf
    for _ in range(_ROUNDS):
        after_farkle = np.roll(worth, -1) - lost
        outcomes, secured = _outcomes(rules, after_farkle + lift, lift, totals)
        farkles = outcomes[:, 0, FULL, 1]
        steps = outcomes[:, 0, FULL, 0] - (1 - farkles) * lift - farkles * lost
        # gain + worth[count] = steps + (chance of a farkle) x worth[count + 1], with worth[0] = 0
        system = np.eye(counts) - farkles[:, None] * np.roll(np.eye(counts), 1, axis=1)
        system[:, 0] = 1
        previous, (gain, *others) = gain, np.linalg.solve(system, steps)
        worth = np.array([0, *others])
        if gain - previous <= _TOLERANCE:
            break
    banks = (outcomes[..., 1] == 0) & (outcomes[..., 0] == np.arange(totals)[:, None] + lift)
    thresholds = [list(map(_threshold, by_total.T)) for by_total in banks]
    worths = outcomes[..., 0] + outcomes[..., 1] * (after_farkle + lift)[:, None, None]
    is_endless = turn_reach(hands_of(rules)) > totals and not banks[:, totals // 2 :].all()
    return Solitaire(
        None if is_endless else STEP * float(gain),
        thresholds,
        list(map(Plan, worths, banks, np.ascontiguousarray(secured))),
    )


def _threshold(banks: NDArray[np.bool_]) -> int | None:
    """Find the turn total, in points, from which the player always banks."""
    return STEP * (int(np.flatnonzero(~banks)[-1]) + 1) if banks[-1] else None


@cache
def offers_for_points(rules: Rules) -> NDArray[np.bool_]:
    """Say which offers make more points than a fresh turn: [total, hand - 1]; the last row holds for higher totals."""
    rules = _endless(rules)
    hands, least = hands_of(rules), to_steps(Seat(0).least_bank(rules))
    points = np.arange(2 * overrun(hands) + least, dtype=float)[:, None]
    bank = bank_array(points, 0, least, NEVER, len(points))[:, None].repeat(hands.full, axis=1)
    rolling = OfferTurn(hands, bank, np.zeros(1)).own_rolling(overrun(hands))
    takes = rolling > rolling[0, FULL]
    return np.asarray(takes[: changing_totals(takes)])
