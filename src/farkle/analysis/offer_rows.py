"""Lay out one side's turns for the kernels of `offer_turns`, in a game where a turn can begin at an offer."""

import numpy as np

from farkle.analysis.turn_rows import TurnFollower
from farkle.kernels.evaluate.backward import work_back
from farkle.kernels.evaluate.chain import VALUES
from farkle.kernels.evaluate.offer_turns import OfferTurns
from farkle.kernels.evaluate.turn_set import turn_set
from farkle.kernels.game import STEP, Seat, ending_of, safe_lead, to_steps, turn_graph
from farkle.kernels.turn import Chances, Integers


def _last_turns(chaser: TurnFollower, steps: Integers, leads: int) -> tuple[Chances, Integers, Integers]:
    """Play the game's last turn against so many scores from the target up. Returns three arrays of `OfferTurns`."""
    rules, graph, target = chaser.rules, turn_graph(chaser.rules), to_steps(chaser.rules.target)
    keys, from_zero = np.arange(len(steps) * leads), np.full(len(steps), target)
    if chaser.goes_by_deficit:  # one turn serves all scores with its deficit, so it needs all their offers
        on_board = np.array([seat.on_board for seat in chaser.seats])
        keys, from_zero = 2 * (np.arange(leads) - steps[:, None]) + on_board[:, None], target + steps
    _, examples, numbers = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    shares, evaluator = np.empty((len(examples), from_zero.max() + 1, graph.size)), chaser.follower.evaluator
    for number, (own, past) in enumerate(zip(*np.divmod(examples, leads), strict=True)):
        seat, lead = chaser.seats[own], STEP * int(target + past)
        if lead <= rules.cap:  # past the cap only the offer grows, and the turn before this one serves
            turn, totals = turn_set(rules, chaser.mover, [(seat, Seat(lead))]), to_steps(lead - seat.score) + target + 2
            scores = np.minimum(seat.score + STEP * np.arange(totals), rules.cap)
            ends = np.zeros((totals, graph.size, VALUES))
            ends[..., 0] = ending_of(rules).shares(np.column_stack([scores, np.full_like(scores, lead)]))[:, :1]
            begun = np.empty((totals if seat.may_piggyback(rules) else 1, graph.size, 3))
            work_back(evaluator, chaser.plans(turn.positions), 0, turn.layers, 0, ends, totals + leads, begun)
        offers = target + past - from_zero[own] + np.arange(shares.shape[1])
        shares[number] = begun[..., 0].take(offers, axis=0, mode="clip")
    return shares, numbers.reshape(len(steps), leads), from_zero


def offer_turns(player: TurnFollower, rival: TurnFollower, rival_scores: int, lanes: int = 1) -> OfferTurns:
    """Make room for a player's banks against so many of the rival's scores, and for so many turns, at a time."""
    rules, size, states = player.rules, len(player.seats), turn_graph(player.rules).size
    steps, target = np.array([to_steps(seat.score) for seat in player.seats]), to_steps(rules.target)
    leads = safe_lead(rules, 2) * ending_of(rules).final_turns(2, player.mover)
    ends = np.ones((target + max(leads, 1), states, VALUES))
    ends[..., 1] = leads > 0  # past the target, one turn is to come or none
    below_target = np.zeros((rival_scores, size * (size - 1) // 2, states, VALUES))
    may_take = np.array([seat.may_piggyback(rules) for seat in player.seats])
    banks = below_target, *_last_turns(rival, steps, leads), steps, may_take, target, ends
    evaluator, begun = player.follower.evaluator, np.empty((lanes, target, states, 3))
    return OfferTurns(*banks, player.transitions(), evaluator, player.turns.layers, safe_lead(rules, 2), begun)
