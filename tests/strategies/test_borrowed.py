"""`optimal:RULES`: one table's perfect play as a strategy under other rules."""

import io
import json
import random
import sys
from dataclasses import replace

import pytest
from support.commands import farkle, refusal
from support.games import mean_results, rules_of, warm

import farkle as api
from farkle.advice.moves import advise
from farkle.analysis.compare import compare
from farkle.game.engine import Decision, Game, Reply, Roll
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import opening_seats
from farkle.strategies.decide import decide
from farkle.strategies.registry import Recipe, built_in

HOME = {"preset": "standard", "target": 900}
slow = pytest.mark.slow


def borrowed(table, rules):
    return Recipe("optimal:home", rules, warm(table)).make()


def test_under_its_own_rules_it_is_perfect_play(solved):
    place = solved(rules=HOME).location
    table = api.open_table(place.folder)
    assert table.compare(f"optimal:{place}", "one-roll") == pytest.approx(table.compare("optimal", "one-roll"))


def test_it_makes_the_moves_that_the_home_table_advises_as_far_from_the_target(solved):
    """In engine games to a lower target, with piggybacking, each decision is put to the home table as a question."""
    table, rng = warm(solved(rules=HOME | {"opening": 0})), random.Random(0)
    home, rules = table.layout.rules, rules_of(HOME | {"opening": 0, "target": 600, "piggyback": True})
    player, decisions, offers = borrowed(table, rules), 0, 0
    for _ in range(60):
        game = Game.start(rules, opening_seats(rules, 2))
        while not game.winners:
            if not game.roll and not game.offer:
                game = game.after(Roll(game.dice_set.throw(game.hand, rng)))
                continue
            move = decide(player, game, rng.random)
            if game.offer:
                assert move == Reply(False)
                offers += 1
            else:
                seats = tuple(seat._replace(score=seat.score + 300) for seat in game.state.seats)
                ranked = advise(table, replace(game.state, rules=home, seats=seats), game.roll).moves
                wins = {Decision(each.hold.faces, each.then): each.win for each in ranked}
                assert wins[move] == pytest.approx(ranked[0].win, abs=1e-9)
                decisions += 1
            game = game.after(move)
    assert decisions > 200
    assert offers > 30


PENALTY = {"farkles": 2, "points": 100, "floor": -100}
OTHER_RULES = {
    "scoring-and-opening": (HOME, {"preset": "kcd", "target": 700, "min_bank": 150}),
    "penalty": (HOME, HOME | {"penalty": PENALTY, "opening": 0, "roll_hot_dice": True}),
    "no-penalty": (HOME | {"penalty": PENALTY, "roll_hot_dice": True}, HOME | {"ending": "equal-turns"}),
    "more-states": (HOME, HOME | {"extend_sets": True, "secure_straight": True, "score_cap": 2000}),
    "loaded-dice": (HOME, HOME | {"dice_sets": "favourable:2/even"}),
    "piggyback": (HOME, HOME | {"piggyback": True}),
    "no-piggyback": (HOME | {"piggyback": True}, HOME | {"opening": 0}),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=slow) for name in OTHER_RULES])
def test_the_engine_allows_its_moves_and_gives_the_exact_result(name, solved):
    home, rules = solved(rules=OTHER_RULES[name][0]), rules_of(OTHER_RULES[name][1])
    seats, games = [borrowed(home, rules), Recipe("threshold:300", rules).make()], 1000
    exact = compare(rules, *seats).win_first
    assert abs(mean_results(rules, seats, games, 0)[0] - exact) < 4 * (exact * (1 - exact) / games) ** 0.5


@slow
def test_every_command_takes_it(solved, tmp_path, monkeypatch):
    here = ["--table", solved(rules=HOME | {"target": 700, "extend_sets": True}).location]
    path = tmp_path / "The Boxed Game.yaml"
    path.write_text(json.dumps(HOME))
    name = f"Optimal:{path}"
    exact = farkle("compare", name, "optimal", *here, "--json").json
    assert 0.4 < exact["win"] < 0.5
    played = farkle("simulate", name, "optimal", *here, "--seed", 0, "--json").json
    assert abs(played["win"][0] - exact["win_first"]) < 4 * played["standard_error"][0]
    assert (
        len(farkle("simulate", f"estimate:{path}", "one-roll", "one-roll", *here, "--games", 50, "--json").json["win"])
        == 3
    )

    def best_reply():
        return farkle("odds", "--scores", "0,0", "--against", name, *here, "--json").json["win"][0]

    assert (first := best_reply()) > 1 - exact["win_second"]
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    farkle("play", "--seat", name, "--seat", "one-roll", "--save", tmp_path / "game.jsonl", "--no-tutor", *here)
    assert farkle("review", tmp_path / "game.jsonl", *here, "--json").json["finished"]
    path.write_text(json.dumps(HOME | {"min_bank": 600}))  # the kept reply is to the rules, and not to the file's name
    assert best_reply() > first + 1e-4


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("optimal:five-dice", [], "it is for 5 dice, and this game has 6"),
        ("optimal:kcd", [], "it plays to 4,000, so it has no moves for a game to 10,000"),
        ("optimal:minimal", [], "for the ending immediate, and this game's is final-round"),
        ("optimal:standard", ["--set", "ending=exact-target"], "this game's is exact-target"),
        ("optimal:go-farkle", [], "score_cap"),
        ("optimal:", [], "needs a preset, a rules file or a table"),
        ("optimal:standrad", [], "standrad"),
    ],
)
def test_it_is_refused_where_its_table_has_no_move(name, options, words):
    assert words in refusal("compare", name, "one-roll", *options)


def test_it_is_refused_without_its_loaded_dice(tmp_path):
    (tmp_path / "loaded.yaml").write_text("preset: kcd\ndice_sets: odd:2")
    assert "loaded dice" in refusal("play", "--opponent", f"optimal:{tmp_path / 'loaded.yaml'}", "--rules", "kcd")


def test_the_server_opens_no_file_for_it():
    with pytest.raises(FarkleError, match="not available in the browser"):
        built_in("optimal:rules.yaml", rules_of("standard"))


@pytest.mark.full_size
def test_the_documented_cost_of_ignoring_offers():
    found = farkle("compare", "optimal:standard", "optimal", "--rules", "high-stakes", "--json").json
    assert found["win"] == pytest.approx(0.3501, abs=5e-5)
