"""The action values are the advice's, and the regrets add up to what a policy loses against perfect play."""

import json
from collections import defaultdict
from random import Random

import numpy as np
import pytest
from support import commands
from support.games import EVERY_RULE, SMALL_TWO, warm
from support.learning import decisions, episode
from support.random_rules import random_mix

import farkle
from farkle.advice.moves import advise, advise_on_offer
from farkle.game.engine import Decision, Game, Roll
from farkle.kernels.game import opening_seats
from farkle.learning.experts import opponent_for
from farkle.strategies.decide import decide
from farkle.strategies.registry import recipes

OFFERS = {"rules": {"preset": "high-stakes", "target": 1500}}
slow = pytest.mark.slow
CONFIGS = [
    pytest.param(SMALL_TWO, id="standard"),
    pytest.param(EVERY_RULE, id="every rule", marks=slow),
    pytest.param(OFFERS, id="offers", marks=slow),
    *(pytest.param(random_mix(seed), id=f"mix {seed}", marks=slow) for seed in range(1, 4)),
    pytest.param(random_mix(4), id="mix 4", marks=pytest.mark.full_size),
]


def check_against_the_advice(env, table, games):
    """Compare each action's value with its move's. Gives whether each set of values was marked as exact."""
    marks = []
    for observation, info in decisions(env, games):
        game, values = env.game, info["action_values"]
        advice = advise_on_offer(table, game.state) if game.offer else advise(table, game.state, game.roll)
        expected = {(move.hold, move.then): move.win for move in advice.moves}
        assert {choice: values[action] for action, choice in env.choices.items()} == pytest.approx(expected, abs=1e-8)
        assert np.array_equal(np.isnan(values), observation["action_mask"] == 0)
        assert advice.exact or not info["exact"]
        marks.append(info["exact"])
    return marks


@pytest.mark.parametrize("config", CONFIGS)
def test_the_action_values_are_the_advices(config, solved):
    table = solved(**config)
    env = farkle.env(str(table.location), table.layout.players, regrets=True)
    assert all(check_against_the_advice(env, warm(table), games=6))


def test_a_larger_game_has_estimates_which_are_marked(solved):
    table = solved(**SMALL_TWO)
    marks = check_against_the_advice(farkle.env(str(table.location), 3, regrets=True), warm(table), games=2)
    assert not marks[0]
    assert any(marks)  # in the final round


def test_the_best_action_has_no_regret_and_its_value_is_the_chance_of_the_reward(solved):
    env, chances = farkle.gym_env(str(solved(**SMALL_TWO).location), regrets=True), []

    def best(info):
        chances.append(np.nanmax(info["action_values"]))
        return np.nanargmax(info["action_values"])

    by_game = []
    for seed in range(400):
        chances.clear()
        reward, regret = episode(env, best, seed)
        assert regret == 0
        by_game.append(reward - chances[0])
    assert abs(np.mean(by_game)) < 4 * standard_error(by_game)


def standard_error(values):
    return np.std(values, ddof=1) / np.sqrt(len(values))


def playing_as(name, env):
    """Make a policy that takes a strategy's move."""
    strategy = recipes([name], env.game.rules, 2, None)[0].make()

    def action_of_the_move(info=None):
        if len(env.choices) == 1:
            return min(env.choices)
        move = decide(strategy, env.game, None)
        if not isinstance(move, Decision):
            return 64 if move.take_offer else 0
        (action,) = (action for action, (hold, then) in env.choices.items() if (hold.faces, then) == move)
        return action

    return action_of_the_move


@pytest.mark.parametrize("config", [CONFIGS[0], CONFIGS[2]])
def test_a_sloppy_policys_regrets_add_up_to_its_exact_loss(config, solved):
    place = str(solved(**config).location)
    env = farkle.gym_env(place, regrets=True)
    policy = playing_as("threshold:1000", env)
    regrets = [episode(env, policy, seed)[1] for seed in range(1000)]
    loss = 0.5 - farkle.open_table(place).compare("threshold:1000").win
    assert abs(np.mean(regrets) - loss) < 4 * standard_error(regrets) < loss / 4


def test_each_agent_is_told_each_of_its_regrets_once(solved):
    env, rng = farkle.env(str(solved(**SMALL_TWO).location), regrets=True), Random(0)
    given_up, told = defaultdict(list), defaultdict(list)
    env.reset(seed=0)
    for agent in env.agent_iter():
        _, _, terminated, _, info = env.last()
        told[agent].append(info["regret"])
        action = None if terminated else rng.choice(list(env.choices))
        env.step(action)
        if action is not None:
            given_up[agent].append(np.nanmax(info["action_values"]) - info["action_values"][action])
            assert env.infos[agent]["regret"] == given_up[agent][-1]
    assert told == {agent: [0, *regrets] for agent, regrets in given_up.items()}
    assert all(map(any, given_up.values()))


def test_an_illegal_action_gives_up_the_whole_chance(solved):
    env = farkle.gym_env(str(solved(**SMALL_TWO).location), regrets=True)
    _, before = env.reset(seed=0)
    after = env.step(0)[-1]
    assert after["regret"] == np.nanmax(before["action_values"]) > 0
    np.testing.assert_equal(after["action_values"], [0] + [np.nan] * 127)


@pytest.mark.parametrize("config", CONFIGS[:3])
@pytest.mark.parametrize("name", ["optimal", "threshold:3000"])
def test_an_opponent_that_keeps_its_plans_moves_as_its_strategy_does(name, config, solved):
    table, rng = warm(solved(**config)), Random(0)
    rules = table.layout.rules
    (recipe,) = recipes([name], rules, 2, lambda players: table)
    opponent, strategy = opponent_for(recipe), recipe.make()
    game = opening = Game.start(rules, opening_seats(rules, 2))
    for _ in range(1500):
        if game.winners:
            game = opening
        elif game.roll or game.offer:
            move = opponent.move(game, None)
            assert move == decide(strategy, game, None)
            game = game.after(move)
        else:
            game = game.after(Roll(game.dice_set.throw(game.hand, rng)))


@slow
def test_the_benchmark_times_every_run():
    runs = json.loads(commands.farkle("measure", "env", "--set", "target=2000", "--steps", 1000, "--json").out)["runs"]
    assert len({(run["environment"], run["policy"], run["regrets"]) for run in runs}) == 8
    assert all(run["steps_per_second"] > 0 for run in runs)
