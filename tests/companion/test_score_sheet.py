"""Keeping score without advice, in Chromium at 360 x 640: the keypad, the sheet, and scores that are set by hand."""

import re

import pytest
from support.browser import expect

pytestmark = pytest.mark.servers

NAMES = ["Ann", "Bo", "Bartholomew Featherstone"]


def rounds(phone):
    return phone.page.evaluate("""[...document.querySelectorAll("#rounds tbody tr")].map(
      (row) => [...row.querySelectorAll("td")].map((cell) => cell.querySelector("b")?.textContent ?? ""))""")


def set_score(phone, place, typed):
    phone.menu("#open-seating")
    phone.page.fill(f"#seating-rows li:nth-child({place + 1}) .score", typed)
    phone.press("#seat")


def test_the_keypad_takes_350_in_four_taps_and_the_sheet_has_a_row_for_each_round(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(NAMES, ["500", "500", "500"])
    for key in ("#switch", "[data-key='3']", "[data-key='50']", "#bank"):
        page.tap(key)
    for key in ("[data-key='6']", "[data-key='7']", "#erase", "[data-key='00']", "[data-key='+100']"):
        page.tap(key)
    phone.sees("[data-key='+1,000']", "+1,000")
    phone.sees("#goal", "Play to 10,000")
    phone.look("keypad")
    phone.press("#bank")
    phone.farkle()
    page.keyboard.type("50\n")
    assert phone.scores == [900, 1200, 500]
    assert phone.texts("#scores li:has(.leads) .score") == ["1,200"]
    phone.press("#open-sheet")
    assert rounds(phone) == [["+350", "+700", "Farkle"], ["+50", "", ""]]
    assert phone.texts("#rounds tfoot td") == ["900", "1,200", "500"]
    phone.look("sheet")

    phone.press("[data-turn='2']")
    assert page.get_attribute("#total", "placeholder") == "700"
    phone.press("[data-key='+50']")
    phone.look("correcting")
    phone.press("#bank")
    assert phone.scores == [900, 1250, 500]

    phone.menu("#open-seating")
    phone.press("#join")
    page.fill("#seating-rows li:last-child .name", "Di")
    page.select_option("#seating-mover", label="Di")
    phone.press("#seat")
    phone.sees("#whose", "Di")
    expect(page.locator("#keypad")).to_be_visible()

    page.set_viewport_size({"width": 1100, "height": 760})
    expect(page.locator("#rounds")).to_be_in_viewport()
    phone.look("desk")


def test_a_forgotten_turn_moves_the_later_ones_on_to_their_players(phone, from_file):
    phone.page.goto(from_file)
    phone.start(NAMES)
    for typed in ("500", "700", "800"):  # Bo's 600 was forgotten
        phone.total(typed)
    phone.correct(2)
    phone.page.check("#inserts")
    phone.total("600")
    phone.page.reload()
    assert (phone.scores, rounds(phone)) == ([1300, 600, 700], [["+500", "+600", "+700"], ["+800", "", ""]])
    phone.sees("#whose", re.compile("^Bo.s turn"))
    phone.press("#undo")
    assert phone.scores == [500, 700, 800]


def test_any_score_can_be_set_by_hand(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo", "Cy"], ["4,000", "3,000", "2,000"])
    set_score(phone, 1, "0")
    phone.sees("#announcements", "Bo went from 3,000 to 0, by hand.")
    phone.sees("#scores .chance", "about")
    set_score(phone, 1, "725")
    phone.tap("123466")
    phone.sees("#advice", "No advice, since these rules cannot lead to these scores")
    phone.move("", "1", "bank")
    set_score(phone, 0, "10,050")
    phone.sees("#announcements", "The final round begins, and 10,050 leads.")
    set_score(phone, 0, "9,000")
    expect(page.locator("#need")).not_to_contain_text("Last turn")
    phone.press("#undo")
    page.reload()
    phone.farkle()
    phone.farkle()
    assert phone.texts("#ranking li") == ["1Ann10,050", "2Cy2,000", "3Bo725"]
    expect(page.locator("#review .graph")).to_be_visible()
    phone.look("ranking")


def test_a_correction_counts_although_the_score_was_later_changed_by_hand(phone, from_file):
    phone.page.goto(from_file)
    phone.start(["Ann", "Bo"])
    phone.total("1,250")
    set_score(phone, 0, "1,250 - 500")
    assert phone.scores == [750, 0]
    phone.correct(1)
    phone.total("1,450")
    phone.sees("#announcements", "Round 1 now has: Ann banked 1,450")
    assert phone.scores == [950, 0]


def test_names_that_differ_only_in_capitals_are_one_name(phone, from_file):
    phone.page.goto(from_file)
    phone.start(["Ann", "ann"])
    phone.sees(".fault", "Another player has this name.")
    phone.start(["Ann", "Bo"])
    phone.menu("#open-seating")
    phone.page.fill("#seating-rows li:last-child .name", "ANN")
    phone.press("#seat")
    phone.sees("#seating-fault", "Two players are called ANN.")
