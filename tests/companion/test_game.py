"""The page's game under node: it plays as the engine does, can be corrected and reseated, and is saved as a record."""

import random
from pathlib import Path

import pytest
from support.games import EVERY_RULE, rules_of
from support.page_scripts import as_sent, in_page, signs, start_of

from farkle.game.checks import checked
from farkle.game.engine import Decision, Game, IllegalMoveError, Reply, Roll, Total
from farkle.kernels.game import MAX_SEATS, STEP, Offer, Seat, legal_holds, opening_seats
from farkle.match.match import Match
from farkle.pipeline.config import PRESETS
from farkle.text.announcements import announcements

PENALTY = {"farkles": 2, "points": 200, "floor": -200}
FIVE = {"preset": "five-dice", "target": 1500, "scoring": {"five_of_a_kind": ["win", 400, 600, 800, 1000, 1200]}}
SHORT = {"preset": "standard", "target": 2000}
OFFERS = SHORT | {"piggyback": True, "opening": 0}
RULES = {name: {"preset": name, "target": 2000} for name in PRESETS} | {
    "every-rule": EVERY_RULE["rules"],
    "every-rule-at-once": EVERY_RULE["rules"] | {"ending": "immediate"},
    "unlike-every-rule": EVERY_RULE["rules"] | {"ending": "equal-turns", "dice_sets": "devils-head/even:6"},
    "exact-target": FIVE | {"ending": "exact-target", "min_bank": 200, "roll_hot_dice": True, "penalty": PENALTY},
    "offers-exact-target": FIVE | {"ending": "exact-target", "piggyback": True},
    "offers-equal-turns": FIVE | {"ending": "equal-turns", "piggyback": True, "must_catch_up": True, "score_cap": 2500},
    "mixed-offers": FIVE | {"piggyback": True, "dice_sets": "even:2", "bank_with_dice": 2, "last_die_tries": 2},
    "unlike-jokers": {"preset": "kcd", "target": 1500, "dice_sets": "odd,devils-head:2,odd/lucky:2"},
    "play-off": SHORT | {"ending": "play-off", "secure_straight": True, "must_catch_up": True},
    "rounds": FIVE | {"ending": "rounds", "rounds": 4, "opening": 300},
    "remembering": SHORT | {"extend_sets": True, "confirm": {"after": ["triples"], "points": 100}, "last_die_tries": 3},
    "fives": SHORT | {"two_fives": True, "bank_with_dice": 3, "dice_sets": "odd:2/pie"},
}


def on_the_page(*games):
    return in_page("(games) => games.map(played)", games, [Path(__file__).with_name("play_page.js").read_text("utf-8")])


def seen_in(game, said):
    memory = {"heldSet": list(game.memory.held_set), "owed": game.memory.owed}
    turn = {"turn": game.turn, "hand": game.hand, "memory": memory, "misses": game.misses}
    offer = game.offer and {"total": game.offer.total, "hand": game.offer.hand}
    table = {"seats": as_sent(game.seats), "mover": game.mover, "turns": game.turns, "winners": list(game.winners)}
    return table | turn | {"offer": offer, "said": said}


def rich_roll(rng, game):
    """Throw the mover's dice. Often the best of many throws is taken, so that rare combinations come up."""
    rolls = [game.dice_set.throw(game.hand, rng) for _ in range(rng.choice([1, 1, 1, 12]))]
    return max(rolls, key=lambda roll: max((hold.points for hold in game.state.holds(roll)), default=0))


def seeded_game(rng, rules, players):
    """Play at random, illegal tries included. Gives the steps, the engine's game after each or None, and its end."""
    game, steps, expected = Game.start(rules, opening_seats(rules, players)), [], []

    def attempt(step, before, event):
        steps.append(step)
        try:
            after = before.after(event)
        except IllegalMoveError:
            expected.append(None)
            return None
        expected.append(seen_in(after, [made.kind for made in announcements(before, event, after, ["A"] * players)]))
        return after

    while not game.winners:
        if rng.random() < 0.05:
            game = attempt({"kind": "reply", "takes": True}, game, Reply(True)) or game
        if rng.random() < 0.15:
            total = Total(STEP * rng.randrange(1, rng.choice([4, 20])), rng.randint(0, game.dice_set.full))
            game = attempt({"kind": "total", "points": total.total, "hand": total.hand}, game, total) or game
        elif rng.random() < (0.3 if rules.penalty else 0.05):
            game = attempt({"kind": "farkle", "roll": ""}, game, Roll(()))
        elif game.offer and rng.random() < 0.9:
            reply = Reply(rng.random() < 0.5)
            game = attempt({"kind": "reply", "takes": reply.take_offer}, game, reply)
        else:
            roll = rich_roll(rng, game)
            if rules.secure_straight and game.dice == 6 and not game.dice_set.is_mixed and rng.random() < 0.1:
                roll = (1, 2, 3, 4, 5, 6)
            if game.offer or not game.state.holds(roll):
                game = attempt({"kind": "farkle", "roll": signs(roll)}, game, Roll(roll)) or game
                continue
            showing, game = game.after(Roll(roll)), None
            while not game:
                keep = rng.choice(legal_holds(showing.state.own_rules, roll, showing.memory)).faces
                decision = Decision(keep, rng.choice(["roll", "bank"]))
                step = {"kind": "move", "roll": signs(roll), "marks": keep, "then": decision.then}
                game = attempt(step, showing, decision)
    return steps, expected, game


def resumed(record, folder):
    path = folder / "game.jsonl"
    path.write_text(record["text"], "utf-8")
    return Match.resume(path)


@pytest.mark.parametrize("name", RULES)
def test_whole_games_score_as_the_engine_does_and_are_saved_for_it(name, tmp_path):
    rules, rng = rules_of(RULES[name]), random.Random(11)
    counts = [2] * 8 if rules.has_unlike_seats else [2, 2, 2, 3, 3, 4, 5, MAX_SEATS]
    counts += [1] * 4 if rules.rounds else []
    games = [seeded_game(rng, rules, count) for count in counts]
    sent = [{"start": start_of(rules, len(end.seats)), "entries": steps} for steps, _, end in games]
    for by_page, (_, by_engine, end) in zip(on_the_page(*sent), games, strict=True):
        for seen, due in zip(by_page["after"], by_engine, strict=True):
            if due is None:
                assert isinstance(seen, str)
                continue
            seen["said"] = [made["kind"] for made in seen["announcements"] if made["kind"] != "keep"]
            assert {key: seen[key] for key in due} == due
        assert (resumed(by_page["record"], tmp_path).states[-1], by_page["record"]["lack"]) == (end, "")
    states = [seen for _, expected, _ in games for seen in expected if seen]
    met = {kind for seen in states for kind in seen["said"]}
    met |= {key for seen in states for key, value in seen["memory"].items() if value}
    met |= {"put-back" for steps, _, _ in games for step in steps if any(m % 10 == 8 for m in step.get("marks", ()))}
    due = {"penalty": rules.penalty, "secure-straight": rules.secure_straight, "offer": rules.piggyback, "win": True}
    due |= {"another-try": rules.last_die_tries > 1, "heldSet": rules.extend_sets, "put-back": rules.two_fives}
    due |= {"owed": name == "remembering"}
    assert {kind for kind, applies in due.items() if applies} <= met


FARKLE, STRAIGHT = {"kind": "farkle", "roll": ""}, {"kind": "straight"}
TAKE, AFRESH = {"kind": "reply", "takes": True}, {"kind": "reply", "takes": False}


def total(points, hand=0):
    return {"kind": "total", "points": points, "hand": hand}


def move(roll, keep, then):
    return {"kind": "move", "roll": roll, "keep": keep, "then": then}


def correction(line, *steps):
    return {"kind": "correction", "line": line, "steps": steps}


def seating(names, **more):
    """Seat the players by their first names, A to H. Anyone who joins has `score`."""
    score = more.pop("score", 0)
    players = [{"id": ord(name[0]) - ord("A"), "name": name, "score": score} for name in names]
    return {"kind": "seating", "players": players, **more}


def played(config, players, *entries, **start):
    return on_the_page({"start": start_of(rules_of(config), players, **start), "entries": entries, "checks": True})[0]


def last(config, players, *entries, **start):
    *earlier, final = played(config, players, *entries, **start)["after"]
    assert not [refusal for refusal in earlier if isinstance(refusal, str)]
    return final


def scores(game):
    return [seat["score"] for seat in game["seats"]]


@pytest.mark.parametrize("name", ["every-rule", "every-rule-at-once", "exact-target", "offers-equal-turns"])
def test_any_correction_leaves_every_turn_listed_and_a_position_that_the_rules_have(name):
    rules, rng, games = rules_of(RULES[name]), random.Random(5), []
    for _ in range(10):
        steps, _, end = seeded_game(rng, rules, 3)
        instead = [FARKLE, total(350, 2), total(900, 1)]
        corrections = [correction(rng.randrange(end.turns), rng.choice(instead)) for _ in range(8)]
        games.append(({"start": start_of(rules, 3), "entries": steps + corrections}, end.turns))
    positions = []
    for by_page, (_, turns) in zip(on_the_page(*(sent for sent, _ in games)), games, strict=True):
        made = [seen for seen in by_page["after"][-8:] if not isinstance(seen, str)]
        assert all(len(seen["doubts"]) == turns for seen in made)
        positions += [seen for seen in made if not seen["winners"]]
    assert any(any(seen["doubts"]) for seen in positions)
    for seen in positions:
        seats, offer = tuple(Seat(*seat.values()) for seat in seen["seats"]), seen["offer"] and Offer(**seen["offer"])
        checked(Game(rules, seats, seen["hand"], seen["mover"], offer=offer).state)


def test_a_corrected_turn_leaves_the_later_ones_and_the_turn_in_progress():
    turns = [total(500), total(700), move("115234", "115", "bank"), FARKLE, move("123446", "1", "roll")]
    game = last(SHORT, 2, *turns, correction(0, total(800)))
    assert (scores(game), game["mover"], game["turn"], game["hand"]) == ([1050, 700], 0, 100, 5)
    assert not any(game["doubts"])


def test_a_later_bank_that_a_correction_makes_too_small_counts_again_when_that_is_undone():
    turns = [total(500), total(700), total(300), FARKLE, correction(0, FARKLE)]
    game = last(SHORT, 2, *turns)
    assert (scores(game), game["doubts"]) == ([0, 700], ["", "", "You need 500 in one turn to get on the board.", ""])
    assert scores(last(SHORT, 2, *turns, correction(0, total(600)))) == [900, 700]


def test_a_correction_can_end_the_game_sooner_or_let_it_go_on():
    turns = [total(1000), total(500), total(500), total(500), correction(0, total(2000))]
    game = last(SHORT, 2, *turns)
    assert (scores(game), game["winners"]) == ([2000, 500], [0])
    assert [bool(doubt) for doubt in game["doubts"]] == [False, False, True, True]
    game = last(SHORT, 2, *turns, correction(0, total(1000)), total(100))
    assert (scores(game), game["winners"], game["mover"]) == ([1600, 1000], [], 1)


def test_a_correction_counts_the_farkles_in_a_row_anew():
    turns = [total(500), FARKLE, FARKLE, FARKLE, total(100), FARKLE, FARKLE, FARKLE]
    assert scores(last(SHORT | {"penalty": PENALTY}, 2, *turns)) == [600, 0]
    game = last(SHORT | {"penalty": PENALTY}, 2, *turns, correction(4, FARKLE))
    assert game["seats"][0] == {"score": 300, "farkles": 1, "onBoard": True, "spent": 0}


@pytest.mark.parametrize(
    ("instead", "due", "is_doubted"),
    [(total(400, 2), [400, 500], False), (total(300, 3), [300, 400], True), (FARKLE, [0, 400], True)],
)
def test_a_turn_that_took_a_corrected_offer_stays(instead, due, is_doubted):
    game = last(OFFERS, 2, total(300, 2), TAKE, move("12", "1", "bank"), correction(0, instead))
    assert (scores(game), bool(game["doubts"][1])) == (due, is_doubted)


def test_a_turn_that_started_afresh_fits_with_an_offer_or_without():
    turns = [total(300, 2), AFRESH, move("123446", "1", "bank"), correction(0, FARKLE)]
    for game in played(OFFERS, 2, *turns, correction(0, total(400, 2)))["after"][-2:]:
        assert (scores(game)[1], game["doubts"]) == (100, ["", ""])


def test_players_join_leave_and_change_places_and_a_correction_reaches_back_past_that():
    changes = [
        total(500),
        total(600),
        seating(["A", "Bo", "D"], score=500, mover=3),
        total(100),
        seating(["Bo", "A", "D"]),
    ]
    game = last(SHORT, 3, *changes, total(200), correction(1, total(900)))
    assert (game["names"], scores(game), game["names"][game["mover"]]) == (["Bo", "A", "D"], [900, 700, 600], "D")


def test_the_mover_keeps_the_turn_in_progress_unless_the_dice_go_to_another():
    begun = move("123446", "1", "roll")
    kept, passed = (last(SHORT, 3, begun, seating("CA", **more)) for more in ({}, {"mover": 2}))
    assert [(game["mover"], game["turn"], game["hand"]) for game in (kept, passed)] == [(1, 100, 5), (0, 0, 6)]


def test_the_game_ends_when_the_last_player_with_a_turn_leaves():
    assert last(SHORT, 3, total(2000), FARKLE, seating("AB"))["winners"] == [0]
    equal = SHORT | {"ending": "equal-turns"}
    assert last(equal, 3, FARKLE, seating("BC"), total(2000), FARKLE)["winners"] == [0]


def winners(game):
    return "".join(game["names"][place] for place in game["winners"])


def test_nobody_gets_a_second_last_turn_when_the_player_who_began_the_round_leaves():
    assert winners(last(SHORT, 6, total(2000), FARKLE, FARKLE, FARKLE, total(2100), seating("BCDEF"), FARKLE)) == "E"


@pytest.mark.parametrize("ending", ["final-round", "equal-turns"])
def test_the_final_round_runs_to_its_end_when_its_leader_leaves(ending):
    entries = [total(2000), total(600), seating("BCD"), total(700), FARKLE]
    *_, left, passed, ended = played(SHORT | {"ending": ending}, 4, *entries)["after"]
    assert left["announcements"][-1]["text"] == "The final round goes on, and 600 leads."
    assert (winners(passed), winners(ended)) == ("", "C")
    must_catch_up = SHORT | {"ending": ending, "must_catch_up": True}
    seats = as_sent([Seat(0, 0, False), Seat(0, 0, False), Seat(600, 0, True)])
    assert "catch up with 600" in last(must_catch_up, 3, total(2000), seating("BC"), total(500), seats=seats)


def test_a_correction_that_puts_a_change_of_places_into_the_final_round_leaves_each_one_last_turn():
    turns = [total(500), total(500), seating("ACBD"), total(500), total(1800)]
    game = last(SHORT, 4, *turns, correction(0, total(2000)))
    assert (scores(game), game["names"][game["mover"]]) == ([2000, 500, 500, 0], "D")
    assert "had had their last turn" in game["doubts"][3]
    assert winners(last(SHORT, 4, *turns, correction(0, total(2000)), FARKLE)) == "A"
    assert scores(last(SHORT, 4, *turns, correction(0, total(2000)), correction(0, total(500)))) == [500, 500, 2300, 0]


def test_a_new_name_after_the_end_seats_nobody_when_a_correction_lets_the_game_go_on():
    turns = [total(500), FARKLE, seating("ABC", score=700), correction(0, total(2000)), seating(["Ann", "B"])]
    game = last(SHORT, 2, *turns, correction(0, total(500)))
    assert (game["names"], scores(game)) == (["Ann", "B", "C"], [500, 0, 700])


def test_under_equal_turns_nobody_gains_or_loses_a_turn_by_changing_places():
    equal = SHORT | {"ending": "equal-turns"}
    assert "C would lose a turn" in last(equal, 3, FARKLE, seating("ACB"))
    assert last(equal, 4, FARKLE, seating("ABDC"))["names"] == list("ABDC")
    assert last(equal, 3, seating("ACB"))["names"] == list("ACB")


def test_a_secure_straight_of_the_turn_in_progress_wins_if_a_correction_makes_it_enough():
    config = {"preset": "secure-straight", "target": 2000, "ending": "immediate", "opening": 0}
    for straight in (STRAIGHT, move("123456", "123456", "roll")):
        game = last(config, 2, total(500), FARKLE, straight, correction(0, total(1000)))
        assert (scores(game), winners(game)) == ([2000, 0], "A")


@pytest.mark.parametrize(
    ("config", "entries", "words"),
    [
        (SHORT, [seating("A")], "2 to 8 players"),
        (SHORT, [seating("ABC", score=300)], "on 0, or on 500"),
        (SHORT, [seating("ABC", score=2000)], "below the target"),
        (SHORT, [total(2000), seating("ABC")], "only leave or be renamed"),
        (SHORT, [total(2000), FARKLE, seating("AC")], "only the names"),
        (RULES["unlike-jokers"], [seating("AC")], "their own dice"),
        (OFFERS, [total(600, 2), TAKE, total(600, 2)], "650 or more"),
        (OFFERS, [total(50, 1)], "No dice make 50 and leave 1 die"),
        (OFFERS, [total(600, 2), TAKE, total(650, 2)], "No dice make 650 from 600"),
        (RULES["exact-target"], [total(1550)], "press Farkle"),
        (EVERY_RULE["rules"] | {"min_bank": 0}, [STRAIGHT, total(0)], "must be rolled"),
    ],
)
def test_what_cannot_have_happened_is_refused(config, entries, words):
    assert words in last(config, 2, *entries)


@pytest.mark.parametrize(("ending", "score"), [(total(0), 1000), (total(350), 1350), (FARKLE, 1000)])
def test_a_secure_straight_in_a_total_is_counted_once(ending, score):
    game = last({"preset": "secure-straight"}, 2, STRAIGHT, ending)
    assert (scores(game), game["mover"]) == ([score, 0], 1)


def test_a_file_holds_the_corrected_turns_under_the_latest_names(tmp_path):
    entries = [total(500), total(600), correction(0, total(700)), seating(["Ann\n", "B"]), FARKLE]
    record = played(SHORT, 2, *entries)["record"]
    match = resumed(record, tmp_path)
    assert (match.names, [seat.score for seat in match.states[-1].seats]) == (["Ann", "B"], [700, 600])
    assert record["lack"] == ""


def test_a_file_begins_with_the_first_mover_and_their_dice(tmp_path):
    rules = rules_of(RULES["unlike-jokers"])
    record = played(RULES["unlike-jokers"], 2, total(500), mover=1, hand=rules.for_seat(1).dice_set.full)["record"]
    match = resumed(record, tmp_path)
    assert (match.names, match.states[-1].rules) == (["B", "A"], rules.with_seats_swapped())
    assert match.states[-1].seats[0].score == 500


def test_what_a_file_cannot_hold_is_said(tmp_path):
    entries = [total(500), total(600), total(100), seating("ABC"), FARKLE]
    record = played(SHORT, 2, *entries, turn=100, hand=5)["record"]
    assert "starts at turn 2, since it cannot begin in the middle of a turn" in record["lack"]
    assert "stops after turn 3, since it cannot hold players who join" in record["lack"]
    assert [seat.score for seat in resumed(record, tmp_path).states[-1].seats] == [600, 600]
    assert "cannot be saved" in played({"preset": "secure-straight"}, 2, STRAIGHT)["record"]
