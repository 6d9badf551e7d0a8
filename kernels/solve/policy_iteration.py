"""Solve a block's cycles by policy iteration from a first guess, several at a time in vector lanes.

Each round runs a full pass for the turns whose choices are out of date, closes the cycle, and measures every
mover's regret with a pass of their own chance. It serves any graph.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.game import ENDLESS
from farkle.kernels.turn import NEGLIGIBLE, Chances, Integers
from farkle.kernels.turn.cycle import close_cycle, period_of, store_cycle
from farkle.kernels.turn.lanes import Lanes, SuccessorValues, at_start, flat_index, group_end, own_chance, run_pass
from farkle.kernels.turn.layers import LayerPasses, load_turns
from farkle.kernels.turn.offer_lanes import Offers, has_offers, keep_offers

_ROUNDS = 6  # choices that still change after this many rounds are left to `mixing`
_ROUNDS_WITH_OFFERS = 50  # `mixing` does not take these
_LEAST_GAIN = 1e-6  # of a turn over a farkle, for a cycle to be far from a standoff
_HEADROOM = 0.1  # a turn's horizon allows for the guess to be low by this share of the losing chance


class Neighbours(NamedTuple):
    """The solved positions near a block's cycles, from which first guesses are made."""

    # [rotation, cell of each player's, one more along each axis]: the mover's chance after a farkle, or NaN
    known: Chances
    has_next: NDArray[np.bool_]  # [rotation, cell]: the next index is one step higher and below the target


class Passes(NamedTuple):
    full: Integers  # [rotation]: addresses
    own: Integers
    layers: LayerPasses | None
    tolerance: float  # the regret, as a share of the mover's chance, at which a turn is settled


class Workspace(NamedTuple):
    farkle: Chances  # [turn, lane]: the mover's chance after a farkle
    loaded_for: Chances  # [turn, lane]: the highest such chance for which the turn's lanes are ready
    outcomes: Chances  # [lane, turn, player], and last the chance of a farkle
    chances: Chances  # [lane, turn, player]
    regret: Chances  # [turn, lane]
    stale: NDArray[np.bool_]  # [turn, lane]


def workspace(players: int, lanes: int) -> Workspace:
    return Workspace(
        farkle=np.zeros((players, lanes)),
        loaded_for=np.zeros((players, lanes)),
        outcomes=np.zeros((lanes, players, players + 1)),
        chances=np.zeros((lanes, players, players)),
        regret=np.zeros((players, lanes)),
        stale=np.zeros((players, lanes), np.bool_),
    )


@subroutine
def first_guess(neighbours: Neighbours, cells: Integers, turn: int) -> float:
    """Extrapolate the mover's chance after a farkle from the solved corners of a small cube.

    Corners are multiplied and divided in turn, which is exact where the log of the chance is a sum
    of terms that each leave out one player's score.
    """
    players, (rotations, edge) = len(cells), neighbours.has_next.shape
    known = neighbours.known[turn % rotations]
    axes, at_face = 0, False
    for axis in range(players):
        player = (turn + axis) % players
        leaves_block = cells[player] == edge - 1
        # The blocks across a face have been read; those across an edge have not.
        if neighbours.has_next[player % rotations, cells[player]] and not (leaves_block and at_face):
            axes |= 1 << players - 1 - axis
            at_face |= leaves_block
    origin = flat_index(cells, turn, players, edge + 1)
    guess = 1.0 if axes else 1 / players
    corner = axes
    while corner:
        offset, stride, odd = 0, 1, False
        for bit in range(players):
            if corner >> bit & 1:
                offset += stride
                odd = not odd
            stride *= edge + 1
        guess = guess * known[origin + offset] if odd else guess / known[origin + offset]
        corner = corner - 1 & axes
    return min(guess, 1.0) if guess > 0 else 0.0  # NaN, from chances too small to hold, gives 0


@subroutine
def play_turn(
    successors: SuccessorValues,
    cycles: Integers,
    turn: int,
    addresses: Integers,
    passes: Passes,
    lanes: Lanes,
    work: Workspace,
) -> None:
    """Run a pass on one turn of each cycle, at the present chances after a farkle."""
    (players, width), (rotations, edge) = work.farkle.shape, successors.exits.shape[:2]
    outgrown = False
    for lane in range(len(cycles)):
        outgrown |= work.farkle[turn, lane] > work.loaded_for[turn, lane]
    if outgrown:
        for lane in range(width):
            source = min(lane, len(cycles) - 1)  # spare lanes repeat the last cycle
            farkle = work.farkle[turn, source]
            work.loaded_for[turn, lane] = farkle + _HEADROOM * (1 - farkle)
            lanes.turns[turn, lane, 0] = flat_index(cycles[source], turn + 1, players - 1, edge)
            lanes.turns[turn, lane, 1] = cycles[source, turn]
        load_turns(successors, turn % rotations, lanes, turn, work.loaded_for[turn], passes.layers)
    for lane in range(width):
        lanes.farkle[turn, 0, lane] = work.farkle[turn, min(lane, len(cycles) - 1)]
    run_pass(addresses[turn % rotations], lanes, turn, ())


@subroutine
def _take_outcome(lanes: Lanes, work: Workspace, turn: int, lane: int, period: int) -> None:
    """Read a full pass's result, for this turn and for those that repeat its position."""
    players = len(work.farkle)
    farkles = at_start(lanes, lane, players, players + 1)
    if turn >= period:
        return
    for same in range(turn, players, period):
        outcome = work.outcomes[lane, same]
        for seat in range(1, players):
            outcome[(same + seat) % players] = at_start(lanes, lane, seat, players + 1)
        outcome[same] = max(at_start(lanes, lane, 0, players + 1) - farkles * lanes.farkle[turn, 0, lane], 0.0)
        outcome[players] = farkles


@subroutine
def _judge(work: Workspace, turn: int, lane: int, regret: float, tolerance: float) -> None:
    work.regret[turn, lane] = regret
    work.stale[turn, lane] = regret > tolerance * work.chances[lane, turn, turn] + NEGLIGIBLE


@subroutine
def _any(flags: NDArray[np.bool_]) -> bool:
    found = False
    for index in range(len(flags)):
        found |= flags[index]
    return found


@subroutine
def _iterate(successors: SuccessorValues, cycles: Integers, passes: Passes, lanes: Lanes, work: Workspace) -> None:
    """Settle one group of independent cycles from their first guesses. Any that would not settle stays stale."""
    players, used = len(work.farkle), len(cycles)
    may_stand_off = has_offers(successors.offers)
    for half_round in range(2 * (_ROUNDS_WITH_OFFERS if may_stand_off else _ROUNDS)):
        choosing = half_round % 2 == 0
        for turn in range(players):
            if not _any(work.stale[turn, :used]):
                continue
            play_turn(successors, cycles, turn, passes.full if choosing else passes.own, passes, lanes, work)
            for lane in range(used):
                if work.stale[turn, lane] and choosing:
                    _take_outcome(lanes, work, turn, lane, period_of(cycles[lane], len(successors.exits)))
                    work.regret[turn, lane] = 0
                elif work.stale[turn, lane]:
                    regret = own_chance(lanes, lane) - work.chances[lane, turn, turn]
                    _judge(work, turn, lane, max(regret, 0.0), passes.tolerance)
        settled = True
        for lane in range(used):
            if choosing and _any(work.stale[:, lane]):
                if close_cycle(work.outcomes[lane], work.chances[lane]) < ENDLESS and may_stand_off:
                    work.chances[lane] = 1 / players  # a game that never ends is shared
                for turn in range(players):
                    # Regret grows no faster than the chance after a farkle moves.
                    after_farkle = work.chances[lane, (turn + 1) % players, turn]
                    bound = work.regret[turn, lane] + abs(after_farkle - work.farkle[turn, lane])
                    work.farkle[turn, lane] = after_farkle
                    _judge(work, turn, lane, bound, passes.tolerance)
            settled &= not _any(work.stale[:, lane])
        if settled:
            return


@subroutine
def may_be_standoff(successors: SuccessorValues, chances: Chances) -> bool:
    """Say whether a turn is worth little more than a farkle, in a game where a bank can help the other player.

    Any chance at which each player is content to wait then agrees with itself. The true one is the nearest to a
    shared game, which either player can insist on, and policy iteration finds it if it starts from a half.
    """
    return bool(has_offers(successors.offers) and abs(chances[0, 0] - chances[1, 0]) < _LEAST_GAIN)


@subroutine
def _play_for_offers(
    offers: Offers | None, successors: SuccessorValues, cycles: Integers, passes: Passes, lanes: Lanes, work: Workspace
) -> None:
    """Find the offers that a group's movers receive, with own passes at the final chances."""
    if offers is not None:
        for turn in range(2):
            play_turn(successors, cycles, turn, passes.own, passes, lanes, work)
            keep_offers(offers, turn % len(successors.exits), lanes.turns[turn], lanes.rolled[turn])


def _keep_cycle(successors: SuccessorValues, neighbours: Neighbours, cells: Integers, chances: Chances) -> None:
    """Store a cycle's chances, [turn, player], for later cycles' lines and first guesses."""
    players, (rotations, edge) = len(cells), neighbours.has_next.shape
    store_cycle(successors, cells, chances)
    for turn in range(players):
        stored = successors.chances[turn % rotations, flat_index(cells, turn + 1, players - 1, edge), cells[turn], 0]
        neighbours.known[turn % rotations, flat_index(cells, turn, players, edge + 1)] = stored[players - 1]


keep_cycle, keep_cycle_from_python = subroutine(_keep_cycle), kernel(_keep_cycle)


@kernel
def solve_by_policy_iteration(
    successors: SuccessorValues,
    neighbours: Neighbours,
    passes: Passes,
    lanes: Lanes,
    work: Workspace,
    cycles: Integers,
    regrets: Chances,
    start: int,
) -> int:
    """Work through `cycles`, [cycle, player] -> cell, from `start`; return where it stopped.

    It stops early after a group with a cycle that would not settle or may be a standoff, whose regret it gives as NaN.
    """
    players, width = work.farkle.shape
    settled = True
    while settled and start < len(cycles):
        stop = group_end(cycles, start, width)
        for lane in range(stop - start):
            for turn in range(players):
                work.farkle[turn, lane] = first_guess(neighbours, cycles[start + lane], turn)
                work.loaded_for[turn, lane] = -1
                work.stale[turn, lane] = True
        _iterate(successors, cycles[start:stop], passes, lanes, work)
        _play_for_offers(successors.offers, successors, cycles[start:stop], passes, lanes, work)
        for lane in range(stop - start):
            keep_cycle(successors, neighbours, cycles[start + lane], work.chances[lane])
            regret = 0.0
            for turn in range(players):
                regret = max(regret, work.regret[turn, lane])
            in_doubt = _any(work.stale[:, lane]) or may_be_standoff(successors, work.chances[lane])
            regrets[start + lane] = np.nan if in_doubt else regret
            settled &= not in_doubt
        start = stop
    return start
