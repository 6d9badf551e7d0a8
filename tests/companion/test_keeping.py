"""What the companion keeps in a browser: its games, those of the released format, backups, and its own files."""

import json
import shutil

import pytest
from support.browser import expect
from support.commands import ROOT, farkle
from support.companion import Phone
from support.games import rules_of

from farkle.companion.data import rules_id

pytestmark = pytest.mark.servers

HOUSE = "preset: standard\ntarget: 2000\npenalty: {farkles: 2, points: 200, floor: -200}\n"
LINK = "?rules=standard&scores=4200,6100&turn=350&roll=11523"

# What the released page stored, and what it showed of each game. Never write it anew: add a file for a new format.
RELEASED = json.loads((ROOT / "tests/released/companion-format-1.json").read_text("utf-8"))


def export_house(folder, config=HOUSE):
    (folder / "house.yaml").write_text(config)
    farkle("export", folder / "site", "--rules", folder / "house.yaml", "--force")
    return folder / "site"


def shown(phone):
    phone.page.wait_for_selector("#play")
    scores = phone.texts("#scores .score")
    return {"names": phone.texts("#scores .name"), "scores": scores, "whose": phone.page.text_content("#whose")}


def test_the_released_pages_games_open_whole(phone, site, static_host, tmp_path):
    page = phone.page
    shutil.copytree(site, tmp_path / "site")
    with static_host(tmp_path / "site") as address:
        page.goto(address)
        page.wait_for_selector("#offline")
        for _ in range(2):  # as when a tab that still has the older page stores them again
            page.evaluate("stored => Object.assign(localStorage, stored)", RELEASED["storage"])
            page.evaluate("sessionStorage.clear()")
            page.reload()
            assert (shown(phone), phone.tray) == (RELEASED["shown"][0], "15")
        phone.move("234", "15", "bank")
        expect(page.locator("#total")).to_be_visible()  # Bo entered totals
        for _ in range(12):
            if page.is_enabled("#undo"):
                page.click("#undo")
        assert phone.scores == [0, 0, 0]
        for due in RELEASED["shown"][1:-1]:
            phone.menu("#new-game")
            phone.press(f"#earlier-games .open:has-text('{due['names'][0]}')")
            assert shown(phone) == due

        phone.menu("#new-game")
        assert len(phone.texts("#earlier-games .open")) == len(RELEASED["shown"])
        phone.press("#earlier-games .open:has-text('Hal')")
        phone.sees("#notice", "no longer has that game")
        phone.look("released")
        export_house(tmp_path)
        page.reload()
        phone.press("#earlier-games .open:has-text('Finished'):has-text('Hal')")
        assert shown(phone) == RELEASED["shown"][-1]


def test_a_game_of_format_1_keeps_the_weights_that_its_dice_had(phone, from_file):
    (stored,) = (json.loads(text) for text in RELEASED["storage"].values() if "Innkeeper" in text)
    (game,) = (game for game in stored["games"] if game["setup"]["isChanged"])
    game["setup"]["sets"][1] = ["trinity", "tengri", "", "", "", ""]
    dice = [{"name": "trinity", "weights": [2, 1, 9, 1, 2, 1]}, {"name": "tengri", "weights": [2, 1, 1, 1, 1, 1]}]
    rules = rules_of({"preset": "kcd", "dice_sets": [["odd", "devils-head"], dice]})
    game |= {"rulesId": rules_id(rules), "steps": [], "roll": ""}
    phone.page.goto(from_file)
    assert phone.page.evaluate("game => newGameOfReleased(game).rules", game) == rules.model_dump(mode="json")


def test_a_game_keeps_its_rules_and_a_half_uploaded_export_is_not_taken(phone, static_host, tmp_path):
    page, (live, newer) = phone.page, (tmp_path / name for name in ("live", "newer"))
    for folder, config in ((live, HOUSE), (newer, HOUSE.replace("2000", "1000"))):
        folder.mkdir()
        export_house(folder, config)
    target = "RULEBOOK.offered[0].rules.target"
    install = """async () => {
        const registration = await navigator.serviceWorker.getRegistration();
        await registration.update();
        while (registration.installing) await new Promise((resume) => setTimeout(resume, 20));
    }"""
    with static_host(live / "site") as address:
        page.goto(address)
        page.wait_for_selector("#offline")
        phone.start(["Ann", "Bo"], ["1,200", "600"])
        shutil.copy(newer / "site/service-worker.js", live / "site")
        shutil.copytree(newer / "site/companion/tables", live / "site/companion/tables", dirs_exist_ok=True)
        page.evaluate(install)
        page.reload()
        assert page.evaluate(target) == 2000
        shutil.copytree(newer / "site", live / "site", dirs_exist_ok=True)
        page.evaluate(install.replace("async () => {", "() => void (async () => {") + ")()")
        page.wait_for_function(f"typeof RULEBOOK === 'object' && {target} === 1000")
        assert len(page.evaluate("caches.keys()")) == 1
    phone.total("300")
    assert phone.scores == [1500, 600]
    expect(page.locator("#announcements .final-round")).to_have_count(0)
    phone.tap("115236")
    phone.sees(".move.best", "%")


def test_it_works_offline_only_by_its_own_full_cache_which_refills(phone, site, static_host, tmp_path):
    page, clear = phone.page, "caches.keys().then(names => Promise.all(names.map(name => caches.delete(name))))"
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    shutil.copytree(site, tmp_path / "inner")
    icon, aside = tmp_path / "inner/companion/icon-512.png", tmp_path / "aside.png"

    def is_said_to_work_offline():
        page.goto(f"{address}inner/")
        page.wait_for_timeout(1500)
        return page.is_visible("#offline")

    with static_host(tmp_path) as address:
        page.goto(address)
        page.wait_for_selector("#offline")
        icon.rename(aside)
        assert not is_said_to_work_offline()  # though the parent folder's worker serves it
        aside.rename(icon)
        page.reload()
        page.wait_for_selector("#offline")
        page.evaluate(clear)
        icon.rename(aside)
        assert not is_said_to_work_offline()
        aside.rename(icon)
        page.reload()
        page.wait_for_selector("#offline")
    page.context.set_offline(True)
    page.goto(f"{address}inner/{LINK}")
    phone.sees(".move.best", "27.09%")


def test_links_push_no_game_out_and_a_game_has_a_date_and_can_be_deleted(phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo"])
    page.wait_for_selector("#play")
    page.evaluate("""() => {
        const position = { ...playing.kept.start, names: ["You", "Other"], isLink: true };
        for (let link = 0; link < 25; link++) startGame(position);
    }""")
    phone.menu("#new-game")
    game = page.locator("#earlier-games .open", has_text="Ann")
    expect(game).to_contain_text(page.evaluate("String(new Date().getFullYear())"))
    assert len(phone.texts("#earlier-games .open")) == 6
    for answer, left in (("#ask-no", 1), ("#ask-yes", 0)):
        phone.press("[aria-label='Delete the game of Ann and Bo']")
        phone.press(answer)
        page.reload()
        expect(game).to_have_count(left)


def test_a_backup_brings_games_and_rules_to_another_browser_and_replaces_nothing(phone, browser, from_file, tmp_path):
    page, backup = phone.page, tmp_path / "backup.json"

    def restore(onto, file, words):
        onto.page.set_input_files("#backup-file", file)
        expect(onto.page.locator("#backup-note")).to_contain_text(words)

    page.goto(f"{from_file}?rules=kcd&set=target=500&name=Ours")
    phone.start(["Ann", "Bo"])
    phone.total("300")
    phone.menu("#new-game")
    with page.expect_download() as saving:
        phone.press("#back-up")
    saving.value.save_as(backup)
    with browser.new_context() as context:
        other = Phone(context.new_page())
        other.page.goto(from_file)
        (tmp_path / "cut.json").write_text(backup.read_text("utf-8")[:-9], "utf-8")
        restore(other, tmp_path / "cut.json", "not a backup")
        restore(other, backup, "with 1 game ")
        assert "Ours" in other.page.text_content("#rules")
        restore(other, backup, "with 0 games")
        other.press("#earlier-games .open")
        assert other.scores == [300, 0]
    phone.press("#back")
    page.click("#undo")
    phone.total("350")
    phone.menu("#new-game")
    restore(phone, backup, "with 1 game ")
    assert sorted(words[4:7] for words in phone.texts("#earlier-games span")) == ["300", "350"]


def changed(**changes):
    return lambda kept: json.dumps(kept | changes)


def test_a_game_that_cannot_be_read_is_explained_and_left_alone(phone, from_file):
    page = phone.page
    page.goto(from_file + LINK)
    page.wait_for_selector("#play")
    key = page.evaluate("storageKey(GAME_PREFIX + playing.kept.id)")
    sound = json.loads(page.evaluate("key => localStorage[key]", key))
    for spoil, words in [
        (lambda kept: json.dumps(kept)[:-9], "damaged"),
        (changed(format=4), "newer version"),
        (changed(start=None), "damaged"),
        (changed(start=sound["start"] | {"rules": {}}), "damaged"),
        (changed(entries=[{"kind": "total", "points": "500"}]), "damaged"),
        (changed(entries=[{"kind": "move", "roll": "22346", "keep": "1", "then": "bank"}]), "damaged"),
    ]:
        page.evaluate("([key, text]) => (localStorage[key] = text, sessionStorage.clear())", [key, spoil(sound)])
        page.reload()
        phone.sees("#notice", words)
        assert page.evaluate("key => localStorage[key]", key) == spoil(sound)
    phone.start(["Ann", "Bo"])
    assert (phone.scores, page.is_visible("#notice")) == ([0, 0], False)
    assert page.evaluate("key => localStorage[key]", key) == spoil(sound)


def test_a_game_and_a_table_of_format_2_keep_the_meaning_that_must_hold_all_had(phone, from_file):
    page = phone.page
    rules = "?rules=minimal&set=dice=5&set=target=600&set=ending=exact-target&set=scoring.custom={aabb: 250}"
    page.goto(f"{from_file}{rules}&set=must_hold_all=most-dice&scores=400,100")
    phone.tap("22233")  # 2 2 3 3 would pass the target, and 2 2 2 is too few dice
    phone.farkle()
    page.wait_for_function("adviceSource.status.kind === 'ready'")
    as_format_2 = """async () => {
        const rules = { ...playing.kept.start.rules, must_hold_all: true };
        saveGame({ ...playing.kept, format: 2, start: { ...playing.kept.start, rules } });
        return [rulesId(rules), await withTableStore((store) => resultOf(store.getAllKeys()))];
    }"""
    id_in_format_2, kept_tables = page.evaluate(as_format_2)
    assert kept_tables == [id_in_format_2]
    page.reload()
    page.wait_for_selector("#play")
    assert page.evaluate("playing.kept.entries") == [{"kind": "farkle", "roll": "22233"}]
    assert page.evaluate("playing.kept.start.rules.must_hold_all") == "most-dice"

    page.goto(f"{from_file}{rules}&set=must_hold_all=yes&scores=400,100&roll=22233")
    phone.sees(".move.best", "100")
    assert page.evaluate("withTableStore((store) => resultOf(store.count()))") == 2
