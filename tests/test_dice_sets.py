"""Dice sets as people name them, in questions, games and studies."""

import io
import sys
from math import sqrt

import numpy as np
import pytest
from support.commands import farkle, refusal
from support.games import mean_results, rules_of, strategies

import farkle as api
from farkle.match.match import Match
from farkle.pipeline.config import load_config
from farkle.pipeline.dice_names import catalogue, read_dice, written_dice_sets

MATCH = {"preset": "kcd", "target": 1000, "dice_sets": "favourable:2,devils-head/even"}


def sets(given):
    return written_dice_sets(rules_of({"preset": "kcd", "dice_sets": given}).dice_sets)


@pytest.mark.parametrize(
    "given",
    [
        "odd:2,devils-head/lucky",
        "2x Odd die, Devil's Head die vs Lucky Die",
        "odd x2 + devil\u2019s head / lucky",
        "odd 2, devils-head/lucky1",
        "odd (2); devils-head=1/[lucky]",
        "Odd die (x2), devils-head 1x / lucky (1\u00d7)",
        "odd 2x, devil\u2019s\u2011head - 1, fair / lucky-1, Normal dice x5",
        ["odd:2,devils-head", "lucky"],
        [[{"odd": 2, "devils-head": 1}], ["lucky"]],
        [["odd", "odd", "Devils Head"], ["lucky"]],
        [[{"odd": 2}, "devils_head"], "lucky"],
    ],
)
def test_sets_as_people_type_them(given):
    assert sets(given) == "odd:2,devils-head,ordinary:3/lucky,ordinary:5"


def test_a_list_with_one_reading_is_everybodys_dice():
    assert sets(["odd:2", "pie", "lucky"]) == sets([["odd:2", "pie", "lucky"]]) == "odd:2,pie,lucky,ordinary:2"
    assert sets(["odd"] * 3) == "odd:3,ordinary:3"


def test_every_die_of_the_catalogue_is_found_by_its_name_and_its_title():
    listed = farkle("rules", "dice", "--json").json["dice"]
    assert (len(listed), sum(die["disputed"] for die in listed.values())) == (43, 9)
    for name, die in catalogue().items():
        assert [found.name for found in read_dice(f"{name},{die.title}")] == [name, name]


def test_the_dice_that_lists_differ_on_have_the_games_own_weights():
    found = read_dice("trinity,holy-trinity,painted,ci,fer,lu,tengri")
    weights = ["2-1-4-1-2-1", "4-5-7-1-1-1", "3-1-1-1-6-3", *["1-1-1-1-1-2"] * 3, "2-1-1-1-1-1j"]
    assert [die.nameless.label for die in found] == weights


@pytest.mark.slow
@pytest.mark.parametrize(("dice", "win"), [("trinity:6", 0.6785), ("tengri", 0.6428)])
def test_a_match_against_ordinary_dice(dice, win):
    match = ["--rules", "kcd", "--set", "target=2000", "--set", f"dice_sets={dice}/ordinary", "--scores", "0,0"]
    first, second = (farkle("odds", *match, "--mover", seat, "--json").json["win"][seat - 1] for seat in (1, 2))
    assert (first + second) / 2 == pytest.approx(win, abs=5e-5)


@pytest.mark.parametrize(
    "die",
    [
        "6-0-1-1-6-2",
        "6\u20130\u20131\u20131\u20136\u20132",
        "37.5%-0%-6.25%-6.25%-37.5%-12.5%",
        {"weights": [37.5, 0, 6.25, 6.25, "37.5", 12.5]},
    ],
)
def test_weights_are_whole_numbers_or_percentages(die):
    assert sets([die]) == "6-0-1-1-6-2,ordinary:5"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("favorible", "the nearest is favourable"),
        ("painter", "the nearest is painted or painter-b or painter-g or painter-r"),
        ("loaded", "`farkle rules dice` lists them"),
        ("odd:-1", "cannot read 'odd:-1'"),
        ("odd \u22121", "cannot read 'odd -1'"),
        ("odd:.5", "cannot read 'odd:.5'"),
        ("[odd:2, lucky:2]", "write odd:2,lucky:2 to give everybody all of these dice, or odd:2/lucky:2 to give each"),
        ("[{odd: 2}, lucky]", "ambiguous"),
        ("[odd:2, odd:2, odd:2]", "ambiguous"),
        ("[odd:6, pie:6]", "write odd:6/pie:6"),
        ("odd:2 pie:2", "put commas between dice"),
        ("odd:2.5", "cannot read"),
        ("odd:7", "a set has 6 dice, not 7"),
        ("odd/pie/lucky", "for 2 players, not 3"),
        ("1--1-1-1-1-1", "cannot be negative"),
        ("[{weights: [0, 0, 0, 0, 0, 0]}]", "or all 0"),
        ("[{weights: [1, 1, 1, 1, 1, nan]}]", "a number or a percentage"),
        ("1-2-3", "six weights"),
        ("50%-10%-10%-10%-10%-50%", "add up to 140"),
        ("[[6, 0, 1, 1, 6, 4]]", "like 6-0-1-1-6-4"),
    ],
)
def test_a_bad_set_gets_one_line(given, words):
    assert words in refusal("rules", "show", "kcd", "--set", f"dice_sets={given}")


def test_what_unlike_or_mixed_dice_cannot_do_is_refused(solved):
    table, rules = ["--table", solved(rules=MATCH).location], ["--rules", "kcd", "--set", "dice_sets=odd/pie"]
    assert "give --mover" in refusal("odds", *table, "--scores", "0,0")
    for command in (["odds", "--scores", "0,0,0"], ["simulate", *["one-roll"] * 3], ["plot", "--players", 3]):
        assert "dice_sets that differ are for 2 players, not 3" in refusal(*command, *rules)
    assert "piggyback cannot be combined with dice_sets" in refusal(
        "odds", *rules, "--set", "piggyback=yes", "--scores", "0,0"
    )
    assert "all dice are alike" in refusal("compare", "card", "optimal", *table)


def test_a_starter_config_keeps_the_dice(tmp_path):
    changes = {"dice_sets": "odd:2,6-0-1-1-6-4j/pie"}
    farkle("rules", "init", tmp_path / "match.yaml", "--rules", "kcd", "--set", f"dice_sets={changes['dice_sets']}")
    assert load_config(str(tmp_path / "match.yaml")).rules == load_config("kcd", changes).rules


def test_a_roll_says_which_die_shows_what(solved):
    question = ["--table", solved(rules=MATCH).location, "--scores", "0,0", "--mover", 1, "--turn", 100]
    moves = farkle("advise", *question, "--roll", "1x3146", "--json").json["moves"]
    ones = {move["keep_dice"][0]: move for move in moves if (move["keep"], move["then"]) == ("1", "roll")}
    assert ones["ordinary"]["win"] > ones["favourable"]["win"]  # the better die is worth rolling again
    left = farkle("odds", *question[:-1], 200, "--dice", "favourable,devils head,ordinary:2", "--json").json
    assert left["win"][0] == pytest.approx(ones["ordinary"]["win"])
    assert farkle("advise", *question, "--roll", "x4j446").out == farkle("advise", *question, "--roll", "x41446").out
    assert (
        "Keep J (devils-head), 4 4 (ordinary) and roll 2 dice (fav"
        in farkle("advise", *question, "--roll", "x4j446").out
    )
    assert "one sign for each of favourable, favourable" in refusal("advise", *question, "--roll", "13146")
    assert "a 2 on the die favourable, which has none; the order is" in refusal("advise", *question, "--roll", "2x3146")
    assert "has none" in refusal("advise", *question, "--roll", "jx3146")
    assert "must name those that are left" in refusal("odds", *question, "--dice", 5)
    assert "not among the mover's" in refusal("odds", *question, "--dice", "even")


def test_a_game_with_real_dice_and_its_review(solved, monkeypatch, tmp_path):
    table, path = ["--table", solved(rules=MATCH).location], tmp_path / "game.jsonl"
    lines = ["163146", "1 r", "1xxxxx r", "5j553", "h", "b", "222346", "222 b", "q"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
    said = farkle("play", "--real-dice", "--save", path, *table).out
    assert "say which: 1xxxxx or xxx1xx" in said
    assert "roll favourable, devils-head, ordinary, ordinary, ordinary and type them" in said
    assert Match.resume(path).game.winners == (0,)
    review = farkle("review", path, *table, "--json").json
    assert review["mistakes"][0]["played"].startswith("keep 1 (favourable)")
    for player in review["players"]:
        assert player["opening"] + player["net_luck"] + player["net_errors"] == pytest.approx(player["result"])


OTHER_ENDINGS = [
    pytest.param({"ending": ending, "dice_sets": "greasy/misfortune:2"} | more, marks=pytest.mark.slow, id=ending)
    for ending, more in [("final-round", {"secure_straight": True}), ("equal-turns", {}), ("exact-target", {})]
]


@pytest.mark.parametrize("changes", [{}, *OTHER_ENDINGS])
def test_compare_simulate_and_the_engine_agree(changes, solved):
    rules = {"preset": "standard", "opening": 0, "target": 500} | changes if changes else MATCH
    table = solved(rules=rules)
    opened = api.open_table(table.location.folder)
    perfect, exact = opened.compare("optimal"), opened.compare("max-points", "one-roll")
    second = opened.odds([0, 0], mover=2)[1]
    if rules.get("ending") == "equal-turns":
        second = api.solve({"rules": rules | {"dice_sets": "misfortune:2/greasy"}}).odds([0, 0], mover=1)[1]
    assert perfect[:2] == pytest.approx([opened.odds([0, 0], mover=1)[0], second], abs=1e-9)
    found = opened.simulate("max-points", "one-roll", games=200_000, seed=0).win[0]
    assert found.mean == pytest.approx(exact.win_first, abs=4 * found.error)
    by_engine = mean_results(table.layout.rules, strategies(table, "max-points", "one-roll"), 1500, 0)[0]
    assert by_engine == pytest.approx(exact.win_first, abs=4 * 0.5 / sqrt(1500))


def test_python_takes_mixed_dice_as_text_or_as_lists(solved):
    table = api.open_table(solved(rules=MATCH).location.folder)
    assert table.advise([0, 0], [1, None, 3, 1, 4, 6], 100, mover=1) == table.advise([0, 0], "1x3146", 100, mover=1)
    assert table.odds([0, 0], 300, ["favourable"] * 2, mover=1) == table.odds([0, 0], 300, "favourable:2", mover=1)


def test_a_users_strategy_by_the_number_of_dice_serves_mixed_dice(solved):
    def six_columns(situation):
        return situation.totals, situation.totals >= np.full(6, 300)

    table = api.open_table(solved(rules=MATCH).location.folder)
    assert table.compare(six_columns, "one-roll") == pytest.approx(table.compare("threshold:300", "one-roll"))
