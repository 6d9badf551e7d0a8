"""Estimate in milliseconds how a dice set would do, from the solved game of another: the *reference*.

A set is tried on a sample of the turns that the reference's player meets, with the reference's chances after each.
What it gains or loses in those turns, added up over a game, is to first order what it gains or loses in all.
A badge's scoring and a Warlord count in those turns. Other uses count only in the chances after them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.advice.moves import odds
from farkle.advice.successors import TurnSuccessors
from farkle.game.engine import Game, Roll
from farkle.game.turn_state import TurnState
from farkle.kernels.compile.instructions import instructions_of
from farkle.kernels.compile.native import NativePass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import (
    FACES,
    LIFTED,
    START,
    Choice,
    Die,
    Rules,
    TurnGraph,
    ending_of,
    face_of,
    newcomer,
    opening_seats,
    reachable,
    rolls_of,
    to_steps,
    turn_graph,
)
from farkle.kernels.game.explore import explore
from farkle.kernels.game.step import tries
from farkle.kernels.game.turn_graph import with_tries, within_a_turn
from farkle.kernels.turn import Chances, Integers, PassCall, bank_array
from farkle.kernels.turn.batch import stacked
from farkle.pipeline.store import StoredTable
from farkle.strategies.decide import decide, plan_turn
from farkle.strategies.optimal import Optimal

_TURNS_PLAYED = 500  # by both players together, to draw a sample from
_LANES = 8  # turns in a group
_LEAST_AT_STAKE = 1e-12  # of the chance of winning, in one turn
_SIDES = len(FACES) + 1  # of a die, in the table of all rolls: one more for being set aside


class Group(NamedTuple):
    """As many turns as a pass has lanes.

    The chances are the mover's, rescaled so that a farkle is worth 0 and a win still 1. The few digits of single
    precision are then spent on what the turn can change, even in a game that is all but won.
    """

    bank: Chances  # [lane, total, 1, 1]
    lifted: Chances
    limits: Integers  # [lane]
    weights: Chances  # [lane]: what a gain in that turn adds to the chance of winning the game


def turns_for_points(rules: Rules) -> list[Group]:
    """Make a first turn that is played for points, up to the target. It stands in where there is no reference yet."""
    points = np.linspace(0, 1, to_steps(rules.target) + 1)[:, None, None]
    bank = bank_array(points, to_steps(newcomer(rules).least_bank(rules)), 2 * len(points))
    lanes = np.repeat(bank[None], _LANES, axis=0)
    return [Group(lanes, np.zeros_like(lanes), np.full(_LANES, ending_of(rules).limit(0)), np.ones(_LANES))]


class Reference:
    """A solved game, with the turns that one seat's player meets in some games of perfect play."""

    def __init__(self, table: StoredTable, seat: int, beginners: list[int]) -> None:
        """`beginners` has the seats that take it in turns to begin those games."""
        self._table, rules, optimal, random = table, table.layout.rules, Optimal(table), Random(0)
        planned = cache(lambda start: plan_turn(optimal, start))
        states, turns, self._games = list[TurnState](), 0, 0
        while turns < _TURNS_PLAYED or self._games % len(beginners):
            begins = beginners[self._games % len(beginners)]
            game = Game(rules, opening_seats(rules, 2), rules.for_seat(begins).dice_set.full, mover=begins)
            while not game.winners and game.turns < _TURNS_PLAYED:
                if game.mover == seat and game.turn == 0 and not (game.roll or game.stays):
                    states.append(game.state)
                if game.roll:
                    start = game.state.with_mover_on(game.seats[game.mover])  # without the turn so far
                    game = game.after(decide(optimal, game, random.random, planned(start)))
                else:
                    game = game.after(Roll(game.dice_set.throw(game.hand, random)))
            turns, self._games = turns + game.turns, self._games + 1
        if not states:  # the other player won each game in its first turn
            states = [TurnState(rules, opening_seats(rules, 2), 0, rules.for_seat(seat).dice_set.full, mover=seat)]
        self._states = sorted(states, key=lambda state: state.scores)
        chance = cache(lambda state: odds(table, state)[0])
        # A turn matters to the result about in proportion to this, so it is drawn that much more often.
        self._outcome_variance = np.array([max(chance(state) * (1 - chance(state)), 1e-12) for state in self._states])

    def sample(self, groups: int) -> list[Group]:
        """Draw so many groups of turns, evenly spread over the scores."""
        running, size = self._outcome_variance.cumsum(), groups * _LANES
        drawn = running.searchsorted((np.arange(size) + 0.5) * running[-1] / size)
        weights, found = running[-1] / (self._games * size * self._outcome_variance[drawn]), []
        for group, its_weights in zip(drawn.reshape(groups, -1), weights.reshape(groups, -1), strict=True):
            singles = [TurnSuccessors.of(self._table, self._states[number], 0).values() for number in group]
            # Under badges there is a column for each way to bank, such as with a Warlord. The mover takes the best.
            turns = stacked([turn._replace(bank=turn.bank.max(axis=1, keepdims=True)) for turn in singles])
            farkled = turns.after_farkle[:, None, None, :1]
            at_stake = np.maximum(1 - farkled, _LEAST_AT_STAKE)
            bank, lifted = ((chances[:, :, -1:, :1] - farkled) / at_stake for chances in (turns.bank, turns.lifted))
            found.append(Group(bank, lifted, turns.limit, its_weights * at_stake.ravel()))
        return found


class _AnySet(NamedTuple):
    """The choices of a set whose dice all differ. Any set with as many jokers has these, with chances of its own."""

    graph: TurnGraph
    # For each roll of each state, in the order of the graph's choices: a flat index into [each die's side]
    sides: NDArray[np.int64]
    first_rolls: NDArray[np.int64]  # [choice]: the place of its first roll in `sides`
    with_tries: list[tuple[slice, int]]  # each state that has several tries and can fail: its choices, and how many

    def chances(self, dice: Sequence[Die]) -> Chances:
        """Give the chance of each of the graph's choices with these dice."""
        jokers_first = sorted(dice, key=lambda die: not die.joker)
        by_side = [np.array([sum(die.weights), *die.weights]) / sum(die.weights) for die in jokers_first]
        by_roll = reduce(lambda later, earlier: np.multiply.outer(earlier, later).ravel(), by_side[::-1])
        by_choice = np.add.reduceat(by_roll.take(self.sides), self.first_rolls)
        for choices, count in self.with_tries:
            by_choice[choices] = with_tries(by_choice[choices], count)
        return by_choice


@cache
def _any_set(rules: Rules, jokers: int) -> _AnySet:
    dice = tuple(Die(weights=(place + 1, *[1] * 5), joker=place < jokers) for place in range(rules.dice))
    rules = rules.model_copy(update={"dice_sets": (dice,)})
    graph, dice_set, first = turn_graph(rules), rules.dice_set, 0
    sides, choice_of_roll, retried = [], [], []
    # No side of these dice has a weight of 0, so the graph has every choice that was explored.
    for state, (choices, of_roll) in zip(graph.states, explore(within_a_turn(rules)).by_state, strict=True):
        by_die = (face_of(rolls_of(dice_set, state.hand).marks) - 1) % len(FACES) + 1  # a joker is side 1
        sides.append(by_die @ _SIDES ** (rules.dice - 1 - np.array(dice_set.kinds_in(state.hand))))
        choice_of_roll.append(first + of_roll)
        if (count := tries(rules, dice_set.size(state.hand))) > 1 and not choices[0]:
            retried.append((slice(first, first + len(choices)), count))
        first += len(choices)
    by_roll = np.concatenate(choice_of_roll)
    order = by_roll.argsort(kind="stable")
    return _AnySet(graph, np.concatenate(sides)[order], by_roll[order].searchsorted(np.arange(first)), retried)


@cache
def _with_usual_holds(graph: TurnGraph) -> TurnGraph:
    """Keep only the holds that score the most, and those that leave the most dice. That halves the work of a pass.

    The best hold is nearly always one of those, unless the turn has a limit or may have to go on against one's will.
    """
    if not graph.loaded or graph.has_limit or not all(graph.bankable):
        return graph
    dice_left = {state: graph.loaded.size(hand) for state, (hand, _) in enumerate(graph.states, 1)}

    def usual(choice: Choice) -> Choice:
        if not choice or any(onward >= LIFTED for _, onward in choice):
            return choice
        most_gain, most_dice = choice[-1][0], max(dice_left[onward] for _, onward in choice)
        return tuple((gain, onward) for gain, onward in choice if gain == most_gain or dice_left[onward] == most_dice)

    by_state = (tuple((usual(choice), ways) for choice, ways in choices) for choices in graph.by_state)
    return replace(graph, by_state=tuple(by_state))


def jokers_in(dice: Sequence[Die]) -> int:
    return sum(die.joker for die in dice)


def screen(rules: Rules, sample: list[Group], sets: Sequence[tuple[Die, ...]]) -> dict[tuple[Die, ...], float]:
    """Score each set on a sample, by one seat's rules. Two scores differ by about as much as the sets' chances.

    A sample of one group is played with the usual holds only, which matters less than which few turns were drawn.
    """
    scores = {}
    if not rules.badge.combinations:  # all such badges share their graphs
        rules = rules.model_copy(update={"badges": None})
    for jokers in set(map(jokers_in, sets)):
        any_set = _any_set(rules, jokers)
        graph = _with_usual_holds(any_set.graph) if len(sample) == 1 else any_set.graph
        spec = PassSpec(graph, seats=1, itemsize=4, lanes=_LANES, full=False, shortcuts=False)
        own_pass = NativePass(spec)  # not the shared one, since its chances are overwritten
        program, instructions = own_pass.program, instructions_of(graph)
        calls = []
        for bank, lifted, limits, weights in sample:
            top = bank.shape[1] - 1
            calls.append((PassCall(spec, top, bank, lifted, limits, reachable(graph, top)), weights))
        for dice in (dice for dice in sets if jokers_in(dice) == jokers):
            program.chances[:], program.chances_from_gain[:] = instructions.chances(any_set.chances(dice))
            scores[dice] = sum(float(call.run(0, own_pass).value[0, START, 0] @ weights) for call, weights in calls)
    return scores
