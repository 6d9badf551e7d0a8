"""Find how much memory this process and its children may use."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from distributed.system import MEMORY_LIMIT

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By a line's controller, which is empty in cgroups v2: the hierarchy's folder, and the file with the limit.
_LIMIT_FILES = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}


def memory_limit() -> int:
    """Take the least of the machine's memory and the limits of our cgroup and those above it.

    dask reads only the root cgroup, which is a container's but not a SLURM job's or a systemd unit's.
    """
    limits = [MEMORY_LIMIT]
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in _LIMIT_FILES:
            folder, file = _LIMIT_FILES[controller]
            own = PurePosixPath(path.lstrip("/"))
            for group in (own, *own.parents):
                with suppress(OSError, ValueError):  # one without a limit lacks the file, or says "max"
                    limits.append(int((_GROUPS / folder / group / file).read_text()))
    return min(limits)
