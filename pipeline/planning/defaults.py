"""Choose what a run config leaves open: the sizes of a new table."""

from farkle.kernels.compile.native import native_lanes
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import (
    ENDLESS,
    Lattice,
    Rules,
    ending_of,
    further_totals,
    has_small_graphs,
    lifts_followed,
    require_seats,
    safe_lead,
    scoring_chance,
)
from farkle.kernels.solve.records import cells_per_block
from farkle.kernels.solve.rounds import safe_lead_with
from farkle.pipeline.config import RunConfig
from farkle.pipeline.store import CHUNKS_PER_RUN, Layout

MAX_BLOCKS = 10_000_000

# Large enough that a task's reads are small beside its work, small enough to give many tasks a depth.
# A task's memory grows as the edge to the power of one less than the players.
_BLOCK_SIZE = {2: 50, 3: 24, 4: 16, 5: 12}
_SEAT_STATES = {2: 150, 3: 24, 4: 12, 5: 9}  # along a block's edge under a penalty: scores times farkle counts

_SORT_MEMORY = 64 << 20
# A sort task holds a run of eight-byte records up to four times over: read, joined, sorted, encoded.
SORT_BYTES_PER_POSITION = CHUNKS_PER_RUN * 8 * 4


def usual_block_size(rules: Rules, players: int) -> int:
    """Choose the scores along a block's edge. Under a penalty a block holds every farkle count, so it takes fewer."""
    if rules.rounds:  # it has no blocks
        return 2
    if rules.piggyback:  # a block holds its offers, which grow as the cube of this
        return 24
    if rules.penalty:
        return max(2, min(_BLOCK_SIZE[players], _SEAT_STATES[players] // rules.farkle_counts))
    return _BLOCK_SIZE[players]


def layout_for(config: RunConfig) -> Layout:
    rules, players = config.rules, config.players
    require_seats(rules, players)
    if players > rules.most_players:
        what = "piggyback" if rules.piggyback else f"ending: {rules.ending}"
        raise FarkleError(f"{what} can be solved for 2 players, not {players}; larger games get an estimate")
    lattice = Lattice(rules, players, config.block_size or usual_block_size(rules, players))
    if lattice.blocks_per_axis**players > MAX_BLOCKS:
        raise FarkleError(
            f"this game has {lattice.positions:,} positions, in more than the limit of {MAX_BLOCKS:,} blocks;"
            " lower the target or raise block_size"
        )
    if config.block_size is None and lattice.size:  # as many blocks, but of even length: a chunk is stored whole
        lattice = Lattice(rules, players, -(-lattice.size // lattice.blocks_per_axis))
    least_positions = -(-cells_per_block(lattice) // CHUNKS_PER_RUN)  # a merge takes at least one block
    least_memory = least_positions * SORT_BYTES_PER_POSITION
    if config.sort_memory is not None and config.sort_memory < least_memory:
        raise FarkleError(f"sort_memory must be at least {least_memory} bytes")
    further_totals(rules), lifts_followed(rules)  # each refuses turns with no practical end
    if scoring_chance(rules) < ENDLESS:
        raise FarkleError(
            "under these rules less than one turn in a billion can be banked, so even perfect players would never"
            " finish a game; lower opening and min_bank, or add to scoring",
            code="too-long",
        )

    lead = safe_lead(rules, players) if ending_of(rules).has_final_round else 0
    if rules.rounds:
        lead = safe_lead_with(rules, rules.rounds)

    def sorting_in(memory: int) -> Layout:
        return Layout(
            rules=rules,
            players=players,
            precision=config.precision,
            block_size=lattice.block_size,
            # Until the sweep begins, and asks a worker:
            lanes=native_lanes(8 if config.precision == "double" else 4, has_small_graphs(rules)),
            safe_lead=lead,
            positions_per_chunk=min(memory // SORT_BYTES_PER_POSITION, max(lattice.score_tuples, least_positions)),
        )

    if config.sort_memory is not None:
        return sorting_in(config.sort_memory)
    # The sort's index grows as the square of the number of runs, so a very large game needs longer runs.
    memory = max(_SORT_MEMORY, least_memory)
    while (layout := sorting_in(memory)).cuts_bytes > memory // 2:
        memory *= 2
    return layout
