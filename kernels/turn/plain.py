"""Play turns perfectly from Python, given what banking and farkling lead to.

This is the *plain pass*: double precision and no shortcuts. Advice, the final round and mixed cycles
use it, and `verify` holds the sweep's faster pass against it. Seats are mover first, totals are in
steps, and the last total of an array stands for all higher ones.
"""

import ctypes
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.native import NativePass, native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import NEVER, TurnGraph, forced_run, overrun
from farkle.kernels.turn.exits import LayerExits, bank_array
from farkle.kernels.turn.values import Chances, Integers, Stored, rows_from


@cache
def plain_spec(graph: TurnGraph, seats: int, columns: int = 1, *, own: bool = False) -> PassSpec:
    """Describe the full pass for a bank with so many columns, or with `own` a single lane of the mover's chance."""
    lanes = 1 if own else native_lanes(8, graph.is_small)
    return PassSpec(graph, seats, 8, lanes, not own, shortcuts=False, bank_by_state=columns > 1, keeps_rolled=True)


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

    The arrays are as in `play_turns`. The other arguments are numbers, or have one for each turn.
    A turn's bank stops changing within its first `lengths` totals.
    """
    if graph.has_limit:
        return np.full(len(bank), np.maximum(limit, totals))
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


def _top(graph: TurnGraph, bank: Chances, lifted: Chances, after_farkle: Any, limit: Any, totals: int) -> int:
    """Find one top that serves all of these turns."""
    return int(tops_of(graph, bank, lifted, after_farkle, limit, totals, bank.shape[1]).max())


def in_groups(turns: Integers, lanes: int) -> Integers:
    """Deal some turns' numbers into [group, lane]. The last turn fills any lanes that are left over."""
    return turns.take(np.arange(-(-len(turns) // lanes) * lanes), mode="clip").reshape(-1, lanes)


class PassCall:
    """The arrays for calling a pass that works out every entry. It can be run for any chances after a farkle."""

    def __init__(self, spec: PassSpec, top: int, bank: Chances, lifted: Chances, limit: Any) -> None:
        """bank and lifted: [turn, total, column, seat]. limit: one for all turns, or [turn].

        The turns fill the lanes of one group, or of several that are run one at a time.
        """
        graph, totals = spec.graph, np.arange(top + spec.graph.largest_gain)

        def by_group(array: Chances) -> Chances:
            """Give [group, seat, total, column, lane]."""
            array = array.take(totals, axis=1, mode="clip")
            return np.ascontiguousarray(array.reshape(-1, spec.lanes, *array.shape[1:]).transpose(0, 4, 2, 3, 1))

        limits = np.full(len(bank), limit, float).reshape(-1, spec.lanes)
        bank = by_group(bank)
        lifted = by_group(lifted) if graph.lift else bank
        self._spec, self._farkle = spec, np.empty((spec.seats, spec.lanes))
        # [total, state - 1, component, lane]; each run overwrites them
        self.value, self.rolled = np.empty((2, len(totals), graph.size, spec.components, spec.lanes))
        self._arrays = (bank, lifted, self._farkle, limits, np.ones((top, graph.size), bool), self.value, self.rolled)
        self._sizes, self._addresses = (top, top, len(totals) * bank.shape[3]), tuple(map(_address, self._arrays))
        self._group_bytes = bank.strides[0], lifted.strides[0], limits.strides[0]

    def run(self, after_farkle: Any, compiled: NativePass | None = None, group: int = 0) -> "PassCall":
        """Play one group. after_farkle is [seat, lane], or for a full pass or an own pass just the mover's."""
        self._farkle[:] = after_farkle
        bank, lifted, farkle, limit, needed, value, rolled = self._addresses
        bank_bytes, lifted_bytes, limit_bytes = self._group_bytes
        exits = bank + group * bank_bytes, lifted + group * lifted_bytes, farkle, limit + group * limit_bytes
        (compiled or native_pass(self._spec)).call(*self._sizes, *exits, needed, value, rolled)
        return self


def _address(array: NDArray[Any]) -> int:
    """Find where a contiguous array starts. `array.ctypes.data` takes several times as long."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data)) if array.size else 0


def play_turns(
    graph: TurnGraph,
    bank: Chances,
    lifted: Chances,
    own_after_farkle: Chances,
    totals: int = 1,
    limit: int | Integers = NEVER,
    *,
    must_roll: bool = False,
) -> Chances:
    """Find what best play leads to, from each of the first `totals` turn totals and each state.

    bank and lifted: [turn, total, column, seat], as in `TurnValues`. Returns *outcomes*,
    [turn, total, state - 1, seat + 1]: each seat's chance through banking alone, and last the chance of a farkle.
    """
    turns, _, columns, seats = bank.shape
    spec, limits = plain_spec(graph, seats, columns), np.full(turns, limit)
    top = _top(graph, bank, lifted, own_after_farkle, limits, totals)
    outcomes = np.empty((turns, totals, graph.size, seats + 1))
    groups, compiled = in_groups(np.arange(turns), spec.lanes), native_pass(spec)
    call = PassCall(spec, top, bank[groups.ravel()], lifted[groups.ravel()], limits[groups.ravel()])
    by_lane = (call.rolled if must_roll else call.value)[:totals].transpose(3, 0, 1, 2)
    for number, group in enumerate(groups):
        call.run(own_after_farkle[group], compiled, number)
        outcomes[group] = by_lane
    outcomes[..., 0] -= outcomes[..., -1] * own_after_farkle[:, None, None]
    return np.maximum(outcomes, 0, out=outcomes)


def chances_of(outcomes: Chances, after_farkle: Chances) -> Chances:
    """Add up each seat's whole chance: through banking, and through a farkle."""
    return outcomes[..., :-1] + outcomes[..., -1:] * after_farkle


def play_layers(graph: TurnGraph, layers: Iterable[tuple[Chances, Chances]]) -> Iterator[tuple[Chances, Chances]]:
    """Work back through some layers, from the last. Yields each one's outcomes, and `lifted` for the one before.

    A layer is its `bank` and its chances after a farkle, [turn, seat]. A lift from the last is too rare to matter,
    and counts as a farkle.
    """
    lifted = None
    for bank, after_farkle in layers:
        farkled = after_farkle[:, None, None]
        outcomes = play_turns(graph, bank, farkled if lifted is None else lifted, after_farkle[:, 0], bank.shape[1])
        lifted = chances_of(outcomes[:, :, graph.after_lift - 1, None], farkled)
        yield outcomes, lifted


def first_lifted(graph: TurnGraph, banks: list[Chances], farkles: list[Chances]) -> Chances:
    """Give `lifted` for the first of a turn's layers, from each one's `bank` and chances after a farkle."""
    later = [lifted for _, lifted in play_layers(graph, zip(banks[:0:-1], farkles[:0:-1], strict=True))]
    return later[-1] if later else farkles[0][:, None, None]


class Mix(NamedTuple):
    """Play a turn as if the chance after a farkle were `high` with chance `weight`, else `low`."""

    low: float
    high: float
    weight: float


class TurnValues(NamedTuple):
    """Each seat's chance after each way out of one layer of a turn."""

    graph: TurnGraph
    # [total, column, seat]. There is one column, or one for each state if a bank's value depends on it.
    bank: Chances
    lifted: Chances  # [total, 1, seat]: on entering the next layer; unused if the graph has none
    after_farkle: Chances  # [seat]
    limit: int = NEVER

    def banking(self, total: int, state: int) -> Chances:
        return np.asarray(self.bank[min(total, len(self.bank) - 1), (state - 1) % self.bank.shape[1]])

    def outcomes(self, totals: int, own_after_farkle: float) -> Chances:
        """Find the outcomes of rolling at the first so many totals, with the best choices for a chance after a farkle.

        Returns [total, state - 1, seat + 1].
        """
        arrays = self.bank[None], self.lifted[None], np.array([own_after_farkle])
        return np.asarray(play_turns(self.graph, *arrays, totals, self.limit, must_roll=True)[0])

    def rolling(self, totals: int | Integers, mix: Mix | None = None) -> Chances:
        """Find each seat's chance when the mover rolls at each total: [..., state - 1, seat]."""
        count = int(np.max(totals)) + 1
        if not mix:
            return chances_of(self.outcomes(count, self.after_farkle[0])[totals], self.after_farkle)
        low, high = (self.outcomes(count, assumed)[totals] for assumed in (mix.low, mix.high))
        return chances_of(low + mix.weight * (high - low), self.after_farkle)

    def own_chances(self, totals: int = 0) -> tuple[Chances, Chances, Chances]:
        """Find the mover's chance with best play, on banking, and on rolling. Each is [total, state - 1 or column].

        The first two go on for as long as they bear on a decision, and the last has so many totals.
        """
        graph, bank, lifted = self.graph, self.bank[None, ..., :1], self.lifted[None, ..., :1]
        top = _top(graph, bank, lifted, self.after_farkle[0], self.limit, totals)
        call = PassCall(plain_spec(graph, 1, bank.shape[2], own=True), top, bank, lifted, self.limit)
        value = call.run(self.after_farkle[0]).value[: max(len(self.bank), len(self.lifted)), :, 0, 0]
        banked = self.bank[: len(value), :, 0]
        if len(banked) < len(value):
            banked = rows_from(banked, 0, len(value))
        value[top:] = banked[top:]
        return value, banked, call.rolled[:totals, :, 0, 0]


def turn_values(graph: TurnGraph, layers: list[LayerExits], line: Stored) -> TurnValues:
    """Gather a turn's values from its line, [row, farkle count, seat], in which the mover's seat is last."""
    line = line.take(np.arange(-1, line.shape[-1] - 1), axis=-1)
    totals = max(max(len(line) - exits.base, exits.earliest + 1) for exits in layers)
    banks = [bank_array(line[:, :1], exits.base, exits.earliest, exits.latest, totals)[None] for exits in layers]
    farkles = [rows_from(line[:, exits.farkle_count], exits.farkle_row, 1) for exits in layers]
    lifted = first_lifted(graph, banks, farkles)
    return TurnValues(graph, banks[0][0], lifted[0], farkles[0][0], layers[0].limit)
