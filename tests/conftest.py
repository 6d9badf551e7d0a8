import os
from pathlib import Path

import pytest
from support import farkle, write_config

from farkle.pipeline.store.reader import Table


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One cache for the whole session, so that code is compiled once and the user's own is left alone."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FARKLE_CACHE", str(folder))
        if kept := os.environ.get("FARKLE_TEST_CACHE"):  # compiled code, from one session to the next
            Path(kept, "code").mkdir(parents=True, exist_ok=True)
            (folder / "code").symlink_to(Path(kept, "code").absolute())
        patch.setenv("FARKLE_GAMES", str(tmp_path_factory.mktemp("games")))
        yield


@pytest.fixture(scope="session")
def solved(tmp_path_factory):
    """Solve a config through the real command, once per session. Copy the table before changing it."""
    tables = {}

    def solve(**config):
        name = repr(sorted(config.items()))
        if name not in tables:
            folder: Path = tmp_path_factory.mktemp("solved")
            farkle("solve", write_config(folder, **config))
            tables[name] = Table.open(folder / "table.zarr")
        return tables[name]

    return solve
