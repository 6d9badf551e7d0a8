"""The limits and settings for solving a penalty game. The page's solver is given the same ones."""

from typing import NamedTuple


class Sweeps(NamedTuple):
    """How the sweeps' pace is judged. A *fall* is the share of the residual that one sweep leaves."""

    patience: int = 12  # sweeps before any judgement
    recent: int = 8  # sweeps over which the fall is measured
    slow_fall: float = 0.85  # above this, a two-player game is solved outright in less time
    progress: float = 0.95  # they have stalled unless the residual falls to this share within `patience`


class Outright(NamedTuple):
    """The settings of `outright`."""

    # that a game may last on average, from any position; in a longer one, rounding adds up to a visible error
    most_turns: int = 10_000_000
    gift: float = 2e-14  # a turn's rounding is some forty times smaller
    most_error: float = 1e-6
    nearly_best: float = 1e-9  # policies are judged by their turns once one more turn moves no chance further
    most_rounds: int = 50
    usual_rounds: int = 8  # in all, to judge progress by
    leak: float = 1e-11  # a chance in each turn that the chain stops, so that a policy with no end has a solution too


class Gmres(NamedTuple):
    share_left: float = 1e-7  # of the residual; callers repeat the solve to get further
    directions: int = 120  # each takes as much memory as the solution
    restarts: int = 4


SWEEPS, OUTRIGHT, GMRES = Sweeps(), Outright(), Gmres()
