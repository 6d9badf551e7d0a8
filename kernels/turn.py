"""Play turns perfectly, given what banking and farkling lead to.

This is the plain pass, in double precision and with no shortcuts. Advice, the final round and
mixed cycles use it directly, and `verify` holds the sweep's faster pass against it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.choices import Choices, choices_of, largest_gain
from farkle.kernels.codegen import PassSpec
from farkle.kernels.native import native_lanes, native_pass
from farkle.kernels.rules import STEP, Rules
from farkle.kernels.scoring import DICE

Chances = NDArray[np.float64]
Stored = NDArray[np.floating[Any]]
"""Chances in a table's own precision."""

NEGLIGIBLE = 1e-30
"""A regret that never counts, however small the chance: single precision gives out near 1e-38."""

FORBIDDEN = -np.inf
"""The mover's chance on banking, where the rules do not allow it."""


def plain_spec(choices: Choices, seats: int, *, full: bool = True) -> PassSpec:
    return PassSpec(choices, seats, itemsize=8, lanes=native_lanes(8), full=full, shortcuts=False)


def play_turns(choices: Choices, bank: Chances, own_after_farkle: Chances, totals: int = 1) -> Chances:
    """What best play leads to, from each of the first `totals` turn totals and each number of dice.

    bank: [turn, total in steps, seat], mover first. Its last row holds for all higher totals and is
    banked. Returns *outcomes*, [turn, total, dice - 1, seat + 1]: each seat's chance through banking
    alone, and last the chance of a farkle.
    """
    turns, rows, seats = bank.shape
    spec = plain_spec(choices, seats)
    top = max(rows - 1, totals)
    padded = np.minimum(np.arange(top + largest_gain(choices)), rows - 1)
    needed = np.full(top, 0xFF, dtype=np.uint8)
    value = np.empty((len(padded), DICE, seats + 1, spec.lanes))
    outcomes = np.empty((turns, totals, DICE, seats + 1))
    call = native_pass(spec).call
    for first in range(0, turns, spec.lanes):
        group = np.minimum(np.arange(first, first + spec.lanes), turns - 1)
        lane_bank = np.ascontiguousarray(np.moveaxis(bank[group], 0, -1)[padded], dtype=np.float64)
        lane_farkle = own_after_farkle[group].astype(np.float64)
        call(top, top, *(array.ctypes.data for array in (lane_bank, lane_farkle, needed, value)))
        outcomes[group] = np.moveaxis(value[:totals], -1, 0)
    outcomes[..., 0] -= outcomes[..., -1] * own_after_farkle[:, None, None]
    return np.maximum(outcomes, 0, out=outcomes)


def chances_of(outcomes: Chances, after_farkle: Chances) -> Chances:
    """Each seat's whole chance: through banking, and through a farkle."""
    return outcomes[..., :-1] + outcomes[..., -1:] * after_farkle


def bank_values(rules: Rules, score: int, line: Stored, base: int) -> Chances:
    """The `bank` of one turn, [total, seat], from the positions that banking leads to.

    line: [row, seat] with the seats as the next turn has them, so the mover last. Banking t steps
    leads to row `base + t`; the last row holds for all that follow.
    """
    earliest = rules.least_bank(score) // STEP
    rows = np.arange(max(len(line) - base, earliest + 1)) + base
    bank = np.roll(line[np.clip(rows, 0, len(line) - 1)], 1, axis=-1).astype(np.float64)
    bank[:earliest] = 0
    bank[:earliest, 0] = FORBIDDEN
    return bank


def roll_outcomes(rules: Rules, bank: Chances, total: int, own_after_farkle: Chances) -> Chances:
    """[assumption, dice - 1, seat + 1]: the outcomes of rolling at one total of one turn.

    The mover's choices are the best ones for each assumed chance after a farkle.
    """
    rest = bank[np.minimum(np.arange(total, max(len(bank), total + 2)), len(bank) - 1)]
    rest[0, 0] = FORBIDDEN
    turns = np.broadcast_to(rest, (len(own_after_farkle), *rest.shape))
    return play_turns(choices_of(rules), turns, own_after_farkle)[:, 0]


class Mix(NamedTuple):
    """Play the turn as if the chance after a farkle were `high` with chance `weight`, else `low`."""

    low: float
    high: float
    weight: float

    def outcomes(self, rules: Rules, bank: Chances, total: int) -> Chances:
        """[dice - 1, seat + 1]: the outcomes of rolling at this total."""
        low, high = roll_outcomes(rules, bank, total, np.array([self.low, self.high]))
        return np.asarray(low + self.weight * (high - low))
