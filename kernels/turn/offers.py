"""Make a bank's value depend on the state, as it does under piggybacking.

A bank there hands its total and its dice on to the next player, as an *offer*.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.passes import PassSpec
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
from farkle.kernels.turn.plain import PassCall, TurnValues, plain_spec
from farkle.kernels.turn.values import Chances, Stored, first_totals

_LANES = 4  # more than a vector register holds, since each call from Python costs about as much as a turn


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


def bank_between_two(bank: Chances, offered: Chances) -> Chances:
    """Give the mover's chance on banking, [total, state - 1, 1], if the only other player does what is best.

    bank: [total, 1, seat], as it would be with no offers. offered is from `offers_by_total`.
    """
    return without_even_tail(np.minimum(first_totals(bank[..., :1], len(offered)), 1 - offered[..., None]))


@cache
def totals_past_banks(rules: Rules) -> int:
    """Count the totals that a two-player pass covers past the last change in any bank's value.

    Perfect play banks long before a turn that is played for its total alone would. `verify` goes twice as far.
    """
    return max(further_totals(rules), safe_lead(rules, 2) if ending_of(rules).has_final_round else 0)


class OfferTurn(NamedTuple):
    """A two-player turn, for the mover's chance alone."""

    bank: Chances  # from `bank_between_two`
    after_farkle: float
    limit: int
    offered: int  # how many totals, from 0, the mover may have been offered


def in_lanes(spec: PassSpec, rules: Rules, turns: list[OfferTurn]) -> PassCall:
    """Prepare a pass with one turn in each lane."""
    longest, limits = max(len(turn.bank) for turn in turns), [turn.limit for turn in turns]
    lanes = np.array([first_totals(turn.bank, longest) for turn in turns])
    top = max(max(limits) if spec.graph.has_limit else longest, *(turn.offered for turn in turns))
    return PassCall(spec, top + totals_past_banks(rules), lanes, lanes, limits)


def own_chances_of(rules: Rules, turns: list[OfferTurn]) -> Iterator[tuple[Chances, Chances, Chances]]:
    """Give `TurnValues.own_chances` for each of many turns, several to a pass."""
    graph = turn_graph(rules)
    spec = replace(plain_spec(graph, 1, graph.size, own=True), lanes=_LANES)
    for first in range(0, len(turns), _LANES):
        group = turns[first : first + _LANES]
        filled = group + group[-1:] * (_LANES - len(group))
        call = in_lanes(spec, rules, filled).run([turn.after_farkle for turn in filled])
        for lane, turn in enumerate(group):
            best = call.value[: len(turn.bank), :, 0, lane]
            yield best, turn.bank[: len(best), :, 0], call.rolled[: turn.offered, :, 0, lane]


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
