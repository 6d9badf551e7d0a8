"""Get a dask client for whichever kind of cluster the config names."""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec

from distributed import Client, Security
from distributed.utils import silence_logging_cmgr

from farkle.cluster.local import local_client
from farkle.cluster.manifests import manifest_text
from farkle.cluster.settings import ClusterSettings, KubernetesSettings, LocalSettings, SchedulerSettings, SlurmSettings
from farkle.cluster.supervision import Supervisor
from farkle.kernels.errors import FarkleError, cause_of

_CONNECT_SECONDS = 10
_EXTRAS = {"slurm": ("dask_jobqueue", "cryptography"), "kubernetes": ("kr8s", "cryptography")}


def _require_extra(kind: str) -> None:
    if not all(map(find_spec, _EXTRAS[kind])):
        raise FarkleError(f"cluster.kind {kind} needs an extra; in farkle's folder, run: pip install '.[{kind}]'")


@contextmanager
def _existing_scheduler(settings: SchedulerSettings) -> Iterator[Client]:
    tls = Security().get_tls_config_for_role("client")
    if settings.address.startswith("tls://") and not (tls["ca_file"] and tls["cert"]):
        raise FarkleError(
            f"{settings.address} needs keys; set ca-file, client.cert and client.key"
            " under distributed.comm.tls in dask's config"
        )
    try:
        client = Client(settings.address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise FarkleError(f"cannot reach a scheduler at {settings.address}: {cause_of(error)}") from None
    # dask logs a traceback when the scheduler is lost.
    with silence_logging_cmgr(logging.CRITICAL), client, Supervisor(client).watching():
        yield client


def launch(
    settings: ClusterSettings, say: Callable[[str], None], deadline: float | None
) -> AbstractContextManager[Client]:
    """Start or reach a cluster. The wait for queued jobs or pods ends at `deadline`, on `time.monotonic`'s clock."""
    name = f"farkle-{secrets.token_hex(4)}"  # what a run submits is found again by this name alone
    match settings:
        case LocalSettings():
            return local_client(settings)
        case SchedulerSettings():
            return _existing_scheduler(settings)
        case SlurmSettings():
            _require_extra(settings.kind)
            from farkle.cluster.slurm import slurm_client

            return slurm_client(settings, name, say, deadline)
        case KubernetesSettings():
            _require_extra(settings.kind)
            from farkle.cluster.kubernetes import kubernetes_client

            return kubernetes_client(settings, name, say, deadline)


def submission(settings: ClusterSettings) -> str:
    """Write out what `launch` would submit, with stand-ins for the name and address that are known only then."""
    if isinstance(settings, KubernetesSettings):
        return manifest_text(settings, "farkle-run")
    if not isinstance(settings, SlurmSettings):
        raise FarkleError(f"a {settings.kind} cluster submits nothing; set cluster.kind to slurm or kubernetes")
    _require_extra(settings.kind)
    from farkle.cluster.job_script import job_array

    return job_array(settings, "farkle-run", "tls://SCHEDULER:PORT").script
