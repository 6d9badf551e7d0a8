"""The page in real Chromium solves for itself, keeps its tables, and is never misled by a server."""

import re
from itertools import accumulate, groupby

import pytest
from support.browser import expect, serving
from support.commands import SMALL_THREE, farkle
from support.games import ScriptedDice
from support.page_scripts import in_page

from farkle.benchmark.page import write_page

pytestmark = pytest.mark.servers

ESTIMATE = re.compile(r"about \d+%")
TURN = {"turn": "350", "roll": "11523"}
# Count the solves, and hold back the requests of the kind in `holds` until `release()`.
WATCH_WORKERS = """{
  Object.assign(globalThis, { solves: 0, holds: null, held: [] });
  const [post, later] = [Worker.prototype.postMessage, setTimeout];
  Worker.prototype.postMessage = function (message) {
    solves += message.kind === "solve";
    if (message.kind === holds) held.push(() => post.call(this, message));
    else post.call(this, message);
  };
  globalThis.release = () => {
    holds = null;
    for (const send of held.splice(0)) send();
  };
  // On a busy machine, the page would give up on a kept table or on the server, and so take another course.
  globalThis.setTimeout = (act, delay) => delay !== TABLE_WAIT && delay !== SERVER_PATIENCE && later(act, delay);
}"""
# Give the workers one more request, after which they can read no blob.
LOSING_BLOBS = """{
  const addressOf = URL.createObjectURL;
  const lose = "REQUESTS.lose = () => { Blob.prototype.arrayBuffer = () => Promise.reject(new Error('Gone')); };";
  URL.createObjectURL = (source) => addressOf(new Blob([source, lose], { type: source.type }));
}"""
# Hold back each question to the server until the test has it answered, or lost.
HOLD_QUESTIONS = """{
  const send = fetch;
  globalThis.questions = [];
  globalThis.fetch = (...request) => new Promise((resolve, lose) => {
    const answer = () => resolve(send(...request));
    if (request[0].includes("/advice/")) questions.push({ answer, lose });
    else answer();
  });
}"""
ADVICE = """(how) => adviceFor(stateOf(gameOf(playing)), how.roll, how).then((known) => (
  known.exact ? "exact" : known.provisional ? "provisional" : "final"
))"""


@pytest.fixture(scope="module")
def without_tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    write_page(folder)
    return (folder / "index.html").as_uri()


def link(scores, target=2000):
    return f"?rules=standard&set=target={target}&scores={scores}&turn={TURN['turn']}&roll={TURN['roll']}"


def chances_by_python(table, scores):
    options = [f"--{name}={value}" for name, value in {"scores": scores, **TURN}.items()]
    return [
        f"{move['win']:.2%}" for move in farkle("advise", "--table", table.location, *options, "--json").json["moves"]
    ]


def sees_chances(phone, chances):
    expect(phone.page.locator(".move .worth b")).to_have_text(chances)


def test_a_page_from_a_file_solves_new_rules_once(phone, without_tables, solved):
    page, chances = phone.page, chances_by_python(solved(rules=SMALL_THREE["rules"]), "600,1200")
    page.add_init_script(WATCH_WORKERS)
    for solves in (1, 0):
        page.goto(without_tables + link("600,1200"))
        sees_chances(phone, chances)
        assert page.evaluate("solves") == solves
        assert page.evaluate("keptTable(adviceSource.rules).then(Boolean)")


def test_a_damaged_kept_table_is_solved_again(phone, without_tables, solved):
    page, chances = phone.page, chances_by_python(solved(rules=SMALL_THREE["rules"]), "600,1200")
    page.goto(without_tables + link("600,1200"))
    sees_chances(phone, chances)
    page.evaluate("keepTable(adviceSource.rules, new Blob(['cut short']))")
    page.goto(without_tables + link("600,1200"))
    sees_chances(phone, chances)


FORGET_THE_PROOF = """withTableStore(async (store) => {
  const { id, blob, solved } = await resultOf(store.get(keptTableId(adviceSource.rules)));
  store.put({ id, solved, blob: new Blob([new Float64Array(blob.size / 8).fill(0.9)]) });
})"""


def test_a_penalty_table_that_an_earlier_page_kept_is_solved_again(phone, without_tables):
    page = phone.page
    page.add_init_script(WATCH_WORKERS)
    rules = (
        "rules=minimal&set=target=500&set=dice=5&set=min_bank=1000&set=penalty={farkles: 1, points: 1000, floor: -5000}"
    )
    for _ in range(2):
        page.goto(f"{without_tables}?{rules}&scores=0,0")
        expect(page.locator("#scores .chance").first).to_have_text("50.90%", timeout=120_000)
        assert page.evaluate("solves") == 1
        page.evaluate(FORGET_THE_PROOF)


def test_the_page_says_when_a_game_is_a_standoff(phone, without_tables):
    phone.page.goto(f"{without_tables}?rules=high-stakes&set=target=1000&set=last_die_tries=2&scores=950,950")
    phone.sees("#standoff", "neither gains by ending the game")
    phone.tap("123466")
    phone.sees(".move.best", "50.00%")
    phone.look("standoff")


def test_a_table_that_can_no_longer_be_read_is_opened_again_or_else_solved_again(phone, without_tables):
    page = phone.page
    page.add_init_script(WATCH_WORKERS + LOSING_BLOBS)
    page.goto(f"{without_tables}?rules=five-dice&target=1500&set=piggyback=yes&scores=500,900&roll=11523")
    phone.sees(".move.best", re.compile(r"\d\.\d\d%"))
    chances = phone.texts(".move .worth b")

    def lose_blob(*, taps_first=True):
        """Have a question fail, and ask another either before the table is open again or after."""
        page.evaluate("holds = 'open', adviser().ask('lose', adviceSource.rules.json)")
        phone.press("#tray button >> nth=-1")
        page.wait_for_function("held.length")
        if not taps_first:
            page.evaluate("release(), adviceSource.settled")
        phone.tap("3")
        page.evaluate("release()")
        sees_chances(phone, chances)
        return page.evaluate("solves")

    assert [lose_blob(taps_first=first) for first in (True, True, True, False)] == [1, 1, 1, 1]
    page.evaluate("keepTable(adviceSource.rules, new Blob(['cut short']))")
    assert lose_blob() == 2

    # A failure that no table mends ends in a message, and not in solves without end.
    page.evaluate("""() => {
      const ask = PageWorker.prototype.ask;
      globalThis.isBroken = true;
      PageWorker.prototype.ask = function (kind, ...rest) {
        return isBroken && kind === "advise" ? Promise.reject(new Error("broken")) : ask.call(this, kind, ...rest);
      };
    }""")
    phone.press("#tray button >> nth=-1")
    phone.tap("3")
    phone.sees("#table-status", "could not work it out: Broken.")
    page.evaluate("isBroken = false")
    phone.press("#table-status button")
    sees_chances(phone, chances)


@pytest.mark.parametrize("then", ["the start screen", "a reload", "other rules"])
def test_a_game_that_ends_while_its_rules_are_being_solved_comes_into_the_trend(then, phone, without_tables):
    page = phone.page
    page.add_init_script(WATCH_WORKERS)
    page.goto(without_tables)
    page.evaluate("holds = 'solve'")
    page.select_option("#rules", "kcd")
    page.check("#change")
    page.fill("#target", "1,000")
    phone.start(["Ann", "Bo"])
    page.wait_for_function("held.length")
    phone.tap("111236")
    phone.press("#advice .late")
    phone.move("", "111", "bank")
    phone.sees("#advice", "Ann won!")
    phone.press("#advice .primary")
    if then == "other rules":
        page.fill("#target", "500")
        phone.press("#start")
        phone.menu("#new-game")
    expect(page.locator("#progress")).to_be_hidden()
    if then == "a reload":
        page.reload()
    else:
        page.evaluate("release()")
    expect(page.locator("#progress")).to_contain_text("Ann: 0.00% in 1 game")


def test_a_long_solve_gives_approximate_advice_and_the_score_is_kept_meanwhile(phone, without_tables):
    page = phone.page
    page.goto(f"{without_tables}?rules=facebook&scores=600,1200&turn=350&roll=11523")
    phone.sees(".move.best", ESTIMATE)
    phone.sees("#table-status", "advice is approximate")
    expect(page.locator("#table-status")).to_contain_text(re.compile(r"About \d+ (s|min) left"), timeout=120_000)
    assert page.evaluate("document.querySelector('#table-status progress').value") > 0
    phone.look("solving")
    phone.move("", "115", "bank")
    assert phone.scores == [1200, 1200]


def test_the_time_left_falls_steadily_and_rises_only_if_the_solve_slows_for_good():
    def said(seconds_by_hundredth):
        follow = "(times) => { const left = new TimeLeft(); return times.map((time, n) => left.after(n / 100, time)); }"
        return [words for words, _ in groupby(in_page(follow, [*accumulate(seconds_by_hundredth, initial=7)]))]

    assert said([0.01] * 100) == [""]
    assert said([0.1, 0.4] * 50) == ["", *(f"About {seconds} s left." for seconds in (25, 20, 15, 10, 5))]
    assert said([2] * 100)[:5] == [
        "",
        "About 3 min left.",
        "About 2 min left.",
        "About 1 min left.",
        "About 55 s left.",
    ]
    assert "About 1 min left." in said([0.2] * 30 + [2] * 70)


def test_rules_past_the_stated_size_get_no_solve_but_keep_score(phone, without_tables):
    phone.page.goto(f"{without_tables}?rules=high-stakes&set=target=30000&scores=600,1200&turn=350&roll=11523")
    phone.sees("#table-status", "too big for this page to give advice. Play to 10,000 to get advice.")
    phone.move("", "115", "bank")
    assert phone.scores == [1200, 1200]


def test_the_server_is_exact_for_three_and_the_page_bridges_its_silences(phone, solved):
    page, three = phone.page, solved(**SMALL_THREE)
    page.add_init_script(WATCH_WORKERS)
    exact = chances_by_python(three, "600,1200,900")
    with serving([str(three.location)], [], ScriptedDice()) as address:
        asked = f"{address}advisor.html{link('600,1200,900')}"
        page.goto(asked)
        sees_chances(phone, exact)

        page.route("**/companion/advice/*", lambda route: route.abort())  # it has stopped
        page.goto(asked)
        phone.sees(".move.best", ESTIMATE)
        page.unroute_all()  # and has come back
        phone.press("#tray button >> nth=-1")
        phone.tap("3")
        sees_chances(phone, exact)
        expect(page.locator("#table-status")).to_be_hidden()


def test_an_estimate_is_provisional_until_the_servers_answer_has_come_or_is_lost(phone, solved):
    page, three = phone.page, solved(**SMALL_THREE)
    page.add_init_script(WATCH_WORKERS + HOLD_QUESTIONS)

    def advice_after(end, roll):
        version = page.evaluate("adviceStatus.version")
        page.evaluate(f"questions.pop().{end}()")
        page.wait_for_function("(before) => adviceStatus.version > before", arg=version)
        return page.evaluate(ADVICE, {"roll": roll})

    with serving([str(three.location)], [], ScriptedDice()) as address:
        page.goto(f"{address}advisor.html{link('600,1200,900')}")
        page.evaluate("adviceSource.settled")
        phone.sees(".move.best", ESTIMATE)
        assert page.evaluate(ADVICE, {"roll": "11523"}) == "provisional"
        assert page.evaluate("questions.length") == 1
        assert advice_after("answer", "11523") == "exact"
        sees_chances(phone, chances_by_python(three, "600,1200,900"))

        assert page.evaluate(ADVICE, {"roll": "11524"}) == "provisional"
        assert advice_after("lose", "11524") == "final"
        assert page.evaluate(ADVICE, {"roll": "11526", "waits": True}) == "final"  # a stalled server holds nobody up
        assert advice_after("answer", "11526") == "exact"

        page.evaluate("setInterval(() => questions.pop()?.answer(), 3 * SERVER_WAIT)")
        assert [page.evaluate(ADVICE, {"roll": roll, "waits": True}) for roll in ("11534", "11536")] == ["exact"] * 2


def test_a_review_under_a_slow_server_is_exact_and_asks_each_question_once(phone, solved):
    page, three = phone.page, solved(**SMALL_THREE)
    page.add_init_script(WATCH_WORKERS + HOLD_QUESTIONS)
    asked = []
    page.on("request", lambda request: "/advice/" in request.url and asked.append(request.post_data))
    with serving([str(three.location)], [], ScriptedDice()) as address:
        page.goto(f"{address}advisor.html{link('600,1200,900')}")
        phone.move("", "115", "bank")
        for total in ("300", "400", "1500"):
            phone.total(total)
        for _ in range(2):
            phone.farkle()
        phone.sees("#advice", "won!")
        page.evaluate("setInterval(() => questions.pop()?.answer(), 2 * SERVER_WAIT)")
        expect(page.locator("#review h2").first).to_have_text("Chance of winning, over 6 turns")
        expect(page.locator("#review .player")).not_to_contain_text("about")
    assert len(asked) == len(set(asked)) > 6


def test_a_rough_answer_is_final_once_the_solve_has_failed(phone, without_tables):
    page = phone.page
    page.goto(f"{without_tables}?rules=facebook&scores=600,1200&turn=350&roll=11523")
    phone.sees(".move.best", ESTIMATE)
    assert page.evaluate(ADVICE, {"roll": "11523"}) == "provisional"
    version = page.evaluate("adviceStatus.version")
    page.evaluate("adviceSource.solver.end()")
    phone.sees("#table-status", "Advice stays approximate.")
    assert page.evaluate("adviceStatus.version") > version
    assert page.evaluate(ADVICE, {"roll": "11523"}) == "final"


def test_a_server_with_other_rules_never_answers_for_the_pages(phone, solved):
    page, three = phone.page, solved(**SMALL_THREE)
    with serving([str(three.location)], [], ScriptedDice()) as address:
        with page.expect_response("**/companion/advice/*") as answered:
            page.goto(f"{address}advisor.html{link('600,1200,900', target=2500)}")
        assert answered.value.json() is None
        phone.sees(".move.best", ESTIMATE)
        turn = answered.value.request.post_data_json
        own = page.evaluate("RULEBOOK.offered.map(({ rules }) => rulesId(rules))")[0]
        assert page.request.post(f"{address}companion/advice/{own}", data=turn).json()["moves"]
        for nonsense in ({"hand": 9}, {"mover": 1}, {"misses": 1}, {"roll": [9]}, {"memory": [[4, 4, 4], 0]}):
            assert page.request.post(f"{address}companion/advice/{own}", data=turn | nonsense).status == 422
