"""Where a table lives: a folder or an fsspec URL. Small files are written here; zarr handles the chunks."""

import hashlib
import json
import os
import re
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import fsspec
from zarr.abc.store import Store
from zarr.storage import LocalStore

from farkle.kernels.errors import FarkleError
from farkle.pipeline.folders import is_system_file
from farkle.pipeline.store.urls import RemoteStore, check_url, file_system, has_folders, local_path, reaching

PARTIAL_FILE = re.compile(r"(farkle-|\d+\.)[0-9a-f]{32}\.partial")
"""The name of a file that is being written: ours, or zarr's for a chunk."""

_DELETES_AT_ONCE = 16

# Windows refuses to replace a file that a reader has open, and to open one that is being replaced.
_RETRIES_IF_IN_USE = 100 if os.name == "nt" else 0
_RETRY_SECONDS = 0.05

_Result = TypeVar("_Result")


def _once_free(use_file: Callable[[], _Result]) -> _Result:
    """Use a file, waiting out another process's short hold on it."""
    for _ in range(_RETRIES_IF_IN_USE):
        try:
            return use_file()
        except PermissionError:
            time.sleep(_RETRY_SECONDS)
    return use_file()


@dataclass(frozen=True)
class Location:
    url: str  # an absolute path if local, so that it means the same to every worker

    @classmethod
    def of(cls, place: str | Path) -> Self:
        text = str(place)
        if not text.strip() or re.fullmatch(r"\w+://+", text):
            raise FarkleError("the table's folder or URL is empty")
        if (path := local_path(text)) is not None:
            with reaching(text):
                return cls(str(Path(path).expanduser().resolve()))
        check_url(text)
        return cls(text.rstrip("/"))

    def __str__(self) -> str:
        return self.url

    @property
    def folder(self) -> Path | None:
        """The local folder, if it is one."""
        return None if "://" in self.url else Path(self.url)

    @contextmanager
    def _at(self, key: str) -> Iterator[tuple[Any, str]]:
        """Give the file system, and the key's path in it."""
        with reaching(self.url):
            if self.folder:
                yield fsspec.filesystem("file"), str(self.folder / key)
                return
            files, path = file_system(self.url)
            files.invalidate_cache()  # other machines write here too
            yield files, f"{path}/{key}".rstrip("/")

    def zarr_store(self) -> Store:
        return LocalStore(self.folder) if self.folder else RemoteStore(self.url)

    def read(self, key: str) -> bytes | None:
        with self._at(key) as (files, path):
            try:
                return bytes(_once_free(lambda: files.cat_file(path)))
            except (FileNotFoundError, NotADirectoryError):
                return None

    def names(self, key: str = "") -> list[str]:
        """List what lies directly under a key, less what systems drop into folders. A file lists itself."""
        with self._at(key) as (files, path):
            try:
                names = [name.rstrip("/").rsplit("/", 1)[-1] for name in files.ls(path, detail=False)]
            except FileNotFoundError:
                return []
        return [name for name in names if not is_system_file(name)]

    def has(self, key: str) -> bool:
        with self._at(key) as (files, path):
            return bool(files.exists(path))

    def sizes(self) -> dict[str, int]:
        """List every file's bytes, by its key."""
        with self._at("") as (files, path):
            root, found = Path(path).as_posix() if self.folder else path, files.find(path, detail=True)
        return {name.removeprefix(f"{root}/"): file["size"] or 0 for name, file in found.items()}

    def write(self, key: str, content: bytes, *, commits: bool = False) -> None:
        """Replace a file whole or not at all, and durably. One that `commits` vouches for those written before it."""
        if not self.folder:
            with self._at(key) as (files, path):
                if has_folders(files):
                    files.makedirs(path.rpartition("/")[0], exist_ok=True)
                files.pipe_file(path, content)
            return
        partial, target = self.folder / f"farkle-{uuid.uuid4().hex}.partial", self.folder / key
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                if commits:
                    _empty_the_drives_cache(file.fileno())
            _once_free(lambda: partial.replace(target))
        finally:
            partial.unlink(missing_ok=True)
        self._sync_folders([key])

    def remove(self, key: str) -> None:
        with self._at(key) as (files, path):
            if not has_folders(files):
                # One by one: many S3 servers refuse a bulk delete as boto now sends it, without Content-MD5.
                with ThreadPoolExecutor(_DELETES_AT_ONCE) as pool:
                    list(pool.map(files.rm_file, files.find(path)))
            elif files.exists(path):
                files.rm(path, recursive=True)

    def remove_partial_files(self) -> None:
        """Clear away the half-written files that a killed run left."""
        for file in self.folder.rglob("*.partial") if self.folder else ():
            if PARTIAL_FILE.fullmatch(file.name):
                file.unlink(missing_ok=True)

    def make_durable(self, keys: list[str]) -> None:
        """Flush files to the disk, which zarr never does. An object store needs no flushing."""
        if self.folder:
            for key in keys:
                _sync(self.folder / key, os.O_RDWR)
            self._sync_folders(keys)

    def _sync_folders(self, keys: Iterable[str]) -> None:
        if os.name == "posix":
            for parent in {parent for key in keys for parent in Path(key).parents}:
                _sync(Path(self.url) / parent, os.O_RDONLY)

    def write_attributes(self, group: str, attributes: dict[str, Any]) -> None:
        """Write a zarr group's attributes, sealed with their digest."""
        self.write(_group_key(group), group_metadata({**attributes, "digest": digest_of(attributes)}), commits=True)

    def read_attributes(self, group: str) -> dict[str, Any] | None:
        """Read a group's attributes, digest included: None if it is absent, and empty if it is unreadable."""
        content = self.read(_group_key(group))
        try:
            return None if content is None else dict(json.loads(content)["attributes"])
        except (ValueError, KeyError, TypeError):
            return {}


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _empty_the_drives_cache(descriptor: int) -> None:
    """On macOS, make all that was synced so far outlast a power cut. There fsync only hands it to the drive.

    This is slow and covers the whole drive, so it is done for the file that commits some chunks, not for each chunk.
    """
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # network shares and some outside drives lack it, and fsync is all that they offer
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _group_key(group: str) -> str:
    return f"{group}/zarr.json".lstrip("/")


def group_metadata(attributes: dict[str, Any]) -> bytes:
    return json.dumps({"zarr_format": 3, "node_type": "group", "attributes": attributes}, indent=1).encode()


def digest_of(attributes: dict[str, Any]) -> str:
    sealed = {key: value for key, value in attributes.items() if key != "digest"}
    return hashlib.sha256(json.dumps(sealed, sort_keys=True).encode()).hexdigest()


def is_intact(attributes: dict[str, Any]) -> bool:
    return attributes.get("digest") == digest_of(attributes)
