"""Estimate in milliseconds how a dice set would do, from the solved game of another: the *reference*.

A set is tried on a sample of the turns that the reference's player meets, with the reference's chances after each.
What it gains or loses in those turns, added up over a game, is to first order what it gains or loses in all.
"""

from collections.abc import Sequence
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
from farkle.kernels.compile.native import NativePass, native_lanes
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import (
    FACES,
    START,
    Die,
    Explorer,
    Rules,
    Situation,
    TurnGraph,
    ending_of,
    face_of,
    newcomer,
    opening_seats,
    rolls_of,
    to_steps,
    turn_graph,
)
from farkle.kernels.turn import Chances, Integers, PassCall, bank_array, first_totals
from farkle.pipeline.store import StoredTable
from farkle.strategies.decide import decide
from farkle.strategies.optimal import Optimal

_TURNS_PLAYED = 500  # by both players together, to draw a sample from
_LANES = native_lanes(8, is_small=False)
_SIDES = len(FACES) + 1  # of a die, in the table of all rolls: one more for being set aside


class Turns(NamedTuple):
    """As many turns as a pass has lanes. The chances are the mover's."""

    bank: Chances  # [lane, total, 1, 1]
    lifted: Chances
    after_farkle: Chances  # [lane]
    limits: Integers  # [lane]
    weights: Chances  # [lane]: what a gain in that turn adds to the chance of winning the game


def turns_for_points(rules: Rules) -> list[Turns]:
    """Make a first turn that is played for points, up to the target. It stands in where there is no reference yet."""
    points = np.linspace(0, 1, to_steps(rules.target) + 1)[:, None, None]
    bank = bank_array(points, 0, to_steps(newcomer(rules).least_bank(rules)), len(points), 2 * len(points))
    lanes = np.repeat(bank[None], _LANES, axis=0)
    return [
        Turns(
            lanes, np.zeros_like(lanes), np.zeros(_LANES), np.full(_LANES, ending_of(rules).limit(0)), np.ones(_LANES)
        )
    ]


class _Remembering(Optimal):
    """Works out each turn's plan once, however many rolls and games come to it."""

    def __init__(self, table: StoredTable) -> None:
        super().__init__(table)
        self._plans = cache(super().plan)

    def plan(self, situation: Situation) -> Plan:
        return self._plans(situation.with_mover_on(situation.seats[0]))


class Reference:
    """A solved game, with the turns that the first dice set's player meets in some games of perfect play."""

    def __init__(self, table: StoredTable) -> None:
        self._table, rules, optimal, random = table, table.layout.rules, _Remembering(table), Random(0)
        states, turns, self._games = list[TurnState](), 0, 0
        while turns < _TURNS_PLAYED or self._games % 2:
            begins = 0 if ending_of(rules).equal_turns else self._games % 2
            game = Game(rules, opening_seats(rules, 2), rules.for_seat(begins).dice_set.full, mover=begins)
            while not game.winners and game.turns < _TURNS_PLAYED:
                if game.mover == 0 and game.turn == 0 and not game.roll:
                    states.append(game.state)
                roll = None if game.roll else Roll(game.dice_set.throw(game.hand, random))
                game = game.after(roll or decide(optimal, game, random.random))
            turns, self._games = turns + game.turns, self._games + 1
        self._states = sorted(states, key=lambda state: state.scores)
        chance = cache(lambda state: odds(table, state)[0])
        # A turn matters to the result about in proportion to this, so it is drawn that much more often.
        self._outcome_variance = np.array([max(chance(state) * (1 - chance(state)), 1e-12) for state in self._states])

    def sample(self, groups: int) -> list[Turns]:
        """Draw so many groups of turns, evenly spread over the scores."""
        running, size = self._outcome_variance.cumsum(), groups * _LANES
        drawn = running.searchsorted((np.arange(size) + 0.5) * running[-1] / size)
        weights, found = running[-1] / (self._games * size * self._outcome_variance[drawn]), []
        for group, its_weights in zip(drawn.reshape(groups, -1), weights.reshape(groups, -1), strict=True):
            values = [TurnSuccessors.of(self._table, self._states[number], 0).values() for number in group]
            totals = max(len(turn.bank) for turn in values)
            bank = np.array([first_totals(turn.bank, totals)[:, -1:, :1] for turn in values])
            lifted = np.array([first_totals(turn.lifted, totals)[..., :1] for turn in values])
            farkled, limits = (
                np.array([turn.after_farkle[0] for turn in values]),
                np.array([turn.limit for turn in values]),
            )
            found.append(Turns(bank, lifted, farkled, limits, its_weights))
        return found


class _AnySet(NamedTuple):
    """The choices of a set whose dice all differ. Any set with as many jokers has these, with chances of its own."""

    graph: TurnGraph
    # For each roll of each state in turn:
    sides: NDArray[np.int64]  # a flat index into [each die's side]
    choices: NDArray[np.int64]


@cache
def _any_set(rules: Rules, jokers: int) -> _AnySet:
    dice = tuple(Die(weights=(place + 1, *[1] * 5), joker=place < jokers) for place in range(rules.dice))
    rules = rules.model_copy(update={"dice_sets": (dice,)})
    graph, dice_set, explorer, first = turn_graph(rules), rules.dice_set, Explorer(rules), 0
    sides, choice_of_roll = [], []
    for state, weighed in zip(graph.states, graph.by_state, strict=True):
        rolls, numbers = rolls_of(dice_set, state.hand), {choice: n for n, (choice, _) in enumerate(weighed, first)}
        choices, places = explorer.choices(state, rolls)
        by_die = (face_of(rolls.marks) - 1) % len(FACES) + 1  # a joker is side 1
        sides.append(by_die @ _SIDES ** (rules.dice - 1 - np.array(dice_set.kinds_in(state.hand))))
        choice_of_roll.append(np.array([numbers[choice] for choice in choices])[places])
        first += len(numbers)
    return _AnySet(graph, np.concatenate(sides), np.concatenate(choice_of_roll))


def screen(rules: Rules, sample: list[Turns], sets: Sequence[tuple[Die, ...]]) -> dict[tuple[Die, ...], float]:
    """Score each set on a sample. The difference of two scores estimates that of the sets' chances of winning."""
    scores = {}
    for jokers in {sum(die.joker for die in dice) for dice in sets}:
        graph, sides, choice_of_roll = _any_set(rules, jokers)
        spec = PassSpec(graph, seats=1, itemsize=8, lanes=_LANES, full=False, shortcuts=False)
        own_pass = NativePass(spec)  # not the shared one, since its chances are overwritten
        calls = [PassCall(spec, turns.bank.shape[1] - 1, turns.bank, turns.lifted, turns.limits) for turns in sample]
        # These chances give a last die one try, whatever the rules. That is near enough to screen by.
        for dice in (dice for dice in sets if sum(die.joker for die in dice) == jokers):
            jokers_first = sorted(dice, key=lambda die: not die.joker)
            by_side = [np.array([sum(die.weights), *die.weights]) / sum(die.weights) for die in jokers_first]
            by_choice = np.bincount(choice_of_roll, reduce(np.multiply.outer, by_side).ravel()[sides]).astype(float)
            own_pass.program.chances[:], own_pass.program.chances_from_gain[:] = instructions_of(graph).chances(
                by_choice
            )
            scores[dice] = sum(
                float(call.run(turns.after_farkle, own_pass).value[0, START, 0] @ turns.weights)
                for call, turns in zip(calls, sample, strict=True)
            )
    return scores
