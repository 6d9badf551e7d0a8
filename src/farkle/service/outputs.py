"""Write pages and plots, all or none, and without overwriting anything of the user's.

The digest of every file written is noted in the data folder. A file with such a digest is untouched
output, and may be replaced.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from farkle.kernels.errors import FarkleError
from farkle.pipeline.folders import data_folder


def _receipt(digest: str) -> Path:
    return data_folder() / "written" / digest


def _is_untouched_output(path: Path) -> bool:
    with path.open("rb") as file:
        return _receipt(hashlib.file_digest(file, "sha256").hexdigest()).exists()


def require_replaceable(paths: Iterable[Path], *, force: bool) -> None:
    """Refuse to go on if one of these files holds something that farkle did not write."""
    for path in paths:
        if path.is_dir():
            raise FarkleError(f"{path} is a folder; choose another `output`", field="output")
        if not force and path.is_file() and path.stat().st_size and not _is_untouched_output(path):
            raise FarkleError(
                f"{path} was edited, or not written by farkle; choose another output, or replace it with `force`",
                field="force",
            )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Say which file a fault was met on, as the system does not when a disk fills."""
    try:
        yield
    except OSError as error:
        raise FarkleError(f"cannot write {path}: {error.strerror or error}; no file was changed") from None


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}.farkle-{ending}")


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def require_writable(path: Path, field: str, *, force: bool) -> None:
    """Refuse a file that could not be written, before the work that would fill it. `field` names its input."""
    with _naming(path):
        if path.is_dir():
            raise FarkleError(f"{path} is a folder; `{field}` names a file", field=field)
        require_replaceable([path], force=force)
        if path.is_file() or not path.exists():  # not a device or a pipe
            trial = _beside(Path(os.path.realpath(path)), "new")
            trial.parent.mkdir(parents=True, exist_ok=True)
            trial.touch()
            trial.unlink()


def _replace_together(contents: Mapping[Path, bytes], outdated: list[Path]) -> None:
    """Write each file under another name, and only then rename them all. A fault on the way undoes every step."""
    with ExitStack() as undo:
        for path, content in contents.items():
            undo.callback(_remove, _beside(path, "new"))
            with _naming(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                _beside(path, "new").write_bytes(content)
            with suppress(OSError):  # there may be no earlier file, and some disks keep no permissions
                shutil.copymode(path, _beside(path, "new"))
        for path in [*outdated, *contents]:
            with _naming(path):
                if path.exists():
                    path.replace(_beside(path, "old"))
                    undo.callback(_beside(path, "old").replace, path)
                if path in contents:
                    _beside(path, "new").replace(path)
                    undo.callback(_remove, path)
        undo.pop_all()
    for path in [*contents, *outdated]:
        _remove(_beside(path, "old"))


def write_outputs(contents: Mapping[Path, bytes], *, force: bool, earlier: Iterable[Path] = ()) -> None:
    """Write all of the files, or none if one may not be replaced or cannot be written.

    `earlier` is the files of the output that this one replaces. Those that it lacks go, unless they were edited.
    """
    require_replaceable(contents, force=force)
    files = {}
    for path, content in contents.items():
        if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
            with _naming(path):
                path.write_bytes(content)
        else:
            files[path.resolve() if path.is_symlink() else path] = content
    for content in contents.values():  # first, so that a file is known for ours even if this process is killed
        with suppress(OSError):  # without its receipt, the file is only kept the next time
            receipt = _receipt(hashlib.sha256(content).hexdigest())
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
    _replace_together(files, [path for path in earlier if path not in contents and _is_untouched_output(path)])


def versions_of(path: Path) -> list[Path]:
    """List a file if it exists, and the old and new versions of it that a killed `write_outputs` left."""
    return [version for version in (path, _beside(path, "old"), _beside(path, "new")) if version.is_file()]


def remove_leftovers(folder: Path) -> None:
    """Remove the hidden files that a killed `write_outputs` left under a folder, which nothing else may be writing."""
    for ending in ("old", "new"):
        for path in folder.rglob(_beside(Path("*"), ending).name):
            _remove(path)
