"""The version of farkle-solver, which tables, saved games and results record."""

from functools import cache


@cache
def farkle_version() -> str:
    from importlib.metadata import version  # only here, since it slows the start of a command

    return version("farkle-solver")
