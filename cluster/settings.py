"""The `cluster:` section of a run config. docs/clusters.md describes each key."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_LOCAL_WORKERS = 1024

HostAndPort = Annotated[str, Field(pattern=r"^[\w.-]+:\d{1,5}$")]  # with no host, dask would listen everywhere


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class LocalSettings(Settings):
    kind: Literal["local"] = "local"
    workers: Annotated[int, Field(ge=1, le=MAX_LOCAL_WORKERS)] | None = None  # every core when absent
    dashboard: HostAndPort = "127.0.0.1:8787"


class SchedulerSettings(Settings):
    kind: Literal["scheduler"] = "scheduler"
    address: str


ClusterSettings = LocalSettings | SchedulerSettings
KINDS: dict[str, type[ClusterSettings]] = {"local": LocalSettings, "scheduler": SchedulerSettings}
