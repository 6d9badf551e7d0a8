"""Five dice, full houses, winning sets, equal turns and an exact target, through everything that uses a table."""

import json
from math import sqrt

import pytest
from support.commands import ROOT, attempt, farkle, refusal, write_config
from support.games import at, mean_results, played, rules_of, strategies, warm

from farkle.analysis.compare import compare
from farkle.benchmark.estimate import accuracy
from farkle.game.engine import IllegalMoveError, Roll, Total
from farkle.kernels.game import Seat, legal_holds
from farkle.pipeline.store import StoredTable

KNOWN = json.loads((ROOT / "tests/more-reference-values.json").read_text())["cases"]
MARKS = {"piggyback-full": pytest.mark.full_size}
CASES = [
    pytest.param(case, id=case["name"], marks=MARKS.get(case["name"], pytest.mark.slow))
    for case in KNOWN
    if case["players"] == 2
]

EXACT = {"preset": "standard", "target": 1500, "ending": "exact-target", "roll_hot_dice": True}
EQUAL = {"preset": "five-dice", "target": 1500, "ending": "equal-turns"}
PIGGYBACK = {
    "piggyback": {"preset": "high-stakes", "target": 1000},
    "piggyback-exact": EXACT | {"piggyback": True, "target": 1000},
    "piggyback-equal-capped": EQUAL | {"piggyback": True, "target": 1000, "score_cap": 1300},
}


@pytest.mark.parametrize("case", CASES)
def test_reference_values_and_games_through_the_engine(case, solved):
    table, games = solved(rules=case["rules"]), 300 if "dice_sets" in case["rules"] else 800
    for question in case["odds"]:
        options = [word for key in ("turn", "dice", "mover") if key in question for word in (f"--{key}", question[key])]
        scores = ",".join(map(str, question["scores"]))
        answer = farkle("odds", "--table", table.location, "--scores", scores, *options, "--json").json
        assert answer["win"] == pytest.approx(question["win"], abs=case["tolerance"]), question
    assert farkle("verify", table.location, "--json").json["ok"]
    first, _ = mean_results(table.layout.rules, strategies(table, "optimal", "optimal"), games, 0)
    assert first == pytest.approx(case["odds"][0]["win"][0], abs=4 * 0.5 / sqrt(games))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [EXACT, EQUAL, *PIGGYBACK.values()], ids=["exact", "equal", *PIGGYBACK])
def test_compare_simulate_and_the_engine_agree(rules, solved):
    table = solved(rules=rules)
    optimal, card, one_roll = strategies(table, "optimal", "card", "one-roll")
    opening = table.position((Seat(0, on_board=False),) * 2)
    assert compare(table.layout.rules, optimal, optimal)[:2] == pytest.approx(opening, abs=1e-9)
    exact = compare(table.layout.rules, card, one_roll)
    assert compare(table.layout.rules, card, optimal).win < 0.5 < exact.win
    for seats, expected in ((["card", "one-roll"], exact.win_first), (["one-roll", "card"], 1 - exact.win_second)):
        found = farkle("simulate", *seats, "--table", table.location, "--games", 400_000, "--seed", 0, "--json").json
        assert found["win"][0] == pytest.approx(expected, abs=4 * found["standard_error"][0])
    assert found["turns"] == pytest.approx(exact.turns_second, abs=4 * found["turns_standard_error"])
    by_engine = mean_results(table.layout.rules, [card, one_roll], 1500, 0)[0]
    assert by_engine == pytest.approx(exact.win_first, abs=4 * 0.5 / sqrt(1500))


@pytest.mark.slow
@pytest.mark.parametrize("rules", [EXACT, EQUAL], ids=["exact", "equal"])
def test_three_players_resume_and_give_the_estimate_little_to_lose(rules, solved, tmp_path):
    config = write_config(tmp_path, players=3, rules=rules, block_size=6)
    farkle("enumerate", config)
    farkle("sort", config)
    assert "Resume with" in attempt("solve", config, "--max-time", "0s").err
    assert "resuming from" in farkle("solve", config).err
    farkle("verify", config)
    found = accuracy(warm(solved(rules=rules)), warm(StoredTable.open(tmp_path / "table.zarr")), games=100)
    assert found.losses["advice"].per_game < 1e-3
    assert found.mean_error < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("rules", [EXACT, EQUAL, PIGGYBACK["piggyback"]], ids=["exact", "equal", "piggyback"])
def test_the_report_the_card_and_the_plan(rules, solved, tmp_path):
    table = ["--table", solved(rules=rules).location]
    found = farkle("report", *table, "--output", tmp_path / "report.html", "--json").json
    assert abs(found["with_head_start"][0] - 0.5) < abs(found["opening"][0] - 0.5)
    farkle("card", *table, "--output", tmp_path / "card.html")
    assert ("makes the target exactly" in (tmp_path / "card.html").read_text("utf-8")) == (rules is EXACT)
    assert farkle("plan", table[1], "--json").json["positions"] == solved(rules=rules).layout.lattice.positions


def test_equal_turns_need_the_seat(solved, tmp_path):
    table = ["--table", solved(rules=EQUAL).location]
    assert "give --mover" in refusal("odds", *table, "--scores", "0,0")
    assert "give --mover" in refusal("plot", *table, "--output", tmp_path)
    assert "from 1 to 2, not 3" in refusal("odds", *table, "--scores", "0,0", "--mover", 3)
    assert "the game is over" in refusal("odds", *table, "--scores", "0,1500", "--mover", 1)
    last_turn = farkle("odds", *table, "--scores", "900,600,1500,0,0", "--mover", 4, "--json").json
    assert (last_turn["exact"], last_turn["win"][3:]) == (True, [0, 0])


def test_equal_turns_end_with_the_last_seat():
    game = at(EQUAL, 500, 1000, 500).after(Total(50)).after(Total(500))
    assert (game.winners, game.after(Total(1000)).winners) == ((), (1, 2))


def test_an_exact_target_is_hit_and_never_passed():
    game = at(EXACT, 1350, 0)
    assert played(game, "222346").turns == 1  # the only hold is worth 200
    with pytest.raises(IllegalMoveError, match="would pass the target"):
        played(game, "115346 11r")
    won = played(game, "115346 15b")
    assert (won.winners, won.seats[0].score) == ((0,), 1500)
    assert played(at(EXACT, 0, 0), "123456 123456b").winners == (0,)  # though hot dice must be rolled


def test_the_risk_of_a_roll_counts_passing_an_exact_target(solved):
    question = ["--table", solved(rules=EXACT).location, "--scores", "1200,0", "--turn", 200, "--roll", "52"]
    risks = {move["then"]: move["farkle_risk"] for move in farkle("advise", *question, "--json").json["moves"]}
    assert risks == pytest.approx({"roll": 5 / 6, "bank": 0})  # only another 5 is legal


def test_a_whole_turn_can_be_entered_as_a_farkle_though_six_dice_always_score():
    assert at("zilch", 500, 0).after(Roll(())).seats[0] == Seat(500, farkles=1)


def test_holds():
    scoring = {"full_house": [1250, 450, 550, 650, 750, 850], "five_of_a_kind": ["win", *[2000] * 5]}
    rules = rules_of({"preset": "kcd", "scoring": scoring})

    def holds(*roll):
        return {hold.faces: "win" if hold.wins else hold.points for hold in legal_holds(rules, roll)}

    assert holds(3, 3, 3, 2, 2, 4) == {(3, 3, 3): 300, (2, 2, 3, 3, 3): 550}
    assert (holds(1, 1, 1, 1, 1, 5)[1, 1, 1, 1, 1, 5], holds(2, 2, 2, 2, 2)[2, 2, 2, 2, 2]) == ("win", 2000)


def test_five_dice_leave_out_what_needs_six():
    shown = farkle("rules", "show", "secure-straight", "--set", "dice=5").out
    assert "all five dice" in shown
    assert not any(words in shown for words in ("1-2-3-4-5-6", "Three pairs", "Six"))


@pytest.mark.parametrize(("preset", "key"), [("secure-straight", "secure_straight"), ("go-farkle", "score_cap")])
def test_a_mix_that_is_refused_names_both_keys(preset, key):
    line = refusal("rules", "show", preset, "--set", "ending=exact-target")
    assert "exact-target" in line
    assert key in line
