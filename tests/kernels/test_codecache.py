"""Cached machine code is never stale, and a cache that cannot be written is no error."""

import os
import subprocess
import sys

from support.commands import package_copy

SCRIPT = """
import numpy as np
from farkle.kernels.probe import answer
print(answer(np.array([3, 4])), sum(answer.stats.cache_hits.values()))
"""

CALLER = """
from farkle.kernels.compile.jit import kernel
from farkle.kernels.turn.lanes import flat_index

@kernel
def answer(cells):
    return flat_index(cells, 0, 2, 10)
"""


def test_code_is_reused_until_a_callee_in_another_file_changes(tmp_path):
    kernels = package_copy(tmp_path) / "kernels"
    (kernels / "probe.py").write_text(CALLER)

    def answer_and_hits(cache=tmp_path / "cache"):
        environment = {**os.environ, "FARKLE_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, text=True).split()

    assert answer_and_hits() == ["34", "0"]
    assert answer_and_hits() == ["34", "1"]
    (entry,) = (tmp_path / "cache/code").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert answer_and_hits() == ["34", "0"]
    source = (kernels / "turn/lanes.py").read_text()
    (kernels / "turn/lanes.py").write_text(source.replace("edge + cells[player]", "edge - cells[player]"))
    assert answer_and_hits() == ["-34", "0"]
    assert answer_and_hits(cache=entry / "under a file") == ["-34", "0"]
