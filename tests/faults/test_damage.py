"""Stored files that are deleted, truncated or have one bit flipped."""

import pytest
from game import identities
from support.commands import copy_of, farkle, refusal


def delete(path):
    path.unlink()


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def empty(path):
    path.write_bytes(b"")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    # In a checkpoint, a digit: the file stays valid JSON.
    content[content.index(b'"mixed_cycles": ') + 16 if path.suffix == ".json" else len(content) // 2] ^= 1
    path.write_bytes(content)


HARMS = [delete, truncate, empty, flip_a_bit]

# The file, what the messages call it, its depth, and a question that needs it.
STORED = {
    "win": ("win/c/1/0/0/0", "win/c/1/0/0/0", 7, ["odds", "--scores", "900,0,0"]),
    "final round": (
        "final_round/1/win/c/0/0/0/0/0",
        "final_round/1/win/c/0/0/0/0/0",
        0,
        ["odds", "--scores", "0,0,1500"],
    ),
    "checkpoint": (
        "checkpoints/7/zarr.json",
        "checkpoints/7",
        7,
        ["advise", "--scores", "900,0,0", "--roll", "115234"],
    ),
}


@pytest.mark.parametrize("part", STORED)
def test_damage_is_named_refused_and_repaired(game, part):
    key, name, depth, question = STORED[part]
    copy_of(game.unbroken, game.folder)
    intact = {path: path.read_bytes() for path in (game.table / key, game.table / "zarr.json")}
    for harm in HARMS:
        for path, content in intact.items():
            path.write_bytes(content)
        harm(game.table / key)
        assert name in refusal("verify", game.table)
        assert name in refusal(*question, "--table", game.table)
        assert name in farkle("checkpoint", game.config).err
        assert farkle("status", game.table, "--json").json["depths_done"] == depth
    game.assert_resumes()


def test_solve_alone_repairs_damage_in_several_places(game):
    copy_of(game.unbroken, game.folder)
    keys = ["win/c/0/0/0/0", "win/c/1/1/0/0", "work/lists/c/0/0/0/0", "work/cycles/c/0/0", "score_0/c/0"]
    for key in keys:
        flip_a_bit(game.table / key)
    delete(game.table / "win/zarr.json")
    untouched = identities(game.table / "final_round")
    farkle("solve", game.config)
    game.assert_solved()
    assert identities(game.table / "final_round") == untouched
    assert all((game.table / key).read_bytes() == (game.unbroken.location.folder / key).read_bytes() for key in keys)
    farkle("verify", game.table)


@pytest.mark.parametrize(
    ("key", "stages", "flag"),
    [("work/cycles/c/1/0", ["enumerate"], "enumerated"), ("work/lists/c/0/0/0/0", ["enumerate", "sort"], "sorted")],
)
def test_damaged_work_files_are_made_again(game, key, stages, flag):
    for harm in HARMS:
        for stage in stages:
            farkle(stage, game.config)
        harm(game.table / key)
        assert key in farkle("checkpoint", game.config).err
        assert not game.header[flag]
    game.assert_resumes()


def test_a_stage_refuses_damaged_input_and_solve_repairs_it(game):
    farkle("enumerate", game.config)
    flip_a_bit(game.table / "work/cycles/c/1/0")
    assert "work/cycles/c/1/0 fails its checksum" in refusal("sort", game.config)
    farkle("solve", game.config)
    game.assert_solved()


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_header_is_refused_and_nothing_is_overwritten(game, harm):
    copy_of(game.unbroken, game.folder)
    harm(game.table / "zarr.json")
    before = identities(game.table)
    for command in (["solve", game.config], ["status", game.table], ["verify", game.table]):
        assert str(game.table) in refusal(*command)
    assert identities(game.table) == before
