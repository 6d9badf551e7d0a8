"""The environments keep to PettingZoo's and Gymnasium's interfaces, and play the engine's game."""

import copy
import pickle
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from support.games import SMALL_TWO, rules_of
from support.learning import decisions, episode, first_legal, last_legal
from support.marks import slow_or_full_size
from support.random_rules import random_mix

import farkle
from farkle.game.engine import Decision, Game, IllegalMoveError
from farkle.kernels.game import Memory, Offer, Seat, face_of, mark_of, put_back
from farkle.pipeline.config import PRESETS

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # the libraries' checks warn of lesser faults

ALWAYS_ONES = {"dice_sets": "1-0-0-0-0-0:6"}
UNUSUAL = {
    "remembers": {"extend_sets": True, "two_fives": True, "confirm": {"after": "triples", "points": 300}},
    "unlike dice": {"dice_sets": "odd:2,devils-head,lucky/even:3", "wild_jokers": True, "last_die_tries": 3},
    "offers of mixed dice": {"dice_sets": "odd:2,lucky", "piggyback": True, "two_fives": True},
    "equal turns": {"ending": "equal-turns", "penalty": {"farkles": 2, "points": 500, "floor": -500}},
    "secure straight": {"secure_straight": True, "scoring.straight": 1000, "must_catch_up": True},
}


def conforms(rules, opponent, **options):
    api_test(farkle.env(rules, **options), num_cycles=200)
    seed_test(partial(farkle.env, rules, **options), num_cycles=100)
    check_env(farkle.gym_env(rules, opponent, **options))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_passes_the_libraries_checks(preset):
    conforms(preset, "threshold:350")


@pytest.mark.parametrize("changes", UNUSUAL.values(), ids=UNUSUAL)
def test_unusual_rules_pass_the_libraries_checks(changes):
    api_test(farkle.env("standard", set=changes), num_cycles=200)
    seed_test(partial(farkle.env, "standard", set=changes), num_cycles=100)


@pytest.mark.parametrize("players", [3, 8])
def test_larger_games_pass_the_libraries_checks(players):
    api_test(farkle.env("standard", players, set={"target": 2000}), num_cycles=200)
    seed_test(partial(farkle.env, "standard", players), num_cycles=20)
    check_env(farkle.gym_env("standard", ["threshold:300"] * (players - 1)))


def test_the_checks_pass_against_perfect_play(solved):
    place = str(solved(**SMALL_TWO).location)
    check_env(farkle.gym_env(place))
    api_test(farkle.env(place, regrets=True), num_cycles=200)


@pytest.mark.parametrize("preset", slow_or_full_size(PRESETS, longest=["zilch"]))
def test_every_full_preset_passes_the_checks_against_perfect_play(preset):
    conforms(preset, "optimal")
    api_test(farkle.env(preset, regrets=True), num_cycles=500)
    env = farkle.gym_env(preset, regrets=True)
    assert [episode(env, lambda info: np.nanargmax(info["action_values"]), seed)[1] for seed in range(20)] == [0] * 20


def read_observation(numbers, rules, seat):
    """Rebuild a game from what one seat observes, by the table in the manual. Also gives each slot's mark."""
    in_play, faces, held_set = numbers[:6], numbers[6:48].reshape(6, 7), numbers[48:54]
    owed, turn, offered = (round(1000 * float(number)) for number in numbers[54:57])
    by_seat = numbers[57:].reshape(-1, 5).astype(float)
    by_seat = np.roll(by_seat, -by_seat[:, 4].argmax(), axis=0)
    assert numbers[57:62].tolist() == by_seat[seat].tolist()
    seats = [Seat(round(s * rules.target), round(f * rules.farkle_counts), bool(on)) for s, on, f, _, _ in by_seat]
    mover = int(by_seat[:, 3].argmax())
    dice_set = rules.for_seat(mover).dice_set
    kinds = sorted(dice_set.kind_by_place)
    hand = dice_set.hand_of(kinds[slot] for slot in in_play.nonzero()[0])
    marks = {int(slot): mark_of(kinds[slot], int(face) + 1) for slot, face in np.argwhere(faces)}
    memory = Memory(tuple(face for face, count in enumerate(held_set, 1) for _ in range(int(count))), owed)
    offer, hand = (Offer(offered, hand), dice_set.full) if offered else (None, hand)
    roll = tuple(marks.values())
    return Game(rules, tuple(seats), hand, mover, turn=turn, roll=roll, offer=offer, memory=memory), marks


def moves_by_the_manual(game, marks, actions):
    """Try every action on the engine, and give where each legal one leads."""
    found = {}
    for action in range(actions):
        slots = [slot for slot in range(6) if action >> slot & 1]
        if not set(slots) <= set(marks):
            continue
        if any(marks.get(slot - 1) == marks[slot] and slot - 1 not in slots for slot in slots):
            continue  # of dice that are alike, the first are kept
        keep = [marks[slot] for slot in slots]
        if action & 128:
            fives = [mark for slot, mark in marks.items() if face_of(mark) == 5 and slot not in slots]
            keep += [put_back(fives[0])] if fives else [0]
        decision = Decision(tuple(sorted(keep)), "bank" if action & 64 else "roll")
        try:
            game.after(decision)
        except IllegalMoveError:
            continue
        found[action] = decision
    return found


GAMES = {
    **{name: ({"preset": "standard", "target": 3000}, changes, 2) for name, changes in UNUSUAL.items()},
    "five seats": ({"preset": "zilch", "target": 1500, "ending": "equal-turns"}, None, 5),
    "exact target": ({"preset": "french-5000", "target": 1500}, None, 3),
    **{f"mix {seed}": (random_mix(seed)["rules"], None, 2 + seed % 2) for seed in range(4)},
}


@pytest.mark.parametrize(("rules", "changes", "players"), GAMES.values(), ids=GAMES)
def test_the_observation_holds_the_whole_state_and_the_mask_every_legal_move(rules, changes, players):
    env, seen = farkle.env(rules, players, set=changes), 0
    for observation, _ in decisions(env, games=2):
        game, seen = env.game, seen + 1
        for seat, agent in enumerate(env.agents):
            own = env.observe(agent)
            assert own in env.observation_space(agent)
            assert own["action_mask"].any() == (seat == game.mover)
            read, marks = read_observation(own["observation"], game.rules, seat)
            assert (read.state, read.roll, read.mover) == (game.state, game.roll, game.mover)
        legal = observation["action_mask"].nonzero()[0].tolist()
        if game.offer:
            assert legal == [0, 64]
        elif seen < 25:
            expected = moves_by_the_manual(read, marks, len(observation["action_mask"]))
            assert legal == list(expected)
            assert {action: (hold.faces, then) for action, (hold, then) in env.choices.items()} == expected
    assert seen


def test_an_offer_is_taken_by_64_and_left_by_0():
    env = farkle.env("high-stakes")
    next(step for step in decisions(env, games=1) if env.game.offer)
    taking, leaving = copy.deepcopy(env), copy.deepcopy(env)
    for copied in (taking, leaving):
        copied._episode._rolls_left = 0  # so that the game stops before the roll
    taking.step(64)
    leaving.step(0)
    assert (taking.game.turn, taking.game.hand) == env.game.offer
    assert (leaving.game.turn, leaving.game.hand) == (0, 6)


def final_reports(env):
    """Retire the agents of a game that is over. Gives the reward, the two flags and the info, by seat."""
    reports = {}
    for agent in env.agent_iter():
        reports[agent] = env.last()[1:]
        env.step(None)
    return [reports[agent] for agent in env.possible_agents]


def test_the_only_reward_is_the_share_of_the_win():
    env, results = farkle.env("standard", 3, set={"target": 500, "score_cap": 500}), set()
    for seed in range(20):
        env.reset(seed=seed)
        while not env.game.winners:
            assert set(env.rewards.values()) == {0}
            env.step(max(env.choices))
        assert [report[:3] for report in final_reports(env)] == [(share, True, False) for share in env.game.result]
        results.update(env.game.result)
    assert results == {0, 1 / 3, 1 / 2, 1}


def test_an_illegal_action_loses_the_game():
    env = farkle.env("standard", 3)
    env.reset(seed=0)
    assert env.agent_selection == "player_0"
    env.step(0)
    assert "player_0 took an illegal action" in env.render()
    legal, illegal = {"illegal_action": False}, {"illegal_action": True}
    assert final_reports(env) == [(0, True, False, illegal), (0.5, True, False, legal), (0.5, True, False, legal)]
    single = farkle.gym_env("standard", "threshold:300")
    single.reset(seed=0)
    _, reward, terminated, truncated, info = single.step(0)
    assert (reward, terminated, truncated, info["illegal_action"]) == (0, True, False, True)


@pytest.mark.parametrize("action", [-1, 128, 1.5, None, "roll", [1, 2]])
def test_what_is_no_action_is_refused_and_the_game_goes_on(action):
    for env in (farkle.env(), farkle.gym_env(opponent="threshold:300")):
        env.reset(seed=0)
        before = env.game
        with pytest.raises(farkle.FarkleError, match="`action` is a whole number from 0 to 127"):
            env.step(action)
        assert env.game is before
        env.step(np.array(min(env.choices)))  # as a neural policy gives it
        assert env.game != before


def test_a_step_needs_a_game():
    single = farkle.gym_env(opponent="threshold:300")
    for env in (farkle.env(), single):
        with pytest.raises(farkle.FarkleError, match="call `reset` first"):
            env.step(1)
    for too_early in (farkle.env().last, farkle.env().agent_iter):
        with pytest.raises(farkle.FarkleError, match="call `reset` first"):
            too_early()
    episode(single, last_legal)
    with pytest.raises(farkle.FarkleError, match="call `reset` first"):
        single.step(1)


@pytest.mark.parametrize("changes", [None, ALWAYS_ONES], ids=["nobody banks", "one endless turn"])
def test_a_game_that_never_ends_is_cut_short(changes):
    env, steps = farkle.env("minimal", set=changes, max_rolls=300), 0
    env.reset(seed=0)
    while env.choices:
        env.step(min(env.choices))
        steps += 1
    assert 100 < steps <= 300
    assert [report[:3] for report in final_reports(env)] == [(0, False, True)] * 2


def never_banks(situation):
    return situation.totals, False


def test_an_opponent_who_never_banks_cannot_hold_a_step_up():
    env = farkle.gym_env("standard", never_banks, set=ALWAYS_ONES, seat=2, max_rolls=50)
    _, info = env.reset(seed=0)
    assert env.step(first_legal(info))[1:4] == (0, False, True)


def test_a_game_that_is_lost_before_the_first_decision_is_reported():
    env = farkle.gym_env("minimal", "threshold:0", set={**ALWAYS_ONES, "target": 500}, seat=2)
    _, info = env.reset(seed=0)
    assert info["action_mask"].nonzero()[0].tolist() == env.action_masks().nonzero()[0].tolist() == [0]
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["illegal_action"], info["action_mask"].any()) == (0, True, False, False)


def test_the_agents_seat_is_drawn_unless_it_is_given():
    def seats(**options):
        env = farkle.gym_env("standard", ["threshold:300", "threshold:500"], **options)
        return {env.reset(seed=seed) and env.game.mover for seed in range(20)}

    assert (seats(), seats(seat=1), seats(seat=3)) == ({0, 1, 2}, {0}, {2})


def test_a_seed_fixes_that_game_and_the_later_ones():
    def games(seed):
        env = farkle.gym_env("kcd", "threshold:300")
        return [episode(env, last_legal, given) and env.game for given in (seed, None, None)]

    assert games(1) == games(1)
    assert len({*games(1), *games(2)}) == 6


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_goes_on_as_the_original_does(copied, solved):
    env = farkle.gym_env(str(solved(**SMALL_TWO).location), regrets=True)
    _, info = env.reset(seed=3)
    twin = copied(env)
    while env.choices:
        ours, theirs = env.step(last_legal(info)), twin.step(last_legal(info))
        np.testing.assert_equal(ours, theirs)
        info = ours[-1]
    assert twin.game.winners


def test_gymnasium_makes_a_vector_of_them(solved):
    envs = gymnasium.make_vec(farkle.gym_env(str(solved(**SMALL_TWO).location), regrets=True).spec, 3)
    _, infos = envs.reset(seed=0)
    ends = 0
    for _ in range(50):
        _, _, terminated, _, infos = envs.step(np.nanargmax(infos["action_values"], axis=1))
        assert not infos["regret"].any()
        ends += terminated.sum()
    assert ends > 3


@pytest.mark.parametrize(
    "imports", ["import gymnasium", "import farkle; assert 'gymnasium' not in sys.modules; import gymnasium"]
)
def test_gymnasium_makes_one_by_its_id_whichever_is_imported_first(imports):
    made = "gymnasium.make('farkle:Farkle-v0', rules='kcd', opponent='threshold:300', render_mode='ansi')"
    program = f"import sys; {imports}; print({made}.game.rules.target)"
    assert subprocess.check_output([sys.executable, "-W", "error::UserWarning", "-c", program]).strip() == b"4000"


def test_the_action_space_samples_from_the_mask():
    env = farkle.gym_env("standard", "threshold:300")
    env.reset(seed=0)
    env.action_space.seed(0)
    assert {env.action_space.sample(env.action_masks()) for _ in range(200)} == set(env.choices)


def test_rescaled_points_can_be_told_apart():
    env = gymnasium.wrappers.RescaleObservation(
        farkle.gym_env("standard", "threshold:300"), np.float32(-1), np.float32(1)
    )
    observation, _ = env.reset(seed=0, options={"scores": [4200, 7000], "turn": 350, "roll": "11523"})
    # Under `standard` the bound is 28,000 points.
    np.testing.assert_allclose(observation[[55, 57, 62]], [-0.975, -0.7, -0.5], atol=1e-6)


def test_points_past_the_bound_are_observed_as_the_bound():
    env = farkle.gym_env("standard", "threshold:300")
    observation, _ = env.reset(seed=0, options={"scores": [4200, 50_000], "turn": 40_000, "roll": "11523"})
    assert observation in env.observation_space
    np.testing.assert_allclose(observation[[55, 62]], [28, 2.8])


def test_the_text_lists_the_legal_actions():
    env = farkle.gym_env(
        "minimal", "threshold:300", set={"dice_sets": "1-0-0-0-0-0,0-1-0-0-0-0:2,0-0-1-0-0-0:2,0-0-0-1-0-0"}, seat=1
    )
    env.reset(seed=0)
    scores, roll, *actions = env.render().splitlines()
    assert scores == "agent 0 | threshold:300 0"
    assert roll.startswith("agent has 0 set aside and rolled 1 ")
    assert [line[:13] for line in actions] == ["   1: keep 1 ", "  65: keep 1 "]
    assert actions[1].endswith("and bank 100")


def test_rules_are_given_in_any_form(solved, tmp_path):
    (tmp_path / "house.yaml").write_text("preset: standard\ntarget: 2000\n")
    wanted = rules_of(SMALL_TWO["rules"])
    for rules in (wanted, SMALL_TWO, SMALL_TWO["rules"], tmp_path / "house.yaml", str(solved(**SMALL_TWO).location)):
        assert farkle.env(rules).game.rules == wanted
    loaded = farkle.env("kcd", set=UNUSUAL["unlike dice"]).game.rules
    assert farkle.env(loaded, set={"target": 500}).game.rules == loaded.model_copy(update={"target": 500})


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: farkle.env("stndard"), "stndard is not a file, a table, a preset"),
        (lambda: farkle.env(None), "`rules` takes a name"),
        (lambda: farkle.env(players=9), "2 to 8 players, or 1 under ending: rounds, not 9"),
        (lambda: farkle.env(players="two"), "`players` takes a whole number"),
        (lambda: farkle.env("kcd", 3, set={"dice_sets": "odd/even"}), "differ are for 2 players"),
        (lambda: farkle.env(regrets="no"), "`regrets` takes True or False"),
        (lambda: farkle.env(set="target=500"), "`set` takes a dict"),
        (lambda: farkle.env(max_rolls=0), "`max_rolls` takes a number from 1 up"),
        (lambda: farkle.env(render_mode="rgb_array"), '`render_mode` takes "ansi" or None'),
        (lambda: farkle.gym_env(opponent="optimul"), "'optimul' is no strategy"),
        (lambda: farkle.gym_env(opponent=3), "`opponent` takes a strategy's name"),
        (lambda: farkle.gym_env(opponent=[]), "otherwise a game needs two"),
        (lambda: farkle.gym_env(opponent=["optimal"] * 4), "choose the strategy estimate"),
        (lambda: farkle.gym_env(seat=0), "`seat` takes a number from 1 to 2"),
    ],
)
def test_bad_arguments_are_named(make, problem):
    with pytest.raises(farkle.FarkleError, match=problem):
        make()


@pytest.mark.parametrize("missing", ["gymnasium", "pettingzoo"])
def test_a_missing_extra_is_named(missing, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    for make in (farkle.env, farkle.gym_env):
        with pytest.raises(farkle.FarkleError, match=r"install farkle-solver\[learning\]$"):
            make()


def test_a_config_sets_the_number_of_agents_unless_it_is_given():
    assert [len(farkle.env("three-players", *given).possible_agents) for given in ((), (4,))] == [3, 4]


def test_nothing_is_rolled_before_the_first_reset():
    assert farkle.gym_env("kcd", "max-points").render().endswith("The game has not begun.")
