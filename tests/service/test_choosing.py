from itertools import combinations

import pytest
from support.commands import farkle, refusal

from farkle.analysis.candidates import OwnedDice
from farkle.pipeline.dice_names import read_dice
from farkle.service import choosing


def choose(own, against, target, *more):
    return farkle("choose", "--own", own, "--against", against, "--set", f"target={target}", "--json", *more).json


def test_every_set_is_listed_once():
    dice = read_dice("odd:3,pie,ci,lu,hugo,king:7")
    owned_dice, unfair = OwnedDice(dice, 6), [die.weights for die in dice if die.name != "hugo"]
    expected = {tuple(sorted(some)) for size in range(7) for some in combinations(unfair, size)}
    found = [
        sorted(die.weights for die in owned_dice.dice_of(each) if die.name != "ordinary") for each in owned_dice.every()
    ]
    assert (owned_dice.count, sorted(map(tuple, found))) == (len(expected), sorted(expected))
    assert set().union(*map(owned_dice.neighbours, owned_dice.every())) == set(owned_dice.every())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "against", "target"),
    [("grozav:3,unlucky:2", "lucky:2", 1000), ("pie:2,even:2", "odd", 1500), ("balatro,trinity:3", "ordinary", 750)],
)
def test_it_finds_the_set_that_solving_every_one_does(own, against, target):
    screened, every = choose(own, against, target, "--finalists", 2), choose(own, against, target, "--finalists", 99)
    assert (screened["exhaustive"], screened["all_solved"], every["all_solved"]) == (True, False, True)
    assert screened["sets"][0] == every["sets"][0]
    exact = {tuple(rated["dice"]): rated["win"] for rated in every["sets"]}
    guessed = [rated for rated in screened["sets"] if not rated["exact"]]
    assert [rated["win"] for rated in guessed] == pytest.approx([exact[tuple(r["dice"])] for r in guessed], abs=0.02)


def test_a_search_that_is_not_exhaustive_says_so(monkeypatch):
    monkeypatch.setattr(choosing, "MOST_SCREENED", 10)
    monkeypatch.setattr(choosing, "_SHORTLIST", 4)
    said = farkle("choose", "--own", "weighted:6,misfortune:6,even:6", "--set", "target=400", "--finalists", 1).out
    assert said.splitlines()[1].startswith("weighted:6")
    assert "not exhaustive: of 84 sets" in said
    options = "--rules kcd --set target=400 --set dice_sets=weighted:6/ordinary"
    assert said.splitlines()[-2].endswith(f"farkle play {options}")
    assert said.splitlines()[-1].endswith(f"open /advisor.html after: farkle serve {options}")


@pytest.mark.slow
def test_a_set_that_cannot_be_solved_is_named_and_the_rest_are_ranked():
    # Five dice that always show 1 never farkle, so no lead in the final round is safe from them.
    ones = "1-0-0-0-0-0"
    rules = ["--rules", "minimal", "--set", "target=300", "--set", "ending=final-round", "--set", "dice=5"]
    said = farkle("choose", "--own", f"{ones}:5", "--finalists", 1, *rules).out
    assert said.splitlines()[1].startswith(f"{ones}:4,ordinary")
    assert f"Not ranked, though perhaps better: {ones}:5." in said
    assert "dice_sets:" not in said
    found = farkle("choose", "--own", f"{ones}:5", "--finalists", 99, "--json", *rules).json
    assert [each["dice"] for each in found["left_out"]] == [[ones] * 5]
    assert [rated["dice"].count(ones) for rated in found["sets"]] == [4, 3, 2, 1, 0]
    assert not found["all_solved"]
    assert f"no match against {ones}:5 can" in refusal("choose", "--own", "odd", "--against", f"{ones}:5", *rules)


def test_bad_input():
    assert "the nearest is weighted" in refusal("choose", "--own", "wieghted")
    assert "--against takes 1 to 6 dice" in refusal("choose", "--own", "odd", "--against", "pie:7")
    assert "piggyback" in refusal("choose", "--own", "odd", "--against", "pie", "--rules", "high-stakes")


@pytest.mark.slow
def test_the_most_points_a_turn_are_not_always_the_best_chance():
    def points(dice):
        return farkle("rules", "show", "kcd", "--set", f"dice_sets={','.join(dice)}", "--json").json["expected_turn"]

    best, *others = choose("trinity:6,odd:2", "lucky:2", 750, "--finalists", 4)["sets"]
    (richest,) = (rated for rated in others if rated["dice"] == ["trinity"] * 6)
    assert richest["exact"]
    assert points(richest["dice"]) > points(best["dice"]) + 200
