"""The companion's start screen, rules form and links, in real Chromium at phone size."""

import re
from pathlib import Path

import pytest
from support.browser import expect
from support.commands import farkle
from support.companion import Phone
from support.games import rules_of
from support.rules_form import FAMILY, answer_family_sheet, enter_family_rules, go_to_step, open_plain_form, use_rules

from farkle.pipeline.config import load_config
from farkle.text.rules import sentences

pytestmark = pytest.mark.servers

LINK = "?rules=standard&scores=4200,6100&turn=350&roll=11523"


def saved_config(page):
    """Load the config that the start screen saves for its rules."""
    Phone(page).press("#share-chosen")
    with page.expect_download() as download:
        page.click("#save-config")
    page.click("#sharing-close")
    return load_config(str(Path(download.value.path()))).rules


def test_a_sheet_is_entered_read_back_kept_and_passed_on(phone, browser, from_file):
    page = phone.page
    page.goto(from_file)
    open_plain_form(page)
    answer_family_sheet(page)
    page.reload()  # with the form open
    phone.press("#rules-form-close")
    phone.press("#change-rules")
    go_to_step(page, "turns")
    page.dblclick("#rules-next", delay=150)
    expect(page.locator("#read-back li")).to_have_text(list(sentences(rules_of(FAMILY))))
    scored = {"115236": "250", "444423": "800", "223344": "750", "123455": "200", "223466": "Farkle"}
    assert {roll: page.inner_text(f"[data-roll='{roll}'] td") for roll in scored} == scored
    phone.look("read-back")
    page.fill("#rules-name", " ")
    phone.press("#rules-use")
    phone.sees("#rules-name-fault", "Give the rules a name")
    phone.press("#rules-back")
    use_rules(page, "<b>Gran's</b> & co")
    assert saved_config(page) == rules_of(FAMILY)
    page.click("#share-chosen")
    phone.look("sharing")
    link = page.input_value("#rules-link")

    with browser.new_context() as other_phone:
        other = other_phone.new_page()
        other.goto(from_file)
        other.click("#keep-score")
        other.click("#change-rules")
        use_rules(other, "<b>Gran's</b> & co")  # other rules, with the same name
        for _ in range(2):
            other.goto(link)
            expect(other.locator("#rules")).to_have_value("<b>Gran's</b> & co 2")
        assert saved_config(other) == rules_of(FAMILY)
        assert other.locator("#rules option", has_text="Gran").count() == 2


def test_the_form_marks_a_fault_at_its_field_and_forgets_no_answer(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.press("#change-rules")
    page.fill("#rule-target", "5k")
    page.select_option("#rules-from", "high-stakes")
    go_to_step(page, "turns")
    page.check("#rule-penalty")
    expect(page.locator("#rule-piggyback")).to_be_visible()  # its fold has opened
    phone.press("#rules-next")
    phone.sees("#rule-target-fault", "Write a whole number")
    page.fill("#rule-target", "5.000")
    phone.press("#rules-check")
    phone.sees("#rule-penalty-fault", "cannot be played together with")
    page.uncheck("#rule-penalty")
    page.check("#rule-roll_hot_dice")
    page.fill("#rule-min_bank", "300")
    page.select_option("#rule-bank_with_dice", "0")
    go_to_step(page, "game")
    page.select_option("#rules-from", "minimal")
    phone.press("#rules-check")
    phone.sees("#rules-from-fault", "cannot end")
    go_to_step(page, "turns")
    page.select_option("#rule-bank_with_dice", "2")
    page.check("#rule-confirm")
    page.check("#rule-confirm-after-straight")
    go_to_step(page, "scoring")
    page.click("#rule-scoring-six_of_a_kind-byFace")
    for face, worth in enumerate(["win", "2000", "3000", "4000", "5000", "8x"], 1):
        page.fill(f"#rule-scoring-six_of_a_kind-{face}", worth)
    go_to_step(page, "combos")
    page.click("#add-combination")
    page.fill("#rule-scoring-custom-0-dice", "aabb")
    page.fill("#rule-scoring-custom-0-points", "250")
    use_rules(page, "Ours")
    scoring = {"six_of_a_kind": ["win", 2000, 3000, 4000, 5000, 4800], "custom": {"aabb": 250}}
    changes = {"target": 5000, "roll_hot_dice": True, "min_bank": 300, "bank_with_dice": 2, "scoring": scoring}
    assert saved_config(page) == rules_of({"preset": "minimal", "confirm": {"after": "straight"}, **changes})


def test_going_between_one_value_and_six_never_makes_a_combination_score_nothing(phone, from_file):
    page = phone.page
    page.goto(from_file)
    open_plain_form(page)
    go_to_step(page, "scoring")
    phone.press("#rule-scoring-triples-byFace")
    phone.press("#rules-check")
    phone.sees("#rule-scoring-triples-fault", "What does every face score?")
    phone.look("same-for-all")
    phone.press("#rule-scoring-triples-byFace")
    page.fill("#rule-scoring-four_of_a_kind", "1,000")
    phone.press("#rule-scoring-four_of_a_kind-byFace")
    phone.press("#rule-scoring-five_of_a_kind-byFace")
    page.fill("#rule-scoring-five_of_a_kind-1", "4,000")
    phone.press("#rule-scoring-five_of_a_kind-byFace")
    phone.press("#rules-check")
    phone.sees("#rule-scoring-five_of_a_kind-fault", "What does every face score?")
    page.fill("#rule-scoring-five_of_a_kind", "0")
    use_rules(page, "Ours")
    assert saved_config(page) == rules_of({"preset": "minimal", "scoring": {"four_of_a_kind": 1000}})


def test_a_half_filled_form_is_kept_until_it_is_used_or_thrown_away(phone, from_file):
    page = phone.page

    def target_in(rules, typed=None):
        page.select_option("#rules", rules)
        phone.press("#change-rules")
        shown = page.input_value("#rule-target"), page.is_visible("#resumed")
        if typed:
            page.fill("#rule-target", typed)
        phone.press("#rules-form-close")
        page.wait_for_function("history.state === null")
        return shown

    page.goto(from_file)
    assert target_in("minimal", "7,500") == ("10,000", False)
    assert target_in("standard", "3,000") == ("10,000", False)
    phone.start(["Ann", "Bo"])
    phone.menu("#new-game")
    phone.press("#back")
    page.goto(f"{from_file}?rules=kcd&set=target=500&name=Theirs")
    assert [target_in("minimal"), target_in("standard")] == [("7,500", True), ("3,000", True)]

    phone.press("#change-rules")
    phone.look("resumed")
    phone.press("#rules-again")
    phone.press("#ask-yes")
    expect(page.locator("#rule-target")).to_have_value("10,000")
    phone.press("#rules-form-close")
    assert target_in("standard") == ("10,000", False)
    page.select_option("#rules", "minimal")
    phone.press("#change-rules")
    use_rules(page, "Ours")
    assert saved_config(page).target == 7500
    assert target_in("minimal") == ("10,000", False)


def test_a_link_that_is_cut_short_says_so_and_keeps_no_rules(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}?rules=kcd&set=target=1500&amp;set=opening=300&amp;name=Ours")
    expect(page.locator("#rules")).to_have_value("Ours")
    assert saved_config(page) == rules_of({"preset": "kcd", "target": 1500, "opening": 300})
    phone.press("#share-chosen")
    link = page.input_value("#rules-link")
    page.goto(link[: link.index("Ours") + 2])
    phone.sees("#rules-fault", "cut short")
    phone.look("cut-short")
    assert "Ou" not in phone.texts("#rules option")


def test_kept_rules_are_changed_and_deleted(phone, from_file):
    page = phone.page
    page.goto(from_file)
    enter_family_rules(page)
    phone.press("#change-rules")
    page.fill("#rule-opening", "")
    use_rules(page, "Family")
    assert saved_config(page) == rules_of(FAMILY | {"opening": 0})
    assert page.locator("#rules option", has_text="Family").count() == 1
    phone.press("#change-rules")
    phone.press("#rules-delete")
    phone.press("#ask-yes")
    expect(page.locator("#rules")).to_have_value("standard")
    assert page.locator("#rules option", has_text="Family").count() == 0


def test_a_paper_sheet_is_checked_field_by_field_and_outlasts_a_reload(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo", "Cy", "Ann", "Di"], ["10,200", "4.2k", "4210", "6 100", "300"])
    phone.sees("#score-0-fault", "gets no more turns")
    assert sorted(phone.marked) == ["name-3", "score-0", "score-1", "score-2", "score-4"]
    phone.look("faults")
    page.reload()
    for field, typed in {"name-3": "Al", "score-1": "4,200", "score-2": "4200", "score-4": ""}.items():
        page.fill(f"#{field}", typed)
    page.select_option("#mover", label="Cy")
    phone.press("#start")
    assert phone.scores == [10200, 4200, 4200, 6100, 0]
    phone.sees("#whose", "Cy")


@pytest.mark.parametrize(
    ("bad", "field", "mended"),
    [
        (("4200", "4210"), "score-0", "4200"),
        (("350", "lots"), "turn", "350"),
        (("11523", "11723"), "roll", "11523"),
        (("&roll", "&dice=2&roll"), "dice", "5"),
        (("&roll", "&kept=2&roll"), "kept", ""),
        (("standard", "poker"), "rules", "standard"),
        (("standard", "standard&set=goal=500"), "rules", "standard"),
    ],
)
def test_a_link_with_one_bad_value_keeps_the_rest(bad, field, mended, phone, from_file):
    page = phone.page
    page.goto(from_file + LINK.replace(*bad))
    expect(page.locator("#setup .fault")).to_be_in_viewport()
    assert phone.marked == [field]
    (page.select_option if field == "rules" else page.fill)(f"#{field}", mended)
    assert phone.marked == []
    phone.press("#start")
    phone.sees(".move.best", "27.09%")


def test_a_link_with_changes_and_holds_gets_the_command_lines_advice(phone, from_file):
    changes = ["--rules", "kcd", "--set", "target=1500", "--set", "extend_sets=yes"]
    best = farkle("advise", *changes, "--scores", "0,500", "--kept", "222", "--roll", "234", "--json").json["moves"][0]
    phone.page.goto(f"{from_file}?rules=kcd&set=target=1500&set=extend_sets=yes&scores=0,500&kept=222&roll=234")
    phone.sees(".move.best", f"{best['win']:.2%}")


def entered_dice(page):
    sets = page.locator("#sets fieldset").all()
    dice = {each.locator("legend").inner_text(): each.locator(".set select").last.input_value() for each in sets}
    return dice, page.input_value("#target")


def test_the_form_keeps_each_players_dice_and_the_target(phone, from_file):
    page, as_typed = phone.page, ({"Dice of Ann": "odd", "Dice of Bo": "pie"}, "3,000")
    page.goto(from_file)
    page.check("#change")
    for field, typed in {"name-0": "Ann", "name-1": "Bo", "target": "3,000"}.items():
        page.fill(f"#{field}", typed)
    page.select_option("#die-0-5", "odd")
    page.select_option("#die-1-5", "pie")
    page.select_option("#rules", "five-dice")
    page.click("#add")
    page.uncheck("#change")
    page.reload()
    page.select_option("#rules", "kcd")
    page.get_by_label("Remove Player 3").click()
    page.check("#change")
    assert entered_dice(page) == as_typed
    phone.look("entries")

    page.click("#add")
    page.get_by_label("Remove Player 1").click()
    assert entered_dice(page)[0] == {"Dice of Bo": "pie", "Dice of Player 2": "ordinary"}

    page.goto(f"{from_file}?rules=kcd&dice_sets=pie:6/odd:6&target=3,000&scores=0,10")
    page.select_option("#starter", label="Player 2")
    page.fill("#name-0", "Ann")
    page.fill("#name-1", "Bo")
    assert entered_dice(page) == as_typed
    page.uncheck("#under-way")
    assert entered_dice(page) == as_typed


def test_a_recent_opponent_takes_two_taps_and_the_matches_are_told_apart(phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "kcd")
    page.check("#change")
    page.fill("#target", "500")
    page.select_option("#die-0-5", "odd")
    page.select_option("#die-1-0", label="Own weights…")
    page.fill("#die-1-0", "6-0-1")
    phone.start(["Henry", "Miller"])
    phone.sees("#die-1-0-fault", "six weights")
    page.fill("#die-1-0", "6-0-1-1-6-4")
    phone.press("#start")
    phone.menu("#new-game")
    page.select_option("#die-1-0-list", "ordinary")
    page.select_option("#die-1-5", "pie")
    page.fill("#target", "1,000")
    phone.start(["Henry", "Innkeeper"])
    phone.menu("#new-game")
    assert entered_dice(page) == ({"Dice of Henry": "odd", "Dice of Innkeeper": "pie"}, "1,000")
    page.uncheck("#change")
    page.select_option("#rules", "standard")
    phone.start(["Ann", "Bo", "Cy"])

    phone.menu("#new-game")
    phone.look("opponents")
    phone.press("#opponents button:has-text('Miller')")
    page.dblclick("#start", delay=100)
    expect(page.locator("#scores .name")).to_have_text(["Henry", "Miller"])
    assert phone.tray == ""
    phone.menu("#new-game")
    against_miller = re.escape("Kingdom Come to 500 · Henry: Odd · Miller: 6-0-1-1-6-4")
    assert len(re.findall(against_miller, page.inner_text("#earlier"))) == 2
    assert "Kingdom Come to 1,000 · Henry: Odd · Innkeeper: Pie" in page.inner_text("#earlier")
