import sys

import pytest
from support.commands import farkle, refusal

pytestmark = pytest.mark.skipif(not sys.platform.startswith("linux"), reason="the benchmarks need Linux")


@pytest.mark.slow
def test_the_benchmark_times_each_command_that_is_asked_for():
    runs = farkle("benchmark", "minimal", "--set", "target=300", "--stages", "--json").json["runs"]
    assert list(runs) == ["solve, compiling", "solve", "enumerate", "sort", "advise", "advise for eight"]
    assert all(run["cpu_seconds"] > 0 and run["disk"] > 0 for run in runs.values())


def test_an_unknown_case_is_refused_with_the_names_of_all():
    assert "first-compare" in refusal("measure", "speed", "--case", "nonesuch")
