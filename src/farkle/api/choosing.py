"""`farkle.choose`. docs/python.md shows it at work."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from farkle.api import arguments
from farkle.api.arguments import each, optional, whole
from farkle.api.calls import Config, read_config, reporting_system_errors, watcher_for
from farkle.pipeline.changes import Changes
from farkle.pipeline.dice_file import read_dice_file

if TYPE_CHECKING:
    from farkle.service.choosing import Choosing


def _texts(names: str | Sequence[str], field: str) -> Sequence[str]:
    return [names] if isinstance(names, str) else each(arguments.text, names, field)


@reporting_system_errors()
def choose(
    own: str | Sequence[str] | os.PathLike[str] = "ordinary",
    against: str | Sequence[str] = "ordinary",
    *,
    own_badges: str | Sequence[str] = (),
    against_badge: str = "none",
    going: Literal["first", "second"] | None = None,
    finalists: int = 3,
    rules: Config = "kcd",
    set: Changes | None = None,
    progress: bool = False,
) -> "Choosing":
    """Rank the sets that can be made from some dice by their chance against a given set, best first.

    Dice are named as in "odd:2,pie", or in a list. `own` may also be the `Path` of a text or CSV file. `going` says
    whether their owner begins; without it each start counts half. `finalists` of the sets are solved exactly, and the
    others are estimates. With `progress`, the work and an early ranking are reported on standard error.
    Each set is ranked with each of `own_badges`, against an opponent who has `against_badge`.
    """
    from farkle.service import choosing

    if going is not None and arguments.text(going, "going") not in ("first", "second"):
        raise arguments.wrong(going, "going", '"first", "second" or None')
    if whole(finalists, "finalists") < 1:
        raise arguments.wrong(finalists, "finalists", "a number from 1 up")
    loaded = read_config(rules, optional(arguments.changes, set, "set"), players=2).rules
    their_badge = arguments.text(against_badge, "against_badge")
    matches = choosing.named_matches(loaded, _texts(own_badges, "own_badges"), their_badge)
    if isinstance(own, os.PathLike):
        owned = read_dice_file(Path(arguments.place(own, "own")).expanduser())
    else:
        owned = choosing.named_dice(_texts(own, "own"), "own")
    theirs = choosing.named_dice(_texts(against, "against"), "against")
    return choosing.choose(matches, owned, theirs, going, int(finalists), watcher_for(progress))
