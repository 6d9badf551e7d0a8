"""Number a game's moves as actions, and write its state as a row of numbers. docs/learning.md has both layouts.

Each die of the mover's set has a *slot*. The slots go by kind of die, and within a kind the dice in play come first,
by ascending face. With fair dice, the slots are simply the sorted roll.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.game.engine import Faces, Game
from farkle.game.turn_rules import Rulebook, Then
from farkle.kernels.game import (
    FACES,
    JOKER,
    MAX_DICE,
    PUT_BACK,
    STEP,
    DiceSet,
    Hold,
    Memory,
    Rules,
    every_graph,
    face_of,
    kind_of,
)

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]

BANK = 1 << MAX_DICE
"""The bit of an action that says to bank. The bits below it say which slots' dice to keep."""
PUTS_BACK = 2 * BANK
"""The bit that says that one more 5 scores and is rolled again, under `two_fives`."""
PASS, TAKE_OFFER = 0, BANK
"""The two actions that keep no dice. To pass on an offer is to start afresh."""

_THOUSAND = 1000  # points in a turn are given in thousands, which keeps them near 1
_BEST_HOLDS_PAST_THE_TARGET = 6  # a higher score is observed as this one
_ROLLS_KEPT = 20_000

# Where each part of an observation starts
_IN_PLAY = 0
_FACES = _IN_PLAY + MAX_DICE
_HELD_SET = _FACES + MAX_DICE * JOKER
_OWED = _HELD_SET + len(FACES)
_TURN = _OWED + 1  # then the offer's total, and the seats
_SEATS = _TURN + 2
_PER_SEAT = 5


class Choice(NamedTuple):
    """What one legal action does."""

    hold: Hold  # in a reply to an offer it has no faces, and gives the total and the dice to start from
    then: Then


class _Shown(NamedTuple):
    """What depends only on the dice and on what the turn remembers."""

    observation: Observation  # with the rest left at 0
    actions: dict[Faces, dict[Then, tuple[int, Choice]]]  # by the dice of a hold


def _slots(dice_set: DiceSet, kinds: list[int]) -> list[int]:
    """Give the slots of some dice, from their kinds in ascending order."""
    first_of_kind = dice_set.kinds_in(dice_set.full).index
    return [first_of_kind(kind) + kinds[:place].count(kind) for place, kind in enumerate(kinds)]


def _kept(faces: Faces, roll: Faces, slots: list[int]) -> int:
    """Give the bits of a hold. Of dice that are alike, it keeps those in the first slots."""
    action, left = 0, list(zip(roll, slots, strict=True))
    for mark in faces:
        if face_of(mark) == PUT_BACK:
            action += PUTS_BACK
            continue
        die = next(die for die in left if die[0] == mark)
        left.remove(die)
        action += 1 << die[1]
    return action


@lru_cache(_ROLLS_KEPT)
def _shown(book: Rulebook, width: int, owner: int, hand: int, roll: Faces, memory: Memory) -> _Shown:
    """`owner` numbers the dice set. The roll is sorted, or empty if the hand has yet to be rolled."""
    dice_set, observation = book.dice_sets[owner], np.zeros(width, np.float32)
    slots = _slots(dice_set, list(map(kind_of, roll)) or list(dice_set.kinds_in(hand)))
    observation[_IN_PLAY:][slots] = 1
    for slot, mark in zip(slots, roll, strict=False):
        observation[_FACES + JOKER * slot + face_of(mark) - 1] = 1
    for face in memory.held_set:
        observation[_HELD_SET + face - 1] += 1
    observation[_OWED] = memory.owed / _THOUSAND
    actions: dict[Faces, dict[Then, tuple[int, Choice]]] = {}
    for hold in book.roll(owner, roll, memory)[1] if roll else ():
        kept = _kept(hold.faces, roll, slots)
        actions[hold.faces] = {"roll": (kept, Choice(hold, "roll")), "bank": (kept + BANK, Choice(hold, "bank"))}
    return _Shown(observation, actions)


class Encoding:
    """The actions and observations of one game. Its rolls must be sorted."""

    def __init__(self, rules: Rules, players: int) -> None:
        self._rules, self._players = rules, players
        self.actions = 2 * PUTS_BACK if rules.two_fives else PUTS_BACK
        self.width = _SEATS + _PER_SEAT * players
        self._farkle_counts = rules.farkle_counts
        # Points have no limit in the game, but wrappers scale an observation by its bounds, so those must be near.
        best_hold = STEP * max(graph.largest_gain for graph in every_graph(rules))
        self._most_score = rules.capped(rules.target + _BEST_HOLDS_PAST_THE_TARGET * best_hold)
        self._most_total = self._most_score - rules.lowest_score

    def bounds(self) -> tuple[Observation, Observation]:
        """Give the least and the most that each number of an observation can be."""
        low, high = np.zeros(self.width, np.float32), np.ones(self.width, np.float32)
        high[_HELD_SET:_OWED] = MAX_DICE
        if self._rules.confirm:
            high[_OWED] = max(self._rules.confirm.points / _THOUSAND, 1)
        high[_TURN:_SEATS] = self._most_total / _THOUSAND
        high[_SEATS::_PER_SEAT] = self._most_score / self._rules.target
        low[_SEATS::_PER_SEAT] = self._rules.lowest_score / self._rules.target
        return low, high

    def choices(self, game: Game) -> dict[int, Choice]:
        """Give the mover's legal actions."""
        if offer := game.offer:
            afresh = Hold((), 0, game.dice, game.hand)
            taken = Hold((), offer.total, game.dice_set.size(offer.hand), offer.hand)
            return {PASS: Choice(afresh, "roll"), TAKE_OFFER: Choice(taken, "roll")}
        turn, turn_rules, choices = game.turn, game.turn_rules, {}
        actions = _shown(turn_rules.book, self.width, turn_rules.owner, game.hand, game.roll, game.memory).actions
        for hold in game.holds:
            of_hold = actions[hold.faces]
            for then in turn_rules.ways_on(turn, hold):
                action, choice = of_hold[then]
                choices[action] = choice
        return choices

    def observation(self, game: Game, seat: int) -> Observation:
        """Describe a game with the seats in playing order from this one."""
        offered, hand = game.offer or (0, game.hand)
        book, owner = game.turn_rules.book, game.turn_rules.owner
        observation = _shown(book, self.width, owner, hand, game.roll, game.memory).observation.copy()
        numbers = [min(game.turn, self._most_total) / _THOUSAND, min(offered, self._most_total) / _THOUSAND]
        for place in range(seat, seat + self._players):
            place %= self._players
            score, farkles, on_board, _ = game.seats[place]
            to_target = min(score, self._most_score) / self._rules.target
            numbers += to_target, on_board, farkles / self._farkle_counts, place == game.mover, place == 0
        observation[_TURN:] = numbers
        return observation
