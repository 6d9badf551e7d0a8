"""Configs and positions as people type them."""

import json
import re

import pytest
from support.commands import DICE_FORMS, refusal

from farkle.cluster.settings import KINDS
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Penalty, Rules, Scoring
from farkle.pipeline.config import READY_RUNS, RunConfig, load_config
from farkle.service.clusters import cluster_settings
from farkle.text.notation import read_answers, read_counts, read_roll, read_scores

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
    assert loaded(tmp_path, "preset: kcd\ntarget: 4000\n").model_dump() == load_config("kcd").model_dump()


def test_ready_runs():
    assert sorted(load_config(name).players for name in READY_RUNS) == [2, 3, 4, 5]
    assert load_config("four-players").precision == "single"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "rules: {preset: standard, scoring: {three_ones: 1000}}",
            ["three_ones", "did you mean triples? It takes six"],
        ),
        ("rules: {preset: standard, scoring: {large_straight: 750}}", ["the manual lists every key"]),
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
        ("rules: {preset: kcd, penalty: {farkles: 3, points: 500}}", ["floor", "required", "lowest score", "0 if"]),
        ("rules: {target: 500, ending: immediate, scoring: {}}", ["rules.scoring", "cannot end"]),
        ("rules: {target: 900, opening: 600, ending: immediate, scoring: {low_straight: 500}}", ["cannot end"]),
        ("rules: {target: 900, ending: immediate, roll_hot_dice: yes, scoring: {straight: 500}}", ["cannot end"]),
        ("rules: {preset: kcd, scoring: {triples: [50, 100, 175, 50, 50, 50]}}", ["triples: entry 3: 175"]),
        ("rules: {preset: kcd, scoring: {triples: lots}}", ["scoring.triples: 'lots'"]),
        (
            "rules: {preset: kcd, scoring: {six_of_a_kind: [lots, 2000, 3000, 4000, 5000, 6000]}}",
            ["run.yaml: rules.scoring.six_of_a_kind: entry 1: 'lots' is not a number of points"],
        ),
        ("rules: standrad", ["standrad", "no preset"]),
        ("players: 6\nrules: standard", ["players", "2 to 5 players", "not 6", "estimate"]),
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


CLUSTERS = {
    "local": {},
    "scheduler": {"address": "tcp://127.0.0.1:1"},
    "slurm": {"workers": "1", "walltime": "10"},
    "kubernetes": {"workers": "1", "image": "farkle"},
}
EVERY_KEY = [
    *((None, key) for key in RunConfig.model_fields),
    *((None, f"rules.{key}") for key in ("preset", *Rules.model_fields)),
    *((None, f"rules.scoring.{key}") for key in Scoring.model_fields),
    *((None, f"rules.penalty.{key}") for key in Penalty.model_fields),
    *((kind, f"cluster.{key}") for kind, settings in KINDS.items() for key in settings.model_fields),
]


def read_with(folder, kind, key, value):
    """Read a sound config, cluster and all, in which one key has this YAML text for its value."""
    rules = {"preset": "kcd", "scoring": {}, "penalty": {"farkles": 3, "points": 500, "floor": 0}}
    section = config = {"rules": rules, "cluster": {"kind": kind or "local", **CLUSTERS[kind or "local"]}}
    *parents, last = key.split(".")
    for parent in parents:
        section = section[parent]
    section[last] = "VALUE"
    run = loaded(folder, json.dumps(config).replace('"VALUE"', value))
    return run, cluster_settings(run.cluster, "run.yaml", None, None)


@pytest.mark.parametrize(("kind", "key"), EVERY_KEY)
def test_a_bad_value_under_any_key_gets_one_short_line_that_names_it(kind, key, tmp_path):
    never_right = ["[[1], 2, 3, 4, 5, 6]", "{a: [b]}"]
    refused = {}
    for value in [*never_right, "lots", "-1", "1.5", "''", "null", "9" * 30]:
        try:
            read_with(tmp_path, kind, key, value)
        except FarkleError as error:
            refused[value] = str(error).removeprefix(str(tmp_path))
    assert set(never_right) <= refused.keys()
    for value, line in refused.items():
        assert key.rpartition(".")[2] in line or (key, value) == ("rules.preset", "{a: [b]}"), line
        assert len(line) < 220, line
        assert not re.search(r"\n|function-|\[key\]|tuple|Input|pydantic", line), line


@pytest.mark.parametrize("name", ["0123", "1e3", "1.10", "0x1f", "2024-01-02", "true"])
def test_a_name_stays_as_typed(name, tmp_path):
    assert read_with(tmp_path, None, "output", name)[0].output == name
    texts = {
        "slurm": ["account", "queue", "interface", "folder"],
        "kubernetes": ["image", "namespace", "service_account"],
    }
    for kind, keys in texts.items():
        for key in keys:
            assert getattr(read_with(tmp_path, kind, f"cluster.{key}", name)[1], key) == name
    assert read_with(tmp_path, "kubernetes", "cluster.secrets", f"[{name}]")[1].secrets == (name,)
    assert list(read_with(tmp_path, "kubernetes", "cluster.volumes", f"{{{name}: /data}}")[1].volumes) == [name]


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


@pytest.mark.parametrize("text", [form.format(1, 1, 5, 2, 3) for form in DICE_FORMS])
def test_dice(text):
    assert read_roll(text, load_config("standard").rules.dice_set) == (1, 1, 5, 2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "4200,6100",
        "4200, 6100",
        "4200 6100",
        "4,200 6,100",
        "4,200, 6,100",
        "4_200,6_100",
        "[4200, 6100]",
        "(4200,6100)",
    ],
)
def test_scores(text):
    assert read_scores(text) == (4200, 6100)


def test_farkles_and_answers_may_be_in_brackets():
    assert (read_counts("[2, 0]"), read_answers("(yes, no)")) == ((2, 0), (True, False))


def test_low_scores_are_not_taken_for_thousands():
    assert read_scores("0,500,50,100") == (0, 500, 50, 100)
    assert read_scores("-500,0") == (-500, 0)


@pytest.mark.parametrize("text", ["4,200,6,100", "10,000,500", "4.200,6.100", "1000, 50,100", "100,500 0"])
def test_ambiguous_scores_are_refused(text):
    with pytest.raises(FarkleError, match="thousands"):
        read_scores(text)
