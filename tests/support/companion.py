"""Work the companion page as a person does."""

import os

from support.browser import expect, photograph
from support.page_scripts import SEEDED_DICE

# A test scrolls and taps faster than a person can, so that two of its taps could pass for a double tap.
UNHURRIED = """{
  let delay = 0;
  addEventListener("mousedown", (press) => {
    if (!globalThis.isDoubleTapping) delay += 1000;
    // The browser also counts a finger's quick taps in one place.
    if (!globalThis.isDoubleTapping && press.sourceCapabilities?.firesTouchEvents) {
      Object.defineProperty(press, "detail", { value: 1 });
    }
    Object.defineProperty(press, "timeStamp", { value: press.timeStamp + delay });
  }, { capture: true });
}"""


# Most tests are about keeping score, so this taps that button of the first screen for them, unless `isNewcomer` is set.
KEEPS_SCORE = """
new MutationObserver(() => {
  if (!globalThis.isNewcomer) document.querySelector("#ways.first #keep-score")?.click();
}).observe(document, { subtree: true, childList: true });"""


class Phone:
    def __init__(self, page):
        self.page = page

    def start(self, names, scores=()):
        page = self.page
        page.wait_for_selector("#start")
        for place, name in enumerate(names):
            if not page.is_visible(f"#name-{place}"):
                page.click("#add")
            page.fill(f"#name-{place}", name)
        page.set_checked("#under-way", bool(scores))
        for place, score in enumerate(scores):
            page.fill(f"#score-{place}", score)
        page.click("#start")

    def open_as_a_newcomer(self, address):
        self.page.add_init_script("isNewcomer = true;" + SEEDED_DICE)
        self.page.goto(address)

    def will_roll(self, *rolls):
        """Have the page roll these next, until it is loaded again."""
        script = "rolls => { const random = randomRoll; randomRoll = (game) => rolls.shift() ?? random(game); }"
        self.page.evaluate(script, list(rolls))

    def play_computer(self, address, strategies, *rolls, rules=None, scores=(), dice=None):
        """Start a game against computers, without Auto-play. `dice` names loaded ones by set and place, like "0-1"."""
        page = self.page
        self.open_as_a_newcomer(address)
        self.press("#play-computer")
        for place, strategy in enumerate(strategies, 1):
            if place > 1:
                self.press("#add-computer")
            page.select_option(f"#name-{place}", strategy)
        if rules:
            page.select_option("#rules", rules)
        if dice:
            page.check("#change")
        for place, name in (dice or {}).items():
            page.select_option(f"#die-{place}", name)
        page.evaluate("USUAL_SETTINGS.autoPlay = false")  # or a test would race with the computer
        self.will_roll(*rolls)
        self.start([], scores)
        self.wait_for_the_roll()

    def wait_for_the_roll(self):
        self.page.wait_for_selector("#thrown:not([data-shows=blanks])")

    def select(self, faces):
        for face in faces:
            self.press(f"#thrown [aria-pressed=false]:has-text('{face}') >> nth=0")

    @property
    def thrown(self):
        self.page.wait_for_selector("#thrown button")
        return "".join(self.texts("#thrown .spoken"))

    @property
    def enabled(self):
        self.page.wait_for_selector("#rolling")
        return self.texts("#rolling .row button:enabled")

    def pause(self):
        """Tap the page's corner, so that the next tap is not taken for the second half of a double tap."""
        self.page.mouse.click(1, 1)

    def press(self, selector):
        self.pause()
        self.page.click(selector)

    def double_tap(self, selector, apart=0):
        """Tap something twice. The taps bear times so many milliseconds apart, whatever the machine takes."""
        page, touched = self.page, self.page.locator(selector).first
        self.pause()
        touched.scroll_into_view_if_needed()
        box = touched.bounding_box()
        spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
        session, now = page.context.new_cdp_session(page), page.evaluate("Date.now()")
        page.evaluate("isDoubleTapping = true")
        for later in (0, apart):
            for kind in ("mousePressed", "mouseReleased"):
                session.send("Input.dispatchMouseEvent", {"type": kind, "timestamp": (now + later) / 1000, **spot})
            page.wait_for_selector("#play")
        page.evaluate("isDoubleTapping = false")

    def tap(self, roll):
        self.page.wait_for_selector("#play")
        if self.page.is_visible("#total"):
            self.press("#switch")
        self.pause()
        for face in roll:
            self.page.tap(f"[aria-label='Add a {'joker' if face == 'j' else face}']")

    def move(self, roll, *name):
        """Tap a roll, and then the move with this name: the dice kept and what follows, or a reply to an offer."""
        self.tap(roll)
        self.page.tap(f"[data-move='{' '.join(name)}']")

    def total(self, typed):
        self.page.wait_for_selector("#play")
        if not self.page.is_visible("#total"):
            self.press("#switch")
        self.page.fill("#total", typed)
        self.press("#bank")

    def farkle(self):
        self.press("#farkle")

    def menu(self, selector):
        """Press something in the Menu."""
        self.press("#open-menu")
        self.press(selector)

    def correct(self, turn):
        """Begin to correct a turn. They count from 1."""
        self.press("#open-sheet")
        self.press(f"[data-turn='{turn}']")

    def sees(self, selector, words):
        """Assert that the first such thing has these words, and is wholly on screen."""
        expect(self.page.locator(selector).first).to_contain_text(words)
        expect(self.page.locator(selector).first).to_be_in_viewport(ratio=0.99)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    @property
    def scores(self):
        self.page.wait_for_selector("#scores .score")
        return [int(score.replace(",", "")) for score in self.texts("#scores .score")]

    @property
    def tray(self):
        return "".join(die.get_attribute("aria-label")[-1] for die in self.page.locator("#tray button").all())

    @property
    def marked(self):
        return [field.get_attribute("id") for field in self.page.locator("[aria-invalid=true]").all()]

    def look(self, name):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide"
        ids = self.page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
        assert len(ids) == len(set(ids))
        photograph(self.page, f"companion-{name}")
        if os.environ.get("FARKLE_SCREENSHOTS"):
            self.page.emulate_media(color_scheme="dark")
            photograph(self.page, f"companion-{name}-dark")
            self.page.emulate_media(color_scheme="light")
