"""The companion in real Chromium at phone size: from a file, from a static host, and from the server."""

import json
import re

import pytest
from support.browser import expect, serving
from support.commands import SMALL_THREE, farkle
from support.games import EVERY_RULE, ScriptedDice

from farkle.text.phrases import percent

pytestmark = pytest.mark.servers

PENALTY = {"preset": "standard", "target": 2000, "penalty": {"farkles": 2, "points": 200, "floor": -200}}
OFFERS = {"preset": "five-dice", "target": 1500, "ending": "equal-turns", "piggyback": True}
ESTIMATE, EXACT = re.compile(r"^about \d+%"), re.compile(r"^\d+\.\d\d%")
LINK = "?rules=standard&scores=4200,6100&turn=350&roll=11523"


@pytest.fixture(scope="module")
def from_file(solved, tmp_path_factory):
    """The address of an export of `standard` and of a game with every rule, which is named "table"."""
    folder = tmp_path_factory.mktemp("site")
    farkle("export", folder, "--table", solved(rules="standard").location, "--table", solved(**EVERY_RULE).location)
    return (folder / "index.html").as_uri()


def test_six_players_play_a_whole_game_offline(phone, solved, static_host, tmp_path):
    page, names = phone.page, ["Ann", "<b>Bo</b>", 'C "\N{GAME DIE}"', "Grandma Josephine-Louise", "Eli", "Fay"]
    farkle("export", tmp_path / "games/farkle", "--table", solved(rules=PENALTY).location)
    with static_host(tmp_path) as address:
        page.goto(f"{address}games/farkle/")
        page.wait_for_selector("#offline")
        manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
        assert (manifest["errors"], manifest["manifest"]["startUrl"]) == ([], f"{page.url}index.html")
    page.context.set_offline(True)
    page.goto(f"{page.url}index.html")  # as from the home screen
    phone.sees("#setup-rules p", "2 farkles in a row cost 200")
    phone.start(names)
    phone.sees("#scores .chance", ESTIMATE)
    assert phone.texts("#scores .name") == names
    places = [page.locator(part).bounding_box() for part in ("#tray", "#faces", "#actions")]

    phone.tap("115236")
    phone.sees(".move.best .worth", ESTIMATE)
    assert "500 in one turn to get on the board" in page.inner_text("#advice")
    assert not page.locator("[data-move$=bank]").count()
    phone.move("", "115", "roll")
    phone.move("555", "555", "roll")
    phone.sees("#announcements", "Hot dice!")
    phone.tap("1234")
    page.reload()
    assert (phone.scores, phone.tray, page.inner_text("#set-aside")) == ([0] * 6, "1234", "750")
    phone.move("66", "1", "roll")
    page.click("#undo")
    assert (phone.tray, page.inner_text("#set-aside")) == ("123466", "750")
    phone.move("", "1", "bank")
    phone.sees("#announcements", "Ann banked 850, making 850.")

    phone.total("450")
    assert (phone.marked, phone.texts("#total-fault")) == (["total"], ["You need 500 in one turn to get on the board."])
    phone.total("1,000")
    phone.tap("223346")
    page.get_by_text("Pass the dice").click()
    phone.move("222333", "222333", "roll")
    phone.sees("#whose", "2,500 this turn")
    phone.farkle()
    phone.sees("#announcements", "lost 2,500 points")
    page.click("#switch")
    for points in ("+500", "+100", "+50"):
        page.get_by_role("button", name=points, exact=True).click()
    page.click("#bank")
    page.dblclick("#farkle")
    assert (phone.scores, page.inner_text("#whose h2 bdi")) == ([850, 1000, 0, 0, 650, 0], "Ann")

    phone.farkle()
    expect(page.get_by_label("1 of 2 farkles in a row")).to_be_visible()
    expect(page.locator("#total")).to_be_visible()  # Bo's turns are still entered as a total
    phone.total("1000")
    phone.sees("#announcements .final-round", "One turn each to beat 2,000.")
    phone.sees("#scores .chance", EXACT)
    phone.tap("111152")
    phone.sees(".move.best .worth", EXACT)
    phone.sees("#need", "It takes 2,050 to lead.")
    phone.look("final-round")
    assert [page.locator(part).bounding_box() for part in ("#tray", "#faces", "#actions")] == places
    assert page.evaluate("document.documentElement.scrollHeight") == 640
    phone.move("", "11115", "bank")
    phone.move("666662", "66666", "bank")
    phone.farkle()
    phone.farkle()
    phone.farkle()
    phone.sees("#announcements .penalty", "Ann lost 200, leaving 650.")
    phone.sees("#advice", "<b>Bo</b> and Grandma Josephine-Louise share the win!")
    assert phone.scores == [650, 2000, 1050, 2000, 650, 0]
    phone.look("tie")
    page.click("#undo")
    phone.total("1200")
    phone.sees("#advice", "Ann won!")


def test_a_newer_export_is_picked_up_and_the_game_goes_on(phone, solved, static_host, tmp_path):
    page, first = phone.page, ["--table", solved(rules=PENALTY).location]
    farkle("export", tmp_path, *first)
    with static_host(tmp_path) as address:
        page.goto(address)
        page.wait_for_selector("#offline")
        phone.start(["Ann", "Bo"], ["1,200", "600"])
        farkle("export", tmp_path, *first, "--table", solved(rules="standard").location)
        page.reload()
        page.wait_for_function("typeof OFFER === 'object' && OFFER.rules.length === 2")
    assert phone.scores == [1200, 600]
    assert len(page.evaluate("caches.keys()")) == 1
    page.goto(address + LINK)
    phone.sees(".move.best", "27.09%")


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


def test_a_paper_sheet_is_checked_field_by_field_and_outlasts_a_reload(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo", "Cy", "Ann", "Di"], ["10,200", "4.200", "4210", "6 100", "300"])
    assert sorted(phone.marked) == ["name-3", "score-0", "score-1", "score-2", "score-4"]
    phone.sees("#score-0-fault", "gets no more turns")
    phone.look("faults")
    page.reload()
    for field, typed in {"name-3": "Al", "score-1": "4,200", "score-2": "4200", "score-4": ""}.items():
        page.fill(f"#{field}", typed)
    page.select_option("#mover", label="Cy")
    page.click("#start")
    assert phone.scores == [10200, 4200, 4200, 6100, 0]
    phone.sees("#whose", "Cy")
    phone.sees("#need", "It takes 6,050 to lead.")


@pytest.mark.parametrize(
    ("bad", "field", "mended"),
    [
        (("4200", "4210"), "score-0", "4200"),
        (("350", "lots"), "turn", "350"),
        (("11523", "11723"), "roll", "11523"),
        (("&roll", "&dice=2&roll"), "dice", "5"),
        (("standard", "poker"), "rules", "standard"),
    ],
)
def test_a_link_with_one_bad_value_keeps_the_rest(bad, field, mended, phone, from_file):
    page = phone.page
    page.goto(from_file + LINK.replace(*bad))
    expect(page.locator(".fault")).to_be_in_viewport()
    assert phone.marked == [field]
    (page.select_option if field == "rules" else page.fill)(f"#{field}", mended)
    assert phone.marked == []
    page.click("#start")
    phone.sees(".move.best", "27.09%")


def test_a_link_carries_every_rule_and_loses_no_game(phone, solved, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo"], ["4,200", "0"])
    page.goto(f"{from_file}?rules=table&scores=0;1,200&farkles=1,0&on_board=yes,yes&roll=123456")
    options = ["--scores", "0,1200", "--farkles", "1,0", "--on-board", "yes,yes", "--roll", "123456"]
    best = farkle("advise", "--table", solved(**EVERY_RULE).location, *options, "--json").json["moves"][0]
    phone.sees(".move.best", re.compile(f"400 secured.*{best['win']:.2%}"))
    page.click("#open-menu")
    page.goto(page.input_value("#link"))
    phone.sees(".move.best", f"{best['win']:.2%}")
    phone.move("", "123456", "roll")
    phone.farkle()
    assert phone.scores == [200, 1200]
    page.click("#open-menu")
    page.click("#new-game")
    page.get_by_role("button", name=re.compile("Carry on.*Ann")).click()
    assert phone.scores == [4200, 0]


def test_offers_are_advised_on_and_a_link_says_who_began(phone, solved, tmp_path):
    page, table = phone.page, solved(rules=OFFERS).location
    farkle("export", tmp_path, "--table", table)
    link = "?rules=table&scores=500,900&offer=400/4"
    page.goto((tmp_path / "index.html").as_uri() + link)
    assert phone.marked == ["starter"]
    page.select_option("#starter", label="Player 2")
    page.click("#start")
    options = ["--scores", "500,900", "--offer", "400/4", "--mover", "2", "--json"]
    best = farkle("advise", "--table", table, *options).json["moves"][0]
    phone.sees(".move.best", re.compile(f"Take 400.*about {best['win']:.0%}"))
    page.click("#open-menu")
    assert page.input_value("#link").endswith("scores=500,900&mover=2&offer=400/4")
    page.keyboard.press("Escape")
    page.keyboard.press("1")  # no dice before the reply
    phone.move("", "take")
    assert (phone.tray, page.inner_text("#set-aside")) == ("", "400")
    phone.tap("1234")
    page.dblclick("[data-move='1 bank']", delay=50)
    page.reload()
    phone.sees("#need", "On offer: 500 with 3 dice.")
    page.click("#switch")
    page.fill("#total", "700")
    page.keyboard.press("Enter")
    phone.sees("#total-fault", "how many dice are left")
    page.get_by_label("Bank, leaving 1 die").click()
    phone.sees("#announcements .final-round", "1,600")
    phone.sees(".move.best .worth", EXACT)
    phone.move("", "afresh")
    page.click("#undo")
    phone.sees("[data-move=take]", "Take 700")
    phone.farkle()
    assert (phone.scores, phone.texts(".headline")) == ([1000, 1600], ["Player 2 won!"])

    with serving([str(table)], [], ScriptedDice()) as address:  # whose offers are not rounded
        page.goto(f"{address}advisor.html{link}&mover=2")
        phone.sees(".move.best", re.compile(f"Take 400.*{best['win']:.2%}"))


def test_the_risk_of_a_roll_counts_passing_an_exact_target(phone, solved, tmp_path):
    farkle("export", tmp_path, "--table", solved(rules=OFFERS | {"ending": "exact-target"}).location)
    phone.page.goto((tmp_path / "index.html").as_uri() + "?scores=1000,900&turn=350&roll=12")
    phone.sees("#need", "exactly 150 more")
    phone.sees("[data-move='1 roll']", "83% to lose 450")  # only a 5 will do
    phone.move("", "1", "roll")
    phone.tap("1")
    phone.sees("#advice", "Farkle! That passes the target.")


def test_two_tabs_keep_one_game(phone, from_file):
    phone.page.goto(from_file + LINK)
    other = phone.page.context.new_page()
    other.goto(from_file)
    other.click(".move.best")
    phone.sees("#announcements", "You banked 600")


def with_first_game(**changes):
    return lambda kept: json.dumps(kept | {"games": [kept["games"][0] | changes]})


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda kept: json.dumps(kept)[:-9], "damaged"),
        (lambda kept: json.dumps(kept | {"format": 2}), "newer version"),
        (with_first_game(setup=None), "damaged"),
        (with_first_game(steps=[{"kind": "total", "points": "500"}]), "damaged"),
        (with_first_game(steps=[{"kind": "move", "roll": "22346", "keep": "1", "then": "bank"}]), "damaged"),
        (with_first_game(rulesId="other"), "have changed or gone"),
    ],
    ids=["cut", "newer", "no-setup", "wrong-type", "illegal-step", "other-rules"],
)
def test_what_cannot_be_read_is_explained_and_left_alone(spoil, words, phone, from_file):
    page = phone.page
    page.goto(from_file + LINK)
    spoilt = spoil(json.loads(page.evaluate("localStorage[STORAGE_KEY]")))
    page.evaluate("text => localStorage[STORAGE_KEY] = text", spoilt)
    page.reload()
    phone.sees("#notice", words)
    assert page.evaluate("localStorage[STORAGE_KEY]") == spoilt
    phone.start(["Ann", "Bo"])
    page.reload()
    assert (phone.scores, page.is_visible("#notice")) == ([0, 0], False)


def test_the_server_uses_its_larger_table_and_solves_a_missing_one(phone, solved, tmp_path):
    page, three = phone.page, solved(**SMALL_THREE).location
    (tmp_path / "house.yaml").write_text("preset: standard\ntarget: 1850")
    tables = [str(solved(rules="standard").location), str(three)]
    with serving(tables, [str(tmp_path / "house.yaml")], ScriptedDice()) as address:
        page.goto(f"{address}advisor.html{LINK}")
        phone.sees(".move.best", re.compile("Bank 600.*27.09%"))
        page.goto(f"{address}advisor.html?rules=table&scores=600,1200,900&turn=350&roll=11523")
        options = ["--scores", "600,1200,900", "--turn", "350", "--roll", "11523", "--json"]
        moves = farkle("advise", "--table", three, *options).json["moves"]
        phone.sees(".move.best", f"{moves[0]['win']:.2%}")
        assert phone.texts(".move .worth b") == [f"{move['win']:.2%}" for move in moves]

        page.goto(f"{address}advisor.html?rules=house&scores=600,1200,900,0,0&turn=350&roll=11523")
        phone.sees("#table-status", "Solving the game")
        phone.look("solving")
        phone.move("", "115", "bank")  # the score is kept meanwhile
        expect(page.locator("#scores .chance").first).to_contain_text(ESTIMATE, timeout=120_000)
        assert (phone.scores, page.is_visible("#table-status")) == ([1200, 1200, 900, 0, 0], False)


def test_chances_are_written_as_in_the_terminal(phone, from_file):
    phone.page.goto(from_file)
    asked = [[chance, exact] for chance in (0, 0.004, 0.2709, 0.995, 0.99999, 1) for exact in (True, False)]
    written = phone.page.evaluate("asked => asked.map(each => inPercent(...each))", asked)
    assert written == [percent(*each) for each in asked]


def test_a_secure_straight_alone_ends_the_turn_and_banks_no_0(phone, solved, tmp_path):
    farkle("export", tmp_path, "--table", solved(rules={"preset": "secure-straight", "target": 1500}).location)
    phone.page.goto((tmp_path / "index.html").as_uri() + "?scores=0,0&roll=123456")
    phone.sees("[data-move='123456 bank']", "End the turn")
    phone.move("", "123456", "bank")
    phone.sees("#announcements .bank", "You ended the turn on 1,000.")


def test_the_form_keeps_each_players_dice_and_the_target(phone):
    page = phone.page

    def entered():
        sets = page.locator("#sets fieldset").all()
        dice = {each.locator("legend").inner_text(): each.locator("input").last.input_value() for each in sets}
        return dice, page.input_value("#target")

    as_typed = {"Dice of Ann": "odd", "Dice of Bo": "pie"}, "3,000"
    with serving([], [], ScriptedDice()) as address:
        page.goto(f"{address}advisor.html")
        page.check("#change")
        for field, typed in {"name-0": "Ann", "name-1": "Bo", "die-0-5": "odd", "die-1-5": "pie"}.items():
            page.fill(f"#{field}", typed)
        page.fill("#target", "3,000")
        page.select_option("#rules", "five-dice")
        page.click("#add")
        page.uncheck("#change")
        page.reload()
        page.select_option("#rules", "kcd")
        page.get_by_label("Remove Player 3").click()
        page.check("#change")
        assert entered() == as_typed
        phone.look("entries")

        page.click("#add")
        page.get_by_label("Remove Player 1").click()
        assert entered()[0] == {"Dice of Bo": "pie", "Dice of Player 2": ""}

        page.goto(f"{address}advisor.html?rules=kcd&dice_sets=pie:6/odd:6&target=3,000&scores=0,10&mover=2")
        page.fill("#name-0", "Ann")
        page.fill("#name-1", "Bo")
        assert entered() == as_typed
        page.uncheck("#under-way")
        assert entered() == as_typed


def test_a_loaded_match_is_named_on_the_server_and_goes_on_in_an_export(phone, tmp_path):
    page, match = phone.page, ["--rules", "kcd", "--set", "target=1000", "--set", "dice_sets=odd,devils-head,odd/pie:2"]

    def best_win(*position):
        return f"{farkle('advise', *match, *position, '--json').json['moves'][0]['win']:.2%}"

    with serving([], [], ScriptedDice()) as address:
        page.goto(f"{address}advisor.html")
        page.select_option("#rules", "kcd")
        page.check("#change")
        entries = {"0-0": "Odd die", "0-1": "devils-head", "0-2": "odd", "1-0": "pie", "1-1": "pei"}
        for place, name in entries.items():
            page.fill(f"#die-{place}", name)
        page.fill("#target", "1,000")
        page.select_option("#mover", label="Player 2")
        phone.start(["Ann", "Bo"])
        phone.sees("#die-1-1-fault", "the nearest is pie.")
        phone.look("dice-fault")
        page.fill("#die-1-1", "pie")
        page.click("#start")
        phone.sees("#whose", "Bo")
        assert phone.texts("#tray small") == ["pie"] * 2 + ["ordinary"] * 4
        page.keyboard.press("5")  # a pie die has none
        phone.move("131246", "xx1xxx", "roll")
        assert phone.texts("#tray small") == ["pie"] * 2 + ["ordinary"] * 3
        phone.move("12523", "1x5xx", "bank")
        page.reload()
        phone.tap("6j2234")
        page.get_by_label("Remove the odd 6").tap()
        phone.tap("5")
        expect(page.locator(".move.best")).to_be_visible(timeout=120_000)
        phone.sees(".move.best", best_win("--scores", "0,250", "--mover", "1", "--roll", "5j2234"))
        phone.look("loaded")
        page.click("#open-menu")
        link = page.input_value("#link").partition("?")[2]
        assert link.endswith("&target=1000&scores=0,250&mover=1&roll=5j2234")
        page.goto(f"{address}advisor.html?{link.replace('0,250', '0,250,0')}")
        phone.sees("#rules-fault", "for 2 players")

    farkle("export", tmp_path, *match)
    link = f"{(tmp_path / 'index.html').as_uri()}?{link.replace('=kcd', '=kcd (changed)')}"
    page.goto(link.replace("pie:2", "pie:3"))
    phone.sees("#rules-fault", "does not have those dice")
    page.goto(link.replace("mover=1&roll=5j2234", "mover=2&turn=200&roll=x15x23"))
    phone.sees(".move.best", best_win("--scores", "0,250", "--mover", "2", "--turn", "200", "--roll", "x15x23"))
    phone.farkle()
    phone.tap("1j1234")
    expect(page.get_by_label("Keep 1 1 (odd), J (devils-head)").first).to_be_visible()
    phone.move("", "1j1xxx", "bank")
    assert (phone.scores, phone.texts(".headline")) == ([0, 1250], ["Player 2 won!"])
