"""Play turns perfectly, given what banking and farkling lead to.

This is the plain pass, in double precision and with no shortcuts. Advice, the final round and
mixed cycles use it directly, and `verify` holds the sweep's faster pass against it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.codegen import PassSpec
from farkle.kernels.compile.native import native_lanes, native_pass
from farkle.kernels.game.hands import Choices, choices_of, largest_gain, steps_out_of_reach, straights_followed
from farkle.kernels.game.rules import STEP, Rules, Seat
from farkle.kernels.game.scoring import DICE

Chances = NDArray[np.float64]
Stored = NDArray[np.floating[Any]]
"""Chances in a table's own precision."""
Totals = int | NDArray[np.int64]
"""Turn totals, in steps."""

NEGLIGIBLE = 1e-30
"""A regret that never counts, however small the chance: single precision gives out near 1e-38."""

FORBIDDEN = -np.inf
"""The mover's chance on banking, where the rules do not allow it."""

_OVERRUN_ERROR = 1e-12
_UNBOUNDED = 10**12  # points


def plain_spec(choices: Choices, seats: int, *, full: bool = True) -> PassSpec:
    return PassSpec(choices, seats, itemsize=8, lanes=native_lanes(8), full=full, shortcuts=False)


def banking_is_sure(banked: Any, best: Any, after_farkle: Any, least_farkle: float, instant_win: float) -> Any:
    """Whether no roll can beat a bank, given the best bank still to come. All are the mover's chances.

    A roll farkles with a chance of at least q, wins on the spot with at most w, and otherwise gains
    no more than the best bank. For numbers and for arrays.
    """
    gain = (1 - least_farkle) * (best - banked) + instant_win * (1 - best)
    return (banked >= after_farkle) & (least_farkle * (banked - after_farkle) >= gain)


def overrun(choices: Choices) -> int:
    """The further totals that a pass covers where banking never becomes sure, as when hot dice must be rolled."""
    return steps_out_of_reach(choices, _OVERRUN_ERROR)


def further_totals(rules: Rules) -> int:
    """`overrun`, or 0 for rules under which the highest bank is the best that a mover can get."""
    choices = choices_of(rules)
    return overrun(choices) if rules.roll_hot_dice or rules.score_cap or choices.instant_win else 0


def rows_from(rows: Stored, first: int, count: int) -> Chances:
    """`count` rows of [..., row, seat], whose last row holds for all that follow."""
    return rows.take(np.arange(first, first + count), axis=-2, mode="clip").astype(np.float64, copy=False)


def play_turns(
    choices: Choices, bank: Chances, secured: Chances, own_after_farkle: Chances, totals: int = 1
) -> Chances:
    """What best play leads to, from each of the first `totals` turn totals and each number of dice.

    bank and secured: [turn, total in steps, seat], as in `Turn`. Returns *outcomes*,
    [turn, total, dice - 1, seat + 1]: each seat's chance through banking alone, and last the chance of a farkle.
    """
    turns, rows, seats = bank.shape
    spec = plain_spec(choices, seats)
    last = bank[:, -1, 0]
    best = np.maximum(last, secured[:, -1, 0]) if choices.straight else last
    sure = banking_is_sure(last, best, own_after_farkle, choices.least_farkle, choices.instant_win).all()
    top = max(rows - 1, totals) + (0 if sure and not choices.roll_hot_dice else overrun(choices))
    length = top + largest_gain(choices)
    needed = np.full(top, 0xFF, dtype=np.uint8)
    value = np.empty((length, DICE, seats + 1, spec.lanes))
    outcomes = np.empty((turns, totals, DICE, seats + 1))
    call = native_pass(spec).call
    for first in range(0, turns, spec.lanes):
        group = np.minimum(np.arange(first, first + spec.lanes), turns - 1)
        by_lane = [
            np.ascontiguousarray(np.moveaxis(rows_from(chances[group], 0, count), 0, -1))
            for chances, count in ((bank, length), (secured, top if choices.straight else 0))
        ]
        arrays = (*by_lane, own_after_farkle[group].astype(np.float64), needed, value)
        call(top, top, *(array.ctypes.data for array in arrays))
        outcomes[group] = np.moveaxis(value[:totals], -1, 0)
    outcomes[..., 0] -= outcomes[..., -1] * own_after_farkle[:, None, None]
    return np.maximum(outcomes, 0, out=outcomes)


def own_chances(choices: Choices, bank: Chances, secured: Chances, after_farkle: float) -> tuple[Chances, Chances]:
    """The mover's chance with best play, [total, dice - 1], and on banking, [total].

    bank and secured: [total, 1]. The totals go on for as long as they bear on a decision.
    """
    best = np.maximum.accumulate(bank[::-1, 0])[::-1]
    best = np.maximum(best, secured[-1]) if choices.straight else best
    with np.errstate(invalid="ignore"):  # where banking is forbidden
        sure = banking_is_sure(bank[:, 0], best, after_farkle, choices.least_farkle, choices.instant_win)
    if sure[-1] and not choices.roll_hot_dice:
        top = len(sure) - int(sure[::-1].argmin())
    else:
        top = len(sure) + overrun(choices)
    bank = rows_from(bank, 0, top + largest_gain(choices))
    secured = rows_from(secured, 0, top) if choices.straight else bank
    value = np.empty((len(bank), DICE))
    value[top:] = bank[top:]
    arrays = (bank, secured, np.array([after_farkle]), np.full(top, 0xFF, np.uint8), value)
    spec = PassSpec(choices, seats=1, itemsize=8, lanes=1, full=False, shortcuts=False)
    native_pass(spec).call(top, top, *(array.ctypes.data for array in arrays))
    return value, bank[:, 0]


def chances_of(outcomes: Chances, after_farkle: Chances) -> Chances:
    """Each seat's whole chance: through banking, and through a farkle."""
    return outcomes[..., :-1] + outcomes[..., -1:] * after_farkle


def six_dice_chances(choices: Choices, bank: Chances, secured: Chances | None, after_farkle: Chances) -> Chances:
    """[turn, total, seat]: the chances with six dice in hand, which is what a secure straight leads to.

    `secured` is None at the end of a chain of straights, where one more is too rare to matter.
    """
    after_farkle = after_farkle[:, None]
    secured = after_farkle if secured is None else secured
    outcomes = play_turns(choices, bank, secured, after_farkle[:, 0, 0], bank.shape[1])
    return chances_of(outcomes[:, :, DICE - 1], after_farkle)


class Stage(NamedTuple):
    """Where a turn leads after some number of secure straights. A row is a score that the mover ends on."""

    base: int  # banking t steps leads to row base + t, with no farkles counted
    earliest: int  # the least t that may be banked
    latest: int  # the t at which the turn total stops growing; it binds only on a score below 0
    farkle_row: int
    farkle_count: int


def stage_of(rules: Rules, mover: Seat, row_of: Callable[[Seat], int], after_straight: bool, lead: int | None) -> Stage:
    earliest = rules.least_bank(mover, after_straight=after_straight, lead=lead) // STEP
    farkled = rules.after_farkle(mover)
    base = row_of(Seat(mover.score + earliest * STEP)) - earliest
    return Stage(base, earliest, rules.capped(_UNBOUNDED) // STEP, row_of(farkled), farkled.farkles)


def stages_of(
    rules: Rules, mover: Seat, row_of: Callable[[Seat], int], *, after_straight: bool = False, lead: int | None = None
) -> list[Stage]:
    """The turn as it stands, then after one more secure straight, and so on."""
    choices = choices_of(rules)
    stages = []
    for straights in range(straights_followed(choices) + 1):
        stages.append(stage_of(rules, mover, row_of, after_straight or straights > 0, lead))
        mover = rules.after_straight(mover, choices.straight * STEP)
    return stages


def bank_along(stage: Stage, scores: Stored, rows: int) -> Chances:
    """[total, seat] on banking; scores: [row, seat], mover first."""
    bank = rows_from(scores, stage.base, rows)
    bank[stage.latest :] = bank[min(stage.latest, rows - 1)]
    bank[: stage.earliest] = 0
    bank[: stage.earliest, 0] = FORBIDDEN
    return bank


class Mix(NamedTuple):
    """Play a turn as if the chance after a farkle were `high` with chance `weight`, else `low`."""

    low: float
    high: float
    weight: float


class Turn(NamedTuple):
    """All that one turn leads to. Seats are mover first, and an array's last row holds for higher totals."""

    choices: Choices
    bank: Chances  # [total in steps, seat]
    secured: Chances  # [total in steps, seat]: after holding a secure straight; unused without that rule
    after_farkle: Chances

    def outcomes(self, totals: Totals, own_after_farkle: Chances) -> Chances:
        """[..., dice - 1, seat + 1]: of rolling at each total, with the best choices for each assumed chance.

        The leading axes are those of the two arguments, broadcast. They share the lanes of one pass.
        """
        starts, assumed = np.broadcast_arrays(totals, own_after_farkle)
        rows = starts.reshape(-1, 1) + np.arange(max(len(self.bank) - starts.min(), 2))
        bank, secured = (chances.take(rows, axis=0, mode="clip") for chances in (self.bank, self.secured))
        bank[:, 0, 0] = FORBIDDEN
        return play_turns(self.choices, bank, secured, assumed.ravel()).reshape(*starts.shape, DICE, -1)

    def rolling(self, totals: Totals, mix: Mix | None = None) -> Chances:
        """[..., dice - 1, seat]: each seat's chance when the mover rolls at each total."""
        if not mix:
            return chances_of(self.outcomes(totals, self.after_farkle[0]), self.after_farkle)
        low, high = (self.outcomes(totals, np.array(assumed)) for assumed in (mix.low, mix.high))
        return chances_of(low + mix.weight * (high - low), self.after_farkle)

    def banking(self, total: int) -> Chances | None:
        """None where the total is too low to bank."""
        chances = self.bank[min(total, len(self.bank) - 1)]
        return None if chances[0] == FORBIDDEN else chances


def turn_along(choices: Choices, stages: list[Stage], line: Stored) -> Turn:
    """line: [row, farkle count, seat], with the seats as the next turn has them, so the mover last."""
    line = np.roll(line, 1, axis=-1)
    rows = max(max(len(line) - stage.base, stage.earliest + 1) for stage in stages)
    secured = None
    for straights, stage in reversed(list(enumerate(stages))):
        bank = bank_along(stage, line[:, 0], rows)
        after_farkle = rows_from(line[:, stage.farkle_count], stage.farkle_row, 1)
        if straights:
            secured = six_dice_chances(choices, bank[None], secured, after_farkle)
    return Turn(choices, bank, after_farkle if secured is None else secured[0], after_farkle[0])
