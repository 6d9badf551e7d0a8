"""Call the pass from Python: choose how many totals it covers, and lay out its arrays.

This is the *plain pass*, which takes no shortcuts. Advice, the final round and mixed cycles use it through `batch`,
and `verify` holds the sweep's faster pass against it. Seats are mover first, totals are in steps, and the last total
of an array stands for all higher ones.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.native import NativePass, native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import TurnGraph, forced_run, overrun
from farkle.kernels.turn.values import Chances, Integers, Stored

_FLOATS = {4: np.float32, 8: np.float64}  # by `PassSpec.itemsize`


@cache
def plain_spec(graph: TurnGraph, seats: int, columns: int = 1, *, own: bool = False) -> PassSpec:
    """Describe the full pass for a bank with so many columns, or with `own` a single lane of the mover's chance."""
    lanes = 1 if own else native_lanes(8, graph.is_small)
    return PassSpec(
        graph,
        seats,
        8,
        lanes,
        not own,
        shortcuts=False,
        bank_by_state=columns > 1 and not graph.below,
        keeps_rolled=True,
    )


def banking_is_sure(banked: Any, best: Any, after_farkle: Any, least_farkle: float, instant_win: float) -> Any:
    """Say whether no roll can beat a bank, given the best bank still to come. All are the mover's chances.

    A roll farkles with a chance of at least q, wins on the spot with at most w, and otherwise gains
    no more than the best bank. For numbers and for arrays.
    """
    gain = (1 - least_farkle) * (best - banked) + instant_win * (1 - best)
    return (banked >= after_farkle) & (least_farkle * (banked - after_farkle) >= gain)


def tops_of(
    graph: TurnGraph, bank: Chances, lifted: Chances, after_farkle: Any, limit: Any, totals: Any, lengths: Any
) -> Integers:
    """Count for each turn the totals that a pass must cover to get the first so many right.

    The arrays are as in `Turns`. The other arguments are numbers, or have one for each turn.
    A turn's bank stops changing within its first `lengths` totals.
    """
    if graph.has_limit:
        return np.full(len(bank), np.maximum(limit, totals))
    if graph.below:  # a use can save a turn that would be lost, so no bank is sure to be the best until it wins
        return np.full(len(bank), np.maximum(lengths, totals))
    own = bank[..., 0]  # [turn, total, column]
    highest, lowest = (own.max(axis=2), own.min(axis=2)) if own.shape[2] > 1 else (own[..., 0], own[..., 0])
    best = np.maximum.accumulate(highest[:, ::-1], axis=1)[:, ::-1]
    if graph.lift:
        best = np.maximum(best, lifted[:, -1:, 0, 0])
    with np.errstate(invalid="ignore"):  # where banking is forbidden
        sure = banking_is_sure(lowest, best, np.asarray(after_farkle)[..., None], graph.least_farkle, graph.instant_win)
    sure_at_end = sure[:, ::-1].argmin(axis=1)  # how many totals are, or 0 if all of them are
    tops = np.maximum(-sure_at_end % sure.shape[1], totals) + forced_run(graph)
    if sure[:, -1].all():
        return np.asarray(tops)
    return np.asarray(np.where(sure[:, -1], tops, np.maximum(lengths - 1, totals) + overrun(graph)))


class PassCall:
    """The arrays for calling a pass. It can be run for any chances after a farkle."""

    def __init__(
        self, spec: PassSpec, top: int, bank: Chances, lifted: Chances, limit: Any, needed: Any = None
    ) -> None:
        """bank and lifted: [turn, total, column, seat]. limit: one for all turns, or [turn].

        The turns fill the lanes of one group, or of several that are run one at a time. `needed` marks the entries
        to work out, [total, state - 1], if not all are.
        """
        graph, totals, dtype = spec.graph, np.arange(top + spec.graph.largest_gain), _FLOATS[spec.itemsize]

        def by_group(array: Chances) -> Stored:
            """Give [group, seat, total, column, lane]."""
            array = array.take(totals, axis=1, mode="clip")
            return np.ascontiguousarray(array.reshape(-1, spec.lanes, *array.shape[1:]).transpose(0, 4, 2, 3, 1), dtype)

        banks, limits = by_group(bank[:, :, -1:] if graph.below else bank), np.full(len(bank), limit, dtype)
        lifts = by_group(lifted) if graph.lift or graph.below else banks
        needed = np.ones((top, graph.size), bool) if needed is None else needed
        self._spec, self._farkle = spec, np.empty((spec.seats, spec.lanes), dtype)
        # [total, state - 1, component, lane]; each run overwrites them. Without `keeps_rolled` they are one array.
        results = np.empty((1 + spec.keeps_rolled, len(totals), graph.size, spec.components, spec.lanes), dtype)
        self.value, self.rolled = results[0], results[-1]
        self._below, self._lifts = results[:, :, : graph.first], lifts
        self._arrays = (banks, lifts, self._farkle, limits, needed, self.value, self.rolled)
        self._sizes, self._addresses = (top, top, len(totals) * banks.shape[3]), tuple(map(_address, self._arrays))
        self._group_bytes = banks.strides[0], lifts.strides[0], spec.lanes * spec.itemsize

    def run(self, after_farkle: Any, compiled: NativePass | None = None, group: int = 0) -> "PassCall":
        """Play one group. after_farkle is [seat, lane], or for a full pass or an own pass just the mover's."""
        self._farkle[:] = after_farkle
        if self._spec.graph.below:  # a farkle down there is not the one that a full pass counts
            self._below[:, :, :, : self._spec.seats] = self._lifts[group].transpose(1, 2, 0, 3)
            self._below[:, :, :, self._spec.seats :] = 0
        bank, lifted, farkle, limit, needed, value, rolled = self._addresses
        bank_bytes, lifted_bytes, limit_bytes = self._group_bytes
        exits = bank + group * bank_bytes, lifted + group * lifted_bytes, farkle, limit + group * limit_bytes
        (compiled or native_pass(self._spec)).call(*self._sizes, *exits, needed, value, rolled)
        return self


def _address(array: NDArray[Any]) -> int:
    """Find where a contiguous array starts. `array.ctypes.data` takes several times as long."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.size else 0
