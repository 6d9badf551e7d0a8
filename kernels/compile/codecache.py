"""Keep machine code on disk between runs. The kernels touch no other files.

An entry's name is a digest of everything that went into it, so it can be absent but never stale.
"""

import hashlib
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType

import llvmlite
import platformdirs

from farkle import kernels

_DIGEST_BYTES = hashlib.sha256().digest_size
_saving = ContextVar("saving", default=True)


def source_digest(*packages: ModuleType) -> str:
    """Hash every Python file of these packages, those in subfolders included."""
    files = [file for package in packages for file in sorted(Path(package.__path__[0]).rglob("[!.]*.py"))]
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


# Read on import, so that it describes the code that is running even if the files change later.
_SOURCES = source_digest(kernels)


def cache_folder() -> Path:
    return Path(os.environ.get("FARKLE_CACHE") or platformdirs.user_cache_dir("farkle")).expanduser()


@contextmanager
def read_only() -> Iterator[None]:
    """Save nothing that this thread compiles."""
    token = _saving.set(False)
    try:
        yield
    finally:
        _saving.reset(token)


def _entry(key: object) -> Path:
    name = hashlib.sha256(repr((_SOURCES, sys.version, llvmlite.__version__, key)).encode()).hexdigest()
    return cache_folder() / "code" / name


def load(key: object) -> bytes | None:
    """Return the code saved under a key, or None if it is missing or damaged."""
    try:
        stored = _entry(key).read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return code if hashlib.sha256(code).digest() == digest else None


def save(key: object, code: bytes) -> None:
    """Save code under a key. A cache that cannot be written only costs compiling again."""
    if not _saving.get():
        return
    entry = _entry(key)
    partial = entry.with_suffix(f".{uuid.uuid4().hex}")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(hashlib.sha256(code).digest() + code)
        partial.replace(entry)
    except OSError:
        with suppress(OSError):
            partial.unlink()
