"""What `farkle export` writes, and what it refuses to."""

import errno
import json
import os
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from support.commands import farkle, refusal
from support.games import SMALL_TWO, warm
from support.rounded import RoundedTable

from farkle.advice.moves import advise, advise_on_offer
from farkle.game.engine import Decision, Game, Reply, Roll
from farkle.kernels.game import FACES, opening_seats


@pytest.mark.slow
def test_standard_takes_at_most_2_mb_and_lacks_no_file(solved, tmp_path):
    told = farkle("export", tmp_path, "--table", solved(rules="standard").location, "--json").json
    sizes = {file.relative_to(tmp_path).as_posix(): file.stat().st_size for file in tmp_path.rglob("*.*")}
    assert (told["page"], told["rules"]) == (str(tmp_path / "index.html"), ["standard"])
    assert told["bytes"] == sum(sizes.values())
    assert told["bytes"] <= 2_000_000
    loaded = re.findall(r'(?:src|href)="(?!\./")([^"]+)"', (tmp_path / "index.html").read_text("utf-8"))
    kept_offline = json.loads(re.match(r"const RELEASE = (.*);", (tmp_path / "service-worker.js").read_text())[1])
    assert set(loaded) < set(kept_offline["files"]) == set(sizes) - {"service-worker.js"}
    for icon in json.loads((tmp_path / "companion/manifest.webmanifest").read_text())["icons"]:
        assert "{}x{}".format(*imread(tmp_path / "companion" / icon["src"]).shape) == icon["sizes"]


def regrets_of_rounding(exact, rounded, rng):
    """Play a game by the rounded offers, and yield the exact chance of winning that each decision gives up."""
    rules = exact.layout.rules
    game = Game.start(rules, opening_seats(rules, 2))
    while not game.winners:
        if not (game.offer or game.roll):
            game = game.after(Roll(tuple(rng.choices(FACES, k=game.dice))))
            continue
        truth, (made, *_) = (
            (advise_on_offer(table, game.state) if game.offer else advise(table, game.state, game.roll)).moves
            for table in (exact, rounded)
        )
        yield truth[0].win - next(move.win for move in truth if (move.hold, move.then) == (made.hold, made.then))
        game = game.after(Reply(made.turn > 0) if game.offer else Decision(made.hold.faces, made.then))


@pytest.mark.full_size
def test_high_stakes_takes_at_most_10_mb_and_its_rounding_costs_under_a_hundredth_of_a_point(solved, tmp_path):
    table, rng = solved(rules="high-stakes"), random.Random(12)
    size = farkle("export", tmp_path, "--table", table.location, "--json").json["bytes"]
    exact, rounded = warm(table), RoundedTable(table.location, table.layout)
    games = [list(regrets_of_rounding(exact, rounded, rng)) for _ in range(200)]
    regrets, by_game = 100 * np.concatenate(games), 100 * np.array(list(map(sum, games))) / 2
    print(
        f"{size:,} bytes; {np.count_nonzero(regrets)} of {len(regrets):,} decisions lose, {regrets.max():.4f} at most"
    )
    print(f"a seat loses {by_game.mean():.6f} points a game, give or take {by_game.std() / len(games) ** 0.5:.6f}")
    assert size <= 10_000_000
    assert by_game.mean() < 0.01


@pytest.mark.slow
def test_rules_are_changed_solved_and_named(tmp_path):
    for folder, opening in (("a", 100), ("b", 200)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "house.yaml").write_text(f"preset: standard\nopening: {opening}")
    sources = ["standard", tmp_path / "a/house.yaml", tmp_path / "b/house.yaml", "standard"]
    options = [word for source in sources for word in ("--rules", source)]
    told = farkle("export", tmp_path / "site", *options, "--set", "target=1000", "--json").json
    assert told["rules"] == ["standard (changed)", "house (changed)", "house (changed) 3"]
    assert (tmp_path / "site/companion/rulebook.js").read_text().count('"target":1000,') == 3
    assert len(list((tmp_path / "site/companion/tables").iterdir())) == 3


def test_no_file_of_the_users_is_replaced_unasked(solved, tmp_path):
    export = ["export", tmp_path, "--table", solved(**SMALL_TWO).location]
    (tmp_path / "index.html").write_text("my home page")
    assert "--force" in refusal(*export)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my home page"]
    farkle(*export, "--force")
    farkle(*export)
    (tmp_path / "companion/style.css").write_text("my colours")
    assert "style.css was edited" in refusal(*export)
    assert "name a folder" in refusal("export", tmp_path / "page.html")


def files_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def export_to(folder, target):
    return ["export", folder, "--rules", "kcd", "--set", f"target={target}"]


@pytest.mark.parametrize(("step", "name"), [("write_bytes", "service-worker.js"), ("replace", "rulebook.js")])
def test_an_export_that_fails_leaves_the_earlier_one_whole(step, name, tmp_path, monkeypatch):
    farkle(*export_to(tmp_path, 300))
    earlier, works = files_in(tmp_path), getattr(Path, step)

    def on_a_full_disk(path, given):
        if name in path.name and "old" not in path.name:
            if step == "write_bytes":
                works(path, given[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return works(path, given)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, on_a_full_disk)
        said = refusal(*export_to(tmp_path, 350))
    assert str(tmp_path) in said
    assert f"{name}: No space left" in said
    assert files_in(tmp_path) == earlier
    farkle(*export_to(tmp_path, 350))


def test_an_export_that_was_killed_is_replaced_by_the_next_and_leaves_nothing(tmp_path, monkeypatch):
    live, rename, moments = tmp_path / "live", Path.replace, []
    monkeypatch.setattr("farkle.service.outputs.data_folder", lambda: live)  # for the receipts
    farkle(*export_to(live / "site", 300))
    earlier = files_in(live / "site")

    def keeping_what_a_kill_would_leave(path, target):
        renamed = rename(path, target)
        if target.parent.name == "tables" or target.name == ".service-worker.js.farkle-old":
            moments.append(shutil.copytree(live, tmp_path / f"killed-{len(moments)}"))
        return renamed

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", keeping_what_a_kill_would_leave)
        farkle(*export_to(live / "site", 350))
    assert len(moments) == 3
    for live in moments:
        farkle(*export_to(live / "site", 300))
        assert files_in(live / "site") == earlier


def test_our_outdated_files_go_and_the_users_stay(tmp_path):
    site, fresh = tmp_path / "site", tmp_path / "fresh"
    farkle(*export_to(site, 300))
    (site / "companion/copy.css").write_bytes((site / "companion/style.css").read_bytes())
    farkle(*export_to(site, 350))
    farkle(*export_to(fresh, 350))
    assert files_in(site).keys() ^ files_in(fresh).keys() == {"companion/copy.css"}
    (edited,) = (site / "companion/tables").iterdir()
    edited.write_text("mine")
    farkle(*export_to(site, 300))
    assert edited.read_text() == "mine"
