"""Under badges each study gives a right answer, or is refused before any solve."""

import pytest
from support.commands import farkle, refusal

from farkle.service.lookup import Lookup

WITH_USES = ["tin-resurrection/none", "tin-warlord/tin-warlord"]
WITHOUT_USES = ["none/priest", "gold-headstart/tin-headstart", "gold-headstart/gold-headstart"]


def match(badges):
    return ["--set", "target=600", "--set", f"badges={badges}"]


def study(badges, *words):
    return farkle(*words, "--rules", "kcd", *match(badges), "--json").json


def opening_question(badges):
    scores = ["100" if name == "gold-headstart" else "0" for name in badges.split("/")]
    return "odds", "--scores", ",".join(scores), "--mover", 1


@pytest.fixture
def no_solving(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Lookup, "table", lambda *_, **__: pytest.fail("a table was opened before the refusal"))


@pytest.mark.parametrize("badges", WITH_USES + WITHOUT_USES)
def test_the_studies_that_know_no_badges_say_so(badges, no_solving):
    for words in (
        "report --rules kcd",
        "card --rules kcd",
        "plot --mover 1 --rules kcd",
        "compare optimal card --rules kcd",
        "simulate optimal card --rules kcd",
        "advise --scores 100,100 --mover 1 --roll 115236 --against card --rules kcd",
        "benchmark kcd --study",
        "measure growth kcd",
        "measure estimate --rules kcd",
        "measure offers",
    ):
        assert "badges" in refusal(*words.split(), *match(badges)), words


@pytest.mark.parametrize("badges", WITH_USES)
def test_there_is_no_best_reply_where_a_badge_has_uses(badges, no_solving):
    for words in ("compare optimal best-reply", "advise --scores 0,0 --mover 1 --roll 115236 --against optimal"):
        assert "badges that have uses" in refusal(*words.split(), "--rules", "kcd", *match(badges))


def test_estimated_rerolls_give_no_exact_comparison(no_solving):
    mixed = "--rules", "kcd", "--set", "dice_sets=odd/ordinary", *match("gold-fortune/none")
    assert "too many ways to roll dice again" in refusal("compare", "optimal", "one-roll", *mixed)


def test_a_table_for_badges_is_not_borrowed(tmp_path):
    (tmp_path / "home.yaml").write_text("preset: kcd\nbadges: priest/none\n")
    assert "for a game with badges" in refusal("compare", f"optimal:{tmp_path}/home.yaml", "one-roll", "--rules", "kcd")


@pytest.mark.slow
@pytest.mark.parametrize("badges", WITHOUT_USES)
def test_the_best_reply_to_perfect_play_is_perfect_play(badges):
    perfect = study(badges, "compare", "optimal", "optimal")
    assert perfect["win_first"] == pytest.approx(study(badges, *opening_question(badges))["win"][0])
    for pair in (("best-reply", "optimal"), ("optimal", "best-reply")):
        assert study(badges, "compare", *pair)["win"] == pytest.approx(perfect["win"])
    reply = study(badges, "compare", "best-reply", "threshold:300")
    assert reply["win"] > study(badges, "compare", "optimal", "threshold:300")["win"]
    asked = study(badges, *opening_question(badges), "--against", "threshold:300")
    assert asked["win"][0] == pytest.approx(reply["win_first"])


@pytest.mark.slow
@pytest.mark.parametrize("badges", WITH_USES + WITHOUT_USES)
def test_a_player_by_other_rules_wins_as_often_as_the_comparison_says(badges, tmp_path):
    (tmp_path / "home.yaml").write_text("preset: kcd\ntarget: 600\n")
    seats = f"optimal:{tmp_path}/home.yaml", "optimal"
    exact, played = study(badges, "compare", *seats), study(badges, "simulate", *seats, "--games", 20000, "--seed", 0)
    assert exact["win_first"] == pytest.approx(played["win"][0], abs=4 * played["standard_error"][0])
    assert exact["win"] <= study(badges, "compare", "optimal", "optimal")["win"] + 1e-12


@pytest.mark.slow
@pytest.mark.parametrize(("badges", "counts"), [("tin-warlord/tin-warlord", 2), ("priest/gold-headstart", 1)])
def test_a_plan_and_an_export_allow_for_the_badges(badges, counts, tmp_path):
    assert farkle("plan", "kcd", *match(badges), "--json").json["positions"] == 2 * (12 * counts) ** 2
    study(badges, "export", tmp_path)
    assert any(badges in script.read_text("utf-8") for script in tmp_path.glob("*/rulebook.js"))
