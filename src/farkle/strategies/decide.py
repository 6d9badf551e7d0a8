"""Apply a strategy to one roll of a real game."""

from collections.abc import Callable
from itertools import starmap
from math import inf
from typing import NamedTuple

from farkle.game.engine import Decision, Game, Reply
from farkle.kernels.evaluate.plans import Limits, Plan, judge, limits_for, rank
from farkle.kernels.game import STEP, WON, Hold, Situation, TurnGraph, Use, use_layers
from farkle.strategies.strategy import Strategy, offers_taken


class TurnPlan(NamedTuple):
    """All that a strategy decides by in one layer of a turn."""

    plan: Plan
    limits: Limits
    graph: TurnGraph


def plan_turn(strategy: Strategy, situation: Situation) -> TurnPlan:
    plan = strategy.plan(situation)
    return TurnPlan(plan, limits_for(plan, situation), strategy.graph(situation.own_rules, situation.seats[0].spent))


def decide(
    strategy: Strategy, game: Game, draw: Callable[[], float], planned: TurnPlan | None = None
) -> Decision | Reply:
    """Choose a move. `draw` gives a uniform number for choosing between mixed plans, the same all through a turn.

    `planned` is what `plan_turn` gives for this turn, if the caller has kept it.
    """
    turn, wins_with = game.turn, game.turn_rules.wins_with
    for hold in game.holds:
        if wins_with(turn, hold):
            return Decision(hold.faces, "bank")
    plan, limits, graph = planned or plan_turn(strategy, game.state)
    if game.offer:
        offers = offers_taken(plan, game.rules)
        return Reply(bool(offers[min(game.offer.total // STEP, len(offers) - 1), game.offer.hand - 1]))
    if plan.otherwise and draw() < plan.otherwise[0]:
        plan = plan.otherwise[1]
    best = secure = None
    best_rank: tuple[float, bool, tuple[int, int]] = (-inf, False, (0, 0))
    for hold in game.holds:
        if hold.secure:
            secure = secure or hold
            continue
        state = graph.state_of(hold.hand, hold.memory)
        worth, banks = judge(plan.worth, plan.bank, limits, (turn + hold.points) // STEP, state)
        if worth >= best_rank[0] and (ranked := rank(worth, banks, (hold.points, state))) > best_rank:
            best, best_rank = hold, ranked
    worth, banks, _ = best_rank
    if secure and (not best or plan.lift_worths().take(turn // STEP, mode="clip") > worth):
        return _into_next_layer(strategy, game, secure)
    if strategy.spends_uses and game.turn_rules.uses_left:
        if not best:  # the state before the layer's ordinary ones takes the farkle
            worth = judge(plan.worth, plan.bank, limits, turn // STEP, graph.first + 1)[0]
        if use := _use_worth_more(game, plan, limits, worth):
            return Decision(use.dice, "badge")
    if not best:
        return Decision((), "farkle")
    if banks and plan.richest_on_banking:
        best = _richest_to_bank(game, graph)
    return Decision(best.faces, "bank" if banks else "roll")


def _use_worth_more(game: Game, plan: Plan, limits: Limits, worth: float) -> Use | None:
    """Find the best way to spend a use on the roll, if it is worth more than the best move that spends none."""
    layers, total, best = use_layers(game.state.own_rules), game.turn // STEP, None

    def worth_of(gain: int, state: int) -> float:
        """Give the plan's chance, which is 1 where `judge` gives a sure win an infinite worth."""
        return 1.0 if state == WON else min(judge(plan.worth, plan.bank, limits, total + gain, state)[0], 1.0)

    for use in game.uses:
        outcomes = layers.outcomes_of(game.turn_rules.uses_left, use)
        found = sum(chance * max(starmap(worth_of, choice)) for choice, chance in outcomes)
        if found > worth:
            best, worth = use, found
    return best


def _richest_to_bank(game: Game, graph: TurnGraph) -> Hold:
    ways_on = game.turn_rules.ways_on
    bankable = (hold for hold in game.holds if not hold.secure and "bank" in ways_on(game.turn, hold))
    return max(bankable, key=lambda hold: (hold.points, graph.state_of(hold.hand, hold.memory)))


def _into_next_layer(strategy: Strategy, game: Game, hold: Hold) -> Decision:
    """Make a hold that lifts the score, and let the plan for the new score say whether to bank."""
    lifted = game.state.with_mover_on(game.state.with_hold(hold)[0])
    plan = strategy.plan(lifted)
    limits = limits_for(plan, lifted, after_lift=True)
    _, banks = judge(plan.worth, plan.bank, limits, game.turn // STEP, lifted.graph.after_lift)
    return Decision(hold.faces, "bank" if banks else "roll")
