"""Environments for reinforcement learning. Only `many_agents` and `one_agent` need the `learning` extra."""

from importlib.util import find_spec

from farkle.kernels.errors import FarkleError


def require_extra() -> None:
    if not (find_spec("gymnasium") and find_spec("pettingzoo")):
        raise FarkleError("the environments need the learning extra; install farkle-solver[learning]")
