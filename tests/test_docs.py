"""The manual's examples work as written, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest
from support.commands import ROOT, farkle

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
def test_the_house_rules_walk_through(tmp_path, monkeypatch):
    page = (ROOT / "docs/house-rules.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "house.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    shown, advice, odds, plan = (farkle(*shlex.split(line)).out for line in re.findall(r"^farkle (.*)", page, re.M))
    assert "3 farkles in a row cost 500" in shown
    assert advice.startswith("Keep ")
    assert "to win" in odds
    assert "swept about" in plan


@pytest.mark.parametrize(
    ("name", "least"), [("python.md", 15), ("how-it-works.md", 5), ("learning.md", 10), ("simulating.md", 5)]
)
def test_the_python_examples(name, least, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, runner, report = ROOT / "docs" / name, doctest.DocTestRunner(), []
    examples = doctest.DocTestParser().get_doctest(page.read_text("utf-8"), {}, page.name, str(page), 0)
    failed, tried = runner.run(examples, out=report.append)
    assert (failed, tried > least) == (0, True), "".join(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
