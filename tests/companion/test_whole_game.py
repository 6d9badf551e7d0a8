"""A family's whole game on the companion, offline, with a table that the page solves meanwhile."""

import re

import pytest
from support.browser import expect
from support.rules_form import enter_family_rules

pytestmark = pytest.mark.full_size

ESTIMATE = re.compile(r"^about \d+%")


def test_five_play_a_whole_game_by_their_own_rules_offline(phone, site, static_host):
    page, names = phone.page, ["Ann", "<b>Bo</b>", 'C "\N{GAME DIE}"', "Grandma Josephine-Louise", "Eli"]
    with static_host(site.parent) as address:
        page.goto(f"{address}{site.name}/")
        page.wait_for_selector("#offline")
        manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
        assert (manifest["errors"], manifest["manifest"]["startUrl"]) == ([], f"{page.url}index.html")
    page.context.set_offline(True)
    page.goto(f"{page.url}index.html")  # as from the home screen
    enter_family_rules(page)
    phone.look("start")
    phone.start(names)
    phone.sees("#scores .chance", ESTIMATE)
    assert phone.texts("#scores .name") == names
    places = [page.locator(part).bounding_box() for part in ("#tray", "#faces", "#actions")]

    phone.tap("115236")
    phone.sees(".move.best .worth", ESTIMATE)
    assert "500 in one turn to get on the board" in page.inner_text("#advice")
    phone.look("advice")
    phone.move("", "115", "roll")
    phone.move("555", "555", "roll")
    phone.sees("#announcements", "Hot dice!")
    phone.tap("1234")
    page.reload()
    assert (phone.scores, phone.tray, page.inner_text("#set-aside")) == ([0] * 5, "1234", "750")
    phone.move("66", "1", "bank")
    phone.sees("#announcements", "Ann banked 850, making 850.")
    phone.total("450")
    assert (phone.marked, phone.texts("#total-fault")) == (["total"], ["You need 500 in one turn to get on the board."])
    phone.total("1,000")
    phone.tap("223346")
    page.get_by_text("Pass the dice").click()
    phone.move("222256", "2222", "roll")
    phone.move("15", "15", "roll")
    phone.move("112346", "11", "bank")
    phone.press("#switch")
    for points in ("+500", "+100", "+50"):
        page.get_by_role("button", name=points, exact=True).click()
    phone.press("#bank")
    assert phone.scores == [850, 1000, 0, 750, 650]

    phone.move("122346", "1", "roll")
    phone.correct(2)
    phone.sees("#correcting", "<b>Bo</b> banked 1,000")
    phone.look("correcting")
    phone.total("1,500")
    phone.sees("#announcements", "Round 1 now has: <b>Bo</b> banked 1,500")
    assert (phone.scores, page.inner_text("#set-aside")) == ([850, 1500, 0, 750, 650], "100")
    phone.farkle()
    phone.total("4000")

    phone.menu("#open-seating")
    page.get_by_label(f"Remove {names[2]}").click()
    phone.press("#join")
    page.get_by_label("Name of player 5").fill("Fay")
    page.get_by_label("Score of the new player").fill("650")
    page.get_by_label("Name of player 3").fill("Gran")
    page.get_by_label("Move the new player up").click()
    phone.look("seating")
    phone.press("#seat")
    page.reload()
    assert phone.scores == [850, 5500, 750, 650, 650]
    assert (phone.texts("#scores .name")[2:], phone.texts("#whose bdi")) == (["Gran", "Fay", "Eli"], ["Gran"])

    for _ in range(4):
        phone.farkle()
    expect(page.get_by_label("2 of 3 farkles in a row")).to_be_visible()
    expect(page.locator("#total")).to_be_visible()  # Bo's turns are still entered as a total
    page.wait_for_function("adviceStatus.kind === 'ready'", timeout=300_000)
    phone.total("4500")
    phone.sees("#announcements .final-round", "One turn each to beat 10,000.")
    phone.tap("111152")
    phone.sees(".move.best .worth", "<0.01%")
    phone.sees("#need", "It takes 9,300 to lead.")
    phone.look("final-round")
    assert [page.locator(part).bounding_box() for part in ("#tray", "#faces", "#actions")] == places
    assert page.evaluate("document.documentElement.scrollHeight") == 640
    phone.move("", "11115", "bank")
    for _ in range(3):
        phone.farkle()
    phone.sees("#announcements .penalty", "Ann lost 1,000, leaving -150.")
    phone.sees("#advice", "<b>Bo</b> won!")
    assert phone.scores == [-150, 10000, 2800, 650, 650]
    expect(page.locator(".graph .trace")).to_have_count(6, timeout=60_000)
    assert phone.texts("#review .player h2") == ["Ann", "Gran"]
    phone.look("review")
    phone.press("#open-menu")
    phone.look("menu")
    phone.press("#new-game")
    phone.look("earlier")
