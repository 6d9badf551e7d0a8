"""The page picks nearly as good a set of dice as `farkle choose`, and starts the match with it."""

import json
import re
from random import Random

import pytest
from support.browser import expect
from support.games import rules_of
from support.marks import slow_or_full_size
from support.page_scripts import in_page, in_worker

import farkle
from farkle.kernels.game import Rules, opening_seats
from farkle.kernels.game.badges import BADGES
from farkle.pipeline.dice_names import catalogue, read_dice

MOST_LOSS = 0.005  # of the chance of winning

# With mixed dice, Fortune and Swap-out are only estimated, so they give no exact loss.
INEXACT = ("none", "fortune", "wedding", "swap-out", "might", "bird-king")
EXACT_BADGES = [name for name in sorted(BADGES) if not name.endswith(INEXACT)]

RANK = """({ json, ...question }) => rankSets(rulesFrom(json), question, () => {})"""


def seeded_match(seed):
    """Draw the dice that a player owns, the opponent's dice, the target, and the player's seat."""
    random, names = Random(seed), sorted(set(catalogue()) - {"ordinary"})
    own = random.choices(names, k=random.randint(7, 14))
    against = random.choices(random.sample(names, 3), k=random.randint(0, 6)) or ["ordinary"]
    return ",".join(own), ",".join(against), [1500, 2000, 3000, 1500, 2000, 3000, 4000][seed % 7], random.randrange(2)


def ranked_by_page(own, against, seat, owned_badges=(), against_badge="none", **rules):
    sent = rules_of({"preset": "kcd"} | rules).model_dump(mode="json")
    owned, theirs = ([die.model_dump() for die in read_dice(dice)] for dice in (own, f"{against},ordinary:6"))
    badges = {"ownedBadges": owned_badges, "againstBadge": against_badge}
    return in_worker(RANK, {"json": sent, "owned": owned, "against": theirs[: sent["dice"]], "seat": seat} | badges)


def exact_chance(own, against, seat, **rules):
    """Solve a match in Python, and give the chance of the player in this seat."""
    sets = [against, own] if seat else [own, against]
    match = {"preset": "kcd", "dice_sets": "/".join(sets)} | rules
    chances = farkle.solve({"rules": match}).odds([start.score for start in opening_seats(rules_of(match), 2)], mover=1)
    assert chances.exact
    return chances[seat]


def written(ranked):
    return ",".join(die["name"] for die in ranked["dice"])


def loss_of_pick(own, against, target, seat, own_badges=(), against_badge="none"):
    badges = {"own_badges": own_badges, "against_badge": against_badge}
    chosen = farkle.choose(own, against, going=["first", "second"][seat], set={"target": target}, **badges).sets[0]
    picked = ranked_by_page(own, against, seat, own_badges, against_badge, target=target)["sets"][0]
    by_seat = [against_badge, picked["badge"]] if seat else [picked["badge"], against_badge]
    chance = exact_chance(written(picked), against, seat, target=target, badges=by_seat)
    assert chosen.exact
    assert picked["chance"] == pytest.approx(chance, abs=1e-6 if picked["exact"] else 0.005)
    print(f"\nLoses {100 * (chosen.win - chance):.3f} points, and shows {100 * (picked['chance'] - chance):+.3f}.")
    return chosen.win - chance


@pytest.mark.parametrize("seed", slow_or_full_size(range(20), longest=set(range(20)) - {0, 3}))
def test_the_pick_is_nearly_as_good_as_pythons(seed):
    assert loss_of_pick(*seeded_match(seed)) <= MOST_LOSS


@pytest.mark.full_size
@pytest.mark.parametrize("seed", range(200, 206))
def test_the_pick_with_badges_is_nearly_as_good_as_pythons(seed):
    own, against, _, seat = seeded_match(seed)
    random = Random(seed)
    *own_badges, against_badge = random.sample(EXACT_BADGES, random.randint(3, 4))
    assert loss_of_pick(own, against, [1500, 2000][seed % 2], seat, own_badges, against_badge) <= MOST_LOSS


@pytest.mark.full_size
def test_jokers_do_not_hide_a_better_set_without_them():
    assert loss_of_pick(*seeded_match(105)) <= MOST_LOSS


@pytest.mark.slow
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "rules", [{"target": 600}, {"target": 600, "dice": 5, "ending": "equal-turns", "opening": 300}], ids=str
)
def test_few_sets_are_all_ranked_with_their_exact_chances(rules, seat):
    ranking = ranked_by_page("odd,hugo,even", "lucky", seat, **rules)  # Hugo's die is fair
    chances = [exact_chance(written(ranked), "lucky", seat, **rules) for ranked in ranking["sets"]]
    assert ranking["isExhaustive"]
    assert [ranked["chance"] for ranked in ranking["sets"]] == pytest.approx(sorted(chances, reverse=True), abs=1e-6)
    assert [ranked["exact"] for ranked in ranking["sets"]] == [True] * 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seat", "theirs", "tried"),
    [
        (0, "silver-defence", {"tyche", "gold-headstart", "none"}),
        (1, "tin-headstart", {"tyche", "gold-headstart", "tin-warlord", "tin-defence", "none"}),
    ],
)
def test_each_badge_that_does_something_is_ranked_with_its_chance(seat, theirs, tried):
    owned = ["tyche", "gold-headstart", "tin-warlord", "tin-defence", "gold-might", "gold-balatro"]
    sets = ranked_by_page("odd", "ordinary", seat, owned, theirs, target=1000, dice=5)["sets"]
    assert {ranked["badge"] for ranked in sets} == tried
    for ranked in sets:
        badges = [ranked["badge"], theirs][:: -1 if seat else 1]
        chance = exact_chance(written(ranked), "ordinary", seat, target=1000, dice=5, badges=badges)
        assert ranked["chance"] == pytest.approx(chance, abs=1e-6)
    assert sets == sorted(sets, key=lambda ranked: -ranked["chance"])


def test_a_match_that_is_too_large_is_passed_over():
    script = """({ json, ...question }) => {
      const measure = sizeOfSolve;
      sizeOfSolve = (rules) => ({ ...measure(rules), isTooLargeToEstimate: rules.mostUses > 0 });
      return rankSets(rulesFrom(json), { ...question, against: Array(6).fill(LIMITS.ordinaryDie) }, () => {});
    }"""
    rules = rules_of({"preset": "kcd", "target": 500}).model_dump(mode="json")
    ranking = in_worker(script, {"json": rules, "owned": [], "seat": 0, "ownedBadges": ["tin-warlord"]})
    assert ([ranked["badge"] for ranked in ranking["sets"]], ranking["isExhaustive"]) == (["none"], False)


def test_a_backup_adds_owned_dice_and_what_cannot_be_read_is_passed_over_but_kept():
    unread = [None, {"badge": "might"}, {"die": "no such", "count": 1}, {"die": "lucky", "count": -1}]
    stored = {"owned": [{"die": "odd", "count": 5}, {"die": "6-0-1-1-6-4j", "count": 1}, *unread]}
    script = """(backup) => {
      keepOwnedDie("odd", 2);
      keepOwnedDie("pie", 1);
      restoreBackup(backup);
      keepOwnedDie("pie", 0);
      return [Object.fromEntries(ownedDice()), JSON.parse(backupText()).stored.owned];
    }"""
    backup = {"format": "farkle-companion-backup", "format_version": 1, "stored": stored}
    owned, kept = in_page(script, json.dumps(backup))
    assert owned == {"odd": 2, "6-0-1-1-6-4j": 1}
    assert all(entry in kept for entry in unread)


def set_up_match(phone, address, way):
    phone.open_as_a_newcomer(address)
    phone.press(way)
    phone.page.select_option("#rules", "kcd")
    phone.page.check("#change")


@pytest.mark.servers
def test_dice_are_ticked_once_and_one_tap_starts_the_match_with_the_best_set(phone, from_file):
    page = phone.page
    set_up_match(phone, from_file, "#keep-score")
    page.select_option("#opponent-title", label="1,500: Beggar")
    assert page.input_value("#target") == "1,500"
    page.select_option("#die-1-0", "lucky")
    page.select_option("#mover", "1")
    page.locator("#opponent-title").evaluate("list => list.scrollIntoView()")
    phone.look("pick-set")
    phone.press("#pick-set")
    for name in ("weighted", "even", "aranka"):
        page.check(f"#own-{name}")
    page.select_option("#own-aranka-count", "2")
    phone.look("owned-dice")
    phone.press("#rank-sets")
    expect(page.locator("#search-status")).to_contain_text("not exhaustive", timeout=120_000)
    phone.look("best-sets")
    best = "weighted,aranka:2"
    chance = f"{exact_chance(best, 'lucky', 1, target=1500):.2%}"
    phone.sees("#best-sets b", chance)
    phone.press("#start-best")
    page.wait_for_selector("#play")
    rules = Rules.model_validate(page.evaluate("playing.kept.start.rules"))
    names = [sorted(die.name for die in dice if die.name != "ordinary") for dice in rules.dice_sets]
    assert (names, rules.target) == ([["aranka", "aranka", "weighted"], ["lucky"]], 1500)
    expect(page.locator("#scores .chance").first).to_contain_text(chance, timeout=120_000)

    page.reload()
    phone.menu("#new-game")
    page.fill("#target", "6000")
    assert page.input_value("#opponent-title") == "6000"
    phone.press("#pick-set")
    expect(page.locator("#best-sets b").first).to_have_text(re.compile(r"about \d+%"), timeout=120_000)
    phone.look("best-sets-so-far")
    phone.press("#my-dice")
    assert (page.locator("#owned :checked[type=checkbox]").count(), page.input_value("#own-aranka-count")) == (3, "2")


@pytest.mark.servers
def test_leaving_ends_the_search_and_a_fault_is_named(phone, from_file):
    page = phone.page
    set_up_match(phone, from_file, "#play-computer")
    page.fill("#target", "lots")
    phone.press("#pick-set")
    assert phone.marked == ["target"]
    page.fill("#target", "8000")
    phone.press("#pick-set")
    page.check("#own-pie")
    page.evaluate("""() => {
      const ask = PageWorker.prototype.ask;
      PageWorker.prototype.ask = function (kind, ...rest) {
        if (kind === "rank") globalThis.searcher = this;
        return kind === "rank" && !globalThis.searches ? new Promise(() => {}) : ask.call(this, kind, ...rest);
      };
    }""")
    phone.press("#rank-sets")
    expect(page.locator("#start-best")).to_be_disabled()
    page.go_back()
    page.wait_for_function("() => searcher.hasEnded")
    page.evaluate("searches = true")
    page.fill("#target", "100,000")
    phone.press("#pick-set")
    expect(page.locator("#search-status")).to_contain_text("too big for the page to solve", timeout=120_000)


@pytest.mark.slow
@pytest.mark.parametrize("seat", [0, 1])
def test_a_set_is_ranked_by_its_chance_in_a_game_of_rounds(seat):
    rules = {"ending": "rounds", "rounds": 2, "dice": 5, "opening": 300}
    picked = ranked_by_page("odd", "ordinary", seat, **rules)["sets"][0]
    assert "odd" in written(picked)
    assert picked["chance"] == pytest.approx(exact_chance(written(picked), "ordinary", seat, **rules), abs=1e-6)
