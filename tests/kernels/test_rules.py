"""Scoring, and the `rules` commands."""

import json
from itertools import product

import pytest
from support.commands import ROOT, farkle, refusal, write_config
from support.games import distinct_rolls

from farkle.kernels.game.holds import legal_holds
from farkle.pipeline.config import PRESETS, RunConfig, load_config

EXPECTED_TURNS = json.loads((ROOT / "tests/reference-values.json").read_text())["expected_turn"]


@pytest.mark.parametrize(
    ("rules", "roll", "hold", "points"),
    [
        ("standard", "111", "111", 300),
        ("standard", "111155", "111155", 1500),
        ("standard", "222236", "222", 200),
        ("go-farkle", "222236", "222", None),
        ("standard", "152", "125", None),
        ("minimal", "1111", "1111", 1100),
        ("minimal", "1222", "1222", 300),
        ("kcd", "1111", "1111", 2000),
        ("kcd", "123455", "123455", 550),
        ("secure-straight", "333344", "333344", None),
        ("zilch", "333344", "333344", 1500),
        ({"preset": "zilch", "scoring": {"three_pairs": None}}, "223366", "223366", 500),
    ],
)
def test_scoring_example(rules, roll, hold, points):
    holds = legal_holds(RunConfig(rules=rules).rules, map(int, roll))
    assert {held.faces: held.points for held in holds}.get(tuple(map(int, hold))) == points


@pytest.mark.parametrize("known", EXPECTED_TURNS, ids=lambda known: known["rules"]["preset"])
def test_expected_turn(known, tmp_path):
    shown = farkle("rules", "show", write_config(tmp_path, rules=known["rules"]), "--json").json
    assert shown["expected_turn"] == pytest.approx(known["points"], abs=known["tolerance"])


def literal_thresholds(rules):
    """The total from which banking beats rolling for points, by plain recursion over every roll."""
    rolls = {dice: [(ways, legal_holds(rules, roll)) for roll, ways in distinct_rolls(dice)] for dice in range(1, 7)}
    worth, thresholds = {}, {}
    for total, dice in product(range(12_000, -1, -50), rolls):
        rolled = 0
        for ways, holds in rolls[dice]:
            reached = [(total + hold.points, hold.dice_left) for hold in holds]
            rolled += ways / 6**dice * max((worth.get(place, place[0]) for place in reached), default=0)
        worth[total, dice] = max(total, rolled)
        if total >= rolled:
            thresholds[str(dice)] = total
    return thresholds


def test_show_gives_farkle_chances_and_thresholds():
    shown = farkle("rules", "show", "minimal", "--json").json
    assert [shown["farkle_chance"][dice] for dice in "126"] == pytest.approx([4 / 6, 16 / 36, 1440 / 46656])
    assert shown["bank_from"] == [literal_thresholds(load_config("minimal").rules)]
    text = farkle("rules", "show", "zilch").out
    assert "3 farkles in a row cost 500" in text
    assert "never" in text  # six dice always score, so they are always rolled


def test_list_names_every_preset():
    assert list(farkle("rules", "list", "--json").json["presets"]) == list(PRESETS)


@pytest.mark.parametrize("preset", PRESETS)
def test_init_writes_a_config_that_reads_back_as_its_preset(preset, tmp_path):
    farkle("rules", "init", tmp_path / "house.yaml", "--rules", preset)
    assert load_config(str(tmp_path / "house.yaml")).rules == load_config(preset).rules


def test_init_leaves_an_existing_file_alone(tmp_path):
    (tmp_path / "house.yaml").write_text("mine")
    assert "exists already" in refusal("rules", "init", tmp_path / "house.yaml")
    assert (tmp_path / "house.yaml").read_text() == "mine"
