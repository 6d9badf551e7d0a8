"""Where tables go, how they are found again, and `farkle tables`."""

import shutil
from pathlib import Path

import pytest
from support.commands import copy_of, farkle, refusal, share_compiled_code, words_of, write_config

from farkle.kernels.compile.codecache import cache_folder
from farkle.match.record import games_folder
from farkle.pipeline.config import load_config
from farkle.pipeline.folders import data_folder
from farkle.pipeline.planning.places import default_place
from farkle.pipeline.store import Location
from farkle.pipeline.store.claims import claim

TINY_THREE = {"players": 3, "rules": {"preset": "kcd", "target": 300}}
RULES = ["--rules", "kcd", "--set", "target=300"]
QUESTION = ["odds", "--scores", "0,0,0", "--json", "--exact"]


def listed(folder):
    """The known tables under a folder. The session's cache has others."""
    return [table for table in farkle("tables", "--json").json["tables"] if table["table"].startswith(str(folder))]


@pytest.fixture
def table(solved, tmp_path):
    folder = copy_of(solved(**TINY_THREE), tmp_path)
    farkle("tables", "add", folder)
    return folder


def test_a_table_is_found_from_any_folder_whatever_its_output(tmp_path, monkeypatch):
    config = write_config(tmp_path, **TINY_THREE, output="runs/three.zarr")
    monkeypatch.chdir(tmp_path)
    opening = farkle("solve", config, "--json").json["opening"]
    monkeypatch.chdir(tmp_path / "runs")
    for way in (["--rules", "../run.yaml"], ["--table", "../run.yaml"], RULES, ["--table", *RULES[1:]]):
        assert farkle(*QUESTION, *way, "--json").json["win"] == pytest.approx(opening)
    assert farkle("status", "../run.yaml", "--json").json["table"] == str(tmp_path / "runs/three.zarr")


def test_a_table_in_the_other_precision_is_found(tmp_path):
    farkle("enumerate", write_config(tmp_path, **TINY_THREE, precision="single"))
    assert farkle("status", *RULES[1:], "--players", 3, "--json").json["table"] == str(tmp_path / "table.zarr")


def test_a_place_that_now_holds_another_game_is_passed_over(table, solved):
    shutil.rmtree(table)
    copy_of(solved(players=3, rules={"preset": "kcd", "target": 350}), table.parent)
    assert "no finished 3-player table" in refusal(*QUESTION, *RULES)
    assert "another game" in refusal(*QUESTION, "--table", write_config(table.parent, **TINY_THREE))


def test_an_unfinished_table_is_finished_by_its_place_and_not_begun_again(tmp_path):
    farkle("enumerate", write_config(tmp_path, **TINY_THREE, block_size=4))
    assert [table["state"] for table in listed(tmp_path)] == ["unfinished"]
    (command,) = {
        refusal(*QUESTION, *way).partition("with: farkle ")[2] for way in (RULES, ["--table", tmp_path / "table.zarr"])
    }
    assert words_of(command) == ["solve", str(tmp_path / "table.zarr")]
    said = farkle(*words_of(command)).err
    assert "Skipped enumerate" in said
    assert "block_size" not in said
    farkle(*QUESTION, *RULES)


def test_a_damaged_table_is_listed_so_and_repaired_by_its_place(table):
    chunk = table / "win/c/0/0/0/0"
    content = chunk.read_bytes()
    chunk.unlink()
    assert [(table["state"], table["complete"]) for table in listed(table)] == [("damaged", False)]
    farkle("solve", table)
    assert chunk.read_bytes() == content


def test_long_solves_go_with_the_users_data_and_quick_ones_in_the_cache():
    for config in (load_config("three-players"), load_config("facebook"), load_config("kcd", {"target": 50_000})):
        assert default_place(config).parent == data_folder() / "tables"
    assert default_place(load_config("standard")).parent == cache_folder() / "tables"


def test_a_second_solve_of_a_game_mentions_the_first(table, tmp_path):
    assert "already has" not in farkle("enumerate", table).err
    assert f"already has a finished table at {table}" in farkle("enumerate", table, "--output", tmp_path / "new").err


def test_a_question_is_answered_where_our_folders_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    share_compiled_code(tmp_path)
    (tmp_path / "tables").touch()
    monkeypatch.setenv("FARKLE_CACHE", str(tmp_path))
    assert f"into {data_folder()}" in farkle("odds", "--scores", "0,0", *RULES).err
    monkeypatch.setenv("FARKLE_DATA", str(tmp_path / "file"))
    said = farkle("odds", "--scores", "0,0", *RULES).err
    assert ("Solving" in said, "kept" in said) == (True, False)


def test_a_table_outlives_the_cache(tmp_path, monkeypatch):
    farkle("solve", *RULES[1:], "--players", 3)
    assert len(listed(data_folder())) == 1
    monkeypatch.setenv("FARKLE_CACHE", str(tmp_path))
    farkle(*QUESTION, *RULES)


def test_a_tilde_in_a_variable_is_the_home_folder(tmp_path, monkeypatch):
    for name, value in {"HOME": tmp_path, "USERPROFILE": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    for name, folder in {"CACHE": cache_folder, "DATA": data_folder, "GAMES": games_folder}.items():
        monkeypatch.setenv(f"FARKLE_{name}", "~/x")
        assert folder() == tmp_path / "x"


def test_the_list_tells_tables_apart(table):
    (entry,) = listed(table)
    assert (entry["players"], entry["rules"]["target"], entry["complete"]) == (3, 300, True)
    assert entry["bytes"] == sum(file.stat().st_size for file in table.rglob("*") if file.is_file())
    rows = [line.split() for line in farkle("tables").out.splitlines()]
    expected = f"3 kB complete {table} run.yaml (the same as kcd target=300)"
    assert expected in (" ".join([row[0], *row[2:]]) for row in rows)


def test_a_table_that_cannot_be_read_hides_no_other(table, solved, tmp_path):
    farkle("tables", "add", other := copy_of(solved(**TINY_THREE), tmp_path / "other"))
    for broken, sound in ((table, other), (other, table)):
        header = (broken / "zarr.json").read_bytes()
        (broken / "zarr.json").write_bytes(header[:20])
        assert [entry["table"] for entry in listed(tmp_path)] == [str(sound)]
        assert str(broken) in farkle("tables").err
        farkle(*QUESTION, *RULES)
        (broken / "zarr.json").write_bytes(header)


def test_a_forgotten_table_stays_where_it_is(table):
    farkle("tables", "forget", table)
    assert not listed(table)
    assert farkle("status", table, "--json").json["complete"]
    assert "not among" in refusal("tables", "forget", table)


def test_a_removed_table_leaves_nothing(table):
    (table / ".DS_Store").touch()
    farkle("tables", "remove", write_config(table.parent, **TINY_THREE))
    assert not table.exists()
    assert not list(data_folder().glob("*/*"))


def test_removing_a_table_keeps_the_users_files(table):
    (table / "notes.txt").write_text("mine")
    (table / "dice").mkdir()  # other games' tables have an array of this name
    assert "dice, notes.txt" in farkle("tables", "remove", table).out
    assert {file.name for file in table.iterdir()} == {"dice", "notes.txt"}


@pytest.mark.parametrize(
    "keys",
    [
        {"precision": "single", "output": "runs/trial.zarr"},
        {"output": "runs/trial.zarr"},
        {"output": None},
        {"precision": "single", "output": "table.zarr"},
    ],
)
def test_a_config_removes_no_table_but_the_one_that_it_solves_to(keys, table, monkeypatch):
    monkeypatch.chdir(table.parent)
    said = refusal("tables", "remove", write_config(table.parent, **TINY_THREE, **keys))
    assert said.endswith(f"name its place: {table}")
    assert [entry["state"] for entry in listed(table)] == ["complete"]


def test_a_preset_removes_its_table_in_our_own_folder_and_no_other(table):
    own = Path(shutil.copytree(table, default_place(load_config("kcd", {"target": 300}, players=3))))
    farkle("tables", "remove", *RULES[1:], "--players", 3)
    assert (own.exists(), table.exists()) == (False, True)


def test_what_is_no_table_or_busy_or_ambiguous_is_not_removed(table, solved, tmp_path):
    (tmp_path / "mine/win").mkdir(parents=True)
    farkle("tables", "add", copy_of(solved(**TINY_THREE), tmp_path / "other"))
    before = set(tmp_path.rglob("*"))
    assert "no table at" in refusal("tables", "remove", tmp_path / "mine")
    assert "nothing was removed" in refusal("tables", "remove", *RULES[1:], "--players", 3)
    with claim(Location.of(table)):
        assert "another farkle is writing" in refusal("tables", "remove", table)
    assert set(tmp_path.rglob("*")) == before


def test_a_table_in_our_own_folder_can_be_removed_with_a_damaged_header(table):
    place = Path(shutil.move(table, default_place(load_config("kcd", {"target": 300}, players=3))))
    (place / "zarr.json").write_text("{")
    assert "damaged" in refusal(*QUESTION, *RULES)
    farkle("tables", "remove", place)
    assert not place.exists()
