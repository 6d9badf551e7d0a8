"""Lay out many turns, with their layers and their limits, for the kernels that evaluate plans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.evaluate.plans import limits_in
from farkle.kernels.game import FARKLE, STEP, Rules, Seat, Situation, ending_of, seat_after
from farkle.kernels.turn import Integers

Position = tuple[Seat, ...]
"""The seats, mover first."""

# In place of a plan's number: entering that layer wins the game, counts as a farkle, or is for the caller to value
WINS, TOO_RARE, LEFT_OPEN = -1, -2, -3


class Layers(NamedTuple):
    """The first two axes of each array but the last two are [turn, layer]."""

    plan: Integers  # the number of the layer's plan; there is one more entry than a turn has layers
    score: Integers  # the mover's, in steps
    limits: Integers  # [..., whether the plan rolls until ahead][earliest, winning, latest, to_hit], as in `Limits`
    bankable: NDArray[np.bool_]  # [state - 1]
    spent: Integers  # [turn]: the mover's uses, before the turn


class TurnSet(NamedTuple):
    """Some turns from one seat. Each layer is played by the plan for a position with the mover's score then."""

    positions: list[Position]  # [plan]
    layers: Layers
    after_farkle: list[list[Seat]]  # [turn][layer]: the mover's seat
    farkled_to: Integers  # [turn, layer]: that seat's score, in steps


def turn_set(rules: Rules, mover: int, starts: Sequence[Position]) -> TurnSet:
    """Lay out the turns that start from these positions. Without layers, plan k is for the k-th distinct one."""
    ending, numbers = ending_of(rules), dict[Position, int]()
    plans, scores, limits, after_farkle = [], [], [], []
    for first, *others in starts:
        seats = first.layers(rules)
        plans.append([WINS if ending.wins_at_once(seat.score) else 0 for seat in seats])
        plans[-1].append(WINS if ending.wins_at_once(seats[-1].lifted(rules).score) else TOO_RARE)
        scores.append([seat.score // STEP for seat in seats])
        after_farkle.append([seat_after(ending, seat, FARKLE) for seat in seats])
        for layer, seat in enumerate(seats):
            situation = Situation(rules, (seat, *others), mover=mover)
            if plans[-1][layer] != WINS:
                plans[-1][layer] = numbers.setdefault(situation.seats, len(numbers))
            for until_ahead in (False, True):
                found = limits_in(situation, rolls_until_ahead=until_ahead, after_lift=layer > 0)
                limits.append((found.earliest, found.winning, found.latest, found.to_hit))
    by_layer = np.array(limits, np.int64).reshape(len(starts), -1, 2, 4)
    spent = np.array([seats[0].spent for seats in starts], np.int64)
    layers = Layers(np.array(plans, np.int64), np.array(scores, np.int64), by_layer, found.bankable, spent)
    farkled_to = np.array([[seat.score // STEP for seat in seats] for seats in after_farkle])
    return TurnSet(list(numbers), layers, after_farkle, farkled_to)


def first_layers(starts: Sequence[Situation]) -> Layers:
    """Lay out only the first layer of each turn, with plan k for turn k. Every score counts as 0."""
    limits = [turn_set(start.rules, start.mover, [start.seats]).layers.limits[:, :1] for start in starts]
    plans = np.column_stack([np.arange(len(starts)), np.full(len(starts), LEFT_OPEN)])
    zeros = np.zeros(len(starts), np.int64)
    return Layers(plans, zeros[:, None].copy(), np.concatenate(limits), starts[0].graph.bank_mask, zeros)
