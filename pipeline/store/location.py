"""Where a table lives: a folder or an fsspec URL. Small files are written here; zarr handles the chunks."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import fsspec
from zarr.abc.store import Store
from zarr.core.buffer import Buffer
from zarr.storage import FsspecStore, LocalStore, WrapperStore

from farkle.kernels.errors import FarkleError

PARTIAL = ".partial"
"""Ends the name of a file that is being written; zarr uses the same ending."""

_DELETES_AT_ONCE = 16
_USER_AND_PASSWORD = re.compile(r"(?<=://)[^/@\s]*:[^@\s]*@")  # a secret key may have slashes in it


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    """Turn any fsspec back end's error into one line that names the place."""
    try:
        yield
    except Exception as error:
        cause = _USER_AND_PASSWORD.sub("", str(error) or type(error).__name__)
        remedy = "; check your credentials and permissions" if isinstance(error, PermissionError) else ""
        raise FarkleError(f"cannot use {url}: {cause.rstrip('.')}{remedy}") from None


def _options(url: str) -> dict[str, Any]:
    """Choose fsspec's options for a URL. By default s3fs asks for each object's size before fetching it."""
    return {"max_concurrency": 1} if url.startswith("s3://") else {}


class _RemoteStore(WrapperStore[FsspecStore]):
    """A zarr store whose errors say that it cannot be reached, so that it is not taken for a damaged one."""

    def __init__(self, url: str) -> None:
        super().__init__(FsspecStore.from_url(url, _options(url)))
        self._url = url

    async def get(self, *arguments: Any, **options: Any) -> Buffer | None:
        with _reaching(self._url):
            return await super().get(*arguments, **options)

    async def set(self, key: str, value: Buffer) -> None:
        with _reaching(self._url):
            await super().set(key, value)


@dataclass(frozen=True)
class Location:
    url: str  # an absolute path if local, so that it means the same to every worker

    @classmethod
    def of(cls, place: str | Path) -> Self:
        text = str(place).removeprefix("file://")
        if not text.strip() or re.fullmatch(r"\w+://+", text):
            raise FarkleError("the table's folder or URL is empty")
        if "://" not in text:
            return cls(str(Path(text).expanduser().resolve()))
        # The URL goes into messages, task arguments and job scripts, so it must hold no secret.
        if _USER_AND_PASSWORD.search(text) or "?" in text:
            raise FarkleError(
                "the table's URL holds a password or a query; give credentials through the"
                " environment or fsspec's config files instead"
            )
        with _reaching(text):
            fsspec.core.url_to_fs(text)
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
        with _reaching(self.url):
            if self.folder:
                yield fsspec.filesystem("file"), str(self.folder / key)
                return
            files, path = fsspec.core.url_to_fs(self.url, **_options(self.url))
            files.invalidate_cache()  # other machines write here too
            yield files, f"{path}/{key}".rstrip("/")

    def zarr_store(self) -> Store:
        return LocalStore(self.folder) if self.folder else _RemoteStore(self.url)

    def read(self, key: str) -> bytes | None:
        with self._at(key) as (files, path):
            try:
                return bytes(files.cat_file(path))
            except (FileNotFoundError, NotADirectoryError):
                return None

    def names(self, key: str = "") -> list[str]:
        """List what lies directly under a key. A file lists itself."""
        with self._at(key) as (files, path):
            try:
                return [name.rstrip("/").rsplit("/", 1)[-1] for name in files.ls(path, detail=False)]
            except FileNotFoundError:
                return []

    def write(self, key: str, content: bytes) -> None:
        """Replace a file whole or not at all, and durably."""
        if not self.folder:
            with self._at(key) as (files, path):
                files.pipe_file(path, content)
            return
        partial = self.folder / f"farkle-{uuid.uuid4().hex}{PARTIAL}"
        (self.folder / key).parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self.folder / key)
        finally:
            partial.unlink(missing_ok=True)
        self._sync_folders([key])

    def remove(self, key: str) -> None:
        with self._at(key) as (files, path):
            if not self.folder:
                # One by one: many S3 servers refuse a bulk delete as boto now sends it, without Content-MD5.
                with ThreadPoolExecutor(_DELETES_AT_ONCE) as pool:
                    list(pool.map(files.rm_file, files.find(path)))
            elif files.exists(path):
                files.rm(path, recursive=True)

    def remove_partial_files(self) -> None:
        """Clear away the half-written files that a killed run left."""
        for partial in self.folder.rglob(f"*{PARTIAL}") if self.folder else ():
            partial.unlink(missing_ok=True)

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
        self.write(_group_key(group), group_metadata({**attributes, "digest": digest_of(attributes)}))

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


def _group_key(group: str) -> str:
    return f"{group}/zarr.json".lstrip("/")


def group_metadata(attributes: dict[str, Any]) -> bytes:
    return json.dumps({"zarr_format": 3, "node_type": "group", "attributes": attributes}, indent=1).encode()


def digest_of(attributes: dict[str, Any]) -> str:
    sealed = {key: value for key, value in attributes.items() if key != "digest"}
    return hashlib.sha256(json.dumps(sealed, sort_keys=True).encode()).hexdigest()


def is_intact(attributes: dict[str, Any]) -> bool:
    return attributes.get("digest") == digest_of(attributes)
