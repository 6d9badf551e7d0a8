"""The `cluster:` section, `farkle cluster`, and the kinds that need no other software."""

import ipaddress
import os
import shlex
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from itertools import pairwise

import dask
import psutil
import pytest
import yaml
from distributed import LocalCluster, Security
from support.commands import (
    ROOT,
    SMALL_THREE,
    farkle,
    refusal,
    require,
    solved_bytes,
    spawn,
    without_progress,
    write_config,
)

from farkle.cluster.keys import key_files
from farkle.pipeline.config import load_config
from farkle.pipeline.progress import SILENT
from farkle.service.clusters import cluster_settings
from farkle.service.solving import open_run

SLURM = {"kind": "slurm", "workers": 8, "walltime": "1:00:00"}
KUBERNETES = {"kind": "kubernetes", "workers": 8, "image": "farkle:test"}
CRD = "dask_kubernetes/operator/deployment/helm/dask-kubernetes-operator/crds/daskcluster.yaml"


@pytest.fixture
def extras():
    modules = ("cryptography", "dask_jobqueue", "dask_kubernetes", "jsonschema")
    require(all(map(find_spec, modules)), "needs the test-clusters extra")


@pytest.fixture
def config(tmp_path, monkeypatch):
    """Write a config, where no run can find a real SLURM or Kubernetes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "kr8s", None)
    return lambda cluster, **keys: write_config(tmp_path, **SMALL_THREE, cluster={**cluster, **keys})


def listeners():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return {link.laddr for process in processes for link in process.net_connections() if link.status == "LISTEN"}


@pytest.mark.parametrize(("workers", "least_ports"), [(2, 2), (6, 8)], ids=["threads", "processes"])
def test_the_embedded_cluster_listens_on_loopback_only(tmp_path, workers, least_ports):
    before = listeners()
    with open_run(
        load_config(str(write_config(tmp_path, **SMALL_THREE))), cluster_settings({}, "", workers, None), SILENT
    ):
        opened = listeners() - before
    assert len(opened) >= least_ports
    assert [address for address in opened if not ipaddress.ip_address(address.ip).is_loopback] == []


@pytest.mark.usefixtures("extras")
@pytest.mark.slow
def test_a_tls_scheduler_is_reached_with_the_keys_in_dasks_config(config, tmp_path, solved):
    def keys(name, security):
        for file, content in key_files(security).items():
            (tmp_path / f"{name}-{file}").write_text(content)
        certificate, key = (str(tmp_path / f"{name}-tls.{ending}") for ending in ("crt", "key"))
        values = {"ca-file": certificate, "client.cert": certificate, "client.key": key}
        return dask.config.set({f"distributed.comm.tls.{setting}": value for setting, value in values.items()})

    local, security = solved_bytes(solved(**SMALL_THREE).location.folder), Security.temporary()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, protocol="tls://", security=security, **loopback) as cluster:
        path = config({"address": cluster.scheduler_address})
        assert "distributed.comm.tls" in refusal("solve", path)
        with keys("wrong", Security.temporary()):
            assert "cannot reach a scheduler at tls://" in refusal("solve", path)
        with keys("right", security):
            farkle("solve", path)
    assert solved_bytes(tmp_path / "table.zarr") == local


@pytest.mark.usefixtures("extras")
@pytest.mark.parametrize("kind", ["slurm", "kubernetes"])
def test_showing_an_example_writes_nothing(tmp_path, kind):
    home = {"HOME": str(tmp_path), "DASK_CONFIG": str(tmp_path / "dask"), "FARKLE_CACHE": str(tmp_path / "cache")}
    run = spawn("cluster", ROOT / f"cluster/examples/{kind}.yaml", cwd=tmp_path, env=os.environ | home)
    out, err = run.communicate()
    assert (run.returncode, without_progress(err)) == (0, "")
    assert "--tls-key" in out
    assert "PRIVATE KEY" not in out
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("extras")
def test_the_job_script_has_the_configs_values(config, tmp_path):
    folder = tmp_path / "Ann's $(jobs)"
    path = config(SLURM, cores=8, memory="6GiB", queue="a,b", account=1234, options=["--qos=long"], folder=str(folder))
    lines = farkle("cluster", path, "--workers", 18).out.splitlines()
    directives = {line.removeprefix("#SBATCH ") for line in lines}
    assert {"-p a,b", "-A 1234", "-t 1:00:00", "--mem=6G", "--qos=long"} <= directives
    assert {"--array=1-3", "--cpus-per-task=6"} <= directives
    words = shlex.split(lines[-1])
    following = dict(pairwise(words))
    assert (following["--nworkers"], following["--nthreads"]) == ("2", "3")
    assert following["--tls-key"] == f"{folder}/farkle-run-keys/tls.key"


def directives(path):
    return [line.removeprefix("#SBATCH ") for line in farkle("cluster", path).out.splitlines() if "#SBATCH" in line]


@pytest.mark.usefixtures("extras")
@pytest.mark.parametrize(
    ("site", "keys", "expected"),
    [
        ({}, {}, ["--mem=4G"]),
        ({}, {"memory": "8Gi"}, ["--mem=8G"]),
        ({}, {"memory": "64G"}, ["--mem=64G"]),
        ({}, {"memory": "2.5GiB"}, ["--mem=2560M"]),
        ({}, {"options": ["--mem-per-cpu=2G"]}, ["--mem-per-cpu=2G"]),
        ({}, {"memory": "100MiB", "options": ["--mem=0"]}, ["--mem=0"]),
        ({"job-mem": "9G"}, {}, ["--mem=9G"]),
        ({"job-mem": "9G"}, {"memory": "6GiB"}, ["--mem=6G"]),
        ({"job-extra-directives": ["--mem-per-cpu 3G"]}, {}, ["--mem-per-cpu 3G"]),
        ({"job-extra-directives": ["--mem-per-cpu 3G"]}, {"memory": "6GiB"}, ["--mem=6G"]),
        ({"job-directives-skip": ["--mem"]}, {"memory": "6GiB"}, []),
    ],
)
def test_a_job_asks_for_memory_once(config, site, keys, expected):
    with dask.config.set({f"jobqueue.slurm.{name}": value for name, value in site.items()}):
        assert [line for line in directives(config(SLURM, **keys)) if line.startswith("--mem")] == expected


@pytest.mark.usefixtures("extras")
def test_the_sites_settings_are_kept_unless_the_config_replaces_them(config):
    site = {
        "job-extra-directives": ["--qos=short", "-C rome", "--partition=slow", "-o site.log"],
        "worker-extra-args": ["--lifetime", "55m"],
        "python": "apptainer exec site.sif python",
        "job-cpu": 2,
    }
    with dask.config.set({f"jobqueue.slurm.{name}": value for name, value in site.items()}):
        path = config(SLURM, queue="fast", cores=4, options=["--qos=long"])
        lines, command = directives(path), farkle("cluster", path).out.splitlines()[-1]
    assert {"-C rome", "-o site.log", "-p fast", "--qos=long", "--cpus-per-task=4"} <= set(lines)
    assert [line for line in lines if line.startswith(("--qos=short", "--partition", "--output"))] == []
    assert command.startswith("apptainer exec site.sif python -m")
    assert " --lifetime 55m " in command


def test_the_memory_in_the_options_is_the_one_that_must_suffice(config):
    assert "cluster.options has 419.4 MB" in refusal(
        "solve", config(SLURM, workers=16, cores=8, options=["--mem-per-cpu=50"])
    )


@pytest.mark.parametrize(("memory", "expected"), [("8Gi", 8 << 30), ("8G", 8 * 10**9), ("900 mi", 900 << 20)])
def test_sizes_are_read_as_kubernetes_reads_them(config, memory, expected):
    assert load_config("standard", sort_memory=memory).sort_memory == expected
    worker = yaml.safe_load(farkle("cluster", config(KUBERNETES, memory=memory)).out)["spec"]["worker"]
    assert worker["spec"]["containers"][0]["resources"]["limits"]["memory"] == str(expected)


@pytest.mark.skipif(os.name != "posix", reason="needs user ids")
@pytest.mark.parametrize("user", [4321, 0])
def test_workers_with_volumes_run_as_the_driver_does(config, monkeypatch, user):
    for name, value in {"getuid": user, "getgid": 77, "getgroups": [77, 88]}.items():
        monkeypatch.setattr(os, name, lambda value=value: value)
    spec = yaml.safe_load(farkle("cluster", config(KUBERNETES, volumes={"tables": "/data"})).out)["spec"]
    identity = {"runAsUser": user, "runAsGroup": 77, "supplementalGroups": [77, 88], "runAsNonRoot": user != 0}
    assert spec["worker"]["spec"]["securityContext"] == identity
    assert identity.keys().isdisjoint(spec["worker"]["spec"]["containers"][0]["securityContext"])
    assert spec["scheduler"]["spec"]["securityContext"] == {"runAsNonRoot": True}


@pytest.mark.parametrize(
    ("line", "unlimited", "limited"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7/step_0/memory.max", "slurm/job_7/memory.max"),
        ("4:memory:/slurm/job_7", "memory/slurm/memory.limit_in_bytes", "memory/slurm/job_7/memory.limit_in_bytes"),
    ],
    ids=["v2", "v1"],
)
def test_a_local_run_that_outgrows_its_cgroup_is_refused(config, tmp_path, monkeypatch, line, unlimited, limited):
    no_limit = "max" if unlimited.endswith(".max") else 2**63 - 4096
    for name, content in {"own": f"3:cpuset:/other\n{line}", unlimited: no_limit, limited: 200_000_000}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr("farkle.cluster.memory._OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("farkle.cluster.memory._GROUPS", tmp_path)
    assert "this machine or job has 200.0 MB" in refusal("solve", config({}))
    assert not (tmp_path / "table.zarr").exists()


def closed(schema):
    """An API server drops keys that the schema lacks; make them errors."""
    if "properties" in schema:
        properties = {key: closed(inner) for key, inner in schema["properties"].items()}
        return {**schema, "properties": properties, "additionalProperties": False}
    return {**schema, "items": closed(schema["items"])} if "items" in schema else schema


@pytest.mark.usefixtures("extras")
def test_the_manifest_fits_the_operators_schema(config, monkeypatch):
    import jsonschema

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-credential")
    keys = {"namespace": "no", "service_account": "123", "secrets": ["bucket"], "volumes": {"tables": "/my data"}}
    text = farkle("cluster", config(KUBERNETES, **keys), "--workers", 12).out
    manifest = yaml.safe_load(text)  # YAML 1.1, as kubectl reads it
    crd = yaml.safe_load(distribution("dask-kubernetes").locate_file(CRD).read_text())
    (version,) = crd["spec"]["versions"]
    assert manifest["apiVersion"] == f"{crd['spec']['group']}/{version['name']}"
    assert manifest["kind"] == crd["spec"]["names"]["kind"]
    jsonschema.Draft4Validator(closed(version["schema"]["openAPIV3Schema"]["properties"]["spec"])).validate(
        manifest["spec"]
    )
    worker = manifest["spec"]["worker"]
    (container,) = worker["spec"]["containers"]
    assert (manifest["metadata"]["namespace"], worker["replicas"]) == ("no", 3)
    assert container["envFrom"] == [{"secretRef": {"name": "bucket"}}]
    assert container["volumeMounts"][-1]["mountPath"] == "/my data"
    assert "a-credential" not in text


@pytest.mark.parametrize(
    ("cluster", "key", "value"),
    [
        (SLURM, "queue", "main\necho"),
        (SLURM, "queue", "main\n"),
        (SLURM, "account", "mine --exclusive"),
        (SLURM, "walltime", "two hours"),
        (SLURM, "options", ["--qos=long\necho"]),
        (SLURM, "options", ["--array=1-9"]),
        (SLURM, "options", ["--job-name=mine"]),
        (SLURM, "options", ["--wait"]),
        (SLURM, "memory", "8Gx"),
        (SLURM, "dashboard", "0.0.0.0:8787"),
        (SLURM, "workers", 0),
        (KUBERNETES, "image", "farkle\nkind: Pod"),
        (KUBERNETES, "namespace", "../other"),
        (KUBERNETES, "secrets", ["KEY=value"]),
        (KUBERNETES, "volumes", {"tables": "relative"}),
        (KUBERNETES, "cores", 16),
        ({}, "dashboard", ":8787"),
        ({}, "dashboard", "127.0.0.1:99999"),
        ({}, "kind", "pbs"),
    ],
)
def test_a_bad_value_is_named(config, cluster, key, value):
    assert f"cluster.{key}" in refusal("cluster", config(cluster, **{key: value}))


@pytest.mark.usefixtures("extras")
@pytest.mark.parametrize("folder", ["two\nlines", 'a"quote', "100%j"])
def test_a_folder_that_sbatch_would_misread(config, folder):
    assert "cluster.folder" in refusal("cluster", config(SLURM, folder=folder))


@pytest.mark.parametrize("cluster", [SLURM, KUBERNETES], ids=["slurm", "kubernetes"])
def test_too_little_memory_is_refused_first(config, tmp_path, cluster):
    assert "cluster.memory has 104.9 MB" in refusal("solve", config(cluster, memory="100MiB"))
    assert [file.name for file in tmp_path.iterdir()] == ["run.yaml"]


@pytest.mark.parametrize("cluster", [SLURM, KUBERNETES], ids=["slurm", "kubernetes"])
def test_a_missing_extra(config, monkeypatch, cluster):
    monkeypatch.setitem(sys.modules, "dask_jobqueue", None)
    assert f"pip install '.[{cluster['kind']}]'" in refusal("solve", config(cluster))


@pytest.mark.usefixtures("extras")
def test_a_machine_without_slurm(config):
    assert "sbatch is not on PATH" in refusal("solve", config(SLURM))


def test_a_local_cluster_has_nothing_to_show(config):
    assert "submits nothing" in refusal("cluster", config({}))
