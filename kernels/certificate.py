"""Recompute stored turns with the plain pass, and measure how far the table is from them.

*Regret* is what the mover could add to the stored chance. *Residual* is the largest difference,
over the seats, between the stored chances and those of the mover's choices.

At a near-tie the table may hold another choice than the pass makes: all but as good for the mover,
yet different for an opponent. Such an entry is tested against every way to play the turn at once.
For any weight w, no play gives more of (mover's chance + w x opponent's) than the pass that
maximises that sum, so whatever the stored chances exceed it by, divided by w, is an error in them.
"""

from typing import NamedTuple

import numpy as np

from farkle.kernels.choices import choices_of
from farkle.kernels.jit import call_pass, kernel, subroutine
from farkle.kernels.lanes import Dice, Movers, dice_for, fill_lane, first_sure_bank, fresh_scans, movers_of
from farkle.kernels.lattice import Block, Lattice
from farkle.kernels.native import native_pass
from farkle.kernels.scoring import DICE
from farkle.kernels.turn import NEGLIGIBLE, Chances, Mix, Stored, bank_values, chances_of, plain_spec


class Findings(NamedTuple):
    """The worst of each fault over some positions."""

    regret: float = 0.0
    residual: float = 0.0
    relative_regret: float = 0.0  # as a share of the mover's chance
    sum_error: float = 0.0  # how far the seats' chances are from adding up to 1

    def worst(self, other: "Findings") -> "Findings":
        return Findings(*map(max, self, other))


LIMITS = {8: Findings(1e-9, 1e-9, 1e-2, 1e-9), 4: Findings(1e-5, 1e-5, 1e-2, 1e-5)}
"""What a sound table stays within, by bytes in a float."""


def findings_of(stored: Stored, best: Chances, residual: Chances) -> Findings:
    """stored: [position, seat]; best: [position], the most that the mover can get."""
    regret = best - stored[:, 0]
    sum_error = np.abs(stored.sum(axis=-1, dtype=np.float64) - 1)
    faults = (regret, residual, regret / (best + NEGLIGIBLE), sum_error)
    return Findings(*(float(np.max(fault, initial=0)) for fault in faults))


class _Checker(NamedTuple):
    full: int  # addresses of the passes
    own: int
    regret_limit: float
    worth_explaining: float  # smaller differences are reported as they are
    rounding: float  # relative error of a stored chance
    weights: Chances  # as shares of the mover's chance; smaller ones would only magnify rounding
    bank: Chances  # [total, seat, lane]
    farkle: Chances  # [lane]
    value: Chances  # flattened
    played: Chances  # [lane, seat]


@subroutine
def _unexplained(
    line: Chances,
    movers: Movers,
    cell: int,
    top: int,
    stored: Chances,
    seat: int,
    sign: float,
    dice: Dice,
    check: _Checker,
) -> float:
    """How far one opponent's stored chance is beyond what any play that serves the mover so well gives."""
    lanes, totals = len(check.farkle), top + dice.largest_gain
    scale = sign * (stored[0] + NEGLIGIBLE)
    excess = 0.0
    for first in range(0, len(check.weights), lanes):
        for lane in range(lanes):
            weight = scale * check.weights[min(first + lane, len(check.weights) - 1)]
            fill_lane(check.bank, lane, line, movers, cell, totals)
            for total in range(movers.earliest[cell], totals):
                check.bank[total, 0, lane] += weight * check.bank[total, seat, lane]
            check.farkle[lane] = line[cell, -1] + weight * line[cell, seat - 1]
        call_pass(check.own, top, top, check.bank, check.farkle, dice.needed, check.value)
        for lane in range(min(lanes, len(check.weights) - first)):
            weight = scale * check.weights[first + lane]
            claimed = stored[0] * (1 - check.rounding) + weight * stored[seat]
            excess = max(excess, (claimed - check.value[(DICE - 1) * lanes + lane]) / abs(weight))
    return excess


@kernel
def _replay(
    column: Chances,
    scans: Chances,
    movers: Movers,
    stored: Chances,
    dice: Dice,
    check: _Checker,
    best: Chances,
    residual: Chances,
) -> None:
    """stored: [cell, line, seat]; best and residual, out: [cell, line]."""
    cells, lines, seats = stored.shape
    lanes = len(check.farkle)
    start = (DICE - 1) * (seats + 1) * lanes
    for place in range(lines):
        line = column[place]
        for highest in range(cells - 1, -1, -lanes):
            top = 0
            for lane in range(lanes):
                cell = max(highest - lane, 0)
                check.farkle[lane] = line[cell, -1]
                top = max(top, first_sure_bank(line, scans[place], movers, cell, line[cell, -1], dice))
            for lane in range(lanes):
                fill_lane(check.bank, lane, line, movers, max(highest - lane, 0), top + dice.largest_gain)
            call_pass(check.full, top, top, check.bank, check.farkle, dice.needed, check.value)
            used = min(lanes, highest + 1)
            for lane in range(used):
                farkles = check.value[start + seats * lanes + lane]
                for seat in range(seats):
                    through_farkle = farkles * line[highest - lane, seat - 1] if seat else 0.0
                    check.played[lane, seat] = check.value[start + seat * lanes + lane] + through_farkle
            for lane in range(used):
                cell = highest - lane
                entry, played = stored[cell, place], check.played[lane]
                # The pass banks at the score cap; rolling on there could only wait for a farkle.
                best[cell, place] = max(played[0], line[cell, -1])
                worst = abs(entry[0] - played[0])
                near_tie = worst <= check.regret_limit
                for seat in range(1, seats):
                    gap = entry[seat] - played[seat]
                    if near_tie and abs(gap) > check.worth_explaining:
                        sign = 1.0 if gap > 0 else -1.0
                        gap = min(abs(gap), _unexplained(line, movers, cell, top, entry, seat, sign, dice, check))
                    worst = max(worst, abs(gap))
                residual[cell, place] = worst


def certify_block(
    lattice: Lattice, block: Block, stored: Stored, column: Stored, mixes: dict[tuple[int, ...], Mix]
) -> tuple[Findings, tuple[int, ...]]:
    """The block's worst faults, and the scores of the position that is furthest off.

    stored: [each seat's cell, seat]. column: [each opponent's cell, row, seat], from the block's own rows on.
    """
    rules, seats, itemsize = lattice.rules, lattice.players, stored.dtype.itemsize
    rows = column.shape[-2]
    lines = column.reshape(-1, rows, seats).astype(np.float64, copy=False)
    entries = stored.reshape(len(stored), -1, seats).astype(np.float64, copy=False)
    movers = movers_of(lattice, block[0], rows)
    dice = dice_for(lattice, rows + lattice.span(block[0]).start - lattice.size)
    full, own = (plain_spec(choices_of(rules), seats, full=full) for full in (True, False))
    check = _Checker(
        native_pass(full).address,
        native_pass(own).address,
        regret_limit=LIMITS[itemsize].regret,
        worth_explaining=LIMITS[itemsize].residual / 10,
        rounding=16 * float(np.finfo(stored.dtype).eps),
        weights=0.1 ** np.arange(6.0 if itemsize == 8 else 3.0),
        bank=np.zeros((len(dice.needed), seats, full.lanes)),
        farkle=np.zeros(full.lanes),
        value=np.zeros(len(dice.needed) * DICE * (seats + 1) * full.lanes),
        played=np.zeros((full.lanes, seats)),
    )
    best, residual = np.zeros((2, *entries.shape[:2]))
    _replay(lines, fresh_scans(len(lines)), movers, entries, dice, check, best, residual)

    corner = [span.start for span in lattice.spans(block)]
    for scores, mix in mixes.items():
        if lattice.block_of(scores) == block:
            cell, *others = np.subtract([lattice.index_of(score) for score in scores], corner)
            place = np.ravel_multi_index(others, stored.shape[1:-1])
            bank = bank_values(rules, scores[0], lines[place], movers.base[cell])
            played = chances_of(mix.outcomes(rules, bank, 0)[DICE - 1], np.roll(lines[place, cell], 1))
            residual[cell, place] = np.abs(played - entries[cell, place]).max()
    furthest = np.add(np.unravel_index(residual.argmax(), stored.shape[:-1]), corner)
    findings = findings_of(entries.reshape(-1, seats), best.ravel(), residual.ravel())
    return findings, tuple(lattice.scores[furthest].tolist())
