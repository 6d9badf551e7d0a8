"""Recompute stored turns with the plain pass, and measure how far the table is from them.

*Regret* is what the mover could add to the stored chance. *Residual* is the largest difference,
over the seats, between the stored chances and those of the mover's choices.

At a near-tie the table may hold another choice than the pass makes: all but as good for the mover,
yet different for an opponent. Such an entry is tested against every way to play the turn at once.
For any weight w, no play gives more of (mover's chance + w x opponent's) than the pass that
maximises that sum, so whatever the stored chances exceed it by, divided by w, is an error in them.

The pass leaves out the last seat, whose chance is 1 minus the others'. That the stored ones add up is checked too.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.compile.native import native_pass
from farkle.kernels.game import (
    START,
    Lattice,
    Rotation,
    Rules,
    TurnGraph,
    ending_of,
    further_totals,
    graph_with_uses,
    overrun,
    turn_graph,
)
from farkle.kernels.solve.block import Sources
from farkle.kernels.turn import NEGLIGIBLE, Chances, Integers, Mix, Stored, plain_spec
from farkle.kernels.turn.lanes import (
    Lanes,
    PassConstants,
    SuccessorValues,
    after_farkle,
    at_start,
    blank_successors,
    lanes_for,
    lowest_index,
    own_chance,
    padding_for,
    pass_constants,
    plain_turn,
    run_pass,
    with_room_for,
)
from farkle.kernels.turn.layers import LayerPasses, full_only, load_turns, spending_passes
from farkle.kernels.turn.offer_lanes import keep_offers, offers_of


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
    """Measure the worst faults of some positions. stored: [position, seat]; best: [position], the mover's most."""
    regret = best - stored[:, 0]
    sum_error = np.abs(stored.sum(axis=-1, dtype=np.float64) - 1)
    faults = (regret, residual, regret / (best + NEGLIGIBLE), sum_error)
    return Findings(*(float(np.max(fault, initial=0)) for fault in faults))


class _Checker(NamedTuple):
    all_but_last: int  # addresses of the passes
    own: int
    later_layers: LayerPasses | None  # may take shortcuts: those turns are checked in full at their own positions
    regret_limit: float
    worth_explaining: float  # smaller differences are reported as they are
    rounding: float  # relative error of a stored chance
    weights: Chances  # as shares of the mover's chance; smaller ones would only magnify rounding
    highest: Chances  # [lane]
    played: Chances  # [lane, seat]


_PLAYED, _STEERED = range(2)  # the groups of lanes


@subroutine
def _load(successors: SuccessorValues, lanes: Lanes, group: int, check: _Checker) -> None:
    for lane in range(len(check.highest)):
        check.highest[lane] = after_farkle(successors, 0, lanes.turns[group, lane], 0, 0)
    load_turns(successors, 0, lanes, group, check.highest, check.later_layers)


@subroutine
def _play(successors: SuccessorValues, lanes: Lanes, check: _Checker) -> None:
    """Fill in `check.played` for the turns in the lanes."""
    width, seats = check.played.shape
    _load(successors, lanes, _PLAYED, check)
    run_pass(check.all_but_last, lanes, _PLAYED, ())
    keep_offers(successors.offers, 0, lanes.turns[_PLAYED], lanes.rolled[_PLAYED])
    for lane in range(width):
        check.played[lane, -1] = 1
        for seat in range(seats - 1):
            check.played[lane, seat] = at_start(lanes, lane, seat, seats - 1)
            check.played[lane, -1] -= check.played[lane, seat]


@subroutine
def _unexplained(
    successors: SuccessorValues,
    lanes: Lanes,
    turn: Integers,
    own: float,
    seat: int,
    stored: float,
    sign: float,
    check: _Checker,
) -> float:
    """Measure how far an opponent's stored chance is beyond what any play that gives the mover `own` can give."""
    width = len(lanes.steering)
    lanes.steered_seat[0] = seat
    excess = 0.0
    for first in range(0, len(check.weights), width):
        for lane in range(width):
            lanes.steering[lane] = sign * (own + NEGLIGIBLE) * check.weights[min(first + lane, len(check.weights) - 1)]
            for field in range(len(turn)):
                lanes.turns[_STEERED, lane, field] = turn[field]
        _load(successors, lanes, _STEERED, check)
        run_pass(check.own, lanes, _STEERED, ())
        for lane in range(width):
            weight = lanes.steering[lane]
            claimed = own * (1 - check.rounding) + weight * stored
            excess = max(excess, (claimed - own_chance(lanes, lane)) / abs(weight))
            lanes.steering[lane] = 0
    return excess


@kernel
def _replay(
    successors: SuccessorValues, stored: Chances, lanes: Lanes, check: _Checker, best: Chances, residual: Chances
) -> None:
    """Play a block's turns again, and fill in the mover's best chance and the residual of each.

    stored: [mover's cell, mover's farkle count, line, seat]. best and residual: the same without the seat.
    """
    cells, counts, line_count, seats = stored.shape
    width = len(lanes.steering)
    for place in range(line_count * counts):
        line, count = divmod(place, counts)
        for highest in range(cells - 1, -1, -width):
            used = min(width, highest + 1)
            for lane in range(width):
                turn = lanes.turns[_PLAYED, lane]
                turn[0], turn[1], turn[2] = line, max(highest - lane, 0), count
            _play(successors, lanes, check)
            for lane in range(used):
                turn, cell = lanes.turns[_PLAYED, lane], highest - lane
                entry, chances = stored[cell, count, line], check.played[lane]
                worst = abs(entry[0] - chances[0])
                near_tie, own = worst <= check.regret_limit, min(entry[0], chances[0])
                for seat in range(1, seats):
                    gap = entry[seat] - chances[seat]
                    if near_tie and abs(gap) > check.worth_explaining:
                        sign = 1.0 if gap > 0 else -1.0
                        gap = min(abs(gap), _unexplained(successors, lanes, turn, own, seat, entry[seat], sign, check))
                    worst = max(worst, abs(gap))
                best[cell, count, line], residual[cell, count, line] = chances[0], worst


def _checker(graph: TurnGraph, stored: Stored, constants: PassConstants, by_state: bool) -> tuple[Lanes, _Checker]:
    seats, limits = stored.shape[-1], LIMITS[stored.dtype.itemsize]
    padding = padding_for(graph, constants)
    full = replace(plain_spec(graph, seats), bank_by_state=by_state, keeps_rolled=by_state, padding=padding)
    own, later_layers = replace(full, full=False, seats=1), None
    if graph.lift:
        later_layers = full_only(native_pass(replace(full, shortcuts=True)).address)
    if graph.below:
        later_layers = spending_passes([own])
    return lanes_for(2, full.lanes, seats, constants, np.float64, by_state=by_state), _Checker(
        all_but_last=native_pass(replace(full, full=False, seats=seats - 1)).address,
        own=native_pass(own).address,
        later_layers=later_layers,
        regret_limit=limits.regret,
        worth_explaining=np.inf if by_state else limits.residual / 2,  # steering would come before the offers
        rounding=16 * float(np.finfo(stored.dtype).eps),
        weights=0.1 ** np.arange(6.0 if stored.dtype.itemsize == 8 else 3.0),
        highest=np.zeros(full.lanes),
        played=np.zeros((full.lanes, seats)),
    )


def _replay_with_uses(
    rules: Rules,
    successors: SuccessorValues,
    entries: Chances,
    stored: Stored,
    constants: PassConstants,
    best: Chances,
    residual: Chances,
) -> None:
    """Do what `_replay` does for each count of the mover's spent uses, on lines in which that count comes first."""
    for spent in range(entries.shape[1]):
        lines = np.ascontiguousarray(successors.chances[:, :, :, spent:])
        rolled = successors._replace(chances=lines, scans=np.full_like(successors.scans, -1))
        found = np.zeros((2, len(entries), 1, entries.shape[2]))
        checker = _checker(graph_with_uses(rules, spent), stored, constants, by_state=False)
        _replay(rolled, entries[:, spent, None].copy(), *checker, *found)
        best[:, spent], residual[:, spent] = found[:, :, 0]


def certify_block(
    lattice: Lattice, rotation: Rotation, sources: Sources, mixes: dict[tuple[int, ...], Mix]
) -> tuple[Findings, tuple[int, ...]]:
    """Return a block's worst faults, and the scores of the position that is furthest off."""
    (mover, block), spans = rotation, lattice.spans(rotation.numbers)
    graph, lowest = turn_graph(lattice.rules.for_seat(mover)), lowest_index(lattice, block[0])
    stored, lines = sources.finished(mover, spans), sources.lines(mover, spans[1:], lowest)
    past_target, corner = lines.shape[-3] - (lattice.size - lowest), [span.start for span in spans]
    successors = blank_successors(lattice, [block], stored.shape[2:-1:2], past_target, np.float64)
    successors.chances[0] = lines.reshape(successors.chances.shape[1:])
    entries = stored.reshape(*stored.shape[:2], -1, lattice.players).astype(np.float64)
    best, residual = np.zeros((2, *entries.shape[:-1]))
    rules, constants, offers = lattice.rules, pass_constants(lattice, past_target), None
    if rules.piggyback:
        further = overrun(graph) if ending_of(rules).has_final_round else further_totals(rules)
        offers = offers_of(lattice, [rotation], sources.offers, past_target, further, is_solved=True)
        successors, constants = successors._replace(offers=offers), with_room_for(rules, further, constants)
    if rules.most_uses:
        _replay_with_uses(rules.for_seat(mover), successors, entries, stored, constants, best, residual)
    else:
        _replay(successors, entries, *_checker(graph, stored, constants, rules.piggyback), best, residual)
    if offers:
        gaps = offers.received[0]
        gaps -= sources.offers(mover, (*spans, slice(spans[1].stop)))
        residual[:, 0] = np.maximum(residual[:, 0], np.abs(gaps, out=gaps).max(axis=(2, 3)))
    for indices, mix in mixes.items():  # the replay knows nothing of mixes
        cell, *others = np.subtract(indices, corner).tolist()
        line = int(np.ravel_multi_index([axis for other in others for axis in (other, 0)], stored.shape[2:-1]))
        chances, place = plain_turn(graph, successors, 0, line, cell).rolling(0, mix)[START], (cell, 0, line)
        best[place], residual[place] = max(best[place], chances[0]), np.abs(chances - entries[place]).max()
    furthest = np.add(np.unravel_index(residual.argmax(), stored.shape[:-1])[::2], corner)
    findings = findings_of(entries.reshape(-1, lattice.players), best.ravel(), residual.ravel())
    return findings, tuple(lattice.scores[furthest].tolist())
