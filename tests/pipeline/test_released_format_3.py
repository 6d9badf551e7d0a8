"""What format version 3 stored opens whole. Never write these samples anew: add a file for a new version.

Each table NAME.zarr has the config NAME.yaml that it was solved from. Three of them have a penalty whose sweeps
ended too soon: stopped-early, fails-verify and unsettled.
"""

import tarfile

import pytest
from support.commands import ROOT, farkle


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/released/format-3.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("greed", 0.5742511370),
        ("penalty", 0.6271080357),
        ("stopped-early", 0.6660213459),
        ("fails-verify", 0.5234292377),
        ("unsettled", 0.3933645730),
    ],
)
def test_a_table_holds_what_was_stored(name, opening):
    assert farkle("status", f"{name}.zarr", "--json").json["opening"][0] == pytest.approx(opening, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "win", "luck"),
    [
        ("turn-rules", 0.6466143808, 0.3533856192),
        ("hold-all", 0.5509229013, -0.4876975501),
        ("trinity", 0.7730684419, 0.2269315581),
    ],
)
def test_a_table_and_a_game(name, win, luck):
    table = ["--table", f"{name}.zarr", "--json"]
    farkle("verify", f"{name}.zarr")
    assert farkle("odds", "--scores", "0,0", "--mover", 1, *table).json["win"][0] == pytest.approx(win, abs=1e-9)
    review = farkle("review", f"{name}.jsonl", *table).json
    assert (review["finished"], review["players"][0]["net_luck"]) == (True, pytest.approx(luck, abs=1e-9))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "opening"),
    [
        ("unfinished.yaml", 0.5742511370),
        ("unfinished-penalty.yaml", 0.6271080357),
        ("unfinished-hold-all.zarr", 0.5509229013),
    ],
)
def test_checkpoints(run, opening):
    resumed = farkle("solve", run, "--json")
    assert ("resuming" in resumed.err, resumed.json["opening"][0]) == (True, pytest.approx(opening, abs=2e-9))
