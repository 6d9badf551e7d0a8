"""A missing table is solved on the spot only if that is cheap, and its cost is told first."""

from contextlib import closing

import pytest
from support.commands import farkle as command
from support.commands import refusal

import farkle
from farkle.pipeline.changes import as_options
from farkle.pipeline.config import PRESETS, load_config
from farkle.pipeline.planning.rough_cost import rough_cost
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.service.lookup import Lookup

HUGE = {"target": 100_000, "penalty": {"farkles": 6, "points": 500, "floor": -50_000}}
TOLD = r"324,000,000 positions, 5\.2 GB and roughly [\d.]+ h of CPU time, and only those up to 15\.0 min and 2\.0 GB"


@pytest.fixture
def no_solves(monkeypatch):
    for solver in ("farkle.service.solving.build", "farkle.service.catalog.solve_apart"):
        monkeypatch.setattr(solver, lambda *_: pytest.fail("a solve began"))


@pytest.mark.usefixtures("no_solves")
@pytest.mark.parametrize(
    "words", ["odds --scores 0,0", "odds --scores 0,0,0", "play", "export site", "choose --own odd"]
)
def test_a_command_gives_the_cost_and_how_to_solve(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = refusal(*words.split(), "--rules", "kcd", *as_options(HUGE))
    assert "are solved unasked" in said
    assert "build it with: farkle solve kcd --set " in said


@pytest.mark.usefixtures("no_solves")
def test_an_environment_and_the_server_give_them_too():
    with pytest.raises(farkle.FarkleError, match=TOLD):
        farkle.gym_env("kcd", set=HUGE)
    with closing(Catalog(SILENT, configs=["kcd"], changes=HUGE)) as catalog:
        readiness = catalog.prepare(catalog.rules_named(None), 2, "optimal")
    assert readiness.state == "unavailable"
    assert "324,000,000 positions" in readiness.message
    assert "farkle solve kcd --set target=100000" in readiness.message


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_well_within_the_limit(preset):
    cost = rough_cost(load_config(preset).rules)
    assert cost.cpu_seconds < 300
    assert cost.bytes < 5e8


def test_a_small_solve_tells_its_cost_first(tmp_path, monkeypatch):
    monkeypatch.setattr(Lookup, "stored", lambda _: None)
    monkeypatch.setattr(Lookup, "place_to_solve", lambda _: tmp_path / "table.zarr")
    said = command("odds", "--rules", "minimal", "--set", "target=500", "--scores", "0,0").err
    assert said.splitlines()[0].endswith("It takes 100 positions, 2 kB and roughly 2 s of CPU time.")
