"""Configs and positions as people type them."""

import pytest
from support.commands import refusal

from farkle.kernels.errors import FarkleError
from farkle.pipeline.config import READY_RUNS, load_config
from farkle.text.notation import read_roll, read_scores

CLEAN = "players: 3\nrules:\n  preset: standard\n  target: 10000\n  ending: immediate\n  split_sets: false\n"


def loaded(folder, content):
    (folder / "run.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(str(folder / "run.yaml"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("10000", "10,000"),
        CLEAN.replace("10000", "10_000"),
        CLEAN.replace("10000", "'10000'"),
        CLEAN.replace("standard", "Standard").replace("immediate", "IMMEDIATE"),
        CLEAN.replace("false", "No"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_other_spellings_give_the_clean_files_config(content, tmp_path):
    assert loaded(tmp_path, content) == loaded(tmp_path, CLEAN)


def test_scoring_merges_with_the_presets_key_by_key(tmp_path):
    scoring = loaded(tmp_path, "rules: {preset: standard, scoring: {straight: 2000, three_pairs: null}}").rules.scoring
    assert (scoring.straight, scoring.three_pairs, scoring.one) == (2000, None, 100)


def test_a_file_of_rules_alone_is_a_config(tmp_path):
    assert loaded(tmp_path, "preset: kcd\ntarget: 4000\n") == load_config("kcd")


def test_ready_runs():
    assert sorted(load_config(name).players for name in READY_RUNS) == [2, 3, 4]
    assert load_config("four-players").precision == "single"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("rules: {preset: standard, traget: 5000}", ["rules.traget", "did you mean target"]),
        ("rules: {preset: standard, scoring: {stright: 50}}", ["rules.scoring.stright", "straight"]),
        ("rules: standard\ntarget: 5000", ["target", "another section"]),
        ("rules:\n  preset: kcd\n  target: 500\n  target: 600\n", ["line 4", "target", "keep one"]),
        ("rules: {preset: standard, target: 5025}", ["rules.target", "multiple of 50"]),
        ("rules: {preset: standard, target: 10.000}", ["rules.target", "thousands or decimals"]),
        ("rules: {preset: standard, target: 10,000}", ["rules", "without a comma"]),
        ("rules: {preset: standard, target: true}", ["rules.target", "not a number"]),
        ("rules: {preset: standard, target: 500000}", ["rules.target", "100000"]),
        ("rules: {preset: standard, target: 300}", ["opening (500)", "target (300)"]),
        ("rules: {preset: standard, score_cap: 5000}", ["score_cap", "cannot end"]),
        ("rules: {preset: kcd, scoring: {triples: [1,000, 200, 300, 400, 500, 600]}}", ["triples", "not 1,000"]),
        ("rules: {preset: minimal, secure_straight: yes}", ["scoring.straight"]),
        ("rules: {preset: kcd, penalty: {farkles: 3, points: 500}}", ["rules.penalty.floor", "required"]),
        ("rules: {target: 500, ending: immediate, scoring: {}}", ["rules.scoring", "cannot end"]),
        ("rules: {target: 900, opening: 600, ending: immediate, scoring: {low_straight: 500}}", ["cannot end"]),
        ("rules: {target: 900, ending: immediate, roll_hot_dice: yes, scoring: {straight: 500}}", ["cannot end"]),
        ("rules: standrad", ["standrad", "no preset"]),
        ("players: 5\nrules: standard", ["players", "4"]),
        ("rules:\n\tpreset: standard", ["line 2", "tab"]),
        ("# a\xa0comment\nplayers:\xa03\nrules: standard", ["line 2", "no-break space"]),
        ("output: my\xa0table\nrules: standard\nplayers: 2: 3", ["line 3", "not allowed"]),
        ("", ["key: value"]),
        ("rules: standard # caf\xe9".encode("latin-1"), ["UTF-8"]),
        ("#" * 200_000, ["at most"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_config_gets_one_line_and_writes_nothing(content, words, tmp_path):
    config = tmp_path / "run.yaml"
    config.write_bytes(content if isinstance(content, bytes) else content.encode())
    line = refusal("solve", config, "--output", tmp_path / "table.zarr")
    assert all(word in line for word in ["run.yaml", *words]), line
    assert not (tmp_path / "table.zarr").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("players: 4\nrules: {preset: standard, target: 100000}", "limit"),
        ("rules: {target: 500, ending: final-round, scoring: {nothing: 500}}", "single turn"),
        ("rules: standard\nsort_memory: 1kB", "sort_memory must be at least"),
    ],
)
def test_a_game_past_a_limit_is_refused(content, words, tmp_path):
    (tmp_path / "run.yaml").write_text(content)
    assert words in refusal("solve", tmp_path / "run.yaml", "--output", tmp_path / "table.zarr")
    assert not (tmp_path / "table.zarr").exists()


@pytest.mark.parametrize("text", ["11523", "1 1 5 2 3", "1,1,5,2,3", "1-1-5-2-3", " 1, 1, 5, 2, 3 "])
def test_dice(text):
    assert read_roll(text) == (1, 1, 5, 2, 3)


@pytest.mark.parametrize("text", ["4200,6100", "4200, 6100", "4200 6100", "4,200 6,100", "4,200, 6,100", "4_200,6_100"])
def test_scores(text):
    assert read_scores(text) == (4200, 6100)


def test_low_scores_are_not_taken_for_thousands():
    assert read_scores("0,500,50,100") == (0, 500, 50, 100)
    assert read_scores("-500,0") == (-500, 0)


@pytest.mark.parametrize("text", ["4,200,6,100", "10,000,500", "4.200,6.100"])
def test_ambiguous_scores_are_refused(text):
    with pytest.raises(FarkleError, match="thousands"):
        read_scores(text)
