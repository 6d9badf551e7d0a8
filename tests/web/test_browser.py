"""Whole games, the card and the report in real Chromium."""

import io
import re

import pytest
from support.browser import PHONE, photograph
from support.commands import farkle
from support.games import EVERY_RULE

pytestmark = pytest.mark.servers

FARKLE = "223346"
BLUE, WHITE = "rgb(23, 89, 200)", "rgb(255, 255, 255)"


def colour(player, selector):
    return player.page.locator(selector).first.evaluate("die => getComputedStyle(die).backgroundColor")


def test_a_standard_game_between_people_to_a_tie(player):
    player.start("standard", "person:<img src=x onerror=a()>", "person:Bo")
    assert player.enabled == ["Roll Dice"]
    player.roll("115236")
    assert (player.selected, player.enabled, colour(player, ".rolled-die")) == ("", [], WHITE)
    player.select("12")
    assert (player.enabled, player.text("#selected")) == ([], "no score")
    assert "a 2 scores nothing" in player.text("#why")
    player.page.click("#dice [data-face='2']")
    player.select("15")
    assert (player.enabled, player.text("#selected"), colour(player, "[aria-pressed=true]")) == (
        ["Roll Dice"],
        "250",
        BLUE,
    )
    assert "500 in one turn to get on the board" in player.text("#why")
    player.look("opening")
    player.roll("155")
    assert player.faces(".aside:disabled") == "115"
    player.roll("122334", keep="155")
    assert (player.announced, player.faces(".aside"), player.text("#turn")) == (["hot-dice"], "", "450")
    player.look("hot-dice")
    player.roll("22346", keep="1")
    assert (player.announced, player.faces(".aside"), player.faces(".farkled")) == (["farkle"], "1", "22346")
    assert player.text("#whose") == "Bo\N{RIGHT SINGLE QUOTATION MARK}s turn"
    player.look("farkle")

    player.score_with(*["222333"] * 4)
    assert player.announced == ["bank", "final-round"]
    assert "10,000 to beat" in player.text("#whose")
    player.page.reload()
    player.page.wait_for_selector("#announcements .final-round")
    player.look("final-round")
    player.score_with(*["222333"] * 4)
    assert (player.announced, player.enabled) == (["bank", "tie"], [])
    assert "<img src=x onerror=a()> and Bo share the win" in player.text("#announcements")
    assert re.search(r"Bo(\s+\S+%){3}\s+50.00%", player.page.wait_for_selector("#review").inner_text())
    assert player.page.locator("main img").count() == 0
    player.look("tie")


def test_a_secure_straight_game_to_an_instant_win(player):
    player.start("secure-straight", "person", "one-roll")
    player.roll("123456")
    player.select("123456")
    assert (player.text("#selected"), player.enabled) == ("1,000 secure", ["Roll Dice", "Done"])
    player.roll(FARKLE)
    assert player.announced == ["secure-straight", "farkle"]
    assert "1,000" in player.text("#scores li:first-child")
    player.look("secure-straight")

    player.roll("123456")
    for _ in range(9):
        assert (player.selected, player.enabled) == ("123456", ["Roll Dice"])
        player.roll("123456")
    player.roll(FARKLE)
    assert player.announced == ["secure-straight", "farkle", "final-round"]

    player.roll("111236")
    player.select("111")
    assert player.enabled == ["Roll Dice"]
    assert "must catch up with 10,000" in player.text("#why")
    player.look("catch-up")
    player.roll("555")
    player.roll("444444", keep="555")
    player.select("444444")
    assert (player.enabled, "win the game" in player.text("#why")) == (["Done"], True)
    player.bank()
    assert player.announced == ["instant-win", "win"]


def test_a_whole_game_against_optimal_with_the_tutor(player):
    page = player.page
    player.start("standard", "person", "optimal")
    player.roll("111122")
    player.roll("52346", keep="1")
    assert re.search(
        r"keep 1 and roll 5 dice lowered .* by \d.* Best was to keep 1 1 1 1 2 2", player.text("#verdict.mistake")
    )
    player.moving(lambda: page.click("#take-back"))
    assert (player.faces(".rolled-die"), player.selected) == ("111122", "")
    player.bank("111122")

    player.roll("152346")
    assert (player.selected, player.enabled) == ("152346", ["Roll Dice"])
    assert player.faces("button:enabled") == ""
    page.keyboard.press("Shift+Digit1")
    assert player.selected == "152346"
    player.look("computer")

    page.uncheck("#tutor")
    assert not page.is_visible("#graph")
    assert "to win" not in player.text("#scores")
    page.check("#tutor")
    turns = 0
    while not {"win", "tie"} & set(player.announced):
        if player.text("#whose").startswith("Your") and player.faces(".rolled-die"):
            page.click("#hint")
            keep, then = re.match(r"Keep ([\d ]+) and (\w+)", player.text(".advice")).groups()
            assert player.selected == ""
            player.select(keep.replace(" ", ""))
            turns += then == "bank"
            if turns == 5 and then == "bank":
                player.look("game")
            (player.roll if then == "roll" else player.bank)()
        else:
            (player.roll if player.enabled == ["Roll Dice"] else player.bank)()
    assert "Choosing to keep 1 1 1 1 2 2 and bank 1,500 lowered" in page.wait_for_selector("#review").inner_text()
    assert page.locator("#review li").count() == 1
    assert len(page.get_attribute(".graph polyline", "points").split()) > 50


def test_four_seats_by_keyboard_and_auto_play_with_no_table(player):
    page = player.page
    player.start("zilch", "person", "threshold", "max-points", "one-roll", tutor=False)
    player.dice.queue += ["111523", "152346"]
    player.moving(lambda: page.keyboard.press("Enter"))
    for key in ("Space", "Tab", "Space", "Digit1", "Digit2", "Shift+Digit2"):
        page.keyboard.press(key)
    assert (player.selected, player.text("#selected")) == ("111", "1,000")
    player.look("four-seats")
    player.moving(lambda: page.keyboard.press("d"))
    page.check("#auto")
    page.wait_for_selector("#announcements :text('threshold:350 banked 1,500')")
    page.uncheck("#auto")


@pytest.mark.parametrize("player", [PHONE], indirect=True)
def test_a_missing_table_is_solved_with_progress(player):
    page = player.page
    page.goto(player.address)
    page.select_option("#rules", "house")
    page.click("#start")
    assert "Solving the game" in page.wait_for_selector("#preparing").inner_text()
    assert "% to win" in page.wait_for_selector("#scores", timeout=120_000).inner_text()


@pytest.mark.parametrize(
    "config",
    [
        {"rules": "standard"},
        {"rules": EVERY_RULE["rules"] | {"roll_hot_dice": False}},
        {"rules": {"preset": "standard", "target": 2000, "extend_sets": True}},
    ],
)
def test_the_card_prints_on_one_page(config, browser, solved, tmp_path):
    from pypdf import PdfReader

    farkle("card", "--table", solved(**config).location, "--output", tmp_path / "card.html")
    page = browser.new_page(viewport={"width": 780, "height": 1000})
    page.goto((tmp_path / "card.html").as_uri())
    photograph(page, "card-standard" if config["rules"] == "standard" else "card-fullest")
    for paper in ("A4", "Letter"):
        assert len(PdfReader(io.BytesIO(page.pdf(format=paper))).pages) == 1


@pytest.mark.parametrize("player", [PHONE], indirect=True, ids=["phone"])
def test_a_match_with_loaded_dice_that_is_named_in_the_form(player):
    page = player.page
    page.goto(player.address)
    page.check("#own-dice")
    for place, name in {"0-0": "odd", "0-1": "Devil's head", "0-2": "mathematician", "1-0": "6-1-3-3-0"}.items():
        page.fill(f"#die-{place}", name)
    page.select_option("#rules", "kcd")
    page.fill("#target", "1050")
    page.select_option("#first", "Seat 2")
    player.press("#start")
    player.sees(".fault", "needs six weights")
    player.look("dice-fault")
    page.fill("[aria-invalid]", "pie")
    player.press("#start")
    page.wait_for_selector("#game", timeout=120_000)
    player.pause()
    assert page.locator("#dice .kind").all_text_contents() == ["pie"] + ["ordinary"] * 5
    player.roll(FARKLE)
    player.roll("1j1246")
    page.keyboard.press("h")
    player.sees("#hints .advice", "1 (odd), J (devils-head), 1 (mathematician)")
    page.get_by_label("1, mathematician").click()
    player.look("loaded")
    player.roll("1j345")
    player.sees("#verdict", "keep 1 (mathematician) and roll 5 dice")
    assert page.locator("#dice .kind").all_text_contents()[:3] == ["mathematician", "odd", "devils-head"]
    for key in "1j345":
        page.keyboard.press(key)
    player.roll("1j1234")
    player.bank("171")  # a joker's face is 7
    player.sees("#announcements", "You won")
    assert "keep 1 (mathematician)" in page.wait_for_selector("#review").inner_text()
    player.look("loaded-review")
