"""The game page's form for a new game, in Chromium at phone size."""

import pytest
from support.browser import PHONE, expect

from farkle.match.record import saved_games

pytestmark = [pytest.mark.servers, pytest.mark.parametrize("player", [PHONE], ids=["phone"], indirect=True)]

ENTRIES = {"name-0": "Ann", "die-0-0": "odd", "die-0-5": "lucky", "die-1-0": "pie", "target": "3,000"}


def fill_in(player):
    page = player.page
    page.goto(f"{player.address}?new")
    page.select_option("#kind-1", "one-roll")
    page.check("#own-dice")
    page.uncheck("#setup-tutor")
    for field, typed in ENTRIES.items():
        page.fill(f"#{field}", typed)


def entries(page):
    return {field: page.input_value(f"#{field}") for field in ENTRIES}


def test_entries_outlast_other_choices_a_game_and_a_reload(player):
    page = player.page
    fill_in(player)
    page.select_option("#rules", "five-dice")
    page.select_option("#count", "3")
    page.uncheck("#own-dice")
    page.select_option("#rules", "zilch")  # too slow to solve with these dice, but nobody here needs a table
    page.select_option("#count", "2")
    page.check("#own-dice")
    assert entries(page) == ENTRIES
    page.click("#setup summary")
    expect(page.locator("#setup-rules")).to_contain_text("When a player reaches 3,000")
    player.look("entries")

    player.press("#start")
    player.sees("#goal", "3,000")
    assert page.locator("#dice .kind").all_text_contents() == ["odd", *["ordinary"] * 4, "lucky"]
    page.reload()
    player.press("#new")
    page.wait_for_selector("#match")
    assert (entries(page), page.input_value("#rules"), page.input_value("#kind-1")) == (ENTRIES, "zilch", "one-roll")


def test_a_lost_reply_starts_one_game(player):
    page, before = player.page, len(saved_games())

    def lose_reply(route):
        route.fetch()
        route.abort()

    fill_in(player)
    page.route("**/api/games", lose_reply, times=1)
    player.press("#start")
    page.get_by_role("button", name="Try again").click()
    player.sees("#scores", "Ann")
    assert len(saved_games()) == before + 1
    player.press("#new")
    player.press("#start")
    page.wait_for_selector("#game")
    assert len(saved_games()) == before + 2


def test_a_refusal_is_in_a_players_words(player):
    fill_in(player)
    player.page.select_option("#rules", "high-stakes")
    player.press("#start")
    player.sees(".fault", "Taking over a turn cannot be combined with sets of dice that differ.")
    expect(player.page.locator("#die-0-0")).to_be_focused()
    player.look("refusal")
