"""Play turns perfectly from Python, given what banking and farkling lead to.

This is the *plain pass*: double precision and no shortcuts. Advice, the final round and mixed cycles
use it, and `verify` holds the sweep's faster pass against it. Seats are mover first, totals are in
steps, and the last total of an array stands for all higher ones.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from farkle.kernels.compile.native import NativePass, native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import FULL, Hands, overrun
from farkle.kernels.turn.exits import TurnExits, bank_array
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored, rows_from


def plain_spec(hands: Hands, seats: int) -> PassSpec:
    return PassSpec(hands, seats, itemsize=8, lanes=native_lanes(8, bool(hands.loaded)), full=True, shortcuts=False)


def banking_is_sure(banked: Any, best: Any, after_farkle: Any, least_farkle: float, instant_win: float) -> Any:
    """Whether no roll can beat a bank, given the best bank still to come. All are the mover's chances.

    A roll farkles with a chance of at least q, wins on the spot with at most w, and otherwise gains
    no more than the best bank. For numbers and for arrays.
    """
    gain = (1 - least_farkle) * (best - banked) + instant_win * (1 - best)
    return (banked >= after_farkle) & (least_farkle * (banked - after_farkle) >= gain)


def _horizon(hands: Hands, bank: Chances, last_secured: Chances, after_farkle: Chances) -> int:
    """Count the totals that a pass must cover before banking is best for good. bank: [total, turn], the mover's."""
    if hands.can_overshoot:
        return len(bank) - 1
    best = np.maximum.accumulate(bank[::-1])[::-1]
    if hands.straight:
        best = np.maximum(best, last_secured)
    with np.errstate(invalid="ignore"):  # where banking is forbidden
        sure = banking_is_sure(bank, best, after_farkle, hands.least_farkle, hands.instant_win).all(axis=1)
    if not sure[-1] or not hands.may_bank(hands.full):
        return len(bank) - 1 + overrun(hands)
    return 0 if sure.all() else len(bank) - int(sure[::-1].argmin())


class PassInputs:
    """The arrays for a generated pass that works out every entry. bank and secured: [total, seat, lane]."""

    def __init__(self, spec: PassSpec, top: int, bank: Chances, secured: Chances, after_farkle: Chances) -> None:
        self._top, hands = top, spec.hands
        bank = bank.take(np.arange(top + hands.largest_gain), axis=0, mode="clip")
        secured = secured.take(np.arange(top), axis=0, mode="clip") if hands.straight else bank
        value = np.empty((len(bank), hands.full, spec.components, spec.lanes))
        self._arrays = (bank, secured, after_farkle.astype(np.float64), np.ones((top, hands.full), bool), value)

    def run(self, compiled: NativePass) -> Chances:
        """Call the pass, and return its `value` array."""
        compiled.call(self._top, self._top, *(array.ctypes.data for array in self._arrays))
        return self._arrays[-1]


def play_turns(hands: Hands, bank: Chances, secured: Chances, own_after_farkle: Chances, totals: int = 1) -> Chances:
    """Find what best play leads to, from each of the first `totals` turn totals and each hand.

    bank and secured: [turn, total, seat], as in `TurnValues`. Returns *outcomes*,
    [turn, total, hand - 1, seat + 1]: each seat's chance through banking alone, and last the chance of a farkle.
    """
    turns, _, seats = bank.shape
    spec = plain_spec(hands, seats)
    top = max(totals, _horizon(hands, bank[..., 0].T, secured[:, -1, 0], own_after_farkle))
    outcomes = np.empty((turns, totals, hands.full, seats + 1))
    for first in range(0, turns, spec.lanes):
        group = np.minimum(np.arange(first, first + spec.lanes), turns - 1)
        bank_lanes, secured_lanes = (chances[group].transpose(1, 2, 0) for chances in (bank, secured))
        value = PassInputs(spec, top, bank_lanes, secured_lanes, own_after_farkle[group]).run(native_pass(spec))
        outcomes[group] = np.moveaxis(value[:totals], -1, 0)
    outcomes[..., 0] -= outcomes[..., -1] * own_after_farkle[:, None, None]
    return np.maximum(outcomes, 0, out=outcomes)


def own_chances(hands: Hands, bank: Chances, secured: Chances, after_farkle: float) -> tuple[Chances, Chances]:
    """Find the mover's chance with best play, [total, hand - 1], and on banking, [total, 1].

    bank and secured: [total, 1]. The result's totals go on for as long as they bear on a decision.
    """
    farkled = np.array([after_farkle])
    top = _horizon(hands, bank, secured[-1], farkled)
    spec = PassSpec(hands, seats=1, itemsize=8, lanes=1, full=False, shortcuts=False)
    value = PassInputs(spec, top, bank, secured, farkled).run(native_pass(spec))[..., 0, 0]
    bank = rows_from(bank, 0, len(value))
    value[top:] = bank[top:]
    return value, bank


def chances_of(outcomes: Chances, after_farkle: Chances) -> Chances:
    """Add up each seat's whole chance: through banking, and through a farkle."""
    return outcomes[..., :-1] + outcomes[..., -1:] * after_farkle


def play_straights(hands: Hands, links: Iterable[tuple[Chances, Chances]]) -> Iterator[Chances]:
    """Work back along a chain of secure straights, and yield the chances on arriving at each link.

    A link is `bank`, [turn, total, seat], and the chances after a farkle, [turn, seat]. The link with the
    most straights comes first. One more straight there is too rare to matter, and counts as a farkle.
    """
    secured = None
    for bank, after_farkle in links:
        farkled = after_farkle[:, None]
        outcomes = play_turns(hands, bank, farkled if secured is None else secured, after_farkle[:, 0], bank.shape[1])
        secured = chances_of(outcomes[:, :, FULL], farkled)
        yield secured


class Mix(NamedTuple):
    """Play a turn as if the chance after a farkle were `high` with chance `weight`, else `low`."""

    low: float
    high: float
    weight: float


class TurnValues(NamedTuple):
    """Each seat's chance after each way in which one turn can end."""

    hands: Hands
    bank: Chances  # [total, seat]
    secured: Chances  # [total, seat]: after holding a secure straight; unused without that rule
    after_farkle: Chances

    def banking(self, total: int, hand: int) -> Chances:
        return np.asarray(rows_from(self.bank, total, 1)[0])

    def outcomes(self, totals: int | Integers, own_after_farkle: Chances) -> Chances:
        """Find the outcomes of rolling at each total, with the best choices for each assumed chance after a farkle.

        Returns [..., hand - 1, seat + 1], where the leading axes are those of the two arguments, broadcast.
        """
        starts, assumed = np.broadcast_arrays(totals, own_after_farkle)
        rows = starts.reshape(-1, 1) + np.arange(max(len(self.bank) - starts.min(), 2))
        bank, secured = (chances.take(rows, axis=0, mode="clip") for chances in (self.bank, self.secured))
        bank[:, 0, 0] = FORBIDDEN
        return play_turns(self.hands, bank, secured, assumed.ravel()).reshape(*starts.shape, self.hands.full, -1)

    def rolling(self, totals: int | Integers, mix: Mix | None = None) -> Chances:
        """Find each seat's chance when the mover rolls at each total: [..., hand - 1, seat]."""
        if not mix:
            return chances_of(self.outcomes(totals, self.after_farkle[0]), self.after_farkle)
        low, high = (self.outcomes(totals, np.array(assumed)) for assumed in (mix.low, mix.high))
        return chances_of(low + mix.weight * (high - low), self.after_farkle)


def turn_values(hands: Hands, exits: list[TurnExits], line: Stored) -> TurnValues:
    """Gather a turn's values from its line, [row, farkle count, seat], in which the mover's seat is last."""
    line = np.roll(line, 1, axis=-1)
    totals = max(max(len(line) - link.base, link.earliest + 1) for link in exits)
    banks = [bank_array(line[:, 0], link.base, link.earliest, link.latest, totals)[None] for link in exits]
    farkles = [rows_from(line[:, link.farkle_count], link.farkle_row, 1) for link in exits]
    secured = list(play_straights(hands, zip(banks[:0:-1], farkles[:0:-1], strict=True)))
    return TurnValues(hands, banks[0][0], secured[-1][0] if secured else farkles[0], farkles[0][0])
