"""A folder on a file system that has no `flock`."""

import errno
import fcntl
from functools import partial

import pytest
from game import error_of
from tripwire import Tripwire

from farkle.pipeline.store import Location, claims


def _without_flock(number, patch=setattr):
    def flock(*_):
        raise OSError(number, "no locks here")

    patch(fcntl, "flock", flock)
    patch(claims, "HEARTBEAT_SECONDS", 0.2)


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK], ids=errno.errorcode.get)
def test_a_silent_drivers_claim_expires(processes, game, monkeypatch, number):
    # A stalled driver stands for a dead one on another machine, whose process id proves nothing here.
    setups = [partial(_without_flock, number), Tripwire("write", "work/lists/c/")]
    driver = processes.farkle("solve", game.config, setups=setups).stalled()
    _without_flock(number, monkeypatch.setattr)
    game.assert_resumes()
    driver.kill()


def test_a_live_drivers_claim_holds(processes, game, monkeypatch):
    _without_flock(errno.ENOSYS, monkeypatch.setattr)
    with claims.claim(Location.of(game.table)) as is_held:
        second = processes.farkle("solve", game.config, setups=[partial(_without_flock, errno.ENOSYS)])
        assert "another farkle is writing" in error_of(second)
        assert is_held()
