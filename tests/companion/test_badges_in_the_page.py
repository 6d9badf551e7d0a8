"""The page sets up a match with Kingdom Come's badges, plays their uses, and saves them."""

import json
import re

import pytest
from support.browser import expect
from support.commands import farkle
from support.page_scripts import in_page

SOLVED = 120_000  # milliseconds

GAME_OF_LINK = """(links) => links.map((link) => {
  const { game, faults } = readSetup(setupOfLink(new URLSearchParams(link), blankSetup()));
  if (!game) return [...faults.keys()];
  const again = new URLSearchParams(linkTo(stateOf(firstGame(game)), "", game.rules, "kcd"));
  return [game.seats.map(({ score, spent }) => [score, spent]), game.note, again.get("uses")];
})"""

# Plays each entry, and gives the last game's seats, its file, and whether that file opens as the same game.
PLAYED = """([link, entries]) => {
  const { game } = readSetup(setupOfLink(new URLSearchParams(link), blankSetup()));
  const kept = { ...newKeptGame(game), entries };
  const sheet = replayed(kept).at(-1);
  const { text, lack } = recordOf(kept, sheet);
  const opened = gameOn(replayed(gameOfRecord(text).kept).at(-1));
  const seats = [gameOn(sheet), opened].map((each) => each.seats.map(({ score, spent }) => [score, spent]));
  return { seats, text, lack };
}"""


def link(badges, more="scores=0,0", target=1000, mover=1):
    return f"rules=kcd&set=badges={badges}&set=target={target}&mover={mover}&{more}"


def move(roll, keep, then):
    return {"kind": "move", "roll": roll, "keep": keep, "then": then}


def test_a_link_gives_the_uses_left_and_a_score_off_the_grid_is_rounded_down():
    both = "gold-resurrection/tin-warlord"
    asked = {
        link(both): [[[0, 0], [0, 0]], "", "3,1"],
        link(both, "scores=0,437&uses=2,0"): [[[0, 1], [400, 1]], "437 is rounded down to 400.", "2,0"],
        link(both, "scores=0,0&uses=0,2", mover=2): [[[0, 1], [0, 1]], "", "0,2"],
        link("none/tin-headstart", "turn=0", 1500): [[[0, 0], [50, 0]], "", None],
        link(both, "scores=0,0&uses=1,2"): ["uses-1"],
        link("tin-fortune/gold-defence", "scores=0,0&uses=1,0"): ["uses-0"],
        link("gold-resurrection/none", "scores=437,0"): ["score-0"],
        link("priest/priest", "scores=0,0,0"): ["rules"],
    }
    assert in_page(GAME_OF_LINK, list(asked)) == list(asked.values())


GAMES = {
    "gold-resurrection/tin-warlord": (
        [
            *[move("223346", "223346", "badge"), {"kind": "farkle", "roll": "223366"}],
            *[{"kind": "use"}, {"kind": "total", "points": 437}],
        ],
        [
            *[{"roll": [2, 2, 3, 3, 4, 6]}, {"keep": [2, 2, 3, 3, 4, 6], "then": "badge"}],
            *[{"roll": [2, 2, 3, 3, 6, 6]}, {"keep": [], "then": "farkle"}],
            *[{"keep": [], "then": "badge"}, {"total": 400, "hand": None}],
        ],
        [[0, 1], [400, 1]],
    ),
    "gold-fortune/tin-transmutation": (
        [
            *[move("213346", "26", "badge"), move("313345", "13335", "bank")],
            *[move("122446", "1", "badge"), {"kind": "farkle", "roll": "322446"}],
        ],
        [
            *[{"roll": [2, 1, 3, 3, 4, 6]}, {"keep": [2, 6], "then": "badge"}],
            *[{"roll": [3, 5]}, {"keep": [1, 3, 3, 3, 5], "then": "bank"}],
            *[{"roll": [1, 2, 2, 4, 4, 6]}, {"keep": [1], "then": "badge"}],
        ],
        [[450, 1], [0, 1]],
    ),
}


@pytest.mark.parametrize("badges", GAMES)
def test_uses_are_written_as_events_and_read_back(badges):
    entries, events, seats = GAMES[badges]
    played = in_page(PLAYED, [link(badges), entries])
    assert list(map(json.loads, played["text"].splitlines()[1:])) == events
    assert played["seats"] == [seats, seats]


@pytest.mark.slow
def test_the_terminal_reviews_a_saved_game_with_uses(tmp_path):
    badges = "gold-resurrection/tin-warlord"
    (tmp_path / "game.jsonl").write_text(in_page(PLAYED, [link(badges), GAMES[badges][0]])["text"], "utf-8")
    review = farkle("review", tmp_path / "game.jsonl", "--json").json
    assert [player["decisions"] for player in review["players"]] == [2, 0]


def test_a_seventh_die_is_left_out_of_a_file():
    played = in_page(PLAYED, [link("Bird King/priest"), [{"kind": "total", "points": 700}]])
    assert json.loads(played["text"].splitlines()[0])["rules"]["badges"] == "none/priest"
    assert "seventh die" in played["lack"]


def wait_for_the_table(phone):
    expect(phone.page.locator("#scores .chance").first).to_contain_text("%", timeout=SOLVED)
    expect(phone.page.locator("#table-status")).to_be_hidden(timeout=SOLVED)


def open_match(phone, address, *parts):
    phone.page.goto(f"{address}?{link(*parts)}")
    wait_for_the_table(phone)


def sees_badges(phone, *words):
    expect(phone.page.locator("#scores .badge")).to_have_text(list(words))


@pytest.mark.servers
def test_a_farkle_waits_for_resurrection_and_a_warlords_total_is_rounded(phone, from_file):
    open_match(phone, from_file, "silver-resurrection/tin-warlord", "scores=0,0&turn=700&dice=2")
    phone.press("#farkle")
    phone.sees("#ask", "Silver Resurrection could roll it again")
    phone.press("#ask-no")
    phone.tap("23")
    phone.sees(".move.best", "Use Silver Resurrection: roll 2 dice again")
    phone.look("badge-revive")
    phone.press(".move.best")
    sees_badges(phone, "Silver Resurrection 1 left", "Tin Warlord 1 left")
    phone.move("46", "farkle")
    phone.sees("#announcements", "You lost 700 points")
    phone.press("#switch")
    phone.look("badge-total")
    phone.press("#note-use")
    sees_badges(phone, "Silver Resurrection 1 left", "Tin Warlord 0 left")
    phone.press("#undo")
    phone.total("437")
    phone.sees("#announcements", "437 is rounded down to 400.")
    sees_badges(phone, "Silver Resurrection 1 left", "Tin Warlord 0 left")
    phone.correct(2)
    phone.total("500")
    assert phone.scores == [0, 500]
    sees_badges(phone, "Silver Resurrection 1 left", "Tin Warlord 0 left")
    phone.press("#open-sheet")
    phone.sees("#sheet-notes", "Round 1: You used Silver Resurrection to roll 2 dice again.")
    phone.look("badge-sheet")


@pytest.mark.servers
def test_a_bank_is_doubled_and_a_die_is_changed(phone, from_file):
    open_match(phone, from_file, "gold-doppelganger/gold-transmutation")
    phone.tap("333246")
    phone.look("badge-bank")
    phone.press("[data-move='333 badge']")
    assert phone.scores == [600, 0]
    phone.tap("112346")
    phone.sees(".move.best", "Use Gold Transmutation: turn a")
    phone.look("badge-change")
    phone.press("[data-move='2 badge']")
    phone.page.reload()
    phone.sees("#announcements", "used Gold Transmutation to turn a 2 into a 1")
    assert phone.tray == "111346"
    phone.press("#undo")
    assert phone.tray == "112346"
    sees_badges(phone, "Gold Doppelganger 2 left", "Gold Transmutation 1 left")
    phone.press("#redo")
    phone.press("[data-move='111 bank']")
    phone.sees("#advice", "Player 2 won!")


@pytest.mark.servers
def test_a_die_with_a_long_name_has_it_on_one_line(phone, from_file):
    phone.page.goto(f"{from_file}?{link('none/none', 'scores=0,0&dice_sets=favourable')}")
    lines = (
        "(name) => { const text = new Range(); text.selectNodeContents(name); return text.getClientRects().length; }"
    )
    assert phone.page.locator("#tray small", has_text="Favourable").evaluate(lines) == 1


@pytest.mark.servers
def test_after_a_reroll_only_the_new_dice_are_tapped(phone, from_file):
    open_match(phone, from_file, "gold-fortune/gold-might", "scores=0,0&dice_sets=odd:2,devils-head/ordinary")
    phone.sees("#caveat", "ignores the badge")
    phone.tap("123146")
    expect(phone.page.locator("[data-move='x23xxx badge']")).to_contain_text("Use Gold Fortune: roll 2 3 again")
    assert phone.texts("#tray small")[:4] == ["Odd", "Odd", "Devil's head", "Ordinary"]
    phone.look("badge-reroll")
    phone.press("[data-move='x23xxx badge']")
    phone.sees("#advice", "Roll 2 dice again")
    expect(phone.page.locator("#scores .chance").first).to_have_text(re.compile(r"about \d+%"))
    phone.look("badge-rolling-again")
    phone.tap("5")
    phone.page.keyboard.press("Backspace")
    phone.tap("15")
    assert phone.tray == "115146"
    phone.press("[data-move='11x1xx bank']")
    phone.sees("#advice", "You won!")


@pytest.mark.servers
def test_estimated_rerolls_are_marked(phone, from_file):
    open_match(phone, from_file, "gold-fortune/none", "scores=0,0&dice_sets=odd,pie,even,lucky,molar/ordinary", 500)
    phone.sees("#caveat", "Rerolls of so many unlike dice are estimated.")
    phone.tap("123346")
    phone.sees(".move.best", "about")


def set_up_match(phone, address, way, *badges):
    phone.open_as_a_newcomer(address)
    phone.press(way)
    phone.page.select_option("#rules", "kcd")
    phone.page.check("#change")
    phone.page.select_option("#opponent-title", label="1,500: Beggar")
    for seat, badge in enumerate(badges):
        phone.page.select_option(f"#badge-{seat}", label=badge)


@pytest.mark.servers
def test_a_whole_match_against_perfect_with_a_reload(phone, from_file):
    page = phone.page
    set_up_match(phone, from_file, "#play-computer", "Gold Fortune", "Gold Resurrection")
    page.locator("#badge-0").evaluate("list => list.scrollIntoView()")
    phone.sees("#sets .lead", "It rolls up to 3 dice again, once in a game.")
    phone.look("badge-start")
    page.evaluate("USUAL_SETTINGS.autoPlay = false")
    phone.will_roll("523346", "523336")
    phone.press("#start")
    phone.wait_for_the_roll()
    wait_for_the_table(phone)
    phone.select("4")
    phone.sees("#use-badge", "Use Gold Fortune: roll a 4 again")
    phone.look("badge-rolled")
    phone.press("#use-badge")
    assert phone.thrown == "523336"
    phone.sees("#verdict", "chose to use Gold Fortune: roll a 4 again")
    phone.look("badge-verdict")
    page.reload()
    assert phone.thrown == "523336"
    sees_badges(phone, "Gold Fortune 0 left", "Gold Resurrection 3 left")
    phone.select("3335")
    phone.press("#done")
    phone.will_roll("223346")
    phone.press("#roll-dice")
    expect(page.locator("#why")).to_have_text("will use Gold Resurrection: roll 6 dice again.", timeout=SOLVED)
    phone.look("badge-perfect")
    phone.press("#use-badge")
    sees_badges(phone, "Gold Fortune 0 left", "Gold Resurrection 2 left")
    while page.wait_for_selector(".result, #hint:enabled, #rolling .primary:enabled") and not page.is_visible(
        ".result"
    ):
        if page.is_enabled("#hint"):
            phone.press("#hint")
            phone.press(".move.best >> nth=0")
        else:
            phone.press("#rolling .primary:enabled")
    expect(page.locator("#review")).to_contain_text("Spent or saved a badge", timeout=SOLVED)
    page.locator("#review .player").scroll_into_view_if_needed()
    phone.look("badge-review")
    phone.press(".result .primary")
    assert [page.input_value(f"#badge-{seat}") for seat in (0, 1)] == ["gold-fortune", "gold-resurrection"]


@pytest.mark.servers
def test_owned_badges_are_ticked_once_and_opponents_keep_theirs(phone, from_file):
    page = phone.page
    set_up_match(phone, from_file, "#keep-score", "No badge", "Silver Defence")
    phone.press("#pick-set")
    phone.press("#owned-badges summary")
    for name in ("tin-warlord", "gold-headstart", "gold-might"):
        page.check(f"#own-badge-{name}")
    phone.look("badge-owned")
    phone.press("#rank-sets")
    expect(page.locator("#search-status")).not_to_contain_text(re.compile("earching"), timeout=SOLVED)
    phone.sees("#best-sets button", "ordinary dice + Gold Headstart")
    expect(page.locator("#picking")).to_contain_text("Their badge cancels your Tin Warlord. The chances ignore a")
    phone.look("badge-best-set")
    phone.press("#start-best")
    assert phone.scores == [300, 0]

    phone.menu("#new-game")
    page.select_option("#badge-1", label="Gold Defence")
    expect(page.locator("#sets .lead").first).to_have_text("It is cancelled by the other's.")
    phone.press("#start")
    sees_badges(phone, "Gold Headstart cancelled", "Gold Defence")
    assert phone.scores == [0, 0]

    phone.menu("#new-game")
    phone.press("#opponents button:has-text('Silver Defence')")
    phone.look("badge-opponents")
    phone.press("#start")
    sees_badges(phone, "Gold Headstart", "Silver Defence")
