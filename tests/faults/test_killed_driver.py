"""kill -9 of the driver: at a chosen point of each stage, and at seeded random moments."""

import os
import random
import shutil
from collections import Counter
from signal import SIGKILL

from game import identities, other_lines
from tripwire import Tripwire

# Each stage by what it touches, and how many such files a kill may let pass.
STAGES = {
    "first header": ("write", "zarr.json", 1),
    "metadata": ("write", r"(work|win|seat|score_\d)/zarr.json", 6),
    "enumerate": ("write", "work/cycles/c/", 6),
    "sort, runs": ("write", "work/runs/c/", 25),
    "sort, merge": ("write", "work/lists/c/", 11),
    "final round": ("write", r"final_round/\d/win/c/", 5),
    "sweep": ("write", "win/c/", 14),
    "checkpoint": ("write", r"checkpoints/\d", 3),
    "re-check": ("read", r"(win|final_round/\d/win)/c/", 5),
    "commit": ("write", "zarr.json", 2),
}


def kill(processes, game, wire):
    """Whether the run was killed before it ended. Either way it must leave finished work alone."""
    finished = game.finished_files()
    driver = processes.farkle("solve", game.config, setups=[wire])
    assert driver.wait() in (0, -SIGKILL), driver.err
    assert not other_lines(driver.err)
    assert "Found that" not in driver.err
    assert finished.items() <= identities(game.table).items()
    return driver.wait() == -SIGKILL


def stage_of(game):
    """Where the store says that the run had got to."""
    header = game.header
    if not (game.table / "work/run").exists():
        return "creating the table"
    if not header["sorted"]:
        return "sort" if header["enumerated"] else "enumerate"
    if header["complete"]:
        return "closing"
    return "final round" if header["depths_done"] < header["players"] - 1 else "sweep"


def test_a_kill_in_each_stage_loses_nothing(processes, game):
    reached = []
    for action, key, count in STAGES.values():
        assert kill(processes, game, Tripwire(action, key, count, SIGKILL))
        reached.append(stage_of(game))
    assert list(dict.fromkeys(reached)) == ["creating the table", "enumerate", "sort", "final round", "sweep"]
    done = game.header["depths_done"]
    assert f"Skipped {done} of" in game.assert_resumes().err


def test_kills_at_random_moments(processes, game, capsys):
    """A table is killed in one stage after another, resumed each time, and compared when it is done."""
    wanted, seed = int(os.environ.get("FARKLE_KILLS", 3)), int(os.environ.get("FARKLE_KILL_SEED", 0))
    generator, landed, tables = random.Random(seed), Counter(), 0
    while landed.total() < wanted:
        aims = generator.sample(list(STAGES), min(wanted - landed.total(), len(STAGES) - 2))
        for aim in sorted(aims, key=list(STAGES).index):
            action, key, most = STAGES[aim]
            delay = generator.choice([0, generator.uniform(0, 0.002), generator.uniform(0, 0.02)])
            if not kill(processes, game, Tripwire(action, key, generator.randint(1, most), SIGKILL, delay)):
                break
            landed[stage_of(game), aim] += 1
        game.assert_resumes()
        shutil.rmtree(game.table)
        tables += 1
    with capsys.disabled():
        print(f"\n{landed.total()} kills (seed {seed}) over {tables} tables, each bit for bit the unbroken run's")
        for (stage, aim), count in sorted(landed.items()):
            print(f"{count:4} landed in {stage}, aimed at {aim}")
