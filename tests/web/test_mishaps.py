"""The game page in Chromium when things go wrong: hasty hands, a small screen, a second tab, a bad network."""

import time

import pytest
from support.browser import DESKTOP, PHONE, Player, expect, resume
from support.games import events_of

pytestmark = pytest.mark.servers

on_a_phone = pytest.mark.parametrize("player", [PHONE], ids=["phone"], indirect=True)


@on_a_phone
def test_a_double_click_or_a_held_key_is_one_move(player):
    page = player.page
    saved = resume(player, "666223 666r 155 1r 15")
    page.clock.pause_at(time.time() + 60)

    def twice(selector):
        player.moving(lambda: page.click(selector), pause=200)
        page.click(selector)
        player.pause()

    twice("#take-back")
    assert saved().events == events_of("666223 666r 155")
    player.select("1")
    player.dice.queue += ["23"]
    twice("#roll")
    assert (player.announced, saved().step) == (["farkle"], 8)

    player.dice.queue += ["223346"]
    page.focus("#roll")
    player.moving(lambda: page.keyboard.down("Enter"))
    page.keyboard.down("Enter")  # as it is still down, this is a repeat
    page.keyboard.up("Enter")
    player.roll("666223")
    assert saved().step == 10


@on_a_phone
def test_a_slow_double_click_is_one_move(player):
    saved, mouse = resume(player, "666223 666r 155 1r 15"), player.page.mouse
    player.moving(lambda: player.page.click("#take-back"), pause=900)
    player.page.hover("#take-back")
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    player.bank("155")
    assert saved().events == events_of("666223 666r 155 155b")


@on_a_phone
def test_a_verdict_says_which_move_it_is_about(player):
    resume(player, "223346 223346 666223 666r 155 1r 15")
    player.sees("#verdict-about", "Round 2, on the roll 1 5 5")
    player.moving(lambda: player.page.click("#take-back"))
    player.sees("#verdict-about", "Round 2, on the roll 6 6 6 2 2 3")
    player.look("taken-back")


def test_progress_is_in_view_and_the_latest_action_wins(player):
    page = player.page
    resume(player, "666223")
    old = page.url

    def start_slow():
        player.press("#new")
        page.select_option("#rules", "slow")
        page.locator("#setup details").evaluate("details => details.open = true")
        player.press("#start")
        player.sees("#preparing", "Solving the game")

    start_slow()
    player.look("solving")
    player.press("#cancel")
    expect(page).to_have_url(old)
    expect(page.locator("#preparing")).to_be_hidden()
    player.bank("666")

    start_slow()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#preparing")).to_be_hidden()
    page.select_option("#count", "3")
    page.select_option("#kind-1", "optimal")
    player.press("#start")
    player.sees("#problem", "--players 3")
    page.select_option("#count", "2")
    player.press("#start")
    player.sees("#preparing", "Solving the game")
    assert not page.is_enabled("#rules")  # an edit would come too late
    page.get_by_role("button", name="Cancel").click()
    page.select_option("#rules", "short")
    player.press("#start")
    expect(page.locator("#game-rules")).to_contain_text("2,000")
    expect(page.locator("#scores b").first).to_have_text("0")
    expect(page.locator("#preparing")).to_be_hidden()


@on_a_phone
def test_a_review_whose_solve_was_cancelled_can_be_asked_for_again(player):
    resume(player, "111222 111222r 111222 111222b 223346", {"preset": "standard", "target": 3100})
    player.page.get_by_role("button", name="Cancel").click()
    expect(player.page.locator("#studying")).to_be_hidden()
    player.press("#show-review")
    player.sees("#studying", "Solving the game")


@on_a_phone
def test_a_game_goes_on_while_its_tutor_waits_for_a_table(player):
    resume(player, "666223", {"preset": "standard", "target": 3100})
    player.sees("#studying", "Solving the game")
    player.bank("666")
    player.page.get_by_role("button", name="Cancel").click()
    assert (player.page.is_checked("#tutor"), player.page.is_visible("#studying")) == (False, False)


def test_the_verdict_and_the_hint_are_in_view_with_the_dice(player):
    resume(player, "111122")
    player.roll("52346", keep="1")
    player.sees("#verdict.mistake", "Player 1: Your choice to keep 1 and roll 5 dice lowered your chance")
    player.sees("#dice", "")
    player.sees("#roll", "")
    player.look("mistake")
    player.moving(lambda: player.page.click("#take-back"))
    player.press("#hint")
    player.sees(".advice", "Keep 1 1 1 1 2 2")
    player.sees("#dice", "")
    player.look("hint")


def test_the_review_is_in_view_with_my_mistakes_first_and_all_within_reach(player):
    page = player.page
    rounds = "666223 666b 666123 1r 22346 " + "223346 666123 1r 22346 " * 3
    resume(player, f"{rounds} 223346 111222 111222b", seats=("threshold:350", "human:Ann"))
    player.roll("223346")
    player.sees("#review section:first-of-type h3", "Ann: ")
    player.sees("#announcements", "won the game")
    player.look("review")
    mine = page.locator("#review section").first.locator("li")
    assert mine.count() > 3
    expect(mine.last).to_be_hidden()
    page.locator("#review summary").first.click()
    expect(mine.last).to_contain_text("Choosing to keep", use_inner_text=True)
    expect(mine.last).to_be_visible()
    expect(page.locator("#review h3").nth(1)).to_contain_text("threshold:350: ")


@on_a_phone
def test_back_and_the_list_lead_to_the_old_game(player):
    page = player.page
    resume(player, "666223", seats=("human:Old", "human:<i>Timer"))
    old = page.url
    player.press("#new")
    page.wait_for_selector("#setup")
    page.go_back()
    player.sees("#scores", "Old")
    player.press("#new")
    player.press("#start")
    player.sees("#scores", "optimal")
    page.go_back()
    player.sees("#scores", "Old")
    page.goto(f"{player.address}?new")
    link = page.get_by_role("link", name="<i>Timer")
    expect(link).to_contain_text("unfinished · short")
    player.look("saved-games")
    link.click()
    expect(page).to_have_url(old)


@on_a_phone
def test_a_hint_in_a_tab_that_is_behind_catches_up(player):
    resume(player, "666223")
    other = Player(player.page.context.new_page(), player.address, player.dice)
    other.page.goto(player.page.url)
    other.roll("156", keep="666")
    player.press("#hint")
    player.sees("#problem", "moved on")
    assert (player.faces(".rolled-die"), player.text("#hints")) == ("156", "")


def test_a_lost_reply(player):
    page = player.page
    saved = resume(player, "666223")

    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/move", lose_reply, times=1)
    player.roll("156", keep="666")
    assert (player.faces(".rolled-die"), page.is_visible("#problem")) == ("156", False)

    page.route("**/api/games/*", lambda route: route.abort(), times=1)
    page.route("**/move", lose_reply, times=1)
    player.select("15")
    player.press("#done")
    player.sees("#problem", "does not answer")
    player.moving(page.get_by_role("button", name="Try again").click)
    assert (player.announced, saved().step) == (["bank"], 4)


@on_a_phone
def test_try_again_plays_the_selection_on_screen(player):
    saved = resume(player, "666123")
    player.page.route("**/move", lambda route: route.abort(), times=1)
    player.select("666")
    player.press("#done")
    player.sees("#problem", "has not moved on")
    player.select("1")
    player.moving(player.page.get_by_role("button", name="Try again").click)
    assert saved().game.seats[0].score == 700


def test_a_stalled_request(player):
    page = player.page
    saved = resume(player, "666223")
    page.route("**/move", lambda route: None, times=1)
    player.select("666")
    player.press("#done")
    player.sees("#preparing", "Waiting for the server")
    page.clock.fast_forward(10_000)
    player.sees("#problem", "the game has not moved on")
    player.look("stalled")
    assert (saved().step, player.selected) == (1, "666")
    player.moving(page.get_by_role("button", name="Try again").click)
    assert (player.announced, saved().step, page.is_visible("#problem")) == (["bank"], 2, False)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_return_from_the_back_forward_cache(size, browser, server):
    with browser.new_context(viewport=size) as context:
        player = Player(context.new_page(), *server)
        page, saved = player.page, resume(player, "666223")
        page.evaluate(
            """() => {
              const report = () => console.log(`restored to ${document.querySelector("#whose").textContent}`);
              new MutationObserver(report).observe(document.querySelector("#whose"), { childList: true });
            }"""
        )
        page.click("text=Companion")
        page.wait_for_url("**/advisor.html*")
        saved().play(*events_of("666b"))
        # Only the page that was left has the observer, so one that is loaded afresh says nothing.
        with context.expect_console_message(lambda line: line.text.startswith("restored to Player 2")):
            page.evaluate("history.back()")


@on_a_phone
def test_a_bad_seat_is_marked_before_any_solve(player):
    page = player.page
    page.goto(f"{player.address}?new")
    page.select_option("#rules", "slow")
    page.select_option("#kind-0", "optimal")
    for kind, field, typed, words in (("person", "name", "", "A name has"), ("threshold", "total", "", "needs points")):
        page.select_option("#kind-1", kind)
        page.fill(f"#{field}-1", typed)
        player.press("#start")
        player.sees(".fault", words)
        expect(page.locator(f"#{field}-1")).to_have_attribute("aria-invalid", "true")
        assert (page.locator("[aria-invalid]").count(), "players." in player.text(".fault").lower()) == (1, False)
    player.look("bad-seat")


@on_a_phone
def test_a_game_with_real_dice_is_only_shown(player):
    resume(player, "666223 666b", real_dice=True)
    player.sees("#why", "real dice")
    assert (player.enabled, player.page.is_enabled("#take-back")) == ([], False)


@on_a_phone
def test_a_refused_selection_and_a_losing_bank_are_unmistakable(player):
    resume(player, "111222 111222b 115234")
    player.select("12")
    player.sees("#why", "a 2 scores nothing")
    assert player.faces(".spare") == "2"
    assert "keep" not in player.page.locator(".spare").evaluate("die => getComputedStyle(die, '::after').content")
    player.look("spare")
    resume(player, "111222 111222b 666234")
    player.select("666")
    player.sees("#why", "Banking now loses the game")
    assert player.text("#done") == "Done, and lose"
    player.look("losing-bank")


@on_a_phone
def test_a_move_waits_for_a_computer_player_after_a_restart(player):
    page = player.page
    resume(player, "223346", seats=("human", "one-roll"))
    page.route("**/move", lambda route: route.fulfill(status=503, json={"detail": "not ready"}), times=1)
    player.roll("666223")
    assert (player.faces(".rolled-die"), page.is_visible("#problem")) == ("666223", False)


@on_a_phone
def test_a_secure_straight_and_an_instant_win_are_in_a_players_words(player):
    resume(player, "123456", "secure-straight")
    player.select("123456")
    player.sees("#why", "Roll 6 more, or end the turn.")
    player.bank()
    player.sees("#announcements .bank", "Player 1 ended the turn on 1,000.")
    player.roll("444444")
    player.select("444444")
    player.sees("#selected", "a win")
    player.bank()
    assert player.page.locator("#scores small").all_inner_texts() == ["", "winner"]
    player.look("instant-win")


@on_a_phone
def test_six_seats_are_told_apart_with_the_target_in_view(player):
    resume(player, "666223", seats=("human:Christopher Robin", "human:Christopher Wren", *["estimate"] * 4))
    player.sees("#goal", "Target 2,000")
    names = player.page.locator("#scores .name")
    assert len(set(names.all_inner_texts())) == 6
    assert names.evaluate_all("names => names.every(name => name.scrollWidth <= name.clientWidth)")
    player.look("six-seats")


@on_a_phone
def test_eight_seats_fit_and_their_chances_are_marked_as_estimates(player):
    player.page.goto(f"{player.address}?new")
    player.page.select_option("#count", "8")
    assert player.page.locator("#seats select").last.input_value() == "estimate"
    player.look("eight-seats-setup")
    player.page.click("#start")
    player.page.wait_for_selector("#scores :text('about')")
    player.pause()
    player.roll("111122")
    player.roll("52346", keep="1")
    for selector in ("#scores", "#dice", "#verdict.mistake"):
        player.sees(selector, "")
    assert "about" in player.text("#verdict")
    assert player.page.evaluate("[...scores.children].every(card => card.scrollWidth <= card.clientWidth)")
    strokes = "lines => lines.map(line => getComputedStyle(line).stroke)"
    assert len(set(player.page.locator(".graph polyline").evaluate_all(strokes)) - {"none"}) == 8
    player.look("eight-seats")
