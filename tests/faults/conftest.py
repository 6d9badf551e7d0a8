import os

import pytest
from game import GAME, Game
from processes import Processes

collect_ignore_glob = [] if os.name == "posix" else ["*"]  # they fork, and send POSIX signals


@pytest.fixture
def processes(tmp_path_factory):
    started = Processes(tmp_path_factory.mktemp("logs"))
    yield started
    started.close()


@pytest.fixture
def game(tmp_path, solved):
    """A config whose table is not there yet."""
    return Game(tmp_path, solved(**GAME))
