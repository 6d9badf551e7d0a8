"""Runs of the Kubernetes launcher against kubernetes_stand_in.py, on a private network."""

import json
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from support.clusters import ADDRESS, LONG_GAME, ending, eventually, last_error, private_host, read_until
from support.commands import ROOT, SMALL_THREE, require, solved_bytes, write_config

from farkle.cluster.idleness import IDLENESS_PORT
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

    def start(game, *arguments, **keys):
        cluster = {"kind": "kubernetes", "workers": 1, "image": "farkle:test", **keys}
        return stand_in.farkle("solve", write_config(tmp_path, **game, cluster=cluster), *arguments)

    yield start
    assert [*state.glob("secrets/*"), *state.glob("clusters/*")] == []


def fetch(link):
    with build_opener(ProxyHandler({})).open(link, timeout=30) as response:
        return response.read()


def test_a_solve_gives_the_local_bytes(solve, solved, tmp_path):
    local = solved_bytes(solved(**SMALL_THREE).location.folder)
    assert "a-credential" not in ending(solve(SMALL_THREE, workers=2, cores=1), 0)
    assert local
    assert solved_bytes(tmp_path / "table.zarr") == local


def test_only_tls_and_the_idle_time_are_beyond_loopback_and_sigterm_deletes(solve, stand_in, state):
    run = solve(LONG_GAME)
    link = read_until(run, "Dashboard: http://127.0.0.1:").split()[1]
    eventually(lambda: b'href="farkle"' in stand_in.call(fetch, link))
    (keys,) = state.glob("secrets/*")
    ports = stand_in.ports_beyond_loopback()
    assert 8786 in ports
    with pytest.raises(HTTPError, match="404"):
        stand_in.call(fetch, f"http://{ADDRESS}:{IDLENESS_PORT}/info/main/workers.html")
    for port in ports - {IDLENESS_PORT}:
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


def test_the_cluster_of_a_driver_that_was_killed_ends_by_itself(solve, stand_in, state):
    run = solve(LONG_GAME, namespace="hasty")
    read_until(run, "Dashboard: ")
    connected, link = time.time(), f"http://{ADDRESS}:{IDLENESS_PORT}/api/v1/check_idle"
    eventually(lambda: json.loads(stand_in.call(fetch, link))["idle_since"] > connected)  # a live driver is heard
    assert run.poll() is None
    run.kill()
    eventually(lambda: not any(state.glob("clusters/*")))


def test_a_refused_port_forward(solve, state):
    line = last_error(solve(SMALL_THREE, namespace="no-forwarding"))
    assert "403 Forbidden; check your right to use pods/portforward" in line
    assert (state / "refusals").read_text() == "403\n"


def test_max_time_ends_the_wait_for_a_node(solve):
    assert "Resume with" in ending(solve(SMALL_THREE, "--max-time", "0s", image="waits-for-a-node"), 75)


def test_an_image_that_cannot_be_pulled(solve):
    assert "no scheduler pod can run: ImagePullBackOff" in last_error(solve(SMALL_THREE, image="absent"))


def test_a_cluster_without_the_operator(solve):
    assert "the dask operator is not installed" in last_error(solve(SMALL_THREE, namespace="no-operator"))


def test_an_operator_that_makes_no_pods(stand_in, monkeypatch):
    from farkle.cluster import kubernetes

    monkeypatch.setattr(kubernetes._Pods, "find", lambda _: [])
    pods = kubernetes._Pods(SimpleNamespace(namespace="games"), "scheduler")
    pods.raise_if_stuck()
    pods.missing_since -= 600
    with pytest.raises(FarkleError, match="no scheduler pod has appeared in namespace games"):
        pods.raise_if_stuck()


def test_an_api_server_that_stays_silent_ends_the_wait(stand_in, monkeypatch):
    from farkle.cluster import kubernetes

    def find(_):
        raise kubernetes.kr8s.APITimeoutError("no answer")

    monkeypatch.setattr(kubernetes._Pods, "find", find)
    pods = kubernetes._Pods(SimpleNamespace(namespace="games"), "worker")
    pods.raise_if_stuck()
    pods.missing_since -= 600
    with pytest.raises(FarkleError, match="cannot use the Kubernetes API: no answer"):
        pods.raise_if_stuck()


def test_an_api_server_that_is_down(solve, stand_in, tmp_path, monkeypatch):
    monkeypatch.setitem(stand_in.environment, "KUBECONFIG", write_kubeconfig(tmp_path / "kubeconfig", API_PORT + 1))
    assert "cannot use the Kubernetes API" in last_error(solve(SMALL_THREE))
