"""`--set KEY=VALUE`."""

import io
import shlex
import sys
from contextlib import closing

import pytest
import typer
from support.commands import attempt, farkle, refusal, words_of

from farkle.cli.main import app_for
from farkle.pipeline.changes import read_changes, written
from farkle.pipeline.config import PRESETS, load_config, nearest_preset
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog


def options(*changes):
    return [word for change in changes for word in ("--set", change)]


def suggested(text):
    return words_of(text.rpartition("with: farkle ")[2])


def commands_of(group):
    for command in group.commands.values():
        yield from commands_of(command) if hasattr(command, "commands") else [command]


def test_every_command_that_takes_rules_or_a_config_takes_it():
    taken = {
        command.name: {p.name for p in command.params} for command in commands_of(typer.main.get_command(app_for()))
    }
    assert [name for name, given in taken.items() if given & {"rules", "config"} and "changes" not in given] == []
    assert "changes" in taken["status"] & taken["verify"]


def test_changes_give_what_the_same_keys_in_a_file_would(tmp_path):
    (tmp_path / "house.yaml").write_text(
        "preset: standard\ntarget: 300\nopening: 0\nsplit_sets: no\npenalty: {farkles: 2, points: 500, floor: 0}\n"
        "scoring: {straight: 1000, three_pairs: null, six_of_a_kind: win, triples: [50, 100, 150, 200, 250, 300]}"
    )
    changes = options(
        "target=300",
        "rules.opening = 0",
        "Split-Sets=no",
        "penalty={farkles: 3, points: 500, floor: 0}",
        "penalty.farkles=2",
        "scoring.straight=1,000",
        "scoring.three_pairs=null",
        "scoring.six_of_a_kind=win",
        "scoring.triples=[50,100,150,200,250,300]",
    )
    farkle("rules", "init", tmp_path / "written.yaml", *changes)
    changed = load_config(str(tmp_path / "house.yaml"), output=None, players=2, precision="double")
    assert load_config(str(tmp_path / "written.yaml")).model_dump() == changed.model_dump()
    assert farkle("rules", "show", "kcd", *options("target=300"), "--json").json["rules"]["target"] == 300


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("target", "--set 'target' is no change"),
        ("target=", "like target=2000"),
        ("traget=2000", "did you mean target?"),
        ("scoring.three_ones=1000", "did you mean scoring.triples? It takes six values"),
        ("three_of_a_kind=1000", "did you mean scoring.triples?"),
        ("scoring.two_pairs=500", "no rule; `farkle rules init`"),
        ("max_bank=500", "no rule; `farkle rules init`"),
        ("straight=1000", "did you mean scoring.straight?"),
        ("players=3", "is no rule"),
        ("target.x=1", "is no rule"),
        ("target=2025", "standard with target=2025: rules.target: 2025 is not a multiple of 50"),
        ("target=300", "opening (500) must be at most target (300)"),
        ("scoring.triples=[1", "the value of scoring.triples"),
        ("penalty.points=500", "rules.penalty.farkles: this key is required"),
    ],
)
def test_a_bad_change_gets_one_line(change, words):
    assert words in refusal("odds", "--scores", "0,0", "--set", change)


def test_a_table_is_not_taken_for_changed_rules(solved):
    question = ["odds", "--scores", "0,0", "--table", solved(rules={"preset": "kcd", "target": 500}).location]
    farkle(*question, "--set", "target=500")
    assert "other rules" in refusal(*question, "--set", "target=550")


@pytest.mark.parametrize("preset", PRESETS)
def test_any_rules_can_be_named_by_a_preset_and_changes(preset):
    changes = {"target": 2500, "penalty": {"farkles": 2, "points": 50, "floor": -250}, "scoring.triples": 350}
    rules = load_config(preset, changes | {"piggyback": False}).rules
    name, found = nearest_preset(rules)
    assert load_config(name, read_changes(written(found))).rules == rules


def test_a_server_offers_the_changed_rules_first_and_the_presets_as_they_are():
    with closing(Catalog(SILENT, changes={"target": 2000})) as catalog:
        targets = {name: rules.target for name, rules in catalog.offered.items()}
    assert list(targets.items())[:2] == [("standard (changed)", 2000), ("standard", 10_000)]


def test_the_command_that_builds_a_missing_table_repeats_it(tmp_path):
    (tmp_path / "run.yaml").write_text(f"players: 3\nrules: kcd\noutput: {tmp_path / 'to-4000.zarr'}")
    question = ["odds", "--scores", "0,0,0", "--rules", tmp_path / "run.yaml", "--exact"]
    assert "--output" not in refusal(*question)
    question += options("target=250", "score_cap=null")
    farkle(*suggested(refusal(*question)))
    farkle(*question)
    assert not (tmp_path / "to-4000.zarr").exists()


def test_the_command_that_resumes_a_solve_repeats_it(tmp_path):
    stopped = attempt("solve", "kcd", "--set", "target=250", "--output", tmp_path, "--max-time", 0)
    assert stopped.status == 75
    assert "--set target=250" in shlex.join(suggested(stopped.err))


def test_the_command_that_resumes_a_game_repeats_it(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    resume = suggested(farkle("play", "--real-dice", "--no-tutor", "--rules", "kcd", "--set", "target=250").err)
    assert suggested(farkle(*resume).err) == resume
    assert "kcd target=250" in refusal(*resume, "--set", "target=300")
