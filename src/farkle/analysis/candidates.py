"""List the sets that can be made from the dice that a player owns. A set that is short is filled with ordinary dice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from farkle.kernels.game import ORDINARY, Die

Candidate = tuple[int, ...]
"""A set, as the number of each die's kind in its `OwnedDice`, ascending."""


class OwnedDice:
    def __init__(self, owned: Sequence[Die], size: int) -> None:
        by_kind = defaultdict[Die, list[Die]](list)
        for die in owned:
            if die.nameless != ORDINARY.nameless:
                by_kind[die.nameless].append(die)
        self._kinds, self._size = [*by_kind.values(), [ORDINARY] * size], size
        self.all_ordinary: Candidate = (len(self._kinds) - 1,) * size

    def dice_of(self, candidate: Candidate) -> tuple[Die, ...]:
        return tuple(die for kind, count in Counter(candidate).items() for die in self._kinds[kind][:count])

    @property
    def count(self) -> int:
        """How many different sets there are."""
        by_size = [1] + [0] * self._size
        for dice in self._kinds:
            by_size = [sum(by_size[max(size - len(dice), 0) : size + 1]) for size in range(self._size + 1)]
        return by_size[-1]

    def every(self, start: Candidate = ()) -> Iterator[Candidate]:
        """Yield every set that begins in this way."""
        if len(start) == self._size:
            yield start
            return
        for kind, dice in islice(enumerate(self._kinds), max(start, default=0), None):
            if start.count(kind) < len(dice):
                yield from self.every((*start, kind))

    def neighbours(self, candidate: Candidate) -> set[Candidate]:
        """List the sets that differ from this one by one die at most."""
        rests = (candidate[:place] + candidate[place + 1 :] for place in range(self._size))
        return {
            tuple(sorted((*rest, kind)))
            for rest in rests
            for kind, dice in enumerate(self._kinds)
            if rest.count(kind) < len(dice)
        }
