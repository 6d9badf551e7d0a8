"""Solve the cycles in which the players' best choices chase each other for ever.

One player's near-tie moves another across a near-tie of their own, which moves the first one back.
The equilibrium is then mixed: each tosses a coin between two ways to play the turn, weighted so
that the other is indifferent.

A *policy*, a way to play a turn, is named by the chance after a farkle for which it is best.
The search keeps a short list of them per turn, finds an equilibrium among those, asks the pass
whether anyone has a better one, and repeats.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import START
from farkle.kernels.turn import Chances, Mix, TurnValues
from farkle.kernels.turn.cycle import after_farkles, close_cycles

_SEARCHES = 40
_POLICIES_KEPT = 6  # per turn; the search over them grows as this to the power of the players
_NEWTON_STEPS = 8
_TOLERANCE = 1e-12  # regret as a share of the mover's chance


class Equilibrium(NamedTuple):
    chances: Chances  # [turn, player]
    mixes: dict[int, Mix]  # by turn
    regret: float
    settled: bool


class _Policy(NamedTuple):
    assumed: float
    outcome: Chances  # [seat + 1], mover first


def _own(outcomes: Chances, chances: Chances) -> Chances:
    """Each mover's chance from playing these outcomes once, with the rest of the cycle as it is."""
    return outcomes[..., 0] + outcomes[..., -1] * after_farkles(chances)[..., 0]


def _supports(policies: list[list[_Policy]], mixers: tuple[int, ...]) -> NDArray[np.int64]:
    """List every choice of one policy per turn, [support, turn]. A mixer also plays the policy after theirs."""
    counts = (len(listed) - (turn in mixers) for turn, listed in enumerate(policies))
    return np.array(list(product(*map(range, counts))), dtype=np.int64).reshape(-1, len(policies))


def _indifferent_weights(low: Chances, step: Chances, mixers: list[int], players: int) -> Chances:
    """Find the weights at which no mixer prefers either policy, by Newton's method on all supports at once."""

    def preference(weights: Chances) -> Chances:
        return _own(step, close_cycles(low + weights[..., None] * step, players))[..., mixers]

    weights = np.zeros(low.shape[:2])
    if not mixers:
        return weights
    weights[:, mixers] = 0.5
    # The preference is all but linear in each weight, so a wide difference gives a good slope.
    nudges = 0.25 * np.eye(low.shape[1])[mixers, None]  # [mixer, 1, turn]
    for _ in range(_NEWTON_STEPS):
        found = preference(np.concatenate([weights[None], weights + nudges, weights - nudges]))
        above, below = np.split(found[1:], 2)
        slopes = np.moveaxis(2 * (above - below), 0, -1)
        scale = np.abs(slopes).max(axis=-1, keepdims=True) + np.finfo(float).tiny ** 0.5
        change = np.linalg.pinv(slopes / scale) @ (found[0, ..., None] / scale)
        weights[:, mixers] = np.clip(weights[:, mixers] - change[..., 0], 0, 1)
    return weights


def _candidates(policies: list[list[_Policy]], players: int) -> Iterator[tuple[float, Chances, dict[int, Mix]]]:
    """Yield the least relative regret, with its chances and mixes, for each set of mixers, fewest first."""
    turns = range(len(policies))
    tables = [np.array([policy.outcome for policy in listed]) for listed in policies]
    for mixers in (subset for size in range(len(policies) + 1) for subset in combinations(turns, size)):
        supports = _supports(policies, mixers)
        if not len(supports):
            continue
        low = np.stack([tables[turn][supports[:, turn]] for turn in turns], axis=1)
        step = np.stack([tables[turn][supports[:, turn] + (turn in mixers)] for turn in turns], axis=1) - low
        weights = _indifferent_weights(low, step, list(mixers), players)
        chances = close_cycles(low + weights[..., None] * step, players)
        after = after_farkles(chances)[..., 0]
        best = np.stack([(t[:, 0] + t[:, -1] * after[:, [r]]).max(axis=1) for r, t in enumerate(tables)], 1)
        shortfall = _shortfall(best, chances[..., 0])
        row = int(shortfall.argmin())
        mixes = {}
        for turn in mixers:
            first, second = policies[turn][supports[row, turn] :][:2]
            mixes[turn] = Mix(first.assumed, second.assumed, float(weights[row, turn]))
        yield float(shortfall[row]), chances[row], mixes


def _shortfall(best: Chances, own: Chances) -> Chances:
    """The worst regret over the turns, as a share of the mover's best chance."""
    return np.asarray(((best - own) / np.maximum(best, np.finfo(float).tiny)).max(axis=-1))


def _equilibrium_among(policies: list[list[_Policy]], players: int) -> tuple[Chances, dict[int, Mix]]:
    tried = []
    for candidate in _candidates(policies, players):
        tried.append(candidate)
        if candidate[0] <= _TOLERANCE / 4:
            break
    _, chances, mixes = min(tried, key=lambda candidate: candidate[0])
    return chances, mixes


def _with_policy(policies: list[_Policy], new: _Policy) -> list[_Policy]:
    """Add a policy to a turn's list, and keep only its nearest neighbours, in order."""
    nearest = sorted(policies, key=lambda policy: abs(policy.assumed - new.assumed))[: _POLICIES_KEPT - 1]
    return sorted([new, *nearest], key=lambda policy: policy.assumed)


def _adding_up(turn: TurnValues) -> TurnValues:
    """Scale a turn's chances so that they add up to 1, as `close_cycles` takes them to.

    Stored in single precision they are off by about 1e-8, which would look like a regret that no mix can remove.
    """

    def scaled(chances: Chances) -> Chances:
        sums = chances.sum(axis=-1, keepdims=True)  # -inf where banking is forbidden
        return chances / np.where(sums > 0, sums, 1)

    return turn._replace(bank=scaled(turn.bank), lifted=scaled(turn.lifted))


def settle(turns: list[TurnValues]) -> Equilibrium:
    """Solve one cycle, given its distinct turns, whose chances after a farkle are only guesses.

    It always returns. If no equilibrium was found, `settled` is False and `regret` says by how much.
    """
    players, turns = len(turns[0].after_farkle), [_adding_up(turn) for turn in turns]

    def best_policies(assumed: Chances) -> list[_Policy]:
        return [
            _Policy(float(chance), turn.outcomes(1, chance)[0, START])
            for turn, chance in zip(turns, assumed, strict=True)
        ]

    policies = [[policy] for policy in best_policies(np.array([turn.after_farkle[0] for turn in turns]))]
    attempts = []
    for _ in range(_SEARCHES):
        chances, mixes = _equilibrium_among(policies, players)
        replies = best_policies(after_farkles(chances)[:, 0])
        best = _own(np.array([reply.outcome for reply in replies]), chances)
        by_player = np.array([np.roll(chances[turn % len(turns)], turn) for turn in range(players)])
        regret = max(float((best - chances[:, 0]).max()), 0.0)
        attempts.append(Equilibrium(by_player, mixes, regret, bool(_shortfall(best, chances[:, 0]) <= _TOLERANCE)))
        if attempts[-1].settled:
            return attempts[-1]
        has_news = False
        for listed, reply, chance in zip(policies, replies, best, strict=True):
            known = max(policy.outcome[0] + policy.outcome[-1] * reply.assumed for policy in listed)
            if chance - known > _TOLERANCE / 4 * chance:
                listed[:], has_news = _with_policy(listed, reply), True
        if not has_news:  # another search would find the same
            break
    return min(attempts, key=lambda attempt: attempt.regret)
