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
"""The two actions that keep no dice. To pass on an offer is to start afresh, and to pass on a farkle is to take it."""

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
    then: Then  # if it is "badge", the hold only has the dice that the use acts on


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
    """`owner` numbers the dice set. The roll is empty if the hand has yet to be rolled."""
    roll = tuple(sorted(roll))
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
    """The actions and observations of one game."""

    def __init__(self, rules: Rules, players: int) -> None:
        self._rules, self._players = rules, players
        self.actions = 2 * PUTS_BACK if rules.two_fives else PUTS_BACK
        self._spends = self.actions  # the bit that says to spend a use on the dice, where a badge has uses
        self._uses_from = _SEATS + _PER_SEAT * players  # where each seat's uses left are observed, likewise
        self._uses = [rules.for_seat(seat).badge.uses for seat in range(players)] if rules.most_uses else []
        self.actions += self._spends if self._uses else 0
        self.width = self._uses_from + len(self._uses) + bool(rules.rounds)  # no rules have both
        self._farkle_counts = rules.farkle_counts
        # Points have no limit in the game, but wrappers scale an observation by its bounds, so those must be near.
        best_hold = STEP * max(graph.largest_gain for graph in every_graph(rules))
        past_target = (_BEST_HOLDS_PAST_THE_TARGET + (rules.rounds or 0)) * best_hold  # rounds do not end at the target
        self._most_score = rules.capped(rules.target + past_target)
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
        low[self._uses_from :], high[self._uses_from :] = 0, self._rules.most_uses or 1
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
        if turn_rules.uses_left:
            choices |= self._choices_with_a_use(game)
        return choices

    def _choices_with_a_use(self, game: Game) -> dict[int, Choice]:
        """Give the actions that spend a use, and the one that takes a farkle in place of that."""
        roll, no_dice = tuple(sorted(game.roll)), Hold((), 0, game.dice, game.hand)
        slots = _slots(game.dice_set, list(map(kind_of, roll)))
        choices = {} if game.holds else {PASS: Choice(no_dice, "farkle")}
        for use in game.uses:
            choices[self._spends + _kept(use.dice, roll, slots)] = Choice(no_dice._replace(faces=use.dice), "badge")
        return choices

    def observation(self, game: Game, seat: int) -> Observation:
        """Describe a game with the seats in playing order from this one."""
        offered, hand = game.offer or (0, game.hand)
        book, owner = game.turn_rules.book, game.turn_rules.owner
        observation = _shown(book, self.width, owner, hand, game.roll, game.memory).observation.copy()
        numbers = [min(game.turn, self._most_total) / _THOUSAND, min(offered, self._most_total) / _THOUSAND]
        for place in range(seat, seat + self._players):
            place %= self._players
            score, farkles, on_board, _, _ = game.seats[place]
            to_target = min(score, self._most_score) / self._rules.target
            numbers += to_target, on_board, farkles / self._farkle_counts, place == game.mover, place == 0
        if self._uses:
            numbers += (self._uses[place] - game.seats[place].spent for place in (seat, 1 - seat))
        if self._rules.rounds:
            numbers.append(game.round / self._rules.rounds)
        observation[_TURN:] = numbers
        return observation
