"""A strategy's move in a real game."""

from collections.abc import Callable

from farkle.game.engine import Decision, Game
from farkle.game.turn_state import Situation
from farkle.kernels.evaluate.plans import judge
from farkle.kernels.game.rules import STEP
from farkle.kernels.game.scoring import DICE, Hold
from farkle.strategies.strategy import Strategy, limits_for


def decide(strategy: Strategy, game: Game, draw: Callable[[], float]) -> Decision:
    """`draw` gives a uniform number for choosing between mixed plans, the same all through a turn."""
    for hold in game.holds:
        if game.wins_with(hold):
            return Decision(hold.faces, "bank")
    plan = strategy.plan(game.situation)
    if plan.otherwise and draw() < plan.otherwise[0]:
        plan = plan.otherwise[1]
    limits, forced = limits_for(plan, game.situation), game.rules.roll_hot_dice

    def rank(hold: Hold) -> tuple[float, bool, int, int]:
        worth, banks = judge(plan.worth, plan.bank, limits, forced, (game.turn + hold.points) // STEP, hold.dice_left)
        return worth, banks, hold.points, hold.dice_left

    ordinary = sorted((hold for hold in game.holds if not hold.secure), key=rank, reverse=True)
    for hold in game.holds:
        if hold.secure and (
            not ordinary or plan.straight_worths().take(game.turn // STEP, mode="clip") > rank(ordinary[0])[0]
        ):
            return _with_straight(strategy, game, hold)
    best = ordinary[0]
    if not rank(best)[1]:
        return Decision(best.faces, "roll")
    if plan.richest_on_banking:
        bankable = (hold for hold in ordinary if not game.obstacle(hold, "bank"))
        best = max(bankable, key=lambda hold: (hold.points, hold.dice_left))
    return Decision(best.faces, "bank")


def _with_straight(strategy: Strategy, game: Game, hold: Hold) -> Decision:
    """The score has moved, so the plan for the new score says whether to bank."""
    lifted = Situation(game.rules, (game.with_hold(hold)[0], *game.situation.seats[1:]))
    plan = strategy.plan(lifted)
    limits = limits_for(plan, lifted, after_straight=True)
    _, banks = judge(plan.worth, plan.bank, limits, game.rules.roll_hot_dice, game.turn // STEP, DICE)
    return Decision(hold.faces, "bank" if banks else "roll")
