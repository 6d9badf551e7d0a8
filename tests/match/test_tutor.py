"""What the tutor calls a mistake when it goes by the estimate, and how it reports progress."""

import pytest
from support.games import SMALL_TWO, events_of, rules_of, warm

from farkle.match.match import Match
from farkle.match.players import Player
from farkle.match.record import Heading
from farkle.match.review import Tutor
from farkle.pipeline.progress import Watcher

KCD = {"rules": {"preset": "kcd", "target": 2000}}


@pytest.fixture
def tutor_after(solved, tmp_path):
    def make(config, scores, script):
        players = [Player(name=f"Player {seat}") for seat in range(len(scores))]
        heading = Heading(rules=rules_of(config["rules"]), players=players, scores=scores)
        match = Match.start(heading, tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl")
        for event in events_of(script):
            match.play(event)
        return Tutor(warm(solved(**config)), match)

    return make


def last_is_mistake(tutor):
    assert tutor.moments[-1].loss > 0
    return tutor.is_mistake(tutor.moments[-1])


def test_before_three_rivals_near_the_target_the_bank_is_the_mistake(tutor_after):
    to_1600 = "111234 111r 555 555r 155234 55r"
    assert last_is_mistake(tutor_after(KCD, (0, 1200, 1200, 1200), f"{to_1600} 1234 1b"))
    assert tutor_after(KCD, (0, 1200, 1200, 1200), f"{to_1600} 1234 1r").moments[-1].loss == 0


def test_a_small_loss_is_a_mistake_only_far_from_the_finish(tutor_after):
    near, far = (tutor_after({"rules": "kcd"}, (score,) * 3, "152336 5r") for score in (2500, 0))
    assert far.moments[-1].loss < near.moments[-1].loss
    assert not last_is_mistake(near)
    assert not near.review().mistakes
    assert last_is_mistake(far)


def test_to_roll_on_from_a_sure_win_is_a_mistake(tutor_after):
    tutor = tutor_after(KCD, (1950, 0, 0), "123456 123456r")
    assert tutor.moments[-1].loss < 0.015
    assert last_is_mistake(tutor)


def test_in_the_final_round_nothing_is_put_down_to_the_estimate(tutor_after):
    tutor = tutor_after(SMALL_TWO, (0, 0, 6000), "152334 5r")
    assert tutor.moments[-1].loss < 5e-4
    assert last_is_mistake(tutor)


def test_a_review_reports_progress_before_each_event(tutor_after):
    heard = []

    class Listener(Watcher):
        def advance(self, progress):
            heard.append((progress.done, progress.total))

    tutor_after(KCD, (0, 0, 0), "152334 1r 52334").review(Listener())
    assert heard == [(0, 3), (1, 3), (2, 3)]
