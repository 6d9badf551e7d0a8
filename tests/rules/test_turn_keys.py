"""The keys that change what happens inside a turn, through the commands and everything that uses a table.

A solver written apart from this one computed turn-reference-values.json.
"""

import io
import json
import random

import pytest
from support.commands import ROOT, farkle, refusal, write_config
from support.games import at, events_of, mean_results, play_out, played, rules_of, strategies, warm

import farkle as api
from farkle.advice.moves import odds
from farkle.game.engine import Roll
from farkle.kernels.game import opening_seats, turn_graph
from farkle.match.match import Match
from farkle.match.players import Player
from farkle.match.record import Heading
from farkle.match.review import Tutor
from farkle.pipeline.config import load_config

CASES = {case["name"]: case for case in json.loads((ROOT / "tests/turn-reference-values.json").read_text())["cases"]}
QUICK = ("hold-all-exact", "extend-sets", "confirm")
EVERY_CASE = [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in CASES]

MANY_KEYS = {
    "preset": "kcd",
    "target": 1000,
    "extend_sets": True,
    "two_fives": True,
    "last_die_tries": 2,
    "secure_straight": True,
    "confirm": {"after": ["straight"], "points": 100},
    "scoring": {"straight": 600, "high_straight": None, "low_straight": None, "custom": {"35": 200}},
}


@pytest.fixture
def table_of(solved):
    return lambda name: solved(players=2, rules=CASES[name]["rules"])


@pytest.mark.parametrize("name", EVERY_CASE)
def test_the_reference_values(name, table_of):
    table = table_of(name)
    for question in CASES[name]["odds"]:
        options = ["--scores", ",".join(map(str, question["scores"])), "--kept", ",".join(question.get("kept", ()))]
        found = farkle("odds", "--table", table.location, *options, "--json").json["win"]
        assert found == pytest.approx(question["win"], abs=CASES[name]["tolerance"]), question
    verdict = farkle("verify", table.location, "--json").json
    assert max(verdict["regret"], verdict["residual"]) <= 1e-9


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.full_size if name == "confirm-points" else pytest.mark.slow)
        for name in CASES
    ],
)
def test_games_through_the_engine_give_the_opening_chance(name, table_of):
    table, games = table_of(name), 600
    chance = table.position(opening_seats(table.layout.rules, 2))[0]
    won = mean_results(table.layout.rules, strategies(table, "optimal") * 2, games, seed=1)[0]
    print(f"{name}: {(won - chance) / (chance * (1 - chance) / games) ** 0.5:+.1f} standard errors")
    assert abs(won - chance) < 4 * (chance * (1 - chance) / games) ** 0.5


@pytest.mark.parametrize(
    ("changes", "states"),
    [
        ({"must_hold_all": True, "last_die_tries": 3}, 6),
        ({"confirm": {"after": ["triples"]}}, 10),
        ({"confirm": {"after": ["straight", "three_pairs"], "points": 500}}, 38),
        ({"extend_sets": True}, 42),
    ],
)
def test_a_turn_remembers_no_more_than_it_must(changes, states):
    assert turn_graph(rules_of({"preset": "standard", **changes})).size == states


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ("extend_sets=yes dice_sets=devils-head", "joker cannot be combined with extend_sets"),
        ("two_fives=yes dice_sets=devils-head", "joker cannot be combined with two_fives"),
        ("extend_sets=yes piggyback=yes", "piggyback cannot be combined with extend_sets"),
        ("confirm.after=triples piggyback=yes", "piggyback cannot be combined with confirm"),
        ("must_hold_all=yes two_fives=yes", "must_hold_all cannot be combined with two_fives"),
        ("must_hold_all=yes split_sets=no", "must_hold_all cannot be combined with split_sets: no"),
        ("last_die_tries=2 ending=exact-target", "exact-target cannot be combined with last_die_tries"),
        ("last_die_tries=7", "last_die_tries: should be less than or equal to 6"),
        ("confirm.after=[sets]", "confirm.after: should list some keys of scoring"),
        ("confirm.points=500", "confirm.after: this key is required"),
        ("confirm.after=straight confirm.points=20000", "over 600 states"),
        ("scoring.custom={127: 200}", "'127' is no pattern"),
        ("scoring.custom={35: 220}", "220 is not a multiple of 50"),
        ("scoring.custom={pair: 250}", "'pair' is no pattern"),
        ("scoring.custom=35", "should give dice and their points"),
        ("scoring.triples=null scoring.four_of_a_kind=2x", "2x is a multiple of the triple"),
        ("scoring.triples=2x", "'2x' is not a number of points"),
    ],
)
def test_rules_that_are_refused(changes, words):
    options = [word for change in changes.replace(": ", ":\0").split() for word in ("--set", change.replace("\0", " "))]
    assert words in refusal("rules", "show", "standard", *options)


def test_the_rules_read_back_and_are_written_out_whole(tmp_path):
    config = write_config(tmp_path, rules=MANY_KEYS)
    shown = farkle("rules", "show", config).out
    for words in ("may join them", "one may be rolled again", "has 2 tries", "score 100 more", "The dice 3-5"):
        assert words in shown
    farkle("rules", "init", tmp_path / "house.yaml", "--rules", config)
    assert load_config(str(tmp_path / "house.yaml")).rules == rules_of(MANY_KEYS)


def test_a_pattern_is_the_same_however_it_is_typed():
    typed = [{"53": 200, "BBAA": 250}, {"aabb": "250", 35: 200}, {"3-5": 200, "a a b b": 250}]
    assert len({rules_of({"preset": "kcd", "scoring": {"custom": custom}}) for custom in typed}) == 1


def test_a_question_needs_the_holds_only_where_the_state_cannot_be_told(table_of):
    ask = ["odds", "--table", table_of("extend-sets").location, "--scores", "400,500", "--json"]
    assert "list the turn's holds in --kept" in refusal(*ask, "--turn", 300, "--dice", 3)  # 3 3 3, or three single 1s
    assert farkle(*ask, "--turn", 400, "--dice", 3).json == farkle(*ask, "--kept", "444").json
    assert farkle(*ask, "--turn", 150, "--dice", 4).json == farkle(*ask, "--kept", "1,5").json
    assert farkle(*ask, "--kept", "444", "--kept", "1").json == farkle(*ask, "--kept", "444,1").json
    assert farkle(*ask, "--kept", "333").json != farkle(*ask, "--kept", "1 11").json


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--kept", "444,3"], "--kept has 3, which is no legal hold"),
        (["--kept", "444,1155"], "with 3 dice left"),
        (["--kept", "444,5p"], "under two_fives"),
        (["--kept", "447"], "--kept '447' is no hold"),
        (["--kept", "444", "--turn", 500], "--kept makes 400, not 500"),
        (["--kept", "444", "--dice", 2], "--kept leaves 3 dice to roll, not 2 dice"),
    ],
)
def test_holds_that_are_refused(options, words):
    assert words in refusal("odds", "--rules", "kcd", "--set", "extend_sets=yes", "--scores", "0,0", *options)


@pytest.mark.parametrize(
    ("change", "typed", "least"),
    [("confirm.after=triples", "444236\n444 r\nbank 400\n", "450"), ("bank_with_dice=2", "50\n", "200")],
)
def test_a_typed_total_is_held_to_the_limits_on_banking(change, typed, least, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}q\n"))
    shown = farkle("play", "--real-dice", "--no-tutor", "--rules", "kcd", "--set", change).out
    assert f"cannot be banked with less than {least}" in shown
    assert "You banked" not in shown


def test_the_api_takes_the_holds_as_text_or_as_a_list(table_of):
    table = api.open_table(str(table_of("extend-sets").location))
    assert table.odds([400, 500], kept=[444, "4"]) == table.odds([400, 500], kept="444,4")
    best = table.advise([400, 500], "43", kept="444,4")[0]
    assert (best.hold.faces, best.hold.points, best.turn) == ((4,), 800, 1600)


@pytest.mark.slow
class TestManyKeysTogether:
    @pytest.fixture
    def table(self, solved):
        return warm(solved(rules=MANY_KEYS))

    def test_a_five_that_goes_back_is_a_move_of_its_own(self, table):
        ask = ["--table", table.location, "--scores", "0,0", "--json"]
        moves = {
            (move["keep"], move["then"]): move for move in farkle("advise", *ask, "--roll", "155246").json["moves"]
        }
        assert [(moves[keep, "roll"]["turn"], moves[keep, "roll"]["dice_left"]) for keep in ("155", "15P")] == [
            (200, 3),
            (200, 4),
        ]
        assert farkle("odds", *ask, "--kept", "15p").json["win"][0] == pytest.approx(moves["15P", "roll"]["win"])

    def test_the_chances_of_a_try_average_those_of_its_rolls(self, table):
        game = played(at(MANY_KEYS, 200, 300), "222146 2221r 53 5r")
        match = Match.start(Heading(rules=game.rules, players=[Player(name="A"), Player(name="B")], scores=(200, 300)))
        match.play(*events_of("222146 2221r 53 5r"))
        tutor = Tutor(table, match)
        for _ in range(2):
            before, after = tutor.chances[-1][0], []
            assert odds(table, match.game.state)[0] == pytest.approx(before)
            for face in range(1, 7):
                trial = Match.start(match.heading)
                trial.play(*match.events, Roll((face,)))
                after.append(Tutor(table, trial).chances[-1][0])
            assert sum(after) / 6 == pytest.approx(before, abs=1e-12)
            match.play(Roll((6,)))
        assert match.game.mover == 1

    def test_advice_on_a_try_that_misses(self, table):
        ask = ["advise", "--table", table.location, "--scores", "0,0", "--kept", "222,15", "--roll", 3]
        assert "After try 1 of 2, roll the die again" in farkle(*ask).out
        found = farkle(*ask, "--json").json
        assert (found["farkle"], found["on_next_try"][0] > found["after_farkle"][0]) == (False, True)

    def test_the_terminal_game_and_its_review(self, table, tmp_path, monkeypatch):
        monkeypatch.setattr("sys.stdin", io.StringIO("155246\n15p r\n2224\n222 r\n3\n2\n2 b\nq\n"))
        game = tmp_path / "game.jsonl"
        shown = farkle("play", "--real-dice", "--table", table.location, "--save", game).out
        for words in ("kept 1 5 5, putting a 5 back: 200", "The last die has 1 more try", "banked 600"):
            assert words in shown
        assert farkle("review", game, "--table", table.location, "--json").json["players"][0]["decisions"] == 3

    def test_the_studies_agree_with_the_table_and_each_other(self, table, tmp_path):
        given, opening = ["--table", table.location, "--json"], table.position(opening_seats(table.layout.rules, 2))
        assert farkle("compare", "optimal", "optimal", *given).json["win_first"] == pytest.approx(opening[0], abs=1e-9)
        assert farkle("compare", "best-reply", "optimal", *given).json["win_first"] == pytest.approx(
            opening[0], abs=1e-9
        )
        for name in ("one-roll", "max-points", "card"):
            exact = farkle("compare", name, "threshold:300", *given).json["win_first"]
            simulated = farkle("simulate", name, "threshold:300", "--games", 40_000, "--seed", 1, *given).json
            assert abs(simulated["win"][0] - exact) < 4 * simulated["standard_error"][0]
        farkle("report", "--output", tmp_path / "report.html", *given)

    def test_six_players_get_an_estimate_and_play_legally(self, table):
        found = farkle(
            "odds", "--table", table.location, "--scores", "0,300,0,500,100,0", "--kept", "444", "--json"
        ).json
        assert (found["exact"], sum(found["win"])) == (False, pytest.approx(1))
        assert play_out(table.layout.rules, strategies(table, "estimate") * 6, random.Random(0)).winners

    def test_four_players_solve_and_verify(self, solved):
        table = solved(players=4, rules=MANY_KEYS | {"target": 200, "secure_straight": False})
        assert farkle("verify", table.location, "--json").json["ok"]
