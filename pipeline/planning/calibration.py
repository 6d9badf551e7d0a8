"""Time a game's real tasks on this machine, by solving smaller games of the same rules in memory.

What a position costs depends on the rules and on the scores. Under secure straights, one in which a player is far
behind can cost ten times one in which the players are level. A game of three that is short enough to time has
no such positions. So a long game of two shows how the cost varies, and a short one of three sets its scale.

The game of three also stands for those of four and five, since a position is one turn however many players wait.
A game of four that was as quick to time would lie wholly near the target, where a position costs twice as much.
"""

import uuid
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from math import prod
from statistics import fmean

import numpy as np

from farkle.kernels.game import STEP, Block, Lattice, Rules
from farkle.kernels.solve.records import cells_of, cycles_among, record_range
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for, usual_block_size
from farkle.pipeline.planning.stopwatch import Stopwatch
from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.stages.sweep_tasks import solve_piece
from farkle.pipeline.store import LAST_SWEEP, FinalRoundPiece, Layout, Location, Piece, StoredTable

_SAMPLE_SCORES = 288  # along each axis of the game of two that is timed
_SAMPLE_BLOCKS = 3  # along each axis of the game of three
_MOST_SAMPLE_BLOCK_SIZE = 34  # in the game of three, which then has a million sets of scores
_MOST_SAMPLE_LEAD = 128  # steps; the final round of three would otherwise take longer to time than its blocks
_ENOUGH_SECONDS = 15  # of CPU for the blocks of one game, after which no further depth is begun
_LEAST_DEPTHS = 4  # are timed however long they take, since fewer say too little about the others
_SURPRISE = 2  # times the dearest task so far

Pair = tuple[int, int]
"""How many blocks lie between two players and the target, the leader's number first."""


def to_go(layout: Layout, block: Block, stretch: float = 1) -> list[int]:
    """Count the timed blocks between each player and the target, the leader's first. `stretch` is as in `Costs`."""
    return sorted(int(stretch * (layout.lattice.blocks_per_axis - number - 0.5)) for number in block)


def _features(pair: Pair) -> list[float]:
    leader, gap = pair[0], pair[1] - pair[0]
    return [1, leader, gap, gap * (leader == 0)]


class PairCosts:
    """The CPU seconds of one position of two players: as timed, or beyond that by a plane fitted to those times."""

    def __init__(self, timed: Mapping[Pair, float]) -> None:
        self._timed, self._least = timed, min(timed.values())
        self._plane = np.linalg.lstsq(np.array([_features(pair) for pair in timed]), list(timed.values()))[0]

    def of(self, pair: Pair) -> float:
        if pair in self._timed:
            return self._timed[pair]
        return max(float(self._plane @ _features(pair)), self._least)

    def among(self, blocks_to_go: list[int]) -> float:
        """Give the mean cost of the games in which the leader plays each of the others."""
        leader, *others = blocks_to_go
        return fmean(self.of((leader, other)) for other in others)


@dataclass(frozen=True)
class Costs:
    """The CPU seconds that each kind of work takes on this machine."""

    pairs: PairCosts
    # A position of this game as a multiple of what `pairs` gives, by how many players are in the last block.
    # Near the target more points are not always better, so a pass can take fewer shortcuts.
    scales: list[float]
    per_record: float  # enumerating and sorting, for each set of scores
    per_final_entry: float  # one entry of the final round's arrays
    compiling: float = 0.0  # once in a run; next to nothing if the code is kept from an earlier one
    stretch: float = 1.0  # the edge of this game's blocks, as a multiple of that of the blocks that were timed

    def of(self, layout: Layout, piece: Piece) -> float:
        if isinstance(piece, FinalRoundPiece):
            return self.per_final_entry * _entries(layout, piece)
        blocks = to_go(layout, piece, self.stretch)
        return self.scales[blocks.count(0)] * self.pairs.among(blocks) * layout.positions_of(piece)


@dataclass(frozen=True)
class _Timing:
    """The CPU seconds that a smaller game took."""

    layout: Layout
    per_record: float
    per_final_entry: float
    blocks: dict[Block, float]
    compiling: float

    def pair_costs(self) -> PairCosts:
        by_pair: dict[Pair, list[float]] = {}  # with unlike dice there are two, as either player may lead
        for block, seconds in self.blocks.items():
            leader, other = to_go(self.layout, block)
            by_pair.setdefault((leader, other), []).append(seconds / self.layout.positions_of(block))
        return PairCosts({pair: fmean(costs) for pair, costs in by_pair.items()})

    def scale(self, pairs: PairCosts, in_last_block: int) -> float:
        """Compare the blocks with so many players near the target to the game of two. Lacking any, it takes all."""
        layout = self.layout
        blocks = [block for block in self.blocks if to_go(layout, block).count(0) == in_last_block] or list(self.blocks)
        expected = sum(pairs.among(to_go(layout, block)) * layout.positions_of(block) for block in blocks)
        return sum(self.blocks[block] for block in blocks) / expected


def _entries(layout: Layout, piece: Piece) -> int:
    """Count the positions of a block, or the entries of a piece of the final round."""
    if isinstance(piece, FinalRoundPiece):
        return prod(span.stop - span.start for span in layout.region_of(piece)[:-1])
    return layout.positions_of(piece)


def _shortened(rules: Rules, size: int) -> Rules:
    """Shorten a game to about `size` scores on an axis, by raising the floor and then lowering the target."""
    excess = max(Lattice(rules, 1, 1).size - size, 0) * STEP
    raised = min(excess, -rules.lowest_score)
    cut = excess - raised
    return rules.model_copy(
        update={
            "target": rules.target - cut,
            "opening": min(rules.opening, rules.target - cut),
            "score_cap": rules.score_cap and max(rules.score_cap - cut, rules.min_bank),
            "penalty": rules.penalty and rules.penalty.model_copy(update={"floor": rules.lowest_score + raised}),
        }
    )


def _smaller_game(config: RunConfig, players: int, block_size: int, blocks: int) -> Layout:
    rules = _shortened(config.rules, blocks * block_size)
    changes = {"rules": rules, "players": players, "block_size": block_size, "sort_memory": None}
    return layout_for(config.model_copy(update=changes))


def calibrate(config: RunConfig, watcher: Watcher) -> Costs:
    """Find what each kind of a game's work costs here."""
    if config.rules.rounds:  # it has no blocks, so a game of two rounds shows what an entry costs
        with closing(watcher):
            rules = config.rules.model_copy(update={"rounds": min(config.rules.rounds, 2)})
            timing = _timed(layout_for(config.model_copy(update={"rules": rules})), watcher)
        return Costs(PairCosts({(0, 0): 0}), [], 0, timing.per_final_entry, timing.compiling)
    block_size = timed_size = layout_for(config).block_size
    if config.players == 3:
        timed_size = min(block_size, _MOST_SAMPLE_BLOCK_SIZE)
    elif config.players > 3:  # with fewer players, blocks of this edge would take longer to read than to solve
        timed_size = usual_block_size(config.rules, 3)
    with closing(watcher):
        long_game = _smaller_game(config, 2, timed_size, max(_SAMPLE_SCORES // timed_size, _LEAST_DEPTHS))
        timings = [_timed(long_game, watcher)]
        if config.players > 2:
            short_game = _smaller_game(config, 3, timed_size, _SAMPLE_BLOCKS)
            lead = min(short_game.safe_lead, _MOST_SAMPLE_LEAD)
            timings.append(_timed(short_game.model_copy(update={"safe_lead": lead}), watcher))
    pairs, closest = timings[0].pair_costs(), timings[-1]
    return Costs(
        pairs=pairs,
        scales=[closest.scale(pairs, count) for count in range(config.players + 1)],
        per_record=closest.per_record,
        per_final_entry=closest.per_final_entry,
        compiling=sum(timing.compiling for timing in timings),
        stretch=block_size / timed_size,
    )


def _timed(layout: Layout, watcher: Watcher) -> _Timing:
    """Solve a game in memory, from the endgame outward, until it is finished or enough is known."""
    table, stopwatch = StoredTable(Location(f"memory://{uuid.uuid4().hex}"), layout), Stopwatch()
    stage, blocks = f"timing {layout.players} players", dict[Block, float]()
    dearest: dict[type, float] = {}  # by kind of task: the most seconds for one position or entry
    final_seconds = final_entries = compiling = 0.0
    try:
        tuples = layout.lattice.score_tuples
        per_record = stopwatch.seconds_of(partial(_write_lists, table, layout.lattice)) / tuples if tuples else 0
        for depth in range(layout.depths):
            if sum(blocks.values()) > _ENOUGH_SECONDS and depth >= layout.final_depths + _LEAST_DEPTHS:
                break
            for number, piece in enumerate(pieces := layout.pieces(depth)):
                watcher.advance(Progress(stage, depth + number / len(pieces), layout.depths))
                solve, entries = partial(solve_piece, table, LAST_SWEEP, piece), _entries(layout, piece)
                seconds, most = stopwatch.seconds_of(solve), dearest.get(type(piece), 0.0)
                # A task that is the first of its kind, or far the dearest, may have compiled, so it runs again.
                if seconds / entries > _SURPRISE * most:
                    first, seconds = seconds, stopwatch.seconds_of(solve)
                    compiling += max(first - seconds, 0)
                dearest[type(piece)] = max(most, seconds / entries)
                if isinstance(piece, FinalRoundPiece):
                    final_seconds, final_entries = final_seconds + seconds, final_entries + entries
                else:
                    blocks[piece] = seconds
    finally:
        table.location.remove("")
    return _Timing(layout, per_record, final_seconds / max(final_entries, 1), blocks, compiling)


def _write_lists(table: StoredTable, lattice: Lattice) -> None:
    records = np.sort(cycles_among(lattice, 0, lattice.score_tuples))
    for blocks in lattice.blocks_by_depth:
        for block in blocks:
            first, last = np.searchsorted(records, record_range(lattice, block))
            table.write_records(table.layout.work_list(block), cells_of(lattice, records[first:last]))
