"""Two players with badges and an immediate ending. A position is solved when it is first asked about."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from .badge_turn import BadgeTurn
from .badges import changes, read_badges
from .config import WIN, read_rules
from .rolls import STEP
from .scoring import subsets, without
from .table_top import as_table_top


class Move(NamedTuple):
    action: str  # "roll" or "bank" after a hold, "use" for the badge, or "farkle" for taking one
    faces: tuple  # ascending: those held, changed or rolled again
    dice: tuple  # the die that shows each


class BadgeGame:
    """`scores` and `uses` are pairs with the mover's first, `seat` is the mover's from 0, and a chance is the mover's.

    A player with a score above 0 is on the board. `dice` is whatever `as_table_top` reads.
    """

    def __init__(self, written):
        self.rules = rules = read_rules(written)
        if rules["ending"] != "immediate":
            raise ValueError("badges need an immediate ending")
        self.badges = read_badges(rules["badges"])
        self.all_uses = tuple(badge.uses for badge in self.badges)
        self.opening_scores = tuple(
            rules["target"] * badge.number // (100 * STEP) * STEP if badge.kind == "headstart" else 0
            for badge in self.badges
        )
        self._turns = [BadgeTurn(rules, seat, badge) for seat, badge in enumerate(self.badges)]
        self._starts = cache(self._solve_starts)
        self._chances = lru_cache(32)(self._solve_chances)

    def turn(self, scores, seat, uses, turn=0, dice=None):
        """The chance when the mover, with `turn` points in hand, is about to roll `dice`."""
        before = self._chances(tuple(scores), seat, tuple(uses)).before
        number = self._turns[seat].dice_numbers[as_table_top(self.rules, dice, seat).dice]
        return float(before[min(turn // STEP, len(before) - 1), number])

    def moves(self, scores, seat, uses, turn, roll, dice=None):
        """{Move: chance} for every legal move. Unlike `dice` are a tuple, in the order of the faces in `roll`."""
        scores, uses, own = tuple(scores), tuple(uses), self._turns[seat]
        if not isinstance(dice, tuple):
            dice = as_table_top(self.rules, len(roll), seat).dice
        shown = tuple(sorted(zip(dice, roll, strict=True)))
        banks, holds, moves = self._banks(scores, seat, uses), list(own.holds(shown)), {}
        for held, (choice, steps, _) in {part: hold for hold in holds for part in _held(shown, hold[0])}.items():
            plain, with_badge = own.by_banking(*banks, turn // STEP, steps)
            if plain >= 0:
                moves[_move("bank", held)] = float(plain)
            if choice.points == WIN:
                continue
            if with_badge >= 0:
                moves[_move("use", held)] = float(with_badge)
            moves[_move("roll", held)] = self.turn(scores, seat, uses, turn + choice.points, choice.then)
        if not holds:
            moves[Move("farkle", (), ())] = self._ended(scores, seat, uses)
        if uses[0]:
            after = self._chances(scores, seat, _one_fewer(uses)).after
            after = after[min(turn // STEP, len(after) - 1)]
            for part, throw in changes(own.badge, shown, bool(holds)).items():
                moves[_move("use", part)] = float(sum(chance * after[n] for n, chance in own.outcomes(*throw)))
        return moves

    def _ended(self, scores, seat, uses):
        """The chance of the seat that has just ended its turn."""
        if scores[0] >= self.rules["target"]:
            return 1.0
        if seat == 0:
            return 1 - self._starts(scores, uses)[1]
        return 1 - self._starts(scores[::-1], uses[::-1])[0]

    def _solve_starts(self, scores, uses):
        """Each seat's chance if it is the one to start a turn. Here the pairs are in the order of the seats."""
        first, second = self._player(scores, 0, uses), self._player(scores[::-1], 1, uses[::-1])
        all_dice = [own.dice_numbers[as_table_top(self.rules, None, own.seat).dice] for own in self._turns]

        @cache
        def starts(guess):
            """With a guess at the first seat's chance. A farkle is worth what the other then lacks of certainty."""
            seconds = second(1 - guess).before[0, all_dice[1]]
            return first(max(1 - seconds, 0)).before[0, all_dice[0]], seconds

        # The bracket ends just past 1 because rounding can put a sure win there.
        guess = brentq(lambda guess: starts(min(guess, 1))[0] - guess, 0, 1 + 1e-9, xtol=1e-13)
        return tuple(min(float(chance), 1.0) for chance in starts(min(guess, 1)))

    def _solve_chances(self, scores, seat, uses):
        farkle = self._ended(scores, seat, uses)
        return self._player(scores, seat, uses)(farkle)

    def _player(self, scores, seat, uses):
        """Make a function from what a farkle is worth to the `Chances` of the turn."""
        own, banks = self._turns[seat], self._banks(scores, seat, uses)
        changing = own.by_changing(self._chances(scores, seat, _one_fewer(uses))) if uses[0] else [0] * len(banks[0])
        return lambda farkle: own.play(*banks, changing, farkle)

    def _banks(self, scores, seat, uses):
        """The chance of banking each total, up to the first that wins: as things are, and with one use fewer."""
        score, other = scores
        least = max(STEP, self.rules["min_bank"], self.rules["opening"] if score == 0 else 0)
        most = max(least, self.rules["target"] - score)
        bank, after_use = np.full((2, most // STEP + 1), -1.0)
        for total in range(most, least - 1, -STEP):  # downwards, which keeps the recursion shallow
            bank[total // STEP] = self._ended((score + total, other), seat, uses)
            if uses[0]:
                after_use[total // STEP] = self._ended((score + total, other), seat, _one_fewer(uses))
        return bank, after_use


def _one_fewer(uses):
    return uses[0] - 1, uses[1]


def _move(action, part):
    return Move(action, *zip(*sorted((face, die) for die, face in part), strict=True))


def _held(roll, choice):
    """The parts of a roll that a choice may set aside. Two differ only in which of the same dice shows which face."""
    dice = tuple(die for die, _ in roll)
    taken = dice if len(choice.hold) == len(roll) else without(dice, choice.then.dice)
    parts = [part for part in subsets(roll) if tuple(die for die, _ in part) == taken]
    return [part for part in parts if tuple(sorted(face for _, face in part)) == choice.hold]
