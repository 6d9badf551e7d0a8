"""What a player carries from turn to turn, and how a straight, a farkle and a bank change it."""

from typing import NamedTuple

import numpy as np

from .rolls import STEP
from .scoring import STRAIGHT, all_dice, holds


class Seat(NamedTuple):
    score: int
    farkles: int
    on_board: bool


def every_seat(rules):
    """Every state of a seat below the target. Some may be out of reach, but play never leaves the list."""
    opening, penalty = rules.get("opening") or 0, rules.get("penalty")
    start = Seat(0, 0, opening == 0)
    if penalty:
        scores = range(min(penalty["floor"], 0), rules["target"], STEP)
        return sorted({start} | {Seat(score, n, True) for score in scores for n in range(penalty["farkles"])})
    return [start] + [Seat(score, 0, True) for score in range(least_first_score(rules), rules["target"], STEP)]


def least_first_score(rules):
    least = max(STEP, rules.get("opening") or 0, rules.get("min_bank") or 0)
    return min(least, secure_points(rules) or least)


def secure_points(rules):
    """What a secure straight adds to the banked score; 0 where there is no such thing."""
    return holds(rules, STRAIGHT).get(STRAIGHT, 0) if rules.get("secure_straight") and all_dice(rules) == 6 else 0


def capped(rules, points):
    return np.minimum(points, rules["score_cap"]) if rules.get("score_cap") else points


def after_straight(rules, seat, points):
    return Seat(int(capped(rules, seat.score + points)), seat.farkles, True)


def after_farkle(rules, seat):
    penalty = rules.get("penalty")
    if not penalty or not seat.on_board:
        return seat
    if seat.farkles + 1 < penalty["farkles"]:
        return Seat(seat.score, seat.farkles + 1, True)
    return Seat(max(seat.score - penalty["points"], min(penalty["floor"], seat.score)), 0, True)


def banking(rules, seat, totals, lead):
    """For an array of turn totals: the score after banking each, and whether that is allowed.

    `lead` is the leader's score in the final round, and None before it.
    """
    totals = capped(rules, totals)
    scores = capped(rules, seat.score + totals)
    allowed = totals >= (rules.get("min_bank") or 0)
    if not seat.on_board:
        allowed &= totals >= (rules.get("opening") or 0)
    if lead is not None and rules.get("must_catch_up"):
        allowed &= scores >= lead
    return scores, allowed
