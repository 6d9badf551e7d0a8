"""What search and self-play need: copies with dice of their own, games from any position, changing opponents."""

import copy
import pickle

import numpy as np
import pytest
from support.games import SMALL_TWO

import farkle
from farkle.kernels.game import Offer, Seat

BOTH = pytest.mark.parametrize(
    "make",
    [farkle.env, lambda *rules, **options: farkle.gym_env(*rules, opponent="threshold:300", **options)],
    ids=["env", "gym_env"],
)
QUESTION = {"scores": [4200, 6100], "turn": 350, "roll": "11523"}


@BOTH
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
@pytest.mark.parametrize("choose", [min, max], ids=["own dice", "the opponent's dice"])
def test_a_copy_with_another_generator_rolls_other_dice(make, copied, choose):
    env = make()
    env.reset(seed=0, options=QUESTION)

    def future(seed):
        twin = copied(env)
        twin.np_random = np.random.default_rng(seed)
        twin.step(choose(twin.choices))
        return twin.game

    futures = [future(seed) for seed in range(20)]
    assert len(set(futures)) > 15
    assert future(0) == futures[0]


def test_the_opponents_turn_differs_between_copies():
    env, scores = farkle.gym_env("standard", "threshold:300"), set()
    env.reset(seed=0, options=QUESTION)
    for seed in range(20):
        twin = copy.deepcopy(env)
        twin.np_random = np.random.default_rng(seed)
        twin.step(max(twin.choices))
        scores.add(twin.game.seats[1].score)
    assert len(scores) > 4


@BOTH
def test_a_game_begins_from_a_position_and_the_next_from_the_opening(make):
    env = make()
    env.reset(seed=0, options=QUESTION)
    assert (env.game.state.scores, env.game.turn, env.game.roll) == ((4200, 6100), 350, (1, 1, 2, 3, 5))
    env.reset(seed=0, options={})
    assert max(env.game.state.scores) < 4200


def test_the_values_at_a_position_are_the_advice_for_it(solved):
    place = str(solved(**SMALL_TWO).location)
    question = {"scores": [500, 1100], "turn": 350, "roll": "11523"}
    env = farkle.gym_env(place, regrets=True)
    _, info = env.reset(seed=0, options=question)
    advice = [move.win for move in farkle.open_table(place).advise(**question)]
    assert sorted(info["action_values"][list(env.choices)], reverse=True) == pytest.approx(advice)


@BOTH
def test_every_part_of_a_question_is_taken(make):
    env = make("standard", set={"extend_sets": True, "penalty": {"farkles": 3, "points": 500, "floor": 0}})
    seats = {"scores": [0, 600], "farkles": [2, 1], "on_board": [True, True], "mover": 2}
    env.reset(seed=0, options={**seats, "kept": "222", "dice": 3, "roll": [6, 2, 3]})
    assert (env.game.seats, env.game.mover) == ((Seat(600, 1, True), Seat(0, 2, True)), 1)
    assert {choice.hold.faces for choice in env.choices.values()} == {(2,)}
    env = make("high-stakes")
    env.reset(seed=0, options={"scores": [1000, 1600], "offer": (600, 2)})
    assert (env.game.offer, list(env.choices)) == (Offer(600, 2), [0, 64])


def test_the_agent_is_to_move_unless_its_seat_and_another_mover_are_given():
    env = farkle.gym_env("standard", ["threshold:300"] * 2, seat=3)
    position = {"scores": [1000, 2000, 3000], "roll": "112346"}
    env.reset(seed=0, options=position)
    assert ([seat.score for seat in env.game.seats], env.game.mover, env.game.turns) == ([2000, 3000, 1000], 2, 0)
    env.reset(seed=0, options={**position, "mover": 2})
    assert (env.game.mover, env.game.state.scores[0], env.game.turns > 0) == (2, 2000, True)


@BOTH
@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"score": [0, 0]}, "`options` has no key 'score'; choose from scores, "),
        ("scores", "`options` takes a dict"),
        ({"scores": [0, 0, 0]}, "one score for each of the 2 players"),
        ({"scores": [4210, 0]}, "a score of 4210 is impossible"),
        ({"roll": "115"}, "a turn starts with 6 dice"),
        ({"roll": "115", "dice": 4, "turn": 200}, "that is 3 dice, and this roll has 4"),
        ({"offer": (600, 2)}, "no piggybacking"),
        ({"offer": [600]}, "`offer` takes the total and the dice left"),
        ({"mover": 3}, "a seat from 1 to 2"),
    ],
)
def test_a_bad_option_is_named_and_the_game_goes_on(make, options, problem):
    env = make()
    env.reset(seed=0)
    before = env.game
    with pytest.raises(farkle.FarkleError, match=problem):
        env.reset(options=options)
    assert env.game is before
    env.step(min(env.choices))


@pytest.mark.parametrize("as_rule", [False, True])
def test_an_opponent_that_changes_between_games_plays_its_new_way(as_rule):
    least = 0
    by_rule = farkle.from_rule(lambda _situation, total, _dice: total >= least)
    env = farkle.gym_env("minimal", by_rule if as_rule else lambda turn: (turn.totals, turn.totals >= least), seat=2)

    def first_banks():
        return {env.reset(seed=seed) and env.game.seats[0].score for seed in range(20)} - {0}

    assert min(first_banks()) < 500
    least = 500
    assert min(first_banks()) >= 500
