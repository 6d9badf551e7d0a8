"""What `farkle export` writes, and what it refuses to."""

import json
import re

import pytest
from matplotlib.image import imread
from support.commands import farkle, refusal
from support.games import SMALL_TWO


@pytest.mark.slow
def test_standard_takes_at_most_2_mb_and_lacks_no_file(solved, tmp_path):
    told = farkle("export", tmp_path, "--table", solved(rules="standard").location, "--json").json
    sizes = {file.relative_to(tmp_path).as_posix(): file.stat().st_size for file in tmp_path.rglob("*.*")}
    assert told == {"page": str(tmp_path / "index.html"), "rules": ["standard"], "bytes": sum(sizes.values())}
    assert told["bytes"] <= 2_000_000
    loaded = re.findall(r'(?:src|href)="(?!\./")([^"]+)"', (tmp_path / "index.html").read_text("utf-8"))
    kept_offline = json.loads(re.match(r"const RELEASE = (.*);", (tmp_path / "service-worker.js").read_text())[1])
    assert set(loaded) < set(kept_offline["files"]) == set(sizes) - {"service-worker.js"}
    for icon in json.loads((tmp_path / "companion/manifest.webmanifest").read_text())["icons"]:
        assert "{}x{}".format(*imread(tmp_path / "companion" / icon["src"]).shape) == icon["sizes"]


@pytest.mark.slow
def test_rules_are_changed_solved_and_named(tmp_path):
    for folder, opening in (("a", 100), ("b", 200)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "house.yaml").write_text(f"preset: standard\nopening: {opening}")
    sources = ["standard", tmp_path / "a/house.yaml", tmp_path / "b/house.yaml", "standard"]
    options = [word for source in sources for word in ("--rules", source)]
    told = farkle("export", tmp_path / "site", *options, "--set", "target=1000", "--json").json
    assert told["rules"] == ["standard (changed)", "house (changed)", "house (changed) 3"]
    assert (tmp_path / "site/companion/offer.js").read_text().count("When a player reaches 1,000") == 3
    assert len(list((tmp_path / "site/companion/tables").iterdir())) == 3


def test_no_file_of_the_users_is_replaced_unasked(solved, tmp_path):
    export = ["export", tmp_path, "--table", solved(**SMALL_TWO).location]
    (tmp_path / "index.html").write_text("my home page")
    assert "--force" in refusal(*export)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my home page"]
    farkle(*export, "--force")
    farkle(*export)
    (tmp_path / "companion/style.css").write_text("my colours")
    assert "style.css was edited" in refusal(*export)
    assert "name a folder" in refusal("export", tmp_path / "page.html")
