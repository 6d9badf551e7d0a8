"""Estimate many players' chances from the two-player table."""

from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from farkle.advice.known_opponent import KnownOpponent
from farkle.advice.play_off import play_off_rows
from farkle.kernels.game import Lattice, Seat, Situation, ending_of, rerolls_are_estimated, scoring_chance, to_steps
from farkle.kernels.solve.final_round import Leads, last_turn_lines, leads_from
from farkle.kernels.solve.long_final_round import long_final_round
from farkle.kernels.solve.many_seats import LEAST_CHANCE, chances_from_pairs, chances_under_equal_turns
from farkle.kernels.turn import Chances, Integers, rows_past_target
from farkle.pipeline.store import StoredTable

REACH_STEPS = 64
"""Turn totals are taken in bands this wide, so that one working of the final round serves any usual first roll."""


def is_exact(table: StoredTable | KnownOpponent, situation: Situation) -> bool:
    """Whether the answers about a situation are exact. If not, they are estimates."""
    if needs_no_table(situation) or isinstance(table, KnownOpponent):
        return True
    return (
        len(situation.seats) == table.layout.players
        and not table.shortfall
        and not rerolls_are_estimated(situation.rules)
    )


def needs_no_table(situation: Situation) -> bool:
    """Whether a two-player table gives exact answers about a situation, however many seats it has."""
    if situation.ending.is_play_off or situation.rules.rounds:
        return situation.in_last_round and len(situation.seats) > 2
    return situation.in_final_round and not (situation.rules.piggyback and situation.chasers)


@lru_cache(maxsize=4)
def pair_chances(table: StoredTable) -> Chances:
    """Read the mover's chance in every two-player position: [mover's seat, then index and farkle count of each]."""
    movers = range(table.layout.lattice.movers)
    return np.array([table.chances(mover, (slice(None), slice(None)))[..., 0] for mover in movers], np.float64)


@lru_cache(maxsize=4)
def finishing_chances(table: StoredTable) -> Chances:
    """Estimate a player's chance of ending the game in their next turn: [index, farkle count].

    It is their chance as the mover against the most dangerous opponent, who seldom lets them have another turn.
    That fails if few turns can be banked: two players who each need one bank then have about a half each, so it is
    scaled down to the chance of that bank.
    """
    rules, ending = table.layout.rules, ending_of(table.layout.rules)
    pairs = pair_chances(table)[-1]  # under equal turns it is the second seat that wins by reaching the target
    everybody_gets_a_last_turn = ending.has_final_round and not ending.equal_turns
    if everybody_gets_a_last_turn or rules.has_unlike_seats:  # unlike seats are for two, who need no estimate
        return np.zeros(pairs.shape[:2])
    scale = min(2 * scoring_chance(rules, on_board=True), 1)
    return np.asarray(np.minimum(scale * pairs.min(axis=(2, 3)), 1 - LEAST_CHANCE))


@lru_cache(maxsize=4)
def last_turn_chances(table: StoredTable) -> Chances:
    """Read the mover's chance in the last turn of a two-player game: [at risk, score, leading score].

    The axes are those of `FinalRoundGrid`.
    """
    return table.read(table.layout.final_round(1), ())[:, 0, ..., 0].astype(np.float64)


class Opponents(NamedTuple):
    """The opponents in many positions. Each array is [position, opponent], in playing order from the next to move."""

    indices: Integers  # on the table's axes of scores
    counters: Integers
    scores: Integers  # in steps
    at_risk: Integers  # as in `Chaser`

    @staticmethod
    def fields_of(seat: Seat, lattice: Lattice) -> tuple[int, ...]:
        return lattice.index_of(seat), seat.counter, to_steps(seat.score), seat.at_risk(lattice.rules)

    @classmethod
    def of(cls, situation: Situation, lattice: Lattice) -> Self:
        """Describe the opponents in one position."""
        return cls(*np.array([cls.fields_of(seat, lattice) for seat in situation.seats[1:]]).T[:, None])


def _lines_below_target(table: StoredTable, mover: int, opponents: Opponents, first_index: int) -> list[Chances]:
    """Estimate the chances after the mover's turn: [seat][position, mover's index from `first_index`, farkle count].

    The mover's seat is last.
    """
    pairs, by_score = pair_chances(table), finishing_chances(table)
    cells = list(zip(opponents.indices.T, opponents.counters.T, strict=True))
    last = len(cells)
    places = (mover + 1 + np.arange(last + 1)) % (last + 1)  # at the table
    earlier_wins = {}
    for i, j in combinations(range(last + 1), 2):
        # Under equal turns, i has the second seat of the pair if j sits before i at the table.
        of_pair = pairs[int(places[i] > places[j]) % len(pairs)]
        if j == last:
            earlier_wins[i, j] = of_pair[*cells[i], first_index:]
        else:
            earlier_wins[i, j] = of_pair[*cells[i], *cells[j]][:, None, None]
    finishing = [*(by_score[*cell][:, None, None] for cell in cells), by_score[first_index:]]
    if ending_of(table.layout.rules).equal_turns:
        return chances_under_equal_turns(earlier_wins, finishing, in_round=last + 1 - places[0])
    return chances_from_pairs(earlier_wins, finishing)


def _chances_if_last(table: StoredTable, scores: Integers, at_risk: Any, first: int, count: int) -> Chances:
    """Look up chasers' chances in a two-player game's last turn, against so many leading scores from `first`.

    The chasers' scores may have any shape. Returns [..., leading score].
    """
    stored, grid = last_turn_chances(table), table.layout.final_grid
    (indices,), at_target = grid.locate([scores])
    starts = at_target + first - grid.target
    # Without a cap one row of the table serves every score, so each row that is wanted is cut out once.
    rows, numbers = np.unique(at_risk * stored.shape[1] + indices, return_inverse=True)
    wanted = np.arange(starts.min(), starts.max() + count)
    cut = stored.reshape(-1, stored.shape[-1])[rows].take(wanted, axis=1, mode="clip")
    return np.asarray(sliding_window_view(cut, count, axis=1)[numbers.reshape(starts.shape), starts - wanted[0]])


def _final_round_after(
    table: StoredTable, situation: Situation, opponents: Opponents, highest_turn: int, error: float, for_mover: bool
) -> tuple[Leads, Chances]:
    """Work out the final round that follows the mover's turn, or the rest of it, as a round of `long_final_round`."""
    rules, scores, target = situation.rules, situation.scores, table.layout.final_grid.target
    reach = to_steps(scores[0]) + REACH_STEPS * (to_steps(highest_turn) // REACH_STEPS + 1)
    first = to_steps(situation.lead or rules.target)
    leads = leads_from(rules, first, max(reach - first, 0) + table.layout.safe_lead)
    if situation.ending.is_play_off:
        chances = play_off_rows(table, situation.mover, opponents.scores, np.array(leads.scores))
        return leads, chances[:, None, :, -1 if for_mover else 0 :]
    chasers = np.stack([opponents.scores, opponents.at_risk], axis=-1)[:, : len(situation.chasers)]
    if not chasers.size:
        return leads, np.ones((len(chasers), 1, leads.count, 1))
    chance_if_last = np.empty((len(chasers), chasers.shape[1] + 1, leads.count))
    chance_if_last[:, 1:] = _chances_if_last(table, chasers[..., 0], chasers[..., 1], first, leads.count)
    # The mover is as likely to go some way past `reach` as a chaser is to make up that much.
    stand_in = to_steps(rules.target - 1)
    shifted = first + stand_in - reach
    chance_if_last[:, 0] = _chances_if_last(table, np.array([stand_in]), False, shifted, leads.count)
    chance_if_last[:, 0, : max(target - shifted, 0)] = 1
    standing = scores[1:].count(situation.lead)
    return leads, long_final_round(rules, leads, chasers, chance_if_last, standing, error, for_mover)


def estimated_lines(
    table: StoredTable,
    situation: Situation,
    opponents: Opponents,
    first_index: int,
    highest_turn: int,
    error: float,
    *,
    for_mover: bool = False,
) -> Chances:
    """Estimate the lines of some positions: [position, row, mover's farkle count, seat].

    Every position has the situation's mover and lead, and as many leaders and chasers. Before the final round, the rows
    start at the mover's `first_index`. The mover's seat is last, and with `for_mover` it is the only one.
    """
    seats = slice(-1 if for_mover else 0, None)
    if situation.lead is not None:
        leads, after = _final_round_after(table, situation, opponents, highest_turn, error, for_mover)
        return last_turn_lines(situation.rules, leads, after, opponents.scores == leads.first)[..., seats]
    below = _lines_below_target(table, situation.mover, opponents, first_index)[seats]
    final_round: Chances = np.ones((1, 1))
    if situation.chasers:
        final_round = _final_round_after(table, situation, opponents, highest_turn, error, for_mover)[1][:, 0]
    positions, rows, counts = below[0].shape
    lines = np.empty((positions, rows + final_round.shape[-2], counts, len(below)))
    for seat, chances in enumerate(below):
        lines[:, :rows, :, seat] = chances
    lines[:, rows:] = rows_past_target(final_round, len(below))[..., None, :]
    return lines
