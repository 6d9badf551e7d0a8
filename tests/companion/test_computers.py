"""Under node: the page's computers play as Python's do, its dice fall by their weights, and it explains selections."""

import random
from collections import Counter
from itertools import islice
from math import sqrt

import pytest
from support.games import EVERY_RULE, rules_of
from support.page_scripts import SEEDED_DICE, in_page, in_worker, position_of, signs, start_of

import farkle
from farkle.game.engine import Game, Reply, Roll
from farkle.kernels.game import opening_seats
from farkle.pipeline.config import PRESETS
from farkle.strategies.decide import decide
from farkle.strategies.registry import Recipe

SIMPLE = ["one-roll", "threshold:300"]
FIVE = {"preset": "five-dice", "target": 2000, "scoring": {"five_of_a_kind": ["win", 400, 600, 800, 1000, 1200]}}
RULES = {name: {"preset": name} for name in PRESETS} | {
    "every-rule": EVERY_RULE["rules"],
    "every-rule-at-once": EVERY_RULE["rules"] | {"ending": "immediate"},
    "offers-equal-turns": FIVE | {"ending": "equal-turns", "piggyback": True, "must_catch_up": True, "score_cap": 2500},
    "mixed-offers": FIVE | {"piggyback": True, "dice_sets": "even:2", "bank_with_dice": 2, "last_die_tries": 2},
    "unlike-jokers": {"preset": "kcd", "dice_sets": "odd,devils-head:2,odd/lucky:2"},
    "play-off": FIVE | {"ending": "play-off", "must_catch_up": True},
    "remembering": FIVE | {"extend_sets": True, "confirm": {"after": ["triples"], "points": 100}},
}

CHOOSE = """({ json, strategy, positions }) => positions.map(({ roll, ...position }) => {
  const { hold, then, turn } = REQUESTS.choose(rulesFrom(json), { strategy, position, roll });
  return roll ? [hold.points, hold.hand, hold.memory.owed, then] : turn > 0;
})"""

PLAY = """async ({ start, strategies, games }) => {
  await prepareAdvice(rulesFrom(start.rules), () => {});
  let wins = 0;
  for (let number = 0; number < games; number++) {
    let game = firstGame({ ...start, mover: number % 2 });
    while (!game.winners.length) {
      const roll = game.offer ? "" : randomRoll(game);
      const isFarkle = !movesOf(stateOf(game), roll).length;
      const move = isFarkle ? null : await computersMove(strategies[game.mover], game, roll, true);
      game = afterStep(game, isFarkle ? { kind: "farkle", roll } : stepOf(move, roll));
    }
    wins += game.winners.includes(0) / game.winners.length;
  }
  return wins / games;
}"""


def decisions(rules, strategy, rng):
    """Play on and on with up to four seats, and yield each game that waits for a decision, with the strategy's."""
    while True:
        players = 2 if rules.has_unlike_seats else rng.randint(1 if rules.rounds else 2, 4)
        game = Game.start(rules, opening_seats(rules, players))
        while not game.winners:
            if game.roll or game.offer:
                decision = decide(strategy, game, rng.random)
                yield game, decision
                game = game.after(decision)
            else:
                rolls = [game.dice_set.throw(game.hand, rng) for _ in range(rng.choice([1, 1, 1, 8]))]
                game = game.after(Roll(max(rolls, key=lambda roll: len(game.state.holds(roll)))))


def outcome(game, decision):
    """Describe a decision by what it leads to. Which of two such holds is taken, as 2 2 2 or 1 5 5, changes nothing."""
    if isinstance(decision, Reply):
        return decision.take_offer
    hold = game.hold_of(decision.keep)
    return [hold.points, hold.hand, hold.memory.owed, decision.then]


@pytest.mark.slow
@pytest.mark.parametrize("name", SIMPLE)
@pytest.mark.parametrize("which", RULES)
def test_a_simple_computer_makes_pythons_move_at_2000_positions(which, name):
    rules = rules_of(RULES[which])
    made = list(islice(decisions(rules, Recipe(name, rules).make(), random.Random(28)), 2000))
    positions = [position_of(game.state) | {"roll": signs(game.roll)} for game, _ in made]
    chosen = in_worker(CHOOSE, {"json": rules.model_dump(mode="json"), "strategy": name, "positions": positions})
    differing = [
        (game.state, game.roll, own) for own, (game, due) in zip(chosen, made, strict=True) if own != outcome(game, due)
    ]
    assert not differing[:3]
    assert rules.piggyback == any(game.offer for game, _ in made)


@pytest.mark.parametrize("name", SIMPLE)
@pytest.mark.parametrize(
    ("target", "games"),
    [pytest.param(2000, 3000, marks=pytest.mark.slow), pytest.param(10_000, 4000, marks=pytest.mark.full_size)],
)
def test_perfect_play_wins_as_often_as_compare_says(target, games, name, solved):
    table = solved(rules={"preset": "standard", "target": target})
    due = farkle.open_table(str(table.location)).compare("optimal", name).win
    won = in_page(
        PLAY, {"start": start_of(table.layout.rules, 2), "strategies": ["optimal", name], "games": games}, [SEEDED_DICE]
    )
    error = sqrt(due * (1 - due) / games)
    print(f"to {target}, against {name}: won {won:.4f} of {games}; compare gives {due:.4f}, standard error {error:.4f}")
    assert abs(won - due) < 4 * error


def test_each_die_falls_as_its_weights_say():
    rules, count = rules_of({"preset": "kcd", "dice_sets": "pie,devils-head,weighted"}), 20_000
    throw = "({ start, count }) => Array.from({ length: count }, () => randomRoll(firstGame(start)))"
    rolls = in_page(throw, {"start": start_of(rules, 2), "count": count}, [SEEDED_DICE])
    for die, fell in zip(rules.dice_sets[0], zip(*rolls, strict=True), strict=True):
        seen = Counter(fell)
        for sign, weight in zip("j23456" if die.joker else "123456", die.weights, strict=True):
            chance = weight / sum(die.weights)
            assert abs(seen[sign] / count - chance) <= 4 * sqrt(chance * (1 - chance) / count)


@pytest.mark.parametrize(
    ("rules", "roll", "places", "holds", "spare", "why"),
    [
        ("standard", "152234", [0, 1], ["15"], [], ""),
        ("standard", "152234", [0, 2, 4], [], [2, 4], "A 2 or 3 scores nothing"),
        ("standard", "122246", [1, 2], [], [], "only as part of 2 2 2."),
        ("greed", "15523", [0], [], [], "must be kept: 1 5 5."),
        ({"preset": "standard", "two_fives": True}, "155234", [0, 1, 2], ["155", "15p"], [], ""),
        (
            {"preset": "five-dice", "ending": "exact-target", "target": 150, "opening": 0},
            "11523",
            [0, 1],
            [],
            [1],
            "pass the target",
        ),
        ({"preset": "kcd", "dice_sets": "odd"}, "112346", [1], ["x1xxxx"], [], ""),
    ],
)
def test_a_selection_is_a_hold_or_has_a_reason(rules, roll, places, holds, spare, why):
    judge = "({ start, roll, places }) => judgeSelection(firstGame(start), roll, places)"
    judged = in_page(judge, {"start": start_of(rules_of(rules), 2), "roll": roll, "places": places})
    assert (sorted(hold["keep"] for hold in judged["holds"]), judged["spare"]) == (holds, spare)
    assert why in judged["why"]
    assert bool(why) == bool(judged["why"])
