import os
import zlib
from pathlib import Path

import pytest
from support.commands import farkle, write_config

from farkle.pipeline.store.reader import StoredTable

FULL_SIZE_SHARES = 16


def pytest_addoption(parser):
    parser.addoption(
        "--full-size-share", metavar="TEXT", help="of the full_size tests, run only the share that TEXT picks"
    )


def pytest_collection_modifyitems(config, items):
    """Deal the `full_size` tests out into shares, and keep the one that the option picks. CI gives a commit's hash."""
    if (text := config.getoption("--full-size-share")) is not None:
        picked = zlib.crc32(text.encode()) % FULL_SIZE_SHARES
        long_tests = [item for item in items if item.get_closest_marker("full_size")]
        left_out = [item for number, item in enumerate(long_tests) if number % FULL_SIZE_SHARES != picked]
        items[:] = [item for item in items if item not in left_out]
        config.hook.pytest_deselected(items=left_out)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """One cache for the whole session, so that code is compiled once and the user's own is left alone."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FARKLE_CACHE", str(folder))
        # Compiled code is shared by parallel sessions, and with FARKLE_TEST_CACHE by later ones.
        whole_run = folder.parents[1] if "PYTEST_XDIST_WORKER" in os.environ else folder.parent
        code = Path(os.environ.get("FARKLE_TEST_CACHE", whole_run), "code").absolute()
        code.mkdir(parents=True, exist_ok=True)
        if os.name != "nt":  # links need privileges there
            (folder / "code").symlink_to(code)
        patch.setenv("FARKLE_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("FARKLE_GAMES", str(tmp_path_factory.mktemp("games")))
        yield


@pytest.fixture(autouse=True)
def private_data(private_cache, tmp_path_factory, monkeypatch):
    """A data folder for each test, so that none finds a table by the bookmark that another left."""
    monkeypatch.setenv("FARKLE_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def solved(tmp_path_factory):
    """Solve a config through the real command, once per session. Copy the table before changing it."""
    tables = {}

    def solve(**config):
        name = repr(sorted(config.items()))
        if name not in tables:
            folder: Path = tmp_path_factory.mktemp("solved")
            with pytest.MonkeyPatch.context() as patch:  # or only the first test to ask would have its bookmark
                patch.setenv("FARKLE_DATA", str(tmp_path_factory.mktemp("data")))
                farkle("solve", write_config(folder, **config))
            tables[name] = StoredTable.open(folder / "table.zarr")
        return tables[name]

    return solve
