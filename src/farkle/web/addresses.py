"""Find the addresses at which the server can be reached."""

import socket
from ipaddress import ip_address, ip_network

import psutil

_EVERY_ADDRESS = ("0.0.0.0", "::")
_HOME_NETWORKS = ip_network("192.168.0.0/16")


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _network_addresses() -> list[str]:
    """List this machine's IPv4 addresses. A home network's come first, before those of tunnels and containers."""
    up = [name for name, state in psutil.net_if_stats().items() if state.isup]
    links = [link for name, links in psutil.net_if_addrs().items() if name in up for link in links]
    found = [ip_address(link.address) for link in links if link.family == socket.AF_INET]
    usable = [address for address in found if not address.is_loopback and not address.is_link_local]
    return [str(address) for address in sorted(usable, key=lambda address: address not in _HOME_NETWORKS)]


def hosts_for(host: str) -> list[str]:
    """List what to type to reach a server that listens on `host`, the likeliest first."""
    if host not in _EVERY_ADDRESS:
        return [host]
    return _network_addresses() or ["localhost"]


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
