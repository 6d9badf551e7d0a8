"""Give each seat's chance in a play-off: exactly for two players, and by an estimate for more."""

from functools import lru_cache

import numpy as np

from farkle.kernels.game import STEP, Situation
from farkle.kernels.turn import Chances, Integers, RowOf
from farkle.pipeline.store import StoredTable

USUAL_MARGIN = 8  # steps by which a chaser passes the leader, for the estimate


@lru_cache(maxsize=4)
def _chasing(table: StoredTable) -> Chances:
    """Read a chaser's chance between two: [their seat, if the seats are unlike][steps behind]. At 0 it is as at 1."""
    stored = table.read(table.layout.final_round(1), ())[:, 0, 0, :, 0].astype(np.float64)
    return np.pad(stored, ((0, 0), (1, 0)), mode="edge")


def chances_in_play_off(table: StoredTable, mover: int, scores: Integers) -> Chances:
    """Give the chances once the mover's turn is over. Both are [..., seat], the mover's last; scores are in steps.

    The leader holds on if each chaser fails, as they would between two. Otherwise the others share the chance by how
    they would fare between two, those who have had their turn against a somewhat higher score.
    """
    by_deficit = _chasing(table)[(mover + 1) % len(_chasing(table))]
    deficits, places = scores.max(axis=-1, keepdims=True) - scores, np.arange(scores.shape[-1])
    leader = scores.argmax(axis=-1, keepdims=True)  # a tie takes no lead, so it is the first of the highest
    chasing = by_deficit.take(deficits, mode="clip") * (places < leader)
    holds_on = np.prod(1 - chasing, axis=-1, keepdims=True)
    weights = chasing + (1 - holds_on) * by_deficit.take(deficits + USUAL_MARGIN, mode="clip") * (places > leader)
    shares = weights / np.maximum(weights.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(holds_on * table.layout.ending.shares(scores) + (1 - holds_on) * shares)


def play_off_rows(table: StoredTable, mover: int, others: Integers, own: Integers) -> Chances:
    """Give [position, row, seat] for the others' scores, [position, opponent], and the mover's in each row."""
    scores = np.empty((len(others), len(own), others.shape[1] + 1), np.int64)
    scores[..., :-1], scores[..., -1] = others[:, None], own
    return chances_in_play_off(table, mover, scores)


def play_off_line(table: StoredTable, situation: Situation, highest_turn: int) -> tuple[Chances, RowOf]:
    """Give the line of `TurnSuccessors` for a turn in the play-off, and its rows."""
    rules, (own, *others) = situation.rules, np.array(situation.scores) // STEP
    lowest = own - (rules.penalty.points // STEP if rules.penalty else 0)
    rows = np.arange(lowest, max(own + highest_turn // STEP, *others) + table.layout.safe_lead + 1)
    line = play_off_rows(table, situation.mover, np.array([others]), rows)[0, :, None]
    return line.repeat(rules.farkle_counts, axis=1), lambda seat: int(seat.score // STEP - lowest)
