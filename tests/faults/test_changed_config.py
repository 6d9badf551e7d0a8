"""An output that holds something other than what the config asks for."""

import pytest
from game import GAME, identities
from support.commands import copy_of, farkle, refusal, write_config


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rules": GAME["rules"] | {"target": 1550}}, "target 1500 there, 1550 here"),
        ({"rules": GAME["rules"] | {"scoring": {"straight": 500}}}, "straight"),
        ({"players": 2}, "players 3 there, 2 here"),
        ({"precision": "single"}, "precision double there, single here"),
    ],
)
def test_another_game_is_refused(game, change, named):
    copy_of(game.unbroken, game.folder)
    before = identities(game.table)
    assert named in refusal("solve", write_config(game.folder, **GAME | change))
    assert identities(game.table) == before


def test_other_workers_block_size_and_sort_memory_resume(game):
    farkle("enumerate", game.config, "--workers", 1)
    farkle("sort", write_config(game.folder, **GAME | {"sort_memory": 900_000}), "--workers", 2)
    write_config(game.folder, **GAME | {"block_size": 4})
    assert "keeps the block_size and sort_memory" in game.assert_resumes("--workers", 3).err


@pytest.mark.parametrize(
    "files",
    [
        {"table.zarr": "a file"},
        {"table.zarr/thesis.tex": "words"},
        {"table.zarr/.hidden": ""},
        {"table.zarr/work": "a file"},
        {"table.zarr/work/notes.txt": "words"},
        {"table.zarr/download.partial": "half"},
        {"table.zarr/zarr.json": '{"zarr_format": 3, "node_type": "group", "attributes": {}}'},
        {"table.zarr/zarr.json/inside": "words"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_foreign_output_is_left_untouched(game, files):
    for name, content in files.items():
        (game.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (game.folder / name).write_text(content)
    before = identities(game.folder), set(game.folder.rglob("*"))
    assert str(game.table) in refusal("solve", game.config)
    assert (identities(game.folder), set(game.folder.rglob("*"))) == before
