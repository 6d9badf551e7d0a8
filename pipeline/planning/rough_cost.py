"""Estimate at once what a two-player solve costs, with no trial, to decide whether to begin one unasked."""

from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from farkle.kernels.game import Rules, every_graph, further_totals, graph_with_uses, has_small_graphs, lifts_followed
from farkle.kernels.game.merges import comparisons_of, members_of
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.footprint import footprint
from farkle.pipeline.stages.convergence import expected_sweeps
from farkle.pipeline.units import duration, size

# Work is counted in comparisons of two options. These figures are fitted to timed solves.
_WORK_PER_SECOND = 2.7e9  # of one core
_FAIR_DICE_SPEED = 4  # their pass is straight-line code
_PASSES_UNDER_A_PENALTY = 8  # in each sweep, where the pass is a loop
_PASSES_IN_A_CYCLE = 3  # of a turn's first layer; the layers below it are played once
_WORK_PER_OFFER = 250
_START_SECONDS = 2


class RoughCost(NamedTuple):
    positions: int
    bytes: int
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.positions:,} positions, {size(self.bytes)} and roughly {duration(self.cpu_seconds)} of CPU time"


def _comparisons(rules: Rules) -> float:
    """Count the comparisons at one total of a seat's turn, on average over its uses left."""
    counts = []
    for spent in range(rules.counter_values):
        layers = [layer.last_layer for layer in graph_with_uses(rules, spent).layers_in_reach]
        *lower, first = (len(comparisons_of(layer, members_of(layer)).pairs) for layer in layers)
        counts.append(first + sum(lower) / _PASSES_IN_A_CYCLE)
    return fmean(counts)


@lru_cache(128)  # a server is asked about the same rules again and again
def rough_cost(rules: Rules) -> RoughCost:
    layout, sets = layout_for(RunConfig(rules=rules)), every_graph(rules)
    lattice = layout.lattice
    comparisons = fmean(map(_comparisons, rules.by_seat))
    totals = lattice.size + layout.safe_lead // (4 if rules.rounds else 1) + further_totals(rules)
    passes = (1 + lifts_followed(rules)) * expected_sweeps(layout)
    work = layout.positions * passes * totals * comparisons
    if has_small_graphs(rules):
        work /= _FAIR_DICE_SPEED
    elif layout.repeats_sweeps:
        work *= _PASSES_UNDER_A_PENALTY
    if rules.piggyback:
        work += _WORK_PER_OFFER * lattice.positions * lattice.size * sets[0].size / 2
    return RoughCost(layout.positions, footprint(layout).table_bytes, _START_SECONDS + work / _WORK_PER_SECOND)
