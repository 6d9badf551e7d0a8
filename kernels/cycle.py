"""Solve a block's cycles by policy iteration, several at a time in vector lanes.

With its choices fixed, a turn's chances are (those through banking) + p x (those after a farkle),
so a cycle is a small linear system. Each round runs a full pass for the turns whose choices are
out of date, solves the system, and measures every mover's regret with a pass of their own chance.

Within a cycle, `turn` r is the position in which player r moves, and chances are kept by player.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.jit import call_pass, kernel, subroutine
from farkle.kernels.lanes import Dice, Integers, Movers, fill_lane, first_sure_bank
from farkle.kernels.scoring import DICE
from farkle.kernels.turn import NEGLIGIBLE, Chances, Stored

_ROUNDS = 6  # choices that still change after this many rounds are left to `mixing`
_HEADROOM = 0.1  # a turn's horizon allows for the guess to be low by this share of the losing chance


class BlockState(NamedTuple):
    """A block and its rotations. A block that is its own rotation has fewer slots than turns."""

    columns: Stored  # [slot, line, row, seat]; see `Movers`
    scans: Chances  # [slot, line]; see `fresh_scans`
    base: Integers  # [slot, cell]
    earliest: Integers  # [slot, cell]
    last_row: Integers  # [slot]
    # [slot, cell of each player's, one more along each axis]: the mover's chance after a farkle, or NaN
    neighbours: Chances
    has_next: NDArray[np.bool_]  # [slot, cell]: the next index is one step higher and below the target


class Passes(NamedTuple):
    full: int  # addresses
    own: int
    tolerance: float  # the regret, as a share of the mover's chance, at which a turn is settled


class Workspace(NamedTuple):
    bank: Stored  # [turn, total, seat, lane]
    value: Stored  # [total, dice - 1, component, lane], flattened
    farkle: Stored  # [turn, lane]: the mover's chance after a farkle
    loaded_for: Chances  # [turn, lane]: the highest such chance for which `top` holds
    top: Integers  # [turn]
    rising_from: Integers  # [turn]
    outcomes: Chances  # [lane, turn, player], and last the chance of a farkle
    chances: Chances  # [lane, turn, player]
    regret: Chances  # [turn, lane]
    stale: NDArray[np.bool_]  # [turn, lane]


def workspace(players: int, totals: int, lanes: int, dtype: np.dtype[np.floating]) -> Workspace:
    return Workspace(
        bank=np.zeros((players, totals, players, lanes), dtype),
        value=np.zeros(totals * DICE * (players + 1) * lanes, dtype),
        farkle=np.zeros((players, lanes), dtype),
        loaded_for=np.zeros((players, lanes)),
        top=np.zeros(players, np.int64),
        rising_from=np.zeros(players, np.int64),
        outcomes=np.zeros((lanes, players, players + 1)),
        chances=np.zeros((lanes, players, players)),
        regret=np.zeros((players, lanes)),
        stale=np.zeros((players, lanes), np.bool_),
    )


@subroutine
def _place(cells: Integers, first: int, count: int, edge: int) -> int:
    """The flat index of `count` players' cells, from player `first` on, in a cube with this edge."""
    flat = 0
    player = first
    for _ in range(count):
        if player == len(cells):
            player = 0
        flat = flat * edge + cells[player]
        player += 1
    return flat


@subroutine
def _period(cells: Integers, slots: int) -> int:
    """After how many turns the cycle's position comes round again."""
    players = len(cells)
    for period in range(slots, players, slots):
        same = True
        for player in range(players):
            same &= cells[player] == cells[(player + period) % players]
        if same:
            return period
    return players


@subroutine
def _first_guess(state: BlockState, cells: Integers, turn: int) -> float:
    """Extrapolate the mover's chance after a farkle from the solved corners of a small cube.

    Corners are multiplied and divided in turn, which is exact where the log of the chance is a sum
    of terms that each leave out one player's score.
    """
    players, (slots, edge) = len(cells), state.base.shape
    known = state.neighbours[turn % slots]
    axes, at_face = 0, False
    for axis in range(players):
        player = (turn + axis) % players
        leaves_block = cells[player] == edge - 1
        # The blocks across a face are at hand, those across an edge are not.
        if state.has_next[player % slots, cells[player]] and not (leaves_block and at_face):
            axes |= 1 << players - 1 - axis
            at_face |= leaves_block
    origin = _place(cells, turn, players, edge + 1)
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
def _load(state: BlockState, cycles: Integers, dice: Dice, work: Workspace, turn: int) -> None:
    """Fill a turn's `bank` up to the horizon of its furthest lane."""
    players, (slots, edge) = cycles.shape[1], state.base.shape
    slot = turn % slots
    movers = Movers(state.base[slot], state.earliest[slot], state.last_row[slot])
    top = rising_from = 0
    for lane in range(len(cycles)):
        cells = cycles[lane]
        place = _place(cells, turn + 1, players - 1, edge)
        line, scan = state.columns[slot, place], state.scans[slot, place]
        highest = work.farkle[turn, lane] + _HEADROOM * (1 - work.farkle[turn, lane])
        work.loaded_for[turn, lane] = highest
        top = max(top, first_sure_bank(line, scan, movers, cells[turn], highest, dice))
    for lane in range(work.farkle.shape[1]):
        source = min(lane, len(cycles) - 1)  # spare lanes repeat the last cycle
        cells = cycles[source]
        line = state.columns[slot, _place(cells, turn + 1, players - 1, edge)]
        rises = fill_lane(work.bank[turn], lane, line, movers, cells[turn], top + dice.largest_gain)
        rising_from = max(rising_from, rises)
    work.top[turn], work.rising_from[turn] = top, rising_from


@subroutine
def _close_cycle(outcomes: Chances, chances: Chances) -> None:
    """Solve the linear system. Scaling to a sum of 1 avoids the cancellation in 1 - (all farkle)."""
    players = len(chances)
    for turn in range(players):
        total = 0.0
        for player in range(players):
            chance = 0.0
            for later in range(turn + players - 1, turn - 1, -1):
                outcome = outcomes[later - players if later >= players else later]
                chance = outcome[player] + outcome[players] * chance
            chances[turn, player] = chance
            total += chance
        for player in range(players):
            chances[turn, player] = chances[turn, player] / total if total > 0 else 1 / players


@subroutine
def _take_outcome(work: Workspace, turn: int, lane: int, period: int) -> None:
    """Read a full pass's result, for this turn and for those that repeat its position."""
    players, lanes = work.farkle.shape
    start = (DICE - 1) * (players + 1) * lanes + lane
    farkles = work.value[start + players * lanes]
    for same in range(turn, players, period):
        outcome = work.outcomes[lane, same]
        for seat in range(1, players):
            outcome[(same + seat) % players] = work.value[start + seat * lanes]
        outcome[same] = max(work.value[start] - float(farkles) * work.farkle[turn, lane], 0.0)
        outcome[players] = farkles


@subroutine
def _iterate(state: BlockState, cycles: Integers, dice: Dice, passes: Passes, work: Workspace) -> bool:
    """Settle one group of independent cycles; return whether all of them are."""
    players, lanes = work.farkle.shape
    slots, used = len(state.base), len(cycles)
    for turn in range(players):
        for lane in range(used):
            work.farkle[turn, lane] = _first_guess(state, cycles[lane], turn)
            work.loaded_for[turn, lane] = -1
            work.stale[turn, lane] = True
    for half_round in range(2 * _ROUNDS):
        choosing = half_round % 2 == 0
        for turn in range(players):
            wanted = outgrown = False
            for lane in range(used):
                wanted |= work.stale[turn, lane]
                outgrown |= work.farkle[turn, lane] > work.loaded_for[turn, lane]
            if not wanted:
                continue
            for lane in range(used, lanes):
                work.farkle[turn, lane] = work.farkle[turn, used - 1]
            if outgrown:
                _load(state, cycles, dice, work, turn)
            address = passes.full if choosing else passes.own
            bank, farkle = work.bank[turn], work.farkle[turn]
            call_pass(address, work.top[turn], work.rising_from[turn], bank, farkle, dice.needed, work.value)
            for lane in range(used):
                if not work.stale[turn, lane]:
                    continue
                if choosing:
                    period = _period(cycles[lane], slots)
                    if turn < period:
                        _take_outcome(work, turn, lane, period)
                    work.regret[turn, lane] = 0
                else:
                    own = work.chances[lane, turn, turn]
                    work.regret[turn, lane] = max(work.value[(DICE - 1) * lanes + lane] - own, 0.0)
                    work.stale[turn, lane] = work.regret[turn, lane] > passes.tolerance * own + NEGLIGIBLE
        settled = True
        for lane in range(used):
            changed = False
            for turn in range(players):
                changed |= work.stale[turn, lane]
            if changed and choosing:
                _close_cycle(work.outcomes[lane], work.chances[lane])
                for turn in range(players):
                    # Regret grows no faster than the chance after a farkle moves.
                    after_farkle = work.chances[lane, (turn + 1) % players, turn]
                    work.regret[turn, lane] += abs(after_farkle - work.farkle[turn, lane])
                    work.farkle[turn, lane] = after_farkle
                    own = work.chances[lane, turn, turn]
                    work.stale[turn, lane] = work.regret[turn, lane] > passes.tolerance * own + NEGLIGIBLE
            for turn in range(players):
                settled &= not work.stale[turn, lane]
        if settled:
            return True
    return False


@kernel
def keep_cycle(state: BlockState, cells: Integers, chances: Chances) -> None:
    """Enter a cycle's chances, [turn, player], where later cycles will look for them."""
    players, (slots, edge) = len(cells), state.base.shape
    for turn in range(players):
        after_farkle = chances[(turn + 1) % players]
        entry = state.columns[turn % slots, _place(cells, turn + 1, players - 1, edge), cells[turn]]
        for seat in range(players):
            entry[seat] = after_farkle[(turn + 1 + seat) % players]
        state.neighbours[turn % slots, _place(cells, turn, players, edge + 1)] = entry[players - 1]


@kernel
def solve_cycles(
    state: BlockState, cycles: Integers, start: int, dice: Dice, passes: Passes, work: Workspace, regrets: Chances
) -> int:
    """Work through `cycles`, [cycle, player] -> cell, from `start`; return where it stopped.

    It stops early after a group with a cycle that would not settle, whose regret it gives as NaN.
    """
    players, lanes = work.farkle.shape
    settled = True
    while settled and start < len(cycles):
        stop = start + 1
        while stop < min(start + lanes, len(cycles)) and _depth(cycles[stop]) == _depth(cycles[start]):
            stop += 1
        settled = _iterate(state, cycles[start:stop], dice, passes, work)
        for lane in range(stop - start):
            keep_cycle(state, cycles[start + lane], work.chances[lane])
            regret, stale = 0.0, False
            for turn in range(players):
                regret = max(regret, work.regret[turn, lane])
                stale |= work.stale[turn, lane]
            regrets[start + lane] = np.nan if stale else regret
        start = stop
    return start


@subroutine
def _depth(cells: Integers) -> int:
    depth = 0
    for player in range(len(cells)):
        depth -= cells[player]
    return depth
