"""What a player carries from turn to turn, and how a straight, a farkle and a bank change it."""

from typing import NamedTuple

import numpy as np

from .rolls import STEP
from .scoring import STRAIGHT, worth


class Seat(NamedTuple):
    score: int
    farkles: int
    on_board: bool


def every_seat(rules):
    """Every state of a seat below the target. Some may be out of reach, but play never leaves the list."""
    opening, penalty = rules["opening"], rules["penalty"]
    start = Seat(0, 0, opening == 0)
    if penalty:
        scores = range(min(penalty["floor"], 0), rules["target"], STEP)
        return sorted({start} | {Seat(score, n, True) for score in scores for n in range(penalty["farkles"])})
    return [start] + [Seat(score, 0, True) for score in range(least_first_score(rules), rules["target"], STEP)]


def least_first_score(rules):
    if rules["head_starts"]:
        return STEP
    least = max(STEP, rules["opening"], rules["min_bank"])
    return min(least, secure_points(rules) or least)


def secure_points(rules):
    """What a secure straight adds to the banked score; 0 where there is no such thing."""
    return worth(rules, STRAIGHT) if rules["secure_straight"] and rules["dice"] == 6 else 0


def capped(rules, points):
    return np.minimum(points, rules["score_cap"]) if rules["score_cap"] else points


def after_straight(rules, seat, points):
    return Seat(int(capped(rules, seat.score + points)), seat.farkles, True)


def after_farkle(rules, seat):
    penalty = rules["penalty"]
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
    allowed = totals >= rules["min_bank"]
    if not seat.on_board:
        allowed &= totals >= rules["opening"]
    if lead is not None and rules["must_catch_up"]:
        allowed &= scores >= lead
    return scores, allowed
