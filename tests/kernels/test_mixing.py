"""A cycle that cannot be settled ends the search, and is counted."""

from support.commands import SMALL_THREE, attempt, farkle, write_config

from farkle.kernels.solve import mixing


def test_an_unsettled_cycle_is_reported_with_its_regret(tmp_path, monkeypatch):
    monkeypatch.setattr(mixing, "_SEARCHES", 1)  # too few to find any mix
    summary = farkle("solve", write_config(tmp_path, **SMALL_THREE), "--workers", 2, "--json").json
    assert summary["complete"]
    assert summary["unsettled_cycles"] > 0
    verdict = attempt("verify", summary["table"], "--json")
    assert verdict.status == 1
    assert verdict.json["regret"] > 1e-9
    assert abs(verdict.json["regret"] - summary["regret"]) < 1e-12
    answer = farkle("odds", "--table", summary["table"], "--scores", "0,0,0", "--json")
    assert "short of the best" in answer.err
    assert not answer.json["exact"]
