"""The players that need no table do what their definitions say."""

import random
from dataclasses import replace

import pytest
from support.games import at, events_of, play_out, played, rules_of
from support.random_rules import random_game

from farkle.kernels.errors import FarkleError
from farkle.strategies.custom import load_function
from farkle.strategies.decide import decide
from farkle.strategies.registry import Recipe


@pytest.mark.parametrize(
    ("name", "game", "turn", "roll", "expected"),
    [
        ("threshold:300", at("standard", 500, 0), 0, "115236", "115r"),
        ("threshold:250", at("standard", 500, 0), 0, "115236", "115b"),
        ("threshold:250", at("standard", 0, 0), 0, "115236", "115r"),  # the opening
        ("threshold:5000", at("kcd", 3800, 0), 0, "115236", "115b"),  # a sure win
        ("threshold:50", at("standard", 9750, 10000), 0, "115236", "115r"),  # level is not ahead
        ("threshold:5000", at("standard", 9800, 10000), 0, "115236", "115b"),
        ("threshold:5000", at("standard", 9800, 0, 10000), 0, "115236", "115r"),  # not sure: one is still to play
        ("threshold:50", at("go-farkle", 12500 - 3000, 12750), 3000, "115236", "115b"),  # the cap can only be joined
        ("threshold:50", at("secure-straight", 0, 0), 0, "333333", "333333b"),
        ("max-points", at("minimal", 500, 0), 0, "152346", "1r"),
        ("max-points", at("minimal", 500, 9950), 250, "123", "1b"),
        ("one-roll", at("secure-straight", 1000, 0), 0, "123456", "123456r"),
        ("one-roll", at("secure-straight", 1000, 0), 0, "152336", "1r"),
        # It would keep the 1 alone, but it stops there, and so takes the 5 too.
        ("one-roll", at("minimal", 1000, 0), 1500, "15234", "15b"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_decision(name, game, turn, roll, expected):
    shown = played(replace(game, turn=turn, hand=len(roll)), roll)
    assert [decide(Recipe(name, game.rules).make(), shown, random.random)] == events_of(expected)


@pytest.mark.parametrize("seed", range(12))
def test_they_finish_games_under_any_rules_without_an_illegal_move(seed):
    rng = random.Random(seed)
    config = random_game(rng)
    rules = rules_of(config["rules"])
    players = [Recipe(name, rules).make() for name in ("one-roll", "max-points", "threshold:0", "threshold:600")]
    winners = {play_out(rules, rng.sample(players, config["players"]), rng).winners for _ in range(100)}
    assert len(winners) > 1


def test_a_strategy_that_is_no_function_is_refused():
    with pytest.raises(FarkleError, match="os:sep is no function"):
        load_function("os:sep")
