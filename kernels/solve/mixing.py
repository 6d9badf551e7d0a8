"""Cycles in which the players' best choices chase each other for ever.

One player's near-tie moves another across a near-tie of their own, which moves the first one back.
The equilibrium is then mixed: each tosses a coin between two ways to play the turn, weighted so
that the other is indifferent.

A way to play a turn is named by the chance after a farkle for which it is the best. The search
keeps a short list of them per turn, finds an equilibrium among those, asks the pass whether anyone
has a better one, and repeats.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import Chances, Mix, Turn

_SEARCHES = 40
_PLANS_KEPT = 6  # per turn; the search over them grows as this to the power of the players
_NEWTON_STEPS = 8
_TOLERANCE = 1e-12  # regret as a share of the mover's chance


class Equilibrium(NamedTuple):
    chances: Chances  # [turn, player]
    mixes: dict[int, Mix]  # by turn
    regret: float
    settled: bool


class _Plan(NamedTuple):
    assumed: float
    outcome: Chances  # [seat + 1], mover first


def _close_cycles(outcomes: Chances, players: int) -> Chances:
    """[..., distinct turn, seat + 1] -> [..., distinct turn, seat], both with each turn's mover first."""
    chances = np.zeros_like(outcomes[..., :-1])
    for _ in range(players):
        chances = outcomes[..., :-1] + outcomes[..., -1:] * _after_farkle(chances)
    someone_banks = 1 - outcomes[..., -1].prod(axis=-1)[..., None, None] ** (players // outcomes.shape[-2])
    closed = np.full_like(chances, 1 / players)
    np.divide(chances, someone_banks, out=closed, where=someone_banks != 0)
    return closed


def _after_farkle(chances: Chances) -> Chances:
    return np.roll(chances, (-1, 1), axis=(-2, -1))


def _own(outcomes: Chances, chances: Chances) -> Chances:
    """Each mover's chance from playing these outcomes once, with the rest of the cycle as it is."""
    return outcomes[..., 0] + outcomes[..., -1] * _after_farkle(chances)[..., 0]


def _supports(plans: list[list[_Plan]], mixers: tuple[int, ...]) -> NDArray[np.int64]:
    """[support, turn]: every choice of one plan per turn; a mixer also plays the next one."""
    counts = (len(listed) - (turn in mixers) for turn, listed in enumerate(plans))
    return np.array(list(product(*map(range, counts))), dtype=np.int64).reshape(-1, len(plans))


def _indifferent_weights(low: Chances, step: Chances, mixers: list[int], players: int) -> Chances:
    """Newton's method, on all supports at once, for the weights at which no mixer prefers either plan."""

    def preference(weights: Chances) -> Chances:
        return _own(step, _close_cycles(low + weights[..., None] * step, players))[:, mixers]

    weights = np.zeros(low.shape[:2])
    weights[:, mixers] = 0.5
    for _ in range(_NEWTON_STEPS if mixers else 0):
        # The preference is all but linear in each weight, so a wide difference gives a good slope.
        nudges = 0.25 * np.eye(low.shape[1])[mixers]
        slopes = np.stack([2 * (preference(weights + d) - preference(weights - d)) for d in nudges], axis=-1)
        scale = np.abs(slopes).max(axis=-1, keepdims=True) + np.finfo(float).tiny ** 0.5
        change = np.linalg.pinv(slopes / scale) @ (preference(weights)[..., None] / scale)
        weights[:, mixers] = np.clip(weights[:, mixers] - change[..., 0], 0, 1)
    return weights


def _candidates(plans: list[list[_Plan]], players: int) -> Iterator[tuple[float, Chances, dict[int, Mix]]]:
    """For each set of mixers, fewest first: the least relative regret, its chances and its mixes."""
    turns = range(len(plans))
    tables = [np.array([plan.outcome for plan in listed]) for listed in plans]
    for mixers in (subset for size in range(len(plans) + 1) for subset in combinations(turns, size)):
        supports = _supports(plans, mixers)
        if not len(supports):
            continue
        low = np.stack([tables[turn][supports[:, turn]] for turn in turns], axis=1)
        step = np.stack([tables[turn][supports[:, turn] + (turn in mixers)] for turn in turns], axis=1) - low
        weights = _indifferent_weights(low, step, list(mixers), players)
        chances = _close_cycles(low + weights[..., None] * step, players)
        after = _after_farkle(chances)[..., 0]
        best = np.stack([(t[:, 0] + t[:, -1] * after[:, [r]]).max(axis=1) for r, t in enumerate(tables)], 1)
        shortfall = _shortfall(best, chances[..., 0])
        row = int(shortfall.argmin())
        mixes = {}
        for turn in mixers:
            first, second = plans[turn][supports[row, turn] :][:2]
            mixes[turn] = Mix(first.assumed, second.assumed, float(weights[row, turn]))
        yield float(shortfall[row]), chances[row], mixes


def _shortfall(best: Chances, own: Chances) -> Chances:
    """The worst regret over the turns, as a share of the mover's best chance."""
    return np.asarray(((best - own) / np.maximum(best, np.finfo(float).tiny)).max(axis=-1))


def _equilibrium_among(plans: list[list[_Plan]], players: int) -> tuple[Chances, dict[int, Mix]]:
    tried = []
    for candidate in _candidates(plans, players):
        tried.append(candidate)
        if candidate[0] <= _TOLERANCE / 4:
            break
    _, chances, mixes = min(tried, key=lambda candidate: candidate[0])
    return chances, mixes


def _with_plan(plans: list[_Plan], new: _Plan) -> list[_Plan]:
    """The new plan and its nearest neighbours, in order."""
    nearest = sorted(plans, key=lambda plan: abs(plan.assumed - new.assumed))[: _PLANS_KEPT - 1]
    return sorted([new, *nearest], key=lambda plan: plan.assumed)


def settle(turns: list[Turn]) -> Equilibrium:
    """Solve one cycle, given its distinct turns, whose chances after a farkle are only guesses.

    It always returns. If no equilibrium was found, `settled` is False and `regret` says by how much.
    """
    players = len(turns[0].after_farkle)

    def best_plans(assumed: Chances) -> list[_Plan]:
        return [
            _Plan(float(chance), turn.outcomes(0, np.array([chance]))[0, DICE - 1])
            for turn, chance in zip(turns, assumed, strict=True)
        ]

    plans = [[plan] for plan in best_plans(np.array([turn.after_farkle[0] for turn in turns]))]
    attempts = []
    for _ in range(_SEARCHES):
        chances, mixes = _equilibrium_among(plans, players)
        replies = best_plans(_after_farkle(chances)[:, 0])
        best = _own(np.array([reply.outcome for reply in replies]), chances)
        by_player = np.array([np.roll(chances[turn % len(turns)], turn) for turn in range(players)])
        regret = max(float((best - chances[:, 0]).max()), 0.0)
        attempts.append(Equilibrium(by_player, mixes, regret, bool(_shortfall(best, chances[:, 0]) <= _TOLERANCE)))
        if attempts[-1].settled:
            return attempts[-1]
        for listed, reply, chance in zip(plans, replies, best, strict=True):
            known = max(plan.outcome[0] + plan.outcome[-1] * reply.assumed for plan in listed)
            if chance - known > _TOLERANCE / 4 * chance:
                listed[:] = _with_plan(listed, reply)
    return min(attempts, key=lambda attempt: attempt.regret)
