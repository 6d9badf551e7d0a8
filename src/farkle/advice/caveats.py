"""Say what a player must know about a table's chances: that they are not exact, or that a game may never end."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle.advice.estimate import pair_chances
from farkle.advice.known_opponent import KnownOpponent
from farkle.kernels.errors import command_line
from farkle.kernels.game import ENDLESS, Situation, rerolls_are_estimated
from farkle.kernels.game.use_layers import MAX_REROLLS
from farkle.pipeline.store import StoredTable

STANDOFF = (
    "This is a standoff: whoever banks gives the other the better chance, so neither gains by ending the game,"
    " and two perfect players would never finish it. It counts as shared."
)
MAY_STAND_OFF = (
    "Under these rules two perfect players may never finish: at some scores, whoever banks gives the other the better"
    " chance. Such a game counts as shared."
)
ESTIMATED_REROLLS = (
    f"These chances are estimates: with these mixed dice the badge has over {MAX_REROLLS:,} ways to roll dice again,"
    " so those that show the same faces are counted as one."
)


@lru_cache(maxsize=4)
def _standoffs(table: StoredTable) -> NDArray[np.bool_]:
    """Mark where both players can only wait for a shared game: [mover's seat, mover's index, the other's]."""
    # Without piggybacking, a large enough bank always gives at least an even chance, so somebody gains by trying.
    if not table.layout.rules.piggyback:
        return np.zeros(0, bool)
    is_even = np.abs(pair_chances(table)[:, :, 0, :, 0] - 0.5) < ENDLESS
    return np.asarray(is_even & is_even[::-1].swapaxes(1, 2))


def may_stand_off(table: StoredTable) -> bool:
    return bool(_standoffs(table).any())


def is_standoff(table: StoredTable | KnownOpponent, situation: Situation) -> bool:
    """Whether perfect players would never end a two-player game from these scores."""
    if not isinstance(table, StoredTable) or len(situation.seats) > 2 or not situation.is_below_target:
        return False
    indices = map(table.layout.lattice.index_of, situation.seats)
    return may_stand_off(table) and bool(_standoffs(table)[situation.mover, *indices])


def _points(chance: float) -> str:
    """Write a chance in percentage points, rounded up, so that a bound stays true."""
    unit = 10 ** np.floor(np.log10(chance) - 1)
    return f"{100 * np.ceil(chance / unit) * unit:.2g} percentage points"


def why_not_exact(table: StoredTable | KnownOpponent) -> str | None:
    """Say how far a table that is not exact may be off, and what to do about it."""
    if rerolls_are_estimated(table.layout.rules):
        return ESTIMATED_REROLLS
    if not isinstance(table, StoredTable) or not (shortfall := table.shortfall):
        return None
    faults = []
    if shortfall.error > 0.99:
        faults.append("nothing bounds how far its chances may be off")
    elif shortfall.error:
        faults.append(f"its chances may be off by up to {_points(shortfall.error)}")
    if 0 < shortfall.regret < shortfall.error <= 0.99 or not faults:
        faults.append(f"by those chances a move may be {_points(shortfall.regret)} short of the best")
    words = f"This table is not exact: {', and '.join(faults)}."
    if not shortfall.needs_sweeps:
        return words
    remedy = "To mend that" if table.layout.players == 2 else "More sweeps may not help; to try them"
    return f"{words} {remedy}, run: {command_line('solve', str(table.location))}"


def table_caveats(table: StoredTable) -> list[str]:
    """List what holds for all of a table's answers."""
    return list(filter(None, [why_not_exact(table), MAY_STAND_OFF if may_stand_off(table) else None]))


def caveats(table: StoredTable | KnownOpponent, situation: Situation) -> tuple[str, ...]:
    """List what holds for an answer about one situation."""
    if not isinstance(table, StoredTable):
        return ()
    return (STANDOFF,) if is_standoff(table, situation) and not table.shortfall else tuple(table_caveats(table))
