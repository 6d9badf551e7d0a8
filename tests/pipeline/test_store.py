"""The table as other programs see it, and as a later release must find it."""

import json
import re
from importlib.util import find_spec

import numpy as np
import pytest
import xarray
from support.commands import ROOT, SMALL_PENALTY, SMALL_THREE, copy_of, farkle, refusal, require

from farkle import FarkleError, open_table
from farkle.kernels.game.position import Seat, opening_seats


def test_xarray_opens_a_table_by_score(solved):
    table = solved(**SMALL_THREE)
    dataset = xarray.open_zarr(table.location.url, consolidated=False)
    assert dataset.win.dims == ("score_0", "score_1", "score_2", "seat")
    chances = dataset.win.sel(score_0=1500, score_1=500, score_2=1000).to_numpy()
    assert (
        chances.tolist() == farkle("odds", "--table", table.location, "--scores", "1500,500,1000", "--json").json["win"]
    )
    assert (dataset.attrs["format_version"], dataset.attrs["rules"]["target"]) == (4, 2000)
    assert 0 < dataset.attrs["regret"] < 1e-11
    last_player = xarray.open_zarr(table.location.url, group="final_round/1", consolidated=False)
    needs_100 = last_player.win.sel(ties=1, chaser_0=1950, lead=2000).to_numpy().ravel()
    assert 0.9 < needs_100[0] < 1 - 1080 / 46656


@pytest.mark.filterwarnings("ignore:Object at")  # zarr on the lock and the token, which are no arrays
def test_xarray_opens_a_table_as_a_tree(solved):
    table = solved(**SMALL_THREE)
    tree = xarray.open_datatree(table.location.url, engine="zarr", consolidated=False)
    assert (
        tree.win.sel(score_0=0, score_1=0, score_2=0, seat=0) == table.position(opening_seats(table.layout.rules, 3))[0]
    )
    assert 0.9 < tree["final_round/1"].win.sel(ties=1, chaser_0=1950, lead=2000)[0, 0] < 1


@pytest.mark.slow
def test_a_table_can_be_saved_as_netcdf(solved, tmp_path):
    require(find_spec("netCDF4"), "needs netCDF4")
    win = open_table(solved(**SMALL_PENALTY).location.url).to_xarray()
    win.to_netcdf(tmp_path / "table.nc")
    xarray.testing.assert_identical(xarray.load_dataarray(tmp_path / "table.nc"), win)
    assert json.loads(win.attrs["rules"])["target"] == 1000


@pytest.mark.parametrize("key", ["win/c/1/0/0/0", "final_round/1/win/c/0/0/0/0/0", "checkpoints/3/zarr.json"])
def test_status_notices_a_missing_file(key, solved, tmp_path):
    folder = copy_of(solved(**SMALL_THREE), tmp_path)
    (folder / key).unlink()
    assert f"{key} is missing; repair it with: farkle solve {folder}" in refusal("status", folder)


def test_the_manuals_recipe_notices_a_missing_chunk(solved, tmp_path):
    folder = copy_of(solved(**SMALL_THREE), tmp_path)
    recipe = re.search(r"```python\n(.*?)```", (ROOT / "docs/store.md").read_text("utf-8"), re.S)[1]
    recipe = re.sub(r"(score_\d)=\d+", r"\1=0", recipe).replace('"runs/three.zarr"', repr(str(folder)))
    exec(recipe, {})
    (folder / "win/c/0/0/0/0").unlink()
    with pytest.raises(FarkleError, match="win/c/0/0/0/0 is missing"):
        exec(recipe, {})


def test_xarray_opens_a_penalty_table_by_score_and_count(solved):
    table = solved(**SMALL_PENALTY)
    win = xarray.open_zarr(table.location.url, consolidated=False).win
    by_label = win.sel(score_0=-100, farkles_0=1, score_1=0, farkles_1=0)
    np.testing.assert_array_equal(by_label, table.position((Seat(-100, 1), Seat(0))))
    newcomers = win.isel(score_0=0, farkles_0=0, score_1=0, farkles_1=0)
    np.testing.assert_array_equal(newcomers, table.position(opening_seats(table.layout.rules, 2)))


@pytest.mark.parametrize(
    ("change", "words"), [({"format_version": 5}, "format version 5"), ({"safe_lead": 7}, "damaged")]
)
def test_a_header_that_was_changed_gives_no_answer(change, words, solved, tmp_path):
    folder = copy_of(solved(**SMALL_THREE), tmp_path)
    metadata = json.loads((folder / "zarr.json").read_text())
    metadata["attributes"] |= change
    (folder / "zarr.json").write_text(json.dumps(metadata))
    assert words in refusal("odds", "--table", folder, "--scores", "0,0,0")


def test_a_missing_table_is_named(tmp_path):
    for command in (["status"], ["verify"], ["odds", "--scores", "0,0", "--table"]):
        assert "no table at" in refusal(*command, tmp_path / "absent.zarr")
    assert not (tmp_path / "absent.zarr").exists()


def test_status_and_verify_take_the_config_too(solved):
    table = solved(**SMALL_PENALTY).location
    config = table.folder.parent / "run.yaml"
    assert farkle("status", config, "--json").json == farkle("status", table, "--json").json
    farkle("verify", config)
    assert "no table at" in refusal("status", "Four-Players")
