"""Time a game's real tasks on this machine, by solving smaller games of the same rules in memory.

What a position costs depends on the rules and on the scores. Under secure straights, one in which a player is far
behind can cost ten times one in which the players are level. A game of three or more that is short enough to time has
no such positions. So a long game of two shows how the cost varies, and a short one with all the players sets its scale.
"""

import uuid
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from farkle.kernels.game import STEP, Block, Lattice, Rules, every_graph, lifts_followed
from farkle.kernels.solve.records import cells_of, cycles_among, record_range
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.stopwatch import Stopwatch
from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.stages.sweep_tasks import solve_piece
from farkle.pipeline.store import LAST_SWEEP, FinalRoundPiece, Layout, Location, Piece, StoredTable

_SAMPLE_SCORES = 288  # along each axis of the game of two that is timed
_SAMPLE_BLOCKS = {3: 3, 4: 2, 5: 2}  # along each axis of a game of more
_MOST_SAMPLE_CELLS = 1_100_000  # sets of scores in such a game; its blocks are made smaller if need be
_MOST_FINAL_ROUND_WORK = 2.5e7  # turn totals in such a game: some seconds
_SETUP_TOTALS = 300  # preparing the passes against one lead takes as long as so many turn totals; measured
_ENOUGH_SECONDS = 15  # of CPU for the blocks of one game, after which no further depth is begun
_LEAST_DEPTHS = 4  # are timed however long they take, since fewer say too little about the others
_SURPRISE = 2  # times the dearest task so far

Pair = tuple[int, int]
"""How many blocks lie between two players and the target, the leader's number first."""


def to_go(layout: Layout, block: Block) -> list[int]:
    """Count the blocks between each player and the target, the leader's first."""
    return sorted(layout.lattice.blocks_per_axis - 1 - number for number in block)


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
    per_final_turn_total: float  # one turn total of one pass in the final round
    compiling: float = 0.0  # once in a run; next to nothing if the code is kept from an earlier one

    def of(self, layout: Layout, piece: Piece) -> float:
        if isinstance(piece, FinalRoundPiece):
            return self.per_final_turn_total * _final_turn_totals(layout, piece)
        blocks = to_go(layout, piece)
        return self.scales[blocks.count(0)] * self.pairs.among(blocks) * layout.positions_of(piece)


@dataclass(frozen=True)
class _Timing:
    """The CPU seconds that a smaller game took."""

    layout: Layout
    per_record: float
    final_round: float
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


def _final_turn_totals(layout: Layout, piece: FinalRoundPiece) -> float:
    """Give the work of a piece, roughly, as the number of turn totals that its passes cover."""
    grid, region = layout.final_grid, layout.region_of(piece)
    _, _, movers, *_, leads, _ = (span.stop - span.start for span in region)
    if piece.remaining == 1 and not grid.leads.capped:  # one lead stands for all, as in `FinalRoundGrid.solve`
        movers, leads = leads, 1
    lift = every_graph(layout.rules)[0].lift
    passes = movers + lifts_followed(layout.rules) * lift if lift else 1
    return float(grid.occurring(region).sum() * leads * (_SETUP_TOTALS + passes * (movers / 2 + grid.leads.count)))


def _final_round_work(layout: Layout) -> float:
    pieces = (piece for depth in range(layout.final_depths) for piece in layout.pieces(depth))
    return sum(_final_turn_totals(layout, piece) for piece in pieces if isinstance(piece, FinalRoundPiece))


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


def _smaller_game(config: RunConfig, players: int, block_size: int) -> Layout:
    blocks = max(_SAMPLE_SCORES // block_size, _LEAST_DEPTHS) if players == 2 else _SAMPLE_BLOCKS[players]
    if players > 2:
        block_size = min(block_size, int(_MOST_SAMPLE_CELLS ** (1 / players)) // blocks)
    changes = {"rules": _shortened(config.rules, blocks * block_size), "block_size": block_size, "players": players}
    small = layout_for(config.model_copy(update=changes))
    while _final_round_work(small) > _MOST_FINAL_ROUND_WORK and small.safe_lead > 1:
        small = small.model_copy(update={"safe_lead": small.safe_lead // 2})
    return small


def calibrate(config: RunConfig, watcher: Watcher) -> Costs:
    block_size = layout_for(config).block_size
    with closing(watcher):
        of_two = _timed(_smaller_game(config, 2, block_size), watcher)
        of_all = of_two if config.players == 2 else _timed(_smaller_game(config, config.players, block_size), watcher)
    pairs = of_two.pair_costs()
    return Costs(
        pairs=pairs,
        scales=[of_all.scale(pairs, count) for count in range(config.players + 1)],
        per_record=of_all.per_record,
        per_final_turn_total=of_all.final_round / max(_final_round_work(of_all.layout), 1),
        compiling=of_two.compiling + (0 if of_all is of_two else of_all.compiling),
    )


def _timed(layout: Layout, watcher: Watcher) -> _Timing:
    """Solve a game in memory, from the endgame outward, until it is finished or enough is known."""
    table = StoredTable(Location(f"memory://{uuid.uuid4().hex}"), layout)
    stage, final_round, blocks = f"timing {layout.players} players", 0.0, dict[Block, float]()
    timer = _PieceTimer(table)
    try:
        per_record = Stopwatch().seconds_of(lambda: _write_lists(table, layout.lattice)) / layout.lattice.score_tuples
        for depth in range(layout.depths):
            if sum(blocks.values()) > _ENOUGH_SECONDS and depth >= layout.final_depths + _LEAST_DEPTHS:
                break
            for number, piece in enumerate(pieces := layout.pieces(depth)):
                watcher.advance(Progress(stage, depth + number / len(pieces), layout.depths))
                if isinstance(piece, FinalRoundPiece):
                    final_round += timer.seconds_of(piece)
                else:
                    blocks[piece] = timer.seconds_of(piece)
    finally:
        table.location.remove("")
    return _Timing(layout, per_record, final_round, blocks, timer.compiling)


class _PieceTimer:
    """Times the tasks of one game."""

    def __init__(self, table: StoredTable) -> None:
        self._table, self._stopwatch, self.compiling = table, Stopwatch(), 0.0
        self._dearest: dict[type, float] = {}  # by kind of task: the most seconds for one position or turn total

    def seconds_of(self, piece: Piece) -> float:
        """Solve a piece. One that is the first of its kind, or far the dearest, may have compiled, so it runs again."""
        layout, dearest = self._table.layout, self._dearest.get(type(piece), 0.0)
        size = _final_turn_totals(layout, piece) if isinstance(piece, FinalRoundPiece) else layout.positions_of(piece)
        seconds = self._solve(piece)
        if not size:  # no game comes to this part of the final round
            return seconds
        if seconds / size > _SURPRISE * dearest:
            first, seconds = seconds, self._solve(piece)
            self.compiling += max(first - seconds, 0)
        self._dearest[type(piece)] = max(dearest, seconds / size)
        return seconds

    def _solve(self, piece: Piece) -> float:
        return self._stopwatch.seconds_of(lambda: solve_piece(self._table, LAST_SWEEP, piece))


def _write_lists(table: StoredTable, lattice: Lattice) -> None:
    records = np.sort(cycles_among(lattice, 0, lattice.score_tuples))
    for blocks in lattice.blocks_by_depth:
        for block in blocks:
            first, last = np.searchsorted(records, record_range(lattice, block))
            table.write_records(table.layout.work_list(block), cells_of(lattice, records[first:last]))
