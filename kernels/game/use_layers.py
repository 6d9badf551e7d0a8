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
from farkle.kernels.game.rolls import rolls_of
from farkle.kernels.game.rules import STEP, Rules
from farkle.kernels.game.turn_graph import TurnGraph, turn_graph, within_a_turn
from farkle.kernels.game.uses import Use, uses_on

MAX_REROLLS = 1_500
"""The most ways to keep some dice and roll others again that are told apart. Gold Fortune has 756 with alike dice."""

Roll = tuple[int, ...]  # marks, ascending
Weighed = tuple[tuple[Choice, float], ...]

_WINS: Choice = ((0, WON),)
_SURE_FARKLE: Weighed = (((), 1.0),)


@cache
def rerolls_are_estimated(rules: Rules) -> bool:
    """Say whether a seat has too many ways to roll dice again, so that those which show the same faces count as one."""
    if rules.has_unlike_seats:
        return any(map(rerolls_are_estimated, rules.by_seat))
    dice, ways = rules.dice_set, 0
    for kinds in map(dice.kinds_in, range(1, dice.full + 1) if rules.badge.most_dice else ()):
        for again in {some for count in range(1, rules.badge.most_dice + 1) for some in combinations(kinds, count)}:
            ways += prod(comb(len(FACES) + alike - 1, alike) for alike in (Counter(kinds) - Counter(again)).values())
    return ways > MAX_REROLLS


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
        self._goes_by_faces = rerolls_are_estimated(rules)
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
        self._midway_numbers = {key: number for number, key in enumerate(self._midway, 1)}
        self.graphs = [self._plain]
        self._firsts = [0]  # [uses]: how many states come before that layer's ordinary ones
        for uses in range(1, rules.badge.uses + 1):
            self.graphs.append(self._with_ordinary_layer(self._with_midway_layer(uses - 1), uses))

    def _uses_on(self, roll: Roll) -> list[Use]:
        """List a roll's uses. Of those that bank, only the one with the richest hold can be the best."""
        return uses_on(self._rules, roll, [((), STEP * gain) for gain, _ in self._plain_choices[roll][-1:]])

    def _seen(self, dice: Roll) -> Roll:
        return tuple(sorted(map(face_of, dice))) if self._goes_by_faces else dice

    def _key(self, use: Use) -> tuple[Roll, object]:
        return self._seen(use.showing), len(use.again) if self._goes_by_faces else use.again

    def _find_midway(self) -> dict[tuple[Roll, object], Use]:
        """Find a use for each midway state. Where rolls go by their faces, the likeliest roll stands for the others."""
        midway: dict[tuple[Roll, object], Use] = {}
        if self._rules.badge.effect == "change":
            return midway
        chances = {roll: ways / self._plain.throws(n) for n, rolls in enumerate(self._rolls, 1) for roll, ways in rolls}
        for roll in sorted(chances, key=chances.__getitem__, reverse=True):
            if self._likeliest.setdefault(self._seen(roll), roll) == roll:
                for use in self._uses_on(roll):
                    midway.setdefault(self._key(use), use)
        return midway

    def options_after(self, uses: int, use: Use) -> Choice:
        """List what spending one of so many uses leads to. A die that is changed for a farkle leads to no option."""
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
        return {option for use in self._uses_on(roll) for option in self.options_after(uses, use)}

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
        below, states, by_state = self.graphs[uses], [], []
        for use in self._midway.values():
            hand = self._dice.hand_of(use.again) or 0
            rolls = self._rolls[hand - 1] if use.again else []
            outcomes = ((self._choice(uses, tuple(sorted(use.showing + roll))), ways) for roll, ways in rolls)
            states.append(State(hand))
            by_state.append(_weighed(outcomes) or _SURE_FARKLE)
        bankable = [not use.again for use in self._midway.values()]
        return below.with_layer(states, by_state, bankable, uses, self._rules.badge.turn_percent) if states else below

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
