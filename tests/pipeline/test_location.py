"""A table's folder or URL, and what else may lie in it."""

import os
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem
from support.commands import SMALL_PENALTY, copy_of, farkle, refusal, spawn, write_config

from farkle.pipeline.store import Location, location, urls

TINY = ["kcd", "--set", "target=300"]


WITH_POSIX_PATHS = pytest.mark.skipif(os.name == "nt", reason="it writes a path as it is outside Windows")


@WITH_POSIX_PATHS
@pytest.mark.parametrize("start", ["local://", "file://", "file://localhost"])
def test_a_url_on_this_machine_is_a_folder(start, tmp_path):
    assert Location.of(f"{start}{tmp_path}/t.zarr").folder == tmp_path / "t.zarr"


def test_a_file_url_is_read_as_python_writes_it(tmp_path, monkeypatch):
    assert Location.of((tmp_path / "my tables").as_uri()).folder == tmp_path / "my tables"
    nturl2path = pytest.importorskip("nturl2path")  # deprecated since Python 3.14
    monkeypatch.setattr(urls, "url2pathname", nturl2path.url2pathname)  # the one that Windows has
    assert urls.local_path("file:///C:/x/t.zarr") == r"C:\x\t.zarr"


@WITH_POSIX_PATHS
def test_a_home_folder_that_does_not_exist_gets_one_line():
    assert "~nobody-here/t.zarr" in refusal("solve", *TINY, "--output", "~nobody-here/t.zarr")


def test_a_file_that_windows_holds_for_a_reader_is_replaced_once_free(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, Path.replace

    def as_on_windows(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(location, "_RETRIES_IF_IN_USE", 2)
    Location.of(tmp_path).write("zarr.json", b"new")
    refusals += [PermissionError(13, "Access is denied")] * 3
    with pytest.raises(PermissionError):
        Location.of(tmp_path).write("zarr.json", b"newer")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize("is_offered", [True, False])
def test_on_macos_the_drive_is_flushed_before_a_file_commits(is_offered, tmp_path, monkeypatch):
    asked = []

    def fcntl(descriptor, request):
        asked.append((request, os.fstat(descriptor).st_size, (tmp_path / "zarr.json").exists()))
        if not is_offered:
            raise OSError("Operation not supported")

    monkeypatch.setattr(location, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="F_FULLFSYNC"))
    Location.of(tmp_path).write("note", b"commits nothing")
    Location.of(tmp_path).write_attributes("", {"depths_done": 1})
    assert asked == [("F_FULLFSYNC", (tmp_path / "zarr.json").stat().st_size, False)]


class Folders(fsspec.AbstractFileSystem):
    """Stands for SFTP and the like: a file can be written only into a folder that exists."""

    protocol, root_marker = "folders", "/"
    _disk = LocalFileSystem()
    _open, ls, info, makedirs, rm = _disk._open, _disk.ls, _disk.info, _disk.makedirs, _disk.rm


@WITH_POSIX_PATHS
def test_a_store_with_real_folders(tmp_path, monkeypatch):
    fsspec.register_implementation("folders", Folders, clobber=True)
    monkeypatch.setattr("farkle.pipeline.store.claims.HEARTBEAT_SECONDS", 0.2)
    farkle("solve", *TINY, "--output", f"folders://{tmp_path}/t.zarr", "--workers", 1)
    assert farkle("status", tmp_path / "t.zarr", "--json").json["complete"]
    farkle("tables", "remove", f"folders://{tmp_path}/t.zarr")
    assert not list((tmp_path / "t.zarr").iterdir())


class WithoutListings(SimpleHTTPRequestHandler):
    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *arguments):
        pass


def test_a_table_on_a_web_server(solved, tmp_path):
    folder = copy_of(solved(**SMALL_PENALTY), tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(WithoutListings, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/table.zarr"
        try:
            served, local = (farkle("odds", "--scores", "0,0", "--table", place).out for place in (url, folder))
            assert served == local
            farkle("status", url)
            (folder / "win/c/1/0/1/0/0").unlink()
            assert "win/c/1/0/1/0/0 is missing" in refusal("status", url)
        finally:
            server.shutdown()


def test_a_missing_extra_is_named(tmp_path):
    (tmp_path / "aiohttp.py").write_text("raise ImportError")  # `python -m` looks in its folder first
    _, said = spawn("odds", "--scores", "0,0", "--table", "http://127.0.0.1:1/t.zarr", cwd=tmp_path).communicate()
    assert said.endswith("install farkle-solver[http]\n")


def test_system_files_are_ignored_and_the_users_are_kept(tmp_path):
    def drop(*names):
        for name in names:
            (tmp_path / "table.zarr" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "table.zarr" / name).write_text("kept")
        return list(names)

    config = write_config(tmp_path, **SMALL_PENALTY)
    kept = drop(".DS_Store", "._work", "Thumbs.db", "desktop.ini", "work/.DS_Store", "lost+found/1")
    farkle("enumerate", config)
    kept += drop("notes.partial", "farkle-notes.partial", "win/1.partial", "work/sweeps/._1", "work/sweeps/notes")
    drop(f"farkle-{'a' * 32}.partial", f"win/c/0.{'b' * 32}.partial")
    farkle("solve", config)
    left = [file for file in (tmp_path / "table.zarr").rglob("*") if file.is_file() and file.read_bytes() == b"kept"]
    assert sorted(left) == sorted(tmp_path / "table.zarr" / name for name in kept)
    farkle("status", config)
