"""Hand out one run's TLS keys. Whoever reaches a dask port can run code there, so both ends must show them."""

from distributed import Security

_CERTIFICATE, _KEY = "tls.crt", "tls.key"


def key_files(security: Security) -> dict[str, str]:
    """The files that hold a `Security.temporary()`, whose one certificate signs itself and serves every role."""
    tls = security.get_tls_config_for_role("worker")
    return {_CERTIFICATE: tls["cert"], _KEY: tls["key"]}


def tls_options(folder: str) -> list[str]:
    """List the options for a dask scheduler or worker that finds those files in a folder."""
    certificate, key = f"{folder}/{_CERTIFICATE}", f"{folder}/{_KEY}"
    return ["--protocol", "tls", "--tls-ca-file", certificate, "--tls-cert", certificate, "--tls-key", key]
