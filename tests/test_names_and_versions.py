"""Tables, games and results say which version made them, and rules go by the name that their player knows."""

import json
from importlib.metadata import version

import pytest
from support.commands import copy_of, farkle
from support.games import SMALL_TWO

import farkle as api
from farkle.pipeline.store import Location

VERSION = version("farkle-solver")
COMPUTERS = ["--seat", "one-roll", "--seat", "one-roll", "--no-tutor"]


@pytest.fixture
def family(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    (tmp_path / "family.yaml").write_text("preset: standard\ntarget: 600\nopening: 100")
    return tmp_path / "family.yaml"


def test_a_table_and_its_answers_have_the_version_and_the_name(family, tmp_path):
    assert api.__version__ == VERSION
    table = api.solve(family, set={"min_bank": 100}, output=tmp_path / "table.zarr")
    assert table.to_xarray().attrs["farkle_version"] == VERSION
    assert farkle("odds", "--table", table.place, "--scores", "0,0", "--json").json["farkle_version"] == VERSION
    (listed,) = (entry for entry in farkle("tables", "--json").json["tables"] if entry["table"] == table.place)
    assert (listed["farkle_version"], listed["rules_name"]) == (VERSION, "family.yaml min_bank=100")
    assert f"{table.place}  family.yaml min_bank=100 (the same as " in "  ".join(
        cell.strip() for cell in farkle("tables").out.split("  ") if cell
    )


def test_a_table_from_before_versions_were_noted_is_given_none(solved, tmp_path):
    location = Location.of(copy_of(solved(**SMALL_TWO), tmp_path))
    attributes = location.read_attributes("")
    del attributes["farkle_version"], attributes["rules_name"]
    location.write_attributes("", attributes)
    assert "farkle_version" not in api.solve(location.url).to_xarray().attrs


def test_a_game_has_the_version_and_the_name(family, tmp_path):
    farkle("play", "--rules", family, *COMPUTERS)
    assert farkle("games").out.split()[-1] == "family.yaml"
    (file,) = (tmp_path / "games").iterdir()
    first, _, moves = file.read_text("utf-8").partition("\n")
    heading = json.loads(first)
    assert (heading.pop("farkle_version"), heading.pop("rules_name")) == (VERSION, "family.yaml")
    for name, shown in (({}, "target=600"), ({"rules_name": "red\x1b[31m"}, r"red\x1b[31m")):
        file.write_text(f"{json.dumps(heading | name)}\n{moves}")
        assert shown in farkle("games").out
        assert farkle("games", "--json").json["games"][0]["farkle_version"] is None


@pytest.mark.parametrize("command", [[], ["play"], ["tables"], ["rules", "show"]])
def test_a_flag_is_shown_without_a_value(command):
    shown = farkle(*command, "--help").out
    assert "Show this message" in shown
    assert "bool" not in shown
