"""Solve configs with Python's looped pass: python solve_looped.py CONFIG...

Fair dice would get straight-line code, which takes seconds to compile for each new scoring. This is a process of its
own so that nothing that it compiles is mistaken for that code.
"""

import sys

from farkle.cli.main import run
from farkle.kernels.game import TurnGraph

if __name__ == "__main__":
    TurnGraph.is_small = False
    sys.exit(max(run(["solve", config]) for config in sys.argv[1:]))
