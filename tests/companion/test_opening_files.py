"""Saved games in the page: from a file, and from `farkle serve`."""

import pytest
from support.browser import expect, serving
from support.commands import farkle
from support.games import ScriptedDice, events_of, rules_of

from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading, games_folder
from farkle.web import app, hosting

pytestmark = pytest.mark.servers


def saved(script, path=None, seats=("human:Ann", "human:Bo")):
    match = Match.start(Heading(rules=rules_of("standard"), players=read_seats(seats), real_dice=True), path)
    match.play(*events_of(script))
    return match


def open_file(phone, path):
    if phone.page.is_visible("#play"):
        phone.menu("#new-game")
    with phone.page.expect_file_chooser() as choosing:
        phone.press("text=Open a file")
    choosing.value.set_files(path)


def kept_games(phone):
    return phone.page.evaluate("keptGames().length")


def test_a_file_is_played_on_and_saved_for_review(phone, from_file, solved, tmp_path):
    page, path = phone.page, saved("666223 666b 111234", tmp_path / "game.jsonl").record.path
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))  # as Notepad saves it
    page.goto(from_file)
    open_file(phone, path)
    assert (phone.scores, phone.tray) == ([600, 0], "111234")
    phone.move("", "111", "roll")
    phone.move("555", "555", "bank")
    page.reload()
    assert phone.scores == [600, 800]

    with page.expect_download() as saving:
        phone.menu("#save-record")
    saving.value.save_as(tmp_path / "back.jsonl")
    assert Match.resume(tmp_path / "back.jsonl").events == events_of("666223 666b 111234 111r 555 555b")
    review = farkle("review", tmp_path / "back.jsonl", "--table", solved(rules="standard").location, "--json").json
    assert len(review["chances"]) == 7


def test_a_file_leads_to_its_kept_game_unless_it_has_gone_further_or_another_way(phone, from_file, tmp_path):
    match = saved("666223 666b", tmp_path / "game.jsonl")
    phone.page.goto(from_file)

    def opened():
        open_file(phone, match.record.path)
        phone.page.wait_for_selector("#play")
        return phone.scores, phone.tray, kept_games(phone)

    assert opened() == opened() == ([600, 0], "", 1)
    match.play(*events_of("555234"))
    assert opened() == ([600, 0], "555234", 1)
    match.play(*events_of("555b"))
    assert opened() == ([600, 500], "", 1)
    phone.total("350")
    assert opened() == ([950, 500], "", 1)
    match.play(*events_of("123346 1b"))
    assert opened() == opened() == ([700, 500], "", 2)


def test_a_game_that_the_page_saved_leads_back_to_itself(phone, from_file, tmp_path):
    phone.page.goto(from_file)
    phone.start(["Ann", "Bo"])
    phone.move("666223", "666", "bank")
    phone.total("500")
    with phone.page.expect_download() as saving:
        phone.menu("#save-record")
    saving.value.save_as(tmp_path / "game.jsonl")
    phone.page.keyboard.press("Escape")
    open_file(phone, tmp_path / "game.jsonl")
    phone.page.wait_for_selector("#play")
    assert (phone.scores, kept_games(phone)) == ([600, 500], 1)


def test_the_player_is_told_what_is_wrong_with_a_file_or_differs_from_it(phone, from_file, tmp_path):
    path = saved("", tmp_path / "game.jsonl", ("human:<i>Ann", "max-points")).record.path
    text = path.read_text("utf-8")
    phone.open_as_a_newcomer(from_file)
    for content, words in (
        (text + '{"roll": [1]}\n', "line 2 is damaged"),
        (text.replace('"format_version": 4', '"format_version": 5'), "A newer version"),
        (text[:100], "not a backup or a saved game"),
    ):
        (tmp_path / "bad.jsonl").write_text(content, "utf-8")
        open_file(phone, tmp_path / "bad.jsonl")
        phone.sees("#backup-note", words)
    phone.look("file-refused")
    assert kept_games(phone) == 0
    open_file(phone, path)
    phone.sees("#notice", "cannot play as “max-points”")
    phone.sees("#scores", "<i>Ann")
    phone.look("file-opened")
    phone.pause()
    expect(phone.page.locator("#notice")).to_be_hidden()


@pytest.fixture
def address(solved, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    with serving([str(solved(rules="standard").location)], [], ScriptedDice()) as address:
        yield address


def test_an_old_address_leads_to_the_browsers_copy_of_its_game(phone, address):
    page, path = phone.page, saved("666223 666b").record.path
    before = path.read_bytes()
    page.goto(f"{address}?game={path.stem}")
    phone.sees("#notice", "Play goes on in this browser")
    phone.look("server-game")
    phone.total("500")
    for again in (f"?game={path.stem}", "advisor.html"):
        page.goto(address + again)
        assert (phone.scores, kept_games(phone)) == ([600, 500], 1)
    assert path.read_bytes() == before

    (games_folder() / "damaged.jsonl").write_text("{")
    for name, words in (("gone", "no such game"), ("damaged", "line 1 is damaged")):
        page.goto(f"{address}?game={name}")
        phone.sees("#notice", words)


def test_the_servers_games_are_listed_some_at_a_time(phone, address, monkeypatch):
    monkeypatch.setattr(hosting, "GAMES_LISTED", 2)
    for name in ("<i>Old", "Di", "Ed"):
        saved("666223 666b", seats=(f"human:{name}", "human:Bo"))
    page, listed = phone.page, phone.page.locator("#server-games button")
    page.goto(address)
    expect(listed).to_have_count(2)
    phone.press("#older-games")
    expect(listed).to_have_count(3)
    expect(page.locator("#older-games")).to_be_hidden()
    phone.look("server-games")
    phone.press("#server-games button:has-text('<i>Old')")
    phone.sees("#scores", "<i>Old")


@pytest.mark.parametrize("key", ["games", "game"])
def test_another_machine_lists_the_games_that_the_earlier_page_opened_there(key, phone, address, monkeypatch):
    monkeypatch.setattr(app, "is_loopback", lambda _host: False)
    mine, _ = (saved("", seats=(f"human:{name}", "human:Bo")).record.path.stem for name in ("Mine", "Theirs"))
    phone.page.add_init_script(f"localStorage.{key} = '{mine}'")
    phone.page.goto(address)
    expect(phone.page.locator("#server-games button")).to_have_count(1)
    expect(phone.page.locator("#server-games")).to_contain_text("Mine")
