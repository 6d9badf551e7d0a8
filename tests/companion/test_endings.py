"""Games of rounds, play-offs and playing alone, in Chromium at 360 x 640."""

import re
from pathlib import Path

import pytest
from support.browser import expect
from support.commands import farkle

pytestmark = pytest.mark.servers

STRAIGHT, NOTHING = "123456", "223346"


def downloaded(phone, press, folder):
    with phone.page.expect_download() as download:
        press()
    path = Path(folder) / download.value.suggested_filename
    download.value.save_as(path)
    return path


def play_rounds(phone, *rolls):
    """Roll each of these as a whole turn: a straight is banked."""
    for roll in rolls:
        phone.will_roll(roll)
        phone.press("#roll-dice")
        if roll == STRAIGHT:
            bank_the_straight(phone)


def bank_the_straight(phone):
    phone.page.wait_for_selector("#thrown[data-shows=roll]")
    for face in STRAIGHT:
        phone.page.keyboard.press(face)
    phone.press("#done")


def test_a_game_alone_sets_a_record_that_the_next_one_must_beat(phone, from_file, tmp_path):
    page = phone.page
    phone.open_as_a_newcomer(from_file)
    phone.sees("#play-alone", "Play alone")
    phone.look("three-ways")
    phone.press("#play-alone")
    page.select_option("#rules", "facebook")
    phone.sees("#alone-note", "Perfect play reaches 5,650 half the time.")
    phone.look("alone-setup")
    phone.will_roll(STRAIGHT)
    phone.press("#start")
    phone.sees("#goal", "Round 1 of 10")
    phone.sees("#to-beat", "5,650")
    bank_the_straight(phone)
    play_rounds(phone, NOTHING, STRAIGHT)
    page.reload()
    phone.sees("#goal", "Round 4 of 10")
    phone.sees("#scores .chance", re.compile(r"\d\d\.\d\d%"))
    phone.look("alone")
    play_rounds(phone, *[NOTHING] * 7)
    phone.sees(".result", re.compile("Your first record!2,000 does not beat 5,650"))
    page.wait_for_selector("#review .graph")
    expect(page.locator("#review .habit i").first).to_contain_text(re.compile(r"to go in round \d of 10"))
    phone.look("first-record")
    saved = downloaded(phone, lambda: phone.menu("#save-record"), tmp_path)
    assert "You" in farkle("review", saved).out
    page.keyboard.press("Escape")

    phone.will_roll(STRAIGHT)
    phone.press(".result button")
    phone.sees("#to-beat", "2,000")
    bank_the_straight(phone)
    play_rounds(phone, STRAIGHT, STRAIGHT)
    phone.will_roll(STRAIGHT)
    phone.press("#roll-dice")
    phone.sees("#caveat", "The score to beat is passed, so the advice plays for the most points.")
    phone.press("#hint")
    phone.sees("#advice .columns", "Mean score")
    phone.look("for-points")
    phone.press("[data-move='123456 bank']")
    phone.sees("#verdict", re.compile(r"gave up \d+ points on average"))
    play_rounds(phone, *[NOTHING] * 5, STRAIGHT)
    phone.sees(".result", "A new record!7,000 beats your record of 2,000.")
    phone.look("new-record")

    # A game that is taken back has no record. A record outlasts its game, and travels in a backup.
    phone.press("#undo")
    phone.menu("#new-game")
    phone.press("#progress .practise")
    phone.sees("#practice-body", re.compile(r"over 10 rounds.*To beat.*Round \d+ of 10"))
    phone.look("practise-alone")
    page.keyboard.press("Escape")
    expect(page.locator("#alone-note")).to_have_text("Your record is 2,000.")
    phone.press("#earlier-games .delete >> nth=1")
    phone.press("#ask-yes")
    backup = downloaded(phone, lambda: phone.press("#back-up"), tmp_path)
    page.evaluate("localStorage.clear()")
    page.set_input_files("#backup-file", backup)
    page.wait_for_selector("#backup-note:has-text('Restored')")
    expect(page.locator("#alone-note")).to_have_text("Your record is 2,000.")
    page.fill("#name-0", "Ann")
    expect(page.locator("#alone-note")).to_contain_text("no record")
    page.fill("#scoreToBeat", "8,000")
    phone.press("#start")
    phone.sees("#to-beat", "8,000")


def test_playing_alone_says_what_it_does_to_the_rules(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}?rules=facebook&set=penalty.floor=0&name=Floored")
    phone.press("#play-alone")
    phone.sees("#alone-note", "the lowest score is -1,500, not 0.")
    page.fill("#scoreToBeat", "lots")
    phone.press("#start")
    phone.sees("#scoreToBeat-fault", "Write a whole number")
    page.select_option("#rules", "high-stakes")
    phone.sees("#rules-warning", re.compile("cannot be played alone, in rounds.*piggybacking"))
    phone.look("not-alone")
    phone.press("#keep-score")
    assert page.locator("#players > li").count() == 2


def test_a_play_off_changes_its_leader_twice(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}?rules=kcd&set=ending=play-off&set=target=1000&name=Play-off")
    phone.start(["Ann", "Bo", "Cy"])
    phone.total("1000")
    phone.sees("#announcements", "Play-off! The rest must beat 1,000.")
    phone.sees("#need", "Leader: Ann, on 1,000. Bo and Cy must answer. It takes 1,050 to lead.")
    phone.total("1000")
    phone.sees("#need", "Leader: Ann, on 1,000. Cy must answer.")
    phone.total("1200")
    phone.sees("#announcements", "A new leader!")
    phone.sees("#need", "Leader: Cy, on 1,200. Ann and Bo must answer. It takes 250 to lead.")
    phone.sees("#scores .chance", "%")
    phone.look("play-off")
    phone.menu("#open-seating")
    phone.press("[aria-label='Remove Cy']")
    phone.press("#seat")
    phone.sees("#seating-fault", "The others must answer Cy")
    phone.press("#cancel-seating")
    phone.farkle()
    phone.total("300")
    page.reload()
    phone.sees("#need", "Leader: Bo, on 1,300. Cy and Ann must answer.")
    phone.farkle()
    phone.total("300")
    phone.sees(".result", "Ann and Bo share the win!")

    # With less from Cy, nobody passed Ann, and the later turns do not count.
    phone.correct(3)
    phone.total("900")
    phone.sees(".result", "Ann and Bo share the win!")
    assert phone.scores == [1000, 1000, 900]


def test_ten_rounds_are_kept_for_three_players(phone, from_file, tmp_path):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "facebook-rounds")
    phone.start(["Ann", "Bo", "Cy"])
    for number in range(1, 10):
        for total in ("700", "300", "500"):
            phone.sees("#goal", f"Round {number} of 10")
            phone.total(total)
    phone.sees("#announcements", "Last round!")
    phone.farkle()
    phone.sees("#need", "Last turn! It takes 3,650 to lead.")
    phone.sees("#scores .chance", "%")
    phone.look("last-round")
    phone.menu("#open-seating")
    page.select_option("#seating-mover", label="Cy")
    phone.press("#seat")
    phone.sees("#seating-fault", "one turn in each round")
    phone.press("#cancel-seating")
    phone.farkle()
    phone.total("2000")
    phone.sees(".result", "Cy won!")
    phone.correct(3)
    phone.total("300")
    phone.sees(".result", "Ann and Cy share the win!")
    page.reload()
    assert (phone.scores, phone.texts("#rounds tbody th")) == ([6300, 2700, 6300], list(map(str, range(1, 11))))
    saved = downloaded(phone, lambda: phone.menu("#save-record"), tmp_path)
    assert "Cy" in farkle("review", saved).out


def test_a_game_of_rounds_is_entered_in_the_form_and_taken_up_part_way(phone, from_file):
    page = phone.page
    page.goto(from_file)
    page.select_option("#rules", "minimal")
    phone.press("#change-rules")
    page.check("#rule-ending-rounds")
    page.select_option("#rule-rounds", "5")
    phone.look("rounds-form")
    phone.press("#rules-check")
    expect(page.locator("#read-back")).to_contain_text("Everybody has 5 turns")
    phone.press("#rules-use")
    page.check("#under-way")
    page.fill("#round", "3")
    page.select_option("#mover", "1")
    phone.start(["Ann", "Bo"], ["900", "400"])
    phone.total("300")
    phone.menu("#open-seating")
    phone.press("#join")
    page.fill("#seating-rows .name >> nth=2", "Cy")
    phone.press("#seat")
    for _ in range(6):
        phone.total("100")
    phone.sees(".result", "Ann won!")
    assert (phone.scores, phone.texts("#rounds tbody th")) == ([1100, 900, 200], ["3", "4", "5"])


@pytest.mark.parametrize("changes", ["ending=rounds&set=rounds=2", "ending=play-off&set=target=500"])
def test_seven_computers_play_to_the_end(changes, phone, from_file):
    address = f"{from_file}?rules=minimal&set={changes}&name=Short"
    phone.play_computer(address, ["optimal", *["one-roll", "threshold:300"] * 3], NOTHING)
    for _ in range(400):
        if phone.page.is_visible(".result"):
            break
        if "Your turn" in phone.page.inner_text("#whose"):
            phone.will_roll(NOTHING)
        phone.page.evaluate("document.querySelector('#rolling .row .primary:enabled').click()")
        phone.page.wait_for_selector(".result, #rolling .row .primary:enabled")
    phone.page.wait_for_selector("#review .graph")
    assert int(phone.texts("#scores .winner .score")[0].replace(",", "")) == max(phone.scores) > 0
