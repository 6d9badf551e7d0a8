"""`odds` and `advise`, as a player meets them."""

import subprocess
import sys

import numpy as np
import pytest
from support.commands import SMALL_PENALTY, SMALL_THREE, farkle, refusal, words_of, write_config
from support.games import distinct_rolls

from farkle.advice.moves import advise
from farkle.advice.successors import TurnSuccessors
from farkle.game.turn_state import TurnState
from farkle.kernels.game.holds import legal_holds
from farkle.kernels.game.position import Situation
from farkle.pipeline.store.header import Checkpoint
from farkle.text.phrases import a_chance

QUESTION = ["--scores", "4200,6100", "--turn", "350", "--roll", "11523"]


@pytest.fixture
def standard(solved):
    return ["--table", solved(players=2, rules={"preset": "standard"}).location]


def test_advice_leads_with_a_sentence_and_lists_every_move(standard):
    sentence, *lines = farkle("advise", *standard, *QUESTION).out.splitlines()
    assert sentence == "Keep 1 1 5 and bank 600, for a 27.09% chance to win."
    rows = [line.split() for line in lines if "%" in line]
    assert len(rows) == 10
    assert rows[2] == ["1", "roll", "4", "dice", "450", "26.44%", "0.66%", "15.7%"]


def test_a_narrow_terminal_gets_fewer_columns_whole(standard, monkeypatch):
    monkeypatch.setenv("COLUMNS", "32")
    _, *lines = farkle("advise", *standard, *QUESTION).out.splitlines()
    assert max(map(len, lines)) <= 32
    assert [line.split() for line in lines if "%" in line][2] == ["1", "roll", "4", "dice", "26.44%"]


@pytest.mark.parametrize(
    ("chance", "words"),
    [
        (7.5e-7, "less than a one-in-a-million chance"),
        (1e-6, "a 0.0001% chance"),
        (0.018, "a 1.80% chance"),
        (0.08, "an 8.00% chance"),
        (0.11, "an 11.00% chance"),
        (0.18, "an 18.00% chance"),
        (0.869, "an 86.90% chance"),
        (0.99999, "better than a 99.99% chance"),
    ],
)
def test_a_chance_is_put_as_people_say_it(chance, words):
    assert a_chance(chance) == words


def test_a_lost_cause_has_no_exponents(standard):
    shown = farkle("advise", *standard, "--scores", "600,14500", "--roll", "123446").out
    assert "one-in-a-million" in shown
    assert "e-0" not in shown


def test_the_opening_and_the_final_round_are_explained(standard):
    opening = farkle("advise", *standard, "--scores", "0,0", "--roll", "115236", "--json").json
    assert {move["then"] for move in opening["moves"]} == {"roll"}
    assert "500 to get on the board" in opening["advice"]
    assert "10,500 to beat" in farkle("advise", *standard, "--scores", "8000,10500", "--roll", "115236").out


def test_a_farkle_has_no_moves(standard):
    answer = farkle("advise", *standard, "--scores", "4200,6100", "--roll", "223346", "--json").json
    next_turn = farkle("odds", *standard, "--scores", "6100,4200", "--json").json
    assert answer["moves"] == []
    assert answer["after_farkle"] == next_turn["win"][::-1]


def test_exactly_equal_moves_go_bank_first_then_by_points(solved):
    table = solved(players=2, rules={"preset": "kcd"}).location
    moves = farkle("advise", "--table", table, "--scores", "3950,0", "--roll", "152336", "--json").json["moves"]
    assert [(move["keep"], move["then"], move["win"]) for move in moves[:3]] == [
        ("15", "bank", 1),
        ("1", "bank", 1),
        ("5", "bank", 1),
    ]


def test_the_stored_final_round_joins_the_one_worked_out_on_demand(solved):
    table = solved(**SMALL_THREE)
    edge = 2000 + 50 * table.layout.safe_lead
    chances = [
        farkle("odds", "--table", table.location, "--scores", f"1500,1000,{lead}", "--json").json["win"][0]
        for lead in range(edge - 150, edge + 150, 50)
    ]
    falls = np.diff(np.log(chances))
    assert (falls < 0).all()
    assert falls.min() > 1.2 * falls.max()


def test_advice_in_a_mixed_cycle_gives_the_recorded_mix(solved):
    table = solved(**SMALL_THREE)
    layout, lattice = table.layout, table.layout.lattice
    groups = map(layout.checkpoint_group, range(layout.depths))
    indices, mix = next(entry for group in groups for entry in Checkpoint.read(table.location, group).mixes)
    seats = tuple(map(lattice.seat_at, indices))
    turn = TurnSuccessors.of(table, Situation(layout.rules, seats), 0).values()
    np.testing.assert_allclose(turn.rolling(0, mix)[5], table.position(seats), atol=1e-12)

    def differs(total, dice):
        low, high = (turn.outcomes(total + 1, assumed)[total, dice - 1] for assumed in (mix.low, mix.high))
        return abs(low - high).max() > 1e-9

    # The two ways to play part at a roll from the highest total that still shows a difference.
    total, dice = max((total, dice) for total in range(60) for dice in range(1, 7) if differs(total, dice))
    rolls = {tuple(legal_holds(layout.rules, roll)): roll for roll, _ in distinct_rolls(dice)}
    position = TurnState(layout.rules, seats, 50 * total, dice)
    answers = (advise(table, position, roll).moves for roll in rolls.values())
    first, second, *_ = next(moves for moves in answers if moves and moves[0].share < 1)
    assert sorted([first.share, second.share]) == pytest.approx(sorted([mix.weight, 1 - mix.weight]))
    assert first.win == pytest.approx(second.win, abs=1e-9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--scores 4200", "otherwise a game needs two"),
        ("--scores 0,0,0 --exact", "no finished 3-player table"),
        ("--scores 4210,0", "impossible"),
        ("--scores 200,0", "the least is 500"),
        ("--scores -50,0", "impossible"),
        ("--scores 10000,0", "no more turns"),
        ("--scores 0,900000", "limit"),
        ("--scores 0,0 --dice 3", "starts with 6"),
        ("--scores 0,0 --turn 50 --dice 2", "at least 200"),
        ("--scores 0,0 --turn 500 --dice 7", "1 to 6 dice"),
        ("--scores 0,0 --turn lots", "--turn"),
        ("--scores 0,0 --farkles 1,0", "no penalty"),
        ("--scores 0,0 --rules kcd", "other rules"),
        ("--turn 50", "--scores"),
    ],
)
def test_an_impossible_position_is_refused(options, words, standard):
    assert words in refusal("odds", *standard, *options.split())


@pytest.mark.parametrize("roll", ["115237", "1152361", "abc", ""])
def test_an_impossible_roll_is_refused(roll, standard):
    assert "dice" in refusal("advise", *standard, "--scores", "0,0", "--roll", roll)


def test_a_player_who_fell_back_to_zero_is_on_the_board(solved):
    ask = ["advise", "--table", solved(**SMALL_PENALTY).location, "--scores", "0,100", "--roll", "122346", "--json"]
    assert [move["then"] for move in farkle(*ask).json["moves"]] == ["roll"]
    assert {move["then"] for move in farkle(*ask, "--on-board", "yes,yes").json["moves"]} == {"roll", "bank"}
    assert "--on-board" in refusal(*ask, "--farkles", "1,0")


def test_a_missing_two_player_table_is_solved_once_on_the_spot(tmp_path):
    rules = write_config(tmp_path, rules={"preset": "standard", "target": 1050})
    first, second = (farkle("odds", "--rules", rules, "--scores", "0,0", "--json") for _ in range(2))
    assert "Solving" in first.err
    assert (second.err, second.json) == ("", first.json)


def test_a_missing_larger_table_gets_the_command_that_builds_it(tmp_path):
    (tmp_path / "my rules.yaml").write_text("rules: {preset: standard, target: 650}")
    ask = ["odds", "--rules", tmp_path / "my rules.yaml", "--scores", "0,0,0", "--exact", "--json"]
    farkle(*words_of(refusal(*ask).partition("build it with: farkle ")[2]))
    assert sum(farkle(*ask).json["win"]) == pytest.approx(1)


def test_advice_starts_without_dask_or_numba(standard):
    script = "import sys; from farkle.cli.main import run; print(run(sys.argv[1:]), *sorted(sys.modules))"
    command = [sys.executable, "-c", script, "advise", *map(str, standard), *QUESTION, "--json"]
    status, *modules = subprocess.check_output(command, text=True).splitlines()[-1].split()
    assert status == "0"
    assert not {"dask", "distributed", "numba"} & set(modules)
