"""Solve one block and its rotations, given the finished positions that their turns lead to.

Chances come and go as [cell, counter, for each seat in turn, then seat]; without a penalty or a badge's uses
each counter's axis has length 1.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.native import native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.compile.weigh import WEIGH_NAME
from farkle.kernels.game import (
    CUT_ERROR,
    STEP,
    Block,
    Lattice,
    Rotation,
    TurnGraph,
    graph_with_uses,
    reach_chances,
    scoring_chance,
    to_steps,
    turn_graph,
)
from farkle.kernels.solve.mixing import settle
from farkle.kernels.solve.penalty import MOST_GROUPS, Order, Previous, loaded_for, sweep_cycles
from farkle.kernels.solve.policies import forward_for, policies_for
from farkle.kernels.solve.policy_iteration import (
    Neighbours,
    Passes,
    keep_cycle_from_python,
    solve_by_policy_iteration,
    workspace,
)
from farkle.kernels.solve.reuse import batch_for, solve_by_reuse
from farkle.kernels.solve.secant import solve_by_secants, tangents_for
from farkle.kernels.turn import Chances, Integers, Mix, Stored
from farkle.kernels.turn.cycle import store_cycle_from_python
from farkle.kernels.turn.lanes import (
    Lanes,
    blank_successors,
    lanes_for,
    lowest_index,
    padding_for,
    pass_constants,
    plain_turn,
    with_room_for,
)
from farkle.kernels.turn.layers import LayerPasses, spending_passes
from farkle.kernels.turn.offer_lanes import ReadOffers, offers_of
from farkle.kernels.turn.offers import totals_past_banks

# Regret, as a share of the mover's chance, at which a turn counts as settled; by bytes in a float.
_TOLERANCE = {8: 1e-12, 4: 1e-6}
_HOPELESS = 1e-8  # a smaller chance would keep under eight digits as 1 minus the other
_RARE_SCORING = 0.01  # a chance that a turn is banked; below it, a secant's small error goes round too often
_ROUGH = 1e-9  # a `cut_error`; the first sweeps have more, and leave errors far above those of single precision
_REPORTS = 8  # of progress, in one block


class Method(Enum):
    """A way to solve a block. Each has the module of its name."""

    POLICY_ITERATION = auto()
    REUSE = auto()
    SECANT = auto()
    PENALTY = auto()


def method_for(lattice: Lattice, itemsize: int) -> Method:
    """Choose how a game's blocks are solved. REUSE and SECANT only do faster what POLICY_ITERATION can do.

    Reuse does not pay everywhere. Following a policy through several layers is 20 to 37% slower than policy iteration
    in double precision. With loaded dice a neighbour's policy is good enough at only a third of the positions.
    """
    graph = turn_graph(lattice.rules.for_seat(0))
    if lattice.rules.penalty:
        return Method.PENALTY
    if lattice.rules.most_uses:  # it alone keeps the lower layers from one pass to the next
        return Method.SECANT
    has_offers = lattice.rules.piggyback
    is_double = itemsize == 8 or has_offers  # the passes, whatever the table is
    secants_serve = lattice.players == 2 and is_double and scoring_chance(lattice.rules) >= _RARE_SCORING
    if secants_serve and not (graph.is_small and _subtraction_loses_precision(lattice, graph)):
        return Method.SECANT
    reuse_serves = graph.is_small and not (graph.lift or has_offers or lattice.rules.has_unlike_seats)
    return Method.REUSE if reuse_serves else Method.POLICY_ITERATION


def _subtraction_loses_precision(lattice: Lattice, graph: TurnGraph) -> bool:
    """Whether a chance may be too small to find by subtraction. The least needs a farkle and then one winning turn."""
    reach = reach_chances(graph)
    in_one_turn = max(reach[min(to_steps(lattice.rules.target), len(reach) - 1)], graph.win_chance(graph.size))
    return bool(graph.least_farkle * in_one_turn < _HOPELESS)


class Sources(NamedTuple):
    """The functions that read a block's inputs. Each takes a mover's seat, and a slice of indices for some seats."""

    lines: Callable[[int, tuple[slice, ...], int], Stored]  # the opponents' region, and the first row
    finished: Callable[[int, tuple[slice, ...]], Stored]
    offers: ReadOffers
    previous_sweep: Callable[[int, tuple[slice, ...]], Stored] | None = None
    forecasts: bool = False  # under a penalty: whether to forecast this sweep's chances from the previous one's
    cut_error: float = CUT_ERROR  # as in `PassConstants`


@dataclass
class BlockResult:
    chances: dict[Rotation, Stored] = field(default_factory=dict)
    offers: dict[Rotation, Stored] = field(default_factory=dict)  # under piggybacking
    mixes: dict[tuple[int, ...], Mix] = field(default_factory=dict)  # by `Lattice.mix_key`
    regret: float = 0.0
    change: float = 0.0  # the most that a chance moved since the previous sweep
    mixed_cycles: int = 0
    unsettled_cycles: int = 0


class _CycleSolver(NamedTuple):
    solve: Callable[[Integers, Chances, int], int]  # the last three arguments of `solve_by_policy_iteration`
    settle: Callable[[Integers], None]  # solves and stores a cycle that `solve` left in doubt


def _extent(lattice: Lattice, block: Block) -> list[slice]:
    """The cells of a block that exist, along each axis. Blocks at the target's edge are cut short."""
    return [slice(span.stop - span.start) for span in lattice.spans(block)]


class _BlockSolver:
    def __init__(self, lattice: Lattice, block: Block, lanes: int, sources: Sources) -> None:
        self.lattice, self.block, self.sources = lattice, block, sources
        # The block in which each player in turn is the mover, and that player's seat.
        self.movers, self.rotations = map(list, zip(*lattice.rotations(block), strict=True))
        self.result = BlockResult()
        spans = [lattice.spans(movers) for movers in self.rotations]
        turns = zip(self.movers, spans, strict=True)
        ahead = (sources.lines(mover, tuple(opponents), own.stop) for mover, (own, *opponents) in turns)  # one by one
        lines = next(ahead)
        past_target, dtype = lines.shape[-3] - (lattice.size - spans[0][0].stop), lines.dtype
        edges = (lattice.block_size,) * (lattice.players - 1)
        self.successors = blank_successors(lattice, self.rotations, edges, past_target, dtype)
        self.chances, self.spent = self.successors.chances, [0] * lattice.players  # see `solve_with_uses`
        for rotation in range(len(self.rotations)):
            lines = next(ahead) if rotation else lines
            self._rows(rotation, 0, self._own_rows(rotation).stop)[...] = np.nan
            self._rows(rotation, self._own_rows(rotation).stop, self.successors.last_row[rotation] + 1)[...] = lines
        self.constants = pass_constants(lattice, past_target, shortcuts=True, cut_error=sources.cut_error)
        self.graphs = [turn_graph(lattice.rules.for_seat(mover)) for mover in self.movers]  # by rotation
        self.spec = PassSpec(self.graphs[0], lattice.players, dtype.itemsize, lanes, True, shortcuts=True)
        if lattice.rules.piggyback:
            further = totals_past_banks(lattice.rules)
            offers = offers_of(lattice, lattice.rotations(block), sources.offers, past_target, further, is_solved=False)
            self.successors = self.successors._replace(offers=offers)
            self.constants = with_room_for(lattice.rules, further, self.constants)
            self.spec = replace(self.spec, itemsize=8, bank_by_state=True)  # single precision cannot tell a standoff
            self.result.offers = dict(zip(lattice.rotations(block), offers.received, strict=False))

    def _specs(self, seats: int | None = None) -> list[PassSpec]:
        """Describe each rotation's full pass, or its pass of the first so many seats' chances."""
        spec = replace(self.spec, seats=seats, full=False, keeps_rolled=self.spec.bank_by_state) if seats else self.spec
        return [replace(spec, graph=graph, padding=padding_for(graph, self.constants)) for graph in self.graphs]

    def _addresses(self, seats: int | None = None) -> Integers:
        return np.array([native_pass(spec).address for spec in self._specs(seats)])

    def _passes(self, *, full: bool = True, own: bool = True) -> Passes:
        """Compile the passes that a method asks for, and those that later layers need."""
        spec, layers, none = self.spec, None, np.zeros(0, np.int64)
        if spec.graph.lift:
            layers = LayerPasses(self._addresses(), self._addresses(spec.seats - 1) if spec.itemsize == 8 else none)
        if self.lattice.rules.most_uses:
            layers = spending_passes(self._specs(1))
        return Passes(
            self._addresses() if full else none, self._addresses(1) if own else none, layers, _TOLERANCE[spec.itemsize]
        )

    def _lanes(self, groups: int, seats: int) -> Lanes:
        spec, sheets = self.spec, groups if self.lattice.rules.most_uses else 1
        dtype = f"f{spec.itemsize}"
        return lanes_for(groups, spec.lanes, seats, self.constants, dtype, by_state=spec.bank_by_state, sheets=sheets)

    def _next(self, rotation: int) -> Rotation:
        following = (rotation + 1) % len(self.rotations)
        return Rotation(self.movers[following], self.rotations[following])

    def _own_rows(self, rotation: int) -> range:
        first = int(self.successors.first_row[rotation])
        return range(first, first + _extent(self.lattice, self.rotations[rotation])[0].stop)

    def _rows(self, rotation: int, start: int, stop: int) -> Stored:
        """View some rows of a rotation's successors, with an axis for each opponent's cell and count."""
        lattice, chances = self.lattice, self.chances[rotation]
        opponent = (lattice.block_size, lattice.rules.counter_values)
        by_axis = chances.reshape(*opponent * (lattice.players - 1), *chances.shape[1:])
        existing = [axis for cells in _extent(lattice, self.rotations[rotation])[1:] for axis in (cells, slice(None))]
        rows: Stored = by_axis[*existing, slice(start, stop)]
        return rows

    def _solved(self, rotation: int) -> Stored:
        """View the solved values of the next rotation, which lie among this rotation's inputs."""
        rows = self._own_rows(rotation)
        return self._rows(rotation, rows.start, rows.stop)

    def _neighbours(self) -> Neighbours:
        lattice, edge = self.lattice, self.lattice.block_size
        known = np.full((len(self.rotations), *[edge + 1] * lattice.players), np.nan)
        has_next = np.zeros((len(self.rotations), edge), np.bool_)
        for rotation, block in enumerate(self.rotations):
            cells = _extent(lattice, block)
            has_next[rotation, cells[0]] = np.diff(lattice.scores, append=0)[lattice.span(block[0])] == STEP
            for axis, span in enumerate(spans := lattice.spans(block)):
                if span.stop == lattice.size:
                    continue
                if axis:
                    opponents = (*spans[1:axis], slice(span.stop, span.stop + 1), *spans[axis + 1 :])
                    across = self.sources.finished(self._next(rotation).mover, (*opponents, spans[0]))
                else:
                    across = self._rows(rotation, edge, edge + 1)
                counters = np.roll(self.spent, -1 - rotation)  # the mover's last
                face = np.moveaxis(across[*(at for count in counters for at in (slice(None), count)), -1], -1, 0)
                known[rotation][*cells[:axis], slice(edge, None), *cells[axis + 1 :]] = face
        return Neighbours(known.reshape(len(self.rotations), -1), has_next)

    def _settle(self, cells: Integers) -> Chances:
        """Solve one cycle with the plain pass, mixing if need be. Returns its chances, [turn, player]."""
        edge = self.lattice.block_size
        positions = self.lattice.rotations(tuple((np.array(self.block) * edge + cells).tolist()))
        turns = []
        for mover in range(len(positions)):
            cell, *others = np.roll(cells, -mover)
            counts = self.lattice.rules.farkle_counts
            line = int(np.ravel_multi_index(np.multiply(others, counts), [edge * counts] * len(others)))
            rotation = mover % len(self.rotations)
            turns.append(plain_turn(self.graphs[rotation], self.successors, rotation, line, cell))
        found, result = settle(turns), self.result
        result.mixes |= {self.lattice.mix_key(positions[turn]): mix for turn, mix in found.mixes.items()}
        result.regret = max(result.regret, found.regret)
        result.mixed_cycles += bool(found.mixes)
        result.unsettled_cycles += not found.settled
        return found.chances

    def _reusing_policies(self, cycles: Integers) -> _CycleSolver:
        spec, successors = self.spec, self.successors
        compiled = native_pass(replace(spec, seats=1, full=False, weighs_seats=spec.seats))
        policies = policies_for(successors, cycles, compiled.address_of(WEIGH_NAME))
        batch = batch_for(spec.seats, spec.lanes, _TOLERANCE[spec.itemsize])
        lanes = self._lanes(1, 1)
        solve = partial(solve_by_reuse, successors, policies, batch, lanes, forward_for(compiled.address, lanes))
        return _CycleSolver(solve, lambda cells: store_cycle_from_python(successors, cells, self._settle(cells)))

    def _from_first_guesses(self, method: Method) -> _CycleSolver:
        spec, successors, neighbours = self.spec, self.successors, self._neighbours()
        passes = self._passes(full=method is Method.POLICY_ITERATION)
        lanes = self._lanes(spec.seats, 1 if method is Method.SECANT and not spec.graph.lift else spec.seats)
        arguments = successors, neighbours, passes, lanes, workspace(spec.seats, spec.lanes)
        solve = partial(solve_by_policy_iteration, *arguments)
        if method is Method.SECANT:
            nearer = spec.graph.is_small or spec.bank_by_state
            solve = partial(
                solve_by_secants, *arguments, tangents_for(spec.lanes, self.lattice.block_size, nearer=nearer)
            )
        if successors.offers:
            return _CycleSolver(solve, partial(self._settle_from_a_half, neighbours))
        return _CycleSolver(
            solve, lambda cells: keep_cycle_from_python(successors, neighbours, cells, self._settle(cells))
        )

    def _settle_from_a_half(self, neighbours: Neighbours, cells: Integers) -> None:
        """Solve and store one two-player cycle by policy iteration from a shared game; see `may_be_standoff`."""
        unseen = neighbours._replace(has_next=np.zeros_like(neighbours.has_next))  # the first guess is then a half
        work = workspace(2, self.spec.lanes)
        solve_by_policy_iteration(
            self.successors, unseen, self._passes(), self._lanes(2, 2), work, cells[None], np.zeros(1), 0
        )
        self.result.regret = max(self.result.regret, float(work.regret[:, 0].max()))
        self.result.unsettled_cycles += bool(work.stale[:, 0].any())

    def solve_exactly(self, cycles: Integers, method: Method, report: Callable[[float], None]) -> None:
        solver = self._reusing_policies(cycles) if method is Method.REUSE else self._from_first_guesses(method)
        regrets = np.zeros(len(cycles))
        start = 0
        # A part ends where a height does, so the same cycles share a pass as if there were no parts.
        ends = np.append(np.flatnonzero(np.diff(cycles.sum(axis=1))) + 1, len(cycles))
        while start < len(cycles):
            end = ends[np.searchsorted(ends, min(start + len(cycles) / _REPORTS, len(cycles)))]
            stop = solver.solve(cycles[:end], regrets, start)
            for cells in cycles[start:stop][np.isnan(regrets[start:stop])]:
                solver.settle(cells)
            start = stop
            report(stop / len(cycles))
        self.result.regret = max(self.result.regret, float(np.nan_to_num(regrets).max()))

    def solve_with_uses(self, cycles: Integers, report: Callable[[float], None]) -> None:
        """Solve the cycles once for each pair of the badges' spent uses, from the most spent.

        Each pair is solved on a copy of its lines, in which the mover's counter is that of the further uses spent.
        """
        rules, whole = self.lattice.rules, self.successors
        values, self.spec = rules.counter_values, replace(self.spec, itemsize=8)
        pairs = list(product(*(reversed(range(count)) for count in self.lattice.counter_values)))
        for number, spent in enumerate(pairs):
            self.spent, self.graphs = list(spent), [graph_with_uses(rules.for_seat(n), spent[n]) for n in range(2)]
            lines = [self.chances[mover, spent[1 - mover] :: values] for mover in range(2)]
            copies = np.array([np.roll(lines[mover], -spent[mover], axis=-2) for mover in range(2)], order="C")
            self.successors = whole._replace(chances=copies, scans=np.full_like(whole.scans, -1))
            self.solve_exactly(cycles, Method.SECANT, lambda _share: None)
            for mover in range(2):
                lines[mover][:, :, spent[mover]] = copies[mover, :, :, 0]
            report((number + 1) / len(pairs))
        self.result.mixes = {}  # between two players, both ways of a mix are as good
        for rotation in range(2):
            own, other = (
                np.arange(values).clip(max=count - 1) for count in np.roll(self.lattice.counter_values, rotation)
            )
            self._solved(rotation)[...] = self._solved(rotation)[:, other][:, :, :, own]

    def _start_from_previous_sweep(self) -> Previous:
        """Fill the rows that this sweep has yet to reach."""
        lattice, chances, read = self.lattice, self.successors.chances, self.sources.previous_sweep
        lowest = np.array([lowest_index(lattice, block[0]) for block in self.rotations])
        stops = [self._own_rows(rotation).stop for rotation in range(len(self.rotations))]
        previous = chances[:, :, : max(stops) + 1, 0].copy()
        for rotation, block in enumerate(self.rotations):
            (own, *opponents), stop = lattice.spans(block), stops[rotation]
            solved = chances[rotation, :, stop].copy()
            if read:
                rows = read(self._next(rotation).mover, (*opponents, slice(lowest[rotation], own.stop + 1)))
                self._rows(rotation, 0, rows.shape[-3])[...] = rows
            else:
                self._rows(rotation, 0, stop + 1)[...] = 1 / lattice.players
            previous[rotation, :, : stop + 1] = chances[rotation, :, : stop + 1, 0]
            chances[rotation, :, stop] = solved
        return Previous(previous, 0 * lowest if read else lattice.size - lowest)

    def sweep_under_penalty(self, cycles: Integers) -> None:
        lattice, own_will_do = self.lattice, self.spec.seats == 2 and self.spec.itemsize == 8
        if own_will_do and self.spec.graph.is_small and self.sources.cut_error > _ROUGH:
            self.spec = replace(self.spec, itemsize=4, lanes=2 * self.spec.lanes)  # twice the turns fit in a vector
        spec, previous = self.spec, self._start_from_previous_sweep()
        before = [self._solved(rotation).copy() for rotation in range(len(self.rotations))]
        counts = sorted(product(range(lattice.rules.farkle_counts), repeat=spec.seats), key=sum, reverse=True)
        newcomers = ((cycles == 0) & (np.array(self.block) == 0)).sum(axis=1) * bool(lattice.rules.opening)
        groups = min(spec.seats * lattice.rules.farkle_counts ** (spec.seats - 1), MOST_GROUPS)
        lanes = self._lanes(groups, spec.seats)
        order = Order(np.array(counts), 1 + newcomers)
        passes = self._passes(own=own_will_do)
        arguments = cycles, order, passes, lanes, loaded_for(lanes)
        if self.sources.forecasts:
            sweep_cycles(self.successors, previous, *arguments)
        # The endgame's block has no solved rows to forecast from, so it is played a second time.
        if not self.sources.forecasts or lattice.depth_of(self.block) == 0:
            sweep_cycles(self.successors, previous._replace(chances=previous.chances[:, :, :0].copy()), *arguments)
        if newcomers[-1] == spec.seats:  # the opening position, the one true cycle left
            chances = self._settle(cycles[-1])
            for turn in range(len(self.rotations)):
                self._solved(turn - 1)[(0, slice(None)) * spec.seats] = np.roll(chances[turn], -turn)
        self.result.change = max(
            float(np.abs(self._solved(rotation) - old).max()) for rotation, old in enumerate(before)
        )

    def finish(self) -> BlockResult:
        self.result.chances = {
            self._next(rotation): self._solved(rotation).copy() for rotation in range(len(self.rotations))
        }
        return self.result


def solve_block(
    lattice: Lattice,
    block: Block,
    work_list: NDArray[np.int32],
    lanes: int,
    sources: Sources,
    method: Method,
    report: Callable[[float], None] = lambda _share: None,
) -> BlockResult:
    """Solve the cycles of a work list, in its order. `report` is told now and then what share of them is done."""
    solver = _BlockSolver(lattice, block, lanes, sources)
    cycles = np.stack(np.unravel_index(work_list, [lattice.block_size] * lattice.players), axis=1)
    if method is Method.PENALTY:
        solver.sweep_under_penalty(cycles)
    elif lattice.rules.most_uses:
        solver.solve_with_uses(cycles, report)
    else:
        solver.solve_exactly(cycles, method, report)
    return solver.finish()
