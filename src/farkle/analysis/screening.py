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
    FULL,
    Die,
    Hands,
    Rules,
    Situation,
    choices_of_rolls,
    ending_of,
    face_of,
    hands_of,
    newcomer,
    opening_seats,
    rolls_of,
    to_steps,
)
from farkle.kernels.turn import Chances, bank_array, rows_from
from farkle.kernels.turn.plain import PassInputs
from farkle.pipeline.store import StoredTable
from farkle.strategies.decide import decide
from farkle.strategies.optimal import Optimal

_TURNS_PLAYED = 500  # by both players together, to draw a sample from
_LANES = native_lanes(8, loaded_dice=True)
_SIDES = len(FACES) + 1  # of a die, in the table of all rolls: one more for being set aside


class Turns(NamedTuple):
    """As many turns as a pass has lanes. The chances are the mover's."""

    bank: Chances  # [total, 1, lane]
    secured: Chances
    after_farkle: Chances  # [lane]
    weights: Chances  # [lane]: what a gain in that turn adds to the chance of winning the game


def turns_for_points(rules: Rules) -> list[Turns]:
    """Make a first turn that is played for points, up to the target. It stands in where there is no reference yet."""
    points = np.linspace(0, 1, to_steps(rules.target) + 1)[:, None]
    bank = bank_array(points, 0, to_steps(newcomer(rules).least_bank(rules)), len(points), 2 * len(points))
    lanes = np.repeat(bank[..., None], _LANES, axis=-1)
    return [Turns(lanes, np.zeros_like(lanes), np.zeros(_LANES), np.ones(_LANES))]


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
        self._doubts = np.array([max(chance(state) * (1 - chance(state)), 1e-12) for state in self._states])

    def sample(self, groups: int) -> list[Turns]:
        """Draw so many groups of turns, evenly spread over the scores."""
        running, size = self._doubts.cumsum(), groups * _LANES
        drawn = running.searchsorted((np.arange(size) + 0.5) * running[-1] / size)
        weights, found = running[-1] / (self._games * size * self._doubts[drawn]), []
        for group, its_weights in zip(drawn.reshape(groups, -1), weights.reshape(groups, -1), strict=True):
            values = [TurnSuccessors.of(self._table, self._states[number], 0).values() for number in group]
            totals = max(len(turn.bank) for turn in values)
            bank = np.stack([rows_from(turn.bank, 0, totals)[:, :1] for turn in values], axis=-1)
            secured = np.stack([rows_from(turn.secured, 0, totals)[:, :1] for turn in values], axis=-1)
            found.append(Turns(bank, secured, np.array([turn.after_farkle[0] for turn in values]), its_weights))
        return found


class _AnySet(NamedTuple):
    """The choices of a set whose dice all differ. Any set with as many jokers has these, with chances of its own."""

    hands: Hands
    choice_of_roll: NDArray[np.int64]  # [each die's side], flattened, without the entry that has no dice


@cache
def _any_set(rules: Rules, jokers: int) -> _AnySet:
    dice = tuple(Die(weights=(place + 1, *[1] * 5), joker=place < jokers) for place in range(rules.dice))
    rules = rules.model_copy(update={"dice_sets": (dice,)})
    hands, dice_set, first = hands_of(rules), rules.dice_set, 0
    choice_of_roll = np.zeros(_SIDES**rules.dice, np.int64)
    for hand in hands.every:
        rolls, numbers = (
            rolls_of(dice_set, hand),
            {choice: n for n, (choice, _) in enumerate(hands.choices(hand), first)},
        )
        choices, places = choices_of_rolls(rules, hand, rolls)
        sides = (face_of(rolls.marks) - 1) % len(FACES) + 1  # a joker is side 1
        flat = sides @ _SIDES ** (rules.dice - 1 - np.array(dice_set.kinds_in(hand)))
        choice_of_roll[flat] = np.array([numbers[choice] for choice in choices])[places]
        first += len(numbers)
    return _AnySet(hands, choice_of_roll[1:])


def screen(rules: Rules, sample: list[Turns], sets: Sequence[tuple[Die, ...]]) -> dict[tuple[Die, ...], float]:
    """Score each set on a sample. The difference of two scores estimates that of the sets' chances of winning."""
    scores = {}
    for jokers in {sum(die.joker for die in dice) for dice in sets}:
        hands, choice_of_roll = _any_set(rules, jokers)
        spec = PassSpec(hands, seats=1, itemsize=8, lanes=_LANES, full=False, shortcuts=False)
        own_pass = NativePass(spec)  # not the shared one, since its chances are overwritten
        inputs = [
            PassInputs(spec, len(turns.bank) - 1, turns.bank, turns.secured, turns.after_farkle) for turns in sample
        ]
        for dice in (dice for dice in sets if sum(die.joker for die in dice) == jokers):
            jokers_first = sorted(dice, key=lambda die: not die.joker)
            by_side = [np.array([sum(die.weights), *die.weights]) / sum(die.weights) for die in jokers_first]
            by_choice = np.bincount(choice_of_roll, reduce(np.multiply.outer, by_side).ravel()[1:]).astype(float)
            own_pass.program.chances[:], own_pass.program.chances_from_gain[:] = instructions_of(hands).chances(
                by_choice
            )
            played = (each.run(own_pass)[0, FULL, 0] for each in inputs)
            scores[dice] = float(sum(own @ turns.weights for own, turns in zip(played, sample, strict=True)))
    return scores
