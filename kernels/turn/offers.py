"""Make a bank's value depend on the state, as it does under piggybacking.

A bank there hands its total and its dice on to the next player, as an *offer*.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import Rules, Situation, TurnGraph, overrun, to_steps, turn_graph
from farkle.kernels.turn.plain import TurnValues
from farkle.kernels.turn.values import Chances, Stored, first_totals, rows_from


def without_even_tail(bank: NDArray[Any]) -> NDArray[Any]:
    """Cut an array, [total, ...], at the first total from which nothing changes."""
    changes = np.flatnonzero((bank != bank[-1]).reshape(len(bank), -1).any(axis=1))
    return bank[: changes[-1] + 2 if len(changes) else 1]


@cache
def last_turn_offers(graph: TurnGraph, can_pass: bool) -> Chances:
    """Find the chance on rolling in a game's last turn: [steps behind with the turn total, plus 1][state - 1].

    Row 0 is for a mover who is ahead. Nobody can pass a leader who is at the cap.
    """
    shares = np.array([*[0] * overrun(graph), 0.5, 1 if can_pass else 0.5])[:, None, None]
    return TurnValues(graph, shares, shares, np.zeros(1)).own_chances(len(shares))[-1][::-1].copy()


def totals_that_differ(rules: Rules, bank_rows: int) -> int:
    """Count the turn totals whose offers can differ. Under a cap they go on rising after the banked score stops."""
    if rules.score_cap is None:
        return bank_rows
    return max(bank_rows, min(to_steps(rules.cap) + 1, 2 * to_steps(rules.target) + overrun(turn_graph(rules))))


def offers_by_total(pair: Situation, stored: Stored, totals: int) -> Chances:
    """List the next player's chance if they take the offer of each bank in a two-player game: [total, state - 1].

    stored: [the mover's new score, state - 1], for each score above the mover's and below the target.
    The chance is 0 where there is no offer.
    """
    rules, graph = pair.rules, turn_graph(pair.rules)
    (mover, other), cap = map(to_steps, pair.scores), to_steps(rules.cap)
    offered, needed = np.zeros((totals, graph.size)), to_steps(rules.target) - mover
    offered[needed - len(stored) : needed] = stored
    if pair.chasers and pair.seats[1].may_piggyback(rules):
        offered[needed:] = rows_from(last_turn_offers(graph, True), mover - other + 1, 1)
        at_cap = np.arange(min(cap - mover, totals), totals)
        offered[at_cap] = last_turn_offers(graph, False).take(cap - other - at_cap + 1, axis=0, mode="clip")
    return offered


def with_offers(turn: TurnValues, afresh: Chances, offered: Chances) -> TurnValues:
    """Give a turn's bank a column for each state, in which the next player does what is best with the offer.

    afresh, [total], and offered, [total, state - 1], are the next player's chances against the mover alone.
    An offer that is worth taking multiplies that player's odds by as much as it does there, which is exact for two.
    """
    afresh, bank = afresh[:, None], first_totals(turn.bank, len(offered)).repeat(turn.graph.size, axis=1)
    scaled = np.maximum(bank, 0) * (afresh * (1 - offered))[..., None]
    scaled[..., 1] = bank[..., 1] * offered * (1 - afresh)
    whole = scaled.sum(axis=-1, keepdims=True)
    is_taken = (offered > afresh)[..., None] & (bank[..., :1] >= 0) & (whole > 0)
    return turn._replace(bank=without_even_tail(np.divide(scaled, whole, out=bank, where=is_taken)))
