"""`import farkle`, beyond the manual's examples."""

import numpy as np
import pytest
from support.games import SMALL_TWO

import farkle


def test_the_library_is_quiet_unless_asked(tmp_path, capfd):
    table = farkle.solve("kcd", set={"target": 300, "opening": 100}, output=tmp_path)
    assert capfd.readouterr() == ("", "")
    assert (table.rules.target, table.rules.opening) == (300, 100)
    assert farkle.open_table("kcd", set={"target": 300, "opening": "100"}).place == table.place
    farkle.solve(tmp_path, progress=True)
    assert "already done" in capfd.readouterr().err


@pytest.mark.parametrize("from_score", [0, 1000])
def test_a_random_strategy_is_refused(from_score, solved):
    generator = np.random.default_rng(0)

    def moody(situation):
        noise = generator.random((len(situation.totals), 6)) * (situation.scores[1] >= from_score)
        return situation.totals + noise, situation.totals >= 300

    with pytest.raises(farkle.FarkleError, match="moody gave two different answers"):
        farkle.open_table(solved(**SMALL_TWO).location.url).compare(moody, "threshold:300")
