"""Make a bank's value depend on the state, as it does under piggybacking.

A bank there hands its total and its dice on to the next player, as an *offer*.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import (
    Rules,
    Situation,
    TurnGraph,
    ending_of,
    further_totals,
    overrun,
    safe_lead,
    to_steps,
    turn_graph,
)
from farkle.kernels.turn.batch import TurnValues
from farkle.kernels.turn.values import Chances, Stored, first_totals


def without_even_tail(bank: NDArray[Any]) -> NDArray[Any]:
    """Cut an array, [total, ...], at the first total from which nothing changes."""
    differs = (bank != bank[-1]).ravel()
    last = len(differs) - 1 - int(differs[::-1].argmax())
    return bank[: last // bank[0].size + 2 if differs[last] else 1]


@cache
def last_turn_offers(graph: TurnGraph, can_pass: bool) -> Chances:
    """Find the chance on rolling in a game's last turn: [steps behind with the turn total, plus 1][state - 1].

    Row 0 is for a mover who is ahead. Nobody can pass a leader who is at the cap.
    """
    shares = np.array([*[0] * overrun(graph), 0.5, 1 if can_pass else 0.5])[:, None, None]
    return TurnValues(graph, shares, shares, np.zeros(1)).own_chances(len(shares))[-1][::-1].copy()


def last_turn_place(mover: int, other: int, total: Any, cap: int) -> tuple[Any, Any]:
    """Give `can_pass` and the row of `last_turn_offers` for a bank that reaches the target. For a total or an array."""
    lead = np.minimum(mover + total, cap)
    return lead < cap, lead - other - total + 1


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
        can_pass, rows = last_turn_place(mover, other, np.arange(needed, totals), cap)
        at_cap = needed + int(can_pass.sum())
        offered[needed:at_cap] = last_turn_offers(graph, True).take(rows[:1], axis=0, mode="clip")
        if at_cap < totals:
            offered[at_cap:] = last_turn_offers(graph, False).take(rows[at_cap - needed :], axis=0, mode="clip")
    return offered


@cache
def totals_past_banks(rules: Rules) -> int:
    """Count the totals that a two-player pass covers past the last change in any bank's value.

    Perfect play banks long before a turn that is played for its total alone would. `verify` goes twice as far.
    """
    return max(further_totals(rules), safe_lead(rules, 2) if ending_of(rules).has_final_round else 0)


def with_offers(turn: TurnValues, afresh: Chances, offered: Chances) -> TurnValues:
    """Give a turn's bank a column for each state, in which the next player does what is best with the offer.

    afresh, [total], and offered, [total, state - 1], are the next player's chances against the mover alone.
    An offer that is worth taking multiplies that player's odds by as much as it does there, which is exact for two.
    """
    afresh, bank = afresh[:, None], first_totals(turn.bank, len(offered)).repeat(turn.graph.size, axis=1)
    if bank.shape[-1] == 2:  # the same, without the rounding that would make equal banks differ
        bank[..., 1] = np.where(bank[..., 0] < 0, 0, np.maximum(bank[..., 1], offered))
        bank[..., 0] = np.minimum(bank[..., 0], 1 - offered)
        return turn._replace(bank=without_even_tail(bank))
    scaled = np.maximum(bank, 0) * (afresh * (1 - offered))[..., None]
    scaled[..., 1] = bank[..., 1] * offered * (1 - afresh)
    whole = scaled.sum(axis=-1, keepdims=True)
    is_taken = (offered > afresh)[..., None] & (bank[..., :1] >= 0) & (whole > 0)
    return turn._replace(bank=without_even_tail(np.divide(scaled, whole, out=bank, where=is_taken)))
