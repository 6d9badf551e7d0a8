"""Add turns that can begin at an offer to the chain of a two-player game.

Bands for every offer would not fit in memory. So such a turn is worked back from the values of its banks, as soon as
those are known, and the result goes into `Transitions.settled`. Scores are by their indices. A *value* is one side's
own chance, and the mean number of turns to come.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.evaluate.backward import work_back
from farkle.kernels.evaluate.chain import Transitions, update_pair
from farkle.kernels.evaluate.follow import Evaluator
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.turn_set import Layers
from farkle.kernels.turn import Chances, Integers


class OfferTurns(NamedTuple):
    """One side's turns, with what their banks lead to, however the rival answers the offers."""

    # [the rival's score, `pair_number`, state - 1, value]. With a length of 1, the first axis holds one at a time.
    below_target: Chances
    last_turns: Chances  # [last turn, offer, state - 1]: the rival's share of the win
    last_turn_of: Integers  # [the rival's score, steps that the bank passes the target by]
    offer_from_zero: Integers  # [the rival's score]: the place in a last turn of an offer from a score of 0
    steps: Integers  # [score]
    may_take: NDArray[np.bool_]  # [score]
    target: int  # in steps
    ends: Chances  # [the score after banking, in steps, state - 1, value]: the result of `look_up_banks`
    transitions: Transitions
    evaluator: Evaluator
    layers: Layers  # a turn for each score
    further: int  # a lead that is safe, in steps
    begun: Chances  # [lane]: as in `work_back`


@subroutine
def pair_number(before: int, after: int) -> int:
    """Number a score and a higher one: (0, 1), (0, 2), (1, 2), (0, 3) and so on."""
    return after * (after - 1) // 2 + before


@kernel
def look_up_banks(side: OfferTurns, mover: int, other: int) -> None:
    """Fill in `ends` for the turn between two scores. A score that cannot be banked keeps any value."""
    below, ends = side.below_target[other % len(side.below_target)], side.ends
    for after in range(mover + 1, len(side.steps)):
        end, known = ends[side.steps[after]], below[pair_number(mover, after)]
        for state in range(len(end)):
            end[state, 0], end[state, 1] = known[state, 0], known[state, 1]
    for past in range(side.last_turn_of.shape[1]):
        shares = side.last_turns[side.last_turn_of[other, past], side.offer_from_zero[other] - side.steps[mover]]
        for state in range(len(shares)):
            ends[side.target + past, state, 0] = 1 - shares[state]


@subroutine
def add_turn(side: OfferTurns, plans: PlanSet, plan: int, mover: int, other: int, lane: int, is_first: bool) -> None:
    """Work back through one turn, and enter it in the transitions. `is_first` says whether the mover is side 0."""
    look_up_banks(side, mover, other)
    ends, offered = side.ends[side.steps[mover] :], side.steps[other]
    top, begun = max(len(ends), offered + side.further) + side.further, side.begun[lane]
    work_back(side.evaluator, plans, plan, side.layers, mover, ends, top, begun[: offered * side.may_take[mover] + 1])
    wins, turns, farkles = begun[0, -1, 0], begun[0, -1, 1], begun[0, -1, 2]
    settled, line = side.transitions.settled[other, mover], side.transitions.line[other]
    settled[0], settled[1] = wins if is_first else 1 - farkles - wins, 1 + turns
    side.transitions.farkle_chance[line, mover, 0] = farkles


@subroutine
def store_offers(rival: OfferTurns, begun: Chances, mover: int, other: int, chance: float, turns: float) -> None:
    """Store the rival's value on making each offer to a turn, from its `begun` and the mover's value after a farkle."""
    below = rival.below_target[mover % len(rival.below_target)]
    for before in range(other):
        total = (rival.steps[other] - rival.steps[before]) * rival.may_take[mover]
        figures, stored = begun[total], below[pair_number(before, other)]
        for state in range(len(stored)):
            stored[state, 0] = 1 - figures[state, 0] - figures[state, 2] * chance
            stored[state, 1] = 1 + figures[state, 1] + figures[state, 2] * turns


@kernel
def add_row(ours: OfferTurns, theirs: OfferTurns, plans: tuple[PlanSet, PlanSet], first: int, values: Chances) -> None:
    """Add both sides' turns with side 0 on one score, once its higher scores are done. Plans are by side 1's score.

    `values` are as in `sweep_chain`.
    """
    for second in range(values.shape[1] - 1, -1, -1):
        add_turn(ours, plans[0], second, first, second, 0, True)
        add_turn(theirs, plans[1], second, second, first, 0, False)
        update_pair(ours.transitions, theirs.transitions, values, first, second)
        we_move, they_move = values[0, first, second], values[1, second, first]
        store_offers(theirs, ours.begun[0], first, second, they_move[0], they_move[1])
        store_offers(ours, theirs.begun[0], second, first, 1 - we_move[0], we_move[1])
