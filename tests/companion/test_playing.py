"""Games whose dice the page rolls, in Chromium at 360 x 640."""

import re

import pytest
from support.browser import expect
from support.commands import farkle

from farkle.match.match import Match

pytestmark = pytest.mark.servers


def test_two_taps_roll_and_dice_are_selected_with_a_reason_for_each_refusal(phone, from_file, solved):
    page = phone.page
    phone.open_as_a_newcomer(from_file)
    phone.sees("#play-computer", "Play the computer")
    phone.sees("#keep-score", "Keep score")
    phone.look("first")
    phone.will_roll("152234", "1115", "3", "555234")
    page.tap("#play-computer")
    phone.look("computer-setup")
    page.tap("#start")
    phone.wait_for_the_roll()
    assert (phone.thrown, phone.enabled) == ("152234", ["Hint"])
    phone.press("#advice .link")
    phone.sees("#menu-rules p", "When a player reaches 10,000")
    phone.look("what-scores")
    page.keyboard.press("Escape")
    phone.select("12")
    phone.sees("#why", "A 2 scores nothing")
    assert phone.texts("#thrown [aria-invalid=true]") == ["2"]
    expect(page.locator("#thrown [aria-invalid=true] .face")).to_have_css("background-color", "rgb(194, 53, 43)")
    phone.look("refused")
    phone.press("#thrown [aria-invalid=true]")
    phone.select("5")
    phone.sees("#advice", re.compile("150.*You need 500 in one turn to get on the board"))
    assert phone.enabled == ["Roll Dice", "Hint"]
    phone.press("#roll-dice")

    # Neither a reload nor Undo gives other dice.
    page.reload()
    assert (phone.thrown, page.inner_text("#set-aside")) == ("1115", "150")
    phone.sees(
        "#verdict",
        re.compile(r"You chose to keep 1 5 and roll 4 dice, a \w+ mistake that cost \d\.\d\d%. Best: keep a 1"),
    )
    phone.select("1")
    phone.sees("#why", "to get on the board")
    phone.look("reason")
    phone.press("#thrown [aria-pressed=true]")
    phone.press("#hint")
    table = ["--table", solved(rules="standard").location]
    best = farkle("advise", *table, "--scores", "0,0", "--turn", "150", "--roll", "1115", "--json").json["moves"][0]
    phone.sees(".move.best", f"{best['win']:.2%}")
    assert phone.texts("#thrown [aria-pressed=true]") == list("1115")
    phone.look("hint")
    phone.press("#undo")
    assert (phone.thrown, page.inner_text("#set-aside")) == ("152234", "0")
    expect(page.locator("#undo")).to_be_disabled()

    page.uncheck("#tutor")
    expect(page.locator("#scores")).not_to_contain_text("%")


def test_a_computers_turn_is_stepped_through_or_plays_itself_and_can_be_taken_back(phone, from_file):
    page = phone.page
    phone.play_computer(from_file, ["threshold:300"], "555234", "122346", "11123", "23", rules="kcd")
    for key in ("5", "5", "5", "2", "Shift+Digit2"):
        page.keyboard.press(key)
    phone.sees("#why", "Roll 3 dice, or tap Done to bank 500.")
    page.keyboard.press("d")
    phone.sees("#advice", "Beginner rolls 6 dice")
    page.keyboard.press("r")
    phone.sees("#why", "will keep a 1 and roll 5 dice.")
    assert phone.enabled == ["Roll Dice"]
    page.keyboard.press("2")  # its dice are its own
    assert phone.texts("#thrown [aria-pressed=true]") == ["1"]
    phone.look("computers-choice")
    page.check("#auto-play")
    phone.sees("#announcements", "Beginner banked 1,100")
    phone.press("#undo")
    assert (phone.scores, phone.thrown) == ([0, 0], "555234")


def test_a_farkle_stays_on_the_felt_and_a_bank_that_loses_is_warned_of(phone, from_file):
    page = phone.page
    phone.play_computer(from_file, ["one-roll"], "155234", "236", scores=["9,000", "10,000"])
    phone.select("155")
    phone.sees("#why", "Banking now loses the game: it leaves you on 9,200, short of 10,000.")
    phone.sees("#done", "Done, and lose")
    phone.look("losing-bank")
    phone.press("#roll-dice")
    phone.sees("#advice", "One-roll won!")
    assert phone.texts("#ranking li") == ["1One-roll10,000", "2You9,000"]
    expect(page.locator("#review .player h2")).to_have_text(["You"])

    phone.press("#advice .primary")
    phone.will_roll("223466")
    page.select_option("#mover", "0")
    phone.press("#start")
    page.wait_for_selector("#thrown[data-shows=farkle]")
    phone.look("farkle")


def test_dice_that_pass_an_exact_target_say_so(phone, from_file):
    phone.play_computer(from_file, ["one-roll"], "22234", rules="french-5000", scores=["4,850", "1,000"])
    phone.sees("#announcements", "The dice made more than the 150 needed.")


def test_dice_that_must_all_be_kept_are_not_refused_one_by_one(phone, from_file):
    phone.play_computer(from_file, ["one-roll"], "15523", rules="greed")
    phone.select("1")
    phone.sees("#why", "Every die that scores must be kept: 1 5 5.")
    assert not phone.texts("#thrown [aria-invalid=true]")


def test_a_5_is_put_back_with_a_tick_and_no_bank_is_listed_twice(phone, from_file):
    link = f"{from_file}?rules=five-dice&set=two_fives=yes"
    phone.play_computer(link, ["one-roll"], "15523")
    phone.select("155")
    phone.page.check("#put-back")
    phone.look("put-back")
    phone.will_roll("111")
    phone.press("#roll-dice")
    assert (phone.thrown, phone.page.inner_text("#set-aside")) == ("111", "200")
    phone.page.goto(f"{link}&scores=500,500&roll=15523")
    phone.sees(".move.best", "%")
    moves = phone.page.locator(".move").evaluate_all("all => all.map((each) => each.dataset.move)")
    assert {"155 bank", "15p roll"} <= set(moves)
    assert "15p bank" not in moves


def test_an_offer_has_two_buttons(phone, from_file):
    page = phone.page
    phone.play_computer(from_file, ["one-roll"], "555123", "15", "111234", rules="high-stakes", scores=["500", "500"])
    phone.select("5551")
    phone.press("#done")
    phone.sees("#why", re.compile("will (take 600|start afresh)"))
    assert len(phone.enabled) == 1
    phone.press("#undo")
    phone.menu("#new-game")
    page.check("#under-way")
    for field, typed in {"score-0": "500", "score-1": "1,100", "offer": "600/2"}.items():
        page.fill(f"#{field}", typed)
    phone.press("#start")
    assert phone.enabled == ["Start afresh", "Take 600", "Hint"]
    phone.look("offer")
    phone.press("#done")
    assert (phone.thrown, page.inner_text("#set-aside")) == ("15", "600")


def test_perfect_play_says_that_it_waits_for_its_table(phone, from_file, solved):
    page = phone.page
    page.add_init_script("""{
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (message) {
        if (message.kind !== "solve") return post.call(this, message);
        this.onmessage({ data: { id: message.id, news: { share: 0 } } });
        globalThis.letItSolve = () => post.call(this, message);
      };
    }""")
    phone.play_computer(from_file, ["optimal"], "223466", "115234", rules="kcd")
    phone.press("#roll-dice")
    phone.sees("#why", "is waiting for these rules to be solved.")
    assert not phone.enabled
    phone.look("waiting")
    page.evaluate("letItSolve()")
    table = ["--table", solved(rules="kcd").location]
    move = farkle("advise", *table, "--scores", "0,0", "--roll", "115234", "--json").json["moves"][0]
    phone.sees("#why", re.compile(f"will keep (a )?{' '.join(move['keep'])} and {move['then']}"))


def test_one_roll_stands_in_for_perfect_play_where_there_is_no_advice(phone, from_file):
    phone.play_computer(f"{from_file}?rules=high-stakes&set=target=50000", ["optimal"], "223466", "155234")
    phone.press("#roll-dice")
    phone.sees("#why", re.compile("will keep .* With no advice, it plays as One-roll."))


def test_a_computer_sits_at_a_table_with_real_dice(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.press("#add-computer")
    page.select_option("#name-2", "threshold:300")
    phone.will_roll("555234")
    phone.start(["Ann", "Bo"])
    phone.total("600")
    phone.farkle()
    phone.sees("#announcements", "Beginner banked 500")
    expect(page.locator("#total")).to_be_visible()
    phone.correct(1)
    phone.total("700")
    assert phone.scores == [700, 0, 500]
    expect(page.locator("[data-turn='3']")).to_be_disabled()


@pytest.mark.parametrize(
    ("rules", "computers", "dice"),
    [
        ("secure-straight", ["optimal"], {}),
        ("greed", ["optimal", "threshold:300"], {}),
        ("kcd", ["one-roll"], {"0-0": "devils-head", "0-1": "odd", "0-2": "odd", "1-0": "heavenly-kingdom"}),
    ],
)
def test_a_whole_game_offline_with_a_reload(rules, computers, dice, phone, site, static_host, tmp_path):
    page = phone.page
    with static_host(site) as address:
        page.goto(address)
        page.wait_for_selector("#offline")
    page.context.set_offline(True)
    phone.play_computer(address, computers, rules=rules, dice=dice)
    page.set_default_timeout(120_000)  # perfect play waits for its rules to be solved
    presses = 0
    while page.wait_for_selector("#ranking, #hint:enabled, #rolling .primary:enabled").get_attribute("id") != "ranking":
        presses += 1
        if presses == 12:
            before = phone.scores, phone.thrown
            phone.look(f"whole-{rules}")
            page.reload()
            assert (phone.scores, phone.thrown) == before
        elif page.is_enabled("#hint"):
            page.dispatch_event("#hint", "click")
            page.dispatch_event(".move.best", "click")
        else:
            page.dispatch_event("#rolling .primary:enabled", "click")
    assert presses > 12
    expect(page.locator("#review")).to_contain_text("gave up")
    phone.look(f"whole-{rules}-end")
    with page.expect_download() as download:
        phone.menu("#save-record")
    download.value.save_as(tmp_path / "game.jsonl")
    game = Match.resume(tmp_path / "game.jsonl").game
    assert game.winners
    assert [seat.score for seat in game.seats] == phone.scores
