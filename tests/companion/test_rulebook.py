"""The page reads, refuses, names, words and writes rules as Python does. Its scripts run under node."""

import random
from functools import cache
from itertools import chain
from urllib.parse import parse_qs, urlencode

import segno
from pydantic import ValidationError
from support.games import rules_of
from support.page_scripts import in_page

from farkle.companion.data import rules_id
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Confirm, Penalty, Rules, Scoring
from farkle.kernels.game.badges import BADGES
from farkle.kernels.game.conflicts import CONFLICTS
from farkle.pipeline import config
from farkle.pipeline.changes import changed, read_changes
from farkle.pipeline.config import PRESETS, load_config
from farkle.pipeline.dice_names import catalogue, read_dice_sets
from farkle.text.notation import read_question
from farkle.text.rules import SENTENCES, scoring_table, sentences

ODD_DIE = {"name": "grandpas", "weights": ["2", "1", "1", "1", "1", "1.5"], "joker": "no"}
POINTS = ["50", 100, "250", "1,000", "1_500", "2 000", "+750"]
BAD_POINTS = ["0", "-50", "75", "1.000", "1,00", "20050", "lots", "", True, [500], {"a": 1}, None]
SIX = [1000, 200, "300", 400, 500, 600]
SWITCH = [True, False, "yes", "No", "TRUE", "off", "y", 1, "0"], ["maybe", "2", "", None, [True]]
WORTH = [*POINTS, None], BAD_POINTS[:-1]
BY_FACE = [*POINTS, SIX, None], [*BAD_POINTS[:-1], SIX[:5], [*SIX, 700], [*SIX[:5], None], [*SIX[:5], "75"]]
TIMES = ["2x", "x4", "3 X", "\N{MULTIPLICATION SIGN}2", ["2x", *SIX[1:]]]
LARGE_SET = [*BY_FACE[0], *TIMES, "win", "WIN", ["win", *SIX[1:]], ["win"] * 6], [*BY_FACE[1], "0x", "99x", "x"]
EVERY_FARKLE = {"farkles": 1, "points": 500, "floor": 0}
BADGE_PAIRS = [f"{name}/silver-defence" for name, badge in BADGES.items() if badge.effect != "seventh-die"]

# Some values that each key takes, and some that it does not.
VALUES = {
    "target": (["500", "4,000", 10000, "100000"], ["100050", "0", "10.000", "10,00", None]),
    "ending": (["immediate", "Final-Round", "equal-turns", "exact-target", "play-off", "rounds"], ["final", 1, None]),
    "rounds": ([1, "10", 30, None], [0, 31, "ten"]),
    "dice": (["5", 6, "6.0"], [4, "7", "five", "5.5", "odd:2", None]),
    "dice_sets": (
        [
            *["odd:2,pie", "Odd die (x2), Devil's Head / 3x lucky", "odd 2; pie vs. fair", "1-1-1-1-1-1j", "hugo", ""],
            *["33%-0%-6%-6%-33%-22%:2", "6\N{EN DASH}0\N{EN DASH}1 - 1-6-4 *2", "2 2 2 2 2 4 joker", "odd/odd/odd"],
            *[["odd", "pie", "lucky"], [["odd"], ["pie", ODD_DIE]], ["odd:2,pie", "lucky"], [ODD_DIE], {"odd": "2"}],
            *["favorable-3", "odd:0", "0.5-1-1-1-1-1.25", "odd:6", [], None],
        ],
        [
            *["pei", "odd:7", "odd:100", "odd:-1", "odd/pie/lucky", "1-1-1-1-1", "0-0-0-0-0-0", "1--1-1-1-1-1"],
            *["50%-50%-50%-0%-0%-0%", "1-1-1-1-1-2000000000", "odd 2 pie", "1..2-1-1-1-1-1", ["odd:2", "lucky:2"]],
            *[["odd:2"] * 3, [ODD_DIE | {"name": "Grandpa"}], [ODD_DIE | {"sides": 6}], [5], [[["odd"]]], True],
        ],
    ),
    "badges": (
        ["Gold Warlord/tin_head start", "none, Silver Defense", ["priest", None], "none/none", "none", "", None],
        ["gold-warlord", "warlord/none", "priest/tyche/none", "constructor/none", "priest/ ", True, {"a": 1}],
    ),
    "opening": (["0", 350, "1,000", "5000"], ["-50", "100050", None]),
    "min_bank": ([0, "300", "20000"], ["20050", "-50", "30"]),
    "bank_with_dice": ([0, "2", 6, None], [7, "-1", "two"]),
    "last_die_tries": ([1, "3", 6], [0, 7, None]),
    "score_cap": (["12750", 200000, "300", None], [200050, "-50"]),
    "penalty": (
        [{"farkles": farkles, "points": "500", "floor": floor} for farkles, floor in ((1, 0), ("3", "-2,500"))]
        + [None],
        [{"farkles": 3}, {"farkles": 3, "points": 500, "floor": 0, "wipe": True}, True, "3"],
    ),
    "penalty.farkles": ([2, "6"], [0, 7]),
    "penalty.points": (POINTS, BAD_POINTS),
    "penalty.floor": ([0, "-50000"], [50, "-50050", None]),
    "confirm": ([{"after": "Triples"}, {"after": ["three_pairs", "straight"], "points": 500}, None], [{}, "yes"]),
    "confirm.after": ([["custom", "one", "one"], "straight"], [[], ["pairs"], None]),
    "confirm.points": (POINTS, BAD_POINTS),
    "scoring": ([{"one": None, "five": None, "triples": None}], [None, [100], {"three_ones": 1000}]),
    "scoring.triples": (BY_FACE[0], [*BY_FACE[1], "win", "2x"]),
    "scoring.full_house": (BY_FACE[0], [*BY_FACE[1], "win", "2x"]),
    "scoring.four_of_a_kind": ([*BY_FACE[0], *TIMES], [*LARGE_SET[1], "win", ["win", *SIX[1:]]]),
    "scoring.five_of_a_kind": LARGE_SET,
    "scoring.six_of_a_kind": LARGE_SET,
    "scoring.custom": (
        [{"53": 200, "3-5": "250", "AABB": 250, "122333": "1,000", "4": 50}, {"1aa": 300}, {}, None],
        [{"7": 100}, {"pair": 250}, {"1234561": 100}, {"": 100}, {"35": 0}, ["35"], "35"],
    ),
}
VALUES |= {key: SWITCH for key, field in Rules.model_fields.items() if field.annotation is bool}
VALUES["must_hold_all"] = [*SWITCH[0], "most-dice", "Most-Dice"], [*SWITCH[1], "most"]
VALUES |= {f"scoring.{key}": WORTH for key in Scoring.model_fields if f"scoring.{key}" not in VALUES}


def on_the_page(call, inputs, offered=None):
    """Call a function, given as its source, on each input. A refusal comes back as {"refused": its message}."""
    for_each = """(inputs) => inputs.map((input) => {
      try {
        return (CALL)(input);
      } catch (error) {
        if (error instanceof Refusal) return { refused: error.message };
        throw error;
      }
    })"""
    return in_page(for_each.replace("CALL", call), inputs, offered=offered)


def as_json(rules):
    return rules.model_dump(mode="json")


def in_python(typed):
    """Read rules as a config is read, but for the checks that need a turn's graph. None if they are refused."""
    try:
        sets = typed.get("dice_sets")
        return Rules.model_validate(typed | ({} if sets is None else {"dice_sets": read_dice_sets(sets)}))
    except (ValidationError, ValueError):
        return None


@cache
def typed_rules():
    """Each preset; each value above by itself; and seeded mixes of the values that are taken."""
    rng, presets = random.Random(20), [as_json(rules_of(name)) for name in PRESETS]
    plain = as_json(rules_of("zilch")) | {"confirm": {"after": ["straight"]}}
    alone = [changed(plain, {key: value}) for key, (good, bad) in VALUES.items() for value in [*good, *bad]]
    alone.append(plain | {"dice_sets": "balatro", "wild_jokers": True})  # one sentence needs both
    badged = [as_json(rules_of("kcd")) | {"badges": badges} for badges in chain(BADGE_PAIRS, *VALUES["badges"])]
    in_rounds = [
        changed(as_json(rules_of("facebook-rounds")), {"rounds": rounds, "penalty.floor": floor} | others)
        for rounds in chain(*VALUES["rounds"], [3, 9])
        for floor in (0, -500, -1000, -1500)
        for others in ({}, {"opening": 500}, {"opening": 500, "secure_straight": True})
    ]
    lacking = [{key: value for key, value in plain.items() if key != missing} for missing in plain]
    mixes = [{key: rng.choice(VALUES[key][0]) for key in rng.sample(list(VALUES), 7)} for _ in range(1500)]
    mixed = [changed(rng.choice(presets), mix) for mix in mixes]
    return [*presets, *alone, *badged, *in_rounds, *lacking, plain | {"goal": 500}, *mixed]


@cache
def many_rules():
    return list(dict.fromkeys(filter(None, map(in_python, typed_rules()))))


def every_key():
    sections = {"scoring": Scoring, "penalty": Penalty, "confirm": Confirm}
    return {*Rules.model_fields, *(f"{name}.{key}" for name, model in sections.items() for key in model.model_fields)}


def test_rules_are_read_and_refused_as_in_python():
    assert set(VALUES) == every_key()
    found = on_the_page("readRules", typed_rules())
    for typed, read in zip(typed_rules(), found, strict=True):
        wanted = in_python(typed)
        assert (read == as_json(wanted)) if wanted else ("refused" in read), typed
    assert min(len(many_rules()), sum("refused" in read for read in found)) > 500


def test_a_conflict_is_marked_at_its_key_in_a_players_words():
    call = """(typed) => {
      try {
        return readRules(typed) && null;
      } catch ({ key, message }) {
        return [key, message];
      }
    }"""
    plain = as_json(rules_of("minimal"))
    cases = [
        ({"scoring": {"one": None, "five": None, "triples": None}}, "scoring.one", "Nothing scores"),
        ({"must_hold_all": True, "split_sets": False}, "split_sets", "all or none” cannot be played together with “"),
        ({"target": 1000, "opening": 1050}, "opening", "more than the target of 1,000."),
        ({"ending": "exact-target", "scoring.five": 100}, "ending", "must be worth 50."),
        ({"secure_straight": True}, "secure_straight", "needs points for 1-2-3-4-5-6."),
        ({"score_cap": 0}, "score_cap", "must be 10,000 at the least"),
        ({"target": 500, "score_cap": 500, "min_bank": 1000}, "score_cap", "must be 1,000 at the least"),
        ({"ending": "rounds", "rounds": 3, "piggyback": True}, "piggyback", "with “A fixed number of rounds”"),
        ({"ending": "rounds", "rounds": 3, "penalty": EVERY_FARKLE}, "penalty.floor", "-1,500 or lower"),
    ]
    typed = [changed(plain, changes) for changes, *_ in cases]
    for rules, (_, key, words), (marked, message) in zip(typed, cases, on_the_page(call, typed), strict=True):
        assert (in_python(rules), marked, words in message) == (None, key, True), message
    assert {conflict.key for conflict in CONFLICTS} <= every_key()


def test_every_die_is_known_by_its_name_and_its_title():
    lines = [spelling for name, listed in catalogue().items() for spelling in (name, listed.title)]
    found = on_the_page("readDiceLine", lines)
    assert found == [[as_json(die) for die in read_dice_sets(line)[0]] for line in lines]


def test_rules_have_pythons_digest_and_words():
    found = on_the_page("(rules) => [rulesId(rules), describeRules(rules)]", list(map(as_json, many_rules())))
    for rules, (digest, words) in zip(many_rules(), found, strict=True):
        assert digest == rules_id(rules)
        assert words == {"sentences": list(sentences(rules)), "scoring": list(map(list, scoring_table(rules).items()))}
    said = " ".join(sentence for _, words in found for sentence in words["sentences"])
    assert all(part.partition("}")[2] in said for words, *_ in SENTENCES for part in f"}}{words}".split("{"))


def test_a_saved_config_loads_to_the_same_rules(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "can_end", lambda _: True)  # which takes a graph for each
    some, file = many_rules()[::5], tmp_path / "saved.yaml"
    texts = on_the_page(r"(rules) => configText(rules, 'Ours\n\u0085target: 50')", list(map(as_json, some)))
    for rules, text in zip(some, texts, strict=True):
        file.write_text(text, "utf-8")
        assert load_config(str(file)).rules == rules, text


def test_a_link_carries_the_same_rules_to_the_page_and_to_set():
    call = """(rules) => {
      const query = queryText(rulesQuery(rules, "A & B #1"));
      const { game } = readSetup(setupOfLink(new URLSearchParams(`${query}&scores=0,0&mover=1`), blankSetup()));
      return [query, game.rulesName, game.rules];
    }"""
    some = many_rules()[::3]
    shadowed = {"kcd": rules_of({"preset": "kcd", "target": 1000})}  # so no link may build on it
    for rules, (query, name, read) in zip(some, on_the_page(call, list(map(as_json, some)), shadowed), strict=True):
        assert (name, read) == ("A & B #1", as_json(rules))
        parameters = parse_qs(query)
        preset = as_json(rules_of(parameters["rules"][0]))
        assert in_python(changed(preset, read_changes(parameters.get("set")))) == rules


def test_the_form_asks_for_every_key_and_gives_the_same_rules_back():
    (asked,) = on_the_page("() => QUESTION_GROUPS.flatMap(({ paths }) => paths)", [None])
    parts_of_a_section = {key for key in every_key() if key.startswith(("penalty.", "confirm."))}
    assert sorted(asked) == sorted(every_key() - parts_of_a_section - {"scoring"})
    # The form has no place for a die's own name, or with five dice for what takes six.
    some = [rules for rules in many_rules() if rules.dice == 6 and "grandpas" not in str(rules)]
    some += map(rules_of, PRESETS)
    found = on_the_page("(rules) => rulesOfAnswers(answersOf(rules))", list(map(as_json, some)))
    assert found == list(map(as_json, some))


GAME_OF_LINK = """(link) => {
  const { game, faults } = readSetup(setupOfLink(plainQuery(new URLSearchParams(link)), blankSetup()));
  return game ?? { faults: [...faults.keys()] };
}"""
JOINS, OWES = "extend_sets=yes", "confirm={after: [triples], points: 500}"


def test_a_link_sets_rules_and_lists_the_holds_as_the_command_line_does():
    questions = [
        (["target=3,000"], {"roll": "115236"}),
        (["scoring.triples=[300, 200, 300, 400, 500, 600]", "Roll-Hot-Dice=YES"], {"kept": "111,555"}),
        ([JOINS], {"kept": "222,15"}),
        ([JOINS], {"kept": "444 4", "roll": "46"}),
        ([JOINS], {"kept": "4 4 4", "turn": "400", "dice": "3"}),
        ([JOINS], {"turn": "100", "dice": "5"}),
        ([JOINS], {"turn": "400", "dice": "3"}),
        ([JOINS], {"turn": "200", "dice": "3"}),
        ([JOINS], {"kept": "444", "turn": "500"}),
        ([JOINS], {"kept": "444", "dice": "2"}),
        ([JOINS], {"kept": "444,3"}),
        ([JOINS], {"kept": "444,1155"}),
        ([JOINS], {"kept": "444,7"}),
        ([OWES], {"kept": "222,1"}),
        (["two_fives=true"], {"kept": "15p,5"}),
        (["must_hold_all=true"], {"kept": "1,5"}),
        (["scoring.six_of_a_kind=win"], {"kept": "222222"}),
        ([JOINS, "dice_sets=odd:2,pie"], {"kept": "3x3x3x,x3xxxx", "roll": "xxx1x5"}),
        (["dice_sets=odd,devils-head"], {"kept": "2jxx2x"}),
        (["dice_sets=odd:2,pie"], {"kept": "15"}),
        (["dice_sets=odd:2,pie"], {"turn": "300", "dice": "Odd die (x2),fair"}),
        (["target=lots"], {}),
        (["goal=3000"], {}),
        (["target"], {}),
    ]
    links = [urlencode({"rules": "kcd", "set": sets, "scores": "0,0", **rest}, doseq=True) for sets, rest in questions]
    for (sets, rest), game in zip(questions, on_the_page(GAME_OF_LINK, links), strict=True):
        try:
            state, _ = read_question(load_config("kcd", read_changes(sets)).rules, "0,0", **rest)
        except FarkleError as error:
            wanted = {"faults": ["kept" if error.field == "kept" else "rules"]}
        else:
            memory = {"heldSet": list(state.memory.held_set), "owed": state.memory.owed}
            wanted = {"rules": as_json(state.rules), "turn": state.turn, "hand": state.hand, "memory": memory}
        assert {key: game.get(key) for key in wanted} == wanted, (sets, rest, game.get("faults"))


def test_a_link_to_a_turn_that_remembers_lists_its_holds():
    call = """([rules, kept, keeps]) => {
      const seat = { score: 0, farkles: 0, onBoard: true };
      return linkTo(afterKept(startOfTurn(rulesFrom(rules), [seat, seat], 0, 0), kept), "", rules, "kcd", keeps);
    }"""
    fair, mixed = (as_json(rules_of({"preset": "kcd", "extend_sets": True, "dice_sets": sets})) for sets in ("", "odd"))
    asked = [[fair, "444,4", ["444", "4"]], [fair, "1,5", ["5"]], [mixed, "x444xx,4xxxxx", ["x444xx", "4xx"]]]
    found = [link.partition("scores=0,0&")[2] for link in on_the_page(call, asked)]
    assert found == ["kept=444,4&end=1", "turn=150&dice=4&end=1", "kept=x444xx,4xxxxx&end=1"]


def test_a_link_that_is_cut_anywhere_is_refused_and_one_with_escaped_ampersands_is_read():
    call = """(rules) => {
      const seats = [4200, 6100, 500].map((score) => ({ score, farkles: 0, onBoard: true }));
      const state = { ...startOfTurn(rulesFrom(rules), seats, 0, 0), turn: 350, hand: 5 };
      return [linkTo(state, "11523", rules, "A &amp; B"), queryText(rulesQuery(rules, "A &amp; B"))];
    }"""
    rules = as_json(rules_of({"preset": "zilch", "target": 7500, "opening": 500, "scoring": {"straight": 2500}}))
    ((position, shared),) = on_the_page(call, [rules])
    cut = [link[:length] for link in (position, shared) for length in range(1, link.rindex("&end") + 4)]
    cut += ["rules=kcd&set=target=3000&sco", "rules=kcd&scores=0,0&t"]  # typed by hand
    said = on_the_page("(link) => setupOfLink(new URLSearchParams(link), blankSetup())?.linkFault ?? ''", cut)
    assert [link for link, fault in zip(cut, said, strict=True) if "cut short" not in fault] == []

    whole = [position.replace("&", sign) for sign in ("&", "&amp;", "&amp;amp;", "&amp%3B")]
    whole += [f"{position}).", f"{position}&utm_source=chat&s=20", position.replace("scores", "Scores")]
    whole += [position.removeprefix("begin=1&").removesuffix("&end=1")]
    game, *others = on_the_page(GAME_OF_LINK, whole)
    assert (game["rules"], game["rulesName"], game["roll"], len(game["seats"])) == (rules, "A &amp; B", "11523", 3)
    assert others == [game] * len(others)


def test_a_link_to_a_game_of_rounds_says_who_has_played_in_the_round():
    turns = {"0,300,0&round=3&mover=2": [2, 2, 3], "6000,9000&round=10&mover=1": [9, 9], "500&round=2": [1]}
    faults = {"0,0&round=11&mover=1": "round", "0,0&round=0&mover=1": "round", "0,0&round=2": "starter"}
    games = on_the_page(GAME_OF_LINK, [f"rules=facebook-rounds&scores={rest}" for rest in turns | faults])
    found = [game.get("faults") or [seat["turns"] for seat in game["seats"]] for game in games]
    assert found == [*turns.values(), *([field] for field in faults.values())]
    call = "(start) => linkTo(stateOf(firstGame(start)), '', start.rules, start.rulesName)"
    assert "&mover=2&round=3&" in on_the_page(call, games[:1])[0]


def test_a_link_with_a_misnamed_parameter_starts_no_game():
    links = ["rule=kcd&scores=0,0", "rules=kcd&score=500,0", "rules=kcd&opening=500&scores=0,0"]
    assert on_the_page(GAME_OF_LINK, links) == [{"faults": ["rules"]}] * len(links)


def test_the_patterns_that_the_page_is_given_have_no_lookbehind_which_safari_15_lacks():
    (patterns,) = on_the_page("() => Object.values(RULEBOOK.dice.patterns)", [None])
    assert patterns
    assert [pattern for pattern in patterns if "(?<=" in pattern or "(?<!" in pattern] == []


def test_the_links_of_the_first_release_still_open():
    house = {"house": rules_of({"preset": "standard", "target": 2000}), "kcd": rules_of("kcd")}
    house["own"] = rules_of({"preset": "kcd", "dice_sets": [[ODD_DIE]]})
    links = {
        "rules=own&dice_sets=grandpas,ordinary:5&scores=0,0&turn=500&dice=grandpas,ordinary": (house["own"], 0, 500),
        "scores=600,1200&turn=350&roll=11523": (house["house"], 0, 350),
        "rules=KCD": (house["kcd"], 0, 0),
        "rules=kcd&dice_sets=odd:6/pie:2,ordinary:4&target=3,000&scores=0,250&mover=2&turn=200&roll=x12x23": (
            rules_of({"preset": "kcd", "target": 3000, "dice_sets": "odd:6/pie:2"}),
            1,
            200,
        ),
        "rules=house&dice_sets=odd&scores=0,0,0": (rules_of({**as_json(house["house"]), "dice_sets": "odd"}), 0, 0),
    }
    for (rules, starter, turn), game in zip(links.values(), on_the_page(GAME_OF_LINK, list(links), house), strict=True):
        assert (game["rules"], game["starter"], game["turn"]) == (as_json(rules), starter, turn)
    refused = ["dice_sets=odd/pie&target=500&scores=0,0,0&mover=1", "dice_sets=odd/pie&scores=0,0", "target=75"]
    assert on_the_page(GAME_OF_LINK, refused) == [{"faults": [field]} for field in ("rules", "starter", "target")]


def test_a_qr_code_is_the_one_that_segno_makes(monkeypatch):
    # In byte mode the bits end with a whole codeword. segno then adds one of zeros, which the standard does not.
    monkeypatch.setattr(segno.encoder, "write_padding_bits", lambda *_: None)
    rng = random.Random(20)
    lengths = [1, 17, 18, *range(40, 240, 20), *range(240, 1273, 50), 1273]
    texts = ["".join(rng.choices("abc/=&?:,019", k=length)) for length in lengths] + ["?name=Zo\xeb \N{GAME DIE}"]
    *found, too_long = on_the_page("qrCode", [*texts, "a" * 1274])
    versions = set()
    for text, rows in zip(texts, found, strict=True):
        mask = int(rows[8][2:5], 2) ^ 0b101
        code = segno.make_qr(text.encode(), error="L", mode="byte", mask=mask, boost_error=False)
        assert rows == ["".join(map(str, row)) for row in code.matrix], len(text)
        versions.add(code.version)
    assert (versions, too_long) == (set(range(1, 26)), None)


def test_each_mask_of_a_qr_code_is_segnos():
    call = "(mask) => qrRows(1, mask, qrMessage(new TextEncoder().encode('a'.repeat(17)), 1, 208))"
    for mask, rows in enumerate(on_the_page(call, list(range(8)))):
        code = segno.make_qr("a" * 17, error="L", mask=mask, boost_error=False)
        assert rows == ["".join(map(str, row)) for row in code.matrix]
