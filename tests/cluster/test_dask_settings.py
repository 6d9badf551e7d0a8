"""dask's own settings, which a local cluster obeys or names in its one line of error."""

import os

import dask
import pytest
from support.commands import SMALL_THREE, farkle, refusal, spawn, without_progress, write_config

from farkle import solve
from farkle.cluster import local
from farkle.cluster.settings import LocalSettings
from farkle.kernels.errors import FarkleError
from farkle.pipeline.progress import SILENT
from farkle.service.clusters import running_on

TINY = {"rules": {"preset": "standard", "target": 650}}


@pytest.fixture
def config(tmp_path):
    return write_config(tmp_path, **TINY)


@pytest.fixture
def no_folder(config):
    return {"temporary-directory": str(config / "under-a-file")}


@pytest.mark.parametrize("command", ["solve", "verify", "simulate", "odds", "report"])
def test_each_command_that_starts_a_cluster_names_the_setting(command, config, no_folder, solved, tmp_path):
    table = solved(**SMALL_THREE).location
    arguments = {
        "solve": [config],
        "verify": [table],
        "simulate": ["one-roll", "one-roll", "--rules", config],
        "odds": ["--rules", config, "--scores", "0,0"],
        "report": ["--table", table, "--output", tmp_path / "report.html"],
    }
    with dask.config.set(no_folder):
        assert "under-a-file'; check temporary-directory in dask's config" in refusal(command, *arguments[command])


def test_the_library_names_the_setting(config, no_folder):
    with dask.config.set(no_folder), pytest.raises(FarkleError, match="check temporary-directory"):
        solve(str(config))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("distributed.scheduler.worker-ttl", "soon"),
        ("distributed.scheduler.blocked-handlers", ["run_function"]),
        ("distributed.worker.connections.incoming", 0),
        ("distributed.worker.lifetime.duration", "1ms"),
    ],
    ids=["at the start", "after the start", "no result comes", "the workers end"],
)
def test_a_setting_that_breaks_the_run_is_named(config, monkeypatch, name, value):
    if name.endswith("incoming"):
        monkeypatch.setattr(local, "_START_SECONDS", 1)
    with dask.config.set({name: value}):
        assert f"check {name} in dask's config" in refusal("solve", config)


def test_settings_for_other_schedulers_do_no_harm(config):
    settings = {"idle-timeout": "1ms", "contact-address": "tcp://127.0.0.1:1"}
    with dask.config.set({f"distributed.scheduler.{name}": value for name, value in settings.items()}):
        farkle("enumerate", config)


def test_the_users_dashboard_link_is_kept(config):
    with dask.config.set({"distributed.dashboard.link": "/proxy/{port}/status"}):
        assert "Dashboard: /proxy/" in farkle("enumerate", config).err


def test_a_config_file_that_dask_cannot_read(config, tmp_path):
    (tmp_path / "dask.yaml").write_text("distributed: [\n")
    run = spawn("solve", config, env=os.environ | {"DASK_CONFIG": str(tmp_path / "dask.yaml")})
    (line,) = without_progress(run.communicate()[1]).splitlines()
    assert run.returncode == 1
    assert line.startswith("error: ")
    assert "dask.yaml' is malformed" in line


def test_an_error_in_a_task_of_ours_is_not_put_down_to_dask():
    with pytest.raises(TypeError), running_on(LocalSettings(workers=1), SILENT) as runner:
        runner.map_reduce("split", local.split_cores, [([4],)], max)
