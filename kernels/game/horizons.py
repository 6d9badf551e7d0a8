"""How far to follow the things that have no natural end: a turn's total, its layers, and a lead."""

from functools import cache
from math import ceil, log, sqrt

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.merges import Members, members_of
from farkle.kernels.game.points import STEP, Steps, to_steps
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.turn_graph import START, TurnGraph, every_graph

MAX_TURN_STEPS = 6_000
"""Rules under which one turn has a real chance of scoring more than this are refused."""

CUT_ERROR = 1e-12
"""The most that cutting off a total or a lead may change a chance."""

CHAIN_ERROR = 1e-11
"""The same for layers."""

ENDLESS = 1e-9
"""A game that moves on with less than this chance in a round has no practical end."""


def _mean_of_best(
    graph: TurnGraph, members: Members, by_option: NDArray[np.float64], lifted: float, won: float = 0.0
) -> NDArray[np.float64]:
    """Average the best option's worth over each state's rolls: [state - 1]. A farkle is worth 0."""
    best = np.where(members.wins, won, members.lifts * lifted)
    np.maximum.at(best, members.choice, by_option[members.option])
    return np.asarray(np.bincount(members.state_index, best * graph.chances), float)


@cache
def reach_chances(
    graph: TurnGraph, least: float = CUT_ERROR, *, forced: bool = False, most: int = MAX_TURN_STEPS
) -> NDArray[np.float64]:
    """List the chance that one turn, played for nothing else, gains each number of steps: [steps].

    The list ends with the first chance that is at most `least`, or one step past `most`.
    With `forced`, the turn starts in any state, and counts only for as long as it may not be banked.
    """
    members, goes_on = members_of(graph), ~(forced & graph.bank_mask)
    gains, columns = members.options[:, 0], members.options[:, 1] - 1
    reach = np.ones((most + 2, graph.size))  # [k, state - 1]: the chance of gaining k more steps, after a hold
    reach[0], chances = goes_on, [1.0]
    while chances[-1] > least and len(chances) < len(reach):
        needed = len(chances)
        lifted = reach[max(needed - graph.lift, 0), graph.after_lift - 1]
        by_state = _mean_of_best(graph, members, reach[np.maximum(needed - gains, 0), columns], lifted)
        chances.append(by_state.max() if forced else by_state[START])
        reach[needed] = by_state * goes_on
    return np.array(chances)


def turn_reach(graph: TurnGraph, chance: float = CUT_ERROR, *, forced: bool = False) -> Steps:
    """Find the least gain that one turn reaches with at most this chance, as `reach_chances` counts it."""
    return Steps(len(reach_chances(graph, chance, forced=forced)) - 1)


@cache
def least_risks(graph: TurnGraph) -> NDArray[np.float64]:
    """Find each state's least chance of a farkle before the mover may bank, wins or is lifted: [state - 1]."""
    if graph.below:  # with badges every hold may be banked, and a pass plays the other states at every total
        return np.zeros(graph.size)
    members, safe = members_of(graph), np.ones(graph.size)
    for _ in range(MAX_TURN_STEPS):
        rolling = _mean_of_best(graph, members, safe[members.options[:, 1] - 1], lifted=1.0, won=1.0)
        before, safe = safe, np.where(graph.bank_mask, 1, rolling)
        if (safe == before).all():
            break
    return 1 - safe


def overrun(graph: TurnGraph, chance: float = CUT_ERROR, *, forced: bool = False) -> Steps:
    """Give `turn_reach`, or refuse rules that put it too far. A pass covers that much more if no bank is ever sure."""
    if (steps := turn_reach(graph, chance, forced=forced)) <= MAX_TURN_STEPS:
        return steps
    problem = f"a single turn can too easily pass the limit of {MAX_TURN_STEPS * STEP:,} points"
    if graph.loaded:
        raise FarkleError(
            f"rules.dice_sets: these dice farkle so rarely that {problem};"
            " they need an ending with no final round, and no cap, instant win, piggyback or roll_hot_dice"
        )
    raise FarkleError(f"rules.scoring: {problem}; lower the points or make farkles likelier")


@cache
def lifts_followed(rules: Rules) -> int:
    """Count the layers after a turn's first that are worth reckoning with."""
    if not every_graph(rules)[0].lift:
        return 0
    likeliest = max(map(lift_chance, every_graph(rules)))
    if likeliest > 0.5:
        raise FarkleError("rules.secure_straight: farkles are so rare that straights never stop coming")
    return max(ceil(log(CHAIN_ERROR) / log(max(likeliest, CHAIN_ERROR))) - 1, 1)


@cache
def lift_chance(graph: TurnGraph) -> float:
    """Find the chance, for one who plays for nothing else, of the next layer before a farkle."""
    members, meets = members_of(graph), np.zeros(graph.size)
    for _ in range(200):
        meets = _mean_of_best(graph, members, meets[members.options[:, 1] - 1], lifted=1.0)
    return float(meets.max())


@cache
def forced_run(graph: TurnGraph) -> Steps:
    """Count the further totals that a pass covers for the states that may not be banked, such as forced hot dice."""
    return Steps(0) if all(graph.layers[0].bankable) else overrun(graph, forced=True)


def further_totals(rules: Rules) -> Steps:
    """Count the most totals that any pass of a game covers past the point where banks stop changing."""
    graphs = every_graph(rules)
    is_ever_unsure = rules.score_cap or any(graph.instant_win for graph in graphs)
    return max([*map(forced_run, graphs), *(overrun(graph) for graph in graphs if is_ever_unsure)])


def safe_lead(rules: Rules, players: int) -> Steps:
    """The lead in the final round beyond which a larger one is counted as no better.

    To matter, one turn must build that lead and another must wipe it out, so the error is at most
    the square of one turn's chance of scoring that much, for each opponent.
    """
    chance = sqrt(CUT_ERROR / (players - 1))
    return Steps(max(overrun(graph, chance) for graph in every_graph(rules)) + to_steps(rules.min_bank))
