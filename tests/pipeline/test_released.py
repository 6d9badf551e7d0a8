"""What format version 1 stored opens whole. Never write these samples anew: add a file for a new version."""

import re
import tarfile

import pytest
import xarray
from support.commands import ROOT, farkle, share_compiled_code

from farkle.kernels.game.position import Seat
from farkle.pipeline.config import load_config
from farkle.pipeline.planning.places import default_place
from farkle.pipeline.store.reader import StoredTable

PENALTY_OPENING = [0.5869210563918879, 0.413078943608111]


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/released/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def test_a_table_with_mixes():
    farkle("verify", "three.zarr")
    assert farkle("status", "three.zarr", "--json").json["opening"] == pytest.approx([0.4070264, 0.3223706, 0.2706030])
    assert 0 < StoredTable.open("three.zarr").mix((Seat(600), Seat(750), Seat(650))).weight < 1
    assert "already done" in farkle("solve", "three.yaml").err


def test_a_table_with_a_penalty_and_secure_straights():
    farkle("verify", "penalty.zarr")
    assert farkle("odds", "--table", "penalty.zarr", "--scores", "0,0", "--json").json["win"] == PENALTY_OPENING


def test_checkpoints_in_the_middle_of_a_later_sweep():
    assert farkle("checkpoint", "penalty.yaml", "--json").json["depths_done"] == 3
    assert farkle("solve", "penalty.yaml", "--json").json["opening"] == pytest.approx(PENALTY_OPENING, abs=1e-9)


def test_a_solve_gives_a_table_the_labels_that_a_tree_needs():
    farkle("solve", "three.zarr")
    with pytest.warns(UserWarning, match="Object at"):  # zarr on the lock and the token, which are no arrays
        tree = xarray.open_datatree("three.zarr", engine="zarr", consolidated=False)
    assert tree["final_round/1"].win.sel(ties=1, chaser_0=850, lead=900)[0, 0] == pytest.approx(0.9708981)


@pytest.fixture
def old_cache(tmp_path, monkeypatch):
    """Give a cache that holds two of the samples, under the names that release 0.1.0 gave them there."""
    tables = tmp_path / "cache/tables"
    tables.mkdir(parents=True)
    share_compiled_code(tables.parent)
    monkeypatch.setenv("FARKLE_CACHE", str(tables.parent))
    for config in (tmp_path / "three.yaml", tmp_path / "penalty.yaml"):
        config.write_text(re.sub("output: .*", "", config.read_text()))
    return (
        (tmp_path / "three.zarr").rename(tables / "3-players-single-39505139f0c4ae0e.zarr"),
        (tmp_path / "unfinished.zarr").rename(tables / "2-players-double-754a61da93e40ac3.zarr"),
    )


def test_tables_left_in_the_cache_are_found_and_resumed(old_cache):
    finished, unfinished = map(str, old_cache)
    listed = {table["table"]: table["complete"] for table in farkle("tables", "--json").json["tables"]}
    assert listed == {finished: True, unfinished: False}
    odds = farkle("odds", "--rules", "three.yaml", "--scores", "0,0,0", "--json").json
    assert odds["win"] == pytest.approx([0.4070264, 0.3223706, 0.2706030])
    assert farkle("solve", "three.yaml", "--json").json["table"] == finished
    resumed = farkle("solve", "penalty.yaml", "--json")
    assert (resumed.json["table"], "resuming" in resumed.err) == (unfinished, True)


@pytest.mark.parametrize(
    ("config", "name"),
    [
        ("facebook", "2-players-double-4cf34bf7e9a81b3e.zarr"),
        ("go-farkle", "2-players-double-8a89ae3ba1ed3684.zarr"),
        ("kcd", "2-players-double-f941b5bdd8f6a428.zarr"),
        ("minimal", "2-players-double-17957898f893edf4.zarr"),
        ("secure-straight", "2-players-double-78c4b2ac5400210c.zarr"),
        ("standard", "2-players-double-d1b1fab0ff7ffe35.zarr"),
        ("zilch", "2-players-double-d6011080ce5233b3.zarr"),
        ("three-players", "3-players-double-d1b1fab0ff7ffe35.zarr"),
        ("four-players", "4-players-single-d1b1fab0ff7ffe35.zarr"),
    ],
)
def test_a_presets_table_keeps_its_name(config, name):
    assert default_place(load_config(config)).name == name


def test_a_game_with_a_take_back():
    review = farkle("review", "game.jsonl", "--table", "penalty.zarr", "--json").json
    assert (review["finished"], len(review["chances"]), review["players"][0]["result"]) == (True, 20, 1)
    assert review["players"][0]["net_luck"] == pytest.approx(0.4259808803, abs=1e-9)
