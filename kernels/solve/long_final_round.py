"""Work out a final round of up to eight players with no table of its own, for many positions at once.

It is the recursion of `final_round`, but a last turn is played out only where it is likely enough to matter.
Scores are in steps, and each *round* has an axis of positions before its others.
"""

import numpy as np

from farkle.kernels.game import MAX_SEATS, START, Rules, lifts_followed, turn_graph
from farkle.kernels.solve.final_round import Leads, by_final_scores, last_turn_exits
from farkle.kernels.turn import Chances, Integers
from farkle.kernels.turn.batch import batch_size, turns_from

EVERY_TURN = -1.0
"""The `error` with which every last turn is played out, whatever `chance_if_last` has, so that the round is exact."""

# Each of these is a pass to compile. Turns that need six chances are played with their seventh as well.
_PASS_SEATS = 1, 2, 3, 4, 5, MAX_SEATS - 1


def _played(rules: Rules, ends: Chances, last_rows: Integers, exits: Integers, *, has_everybody: bool) -> Chances:
    """Play last turns from their start: [turn, chance]. If the chances add up to 1, the last is not played."""
    used = ends.shape[-1] - has_everybody
    seats = next(seats for seats in _PASS_SEATS if seats >= used)
    turns = turns_from(turn_graph(rules), ends[:, :, None, :seats], last_rows, exits)
    found = turns.values(turns.tops(1), 1, slice(START, None))[:, 0, 0, :used]
    return np.column_stack([found, np.maximum(1 - found.sum(axis=1), 0)]) if has_everybody else found


def _leads_to_play(chance_if_last: Chances, seat: int, standing: range, error: float) -> Integers:
    """Count the leading scores, from the first, against which a chaser's turn is played out: [position, ties - 1]."""
    counts = np.zeros((len(chance_if_last), max(seat, standing.stop - 1)), np.int64)
    if error < 1:
        # [position, ties - 1, leading score]: the chance that so many earlier players get there, and this one too
        matters = np.sort(chance_if_last[:, :seat], axis=1)[:, ::-1].cumprod(axis=1) * chance_if_last[:, seat, None]
        matters[:, 0] *= np.minimum(chance_if_last[:, seat + 1 :].sum(axis=1), 1)
        counts[:, :seat] = np.count_nonzero(matters > error, axis=2)
    for ties in standing:
        counts[:, ties - 1] = np.maximum(counts[:, ties - 1], 1)
    return counts


def long_final_round(
    rules: Rules, leads: Leads, chasers: Integers, chance_if_last: Chances, standing: int, error: float, for_mover: bool
) -> Chances:
    """Work out the round that follows the mover's turn.

    chasers: [position, chaser, field of `Chaser`]. chance_if_last: [position, seat, leading score]: the chance that
    the mover gets that far, and then each chaser's chance of winning if nobody came after them. `standing` players
    hold the first leading score already. With `for_mover` the round has only what the mover's own chance needs: the
    leaders' chance, where the mover is one of them.

    Against a score that is too unlikely, a chaser plays as if they were last, and a further tie changes nothing.
    """
    after = np.ones((len(chasers), 1, leads.count, 1))
    for seat in range(chasers.shape[1], 0, -1):
        (scores, at_risk), wins = chasers[:, seat - 1].T, chance_if_last[:, seat, :, None]
        tied = range(standing + for_mover, standing + seat + 1) if standing else range(0)
        counts = _leads_to_play(chance_if_last, seat, tied, error)
        unplayed = (1 - wins) * after[:, 0]
        if not for_mover:
            unplayed = np.concatenate([wins, unplayed], axis=-1)
        most_ties = int(np.flatnonzero(counts.any(axis=0)).max(initial=0)) + 1
        chances = unplayed[:, None].repeat(most_ties, axis=1)
        is_played = np.arange(counts.max()) < counts[..., None]  # [position, ties - 1, leading score]
        wanted = np.argwhere(is_played)
        wanted = wanted[wanted[:, -1].argsort(kind="stable")]  # turns that are alike then share a batch
        size = batch_size(turn_graph(rules), after.shape[-1] + 1)
        for first in range(0, len(wanted), size):
            positions, more_ties, levels = wanted[first : first + size].T
            ends, last_rows = by_final_scores(leads, after, positions, more_ties + 1, levels)
            exits = last_turn_exits(
                rules, leads, levels, scores[positions], at_risk[positions], lifts_followed(rules) + 1
            )
            found = _played(rules, ends, last_rows, exits, has_everybody=not for_mover or seat == chasers.shape[1])
            chances[positions, more_ties, levels] = found[:, -chances.shape[-1] :]
        for tie in range(1, most_ties):
            more, fewer = chances[:, tie, : counts.max()], chances[:, tie - 1, : counts.max()]
            np.copyto(more, fewer, where=~is_played[:, tie, :, None])
        after = chances
    return after
