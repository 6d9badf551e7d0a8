"""The reference solver under badges: separately computed values, and examples of each reading of the rules."""

import json
from itertools import product
from pathlib import Path

import pytest
from support.marks import slow_or_full_size

from reference import BadgeGame, Game, die

CASES = {
    case["name"]: case
    for case in json.loads((Path(__file__).parents[1] / "badge-reference-values.json").read_text())["cases"]
}


def game_with(badges, **keys):
    return BadgeGame({"preset": "kcd", "target": 300, "dice": 5, "badges": badges, **keys})


def moves_of(game, roll, action, turn=0):
    moves = game.moves((0, 0), 0, game.all_uses, turn, roll)
    return {move.faces: chance for move, chance in moves.items() if move.action == action}


@pytest.mark.parametrize("name", slow_or_full_size(CASES, longest=CASES.keys() - {"defence"}))
def test_reference_values(name):
    game = BadgeGame(CASES[name]["rules"])
    assert list(game.all_uses) == CASES[name]["odds"][0]["uses"]
    for odds in CASES[name]["odds"]:
        assert game.turn(odds["scores"], odds["mover"] - 1, odds["uses"]) == pytest.approx(odds["win"][0], abs=1e-9)


@pytest.mark.parametrize("name", ["formations", "resurrection-warlord", "balatro", "fortune-swap-out"])
@pytest.mark.slow
def test_reference_values_near_the_end(name):
    game, odds = BadgeGame(CASES[name]["rules"]), CASES[name]["odds"][-1]
    assert game.turn(odds["scores"], odds["mover"] - 1, odds["uses"]) == pytest.approx(odds["win"][0], abs=1e-9)


def test_without_badges_it_is_the_plain_game():
    written = {"preset": "five-dice", "ending": "immediate", "target": 400, "opening": 200, "min_bank": 100}
    game = BadgeGame(written)
    for (mover, other), chances in Game(written, 2).solve().items():
        assert game.turn((mover.score, other.score), 1, (0, 0)) == pytest.approx(chances[0], abs=1e-10)


@pytest.mark.parametrize(
    ("badges", "scores"),
    [
        ("tin-headstart/gold-headstart", (50, 300)),
        ("silver-headstart/silver-defence", (0, 0)),
        ("tin-defence/silver-headstart", (0, 150)),
    ],
)
def test_head_starts(badges, scores):
    assert game_with(badges, target=1500).opening_scores == scores


@pytest.mark.parametrize("badge", ["gold-resurrection", "gold-warlord", "gold-doppelganger", "wedding"])
def test_a_turn_is_the_mean_of_its_best_moves(badge):
    game = game_with(f"tin-transmutation/{badge}", min_bank=200)
    position = (0, 50), 1, game.all_uses[::-1], 50
    best = [max(game.moves(*position, roll).values()) for roll in product(range(1, 7), repeat=2)]
    assert game.turn(*position, 2) == pytest.approx(sum(best) / 36, abs=1e-12)


def test_only_a_doppelganger_helps_to_reach_the_least_bank():
    assert moves_of(game_with("gold-doppelganger/none", min_bank=200), (1, 5, 2), "use").keys() == {(1,), (1, 5)}
    game = game_with("silver-warlord/none", min_bank=150)
    assert moves_of(game, (1, 5, 2), "use") == {(1, 5): pytest.approx(1 - game.turn((0, 200), 1, (0, 0)))}


def test_no_joker_stands_in_a_formation():
    game = game_with("carpenter/none", dice_sets="devils-head:5", wild_jokers=True)
    assert (3, 5) in moves_of(game, (3, 5, 7), "bank")
    assert (3, 7) not in moves_of(game, (3, 5, 7), "bank")


def test_either_of_two_unlike_dice_may_be_held():
    game, dice = game_with("none/none", dice_sets="odd"), (die(), die([4, 1, 4, 1, 4, 1]))
    assert {move.dice for move in game.moves((0, 0), 0, (0, 0), 0, (1, 1), dice)} == {dice[:1], dice[1:], dice}
