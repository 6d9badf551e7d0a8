"""Enter rules through the companion's form, as a player with a printed sheet does."""

from support.browser import expect
from support.companion import Phone

FAMILY = {
    "preset": "kcd",
    "target": 10000,
    "ending": "final-round",
    "opening": 500,
    "roll_hot_dice": True,
    "penalty": {"farkles": 3, "points": 1000, "floor": -2500},
    "scoring": {"low_straight": None, "high_straight": None, "three_pairs": 750},
}
"""An ordinary family's sheet: sets double, hot dice must be rolled, and three farkles cost 1,000."""


def go_to_step(page, name):
    """Tap the name of one of the open form's steps."""
    Phone(page).press(f"#rules-{name}")
    expect(page.locator(f"#rules-{name}")).to_have_attribute("aria-current", "step")


def open_plain_form(page):
    """Open the form, and start from 1s, 5s and triples."""
    Phone(page).press("#change-rules")
    page.select_option("#rules-from", "minimal")


def answer_family_sheet(page):
    """Answer the questions of the form that `open_plain_form` opened, for `FAMILY`."""
    page.get_by_label("Everyone else gets one last turn").check()
    page.get_by_label("Needed to open").fill("500")
    go_to_step(page, "scoring")
    page.get_by_label("More than three of a kind").select_option(label="Each extra die doubles the triple")
    go_to_step(page, "combos")
    page.get_by_label("Straight, 1 to 6").fill("1500")
    page.locator("#rule-scoring-three_pairs").fill("750")
    go_to_step(page, "turns")
    page.get_by_label("you must roll again").check()
    page.get_by_label("Farkles in a row cost points").check()
    page.get_by_label("Points lost").fill("1,000")
    page.get_by_label("Scores can go below 0").check()


def use_rules(page, name):
    """Read the form's rules back, name them, and go back to the start screen with them chosen."""
    phone = Phone(page)
    phone.press("#rules-check")
    page.fill("#rules-name", name)
    phone.press("#rules-use")
    expect(page.locator("#rules")).to_have_value(name)
    phone.pause()


def enter_family_rules(page, name="Family"):
    """Go from the start screen through the form and back, with `FAMILY` chosen."""
    open_plain_form(page)
    answer_family_sheet(page)
    use_rules(page, name)
