"""Reaching the server from a phone."""

import socket
from contextlib import closing
from io import StringIO
from types import SimpleNamespace

import psutil
import pytest
import segno
from fastapi.testclient import TestClient

from farkle.cli.serve import announce
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.web.app import create_app


@pytest.mark.parametrize(
    ("listening", "name", "status"),
    [
        ("0.0.0.0", "desk.local", 200),
        ("0.0.0.0", "Anns-MacBook.local.", 200),
        ("0.0.0.0", "desk", 200),
        ("0.0.0.0", "desk.local.example", 403),
        ("127.0.0.1", "desk.local", 200),
        ("127.0.0.1", "other.local", 403),
    ],
)
def test_the_names_that_the_server_goes_by(listening, name, status, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Desk.home.example")
    with closing(Catalog(SILENT)) as catalog:
        assert TestClient(create_app(catalog, listening)).get("/", headers={"host": f"{name}:80"}).status_code == status


def test_the_network_address_is_printed_with_its_qr_code(monkeypatch, capsys):
    links = {"lo": "127.0.0.1", "tunnel": "10.8.0.2", "unplugged": "192.168.9.9", "wifi": "192.168.1.7"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in links.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "unplugged") for n in links})
    announce("0.0.0.0", 8000)
    segno.make_qr("http://192.168.1.7:8000/").terminal(code := StringIO(), compact=True)
    assert capsys.readouterr().err == (
        f"Farkle is at http://192.168.1.7:8000/ until Ctrl-C.\nIt is also at http://10.8.0.2:8000/\n{code.getvalue()}"
    )
