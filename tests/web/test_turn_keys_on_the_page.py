"""The game page under the rules that need a control or a word of their own."""

import pytest
from support.browser import PHONE, expect, resume
from support.games import events_of

from farkle.game.engine import Decision
from farkle.kernels.game import PUT_BACK

pytestmark = [pytest.mark.servers, pytest.mark.parametrize("player", [PHONE], ids=["phone"], indirect=True)]

RULES = {"preset": "kcd", "target": 1000, "two_fives": True, "last_die_tries": 2, "confirm": {"after": ["triples"]}}


def test_a_five_goes_back_a_set_is_confirmed_and_a_last_die_tries_again(player):
    saved, page = resume(player, "155246", RULES), player.page
    player.select("15")
    expect(page.locator("#put-back")).to_be_hidden()
    player.select("5")
    page.check("#put-back")
    player.sees("#why", "Roll 4 more, or bank 200")
    player.look("five-put-back")
    player.roll("2224")
    assert saved().events[1] == Decision((1, 5, PUT_BACK), "roll")
    assert player.faces(".aside") == "15"

    player.select("222")
    player.sees("#why", "must be confirmed")
    player.roll("3")
    assert player.announced == ["another-try"]
    player.sees("#why", "try again")
    player.look("another-try")
    player.roll("1")
    player.bank("1")
    assert saved().events[3:] == events_of("222r 3 1 1b")
    assert saved().game.seats[0].score == 500
