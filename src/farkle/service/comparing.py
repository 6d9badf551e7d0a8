"""Compare two strategies exactly, and find the best reply to one. Unlike the other studies, these need no cluster."""

import io
from collections.abc import Sequence
from contextlib import closing
from functools import cache

import numpy as np

import farkle
from farkle.advice.known_opponent import KnownOpponent, ReplyValues
from farkle.analysis.best_reply import reply_values
from farkle.analysis.compare import Comparison, compare_each, require_comparable, require_fit
from farkle.game.checks import require_usual_ending
from farkle.kernels.compile import codecache
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import ending_of, rerolls_are_estimated
from farkle.pipeline.planning.defaults import layout_for
from farkle.service.lookup import Lookup
from farkle.strategies.optimal import BestReply
from farkle.strategies.registry import Contender, own_strategies, recipes
from farkle.strategies.strategy import Strategy


def _require_two(lookup: Lookup, what: str) -> None:
    if lookup.players != 2:
        raise FarkleError(f"{what} is for two players, not {lookup.players}; use `farkle simulate`")
    require_fit(lookup.rules)
    if rerolls_are_estimated(lookup.rules):
        problem = f"{what} cannot be had: with these mixed dice the badge has too many ways to roll dice again"
        raise FarkleError(f"{problem}; use `farkle simulate`", code="not-exact")


def _is_named(contender: Contender, name: str) -> bool:
    return isinstance(contender, str) and contender.strip().lower() == name


def _opponent_to_reply_to(lookup: Lookup, opponent: Contender) -> Strategy:
    _require_two(lookup, "the best reply to a strategy")
    if lookup.rules.most_uses:
        raise FarkleError("the best reply to a strategy is not worked out for badges that have uses")
    require_usual_ending(lookup.rules, "the best reply to a strategy")
    return recipes([opponent], lookup.rules, 2, lookup.table_for)[0].make()


def _known(lookup: Lookup, opponent: Strategy) -> KnownOpponent:
    """Prepare the best reply to an opponent. Each seat's is solved when it is first asked for."""
    lookup.require_exact()
    rules = lookup.rules
    may_keep = opponent.built_in and not rules.piggyback

    @cache
    def values_for(mover: int) -> ReplyValues:
        key = BestReply.name, codecache.source_digest(farkle), rules.model_dump_json(), opponent.identity, mover
        if may_keep and (kept := codecache.load(key)):
            return ReplyValues(np.load(io.BytesIO(kept)))
        with closing(lookup.watcher) as watcher:
            values = reply_values(rules, BestReply(known), opponent, mover, watcher)
        if may_keep:
            np.save(content := io.BytesIO(), values.lines)
            codecache.save(key, content.getvalue())
        return values

    known = KnownOpponent(layout_for(lookup.config), values_for)
    return known


def known_opponent(lookup: Lookup, opponent: Contender) -> KnownOpponent:
    return _known(lookup, _opponent_to_reply_to(lookup, opponent))


def compared_with(lookup: Lookup, firsts: Sequence[Contender], second: Contender) -> list[Comparison]:
    _require_two(lookup, "an exact comparison")
    require_comparable(lookup.rules, own_strategies([*firsts, second], lookup.rules))
    with closing(lookup.watcher) as watcher:
        *ours, theirs = seats = recipes([*firsts, second], lookup.rules, 2, lookup.table_for)
        lookup.require_exact()
        made = {recipe: recipe.make() for recipe in dict.fromkeys(seats)}
        return compare_each(lookup.rules, [made[recipe] for recipe in ours], made[theirs], watcher)


def _compared_as_seated(lookup: Lookup, first: Contender, second: Contender) -> Comparison:
    first_replies = _is_named(first, BestReply.name)
    if not (first_replies or _is_named(second, BestReply.name)):
        return compared_with(lookup, [first], second)[0]
    with closing(lookup.watcher) as watcher:
        opponent = _opponent_to_reply_to(lookup, second if first_replies else first)
        reply = BestReply(_known(lookup, opponent))
        if first_replies:
            return compare_each(lookup.rules, [reply], opponent, watcher)[0]
        return compare_each(lookup.rules, [opponent], reply, watcher)[0]


def compared(lookup: Lookup, first: Contender, second: Contender) -> Comparison:
    """Compare two strategies. The first has the first set and the first badge, whoever begins."""
    found = _compared_as_seated(lookup, first, second)
    if lookup.rules.has_unlike_seats and ending_of(lookup.rules).equal_turns:  # the first set's player always begins
        swapped = _compared_as_seated(lookup.for_game(lookup.rules.with_seats_swapped(), 2), second, first)
        return found._replace(win_second=1 - swapped.win_first, turns_second=swapped.turns_first)
    return found
