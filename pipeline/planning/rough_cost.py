"""Estimate at once what a two-player solve costs, with no trial, to decide whether to begin one unasked."""

from functools import lru_cache
from typing import NamedTuple

from farkle.kernels.game import Rules, every_graph, further_totals, lifts_followed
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
_WORK_PER_OFFER = 250
_START_SECONDS = 2


class RoughCost(NamedTuple):
    positions: int
    bytes: int
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.positions:,} positions, {size(self.bytes)} and roughly {duration(self.cpu_seconds)} of CPU time"


@lru_cache(128)  # a server is asked about the same rules again and again
def rough_cost(rules: Rules) -> RoughCost:
    layout, sets = layout_for(RunConfig(rules=rules)), every_graph(rules)
    lattice = layout.lattice
    comparisons = sum(len(comparisons_of(graph, members_of(graph)).pairs) for graph in sets) / len(sets)
    totals = lattice.size + layout.safe_lead + further_totals(rules)
    passes = (1 + lifts_followed(rules)) * expected_sweeps(layout)
    work = lattice.positions * passes * totals * comparisons
    if sets[0].is_small:
        work /= _FAIR_DICE_SPEED
    elif rules.penalty:
        work *= _PASSES_UNDER_A_PENALTY
    if rules.piggyback:
        work += _WORK_PER_OFFER * lattice.positions * lattice.size * sets[0].size / 2
    return RoughCost(lattice.positions, footprint(layout).table_bytes, _START_SECONDS + work / _WORK_PER_SECOND)
