"""Read a table's URL, and reach its store through fsspec."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.request import url2pathname

import fsspec
from zarr.core.buffer import Buffer
from zarr.storage import FsspecStore, WrapperStore

from farkle.kernels.errors import FarkleError, cause_of

_LOCAL = re.compile(r"(?:file|local)://(?:localhost(?=/))?(.*)", re.IGNORECASE)
_USER_AND_PASSWORD = re.compile(r"(?<=://)[^/@\s]*:[^@\s]*@")  # a secret key may have slashes in it
_EXTRAS = {"s3": "s3", "s3a": "s3", "http": "http", "https": "http"}  # of farkle-solver, by protocol


def local_path(place: str) -> str | None:
    """Give the path of a place on this machine, or None for the URL of another store."""
    if local := _LOCAL.fullmatch(place):
        return url2pathname(local[1])
    return None if "://" in place else place


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """Turn any fsspec back end's error into one line that names the place."""
    try:
        yield
    except Exception as error:
        cause = _USER_AND_PASSWORD.sub("", cause_of(error)).rstrip(".")
        if isinstance(error, PermissionError):
            cause += "; check your credentials and permissions"
        elif isinstance(error, ImportError) and (extra := _EXTRAS.get(url.partition("://")[0])):
            cause = f"it needs the {extra} extra; install farkle-solver[{extra}]"
        raise FarkleError(f"cannot use {url}: {cause}") from None


def check_url(url: str) -> None:
    """Refuse a URL that fsspec cannot open, or that holds a secret: it goes into messages and job scripts."""
    if _USER_AND_PASSWORD.search(url) or "?" in url:
        raise FarkleError(
            "the table's URL holds a password or a query; give credentials through the"
            " environment or fsspec's config files instead"
        )
    with reaching(url):
        file_system(url)


def _options(url: str) -> dict[str, Any]:
    """Choose fsspec's options for a URL. By default s3fs asks for each object's size before fetching it."""
    return {"max_concurrency": 1} if url.startswith("s3://") else {}


def file_system(url: str) -> tuple[Any, str]:
    """Give a URL's file system, and its path in it."""
    files, path = fsspec.core.url_to_fs(url, **_options(url))
    return files, path


def has_folders(files: Any) -> bool:
    """Tell a store with real folders, such as SFTP, from an object store. fsspec's object stores are asynchronous."""
    return not files.async_impl


class RemoteStore(WrapperStore[FsspecStore]):
    """A zarr store whose errors say that it cannot be reached, so that it is not taken for a damaged one."""

    def __init__(self, url: str) -> None:
        super().__init__(FsspecStore.from_url(url, _options(url)))
        self._url = url
        self._files, self._root = file_system(url)

    async def get(self, *arguments: Any, **options: Any) -> Buffer | None:
        with reaching(self._url):
            return await super().get(*arguments, **options)

    async def set(self, key: str, value: Buffer) -> None:
        with reaching(self._url):
            if has_folders(self._files):
                await asyncio.to_thread(self._files.makedirs, f"{self._root}/{key}".rpartition("/")[0], exist_ok=True)
            await super().set(key, value)
