"""The companion in its oldest browsers and in older ones, imitated by taking from Chromium what they lack."""

import pytest
from support.browser import expect
from support.rules_form import go_to_step, open_plain_form, use_rules

pytestmark = pytest.mark.servers

SAFARI_15_4 = """
    for (const name of ["with", "toSorted", "toReversed", "toSpliced"]) delete Array.prototype[name];
    delete AbortSignal.timeout;
    delete Navigator.prototype.wakeLock;
    // Its WebAssembly has no SIMD. A worker is made from a blob of text, so this goes before that text.
    window.Blob = class extends Blob {
      constructor(parts, options) {
        super(options?.type === "text/javascript" ? ["WebAssembly.validate = () => false;", ...parts] : parts, options);
      }
    };
"""


def test_the_oldest_safari_scores_as_typed_and_says_why_it_has_no_advice(phone, from_file):
    page = phone.page
    page.add_init_script(SAFARI_15_4)
    page.goto(from_file)
    open_plain_form(page)
    go_to_step(page, "scoring")
    page.fill("#rule-scoring-triples-1", "300")
    go_to_step(page, "combos")
    phone.press("#add-combination")
    page.fill("#rule-scoring-custom-0-dice", "aabb")
    page.fill("#rule-scoring-custom-0-points", "250")
    use_rules(page, "Ours")
    phone.start(["Ann", "Bo"])
    phone.sees("#table-status", "advice needs iOS 16.4")
    phone.look("no-simd")
    phone.move("111234", "111", "bank")
    phone.move("223346", "2233", "bank")
    assert phone.scores == [300, 250]


@pytest.mark.parametrize("lacking", ["HTMLDialogElement", "structuredClone"])
def test_an_older_browser_is_told_so_and_its_games_are_left_alone(lacking, phone, from_file):
    page = phone.page
    page.goto(from_file)
    phone.start(["Ann", "Bo"])
    page.wait_for_selector("#play")
    kept = page.evaluate("({ ...localStorage })")
    page.add_init_script(f"delete window.{lacking}")
    page.goto(f"{from_file}?rules=kcd&scores=0,0", wait_until="commit")
    expect(page.locator("body")).to_contain_text("This browser is too old")
    assert page.locator("button, input").count() == 0
    assert page.evaluate("({ ...localStorage })") == kept
