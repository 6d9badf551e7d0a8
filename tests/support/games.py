"""Games played through the engine, with seeded or scripted dice."""

import random
from collections import Counter, defaultdict
from functools import cache, partial
from itertools import product

from farkle.game.engine import Decision, Game, Roll
from farkle.kernels.game.position import Seat, newcomer, opening_seats
from farkle.pipeline.config import RunConfig
from farkle.pipeline.store.warm import WarmTable
from farkle.strategies.decide import decide
from farkle.strategies.registry import recipes
from farkle.text.notation import read_roll

SMALL_TWO = {"rules": {"preset": "standard", "target": 2000}}

EVERY_RULE = {
    "rules": {
        "preset": "secure-straight",
        "target": 1500,
        "opening": 300,
        "min_bank": 150,
        "roll_hot_dice": True,
        "score_cap": 2000,
        "penalty": {"farkles": 2, "points": 200, "floor": -200},
        "scoring": {"straight": 400},
    }
}


def rules_of(rules):
    return RunConfig(rules=rules).rules


def warm(table):
    return WarmTable(table.location, table.layout)


def strategies(table, *names):
    layout = table.layout
    return [recipe.make() for recipe in recipes(names, layout.rules, layout.players, lambda players: warm(table))]


def faces(digits):
    return tuple(map(int, digits))


def events_of(script):
    """`112346 11r 2346` is a roll, keeping 1 1 to roll on, and another roll; `b` banks."""
    then = {"r": "roll", "b": "bank"}
    return [
        Decision(faces(word[:-1]), then[word[-1]]) if word[-1] in then else Roll(faces(word)) for word in script.split()
    ]


def played(game, script):
    for event in events_of(script):
        game = game.after(event)
    return game


def play_out(rules, seats, rng):
    """One game between strategies. The engine refuses any illegal move that they try."""
    game, draws = Game.start(rules, opening_seats(rules, len(seats))), defaultdict(rng.random)
    while not game.winners:
        if game.roll or game.offer:
            game = game.after(decide(seats[game.mover], game, partial(draws.__getitem__, game.turns)))
        else:
            game = game.after(Roll(game.dice_set.throw(game.hand, rng)))
    return game


def random_games(rules, rng, players=2):
    """Yield the moments of games in which every move is a random legal one."""
    while True:
        game = Game.start(rules, opening_seats(rules, players))
        while not game.winners:
            yield game
            if not game.roll:
                game = game.after(Roll(game.dice_set.throw(game.hand, rng)))
                continue
            moves = [(hold.faces, then) for hold in game.holds for then in game.turn_rules.ways_on(game.turn, hold)]
            spending = [(use.dice, "badge") for use in game.uses]
            game = game.after(
                Decision(*rng.choice(spending if spending and rng.random() < 0.3 else moves or [((), "farkle")]))
            )


def mean_results(rules, seats, games, seed):
    rng = random.Random(seed)
    return [
        sum(shares) / games for shares in zip(*(play_out(rules, seats, rng).result for _ in range(games)), strict=True)
    ]


class ScriptedDice:
    """The rolls that a test has queued, then seeded ones."""

    def __init__(self):
        self.queue, self.rng = [], random.Random(0)

    def __call__(self, seed, thrown, game):
        if not self.queue:
            return game.dice_set.throw(game.hand, self.rng)
        return read_roll(self.queue.pop(0), game.dice_set, game.hand)


def at(preset, *scores):
    rules = rules_of(preset)
    return Game.start(rules, tuple(Seat(score) if score else newcomer(rules) for score in scores))


@cache
def distinct_rolls(dice):
    """Each roll of that many fair dice, ascending, with the number of ways to throw it."""
    return Counter(tuple(sorted(roll)) for roll in product(range(1, 7), repeat=dice)).items()
