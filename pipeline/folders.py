"""The user's data folder, new files, and the files that operating systems drop into any folder."""

import os
import re
from pathlib import Path

import platformdirs

from farkle.kernels.errors import FarkleError

_SYSTEM_FILE = re.compile(
    r"\._.*|\.DS_Store|\.localized|Icon\r|\.Spotlight-V100|\.Trashes|\.fseventsd|\.TemporaryItems|__MACOSX"  # macOS
    r"|(eh)?thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information"  # Windows
    r"|\.directory|lost\+found|\.Trash-\d+|\.nfs[0-9a-f]+|\.fuse_hidden[0-9a-f]+|@eaDir",  # Linux and file servers
    re.IGNORECASE,
)


def data_folder() -> Path:
    """Find the folder for what must last. Unlike the cache, no system empties it."""
    return Path(os.environ.get("FARKLE_DATA") or platformdirs.user_data_dir("farkle")).expanduser()


def create_file(path: Path, content: bytes) -> None:
    """Write a new file whole, or leave none. Raises `FileExistsError` if the name is taken."""
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except OSError as error:
        path.unlink()
        raise FarkleError(f"cannot write {path}: {error.strerror}") from None


def is_system_file(name: str) -> bool:
    """Say whether a file or folder is one that a system makes for itself, such as .DS_Store."""
    return bool(_SYSTEM_FILE.fullmatch(name))
