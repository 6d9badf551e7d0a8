"""Get a dask client for whichever kind of cluster the config names."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from distributed import Client

from farkle.cluster.local import local_client
from farkle.cluster.settings import ClusterSettings, LocalSettings, SchedulerSettings
from farkle.kernels.errors import FarkleError

_CONNECT_SECONDS = 10


@contextmanager
def _existing_scheduler(settings: SchedulerSettings) -> Iterator[Client]:
    try:
        client = Client(settings.address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise FarkleError(f"cannot reach a scheduler at {settings.address}: {error}") from None
    with client:
        yield client


def launch(settings: ClusterSettings) -> AbstractContextManager[Client]:
    return local_client(settings) if isinstance(settings, LocalSettings) else _existing_scheduler(settings)
