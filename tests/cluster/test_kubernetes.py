"""Runs of the Kubernetes launcher against kubernetes_stand_in.py, on a private network."""

import json
import signal
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from support.clusters import LONG_GAME, ending, eventually, last_error, private_host, read_until
from support.commands import ROOT, SMALL_THREE, require, solved_bytes, write_config

from farkle.kernels.errors import FarkleError

pytestmark = pytest.mark.servers

API_PORT = 8001
SCRIPT = ROOT / "tests/cluster/kubernetes_stand_in.py"


def write_kubeconfig(path, port):
    content = {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
        "users": [{"name": "test", "user": {"token": "a-credential"}}],
    }
    path.write_text(json.dumps(content))
    return str(path)


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("kubernetes")


@pytest.fixture(scope="module")
def stand_in(state):
    require(find_spec("dask_kubernetes"), "needs the test-clusters extra")
    with private_host() as host, (state / "pods.log").open("w") as log:
        host.environment["KUBECONFIG"] = write_kubeconfig(state / "kubeconfig", API_PORT)
        host.environment["DASK_CONFIG"] = str(state / "dask")  # importing the operator writes there
        host.start(sys.executable, SCRIPT, state, API_PORT, stdout=log, stderr=subprocess.STDOUT)
        eventually((state / "ready").exists)
        yield host


@pytest.fixture
def solve(stand_in, state, tmp_path):
    """Start a run. Nothing that it creates may outlive it."""

    def start(game, **keys):
        cluster = {"kind": "kubernetes", "workers": 1, "image": "farkle:test", **keys}
        return stand_in.farkle("solve", write_config(tmp_path, **game, cluster=cluster))

    yield start
    assert [*state.glob("secrets/*"), *state.glob("clusters/*")] == []


def test_a_solve_gives_the_local_bytes(solve, solved, tmp_path):
    local = solved_bytes(solved(**SMALL_THREE).location.folder)
    assert "a-credential" not in ending(solve(SMALL_THREE, workers=2, cores=1), 0)
    assert local
    assert solved_bytes(tmp_path / "table.zarr") == local


def test_only_tls_is_beyond_loopback_and_sigterm_deletes(solve, stand_in, state):
    run = solve(LONG_GAME)
    link = read_until(run, "Dashboard: http://127.0.0.1:").split()[1]

    def page():
        with build_opener(ProxyHandler({})).open(link, timeout=30) as response:
            return response.read()

    eventually(lambda: b'href="farkle"' in stand_in.call(page))
    (keys,) = state.glob("secrets/*")
    ports = stand_in.ports_beyond_loopback()
    assert 8786 in ports
    for port in ports:
        stand_in.assert_needs_keys(port, keys)
    run.send_signal(signal.SIGTERM)
    assert "Resume with" in ending(run, 143)


def test_a_scheduler_pod_that_dies(solve, stand_in):
    run = solve(LONG_GAME)
    read_until(run, "Enumerated")
    server = next(child for child in stand_in.children if str(SCRIPT) in child.args)
    pods = psutil.Process(server.pid).children()
    next(pod for pod in pods if "scheduler" in pod.cmdline()).kill()
    assert "the connection to the scheduler was lost" in last_error(run)


def test_an_image_that_cannot_be_pulled(solve):
    assert "no scheduler pod can run: ImagePullBackOff" in last_error(solve(SMALL_THREE, image="absent"))


def test_a_cluster_without_the_operator(solve):
    assert "the dask operator is not installed" in last_error(solve(SMALL_THREE, namespace="no-operator"))


def test_an_operator_that_makes_no_pods(stand_in, monkeypatch):
    from farkle.cluster import kubernetes

    monkeypatch.setattr(kubernetes._Pods, "find", lambda _: [])
    pods = kubernetes._Pods(SimpleNamespace(namespace="games"), "scheduler")
    pods.raise_if_stuck()
    pods.last_seen -= 600
    with pytest.raises(FarkleError, match="no scheduler pod has appeared in namespace games"):
        pods.raise_if_stuck()


def test_an_api_server_that_is_down(solve, stand_in, tmp_path, monkeypatch):
    monkeypatch.setitem(stand_in.environment, "KUBECONFIG", write_kubeconfig(tmp_path / "kubeconfig", API_PORT + 1))
    assert "cannot use the Kubernetes API" in last_error(solve(SMALL_THREE))
