"""A whole game: its positions, one turn from any of them, and its solution by repeating turns until nothing moves."""

from collections import defaultdict
from functools import partial
from itertools import product

import numpy as np

from .config import WIN, read_rules
from .endings import BeforeFinalRound, InFinalRound
from .final_round import FinalRound
from .horizon import reach
from .rolls import STEP, tabulate
from .seats import Seat, after_farkle, after_straight, banking, every_seat, secure_points
from .table_top import as_table_top, choices, may_bank
from .turn import best_play

SETTLED = 5e-12  # the largest change in a round that counts as none
HURRIED = 6  # rounds followed by a better guess; the rest are plain
PATIENCE = 20  # rounds without progress before a group is given up as flipping


class Game:
    """A position is a tuple of seats and its chances a tuple of floats, both with the mover first.

    `values(position)` gives start-of-turn chances before the final round; it is not called during it. `to_move` counts
    the seats that still have their last turn, the mover included. Left out, it is read from the position: the first
    other seat at or above the target began the round. Under equal turns or with unlike dice a position ends with
    the mover's seat, from 0. `dice` is whatever `as_table_top` reads.
    """

    ENDINGS = ("immediate", "final-round", "equal-turns", "exact-target")

    def __init__(self, written, players):
        rules = read_rules(written)
        if rules["ending"] not in self.ENDINGS:
            raise ValueError(f"{type(self).__name__} does not know the ending {rules['ending']}")
        if rules["piggyback"]:
            raise ValueError("piggybacking needs PiggybackGame")
        if rules["badges"] != "none/none":
            raise ValueError("badges need BadgeGame")
        self.rules, self.players = rules, players
        self.flipping = {}
        self._numbers, self._rolls = zip(
            *(tabulate(rules, seat) for seat in range(len(rules["dice_sets"]))), strict=True
        )
        self._reach = list(map(reach, self._rolls))
        self._seat_matters = rules["ending"] == "equal-turns" or len(self._rolls) > 1
        self._secure_points = secure_points(rules)
        self._final_rounds = [FinalRound(rules, partial(self._last_turn, place)) for place in range(len(self._rolls))]

    def _last_turn(self, place, seat, ending):
        return self._play(seat, ending, place=place)[0]

    def _place(self, position):
        return position[-1] if self._seat_matters else None

    def positions(self):
        """Every start of a turn before the final round: all combinations of `every_seat`, reachable or not."""
        movers = [range(self.players)] if self._seat_matters else []
        return list(product(*[every_seat(self.rules)] * self.players, *movers))

    def turn(self, position, values, turn=0, dice=None, to_move=None):
        """The chances when the mover, with `turn` points in hand, is about to roll `dice`."""
        mover, ending = self._situation(position, values, to_move)
        return ending.per_seat(self._play(mover, ending, turn, dice, self._place(position))[0])

    def moves(self, position, values, turn, roll, to_move=None, dice=None):
        """{(faces kept, "roll" or "bank"): chances} for every legal move. A hold that ends the game is a "bank".

        The mover's dice must be all alike. `dice` is needed only where the turn remembers something.
        """
        mover, ending = self._situation(position, values, to_move)
        moves, place = {}, self._place(position) or 0
        top = as_table_top(self.rules, dice or len(roll), place)
        for hold, points, secured, left in choices(self.rules, top, roll, place):
            seat = after_straight(self.rules, mover, points) if secured else mover
            total = turn if secured else turn + points
            exact = self.rules["ending"] == "exact-target"
            if exact and points != WIN and seat.score + total > self.rules["target"]:
                continue
            if points == WIN or self._has_won(seat) or (exact and seat.score + total == self.rules["target"]):
                moves[hold, "bank"] = (1.0,) + (0.0,) * (self.players - 1)
                continue
            scores, allowed = banking(self.rules, seat, np.array([total]), ending.lead)
            if allowed[0] and may_bank(self.rules, left):
                moves[hold, "bank"] = ending.per_seat(ending.banked(scores)[0])
            moves[hold, "roll"] = ending.per_seat(self._play(seat, ending, total, left, place)[0])
        return moves

    def solve(self, rounds=1000):
        """{position: chances}, replaying each group of positions at most `rounds` times.

        Afterwards `flipping` maps each position that did not settle to its last change. Such a position holds
        whichever value came last, and those that lead to it inherit a share of the doubt.
        """
        table = dict.fromkeys(self.positions(), (1 / self.players,) * self.players)
        self.flipping = {}
        for group in self._groups():
            largest = []
            for done in range(1, rounds + 1):
                changes, farkles = {}, {}
                for position in group:
                    mover, ending = self._situation(position, table.__getitem__, None)
                    chances, risk = self._play(mover, ending, place=self._place(position))
                    farkles[position] = risk, ending, ending.ended(after_farkle(self.rules, mover))
                    changes[position] = float(np.abs(chances - table[position]).max())
                    table[position] = ending.per_seat(chances)
                largest.append(max(changes.values()))
                stuck = len(largest) > PATIENCE and min(largest[-PATIENCE:]) > 0.99 * min(largest[:-PATIENCE])
                if largest[-1] <= SETTLED or stuck:
                    break
                if done <= HURRIED and done < rounds:
                    self._hurry(table, farkles)
            self.flipping |= {position: change for position, change in changes.items() if change > SETTLED}
        return table

    def _hurry(self, table, farkles):
        """Improve the next guess: with the choices left alone, pass on what has changed in the value of each farkle.

        This saves rounds and cannot bias the answer, which only counts as settled once whole turns leave it as it is.
        """
        for _ in range(50):
            largest = 0
            for position, (risk, ending, before) in farkles.items():
                now = ending.ended(after_farkle(self.rules, position[0]))
                changes = [risk * (new - old) for new, old in zip(now, before, strict=True)]
                table[position] = tuple(max(old + by, 0.0) for old, by in zip(table[position], changes, strict=True))
                farkles[position] = risk, ending, now
                largest = max(largest, *changes)
            if largest < SETTLED / 10:
                return

    def _groups(self):
        """The positions in groups, such that play leads only within a group or to an earlier one."""
        groups = defaultdict(list)
        for position in self.positions():
            seats = position[: self.players]
            if self.rules["penalty"]:  # nobody leaves the board
                groups[sum(seat.on_board for seat in seats)].append(position)
            else:  # scores never fall, and a farkle only passes the dice on
                rotations = [seats[i:] + seats[:i] for i in range(self.players)]
                groups[sum(seat.score for seat in seats), min(rotations)].append(position)
        return [sorted(groups[key], key=_progress, reverse=True) for key in sorted(groups, reverse=True)]

    def _situation(self, position, values, to_move):
        place = self._place(position)
        final_round = self._final_rounds[((place or 0) + 1) % len(self._rolls)]  # with the next player's dice
        mover, *others = seats = [Seat(*seat) for seat in (position if place is None else position[:-1])]
        if len(seats) != self.players:
            raise ValueError(f"expected {self.players} seats, not {len(seats)}")
        reached = [i for i, seat in enumerate(others, 1) if seat.score >= self.rules["target"]]
        if not reached and to_move is None:
            return mover, BeforeFinalRound(self.rules, final_round, tuple(others), values, place)
        if self.rules["ending"] in ("immediate", "exact-target"):
            raise ValueError("the game is over, for these rules have no final round")
        # Whoever began the round has no further turn in which to lose points, so that seat is still at the target.
        if not reached or to_move not in (None, reached[0]):
            raise ValueError("the final round must have been begun by the first other seat at or above the target")
        to_move = self.players - place if self.rules["ending"] == "equal-turns" else reached[0]
        waiting, finished = seats[1:to_move], seats[to_move:]
        return mover, InFinalRound(final_round, tuple(waiting), [seat.score for seat in finished])

    def _has_won(self, seat):
        return self.rules["ending"] == "immediate" and seat.score >= self.rules["target"]

    def _play(self, mover, ending, turn=0, dice=None, place=None):
        """Price every way for the turn to end and choose among them: the chances, and the risk of a plain farkle."""
        own = (place or 0) % len(self._rolls)
        rolls, its_reach = self._rolls[own], self._reach[own]
        layers, steps = its_reach.shape
        totals = turn + STEP * np.arange(steps)
        seats = [mover] + [after_straight(self.rules, mover, k * self._secure_points) for k in range(1, layers)]
        won = np.array([self._has_won(seat) for seat in seats])
        farkle = np.array([ending.ended(after_farkle(self.rules, seat)) for seat in seats])
        scores, allowed = map(np.array, zip(*(banking(self.rules, s, totals, ending.lead) for s in seats), strict=True))
        allowed[0, 0] = False  # the roll comes first
        # One more column is 1 for a farkle with no new straight and 0 for all else, so its mean is that risk.
        farkle = np.column_stack([farkle, np.arange(layers) == 0])
        bank = np.zeros((*scores.shape, farkle.shape[1]))
        bank[allowed, :-1] = ending.banked(scores[allowed])
        first_top = self._numbers[own][as_table_top(self.rules, dice, own)]
        to_hit = (
            (self.rules["target"] - mover.score - turn) // STEP if self.rules["ending"] == "exact-target" else 10**6
        )
        mean = best_play(rolls, its_reach, first_top, farkle, bank, allowed, won, to_hit)
        return mean[:-1], float(mean[-1])


def _progress(position):
    seats = [seat for seat in position if isinstance(seat, Seat)]
    return sum(seat.score for seat in seats), sum(seat.farkles for seat in seats)
