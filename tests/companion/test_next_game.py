"""A new game on the companion has the rules that were read back, and the dice of those who play it."""

import pytest
from support.browser import expect
from support.games import rules_of
from support.rules_form import use_rules

from farkle.kernels.game import Rules
from farkle.text.rules import sentences

pytestmark = pytest.mark.servers


def started(phone, *names):
    """Start the game, under other names if any are given, and give its rules."""
    for place, name in enumerate(names):
        phone.page.fill(f"#name-{place}", name)
    phone.press("#start")
    phone.page.wait_for_selector("#play")
    return Rules.model_validate(phone.page.evaluate("playing.kept.start.rules"))


def change_rules(phone, name, **answers):
    """Change the chosen rules, and give the sentences that were read back."""
    phone.press("#change-rules")
    for key, typed in answers.items():
        phone.page.fill(f"#rule-{key}", typed)
    phone.press("#rules-check")
    phone.page.wait_for_selector("#read-back")
    read_back = phone.texts("#read-back li")
    phone.press("#rules-back")
    use_rules(phone.page, name)
    return read_back


@pytest.mark.parametrize("die", ["ordinary", "odd"])
def test_the_game_and_its_link_have_the_target_and_the_dice_that_were_read_back(die, phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "kcd")
    page.check("#change")
    page.fill("#target", "1,500")
    page.select_option("#die-0-0", die)
    read_back = change_rules(phone, "Ours", target="500")
    wanted = rules_of({"preset": "kcd", "target": 500, "dice_sets": f"{die}/ordinary"})
    assert read_back == list(sentences(wanted))
    phone.press("#share-chosen")
    assert "target=500&" in page.input_value("#rules-link")
    phone.press("#sharing-close")
    assert started(phone) == wanted


def test_rules_that_are_changed_in_mid_game_are_the_next_games(phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "kcd")
    page.check("#change")
    page.fill("#target", "1,000")
    page.select_option("#die-0-0", "odd")
    started(phone)
    changes = {"preset": "kcd", "dice_sets": "odd/ordinary"}
    # First a preset becomes rules of their own, and then those change.
    for answers in ({"target": "500"}, {"target": "600"}, {"opening": "300"}):
        phone.menu("#new-game")
        change_rules(phone, "Ours", **answers)
        phone.press("#back")
        page.reload()
        phone.menu("#new-game")
        expect(page.locator("#rules")).to_have_value("Ours")
        changes |= answers
        assert started(phone) == rules_of(changes)

    phone.menu("#new-game")
    phone.press("#earlier-games .open:has-text('Ours to 500')")
    assert page.evaluate("playing.kept.start.rules.target") == 500
    phone.menu("#new-game")
    assert started(phone) == rules_of(changes)
    phone.menu("#new-game")
    page.select_option("#rules", "kcd")
    started(phone)
    phone.menu("#new-game")
    expect(page.locator("#rules")).to_have_value("kcd")


@pytest.mark.parametrize("fair_players", [("Ann", "Bo"), ("Henry", "Miller")])
def test_playing_again_brings_your_own_name_and_dice_back_after_a_fair_game(fair_players, phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "kcd")
    page.check("#change")
    page.fill("#target", "500")
    page.select_option("#die-0-0", "odd")
    page.select_option("#die-1-0", "pie")
    loaded = started(phone, "Henry", "Miller")
    phone.menu("#new-game")
    for die in ("#die-0-0", "#die-1-0"):
        page.select_option(die, "ordinary")
    started(phone, *fair_players)
    phone.menu("#new-game")
    phone.sees("#opponents button:has-text('pie')", "Henry: Odd")
    expect(page.locator("#opponents [aria-pressed=true]")).to_have_count(1 if "Ann" in fair_players else 0)
    phone.look("play-again")
    phone.press("#opponents button:has-text('pie')")
    assert started(phone) == loaded
    assert phone.texts("#scores .name") == ["Henry", "Miller"]
