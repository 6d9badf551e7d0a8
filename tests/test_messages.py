"""Faults of the system and of typed values are told in a user's words, and leave no half file."""

import errno
import io
import os
from pathlib import Path

import pytest
from support.commands import farkle as command
from support.commands import refusal, words_of, write_config

import farkle
from farkle.kernels.errors import FarkleError


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("choose --own-file none.csv", "cannot use none.csv: No such file or directory"),
        ("choose --own odd --going third", "Invalid value for '--going': 'third' is not one of 'first', 'second'"),
        ("odds --scores 0,0 --mover x", "Invalid value for '--mover': should be a valid integer (see --help)"),
        ("simulate one-roll one-roll --games 100,000,000,000", "a simulation has 1 to 1,000,000,000 games"),
        ("simulate one-roll one-roll --games many", "--games 'many' is no count"),
        ("rules init none/house.yaml", "house.yaml: No such file or directory"),
        ("solve kcd --output file/table.zarr", "cannot use "),
    ],
)
def test_the_line_has_no_programmers_words(words, problem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    said = refusal(*words.split())
    assert problem in said
    assert "Errno" not in said


def test_python_gets_the_same_line(tmp_path):
    with pytest.raises(FarkleError, match=r"^cannot use .*none\.csv: No such file or directory$"):
        farkle.choose(tmp_path / "none.csv")


class OnAFullDisk(io.FileIO):
    def write(self, content):
        super().write(content[:10])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("words", ["rules init", "play --no-tutor --opponent one-roll --save"])
def test_a_full_disk_leaves_no_part_of_a_new_file(words, tmp_path, monkeypatch):
    path, real = tmp_path / "new", Path.open
    monkeypatch.setattr(Path, "open", lambda at, *how, **more: (OnAFullDisk if at == path else real)(at, *how, **more))
    assert refusal(*words.split(), path) == f"error: cannot write {path}: No space left on device"
    assert not path.exists()


def test_serve_says_which_rules_it_changed(monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    serve = ["serve", "--port", 0, "--set", "target=2000"]
    assert '--set changes only standard, offered as "standard (changed)"' in command(*serve).err
    assert "--set changes" not in command(*serve, "--rules", "kcd").err


def test_status_resumes_a_submitted_run_by_its_config_until_another_run_takes_over(tmp_path, monkeypatch):
    def refuse(*_):
        raise FarkleError("no workers")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("farkle.service.solving.running_on", refuse)
    config = write_config(tmp_path, rules="kcd", cluster={"kind": "slurm", "workers": 4, "walltime": "1:00:00"})
    table = str(tmp_path / "table.zarr")
    refusal("solve", config.name, "--set", "target=500", "--workers", 8)
    resume = words_of(command("status", table, "--json").json["resume"])
    options = ["--set", "target=500", "--players", "2", "--workers", "8"]
    assert resume == ["farkle", "solve", str(config), "--output", table, *options]
    assert refusal(*resume[1:]) == "error: no workers"
    refusal("solve", table)
    assert words_of(command("status", table, "--json").json["resume"]) == ["farkle", "solve", table]
