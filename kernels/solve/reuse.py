"""Solve a block's cycles with the policies of their solved neighbours, wherever those are good enough.

Each turn takes the best policy among the positions in which one opponent has a step more, and the cycle is closed
with those. The mover's score is the same there, so the policy is legal here; that of the mover's next score need not
be. A pass of the mover's own chance then confirms each turn. Only where it finds more than the tolerance does it go
on to work out the better policy.

Cycles of one height (the sum of their cells) are taken a *batch* at a time, so that the few turns that need another
pass still fill the lanes.
`block.method_for` says which games qualify.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.solve.policies import NO_POLICY, Forward, Policies, free_slot, record_policy, weigh_policy
from farkle.kernels.turn import NEGLIGIBLE, Chances, Integers
from farkle.kernels.turn.cycle import close_cycle, period_of, store_cycle
from farkle.kernels.turn.lanes import (
    Lanes,
    SuccessorValues,
    first_sure_bank,
    flat_index,
    group_end,
    height_of,
    load_layer,
    own_chance,
    run_pass,
)

_BATCH = 64  # cycles; their lines should stay in the CPU's cache
_ROUNDS = 8  # choices that still change after this many rounds are left to `mixing`
_HEADROOM = 0.01  # a turn's horizon allows for its chance after a farkle to rise by this share of the losing chance
# A pass that follows one lane's choices follows them all. Later positions get the new policy of a turn whose old one
# has used up this share of the tolerance.
_REFRESH_AT_TOLERANCE_SHARE = 0.3
_SAFE = 0.93  # the share of the tolerance that a pass lets through; the rest covers rounding to single precision


class Batch(NamedTuple):
    """The state of some independent cycles. Arrays are [cycle, turn] unless they say otherwise."""

    tolerance: float  # the regret, as a share of the mover's chance, at which a turn is settled
    outcomes: Chances  # [cycle, turn, player], and last the chance of a farkle
    chances: Chances  # [cycle, turn, player]
    policy: Integers  # the slot that later positions will try
    is_new: NDArray[np.bool_]  # whether that slot was taken for this turn
    # At the turn's last pass, the mover's chance after a farkle and the most that they could get:
    farkle: Chances
    best: Chances
    horizon_for: Chances  # the highest chance after a farkle that its horizon has allowed for
    tried: Chances  # [turn, policy, seat + 1]: one cycle's outcomes under its neighbours' policies
    tried_slots: Integers  # [turn, policy], up to a NO_POLICY
    in_lane: Integers  # [lane]: the cycle


def batch_for(players: int, lanes: int, tolerance: float) -> Batch:
    return Batch(
        tolerance=tolerance,
        outcomes=np.zeros((_BATCH, players, players + 1)),
        chances=np.zeros((_BATCH, players, players)),
        policy=np.zeros((_BATCH, players), np.int64),
        is_new=np.zeros((_BATCH, players), np.bool_),
        farkle=np.zeros((_BATCH, players)),
        best=np.zeros((_BATCH, players)),
        horizon_for=np.zeros((_BATCH, players)),
        tried=np.zeros((players, players, players + 1)),
        tried_slots=np.zeros((players, players), np.int64),
        in_lane=np.zeros(lanes, np.int64),
    )


@subroutine
def _adopt(outcomes: Chances, turn: int, period: int, outcome: Chances) -> None:
    """Give a turn, and those that repeat its position, an outcome from `weigh_policy`."""
    players = len(outcomes)
    for same in range(turn, players, period):
        player = same
        for seat in range(players):
            player = 0 if player == players - 1 else player + 1
            outcomes[same, player] = outcome[seat]
        outcomes[same, players] = outcome[players]


@subroutine
def _worth(outcome: Chances, after_farkle: float) -> float:
    """Add up the mover's whole chance from an outcome of `weigh_policy`."""
    return float(outcome[len(outcome) - 2] + outcome[len(outcome) - 1] * after_farkle)


@subroutine
def _after_farkle(chances: Chances, turn: int) -> float:
    return float(chances[0 if turn == len(chances) - 1 else turn + 1, turn])


@subroutine
def _try_neighbours(successors: SuccessorValues, policies: Policies, batch: Batch, cells: Integers, turn: int) -> None:
    """Weigh each different policy of a turn's neighbours."""
    players, (rotations, edge) = len(cells), successors.exits.shape[:2]
    rotation, cell, slots = turn % rotations, cells[turn], batch.tried_slots[turn]
    line, position = flat_index(cells, turn + 1, players - 1, edge), flat_index(cells, turn, players, edge)
    count, stride, opponent = 0, 1, turn
    for _ in range(players - 1):
        opponent = opponent - 1 if opponent else players - 1
        slot = policies.of_position[rotation, position + stride] if cells[opponent] < edge - 1 else NO_POLICY
        stride *= edge
        for earlier in range(count):
            if slots[earlier] == slot:
                slot = NO_POLICY
        if slot != NO_POLICY:
            slots[count] = slot
            weigh_policy(policies, slot, successors, rotation, line, cell, batch.tried[turn, count])
            count += 1
    slots[count] = NO_POLICY
    if not count:  # only a first guess: as if the mover were sure to come one row further
        row = min(cell + 1, successors.last_row[rotation])
        for seat in range(players):
            batch.tried[turn, 0, seat] = successors.chances[rotation, line, row, 0, seat]
        batch.tried[turn, 0, players] = 0


@subroutine
def _borrow(successors: SuccessorValues, policies: Policies, batch: Batch, cycle: int, cells: Integers) -> None:
    """Close a cycle with the best of each turn's neighbours' policies."""
    period, outcomes, chances = period_of(cells, len(successors.exits)), batch.outcomes[cycle], batch.chances[cycle]
    for turn in range(period):
        _try_neighbours(successors, policies, batch, cells, turn)
        _adopt(outcomes, turn, period, batch.tried[turn, 0])
    close_cycle(outcomes, chances)  # near enough to rank the policies by
    changed = False
    for turn in range(period):
        tried, slots, farkle = batch.tried[turn], batch.tried_slots[turn], _after_farkle(chances, turn)
        chosen, other = 0, 0
        while slots[other] != NO_POLICY:
            if _worth(tried[other], farkle) > _worth(tried[chosen], farkle):
                chosen = other
            other += 1
        if chosen:
            _adopt(outcomes, turn, period, tried[chosen])
            changed = True
        batch.policy[cycle, turn], batch.is_new[cycle, turn] = slots[chosen], False
        batch.best[cycle, turn], batch.horizon_for[cycle, turn] = np.inf, -1
    for turn in range(period, len(cells)):  # these are confirmed with the turns that they repeat
        batch.best[cycle, turn] = -np.inf
    if changed:
        close_cycle(outcomes, chances)


@subroutine
def _regret(batch: Batch, cycle: int, turn: int) -> float:
    """Bound what a mover could still gain. Their best chance rises no faster than their chance after a farkle."""
    chances = batch.chances[cycle]
    risen = max(_after_farkle(chances, turn) - batch.farkle[cycle, turn], 0.0)
    return float(batch.best[cycle, turn] + risen - chances[turn, turn])


@subroutine
def _allowed(batch: Batch, cycle: int, turn: int) -> float:
    """The most regret with which a turn is settled."""
    return float(batch.tolerance * batch.chances[cycle, turn, turn] + NEGLIGIBLE)


@subroutine
def _confirm(
    successors: SuccessorValues,
    policies: Policies,
    batch: Batch,
    lanes: Lanes,
    forward: Forward,
    cycles: Integers,
    turn: int,
    used: int,
) -> None:
    """Run a pass on one turn of the cycles in the lanes, and replace the policies that fall short."""
    players, (rotations, edge) = cycles.shape[1], successors.exits.shape[:2]
    rotation, top = turn % rotations, 0
    for lane in range(len(batch.in_lane)):
        cycle, in_lane = batch.in_lane[min(lane, used - 1)], lanes.turns[0, lane]  # spare lanes repeat the last cycle
        farkle = batch.farkle[cycle, turn] = _after_farkle(batch.chances[cycle], turn)
        if farkle > batch.horizon_for[cycle, turn]:
            batch.horizon_for[cycle, turn] = farkle + _HEADROOM * (1 - farkle)
        in_lane[0], in_lane[1] = flat_index(cycles[cycle], turn + 1, players - 1, edge), cycles[cycle, turn]
        top = max(
            top, first_sure_bank(successors, rotation, in_lane, 0, batch.horizon_for[cycle, turn], lanes.constants)
        )
        enough = batch.chances[cycle, turn, turn] + _SAFE * _allowed(batch, cycle, turn)
        forward.enough[lane] = -np.inf if batch.policy[cycle, turn] == NO_POLICY else enough
    lanes.top[0], went_forward = top, False
    load_layer(successors, rotation, lanes, 0, 0)
    for lane in range(len(batch.in_lane)):
        lanes.farkle[0, 0, lane] = batch.farkle[batch.in_lane[min(lane, used - 1)], turn]
    run_pass(forward.address, lanes, 0, (forward.enough, forward.flow, forward.ends, forward.won))
    for lane in range(used):
        went_forward |= own_chance(lanes, lane) > forward.enough[lane]
    for lane in range(used):
        cycle, best = batch.in_lane[lane], own_chance(lanes, lane)
        cells, claimed = cycles[cycle], batch.chances[cycle, turn, turn]
        falls_short = best > forward.enough[lane]
        batch.best[cycle, turn] = max(best, claimed)
        if falls_short or (
            went_forward and best > claimed + _REFRESH_AT_TOLERANCE_SHARE * _allowed(batch, cycle, turn)
        ):
            if not batch.is_new[cycle, turn]:
                batch.policy[cycle, turn], batch.is_new[cycle, turn] = free_slot(policies, height_of(cells)), True
            totals = top + lanes.constants.largest_gain
            record_policy(policies, batch.policy[cycle, turn], successors, rotation, cells[turn], forward, lane, totals)
        if falls_short:
            slot, line, outcome = batch.policy[cycle, turn], lanes.turns[0, lane, 0], batch.tried[0, 0]
            weigh_policy(policies, slot, successors, rotation, line, cells[turn], outcome)
            batch.best[cycle, turn] = _worth(outcome, batch.farkle[cycle, turn])
            _adopt(batch.outcomes[cycle], turn, period_of(cells, rotations), outcome)
            close_cycle(batch.outcomes[cycle], batch.chances[cycle])


@subroutine
def _iterate(
    successors: SuccessorValues, policies: Policies, batch: Batch, lanes: Lanes, forward: Forward, cycles: Integers
) -> None:
    """Confirm a batch's turns until all are settled, or the rounds run out."""
    for _ in range(_ROUNDS):
        settled = True
        for turn in range(cycles.shape[1]):
            used = 0
            for cycle in range(len(cycles)):
                if _regret(batch, cycle, turn) > _allowed(batch, cycle, turn):
                    batch.in_lane[used] = cycle
                    used += 1
                if used == len(batch.in_lane) or (used and cycle == len(cycles) - 1):
                    _confirm(successors, policies, batch, lanes, forward, cycles, turn, used)
                    used, settled = 0, False
        if settled:
            return


@subroutine
def _keep(successors: SuccessorValues, policies: Policies, batch: Batch, cycle: int, cells: Integers) -> float:
    """Store a cycle's chances and policies. Returns its regret, or NaN if it is not settled."""
    rotations, edge = successors.exits.shape[:2]
    store_cycle(successors, cells, batch.chances[cycle])
    regret, settled = 0.0, True
    for turn in range(period_of(cells, rotations)):
        policies.of_position[turn % rotations, flat_index(cells, turn, len(cells), edge)] = batch.policy[cycle, turn]
        policies.used_at[batch.policy[cycle, turn]] = height_of(cells)
        regret = max(regret, _regret(batch, cycle, turn))
        settled &= not _regret(batch, cycle, turn) > _allowed(batch, cycle, turn)
    return regret if settled else np.nan


@kernel
def solve_by_reuse(
    successors: SuccessorValues,
    policies: Policies,
    batch: Batch,
    lanes: Lanes,
    forward: Forward,
    cycles: Integers,
    regrets: Chances,
    start: int,
) -> int:
    """Work through `cycles`, [cycle, player] -> cell, from `start`; return where it stopped.

    It stops early after a batch with a cycle that would not settle, whose regret it gives as NaN.
    """
    settled = True
    while settled and start < len(cycles):
        stop = group_end(cycles, start, len(batch.policy))
        for cycle in range(stop - start):
            _borrow(successors, policies, batch, cycle, cycles[start + cycle])
        _iterate(successors, policies, batch, lanes, forward, cycles[start:stop])
        for cycle in range(stop - start):
            regrets[start + cycle] = _keep(successors, policies, batch, cycle, cycles[start + cycle])
            settled &= not np.isnan(regrets[start + cycle])
        start = stop
    return start
