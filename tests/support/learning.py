"""Games played through the learning environments."""

from random import Random


def decisions(env, games, seed=0):
    """Play a PettingZoo environment with random legal actions. Yields the observation and info before each."""
    rng = Random(seed)
    for game in range(games):
        env.reset(seed=seed + game)
        for _ in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            yield observation, info
            env.step(rng.choice(observation["action_mask"].nonzero()[0]))


def episode(env, policy, seed=None):
    """Play one game of a Gymnasium environment. `policy` takes the info. Gives the reward and the summed regrets."""
    _, info = env.reset(seed=seed)
    regret, is_over = 0, False
    while not is_over:
        _, reward, terminated, truncated, info = env.step(policy(info))
        regret, is_over = regret + info.get("regret", 0), terminated or truncated
    return reward, regret


def first_legal(info):
    return info["action_mask"].argmax()


def last_legal(info):
    """A bank, if one is allowed."""
    return info["action_mask"].nonzero()[0][-1]
