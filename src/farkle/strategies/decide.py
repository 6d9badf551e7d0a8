"""Apply a strategy to one roll of a real game."""

from collections.abc import Callable

from farkle.game.engine import Decision, Game, Reply
from farkle.kernels.evaluate.plans import judge, limits_for, rank
from farkle.kernels.game import STEP, Hold
from farkle.strategies.strategy import Strategy, offers_taken


def _reply(strategy: Strategy, game: Game) -> Reply:
    assert game.offer
    offers = offers_taken(strategy.plan(game.state), game.rules)
    return Reply(bool(offers[min(game.offer.total // STEP, len(offers) - 1), game.offer.hand - 1]))


def decide(strategy: Strategy, game: Game, draw: Callable[[], float]) -> Decision | Reply:
    """Choose a move. `draw` gives a uniform number for choosing between mixed plans, the same all through a turn."""
    if game.offer:
        return _reply(strategy, game)
    for hold in game.holds:
        if game.state.wins_with(hold):
            return Decision(hold.faces, "bank")
    plan = strategy.plan(game.state)
    if plan.otherwise and draw() < plan.otherwise[0]:
        plan = plan.otherwise[1]
    limits = limits_for(plan, game.state)

    def ranked(hold: Hold) -> tuple[float, bool, tuple[int, int]]:
        state = game.state.graph.state_of(hold.hand, hold.memory)
        worth, banks = judge(plan.worth, plan.bank, limits, (game.turn + hold.points) // STEP, state)
        return rank(worth, banks, (hold.points, state))

    ordinary = sorted((hold for hold in game.holds if not hold.secure), key=ranked, reverse=True)
    for hold in game.holds:
        if hold.secure and (
            not ordinary or plan.lift_worths().take(game.turn // STEP, mode="clip") > ranked(ordinary[0])[0]
        ):
            return _into_next_layer(strategy, game, hold)
    best = ordinary[0]
    if not ranked(best)[1]:
        return Decision(best.faces, "roll")
    if plan.richest_on_banking:
        bankable = (hold for hold in ordinary if not game.state.obstacle(hold, "bank"))
        best = max(bankable, key=lambda hold: ranked(hold)[-1])
    return Decision(best.faces, "bank")


def _into_next_layer(strategy: Strategy, game: Game, hold: Hold) -> Decision:
    """Make a hold that lifts the score, and let the plan for the new score say whether to bank."""
    lifted = game.state.with_mover_on(game.state.with_hold(hold)[0])
    plan = strategy.plan(lifted)
    limits = limits_for(plan, lifted, after_lift=True)
    _, banks = judge(plan.worth, plan.bank, limits, game.turn // STEP, lifted.graph.after_lift)
    return Decision(hold.faces, "bank" if banks else "roll")
