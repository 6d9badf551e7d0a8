"""Choose the best set from the dice that a player owns: screen the sets cheaply, and solve the finalists."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from math import atanh, tanh
from operator import or_
from typing import NamedTuple

from farkle.analysis.candidates import Candidate, OwnedDice
from farkle.analysis.screening import Reference, Turns, screen, turns_for_points
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Die, Rules, can_end, ending_of, opening_seats
from farkle.pipeline.config import checked_config
from farkle.pipeline.dice_names import written_dice
from farkle.pipeline.graph import Runner
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.store import StoredTable
from farkle.service.clusters import running_on, within_this_process
from farkle.service.lookup import Lookup

MOST_SCREENED = 10_000
"""With more sets than this, only those near the best so far are screened."""

_SHORTLIST = 40
_GROUPS_FOR_SHORTLIST = 12  # of sampled turns; every other set is screened on one group
_MOST_TRIED = 400  # of the best sets, in looking for those that can be solved
_SETS_A_TASK = 128
_ESTIMATES_LISTED = 3


class Rated(NamedTuple):
    dice: tuple[Die, ...]
    win: float  # the mean over both starts
    win_first: float | None = None  # these two only where it was solved
    win_second: float | None = None

    @property
    def exact(self) -> bool:
        return self.win_first is not None


class Choosing(NamedTuple):
    sets: list[Rated]  # best first
    possible: int
    screened: int
    solved: int
    left_out: dict[tuple[Die, ...], str]  # why each cannot be solved; only those that were wanted, likeliest first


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
    def __init__(self, rules: Rules, dice_owned: OwnedDice, against: Sequence[Die], watcher: Watcher) -> None:
        self._rules, self._owned, self._against, self._watcher = rules, dice_owned, against, watcher
        self.solved: dict[Candidate, Rated] = {}
        self.screened = set[Candidate]()
        self.left_out: dict[tuple[Die, ...], str] = {}
        self._tables: dict[Candidate, StoredTable] = {}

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
            self.solved[candidate] = Rated(dice, 0.0, 0.0, 0.0)
            return
        self._watcher.say(f"Solving {written_dice(dice)}.")
        rules = self.rules_with(dice)
        table = self._tables[candidate] = self._table(rules)
        start = opening_seats(rules, 2)
        if ending_of(rules).equal_turns:  # the first set's player always begins
            second = self._table(rules.with_dice_swapped()).position(start)[1]
        else:
            second = table.position(start, rules.movers(2) - 1)[1]
        first = table.position(start)[0]
        self.solved[candidate] = Rated(dice, float(first + second) / 2, float(first), float(second))

    @property
    def best(self) -> Candidate:
        return max(self._tables, key=lambda candidate: self.solved[candidate].win)

    def reference(self) -> Reference:
        return Reference(self._tables[self.best])

    def scores(self, runner: Runner, sample: list[Turns], candidates: Iterable[Candidate]) -> dict[Candidate, float]:
        by_dice = {self._owned.dice_of(candidate): candidate for candidate in sorted(candidates)}
        sets, size = list(by_dice), max(_SETS_A_TASK // len(sample), 1)
        calls = [(self._rules, sample, sets[first : first + size]) for first in range(0, len(sets), size)]
        found = runner.map_reduce("screen", screen, calls, or_) if calls else {}
        self.screened |= set(by_dice.values())
        return {candidate: found[dice] for dice, candidate in by_dice.items()}

    def climb(self, runner: Runner, sample: list[Turns], start: Candidate, breadth: int) -> dict[Candidate, float]:
        """Change one die at a time, until every neighbour of so many of the best sets has been scored."""
        scores, wanted = dict[Candidate, float](), self._owned.neighbours(start)
        while wanted:
            scores |= self.scores(runner, sample, wanted)
            wanted = set().union(*map(self._owned.neighbours, _best_of(scores, breadth))) - scores.keys()
        return scores

    def estimates(self, runner: Runner, reference: Reference, shortlist: list[Candidate]) -> dict[Candidate, float]:
        """Estimate the chance of each set that is not solved, from the best that is."""
        scores = self.scores(runner, reference.sample(_GROUPS_FOR_SHORTLIST), {*shortlist, self.best})
        moved = partial(_moved_by, self.solved[self.best].win)
        return {each: moved(scores[each] - scores[self.best]) for each in shortlist if each not in self.solved}


def _best_of(scores: dict[Candidate, float], count: int) -> list[Candidate]:
    return sorted(scores, key=lambda candidate: -scores[candidate])[:count]


def choose(rules: Rules, owned: Sequence[Die], against: Sequence[Die], finalists: int, watcher: Watcher) -> Choosing:
    """Find the best sets. `finalists` of them are solved, and one more if it still looks better than those."""
    dice_owned = OwnedDice(owned, rules.dice)
    search, estimates = _Search(rules, dice_owned, against, watcher), dict[Candidate, float]()
    if obstacle := search.obstacle(dice_owned.dice_of(dice_owned.all_ordinary)):
        problem = f"no match against {written_dice(against)} can be solved under these rules, even with ordinary dice"
        raise FarkleError(f"{problem}: {obstacle}", field="against")
    if dice_owned.count <= finalists:
        for candidate in filter(search.can_rate, dice_owned.every()):
            search.solve(candidate)
    else:
        with running_on(within_this_process(watched=False), _OnlyProgress(watcher)) as runner:
            by_points = search.climb(runner, turns_for_points(rules), dice_owned.all_ordinary, 1)
            search.solve((search.best_to_rate(by_points, 1) or [dice_owned.all_ordinary])[0])
            reference, search.screened = search.reference(), set()
            if dice_owned.count <= MOST_SCREENED:
                watcher.say(f"Screening {dice_owned.count:,} sets.")
                scores = search.scores(runner, reference.sample(1), dice_owned.every())
            else:
                watcher.say(f"Screening the likeliest of {dice_owned.count:,} sets.")
                scores = search.climb(runner, reference.sample(1), search.best, _SHORTLIST // 4)
            shortlist = search.best_to_rate(scores, max(_SHORTLIST, 2 * finalists))
            estimates = search.estimates(runner, reference, shortlist)
            while estimates and len(search.solved) <= finalists:
                (likeliest,), best = _best_of(estimates, 1), search.best
                if len(search.solved) >= finalists and estimates[likeliest] <= search.solved[best].win:
                    break
                search.solve(likeliest)
                del estimates[likeliest]
                if search.best != best:
                    estimates = search.estimates(runner, search.reference(), shortlist)
    most = search.solved[search.best].win
    guessed = [
        Rated(dice_owned.dice_of(each), min(estimates[each], most)) for each in _best_of(estimates, _ESTIMATES_LISTED)
    ]
    sets = sorted([*search.solved.values(), *guessed], key=lambda rated: -rated.win)
    screened = len(search.screened | search.solved.keys())
    return Choosing(sets, dice_owned.count, screened, len(search.solved), search.left_out)
