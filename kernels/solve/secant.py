"""Solve the cycles of a two-player block with passes of the mover's own chance alone.

Nearly all the time goes into the pass, and a full one costs almost three of these. Between two
players the other's chance is 1 minus the mover's, so all that a full pass adds is the chance of a farkle. That is
the slope of the mover's chance against their chance after a farkle, and two passes give it too.

The price is that a chance is known to about 1e-16, not to 16 digits. That rules out single precision.
"""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.solve.policy_iteration import (
    Neighbours,
    Passes,
    Workspace,
    first_guess,
    keep_cycle,
    may_be_standoff,
    play_turn,
)
from farkle.kernels.turn import NEGLIGIBLE, Chances, Integers
from farkle.kernels.turn.cycle import close_cycle
from farkle.kernels.turn.lanes import Lanes, SuccessorValues, at_start, group_end
from farkle.kernels.turn.offer_lanes import keep_offers

# A turn is settled once its last pass was at a chance after a farkle this near to the final one. The slope
# corrects for the rest, so the error is some thousands of times smaller.
_NEAR = 1e-10
_NEARER = 1e-12  # where passes are cheap, and for offers, which are taken from the last pass as they are
_NEAR_AS_SHARE = 1e-4  # of the mover's chance
_LEAST_RUN = 1e-13  # between two passes, for their slope to be more than rounding
_STEEPEST = 1 - 1e-6
_MOST_PASSES = 24


class Tangents(NamedTuple):
    """Each turn's own chance as a line through its last pass, which was at `Workspace.farkle`."""

    own: Chances  # [turn, lane]
    slope: Chances  # [turn, lane]
    last_slope: Chances  # [turn, the mover's cell]: the slope that was last found there, as the next one's first guess
    near: float  # one of the two limits above


def tangents_for(lanes: int, cells: int, *, nearer: bool) -> Tangents:
    near = _NEARER if nearer else _NEAR
    return Tangents(np.zeros((2, lanes)), np.zeros((2, lanes)), np.full((2, cells), 0.3), near)


@subroutine
def _meet(work: Workspace, lines: Tangents, lane: int) -> None:
    """Find the chances at which a cycle's two lines agree."""
    for turn in range(2):
        outcome, farkles = work.outcomes[lane, turn], lines.slope[turn, lane]
        wins = lines.own[turn, lane] - farkles * work.farkle[turn, lane]
        outcome[turn], outcome[1 - turn], outcome[2] = wins, 1 - farkles - wins, farkles
    close_cycle(work.outcomes[lane], work.chances[lane])
    for turn in range(2):
        own = min(max(work.chances[lane, turn, turn], 0.0), 1.0)
        work.chances[lane, turn, turn], work.chances[lane, turn, 1 - turn] = own, 1 - own


@subroutine
def _is_stale(work: Workspace, turn: int, used: int, near: float) -> bool:
    """Note how far each lane's last pass is from the present chances, and say whether any is too far."""
    found = False
    for lane in range(used):
        gap = work.regret[turn, lane] = abs(work.chances[lane, 1 - turn, turn] - work.farkle[turn, lane])
        work.stale[turn, lane] = gap > min(near, _NEAR_AS_SHARE * work.chances[lane, turn, turn] + NEGLIGIBLE)
        found |= work.stale[turn, lane]
    return found


@kernel
def solve_by_secants(
    successors: SuccessorValues,
    neighbours: Neighbours,
    passes: Passes,
    lanes: Lanes,
    work: Workspace,
    lines: Tangents,
    cycles: Integers,
    regrets: Chances,
    start: int,
) -> int:
    """Solve two-player cycles by the secant method. It takes and gives what `solve_by_policy_iteration` does."""
    settled = True
    while settled and start < len(cycles):
        stop = group_end(cycles, start, work.farkle.shape[1])
        used = stop - start
        for lane in range(used):
            for turn in range(2):
                guess = first_guess(neighbours, cycles[start + lane], turn)
                work.farkle[turn, lane], work.loaded_for[turn, lane], lines.own[1 - turn, lane] = guess, -1, 1 - guess
                lines.slope[turn, lane] = lines.last_slope[turn, cycles[start + lane, turn]]
            _meet(work, lines, lane)
        for number in range(_MOST_PASSES):
            turn = number % 2
            if number >= 2 and not _is_stale(work, turn, used, lines.near):
                if not _is_stale(work, 1 - turn, used, lines.near):
                    break
                continue
            for lane in range(used):  # for the length of the pass, `regret` holds how far the chance was moved
                after_farkle = work.chances[lane, 1 - turn, turn]
                work.regret[turn, lane], work.farkle[turn, lane] = after_farkle - work.farkle[turn, lane], after_farkle
            play_turn(successors, cycles[start:stop], turn, passes.own, passes, lanes, work)
            for lane in range(used):
                own, run = at_start(lanes, lane, 0, 1, min(turn, len(lanes.value) - 1)), work.regret[turn, lane]
                if number >= 2 and abs(run) > _LEAST_RUN:
                    lines.slope[turn, lane] = min(max((own - lines.own[turn, lane]) / run, 0.0), _STEEPEST)
                lines.own[turn, lane] = own
                _meet(work, lines, lane)
        for turn in range(2):
            _is_stale(work, turn, used, lines.near)
            keep_offers(successors.offers, turn % len(successors.exits), lanes.turns[turn], lanes.rolled[turn])
        for lane in range(used):
            keep_cycle(successors, neighbours, cycles[start + lane], work.chances[lane])
            for turn in range(2):
                lines.last_slope[turn, cycles[start + lane, turn]] = lines.slope[turn, lane]
            in_doubt = work.stale[0, lane] or work.stale[1, lane] or may_be_standoff(successors, work.chances[lane])
            regrets[start + lane] = np.nan if in_doubt else max(work.regret[0, lane], work.regret[1, lane])
            settled &= not in_doubt
        start = stop
    return start
