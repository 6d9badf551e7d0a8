"""Published rule sheets that need a turn to remember something, that forbid some holds, or that end in another way.

Where a sheet is silent, the rules are those of `minimal`.
"""

import pytest
from support.commands import farkle
from support.games import at, played, rules_of

from farkle.game.engine import Decision, IllegalMoveError, Roll
from farkle.kernels.game import JOKER, PUT_BACK

DOUBLING = {"four_of_a_kind": "2x", "five_of_a_kind": "4x", "six_of_a_kind": "8x"}
TRIPLES = [1000, 200, 300, 400, 500, 600]


def sheet(**changes):
    return {"preset": "minimal", **changes}


SHEETS = {
    "ruby-koans": {"preset": "greed"},
    "gliese1337": sheet(
        target=5000,
        ending="equal-turns",
        roll_hot_dice=True,
        must_hold_all=True,
        scoring={"six_of_a_kind": 5000, "straight": 2000, "two_triples": 1500, "three_pairs": 1500},
    ),
    "greengame": sheet(
        dice=5,
        roll_hot_dice=True,
        must_hold_all=True,
        scoring={
            "triples": [300, *TRIPLES[1:]],
            "four_of_a_kind": [1000, 2000, 3000, 4000, 5000, 6000],
            "five_of_a_kind": "win",
        },
    ),
    "french-wikipedia": {"preset": "french-5000"},
    "rork": sheet(
        opening=1000, min_bank=350, roll_hot_dice=True, ending="final-round", last_die_tries=3, scoring=DOUBLING
    ),
    "sharkdp": sheet(two_fives=True, scoring=DOUBLING | {"six_of_a_kind": 10000, "straight": 2000}),
    "daniel-sc": sheet(two_fives=True, scoring={"straight": 1500}),
    "anderson-webops": sheet(
        target=5000,
        opening=1000,
        ending="final-round",
        extend_sets=True,
        scoring=DOUBLING | {"straight": 1000, "three_pairs": 500},
    ),
    "damm-media": sheet(
        min_bank=500,
        confirm={"after": ["straight", "three_pairs"], "points": 500},
        scoring={
            "four_of_a_kind": [triple + 1000 for triple in TRIPLES],
            "five_of_a_kind": [triple + 2000 for triple in TRIPLES],
            "six_of_a_kind": [triple + 3000 for triple in TRIPLES],
            "straight": 1500,
            "three_pairs": 1500,
        },
    ),
    "anygamble": sheet(min_bank=400, bank_with_dice=2),
    "max-wittig": sheet(
        target=5000,
        min_bank=300,
        scoring={
            "straight": 1500,
            "three_pairs": 1000,
            "six_of_a_kind": 10000,
            "custom": dict.fromkeys([122333, 233444, 344555, 455666], 1000),
        },
    ),
    "farklescorekeeper": sheet(dice_sets="1-1-1-1-1-1j", wild_jokers=True),
    "farkle-ten": sheet(
        ending="rounds",
        rounds=10,
        scoring={
            "four_of_a_kind": "2x",
            "five_of_a_kind": "3x",
            "six_of_a_kind": "4x",
            "straight": 1000,
            "three_pairs": 750,
            "two_triples": 2500,
        },
    ),
    "mikelane": sheet(ending="play-off", scoring=DOUBLING | {"straight": 1500, "three_pairs": 1500}),
}


def game_of(name, script="", score=1000):
    return played(at(SHEETS[name], score, score), script)


def holds(game):
    return {"".join(map(str, hold.faces)): hold.points for hold in game.holds}


@pytest.mark.parametrize("name", SHEETS)
@pytest.mark.parametrize(
    "changes",
    [pytest.param({"target": 1500}, marks=pytest.mark.slow), pytest.param({}, marks=pytest.mark.slow)],
    ids=["short", "full"],
)
def test_it_solves_and_the_first_player_is_never_far_behind(name, changes, solved):
    table = solved(rules=SHEETS[name] | changes)
    summary = farkle("status", table.location, "--json").json
    assert (summary["complete"], summary["unsettled_cycles"]) == (True, 0)
    assert summary["regret"] <= 1e-9
    assert 0.4 < summary["opening"][0] < 0.7


def test_ruby_koans_rolls_only_the_dice_that_do_not_score():
    game = game_of("ruby-koans", "51341")
    assert holds(game) == {"115": 250}
    with pytest.raises(IllegalMoveError, match="every die that scores must be kept: 1 1 5"):
        played(game, "1r")


def test_gliese1337_takes_the_largest_score_and_must_roll_hot_dice():
    game = game_of("gliese1337", "114455")
    assert holds(game) == {"114455": 1500}
    assert game.state.obstacle(game.holds[0], "bank") == "hot dice must be rolled"


def test_greengame_sets_a_whole_set_aside_and_five_alike_win():
    assert holds(game_of("greengame", "33335")) == {"33335": 3050}
    assert game_of("greengame", "22222 22222b").winners == (0,)


def test_french_wikipedia_ends_a_turn_whose_roll_overshoots():
    assert game_of("french-wikipedia", "11234", score=4900).mover == 1  # one 1 would fit, but both must be held
    assert game_of("french-wikipedia", "12346 1b", score=4900).winners == (0,)


def test_rork_gives_a_last_die_three_tries():
    game = game_of("rork", "222153 22215r 3 4")
    assert (game.mover, game.turn, game.state.tries_left) == (0, 350, 1)
    assert holds(played(game, "5")) == {"5": 50}
    assert (played(game, "6").mover, played(game, "6").seats[0].score) == (1, 1000)
    assert played(game, "5 5r 222153 22215r").state.tries_left == 3


@pytest.mark.parametrize("name", ["sharkdp", "daniel-sc"])
def test_two_fives_count_as_a_one_when_one_goes_back(name):
    game = game_of(name, "552346").after(Decision((5, PUT_BACK), "roll"))
    assert (game.turn, game.dice, game.aside) == (100, 5, ((5,),))


def test_sharkdp_doubles_with_each_die():
    assert [holds(game_of("sharkdp", roll))[roll.rstrip("2")] for roll in ("444422", "444442")] == [800, 1600]


def test_anderson_webops_lets_later_rolls_extend_a_set():
    game = game_of("anderson-webops", "444236 444r 423 4r 46")
    assert (game.turn, holds(game)) == (800, {"4": 800})
    assert played(game, "4r 1 1r 422336").mover == 1  # hot dice ended the set


def test_damm_media_wants_500_more_after_a_straight():
    game = game_of("damm-media", "123456 123456r 444236")
    assert "rolling on for 100 more" in game.state.obstacle(game.hold_of((4, 4, 4)), "bank")
    assert played(game, "444r 123 1b").seats[0].score == 1000 + 1500 + 500


def test_anygamble_banks_only_with_two_dice_or_fewer_left():
    with pytest.raises(IllegalMoveError, match="at most 2 of the dice"):
        game_of("anygamble", "555123 555b")
    assert game_of("anygamble", "555123 1555b").seats[0].score == 1600
    assert game_of("anygamble", "555222 222555b").seats[0].score == 1700  # hot dice leave none


def test_max_wittig_scores_a_pyramid():
    assert holds(game_of("max-wittig", "344555"))["344555"] == 1000
    assert "244555" not in holds(game_of("max-wittig", "244555"))


def test_farklescorekeeper_plays_the_wild_die_as_any_face():
    game = game_of("farklescorekeeper").after(Roll((JOKER, 12, 13, 14, 16, 16)))
    assert {hold.faces: hold.points for hold in game.holds} == {(JOKER,): 100, (JOKER, 16, 16): 600}


def test_a_multiple_of_the_triple_is_the_same_game_as_its_six_values():
    assert rules_of({"preset": "kcd", "scoring": DOUBLING}) == rules_of("kcd")
