"""The `cluster:` section of a run config. docs/clusters.md describes each key."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ByteSize, ConfigDict, Field, field_validator

from farkle.pipeline.units import Size

MAX_LOCAL_WORKERS = 1024
MAX_SUBMITTED_WORKERS = 100_000

# The kernels release the GIL, so threads serve; but a task's reading holds it, which would limit
# many more threads than this in one process.
MOST_THREADS = 4

_RESERVED_OPTIONS = {
    "--array": "`workers` and `cores` give the number of jobs",
    "--job-name": "the run finds and cancels its jobs by a name of its own",
    "--wait": "the run must go on while its jobs do",
    "--wrap": "the jobs must run the workers",
}


def _like(pattern: str, expected: str) -> AfterValidator:
    """Hold a value to a pattern, so that it has no characters that mean something in a job script or a manifest."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"should be {expected}")
        return text

    return AfterValidator(check)


_PORT = r"(\d{1,4}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])"

# With no host, dask would listen everywhere.
HostAndPort = Annotated[str, _like(rf"[\w.-]+:{_PORT}", "a host and a port, such as 127.0.0.1:8787")]
LoopbackPort = Annotated[
    str, _like(rf"(127\.0\.0\.1|localhost):{_PORT}", "on loopback, such as 127.0.0.1:8787; reach it with ssh -L")
]
SlurmName = Annotated[str, _like(r"\w[\w.,@+-]*", "a name of letters, digits and . , @ + - _")]
SlurmTime = Annotated[str, _like(r"(\d+-)?\d+(:\d\d){0,2}", "a SLURM time, such as 4:00:00 or 1-12:00:00")]
SlurmOption = Annotated[
    str, _like(r"--[a-z][a-z-]*(=[\w.,:@/+=&|*\[\]-]+)?", "sbatch options with no spaces, such as --qos=long")
]
KubernetesName = Annotated[
    str, _like(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?", "a Kubernetes name: lower-case letters, digits, - and .")
]
Image = Annotated[str, _like(r"[A-Za-z0-9][\w.:/@-]*", "an image, such as registry.example.org/farkle:1")]
MountPath = Annotated[str, _like(r"(/[\w. +@-]+)+", "an absolute path, such as /data")]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class LocalSettings(Settings):
    kind: Literal["local"] = "local"
    workers: Annotated[int, Field(ge=1, le=MAX_LOCAL_WORKERS)] | None = None  # every core when absent
    dashboard: HostAndPort = "127.0.0.1:8787"


class UnwatchedSettings(LocalSettings):
    """A local cluster with no dashboard, for a table that is solved on the spot."""

    dashboard: HostAndPort = "127.0.0.1:0"  # dask runs its HTTP server in any case


class SchedulerSettings(Settings):
    kind: Literal["scheduler"] = "scheduler"
    address: str


class SubmittedSettings(Settings):
    """Workers that come in equal jobs or pods. As everywhere, a worker is one task at a time."""

    workers: Annotated[int, Field(ge=1, le=MAX_SUBMITTED_WORKERS)]
    cores: Annotated[int, Field(ge=1, le=MAX_LOCAL_WORKERS)] = MOST_THREADS
    memory: Size = ByteSize(4 << 30)

    @property
    def count(self) -> int:
        """Of jobs or pods."""
        return -(-self.workers // self.cores)

    @property
    def cores_each(self) -> int:
        return -(-self.workers // self.count)

    @property
    def memory_each(self) -> int | None:
        """The bytes of one job or pod, if they are known."""
        return self.memory


class SlurmSettings(SubmittedSettings):
    kind: Literal["slurm"] = "slurm"
    walltime: SlurmTime
    queue: SlurmName | None = None
    account: SlurmName | None = None
    options: tuple[SlurmOption, ...] = ()
    interface: str | None = None
    folder: str = "farkle-jobs"
    dashboard: LoopbackPort = "127.0.0.1:8787"

    @field_validator("memory", mode="before")
    @classmethod
    def _as_sbatch_reads_it(cls, size: Any) -> Any:
        """Read 64G as 64 GiB."""
        return re.sub(r"(?i)(?<=[\d ][kmgt])$", "iB", size.strip()) if isinstance(size, str) else size

    @field_validator("options")
    @classmethod
    def _leave_the_run_its_own(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        for name in (option.partition("=")[0] for option in options):
            if name in _RESERVED_OPTIONS:
                raise ValueError(f"leave out {name}, since {_RESERVED_OPTIONS[name]}")
        return options

    @property
    def memory_each(self) -> int | None:
        for option in reversed(self.options):
            if asked := re.fullmatch(r"--mem(-per-cpu)?=(\d+)([KMGT]?)B?", option, re.IGNORECASE):
                size = int(asked[2]) << 10 * " KMGT".index(asked[3].upper() or "M")
                return size * (self.cores_each if asked[1] else 1) or None  # 0 asks for all of a node's
        return self.memory


class KubernetesSettings(SubmittedSettings):
    kind: Literal["kubernetes"] = "kubernetes"
    cores: Annotated[int, Field(ge=1, le=MOST_THREADS)] = MOST_THREADS  # a pod is one process
    image: Image
    namespace: KubernetesName | None = None
    service_account: KubernetesName | None = None
    secrets: tuple[KubernetesName, ...] = ()
    volumes: dict[KubernetesName, MountPath] = {}


ClusterSettings = LocalSettings | SchedulerSettings | SlurmSettings | KubernetesSettings
KINDS: dict[str, type[ClusterSettings]] = {
    "local": LocalSettings,
    "scheduler": SchedulerSettings,
    "slurm": SlurmSettings,
    "kubernetes": KubernetesSettings,
}
