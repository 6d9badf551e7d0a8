"""What format version 2 stored opens whole. Never write these samples anew: add a file for a new version."""

import tarfile

import pytest
from support.commands import ROOT, farkle


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/released/format-2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "question", "win", "luck"),
    [
        ("offers", ["--scores", "100,250", "--offer", "150/3"], 0.7863158781, -0.4700195017),
        ("loaded", ["--scores", "100,450"], 0.6367992015, -0.5928620095),
    ],
)
def test_a_table_and_a_game(name, question, win, luck):
    table = ["--table", f"{name}.zarr", "--json"]
    farkle("verify", f"{name}.zarr")
    assert farkle("odds", *question, "--mover", 2, *table).json["win"][0] == pytest.approx(win, abs=1e-9)
    review = farkle("review", f"{name}.jsonl", *table).json
    assert (review["finished"], review["players"][0]["net_luck"]) == (True, pytest.approx(luck, abs=1e-9))


def test_checkpoints():
    resumed = farkle("solve", "unfinished.yaml", "--json")
    assert ("resuming" in resumed.err, resumed.json["opening"][0]) == (True, pytest.approx(0.5897673584, abs=1e-9))
