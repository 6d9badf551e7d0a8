"""Apply a strategy to one roll of a real game."""

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from farkle.game.engine import Decision, Game, Reply
from farkle.kernels.evaluate.plans import Limits, Plan, judge, limits_for, rank
from farkle.kernels.game import STEP, Hold, Situation, TurnGraph
from farkle.strategies.strategy import Strategy, offers_taken

_RANK = itemgetter(0)  # of a rank and its hold


class TurnPlan(NamedTuple):
    """All that a strategy decides by in one layer of a turn."""

    plan: Plan
    limits: Limits
    graph: TurnGraph


def plan_turn(strategy: Strategy, situation: Situation) -> TurnPlan:
    plan = strategy.plan(situation)
    return TurnPlan(plan, limits_for(plan, situation), situation.graph)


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
    ordinary, secure = [], []
    for hold in game.holds:
        if hold.secure:
            secure.append(hold)
            continue
        state = graph.state_of(hold.hand, hold.memory)
        worth, banks = judge(plan.worth, plan.bank, limits, (turn + hold.points) // STEP, state)
        ordinary.append((rank(worth, banks, (hold.points, state)), hold))
    if not ordinary:
        return _into_next_layer(strategy, game, secure[0])
    (worth, banks, _), best = max(ordinary, key=_RANK)
    if secure and plan.lift_worths().take(turn // STEP, mode="clip") > worth:
        return _into_next_layer(strategy, game, secure[0])
    if banks and plan.richest_on_banking:
        ordinary.sort(key=_RANK, reverse=True)
        bankable = [(ranked[-1], hold) for ranked, hold in ordinary if "bank" in game.turn_rules.ways_on(turn, hold)]
        _, best = max(bankable, key=_RANK)
    return Decision(best.faces, "bank" if banks else "roll")


def _into_next_layer(strategy: Strategy, game: Game, hold: Hold) -> Decision:
    """Make a hold that lifts the score, and let the plan for the new score say whether to bank."""
    lifted = game.state.with_mover_on(game.state.with_hold(hold)[0])
    plan = strategy.plan(lifted)
    limits = limits_for(plan, lifted, after_lift=True)
    _, banks = judge(plan.worth, plan.bank, limits, game.turn // STEP, lifted.graph.after_lift)
    return Decision(hold.faces, "bank" if banks else "roll")
