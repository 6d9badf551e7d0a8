"""The page reads a saved game as Python does, under node."""

import json
import random
import tarfile

import pytest
from support.commands import ROOT
from support.games import events_of, rules_of
from support.page_scripts import as_sent, in_page
from support.random_rules import random_mix

from farkle.game.engine import Decision, IllegalMoveError, Reply, Roll, Total
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import STEP, face_text
from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading
from farkle.pipeline.config import PRESETS

SHORT = {"preset": "standard", "target": 2000}
RULES = {name: {"preset": name, "target": 2000} for name in PRESETS}
RULES |= {f"mix-{seed}": random_mix(seed)["rules"] for seed in range(0, 40, 2)}
RULES |= {
    "unlike-jokers": {"preset": "kcd", "target": 1500, "dice_sets": "odd,devils-head:2,odd/lucky:2"},
    "mixed-offers": SHORT | {"piggyback": True, "dice_sets": "even:2", "last_die_tries": 2},
    "mixed-fives": SHORT | {"two_fives": True, "dice_sets": "odd:2/pie"},
}
RULES |= {
    badges: {"preset": "kcd", "target": 2000, "dice_sets": "odd,devils-head:2/lucky", "badges": badges}
    for badges in (
        "gold-resurrection/tin-warlord",
        "gold-balatro/gold-fortune",
        "gold-swap-out/gold-doppelganger",
        "silver-headstart/tin-transmutation",
    )
}

# Each file is stored and loaded as any game is, and then written as a file again.
READ = """(texts) => texts.map((text) => {
  try {
    const { kept: read, notes } = gameOfRecord(text);
    saveGame(read);
    const kept = loadGame(read.id);
    const sheet = replayed(kept).at(-1);
    return { kept, notes, game: { ...gameOn(sheet), rules: null }, written: recordOf(kept, sheet).text };
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
})"""


def read_by_page(*texts):
    return in_page(READ, texts)


def text_of(match):
    return match.record.path.read_text("utf-8")


def resumed(text, folder):
    (folder / "written.jsonl").write_text(text, "utf-8")
    return Match.resume(folder / "written.jsonl")


def check_same_game(by_page, match, folder):
    assert not isinstance(by_page, str), by_page
    game, kept, heading = match.game, by_page["kept"], match.heading
    due = {
        "names": match.names,
        "seats": as_sent(game.seats),
        "memory": {"heldSet": list(game.memory.held_set), "owed": game.memory.owed},
        "offer": game.offer and game.offer._asdict(),
        "winners": list(game.winners),
    } | {key: getattr(game, key) for key in ("mover", "turns", "turn", "hand", "misses")}
    if game.stays:
        del due["hand"]  # the page's has the dice that stay too
    assert {key: by_page["game"][key] for key in due} == due
    assert sorted(kept["roll"].replace("_", "")) == sorted(face_text(mark).lower() for mark in game.roll or game.stays)
    assert kept["standing"]["scores"] == [seat.score for seat in game.seats]
    assert kept["start"]["rules"] == heading.rules.model_dump(mode="json")
    assert kept["start"]["rollsDice"] != heading.real_dice

    again = resumed(by_page["written"], folder)
    same = ("rules", "players", "real_dice", "started")
    assert [getattr(again.heading, key) for key in same] == [getattr(heading, key) for key in same]
    is_just_rolled = game.roll and not match.states[-2].roll  # and not changed by a badge
    is_roll_left_out = heading.real_dice and is_just_rolled and not match.strategy_to_move()  # it could still be mended
    assert again.states == (match.states[:-1] if is_roll_left_out else match.states)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_released_games_open_at_every_line(version, tmp_path):
    with tarfile.open(ROOT / f"tests/released/format-{version}.tar.xz") as archive:
        games = [archive.extractfile(each).read().decode() for each in archive if each.name.endswith(".jsonl")]
    assert games
    every_lines = [game.splitlines(keepends=True) for game in games]
    texts = ["".join(lines[: end + 1]) for lines in every_lines for end in range(len(lines))]
    for text, by_page in zip(texts, read_by_page(*texts), strict=True):
        check_same_game(by_page, resumed(text, tmp_path), tmp_path)


def random_event(rng, match):
    game = match.game
    if game.uses and rng.random() < 0.3:
        return Decision(rng.choice(game.uses).dice, "badge")
    if game.rules.badges and ((game.roll and not game.holds) or rng.random() < 0.03):
        return Decision((), "farkle" if game.roll else "badge")
    if game.roll:
        return Decision(rng.choice(game.holds).faces, rng.choice(["roll", "bank"]))
    if match.heading.real_dice and rng.random() < 0.2:
        hand = rng.randint(1, game.dice_set.full) if game.rules.piggyback else None
        return rng.choice([Roll(()), Total(STEP * rng.randrange(1, 20), hand)])
    return Reply(rng.random() < 0.5) if game.offer else Roll(game.dice_set.throw(game.hand, rng))


def seeded_match(rng, rules, path):
    """Play at random, with take-backs, to the end or to some point before it."""
    seats = ["human:Ann", "one-roll", "threshold:350"][: 2 if rules.has_unlike_seats else rng.randint(2, 3)]
    match = Match.start(Heading(rules=rules, players=read_seats(seats), real_dice=rng.random() < 0.5), path)
    for _ in range(rng.choice([rng.randrange(40), 400])):
        try:
            if match.game.winners:
                break
            if rng.random() < 0.05:
                match.take_back()
            else:
                match.play(random_event(rng, match))
        except IllegalMoveError:
            continue
    return match


def test_seeded_games_open_as_python_resumes_them_and_are_written_back_whole(tmp_path):
    rng, every_rules = random.Random(3), [rules_of(config) for config in RULES.values()] * 4
    matches = [seeded_match(rng, rules, tmp_path / f"{place}.jsonl") for place, rules in enumerate(every_rules)]
    texts = list(map(text_of, matches))
    for match, by_page in zip(matches, read_by_page(*texts), strict=True):
        check_same_game(by_page, match, tmp_path)
        assert by_page["notes"] == []
    assert all(
        words in "".join(texts) for words in ("take_back", "take_offer", '"total"', '"roll": []', '"then": "farkle"')
    )
    assert any(match.game.roll for match in matches)
    assert any(match.game.winners for match in matches)


def test_a_game_that_was_taken_up_part_way_keeps_its_uses_and_its_round(tmp_path):
    badged = rules_of({"preset": "kcd", "badges": "gold-resurrection/tin-warlord"})
    taken_up = [
        (["human:Ann", "human:Bo"], {"rules": badged, "uses": (1, 0)}),
        (["human:Ann", "human:Bo"], {"rules": rules_of("facebook-rounds"), "scores": (900, 7000), "round": 7}),
        (["human:Ann"], {"rules": rules_of("facebook-rounds"), "scores": (900,), "round": 10}),
    ]
    for place, (seats, heading) in enumerate(taken_up):
        match = Match.start(Heading(players=read_seats(seats), real_dice=True, **heading), tmp_path / f"{place}.jsonl")
        match.play(Total(500))
        check_same_game(*read_by_page(text_of(match)), match, tmp_path)


def match_after(script, folder, seats=("human:Ann", "human:Bo"), rules=SHORT, **heading):
    match = Match.start(Heading(rules=rules_of(rules), players=read_seats(seats), **heading), folder / "game.jsonl")
    match.play(*events_of(script))
    return match


def test_head_starts_and_a_roll_in_any_order(tmp_path):
    rules = SHORT | {"head_starts": True, "dice_sets": "odd,pie"}
    match = match_after("", tmp_path, ("human:Ann", "human:Bo", "human:Cy"), rules, scores=(0, 100, 250))
    match.play(Roll((22, 13, 23, 1, 24, 24)))
    (by_page,) = read_by_page(text_of(match))
    assert (by_page["kept"]["roll"], by_page["kept"]["standing"]["scores"]) == ("132344", [0, 100, 250])
    assert [seat["onBoard"] for seat in by_page["game"]["seats"]] == [False, True, True]


def test_a_computer_that_the_page_lacks_is_replaced_and_named(tmp_path):
    seats = ("estimate", "estimate", "optimal", "max-points", "card", "optimal:kcd", "threshold:300", "human")
    match = match_after("", tmp_path, seats)
    (by_page,) = read_by_page(text_of(match))
    start = by_page["kept"]["start"]
    assert start["strategies"] == [*["optimal"] * 3, "one-roll", "optimal", "optimal", "threshold:300", None]
    assert start["names"] == match.names
    assert [note.split("“")[1].split("”")[0] for note in by_page["notes"]] == ["max-points", "card", "optimal:kcd"]
    assert resumed(by_page["written"], tmp_path).heading.players[2].strategy == "estimate"


def test_a_file_with_other_line_ends_or_cut_anywhere_in_its_last_line(tmp_path):
    text = text_of(match_after("666223 666b 115234", tmp_path))
    clean, windows, unended = read_by_page(text, text.replace("\n", "\r\n\r\n"), text.rstrip())
    assert clean["written"] == windows["written"] == unended["written"]
    last_line = text.rindex("{")
    for by_page in read_by_page(*(text[:end] for end in range(last_line + 1, len(text) - 1))):
        assert (by_page["kept"]["entries"], by_page["kept"]["roll"]) == (clean["kept"]["entries"], "")
        assert "cut short" in by_page["notes"][0]


def test_what_python_refuses_is_refused_at_the_same_line(tmp_path):
    heading, *entries = text_of(match_after("666223 666b 115234", tmp_path)).splitlines()
    bad_headings = [{"rules": {}}, {"players": [{"name": "Ann"}]}, {"players": [{}, {}]}, {"players": 2}]
    bad_headings += [{"scores": scores} for scores in ([0], [0, 500, 500], [0, 120], [0, 100], [2000, 0])]
    files = [([json.dumps(json.loads(heading) | change), *entries], 1) for change in bad_headings]
    before_a_roll = [{"roll": roll} for roll in ([1], [1] * 7, [0] * 6, [7] * 6, [11] * 6, "111111")]
    before_a_roll += [{"keep": [1], "then": "roll"}, {"total": 120}, {"take_offer": True}, {"take_back": 3}, {}, 5]
    files += [([heading, *entries[:2], json.dumps(entry)], 4) for entry in before_a_roll]
    after_a_roll = [{"keep": [2], "then": "roll"}, {"keep": [1], "then": "bank"}, {"keep": [1], "then": "pass"}]
    after_a_roll += [{"roll": [1] * 6}, {"total": 500}, {"take_back": 0}]
    files += [([heading, *entries, json.dumps(entry)], 5) for entry in after_a_roll]
    files += [([heading, "{", *entries], 2)]
    texts = ["\n".join(lines) + "\n" for lines, _ in files]
    for text, (_, line), by_page in zip(texts, files, read_by_page(*texts), strict=True):
        with pytest.raises(FarkleError):
            resumed(text, tmp_path)
        assert f"line {line} is damaged" in by_page, text
    assert "newer version" in read_by_page(json.dumps(json.loads(heading) | {"format_version": 5}))[0]
