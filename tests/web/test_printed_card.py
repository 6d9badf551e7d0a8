"""The strategy card, printed by real Chromium."""

import io

import pytest
from support.browser import chromium, photograph
from support.commands import farkle
from support.games import EVERY_RULE

pytestmark = pytest.mark.servers


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize(
    "config",
    [
        {"rules": "standard"},
        {"rules": EVERY_RULE["rules"] | {"roll_hot_dice": False}},
        {"rules": {"preset": "standard", "target": 2000, "extend_sets": True}},
    ],
)
def test_the_card_prints_on_one_page(config, browser, solved, tmp_path):
    from pypdf import PdfReader

    farkle("card", "--table", solved(**config).location, "--output", tmp_path / "card.html")
    page = browser.new_page(viewport={"width": 780, "height": 1000})
    page.goto((tmp_path / "card.html").as_uri())
    photograph(page, "card-standard" if config["rules"] == "standard" else "card-fullest")
    for paper in ("A4", "Letter"):
        assert len(PdfReader(io.BytesIO(page.pdf(format=paper))).pages) == 1
