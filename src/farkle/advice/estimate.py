"""Estimate many players' chances from the two-player table."""

from functools import lru_cache

import numpy as np

from farkle.kernels.game import Situation, ending_of, to_steps
from farkle.kernels.solve.final_round import ByTies, Chaser, Leads, leads_from
from farkle.kernels.solve.many_seats import (
    LEAST_CHANCE,
    chances_from_pairs,
    chances_under_equal_turns,
    long_final_round,
)
from farkle.kernels.turn import Chances, Integers
from farkle.pipeline.store import Layout, StoredTable

REACH_STEPS = 64
"""Turn totals are taken in bands this wide, so that one working of the final round serves any usual first roll."""


def is_exact(layout: Layout, situation: Situation) -> bool:
    """Whether the answers about a situation are exact. If not, they are estimates."""
    return len(situation.seats) == layout.players or needs_no_table(situation)


def needs_no_table(situation: Situation) -> bool:
    """Whether a two-player table gives exact answers about a situation, however many seats it has."""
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
    """
    rules, ending = table.layout.rules, ending_of(table.layout.rules)
    pairs = pair_chances(table)[-1]  # under equal turns it is the second seat that wins by reaching the target
    everybody_gets_a_last_turn = ending.has_final_round and not ending.equal_turns
    if everybody_gets_a_last_turn or rules.has_unlike_dice:  # unlike dice are for two, who need no estimate
        return np.zeros(pairs.shape[:2])
    return np.asarray(np.minimum(pairs.min(axis=(2, 3)), 1 - LEAST_CHANCE))


@lru_cache(maxsize=4)
def last_turn_chances(table: StoredTable) -> Chances:
    """Read the mover's chance in the last turn of a two-player game: [at risk, score, leading score].

    The axes are those of `FinalRoundGrid`.
    """
    return table.read(table.layout.final_round(1), ())[:, 0, ..., 0].astype(np.float64)


def line_below_target(table: StoredTable, situation: Situation, first_index: int) -> Chances:
    """Estimate the chances after the mover's turn: [mover's index from `first_index`, mover's farkle count, seat]."""
    pairs, seats = pair_chances(table), len(situation.seats)
    indices, counts = np.array([(table.layout.lattice.index_of(s), s.farkles) for s in situation.seats[1:]]).T
    # [i, j]: under equal turns, i has the second seat of the pair if j sits before i at the table.
    places = (situation.mover + 1 + np.arange(seats)) % seats
    movers = (places[:, None] > places) % len(pairs)
    against_mover = np.moveaxis(pairs[movers[:-1, -1], indices, counts, first_index:], 0, -1)
    earlier_wins = np.full((*against_mover.shape[:-1], seats, seats), 0.5)
    earlier_wins[..., :-1, :-1] = pairs[movers[:-1, :-1], indices[:, None], counts[:, None], indices, counts]
    earlier_wins[..., :-1, -1] = against_mover
    by_score, finishing = finishing_chances(table), np.empty(earlier_wins.shape[:-1])
    finishing[..., :-1] = by_score[indices, counts]
    finishing[..., -1] = by_score[first_index:]
    if situation.ending.equal_turns:
        return chances_under_equal_turns(earlier_wins, finishing[..., : seats - places[0]])
    return chances_from_pairs(earlier_wins, finishing)


def _alone(table: StoredTable, chasers: tuple[Chaser, ...], leads: Integers) -> Chances:
    """Look up each chaser's chance in a two-player game's last turn. leads and the result: [chaser, leading score]."""
    stored, grid = last_turn_chances(table), table.layout.final_grid
    scores, at_risk = np.array(chasers).T[..., None]
    (indices,), at_target = grid.locate([scores])
    return np.asarray(stored[at_risk, indices, np.clip(at_target + leads - grid.target, 0, stored.shape[-1] - 1)])


def final_round_after(
    table: StoredTable, situation: Situation, highest_turn: int, standing: int, error: float
) -> tuple[Leads, ByTies]:
    """Work out the final round that follows the mover's turn, or the rest of it if `standing` players lead already."""
    rules, scores, target = situation.rules, situation.scores, table.layout.final_grid.target
    reach = to_steps(scores[0]) + REACH_STEPS * (to_steps(highest_turn) // REACH_STEPS + 1)
    first = to_steps(situation.lead or rules.target)
    leads = leads_from(rules, first, max(reach - first, 0) + table.layout.safe_lead)
    chasers = tuple(Chaser(to_steps(seat.score), seat.at_risk(rules)) for seat in situation.chasers)
    # The mover is as likely to go some way past `reach` as a chaser is to make up that much.
    stand_in = Chaser(to_steps(rules.target - 1), at_risk=False)
    wanted = np.tile(leads.scores, (len(chasers) + 1, 1))
    wanted[0] += stand_in.score - reach
    alone = _alone(table, (stand_in, *chasers), wanted)
    alone[0, wanted[0] < target] = 1
    return leads, long_final_round(rules, len(scores), leads, chasers, alone, standing, error)
