"""A private network for servers and runs, and what the SLURM and Kubernetes tests both check in it."""

import ctypes
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support.commands import require

ADDRESS = "10.213.0.1"
"""The private host's own address beyond loopback. Its link leads nowhere."""

LONG_GAME = {"players": 3, "rules": {"preset": "standard", "target": 6000}}
"""Still going whenever a test looks at it, and stopped after a moment."""


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


class Host:
    def __init__(self, name):
        self.name, self.environment, self.children = name, dict(os.environ), []

    def start(self, *command, **options):
        # Not `ip netns exec`, which hides the cgroup mounts that slurmd looks for.
        command = ["nsenter", f"--net=/run/netns/{self.name}", *map(str, command)]
        self.children.append(subprocess.Popen(command, env=self.environment, text=True, **options))
        return self.children[-1]

    def output(self, *command):
        process = self.start(*command, stdout=subprocess.PIPE)
        out = process.communicate(timeout=60)[0]
        assert process.returncode == 0
        return out

    def farkle(self, *arguments):
        return self.start(sys.executable, "-m", "farkle", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def call(self, function, *arguments):
        """Call a function on this host's network, in a thread that ends with it."""

        def inside():
            with Path("/run/netns", self.name).open() as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
            return function(*arguments)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(inside).result()

    def ports_beyond_loopback(self):
        listeners = [line.split()[3].rpartition(":") for line in self.output("ss", "-Hltn").splitlines()]
        return {int(port) for host, _, port in listeners if host not in ("127.0.0.1", "[::1]")}

    def assert_needs_keys(self, port, keys):
        assert self.call(_greeting, port, keys, True)
        with pytest.raises((ssl.SSLError, ConnectionError)):
            self.call(_greeting, port, keys, False)


def _greeting(port, keys, show_keys):
    """What a dask port says first."""
    context = ssl.create_default_context(cafile=keys / "tls.crt")
    context.check_hostname = False
    if show_keys:
        context.load_cert_chain(keys / "tls.crt", keys / "tls.key")
    with socket.create_connection((ADDRESS, port), timeout=30) as plain, context.wrap_socket(plain) as secure:
        if not (greeting := secure.recv(1)):
            raise ConnectionResetError
        return greeting


@contextmanager
def private_host():
    require(sys.platform == "linux" and os.geteuid() == 0 and shutil.which("ip"), "needs root and iproute2")
    host = Host(f"farkle-{uuid.uuid4().hex[:8]}")
    require(subprocess.run(["ip", "netns", "add", host.name]).returncode == 0, "needs network namespaces")
    try:
        for step in (
            "link add near type veth peer name far",
            f"address add {ADDRESS}/24 dev near",
            *(f"link set {device} up" for device in ("lo", "near", "far")),
            "route add default dev near",
        ):
            host.output("ip", *step.split())
        yield host
    finally:
        for pid in subprocess.check_output(["ip", "netns", "pids", host.name]).split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        for child in host.children:
            with child:  # reaps it and closes its pipes
                pass
        subprocess.run(["ip", "netns", "delete", host.name], check=True)


def read_until(run, start):
    """The line of a run's standard error that starts so."""
    seen = []
    for line in run.stderr:
        if line.startswith(start):
            return line.strip()
        seen.append(line)
    pytest.fail("".join(seen))


def ending(run, status):
    """The rest of a run's standard error, once it has ended as expected."""
    err = run.communicate(timeout=120)[1]
    assert run.returncode == status, (run.returncode, err)
    assert "Traceback" not in err, err
    assert "PRIVATE KEY" not in err
    return err


def last_error(run):
    line = ending(run, 1).splitlines()[-1]
    assert line.startswith("error: ")
    return line
