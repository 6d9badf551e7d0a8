"""Extend a turn's graph with the uses of a badge, as further layers of states.

Each count of uses left has a layer with the ordinary states, and spending a use is an option into the layers below.
Between two such layers lie the *midway* states, in which a use has been spent and its effect is still to come:

    some dice are about to be rolled again    one state for the dice that stay and those that are rolled
    the turn is about to be banked            one state, whose roll would be a sure farkle

A farkle that could be rolled again also has an option that takes it: a state whose roll is a sure farkle.
An option to a state that rolls again, or that takes a farkle, gains nothing and always leads to a lower number.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations
from math import comb, prod

from farkle.kernels.game.dice import FACES, face_of
from farkle.kernels.game.explore import WON, Choice, Option, State, explore
from farkle.kernels.game.points import STEP
from farkle.kernels.game.rolls import rolls_of
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.turn_graph import TurnGraph, turn_graph, within_a_turn
from farkle.kernels.game.uses import Use, uses_on

MAX_REROLLS = 1_500
"""The most ways to keep some dice and roll others again that are told apart. Gold Fortune has 756 with alike dice."""

Roll = tuple[int, ...]  # marks, ascending
Weighed = tuple[tuple[Choice, float], ...]

_WINS: Choice = ((0, WON),)
_SURE_FARKLE: Weighed = (((), 1.0),)


def _most_told_apart(rules: Rules) -> int:
    """Count the dice in the largest rolls whose rerolls are within the limit, together with all smaller rolls'."""
    dice, ways = rules.dice_set, 0
    for kinds in map(dice.kinds_in, range(1, dice.full + 1)):
        for again in {some for count in range(1, rules.badge.most_dice + 1) for some in combinations(kinds, count)}:
            ways += prod(comb(len(FACES) + alike - 1, alike) for alike in (Counter(kinds) - Counter(again)).values())
        if ways > MAX_REROLLS:
            return len(kinds) - 1
    return rules.dice


@cache
def rerolls_are_estimated(rules: Rules) -> bool:
    """Say whether a seat has too many ways to roll dice again, so that larger rolls go by their faces alone."""
    return any(_most_told_apart(own) < rules.dice for own in rules.by_seat)


def _weighed(rolls: Iterable[tuple[Choice, float]]) -> Weighed:
    """Add up the weights of the rolls that have one choice. A farkle and an instant win come first."""
    ways = defaultdict[Choice, float](float)
    for choice, weight in rolls:
        ways[choice] += weight
    return tuple(
        sorted((pair for pair in ways.items() if pair[1]), key=lambda pair: (pair[0] not in ((), _WINS), pair))
    )


class UseLayers:
    """The graphs of one seat's turns, by the uses left. Each graph's states are the first of the next one's."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._dice, self._plain = rules, rules.dice_set, turn_graph(rules)
        self._most_told_apart = _most_told_apart(rules)
        self._rolls: list[list[tuple[Roll, float]]] = []  # [hand - 1]; with badges a turn remembers nothing else
        self._plain_choices: dict[Roll, Choice] = {}
        for hand, (choices, of_roll) in enumerate(explore(within_a_turn(rules)).by_state, 1):
            marks, ways = rolls_of(self._dice, hand)
            marks.sort(axis=1)
            self._rolls.append(list(zip(map(tuple, marks.tolist()), ways.tolist(), strict=True)))
            self._plain_choices |= {roll: choices[n] for (roll, _), n in zip(self._rolls[-1], of_roll, strict=True)}
        self._choice, self._spending = cache(self._choice_of), cache(self._options_of_uses)
        self._likeliest: dict[Roll, Roll] = {}  # by the faces, or by itself if rolls do not go by their faces
        self._midway = self._find_midway()
        self._midway_numbers = {key: number for number, key in enumerate(self._midway, 2)}
        self.graphs = [self._plain]
        self._firsts = [0]  # [uses]: how many states come before that layer's ordinary ones
        for uses in range(1, rules.badge.uses + 1):
            self.graphs.append(self._with_ordinary_layer(self._with_midway_layer(uses - 1), uses))

    def _richest(self, dice: Roll) -> int:
        """Give the points of the richest hold among some dice; 0 if there is none."""
        choice = self._plain_choices.get(dice)
        return STEP * choice[-1][0] if choice else 0

    def _uses_on(self, roll: Roll) -> list[Use]:
        """List a roll's uses. Of those that bank, only the one with the richest hold can be the best."""
        return uses_on(self._rules, roll, [((), self._richest(roll))] if self._plain_choices[roll] else [])

    def _seen(self, roll: Roll) -> Roll:
        """Give what tells a roll's rerolls from those of other rolls: its marks, or just its faces."""
        return roll if len(roll) <= self._most_told_apart else tuple(sorted(map(face_of, roll)))

    def _key(self, use: Use) -> tuple[Roll, object]:
        if len(use.showing) + len(use.again) <= self._most_told_apart:
            return use.showing, use.again
        return tuple(sorted(map(face_of, use.showing))), len(use.again)

    def _find_midway(self) -> dict[tuple[Roll, object], Use]:
        """Find a use for each midway state.

        Where rolls go by their faces, the likeliest roll of the likeliest hand stands for all.
        """
        midway: dict[tuple[Roll, object], Use] = {}
        if self._rules.badge.effect == "change":
            return midway
        plain = self._plain
        leaving = [0.0] * (plain.size + 1)  # [hand]: the weight of the first rolls whose richest hold leaves it
        for choice, ways in plain.choices(plain.size):
            if choice and choice != _WINS:
                leaving[choice[-1][1]] += ways
        chances = {
            roll: (ways > 0, leaving[hand], ways) for hand, rolls in enumerate(self._rolls, 1) for roll, ways in rolls
        }
        for roll in sorted(chances, key=chances.__getitem__, reverse=True):
            self._likeliest.setdefault(self._seen(roll), roll)
        found = [(roll, use) for roll in self._likeliest.values() for use in self._uses_on(roll)]
        # A player seldom rolls a die again that scores, so a use that does so stands for the others only if it must.
        for _, use in sorted(found, key=lambda pair: self._richest(pair[1].showing) < self._richest(pair[0])):
            midway.setdefault(self._key(use), use)
        return midway

    def outcomes_of(self, uses: int, use: Use) -> Weighed:
        """List the choices that spending one of so many uses can lead to, with their chances. None is empty.

        Where a midway state only stands for this use, its very dice are rolled instead.
        """
        if self._key(use) != (use.showing, use.again) and use.again:
            rolled = self._rolled_again(uses - 1, use)
        else:
            rolled = ((self._options_after(uses, use), 1.0),)
        farkle, throws = ((0, self.graphs[uses - 1].size + 1),), sum(ways for _, ways in rolled)
        return tuple((choice or farkle, ways / throws) for choice, ways in rolled)

    def farkle_risk(self, use: Use) -> float:
        """Give the chance that nothing scores once a use has rolled its dice again."""
        hand = self._dice.hand_of(use.again) or 0
        rolls = ((tuple(sorted(use.showing + roll)), ways) for roll, ways in self._rolls[hand - 1])
        return sum(ways for roll, ways in rolls if not self._plain_choices[roll]) / self._plain.throws(hand)

    def _rolled_again(self, uses: int, use: Use) -> Weighed:
        rolls = self._rolls[(self._dice.hand_of(use.again) or 0) - 1]
        return _weighed((self._choice(uses, tuple(sorted(use.showing + roll))), ways) for roll, ways in rolls)

    def _options_after(self, uses: int, use: Use) -> Choice:
        if use.again or use.points:
            return ((use.points // STEP, self.graphs[uses - 1].size + self._midway_numbers[self._key(use)]),)
        return self._choice(uses - 1, use.showing)

    def _choice_of(self, uses: int, roll: Roll) -> Choice:
        plain, first = self._plain_choices[roll], self._firsts[uses]
        if not uses or plain == _WINS:
            return plain
        own = [(gain, first + state) for gain, state in plain] or [(0, first)] * (self._rules.badge.effect == "revive")
        spending = self._spending(uses, self._likeliest.get(self._seen(roll), roll))
        if _WINS[0] in spending:
            return _WINS
        if self._rules.badge.effect == "change":
            spending = self._worth_a_use(plain, spending, self.graphs[uses - 1])
        return tuple(sorted([*own, *spending]))

    def _options_of_uses(self, uses: int, roll: Roll) -> set[Option]:
        return {option for use in self._uses_on(roll) for option in self._options_after(uses, use)}

    @staticmethod
    def _worth_a_use(plain: Choice, spending: set[Option], below: TurnGraph) -> set[Option]:
        """Leave out each option that another matches with the same dice left, no fewer points and no fewer uses.

        A player with more points or uses can do as well, by playing as if they did not have them.
        """
        richest, kept = {hand: gain for gain, hand in plain}, set()
        for gain, state in sorted(spending, key=lambda option: option[::-1], reverse=True):
            if gain > richest.get(hand := below.states[state - 1].hand, 0):
                richest[hand] = gain
                kept.add((gain, state))
        return kept

    def _with_midway_layer(self, uses: int) -> TurnGraph:
        """Add the midway states. The first is a sure farkle, which gives `outcomes_of` a state to name for one."""
        midway = self._midway.values()
        states = [State(1), *(State(self._dice.hand_of(use.again) or 0) for use in midway)]
        by_state = [_SURE_FARKLE, *(self._rolled_again(uses, use) if use.again else _SURE_FARKLE for use in midway)]
        bankable = [False, *(not use.again for use in midway)]
        return self.graphs[uses].with_layer(states, by_state, bankable, uses, self._rules.badge.turn_percent)

    def _with_ordinary_layer(self, below: TurnGraph, uses: int) -> TurnGraph:
        takes_farkle = self._rules.badge.effect == "revive"
        self._firsts.append(below.size + takes_farkle)
        by_hand = [_weighed((self._choice(uses, roll), ways) for roll, ways in rolls) for rolls in self._rolls]
        states, bankable = [*self._plain.states[:takes_farkle], *self._plain.states], self._plain.bankable
        by_state = [_SURE_FARKLE] * takes_farkle + by_hand
        return below.with_layer(states, by_state, [False] * takes_farkle + [*bankable], uses)


@lru_cache(8)
def use_layers(rules: Rules) -> UseLayers:
    """Work out the layers for one seat's rules, whose badge has uses."""
    return UseLayers(rules)


@lru_cache(64)
def graph_with_uses(rules: Rules, spent: int = 0) -> TurnGraph:
    """Give the graph of a turn under one seat's rules, with the uses that are left once so many are spent."""
    uses = rules.badge.uses - spent
    return use_layers(rules).graphs[uses] if uses > 0 else turn_graph(rules)
