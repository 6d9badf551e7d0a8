"""What the page kept in format 2 opens whole, and so do its backups and its links."""

import json

import pytest
from support.browser import expect
from support.commands import ROOT
from support.games import rules_of

pytestmark = pytest.mark.servers

# What the page of dcfd6ce stored, showed of each game (the latest first), backed up and linked to. Never write it anew.
RELEASED = json.loads((ROOT / "tests/released/companion-format-2.json").read_text("utf-8"))
STORED = {key.partition(" / ")[2]: json.loads(text) for key, text in RELEASED["storage"].items()}
GAMES = sorted((game for name, game in STORED.items() if name.startswith("game ")), key=lambda game: -game["opened"])
OWN_RULES = STORED["rules"][0]


def shown(phone):
    phone.page.wait_for_selector("#play")
    players = {"names": phone.texts("#scores .name"), "scores": phone.texts("#scores .score")}
    return players | {"whose": phone.page.text_content("#whose"), "tray": phone.tray}


def rules_in_play(phone, keys):
    rules = phone.page.evaluate("playing.kept.start.rules")
    return {key: rules[key] for key in keys}


@pytest.mark.parametrize("source", ["storage", "backup"])
def test_all_that_was_kept_opens_whole(source, phone, site, static_host, tmp_path):
    page = phone.page
    with static_host(site) as address:
        page.goto(address)
        page.wait_for_selector("#offline")
        if source == "storage":
            page.evaluate("stored => Object.assign(localStorage, stored)", RELEASED["storage"])
            page.reload()
        else:
            (tmp_path / "backup.json").write_text(RELEASED["backup"], "utf-8")
            page.set_input_files("#backup-file", tmp_path / "backup.json")
            expect(page.locator("#backup-note")).to_contain_text(f"with {len(GAMES)} games")
        expect(page.locator("#name-2")).to_have_value("Hal")
        expect(page.locator("#rules")).to_have_value(OWN_RULES["name"])
        assert phone.texts("#opponents b") == ["Innkeeper", "Miller"]
        assert "2\xa0\N{MULTIPLICATION SIGN}\xa0Trinity, Pie" in page.inner_text("#opponents")

        for place, (game, due) in enumerate(zip(GAMES, RELEASED["shown"], strict=True)):
            phone.press(f"#earlier-games .open >> nth={place}")
            assert shown(phone) == due
            assert rules_in_play(phone, game["start"]["rules"]) == game["start"]["rules"]
            assert page.is_enabled("#redo") == bool(game["undone"])
            phone.menu("#new-game")

        phone.press("#change-rules")
        assert [page.input_value(f"#rule-{key}") for key in ("target", "scoring-three_pairs")] == ["7,500", "600"]
        phone.press("#rules-form-close")
        phone.press("#earlier-games .open:has-text('Ann')")
        phone.sees("#advice", "Ann won!")
        phone.press("#open-sheet")
        for words in ("6,450 ✎", "Di joined, on 2,000", "Cy left, on 3,300"):
            expect(page.locator("#sheet")).to_contain_text(words)
        assert page.locator("#rounds [title*='1,000 banked for Cy']").count() == 1


def test_a_new_game_gives_remembered_dice_the_weights_that_they_have_today(phone, from_file):
    page = phone.page
    (game,) = (game for game in GAMES if "Innkeeper" in game["start"]["names"])
    dice = "ordinary:5,odd/trinity:2,ordinary:3,pie"
    today = rules_of({"preset": "kcd", "target": 1500, "dice_sets": dice}).model_dump(mode="json")
    assert today["dice_sets"] != game["start"]["rules"]["dice_sets"]
    own = [{"name": "Tavern", "rules": game["start"]["rules"]}]
    kept = {f"game {game['id']}": game, "opponents": STORED["opponents"], "rules": own}
    page.goto(from_file)
    page.evaluate("kept => Object.entries(kept).forEach((each) => writeStored(...each))", kept)
    page.reload()
    phone.press("#back")
    for source in ("last game", "own rules", "opponent"):
        phone.menu("#new-game")
        if source == "own rules":
            page.uncheck("#change")
            page.select_option("#rules", "Tavern")
        if source == "opponent":
            phone.press("#opponents button:has-text('Innkeeper')")
        phone.press("#start")
        page.wait_for_selector("#play")
        assert rules_in_play(phone, today) == today


def test_its_links_still_open(phone, from_file):
    for link in RELEASED["links"]:
        phone.page.goto(from_file + link["query"])
        if "shown" in link:
            assert shown(phone) == link["shown"]
        else:
            expect(phone.page.locator("#rules")).to_have_value(OWN_RULES["name"])
            phone.start(["Ann", "Bo"])
            phone.page.wait_for_selector("#play")
        keys = link["rules"].keys() - {"dice_sets"}  # a link names its dice, whose weights are the catalogue's
        assert rules_in_play(phone, keys) == {key: link["rules"][key] for key in keys}


def test_a_remembered_opponent_gets_the_catalogues_weights(phone, site, static_host):
    page = phone.page
    with static_host(site) as address:
        page.goto(address)
        page.evaluate("stored => Object.assign(localStorage, stored)", RELEASED["storage"])
        page.reload()
        phone.press("#opponents button:has-text('trinity')")
        phone.start([])
        page.wait_for_selector("#play")
        dice = page.evaluate("playing.kept.start.rules.dice_sets.flat()")
        assert [die["weights"] for die in dice if die["name"] == "trinity"] == [[2, 1, 4, 1, 2, 1]] * 2
