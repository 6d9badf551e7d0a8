"""What format version 1 stored opens whole. Never write these samples anew: add a file for a new version."""

import tarfile

import pytest
from support.commands import ROOT, farkle

from farkle.kernels.game.position import Seat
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


def test_a_game_with_a_take_back():
    review = farkle("review", "game.jsonl", "--table", "penalty.zarr", "--json").json
    assert (review["finished"], len(review["chances"]), review["players"][0]["result"]) == (True, 20, 1)
    assert review["players"][0]["net_luck"] == pytest.approx(0.4259808803, abs=1e-9)
