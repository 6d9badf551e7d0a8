"""The rules form's steps and words, the names of rules, and rules that arrive by a link, in real Chromium."""

import pytest
from support.browser import expect
from support.games import rules_of
from support.page_scripts import in_page, in_worker
from support.rules_form import go_to_step, open_plain_form, use_rules

from farkle.kernels.game import Rules
from farkle.pipeline.config import PRESETS

pytestmark = pytest.mark.servers

OURS = "?rules=kcd&set=target=500&name=Ours"


def kept_rules(page, name):
    return Rules.model_validate(page.evaluate("(name) => rulesNamed(name).rules", name))


def test_the_form_starts_from_the_chosen_rules_and_back_goes_back_a_step(phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", label="Kingdom Come")
    expect(page.locator("#setup-rules p")).to_be_hidden()
    phone.look("rules-card")
    phone.press("#change-rules")
    expect(page.locator("#rule-ending-immediate")).to_be_checked()
    steps = ["Game", "Scoring", "Combos", "Turns", "Check"]
    current = page.locator("#rules-form [aria-current]")
    for step in steps:
        expect(current).to_have_text(step)
        phone.look(f"form-{step.lower()}")
        if step != "Check":
            phone.press("#rules-next")
    for step in reversed(steps):
        expect(current).to_have_text(step)
        page.go_back()
    expect(page.locator("#rules-form")).to_have_count(0)

    phone.press("#change-rules")
    go_to_step(page, "turns")
    page.keyboard.press("Escape")
    page.wait_for_function("history.state === null")
    expect(page.locator("#rules-form")).to_have_count(0)


def test_a_sheets_own_words_find_their_fields_and_its_name_may_be_a_presets(phone, from_file):
    page = phone.page
    page.goto(from_file)
    open_plain_form(page)
    page.get_by_label("Play to").last.fill("2.000")
    page.get_by_label("to open").fill("725")
    phone.press("#rules-check")
    phone.sees("#rule-opening-fault", "counts in 50s, so it cannot take 725. The nearest is 750.")
    page.get_by_label("to open").fill("750")
    go_to_step(page, "combos")
    page.get_by_label("Two pairs").fill("250")
    go_to_step(page, "turns")
    page.get_by_label("wipe your score").check()
    expect(page.get_by_text("To wipe your score, make it 20,000")).to_be_visible()
    page.get_by_label("Points lost").fill("20,000")
    page.get_by_text("rarer rules").click()
    page.get_by_label("Special dice").fill("Devil\N{RIGHT SINGLE QUOTATION MARK}s head")  # as an iPhone types it
    phone.look("form-rare")
    go_to_step(page, "check")
    expect(page.locator("#read-back + table")).to_contain_text("Two pairs250")
    page.fill("#rules-name", "Zilch")
    phone.press("#rules-use")
    expect(page.locator("#rules")).to_have_value("Our Zilch")
    changes = {"target": 2000, "opening": 750, "dice_sets": "devils-head", "scoring": {"custom": {"aabb": 250}}}
    penalty = {"farkles": 3, "points": 20000, "floor": 0}
    assert kept_rules(page, "Our Zilch") == rules_of({"preset": "minimal", "penalty": penalty, **changes})

    page.select_option("#rules", "kcd")
    phone.press("#change-rules")
    go_to_step(page, "check")
    page.fill("#rules-name", "zilch")
    phone.press("#rules-use")
    phone.sees("#rules-name-fault", "You have other rules called “Our Zilch”.")


def test_one_button_multiplies_all_that_was_copied_from_a_sheet_whose_1_is_10(phone, from_file):
    page = phone.page
    page.goto(from_file)
    open_plain_form(page)
    page.fill("#rule-target", "1,000")
    go_to_step(page, "scoring")
    for key, typed in {"one": "10", "five": "5", "triples-1": "30", "four_of_a_kind": "2x"}.items():
        page.fill(f"#rule-scoring-{key}", typed)
    go_to_step(page, "combos")
    page.click("#add-combination")
    for key, typed in {"aabb": "25", "0-dice": "35", "0-points": "20"}.items():
        page.fill(f"#rule-scoring-custom-{key}", typed)
    go_to_step(page, "turns")
    page.check("#rule-penalty")
    page.select_option("#rule-penalty-farkles", "2")
    phone.press("#rules-check")
    phone.sees("#ask-words", "by ten")
    phone.look("times-ten")
    phone.press("#ask-yes")
    use_rules(page, "Tens")
    scoring = {"triples": [300, 200, 300, 400, 500, 600], "four_of_a_kind": "2x", "custom": {"aabb": 250, "35": 200}}
    penalty = {"farkles": 2, "points": 500, "floor": 0}
    assert kept_rules(page, "Tens") == rules_of({"preset": "minimal", "scoring": scoring, "penalty": penalty})


def test_too_large_a_game_is_warned_of_before_it_starts_and_can_be_scored(phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "high-stakes")
    phone.press("#change-rules")
    page.fill("#rule-target", "50,000")
    go_to_step(page, "check")
    phone.sees("#form-warning", "too big for this page to give advice. Play to ")
    phone.look("form-too-large")
    phone.press("#rules-use")
    phone.sees("#rules-warning", "too big for this page to give advice. Play to ")
    phone.look("start-too-large")
    page.select_option("#rules", "kcd")
    expect(page.locator("#rules-warning")).to_be_hidden()
    page.select_option("#rules", "Our rules")
    phone.start(["Ann", "Bo"])
    phone.move("155523", "1555", "bank")
    assert phone.scores == [600, 0]


def test_the_target_that_is_offered_is_the_highest_round_one_that_fits():
    judge = """(json) => {
      const isTooLarge = (target) => sizeOfSolve(rulesFrom({ ...json, target })).isTooLarge;
      const offered = Number(/Play to ([\\d,]+)/.exec(warningOn(rulesFrom(json)))[1].replace(",", ""));
      return [isTooLarge(offered), isTooLarge(ROUND_TARGETS[ROUND_TARGETS.indexOf(offered) - 1])];
    }"""
    assert in_worker(judge, rules_of({"preset": "zilch", "target": 100000}).model_dump(mode="json")) == [False, True]


def test_presets_are_shown_by_their_titles_and_other_names_stay():
    titles = in_page("(names) => names.map(rulesTitle)", [*PRESETS, "kcd (changed)", "kcd at home"])
    assert len(set(titles) - set(PRESETS)) == len(titles)
    assert titles[-2:] == ["Kingdom Come (changed)", "kcd at home"]


def test_a_friend_is_told_that_rules_arrived_and_how_a_second_version_differs(phone, from_file):
    page = phone.page
    page.goto(from_file + OURS)
    phone.sees("#arrived", "Rules have arrived: “Ours”")
    phone.press("#paste-rules")
    page.fill("#pasted-link", "https://example.org/?utm_source=chat")
    phone.press("#open-pasted")
    phone.sees("#pasted-link-fault", "not a link to Farkle rules")
    phone.look("paste")
    page.fill("#pasted-link", f"Ready? Ours: https://example.org/{OURS}&set=scoring.straight=2000 See you!")
    phone.press("#open-pasted")
    phone.sees("#arrived", "“Ours 2”")
    assert phone.texts("#arrived p")[1:] == ["Theirs: 1-2-3-4-5-6: 2,000.", "Yours: 1-2-3-4-5-6: 1,500."]
    phone.look("arrived")
    page.goto(from_file + OURS)
    phone.sees("#arrived", "You had them already.")


def test_the_games_own_link_leaves_the_game_on_screen(phone, from_file):
    page = phone.page
    page.goto(from_file + OURS)
    phone.start(["Ann", "Bo"])
    phone.move("152346", "15", "bank")
    page.goto(from_file + OURS)
    assert phone.scores == [150, 0]
    page.goto(from_file + OURS.replace("500", "1000"))
    phone.sees("#arrived", "“Ours 2”")


def test_the_link_goes_to_the_share_sheet_where_there_is_one(phone, from_file):
    page = phone.page
    page.goto(from_file + OURS)
    page.evaluate("delete Navigator.prototype.share")
    phone.press("#share-chosen")
    expect(page.locator("#send-rules-link")).to_be_hidden()
    phone.press("#sharing-close")
    page.evaluate(
        "void (navigator.share = async (given) => { globalThis.sent = given; throw new Error('cancelled'); })"
    )
    phone.press("#share-chosen")
    phone.look("share-sheet")
    phone.press("#send-rules-link")
    assert page.evaluate("sent") == {"title": "Farkle rules: Ours", "url": page.input_value("#rules-link")}
