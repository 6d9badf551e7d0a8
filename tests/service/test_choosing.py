from itertools import combinations
from random import Random

import pytest
from support.commands import farkle, refusal, words_of

import farkle as api
from farkle.analysis import screening
from farkle.analysis.candidates import OwnedDice
from farkle.kernels.game import START, turn_graph
from farkle.kernels.turn import Turns
from farkle.pipeline.config import load_config
from farkle.pipeline.dice_names import read_dice
from farkle.pipeline.store.header import Header, Shortfall
from farkle.service import choosing


def choose(own, against, target, *more):
    return farkle("choose", "--own", own, "--against", against, "--set", f"target={target}", "--json", *more).json


def test_every_set_is_listed_once():
    dice = read_dice("odd:3,pie,ci,lu,hugo,king:7")
    owned_dice, unfair = OwnedDice(dice, 6), [die.weights for die in dice if die.name != "hugo"]
    expected = {tuple(sorted(some)) for size in range(7) for some in combinations(unfair, size)}
    found = [
        sorted(die.weights for die in owned_dice.dice_of(each) if die.name != "ordinary") for each in owned_dice.every()
    ]
    assert (owned_dice.count, sorted(map(tuple, found))) == (len(expected), sorted(expected))
    assert set().union(*map(owned_dice.neighbours, owned_dice.every())) == set(owned_dice.every())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "against", "target"),
    [
        ("grozav:3,unlucky:2", "lucky:2", 1000),
        ("pie:2,even:2", "odd", 1500),
        ("balatro,2-1-9-1-2-1:3", "ordinary", 750),
    ],
)
def test_it_finds_the_set_that_solving_every_one_does(own, against, target):
    screened, every = choose(own, against, target, "--finalists", 2), choose(own, against, target, "--finalists", 99)
    assert (screened["exhaustive"], screened["all_solved"], every["all_solved"]) == (True, False, True)
    assert screened["sets"][0] == every["sets"][0]
    exact = {tuple(rated["dice"]): rated["win"] for rated in every["sets"]}
    guessed = [rated for rated in screened["sets"] if not rated["exact"]]
    assert [rated["win"] for rated in guessed] == pytest.approx([exact[tuple(r["dice"])] for r in guessed], abs=0.02)


def test_a_search_that_is_not_exhaustive_says_so(monkeypatch):
    monkeypatch.setattr(choosing, "MOST_SCREENED", 10)
    monkeypatch.setattr(choosing, "_SHORTLIST", 4)
    said = farkle("choose", "--own", "weighted:6,misfortune:6,even:6", "--set", "target=400", "--finalists", 1).out
    assert said.startswith("Your chance against a perfect player with ordinary dice:")
    assert said.splitlines()[3].startswith("weighted:6")
    assert "not exhaustive: of 84 sets" in said
    options = "--rules kcd --set target=400 --set dice_sets=weighted:6/ordinary"
    assert said.splitlines()[-3].endswith(f"farkle play {options}")
    assert said.splitlines()[-2].endswith(f"farkle play {options} --real-dice --seat human:You --seat human:Opponent")
    assert said.splitlines()[-1].endswith(f"with those dice: farkle serve {options}")


@pytest.mark.slow
def test_a_set_that_cannot_be_solved_is_named_and_the_rest_are_ranked():
    # Five dice that always show 1 never farkle, so no lead in the final round is safe from them.
    ones = "1-0-0-0-0-0"
    rules = ["--rules", "minimal", "--set", "target=300", "--set", "ending=final-round", "--set", "dice=5"]
    said = farkle("choose", "--own", f"{ones}:5", "--finalists", 1, *rules).out
    assert said.splitlines()[3].startswith(f"{ones}:4,ordinary")
    assert f"Not ranked, though perhaps better: {ones}:5." in said
    assert "dice_sets:" not in said
    found = farkle("choose", "--own", f"{ones}:5", "--finalists", 99, "--json", *rules).json
    assert [each["dice"] for each in found["left_out"]] == [[ones] * 5]
    assert [rated["dice"].count(ones) for rated in found["sets"]] == [4, 3, 2, 1, 0]
    assert not found["all_solved"]
    assert f"no match against {ones}:5 can" in refusal("choose", "--own", "odd", "--against", f"{ones}:5", *rules)


def test_a_table_that_falls_short_gives_no_exact_figure(monkeypatch):
    asked = ["choose", "--own", "weighted", "--set", "target=400"]
    assert [rated["exact"] for rated in farkle(*asked, "--json").json["sets"]] == [True, True]
    assert "so the first is the best" in farkle(*asked).out
    monkeypatch.setattr(Header, "shortfall", Shortfall(error=0.01, regret=0.01, needs_sweeps=False))
    assert [rated["exact"] for rated in farkle(*asked, "--json").json["sets"]] == [False, False]
    done = farkle(*asked)
    assert "This table is not exact" in done.err
    assert "exact" not in done.out
    assert "so the first is the best" not in done.out


def test_bad_input():
    assert "the nearest is weighted" in refusal("choose", "--own", "wieghted")
    assert "--against takes 1 to 6 dice" in refusal("choose", "--own", "odd", "--against", "pie:7")
    assert "--own-file" in refusal("choose")
    assert "--own-file" in refusal("choose", "--own", "dice.csv")
    assert "no-such-file" in refusal("choose", "--own-file", "no-such-file")
    assert "piggyback" in refusal("choose", "--own", "odd", "--against", "pie", "--rules", "high-stakes")


@pytest.mark.slow
def test_the_most_points_a_turn_are_not_always_the_best_chance():
    def points(dice):
        return farkle("rules", "show", "kcd", "--set", f"dice_sets={','.join(dice)}", "--json").json["expected_turn"]

    best, *others = choose("2-1-9-1-2-1:6,odd:2", "lucky:2", 750, "--finalists", 4)["sets"]
    (richest,) = (rated for rated in others if rated["dice"] == ["2-1-9-1-2-1"] * 6)
    assert richest["exact"]
    assert points(richest["dice"]) > points(best["dice"]) + 200


@pytest.mark.parametrize("tries", [1, 3])
def test_the_screen_scores_a_set_as_its_own_graph_does(tries):
    changes = {"target": 1000, "dice": 5, "last_die_tries": tries}
    rules, dice = load_config("minimal", changes).rules, "weighted:2,even:3"
    (turns,) = screening.turns_for_points(rules)
    graph = turn_graph(load_config("minimal", changes | {"dice_sets": dice}).rules)
    played = Turns(graph, turns.bank, turns.lifted, 0 * turns.weights[:, None], turns.limits, turns.bank.shape[1])
    expected = played.outcomes()[:, 0, START, 0] @ turns.weights
    (found,) = screening.screen(rules, [turns, turns], [tuple(read_dice(dice))]).values()
    assert found == pytest.approx(2 * expected, rel=1e-5)


def test_an_estimate_comes_before_the_finalists_are_solved(tmp_path):
    (tmp_path / "dice.csv").write_text("Die,Count\nweighted,2\n")
    done = farkle("choose", "--own-file", tmp_path / "dice.csv", "--own", "even", "--set", "target=400", "--json")
    before, _, after = done.err.partition("An estimate, until the likeliest sets are solved:")
    assert (before.count("Solving "), after.count("Solving ")) == (1, done.json["solved"] - 1)
    assert after.splitlines()[1].startswith("  1. about ")
    assert after.splitlines()[1].endswith("weighted:2,ordinary:4")
    assert (done.json["possible"], done.json["sets"][0]["dice"].count("weighted")) == (6, 2)


@pytest.mark.parametrize(
    ("going", "ending"), [("first", "immediate"), ("second", "immediate"), ("second", "equal-turns")]
)
def test_it_ranks_for_the_start_that_it_is_told(going, ending):
    changes = {"target": 400, "ending": ending}
    found = api.choose(["weighted:2"], "even", going=going, finalists=1, set=changes)
    assert [rated.exact for rated in found.sets] == [True, False, False]

    def chance(rated):
        sets = f"{rated.written}/even" if going == "first" else f"even/{rated.written}"
        return api.solve("kcd", set=changes | {"dice_sets": sets}).odds([0, 0], mover=1)[going == "second"]

    best, guessed, _ = found.sets
    assert best.win == pytest.approx(chance(best), abs=1e-9)
    assert best.win - guessed.win == pytest.approx(best.win - chance(guessed), rel=0.5)


def test_going_second_is_played_from_the_second_seat():
    said = farkle("choose", "--own", "weighted", "--against", "even", "--set", "target=400", "--going", "second").out
    assert "dice_sets=even/weighted,ordinary:5 --seat optimal --seat human" in said


def test_the_python_api_reads_a_path_and_names_a_wrong_argument(tmp_path):
    (tmp_path / "dice.txt").write_text("Weighted die\n")
    found = api.choose(tmp_path / "dice.txt", "even", set={"target": 400})
    assert [rated.written for rated in found.sets] == ["weighted,ordinary:5", "ordinary:6"]
    for field, wrong in {"own": 3, "against": ["odd:7"], "going": "last", "finalists": 0}.items():
        with pytest.raises(api.FarkleError) as raised:
            api.choose(**{"own": "odd", field: wrong})
        assert raised.value.field == field


def seeded_inventory(seed):
    random = Random(seed)
    kinds = random.sample(["odd", "pie", "weighted", "even", "lucky", "misfortune", "devils-head", "1-1-1-1-1-6"], 2)
    badges = [random.choice(["emperor", "tyche", "priest", "carpenter"])]
    badges.append(random.choice(["gold-headstart", "gold-warlord", "tin-resurrection", "silver-transmutation"]))
    theirs = random.choice(["none", "tin-defence", "silver-headstart", "tin-warlord"])
    return ",".join(f"{kind}:2" for kind in kinds), ",".join(badges), theirs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "badges", "theirs"),
    [
        *map(seeded_inventory, range(2)),
        ("devils-head:2,weighted:4", "tin-balatro", "none"),
        ("pie:2,1-1-1-1-1-6:2", "gold-warlord", "tin-warlord"),
    ],
)
def test_it_finds_the_set_and_badge_that_solving_every_pair_does(own, badges, theirs):
    asked = own, "ordinary", 1000, "--own-badges", badges, "--against-badge", theirs, "--set", "dice=5"
    screened, every = choose(*asked, "--finalists", 2), choose(*asked, "--finalists", 99)
    assert (screened["exhaustive"], screened["all_solved"], every["all_solved"]) == (True, False, True)
    assert screened["sets"][0] == every["sets"][0]
    assert {rated["badge"] for rated in screened["sets"] if rated["exact"]} == set(badges.split(","))
    exact = {(rated["badge"], *rated["dice"]): rated["win"] for rated in every["sets"]}
    for rated in screened["sets"]:
        error = 0.07 if "balatro" in rated["badge"] else 0.02  # the screen does not play that badge's uses
        assert rated["win"] == pytest.approx(exact[rated["badge"], *rated["dice"]], abs=error)


def test_badges_alone_are_ranked_by_the_chances_of_their_matches():
    changes = {"target": 1000}
    found = api.choose(own_badges="Tin Warlord, gold-headstart,none", against_badge="tin-headstart", set=changes)
    assert (found.possible, found.all_solved, found.sets[-1].badge) == (3, True, "none")
    for rated in found.sets:
        table = api.solve("kcd", set=changes | {"badges": f"{rated.badge}/tin-headstart"})
        own = 200 if rated.badge == "gold-headstart" else 0
        assert rated.win_first == pytest.approx(table.odds([own, 50], mover=1)[0])
        assert rated.win_second == pytest.approx(table.odds([50, own], mover=2)[1])


def test_the_opponents_defence_cancels_a_badge_of_no_higher_tier():
    asked = "--own-badges", "none,silver-headstart,gold-headstart", "--against-badge", "silver-defence"
    wins = {rated["badge"]: rated["win"] for rated in choose("ordinary", "ordinary", 1000, *asked)["sets"]}
    assert [wins["none"], wins["silver-headstart"]] == pytest.approx([0.5, 0.5])
    assert wins["gold-headstart"] > 0.52


@pytest.mark.parametrize(("going", "badges"), [("first", "priest/tin-headstart"), ("second", "tin-headstart/priest")])
def test_the_commands_that_it_prints_have_the_badges(going, badges):
    asked = "--own-badges", "priest", "--against-badge", "tin-headstart", "--going", going, "--set", "target=400"
    said = farkle("choose", *asked).out.splitlines()
    assert said[0].endswith("with ordinary dice and tin-headstart:")
    assert said[3].startswith("ordinary:6 with priest")
    assert all(f"badges={badges}" in words_of(line.partition(": ")[2]) for line in said[-3:])


@pytest.mark.slow
def test_a_set_whose_rerolls_are_estimated_is_not_called_exact():
    sets = choose("odd", "ordinary", 200, "--own-badges", "gold-fortune")["sets"]
    assert {"odd" in rated["dice"]: rated["exact"] for rated in sets} == {True: False, False: True}
    assert all(rated["win_first"] for rated in sets)


def test_bad_badges():
    assert "--own-badges: tin-might is not modelled: the sources" in refusal("choose", "--own-badges", "tin-might")
    assert "--against-badge: there is no badge" in refusal("choose", "--own", "odd", "--against-badge", "emporer")
    assert "leave badges out" in refusal("choose", "--own", "odd", "--set", "badges=emperor/none")
    assert "badges need ending: immediate" in refusal("choose", "--own-badges", "priest", "--rules", "standard")
