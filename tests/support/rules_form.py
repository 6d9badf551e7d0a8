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


def answer_family_sheet(page):
    """Answer the open form's questions for `FAMILY`."""
    page.get_by_label("Everyone else gets one last turn").check()
    page.get_by_label("Needed to get on the board").fill("500")
    page.get_by_label("you must roll again").check()
    page.get_by_label("Farkles in a row cost points").check()
    page.get_by_label("Points lost").fill("1,000")
    page.get_by_label("Scores can go below 0").check()
    page.get_by_label("More than three of a kind").select_option(label="Each extra die doubles the triple")
    page.get_by_label("Straight, 1 to 6").fill("1500")
    page.get_by_label("Three pairs", exact=True).fill("750")


def use_rules(page, name):
    """Read the form's rules back, name them, and go back to the start screen with them chosen."""
    phone = Phone(page)
    phone.press("#rules-next")
    page.fill("#rules-name", name)
    phone.press("#rules-use")
    expect(page.locator("#rules")).to_have_value(name)
    phone.pause()


def enter_family_rules(page, name="Family"):
    """Go from the start screen through the form and back, with `FAMILY` chosen."""
    page.click("#own-rules")
    Phone(page).pause()
    answer_family_sheet(page)
    use_rules(page, name)
