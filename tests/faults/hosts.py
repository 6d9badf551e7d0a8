"""Several hosts and small disks on one Linux machine. All of it needs root."""

import ctypes
import os
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from support.commands import require

_CLONE_NEWNS = 0x20000


def _run(*command):
    subprocess.run(list(map(str, command)), check=True)


def _require(*namespace_options):
    works = subprocess.run(f"unshare {' '.join(namespace_options)}", shell=True, capture_output=True).returncode == 0
    require(works, "needs root on Linux, with util-linux and iproute2")


def _call(function, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), function)


@contextmanager
def small_disk(folder, size):
    _require("--mount", "true")
    _run("mount", "-t", "tmpfs", "-o", f"size={size}", "farkle-test", folder)
    try:
        yield
    finally:
        _run("umount", "--lazy", folder)


@dataclass(frozen=True)
class OwnDisk:
    """A setup for `Process`: it sees an empty disk of its own at this folder."""

    folder: object

    def __post_init__(self):
        _require("--mount", "true")

    def __call__(self):
        _call("unshare", _CLONE_NEWNS)
        _run("mount", "--make-rprivate", "/")
        _run("mount", "-t", "tmpfs", "farkle-test", self.folder)


@dataclass(frozen=True)
class Host:
    """A setup for `Process`: it runs in this network namespace."""

    name: str
    address: str

    def __call__(self):
        _call("setns", os.open(f"/run/netns/{self.name}", os.O_RDONLY), 0)

    def ip(self, words):
        _run("ip", "-n", self.name, *words.split())


@contextmanager
def network(count):
    """Hosts on a bridge that is in a namespace of its own, so that nothing leads outside."""
    _require("--net", "ip link")
    prefix = f"farkle-{uuid.uuid4().hex[:8]}"
    switch, *hosts = (Host(f"{prefix}-{number}", f"10.77.0.{number}") for number in range(count + 1))
    with ExitStack() as cleanup:
        for host in (switch, *hosts):
            _run("ip", "netns", "add", host.name)
            cleanup.callback(_run, "ip", "netns", "delete", host.name)
        switch.ip("link add bridge0 up type bridge")
        for number, host in enumerate(hosts):
            switch.ip(f"link add port{number} up master bridge0 type veth peer name eth0 netns {host.name}")
            host.ip(f"address add {host.address}/24 dev eth0")
            host.ip("link set eth0 up")
            host.ip("link set lo up")
        yield hosts
