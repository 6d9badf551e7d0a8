"""Choose the best set from the dice that a player owns: screen the sets cheaply, and solve the finalists.

Each badge that the player owns has a search of its own, since it changes which dice are best. They share the finalists.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import islice
from math import atanh, tanh
from operator import or_
from typing import Literal, NamedTuple

from farkle.advice.caveats import why_not_exact
from farkle.analysis.candidates import Candidate, OwnedDice
from farkle.analysis.screening import Group, Reference, jokers_in, screen, turns_for_points
from farkle.game.checks import require_usual_ending
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import NO_BADGE, Die, Rules, can_end, ending_of, opening_seats
from farkle.kernels.game.badges import badge_named
from farkle.pipeline.config import checked_config
from farkle.pipeline.dice_names import read_dice, written_dice
from farkle.pipeline.graph import Runner
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.store import StoredTable
from farkle.service.clusters import running_on, within_this_process
from farkle.service.lookup import Lookup

MOST_OWNED = 500
MOST_SCREENED = 10_000
"""With more sets than this, only those near the best so far are screened."""

_SHORTLIST = 40
_GROUPS_FOR_SHORTLIST = 12  # of sampled turns; every other set is screened on one group
_MOST_TRIED = 400  # of the best sets, in looking for those that can be solved
_SETS_A_TASK = 128
_ESTIMATES_LISTED = 3

Going = Literal["first", "second"] | None
"""Whether the owner of the dice begins the game; None if each player begins equally often."""


class Rated(NamedTuple):
    dice: tuple[Die, ...]
    win: float  # for the start that was asked about, or else the mean of both
    win_first: float | None = None  # these two only where it was solved
    win_second: float | None = None
    exact: bool = False  # it was solved, and its table does not fall short of being exact
    badge: str = NO_BADGE  # that is played with the set

    @property
    def written(self) -> str:
        """The set as it is typed, such as odd:2,pie."""
        return written_dice(self.dice)

    @property
    def title(self) -> str:
        return self.written if self.badge == NO_BADGE else f"{self.written} with {self.badge}"


class Choosing(NamedTuple):
    sets: list[Rated]  # best first
    possible: int  # in these three counts, a set counts once for each badge
    screened: int
    solved: int
    left_out: dict[tuple[Die, ...], str]  # why each cannot be solved; only those that were wanted, likeliest first
    going: Going

    @property
    def exhaustive(self) -> bool:
        """Whether every set was screened."""
        return self.screened == self.possible

    @property
    def all_solved(self) -> bool:
        return self.solved == self.possible


class _OnlyProgress(Watcher):
    """Passes progress and warnings on, but not the remarks of each small run."""

    def __init__(self, other: Watcher) -> None:
        self._other = other

    def warn(self, message: str) -> None:
        self._other.warn(message)

    def advance(self, progress: Progress) -> None:
        self._other.advance(progress)

    def close(self) -> None:
        self._other.close()


def _moved_by(chance: float, change: float) -> float:
    """Move a chance by a first-order change. It is done on the scale of log odds, which cannot pass 0 or 1."""
    centred = min(max(2 * chance - 1, -1 + 1e-12), 1 - 1e-12)
    return (1 + tanh(atanh(centred) + 2 * change / (1 - centred**2))) / 2


class _Search:
    """Looks for the best set to play with the first badge of some rules."""

    def __init__(self, rules: Rules, owned: OwnedDice, against: Sequence[Die], going: Going, watcher: Watcher) -> None:
        self._rules, self._against, self._going = rules, against, going
        self._owned, self._watcher = owned, watcher
        self._own_rules, self._rated = rules.for_seat(0), partial(Rated, badge=rules.badge_names[0])
        self._shortlist: list[Candidate] = []
        self._estimates: dict[Candidate, float] = {}  # for the sets of the shortlist that are not solved
        self.solved: dict[Candidate, Rated] = {}
        self.screened = set[Candidate]()
        self.left_out: dict[tuple[Die, ...], str] = {}
        self._references: dict[Candidate, Callable[[], Reference]] = {}  # of the solved sets that can win

    def rules_with(self, dice: Sequence[Die]) -> Rules:
        rules = self._rules.model_dump() | {"dice_sets": [list(dice), list(self._against)]}
        return checked_config({"rules": rules}, "the match").rules

    def obstacle(self, dice: Sequence[Die]) -> str | None:
        """Say why a match with this set cannot be solved, if it cannot."""
        try:
            layout_for(checked_config({"rules": self.rules_with(dice)}, "the match"))
        except FarkleError as error:
            return re.sub(r"^.*rules\.dice_sets: ", "", str(error))  # the user gave no such key
        return None

    def can_rate(self, candidate: Candidate) -> bool:
        """Say whether `solve` will take a set. If not, note it as left out."""
        dice = self._owned.dice_of(candidate)
        if self._can_win(dice) and (obstacle := self.obstacle(dice)):
            self.left_out[dice] = obstacle
        return dice not in self.left_out

    def best_to_rate(self, scores: dict[Candidate, float], count: int) -> list[Candidate]:
        return list(islice(filter(self.can_rate, _best_of(scores, _MOST_TRIED + count)), count))

    def _can_win(self, dice: tuple[Die, ...]) -> bool:
        return can_end(self._own_rules.model_copy(update={"dice_sets": (dice,)}))

    def _table(self, rules: Rules) -> StoredTable:
        return Lookup(checked_config({"rules": rules}, "the match"), _OnlyProgress(self._watcher)).table()

    def solve(self, candidate: Candidate) -> None:
        dice = self._owned.dice_of(candidate)
        if not self._can_win(dice):
            self.solved[candidate] = self._rated(dice, 0.0, 0.0, 0.0, exact=True)
            return
        self._watcher.say(f"Solving {self._rated(dice, 0.0).title}.")
        rules = self.rules_with(dice)
        table, start = self._table(rules), opening_seats(rules, 2)
        reference = partial(Reference, table, 0, {"first": [0], "second": [1], None: [0, 1]}[self._going])
        exact = not why_not_exact(table)
        if ending_of(rules).equal_turns:  # the first set's player always begins, so going second is another game
            swapped = self._table(rules.with_seats_swapped())
            second, exact = swapped.position(start)[1], exact and not swapped.shortfall
            reference = partial(Reference, *((swapped, 1) if self._going == "second" else (table, 0)), [0])
        else:
            second = table.position(start[::-1], rules.movers(2) - 1)[1]
        first = table.position(start)[0]
        win = {"first": first, "second": second, None: (first + second) / 2}[self._going]
        self.solved[candidate] = self._rated(dice, float(win), float(first), float(second), exact)
        self._references[candidate] = cache(reference)

    @property
    def best(self) -> Candidate:
        return max(self._references, key=lambda candidate: self.solved[candidate].win)

    def sample(self, groups: int) -> list[Group]:
        """Draw so many groups of turns from the game of the best set that is solved."""
        return self._references[self.best]().sample(groups)

    def scores(self, runner: Runner, sample: list[Group], candidates: Iterable[Candidate]) -> dict[Candidate, float]:
        by_dice = {self._owned.dice_of(candidate): candidate for candidate in sorted(candidates)}
        sets, size = list(by_dice), max(_SETS_A_TASK // len(sample), 1)
        calls = [(self._own_rules, sample, sets[first : first + size]) for first in range(0, len(sets), size)]
        found = runner.map_reduce("screen", screen, calls, or_) if calls else {}
        self.screened |= set(by_dice.values())
        return {candidate: found[dice] for dice, candidate in by_dice.items()}

    def climb(self, runner: Runner, sample: list[Group], start: Candidate, breadth: int) -> dict[Candidate, float]:
        """Change one die at a time, until every neighbour of so many of the best sets has been scored."""
        scores, wanted = dict[Candidate, float](), self._owned.neighbours(start)
        while wanted:
            scores |= self.scores(runner, sample, wanted)
            wanted = set().union(*map(self._owned.neighbours, _best_of(scores, breadth))) - scores.keys()
        return scores

    def estimate(self, runner: Runner) -> None:
        """Estimate the chance of each set of the shortlist that is not solved, from the best that is."""
        wanted = [each for each in self._shortlist if each not in self.solved]
        scores = self.scores(runner, self.sample(_GROUPS_FOR_SHORTLIST), {*wanted, self.best})
        moved = partial(_moved_by, self.solved[self.best].win)
        self._estimates = {each: moved(scores[each] - scores[self.best]) for each in wanted}

    def with_best_jokers(self, scores: dict[Candidate, float]) -> dict[Candidate, float]:
        """Solve the likeliest set for each number of joker dice, and keep the sets that have the best number."""
        by_jokers = defaultdict[int, dict[Candidate, float]](dict)
        for each, score in scores.items():
            by_jokers[jokers_in(self._owned.dice_of(each))][each] = score
        for alike in by_jokers.values():
            for likeliest in set(self.best_to_rate(alike, 1)) - self.solved.keys():
                self.solve(likeliest)
        return by_jokers[jokers_in(self._owned.dice_of(self.best))]

    def make_shortlist(self, runner: Runner, finalists: int) -> None:
        """Solve one likely set, screen the others on its game, and estimate the best of them."""
        owned = self._owned
        by_points = self.climb(runner, turns_for_points(self._rules), owned.all_ordinary, 1)
        self.solve((self.best_to_rate(by_points, 1) or [owned.all_ordinary])[0])
        self.screened = set()
        if owned.count <= MOST_SCREENED:
            self._watcher.say(f"Screening {owned.count:,} sets.")
            scores = self.scores(runner, self.sample(1), owned.every())
        else:
            self._watcher.say(f"Screening the likeliest of {owned.count:,} sets.")
            scores = self.climb(runner, self.sample(1), self.best, _SHORTLIST // 4)
        if self._own_rules.badge.only_joker_dice:  # the screen changes no die, so it misses what joker dice add
            scores = self.with_best_jokers(scores)
        # To learn whether a set can be solved takes its graph, so only the likeliest are asked about here.
        self.best_to_rate(scores, finalists + 1)
        scores = {each: score for each, score in scores.items() if owned.dice_of(each) not in self.left_out}
        self._shortlist = _best_of(scores, max(_SHORTLIST, 2 * finalists))
        self.estimate(runner)

    def guessed(self, count: int, most: float = 1.0) -> list[Rated]:
        """List the likeliest sets that are not solved, with their chances cut down to `most`."""
        likeliest = self.best_to_rate(self._estimates, count)
        return [self._rated(self._owned.dice_of(each), min(self._estimates[each], most)) for each in likeliest]

    def solve_likeliest(self, runner: Runner) -> None:
        (likeliest,), best = self.best_to_rate(self._estimates, 1), self.best
        self.solve(likeliest)
        del self._estimates[likeliest]
        if self.best != best:
            self.estimate(runner)


def _best_first(sets: Iterable[Rated]) -> list[Rated]:
    return sorted(sets, key=lambda rated: -rated.win)


def _solved(searches: list[_Search]) -> list[Rated]:
    return _best_first(rated for search in searches for rated in search.solved.values())


def _ranking(searches: list[_Search], most: float = 1.0) -> list[Rated]:
    """Rank the solved sets and the likeliest of the others, whose chances are cut down to `most`."""
    guessed = _best_first(rated for search in searches for rated in search.guessed(_ESTIMATES_LISTED, most))
    return _best_first([*_solved(searches), *guessed[:_ESTIMATES_LISTED]])


def _solve_finalists(searches: list[_Search], runner: Runner, finalists: int, watcher: Watcher) -> None:
    """Screen the sets for each badge, and solve the likeliest of them all."""
    for search in searches:
        search.make_shortlist(runner, finalists)
    watcher.say("An estimate, until the likeliest sets are solved:")
    for place, rated in enumerate(_ranking(searches), 1):
        watcher.say(f"  {place}. about {rated.win:.1%}  {rated.title}")
    for finalist in range(2, finalists + 2):  # the sets that were solved for screening count as the first
        hopes = {search: rated.win for search in searches for rated in search.guessed(1)}
        if not hopes or (finalist > finalists and max(hopes.values()) <= _solved(searches)[0].win):
            break
        max(hopes, key=hopes.__getitem__).solve_likeliest(runner)


def _best_of(scores: dict[Candidate, float], count: int) -> list[Candidate]:
    return sorted(scores, key=lambda candidate: -scores[candidate])[:count]


def named_dice(texts: Sequence[str], field: str) -> list[Die]:
    """Read dice as they are typed. `field` names them in a message."""
    try:
        return read_dice(",".join(texts))
    except ValueError as error:
        raise FarkleError(f"`{field}` takes dice: {error}", field=field) from None


def named_matches(rules: Rules, own_badges: Sequence[str], against_badge: str) -> list[Rules]:
    """Read badges as they are typed, and give the rules of a match for each of the player's."""
    require_usual_ending(rules, "the best set of dice")
    if rules.dice_sets or rules.badges:
        key = "dice_sets" if rules.dice_sets else "badges"
        raise FarkleError(f"choose is given what you own and what the opponent has, so leave {key} out of the rules")

    def named(typed: str, field: str) -> str:
        try:
            return badge_named(typed)
        except ValueError as error:
            raise FarkleError(f"`{field}`: {error}", field=field) from None

    own = [named(typed, "own_badges") for typed in ",".join(own_badges).split(",") if typed.strip()]
    theirs = named(against_badge, "against_badge")
    pairs = [[badge, theirs] for badge in dict.fromkeys(own or [NO_BADGE])]
    return [checked_config({"rules": rules.model_dump() | {"badges": pair}}, "the match").rules for pair in pairs]


def choose(
    matches: list[Rules], owned: Sequence[Die], against: Sequence[Die], going: Going, finalists: int, watcher: Watcher
) -> Choosing:
    """Find the best sets for some `named_matches`.

    A likely set is solved for each badge, then `finalists` - 1 more, and another if it still looks better than those.
    """
    size = matches[0].dice
    for field, dice, most in (("own", owned, MOST_OWNED), ("against", against, size)):
        if not 0 < len(dice) <= most:
            raise FarkleError(f"`{field}` takes 1 to {most} dice, like odd:2,pie, not {len(dice)}", field=field)
    sets = OwnedDice(owned, size)
    searches, possible = [_Search(rules, sets, against, going, watcher) for rules in matches], sets.count * len(matches)
    with closing(watcher):
        for search in searches:
            if obstacle := search.obstacle(sets.dice_of(sets.all_ordinary)):
                problem = f"no match against {written_dice(against)} can be solved under these rules"
                raise FarkleError(f"{problem}, even with ordinary dice: {obstacle}", field="against")
        if possible < finalists + len(searches):
            for search in searches:
                for candidate in filter(search.can_rate, sets.every()):
                    search.solve(candidate)
        else:
            with running_on(within_this_process(watched=False), _OnlyProgress(watcher)) as runner:
                _solve_finalists(searches, runner, finalists, watcher)
        solved = _solved(searches)
        ranking = _ranking(searches, solved[0].win)
    screened = sum(len(search.screened | search.solved.keys()) for search in searches)
    left_out = {dice: why for search in searches for dice, why in search.left_out.items()}
    return Choosing(ranking, possible, screened, len(solved), left_out, going)
