"""Write pages and plots without overwriting anything of the user's.

The digest of every file written is noted in the data folder. A file with such a digest is untouched
output, and may be replaced.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from farkle.kernels.errors import FarkleError
from farkle.pipeline.folders import data_folder


def _receipt(path: Path) -> Path:
    with path.open("rb") as file:
        return data_folder() / "written" / hashlib.file_digest(file, "sha256").hexdigest()


def require_replaceable(paths: Iterable[Path], *, force: bool) -> None:
    """Refuse to go on if one of these files holds something that farkle did not write."""
    for path in paths:
        if path.is_dir():
            raise FarkleError(f"{path} is a folder; choose another `output`", field="output")
        if not force and path.is_file() and path.stat().st_size and not _receipt(path).exists():
            raise FarkleError(
                f"{path} was edited, or not written by farkle; choose another output, or replace it with `force`",
                field="force",
            )


def write_outputs(contents: Mapping[Path, bytes], *, force: bool) -> None:
    """Write all of the files, or none if one may not be replaced."""
    require_replaceable(contents, force=force)
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        with suppress(OSError):  # without its receipt, the file is only kept the next time
            receipt = _receipt(path)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
