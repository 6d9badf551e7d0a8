"""A game on the companion, in real Chromium at phone size."""

import re

import pytest
from support.browser import expect
from support.commands import farkle
from support.companion import Phone
from support.games import EVERY_RULE

from farkle.text.phrases import percent

pytestmark = pytest.mark.servers

OFFERS = "?rules=five-dice&target=1500&set=piggyback=yes"
EXACT = re.compile(r"^\d+\.\d\d%")
LINK = "?rules=standard&scores=4200,6100&turn=350&roll=11523"


def test_play_again_remembers_who_enters_totals_and_lets_the_next_player_begin(phone, from_file):
    phone.page.goto(from_file)
    phone.start(["Ann", "Bo"], ["9,000", "9,900"])
    phone.total("300")
    expect(phone.page.locator("#total")).to_be_visible()  # Bo has not played yet, so he follows Ann
    phone.move("123466", "1", "bank")
    phone.farkle()
    phone.press("#advice .primary")
    phone.press("#start")
    phone.sees("#whose", re.compile("^Bo.s turn"))
    expect(phone.page.locator("#faces")).to_be_visible()
    phone.farkle()
    expect(phone.page.locator("#total")).to_be_visible()


def test_advice_goes_as_soon_as_it_no_longer_fits(phone, from_file):
    page = phone.page
    page.goto(from_file + LINK)
    phone.sees(".move.best", re.compile("Bank 600.*27.09%"))
    assert page.locator(".move").count() == 10
    # Read in the same task as the tap, so that nothing has had time to be worked out.
    after_tap = "selector => (document.querySelector(selector).click(), document.querySelector('#play').innerText)"
    assert "%" not in page.evaluate(after_tap, "#tray button")
    page.keyboard.press("1")
    phone.sees(".move.best", "27.09%")
    assert "%" not in page.evaluate(after_tap, ".move.best")
    phone.sees("#scores .chance", "27.09%")
    assert phone.scores == [4800, 6100]


def test_undo_and_redo_go_through_moves_corrections_and_seatings(phone, from_file):
    page = phone.page
    page.goto(from_file + LINK)
    phone.move("", "115", "bank")
    phone.total("300")
    phone.correct(1)
    phone.press("#switch")
    phone.move("11523", "11", "bank")
    phone.menu("#open-seating")
    page.get_by_label("Move Player 2 up").click()
    page.get_by_label("Name of player 1").fill("Bo")
    phone.press("#seat")
    seen = []
    for button in ["#undo"] * 5 + ["#redo"] * 4:
        seen.append(phone.scores)
        page.click(button)
        page.reload()
    down = [[6400, 4750], [4750, 6400], [4800, 6400], [4800, 6100], [4800, 6100]]  # one Undo clears the typed total
    assert seen == [*down, [4200, 6100], *down[3:0:-1]]
    assert phone.scores == [6400, 4750]
    expect(page.locator("#redo")).to_be_disabled()
    page.click("#undo")
    phone.farkle()
    expect(page.locator("#redo")).to_be_disabled()


def test_hidden_advice_follows_the_move_and_the_review_is_that_of_farkle_review(phone, solved, from_file, tmp_path):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo"], ["9,000", "9,000"])
    phone.menu("#hide-advice")
    page.keyboard.press("Escape")
    phone.tap("115236")
    phone.sees(".columns", "the advice follows")
    assert "%" not in page.inner_text("#play")
    phone.move("", "5", "bank")
    phone.sees("#verdict", re.compile(r"bank 50, a blunder that cost \d+\.\d\d%\. Best: keep a 1 and roll 5"))
    phone.sees("#verdict", "With 5 dice the risk of losing 100 is 8%, worth taking when level")
    phone.look("verdict")
    phone.total("1000")
    phone.move("122346", "1", "roll")
    phone.move("15523", "5", "roll")
    phone.farkle()
    phone.sees("#advice", "Bo won!")
    with page.expect_download() as saving:
        phone.menu("#save-record")
    saving.value.save_as(tmp_path / "game.jsonl")
    review = farkle("review", tmp_path / "game.jsonl", "--table", solved(rules="standard").location, "--json").json
    ann, loss = review["players"][0], f"{review['players'][0]['mean_loss']:.2%}"
    assert (review["finished"], ann["name"], ann["decisions"]) == (True, "Ann", 3)
    expect(page.locator("#review")).to_contain_text(f"Made 3 decisions, and gave up {loss} on average.")
    costs = [f"{mistake['cost']:.2%}" for mistake in review["mistakes"]]
    assert sorted(words.split()[-1] for words in phone.texts("#review li b")) == sorted(costs)

    phone.press("#new-game")
    expect(page.locator("#progress")).to_contain_text(f"Ann: {loss} in 1 game")
    page.select_option("#mover", "0")
    phone.start(["ann", "Bo"], ["9,950", "10,000"])
    phone.move("111234", "111", "bank")
    expect(page.locator("#review")).to_contain_text(f"gave up 0.00% on average. In 1 other game: {loss}.")


def test_a_link_carries_every_rule_and_loses_no_game(phone, solved, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo"], ["4,200", "0"])
    page.wait_for_selector("#play")
    page.goto(f"{from_file}?rules=table&scores=0;1,200&farkles=1,0&on_board=yes,yes&roll=123456")
    options = ["--scores", "0,1200", "--farkles", "1,0", "--on-board", "yes,yes", "--roll", "123456"]
    best = farkle("advise", "--table", solved(**EVERY_RULE).location, *options, "--json").json["moves"][0]
    phone.sees(".move.best", re.compile(f"400 secured.*{best['win']:.2%}"))
    phone.press("#open-menu")
    page.goto(page.input_value("#link"))
    phone.sees(".move.best", f"{best['win']:.2%}")
    phone.move("", "123456", "roll")
    phone.farkle()
    assert phone.scores == [200, 1200]
    phone.menu("#new-game")
    phone.press("#earlier-games .open:has-text('Ann')")
    assert phone.scores == [4200, 0]


def test_offers_are_advised_on_whether_dice_or_totals_are_entered(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}{OFFERS}&set=ending=equal-turns&scores=500,900&offer=400/4&mover=2")
    phone.sees(".move.best", re.compile(r"Take 400.*\d\.\d\d%"))
    page.keyboard.press("1")  # no dice before the reply
    phone.move("", "take")
    assert (phone.tray, page.inner_text("#set-aside")) == ("", "400")
    phone.tap("1234")
    page.dblclick("[data-move='1 bank']", delay=50)
    page.reload()
    phone.sees("#need", "On offer: 500 with 3 dice.")
    expect(page.locator("#switch")).to_be_hidden()  # the reply comes first
    phone.sees(".move.best .worth", "best")
    phone.move("", "take")
    phone.press("#switch")
    phone.press("[aria-label='Bank, leaving 1 die']")
    phone.sees("#total-fault", "550 or more")
    for _ in range(2):
        page.get_by_role("button", name="+100", exact=True).click()
    page.press("#total", "Enter")
    phone.sees("#total-fault", "how many dice are left")
    phone.look("offer-total")
    phone.press("[aria-label='Bank, leaving 1 die']")
    phone.sees("#announcements .final-round", "1,600")
    phone.sees(".move.best .worth", EXACT)
    phone.move("", "afresh")
    page.click("#undo")
    phone.sees("[data-move=take]", "Take 700")
    phone.farkle()
    assert (phone.scores, phone.texts(".headline")) == ([1000, 1600], ["Player 2 won!"])


def test_an_exact_target_counts_in_the_risk_and_a_certain_win_is_100_percent(phone, from_file):
    address = f"{from_file}{OFFERS}&set=ending=exact-target"
    phone.page.goto(f"{address}&scores=1000,900&turn=350&roll=12")
    phone.sees("#need", "exactly 150 more")
    phone.sees("[data-move='1 roll']", "83% to lose 450")  # only a 5 will do
    phone.move("", "1", "roll")
    phone.tap("1")
    phone.sees("#advice", "Farkle! That passes the target.")
    phone.page.goto(f"{address}&scores=1400,900,900&roll=12346")
    phone.sees(".move.best", re.compile(r"Win the game100\.00%"))


def test_a_certain_win_by_banking_is_100_percent_with_three_players(phone, from_file):
    phone.page.goto(f"{from_file}?rules=kcd&target=500&scores=450,300,300&roll=123466")
    phone.sees(".move.best", re.compile(r"Bank 100100\.00%"))


def test_the_page_plays_what_a_turn_remembers(phone, from_file):
    page = phone.page
    changes = ["target=1000", "extend_sets=yes", "two_fives=yes", "last_die_tries=2", "confirm.after=triples"]
    page.goto(f"{from_file}?rules=kcd&scores=0,0&" + "&".join(f"set={change}" for change in changes))
    phone.move("222346", "222", "roll")
    phone.sees("#need", "More 2s add to the set. Confirm with 50 more before banking.")
    phone.tap("255")
    phone.sees("[data-move='25p roll']", "a 5 scores and goes back")
    phone.look("remembers")
    phone.move("", "25p", "roll")
    phone.sees("#whose", "500 this turn")
    phone.tap("3")
    page.get_by_text("Roll it again").click()
    phone.sees("#announcements", "1 more try")
    phone.move("1", "1", "bank")
    assert phone.scores == [600, 0]


def test_a_secure_straight_ends_the_turn_alone_and_has_a_button_among_totals(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}?rules=secure-straight&target=1500&scores=0,0&roll=123456")
    phone.sees("[data-move='123456 bank']", "End the turn")
    phone.move("", "123456", "bank")
    phone.sees("#announcements .bank", "You ended the turn on 1,000.")
    phone.press("#switch")
    phone.sees("#total-label", "without any secure straight")
    page.fill("#total", "350")
    phone.pause()
    page.dblclick("#straight")
    assert (phone.scores, page.input_value("#total")) == ([1000, 1000], "350")
    phone.look("straight")
    phone.press("#bank")
    assert phone.scores == [1000, 1350]


def test_a_correction_keeps_a_secure_straight_and_outlasts_a_reload(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}?rules=secure-straight&target=5000&scores=2000,0")
    phone.press("#switch")
    phone.press("#straight")
    phone.total("300")
    phone.correct(1)
    page.fill("#total", "350")
    phone.menu("#open-seating")
    page.get_by_label("Name of player 2").fill("Bo")
    phone.press("#seat")
    page.reload()
    phone.sees("#correcting", "The secure straight stays")
    phone.look("correcting")
    phone.press("#bank")
    assert phone.scores == [3350, 0]

    phone.correct(1)
    phone.press("#switch")
    phone.move("123456", "123456", "roll")  # the same straight, by its dice
    phone.tap("444")
    page.reload()
    phone.move("236", "444", "bank")
    assert phone.scores == [3400, 0]

    phone.correct(1)
    phone.press("#undo")
    phone.total("350")
    assert phone.scores == [2350, 0]


def test_the_advice_and_the_link_know_who_is_still_to_play_after_a_player_leaves(phone, from_file):
    page = phone.page

    def leave(name):
        phone.menu("#open-seating")
        phone.press(f"[aria-label='Remove {name}']")
        phone.press("#seat")

    page.goto(f"{from_file}?rules=standard&scores=9000,10100")
    phone.sees("#scores .chance", EXACT)
    chaser, leader = phone.texts("#scores .chance")
    phone.menu("#new-game")
    phone.start(["Ann", "Bo", "Eve", "Flo"], ["9,000"] * 4)
    phone.total("1000")
    phone.farkle()
    phone.total("1100")
    leave("Ann")
    expect(page.locator("#scores .chance")).to_have_text(["0.00%", leader, chaser])
    phone.press("#open-menu")
    link = page.input_value("#link")
    page.keyboard.press("Escape")
    leave("Eve")
    phone.sees("#announcements .final-round", "goes on, and 9,000 leads")
    phone.sees("#need", "Last turn! It takes 50 to lead.")
    phone.tap("115236")
    phone.sees(".columns", "No advice")
    phone.look("leader-left")
    phone.move("", "115", "bank")
    phone.sees("#advice", "Flo won!")
    expect(page.locator("#review .graph")).to_be_visible()
    page.goto(link)
    expect(page.locator("#scores .chance")).to_have_text([chaser, leader, "0.00%"])


def test_a_link_carries_the_tries_that_the_last_die_has_missed(phone, from_file):
    page = phone.page
    page.goto(f"{from_file}?rules=kcd&target=1000&set=last_die_tries=2&scores=0,0&turn=500&dice=1")
    phone.tap("3")
    page.get_by_text("Roll it again").click()
    phone.sees("#scores .chance", EXACT)
    chances = phone.texts("#scores .chance")
    phone.press("#open-menu")
    link = page.input_value("#link")
    page.goto(link)
    expect(page.locator("#scores .chance")).to_have_text(chances)
    phone.tap("3")
    phone.sees("#advice", "Farkle! Nothing scores.")
    page.goto(link.replace("misses=1", "misses=2"))
    expect(page.locator("#misses")).to_have_attribute("aria-invalid", "true")


def test_a_player_can_join_below_0_with_a_keyboard_that_has_a_minus(phone, from_file):
    phone.page.goto(f"{from_file}?rules=table&scores=0,0")
    phone.menu("#open-seating")
    phone.press("#join")
    phone.page.get_by_label("Name of player 3").fill("Cy")
    score = phone.page.get_by_label("Score of the new player")
    assert score.get_attribute("inputmode") is None
    score.fill("-200")
    phone.press("#seat")
    assert phone.scores == [0, 0, -200]


@pytest.mark.parametrize("apart", [0, 300], ids=["quick", "slow"])
def test_a_double_tap_is_one_action(apart, phone, from_file):
    page = phone.page

    def double_tap(selector):
        phone.double_tap(selector, apart)
        return phone.scores, phone.texts("#whose bdi"), phone.tray, page.input_value("#total")

    page.goto(from_file)
    page.fill("#name-0", "Ann")
    assert double_tap("#start") == ([0, 0], ["Ann"], "", "")
    assert double_tap("#farkle") == ([0, 0], ["Player 2"], "", "")
    phone.total("500")
    phone.tap("111156")
    phone.sees(".move.best", "%")
    assert double_tap("[data-move='11115 bank']") == ([1050, 500], ["Player 2"], "", "")
    phone.farkle()
    phone.tap("223346")
    assert double_tap("#advice .primary") == ([1050, 500], ["Player 2"], "", "")
    phone.farkle()
    assert double_tap("[aria-label='Add a 4']")[2] == "44"
    phone.tap("1156")
    assert double_tap("#tray button")[2] == "41156"
    phone.tap("2")
    before = double_tap("#farkle")
    phone.sees("#ask", "do score")
    assert double_tap("#ask-no") == before
    phone.press("#tray button")
    phone.menu("#open-seating")
    assert double_tap("#cancel-seating") == (*before[:2], "11562", "")
    double_tap("#switch")
    assert double_tap("[data-key='+50']")[3] == "100"
    phone.press("#open-menu")
    double_tap("label:has(#hide-advice)")
    expect(page.locator("#hide-advice")).to_be_checked()


def test_the_score_is_kept_under_rules_that_are_too_large_to_solve(phone, from_file):
    phone.page.goto(f"{from_file}?rules=zilch&target=100000&scores=0,0&roll=111523")
    phone.sees("#table-status", "too big for this page to give advice")
    phone.sees(".columns", "No advice")
    phone.look("too-large")
    phone.move("", "1115", "bank")
    assert phone.scores == [1050, 0]
    phone.press("#table-status button")
    expect(phone.page.get_by_text("Save as a config")).to_be_visible()


def test_a_likely_slip_gets_a_question_first(phone, from_file):
    page = phone.page
    page.goto(from_file + LINK)
    phone.farkle()
    phone.sees("#ask", "do score")
    phone.press("#ask-no")
    assert phone.tray == "11523"
    phone.farkle()
    phone.press("#ask-yes")
    phone.press("#switch")
    page.fill("#total", "800")
    phone.farkle()
    phone.sees("#ask", "You entered 800. Is it a farkle")
    phone.press("#ask-no")
    assert page.input_value("#total") == "800"
    phone.total("50,000")
    phone.sees("#ask", "50,000 in one turn, for Player 2?")
    phone.press("#ask-no")
    assert (phone.scores, page.input_value("#total")) == ([4200, 6100], "50,000")
    phone.press("#bank")
    phone.press("#ask-yes")
    assert phone.scores == [4200, 56100]


def test_back_closes_the_menu_and_a_link_may_have_two_slashes(phone, site, static_host):
    page = phone.page
    with static_host(site) as address:
        page.goto(f"{address}/index.html{LINK}")
        phone.sees(".move.best", "27.09%")
        phone.menu("#open-seating")
        page.go_back()
        expect(page.locator("dialog[open]")).to_have_count(0)
        assert (page.url, phone.scores) == (f"{address}/index.html", [4200, 6100])
        phone.press("#open-menu")
        page.keyboard.press("Escape")
        page.wait_for_function("history.state === null")
        page.go_back()
        assert page.url == "about:blank"


def test_eight_players_are_readable_at_320_pixels(phone, from_file):
    page = phone.page
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(from_file)
    names = ["Christopher", "Christina", "Christine", "Alexander", "Alexandra", "Bo", "Grandma Jo", "Maximilian"]
    phone.start(names, ["9,500"] + ["1,000"] * 7)
    phone.total("1,000")
    phone.tap("115236")
    phone.sees("#announcements .final-round", "One turn each to beat 10,500.")
    phone.sees(".move.best", "%")
    phone.look("eight")
    cut_off = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.textContent)"
    assert page.locator("#scores li, #scores .name, #announcements p, header").evaluate_all(cut_off) == []
    boxes = [button.bounding_box() for button in page.locator("button:visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44


def test_the_screen_stays_awake_during_a_game_and_storage_is_asked_for(phone, from_file):
    page = phone.page
    page.add_init_script("""
        window.asked = [];
        navigator.wakeLock.request = async (kind) => (asked.push(kind), { release: () => asked.push("release") });
        navigator.storage.persist = async () => asked.push("persist");
        navigator.storage.persisted = async () => asked.includes("persist");
    """)
    page.goto(from_file)
    expect(page.locator("#storage-at-risk")).to_be_visible()
    phone.start(["Ann", "Bo"])
    phone.farkle()
    phone.menu("#new-game")
    expect(page.locator("#storage-promised")).to_be_visible()
    assert page.evaluate("asked") == ["screen", "persist", "release"]


def test_a_wake_lock_that_is_refused_or_taken_back_is_asked_for_at_the_next_tap(phone, from_file):
    page = phone.page
    page.add_init_script("""
        window.locks = [];
        navigator.wakeLock.request = async () => {
          if (window.event?.type !== "click") throw new DOMException("It takes a tap.", "NotAllowedError");
          locks.push({});
          return locks.at(-1);
        };
    """)
    page.goto(from_file + LINK)
    phone.sees(".move.best", "%")
    page.reload()
    phone.sees(".move.best", "%")
    assert page.evaluate("locks.length") == 0
    for _ in range(2):
        phone.press("#whose")
        assert page.evaluate("locks.length") == 1
    page.evaluate("locks[0].onrelease()")
    phone.press("#whose")
    assert page.evaluate("locks.length") == 2


def test_each_tab_keeps_its_game_and_two_tabs_of_one_game_agree(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo"], ["4,200", "0"])
    phone.press("#open-menu")
    same, other = Phone(page.context.new_page()), Phone(page.context.new_page())
    link = page.input_value("#link")
    same.page.goto(from_file)
    same.total("300")
    phone.sees("#announcements", "Ann banked 300")
    other.page.goto(link)
    other.total("600")
    assert other.scores == [4800, 0]
    page.reload()
    assert (phone.scores, phone.texts("#scores .name")) == ([4500, 0], ["Ann", "Bo"])


def test_chances_are_written_as_in_the_terminal(phone, from_file):
    phone.page.goto(from_file)
    asked = [[chance, exact] for chance in (0, 0.004, 0.2709, 0.995, 0.99999, 1) for exact in (True, False)]
    written = phone.page.evaluate("asked => asked.map(each => inPercent(...each))", asked)
    assert written == [percent(*each) for each in asked]
