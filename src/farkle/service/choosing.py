"""Choose the best set from the dice that a player owns: screen the sets cheaply, and solve the finalists."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import islice
from math import atanh, tanh
from operator import or_
from typing import Literal, NamedTuple

from farkle.analysis.candidates import Candidate, OwnedDice
from farkle.analysis.screening import Group, Reference, screen, turns_for_points
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Die, Rules, can_end, ending_of, opening_seats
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

    @property
    def written(self) -> str:
        """The set as it is typed, such as odd:2,pie."""
        return written_dice(self.dice)


class Choosing(NamedTuple):
    sets: list[Rated]  # best first
    possible: int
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
    def __init__(
        self, rules: Rules, owned: Sequence[Die], against: Sequence[Die], going: Going, watcher: Watcher
    ) -> None:
        self._rules, self._against, self._going = rules, against, going
        self._owned, self._watcher = OwnedDice(owned, rules.dice), watcher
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
        return can_end(self._rules.model_copy(update={"dice_sets": (dice,)}))

    def _table(self, rules: Rules) -> StoredTable:
        return Lookup(checked_config({"rules": rules}, "the match"), _OnlyProgress(self._watcher)).table()

    def solve(self, candidate: Candidate) -> None:
        dice = self._owned.dice_of(candidate)
        if not self._can_win(dice):
            self.solved[candidate] = Rated(dice, 0.0, 0.0, 0.0, exact=True)
            return
        self._watcher.say(f"Solving {written_dice(dice)}.")
        rules = self.rules_with(dice)
        table, start = self._table(rules), opening_seats(rules, 2)
        reference = partial(Reference, table, 0, {"first": [0], "second": [1], None: [0, 1]}[self._going])
        exact = not table.shortfall
        if ending_of(rules).equal_turns:  # the first set's player always begins, so going second is another game
            swapped = self._table(rules.with_seats_swapped())
            second, exact = swapped.position(start)[1], exact and not swapped.shortfall
            reference = partial(Reference, *((swapped, 1) if self._going == "second" else (table, 0)), [0])
        else:
            second = table.position(start, rules.movers(2) - 1)[1]
        first = table.position(start)[0]
        win = {"first": first, "second": second, None: (first + second) / 2}[self._going]
        self.solved[candidate] = Rated(dice, float(win), float(first), float(second), exact)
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
        calls = [(self._rules, sample, sets[first : first + size]) for first in range(0, len(sets), size)]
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

    def estimates(self, runner: Runner, shortlist: list[Candidate]) -> dict[Candidate, float]:
        """Estimate the chance of each set that is not solved, from the best that is."""
        wanted = [each for each in shortlist if each not in self.solved]
        scores = self.scores(runner, self.sample(_GROUPS_FOR_SHORTLIST), {*wanted, self.best})
        moved = partial(_moved_by, self.solved[self.best].win)
        return {each: moved(scores[each] - scores[self.best]) for each in wanted}

    def shortlist(self, runner: Runner, finalists: int) -> list[Candidate]:
        """Solve one likely set, screen the others on its game, and list the best of them."""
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
        # To learn whether a set can be solved takes its graph, so only the likeliest are asked about here.
        self.best_to_rate(scores, finalists + 1)
        scores = {each: score for each, score in scores.items() if owned.dice_of(each) not in self.left_out}
        return _best_of(scores, max(_SHORTLIST, 2 * finalists))

    def ranking(self, estimates: dict[Candidate, float], most: float = 1.0) -> list[Rated]:
        """Rank the solved sets and the likeliest of the others, whose chances are cut down to `most`."""
        likeliest = self.best_to_rate(estimates, _ESTIMATES_LISTED)
        guessed = [Rated(self._owned.dice_of(each), min(estimates[each], most)) for each in likeliest]
        return sorted([*self.solved.values(), *guessed], key=lambda rated: -rated.win)

    def solve_finalists(self, runner: Runner, finalists: int) -> dict[Candidate, float]:
        """Screen the sets and solve the likeliest. Returns estimates for some of the rest."""
        shortlist = self.shortlist(runner, finalists)
        estimates = self.estimates(runner, shortlist)
        self._watcher.say("An estimate, until the likeliest sets are solved:")
        for place, rated in enumerate(self.ranking(estimates), 1):
            self._watcher.say(f"  {place}. about {rated.win:.1%}  {rated.written}")
        while len(self.solved) <= finalists and (remaining := self.best_to_rate(estimates, 1)):
            (likeliest,), best = remaining, self.best
            if len(self.solved) >= finalists and estimates[likeliest] <= self.solved[best].win:
                break
            self.solve(likeliest)
            del estimates[likeliest]
            if self.best != best:
                estimates = self.estimates(runner, shortlist)
        return estimates

    def run(self, finalists: int) -> Choosing:
        owned, estimates = self._owned, dict[Candidate, float]()
        if obstacle := self.obstacle(owned.dice_of(owned.all_ordinary)):
            problem = f"no match against {written_dice(self._against)} can be solved under these rules"
            raise FarkleError(f"{problem}, even with ordinary dice: {obstacle}", field="against")
        if owned.count <= finalists:
            for candidate in filter(self.can_rate, owned.every()):
                self.solve(candidate)
        else:
            with running_on(within_this_process(watched=False), _OnlyProgress(self._watcher)) as runner:
                estimates = self.solve_finalists(runner, finalists)
        sets = self.ranking(estimates, self.solved[self.best].win)
        screened = len(self.screened | self.solved.keys())
        return Choosing(sets, owned.count, screened, len(self.solved), self.left_out, self._going)


def _best_of(scores: dict[Candidate, float], count: int) -> list[Candidate]:
    return sorted(scores, key=lambda candidate: -scores[candidate])[:count]


def named_dice(texts: Sequence[str], field: str) -> list[Die]:
    """Read dice as they are typed. `field` names them in a message."""
    try:
        return read_dice(",".join(texts))
    except ValueError as error:
        raise FarkleError(f"`{field}` takes dice: {error}", field=field) from None


def choose(
    rules: Rules, owned: Sequence[Die], against: Sequence[Die], going: Going, finalists: int, watcher: Watcher
) -> Choosing:
    """Find the best sets. `finalists` of them are solved, and one more if it still looks better than those."""
    if rules.dice_sets:
        raise FarkleError(
            "choose is given the dice that you own and the opponent's, so leave dice_sets out of the rules"
        )
    for field, dice, most in (("own", owned, MOST_OWNED), ("against", against, rules.dice)):
        if not 0 < len(dice) <= most:
            raise FarkleError(f"`{field}` takes 1 to {most} dice, like odd:2,pie, not {len(dice)}", field=field)
    with closing(watcher):
        return _Search(rules, owned, against, going, watcher).run(finalists)
