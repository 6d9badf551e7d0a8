"""What format version 3 stored opens whole. Never write these samples anew: add a file for a new version.

Each table NAME.zarr has the config NAME.yaml that it was solved from. Three of them have a penalty whose sweeps
ended too soon: stopped-early, fails-verify and unsettled.
"""

import re
import tarfile

import pytest
from support.commands import ROOT, farkle, refusal, share_compiled_code, words_of

from farkle import open_table
from farkle.pipeline.config import load_config
from farkle.pipeline.planning.places import default_place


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


@pytest.mark.filterwarnings("ignore:This table is not exact")
@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("penalty", 0.6271080357),
        pytest.param("fails-verify", 0.5234292342, marks=pytest.mark.slow),
        pytest.param("stopped-early", 0.5089607038, marks=pytest.mark.slow),
    ],
)
def test_a_penalty_table_is_not_exact_until_it_has_been_taken_up_again(name, opening):
    question = ["odds", "--table", f"{name}.zarr", "--scores", "0,0", "--json"]
    before = farkle(*question).json
    assert not before["exact"]
    assert "nothing bounds how far" in before["notes"][0]
    for command in (["odds", "--scores", "0,0", "--exact"], ["compare", "optimal", "optimal"]):
        assert "needs an exact table" in refusal(*command, "--table", f"{name}.zarr")
    assert "not exact" in open_table(f"{name}.zarr").to_xarray().attrs["notes"]
    farkle(*words_of(before["notes"][0].partition("run: farkle ")[2]))
    after = farkle(*question).json
    assert (after["win"][0], after["exact"]) == (pytest.approx(opening, abs=2e-9), True)
    farkle("verify", f"{name}.zarr")


@pytest.mark.slow
def test_a_question_takes_up_a_penalty_table_in_the_cache(tmp_path, monkeypatch):
    (tmp_path / "cache/tables").mkdir(parents=True)
    share_compiled_code(tmp_path / "cache")
    monkeypatch.setenv("FARKLE_CACHE", str(tmp_path / "cache"))
    config = tmp_path / "stopped-early.yaml"
    config.write_text(re.sub("output: .*", "", config.read_text()))
    (tmp_path / "stopped-early.zarr").rename(default_place(load_config(str(config))))
    answer = farkle("odds", "--rules", config, "--scores", "0,0", "--json")
    assert "Taking up the sweeps again" in answer.err
    assert (answer.json["win"][0], answer.json["exact"]) == (pytest.approx(0.5089607038, abs=1e-8), True)


@pytest.fixture
def old_cache(tmp_path, monkeypatch):
    """Move two samples to the cache, under the names that format 3 gave them there."""
    tables = tmp_path / "cache/tables"
    tables.mkdir(parents=True)
    share_compiled_code(tables.parent)
    monkeypatch.setenv("FARKLE_CACHE", str(tables.parent))
    places = {}
    for name, digest in (("greed", "639297ab4d1c9869"), ("hold-all", "f43d261415b6ca79")):
        config = tmp_path / f"{name}.yaml"
        config.write_text(re.sub("output: .*", "", config.read_text()))
        places[name] = str((tmp_path / f"{name}.zarr").rename(tables / f"2-players-double-{digest}.zarr"))
    return places


def test_a_table_is_found_by_the_rules_that_it_was_solved_for(old_cache):
    assert farkle("status", "greed.yaml", "--json").json["table"] == old_cache["greed"]
    most_dice = farkle("status", "hold-all.yaml", "--set", "must_hold_all=most-dice", "--json").json
    assert most_dice["table"] == old_cache["hold-all"]
    assert "there is no table" in refusal("status", "hold-all.yaml")


@pytest.mark.slow
def test_a_table_of_most_dice_never_answers_for_must_hold_all(old_cache):
    question = ["odds", "--rules", "unfinished-hold-all.yaml", "--scores", "0,0", "--json"]
    assert "must_hold_all most-dice there, True here" in refusal("solve", "unfinished-hold-all.yaml")
    farkle("solve", "unfinished-hold-all.zarr")  # which brings it up to the present format
    assert farkle(*question).json["win"][0] != pytest.approx(0.5509229013, abs=1e-5)
    assert farkle(*question, "--set", "must_hold_all=most-dice").json["win"][0] == pytest.approx(0.5509229013)


@pytest.mark.slow
def test_a_table_keeps_the_weights_that_it_was_solved_for():
    farkle("rules", "init", "same.yaml", "--rules", "trinity.zarr")
    assert load_config("same.yaml").rules.dice_sets[0][0].weights == (2, 1, 9, 1, 2, 1)
    question = ["odds", "--scores", "0,0", "--mover", 2, "--turn", 200, "--dice", "tengri,ordinary:2", "--json"]
    as_stored = farkle(*question, "--table", "trinity.zarr").json["win"]
    assert farkle(*question, "--rules", "trinity.yaml").json["win"] != pytest.approx(as_stored, abs=1e-3)
