"""Piggybacking, beside the reference solver and through a whole game."""

import io
import random
import sys
from functools import partial
from itertools import product

import pytest
from reference import PiggybackGame
from support.commands import copy_of, farkle, refusal, write_config
from support.games import at, played, warm
from support.random_rules import random_game, with_newer_keys

from farkle.advice.moves import advise, advise_on_offer, odds
from farkle.game.engine import IllegalMoveError, Reply, Total
from farkle.game.turn_state import TurnState
from farkle.kernels.game import Offer, Seat
from farkle.match.match import Match
from farkle.pipeline.store import StoredTable

SHORT = {"preset": "high-stakes", "target": 1500}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_random_rules(seed, solved):
    rng = random.Random(seed)
    rules = with_newer_keys(rng, random_game(rng))["rules"] | {"piggyback": True, "penalty": None}
    rules |= {"secure_straight": False, "target": 400, "opening": min(rules["opening"], 200)}
    rules["score_cap"] = rules["score_cap"] and 600
    table = warm(solved(rules=rules, block_size=3))
    farkle("verify", table.location)
    game, lattice, rules = PiggybackGame(rules), table.layout.lattice, table.layout.rules
    seats = list(map(lattice.seat_at, range(lattice.size)))
    leaders = [Seat(400), Seat(600)] if table.layout.final_depths else []
    for own, other, mover in product(seats, seats + leaders, range(lattice.movers)):
        if other in leaders and mover + 1 < lattice.movers:
            continue
        expected = partial(game.turn, own.score, other.score, mover)
        offer = Offer(50 * rng.randint(max(rules.min_bank // 50, 1), 8), rng.randint(1, rules.dice))
        state = TurnState(rules, (own, other), 0, rules.dice, mover=mover, offer=offer)
        found = {move.turn: move.win for move in advise_on_offer(table, state).moves}
        assert found[0] == pytest.approx(expected(), abs=1e-9), state
        assert found[offer.total] == pytest.approx(expected(offer.total, offer.hand), abs=1e-9), state
        if other not in leaders:
            assert table.position((own, other), mover)[0] == pytest.approx(found[0], abs=1e-9), state


def test_a_bank_leaves_an_offer_to_a_player_on_the_board():
    assert played(at(SHORT, 0, 0), "555234 555b").offer is None
    offered = played(at(SHORT, 0, 600), "555234 555b")
    assert (offered.offer, offered.seats[0].score) == ((500, 3), 500)
    with pytest.raises(IllegalMoveError, match="take the offer or start afresh"):
        played(offered, "123")
    taken = played(offered.after(Reply(True)), "123 1b")
    assert (taken.seats[1].score, taken.offer) == (1200, (600, 2))
    assert played(taken.after(Reply(True)), "23").offer is None
    assert (offered.after(Reply(False)).turn, offered.after(Reply(False)).dice) == (0, 6)
    with pytest.raises(IllegalMoveError, match="give the dice left"):
        offered.after(Total(300))


def test_advice_on_an_offer(solved):
    question = ["--table", solved(rules=SHORT).location, "--scores", "500,1000"]
    assert farkle("advise", *question, "--offer", "1,000/5").out.startswith("Take over 1,000 with 5 dice, for")
    assert farkle("advise", *question, "--offer", "250,1").out.startswith("Start afresh, for")
    assert farkle("odds", *question, "--offer", "250/1").out == farkle("odds", *question).out
    assert "up to their 1000" in refusal("advise", *question, "--offer", "1050/3")
    assert "not both" in refusal("advise", *question, "--offer", "500/3", "--roll", "123")
    assert "no piggybacking" in refusal("advise", "--scores", "500,1000", "--offer", "500/3")


def test_more_players_get_an_estimate_that_allows_for_the_offer(solved):
    table = warm(solved(rules=SHORT))
    seats = tuple(map(Seat, (500, 600, 700, 800)))
    state = TurnState(table.layout.rules, seats, 600, 5)
    keeping = {move.hold.dice_left: move for move in advise(table, state, (1, 5, 2, 3, 4)).moves if move.then == "bank"}
    # Both holds bank about as much, but four dice are a far better offer than three.
    assert keeping[4].chances[1] > keeping[3].chances[1]
    assert not odds(table, state).exact
    assert sum(odds(table, state)) == pytest.approx(1)
    assert "piggyback can be solved for 2 players, not 3" in refusal("solve", "high-stakes", "--players", 3)
    assert "under piggyback" in refusal("odds", "--table", table.location, "--scores", "0,0,0", "--exact")


@pytest.mark.parametrize("key", ["secure_straight", "penalty"])
def test_a_mix_that_is_refused_names_both_keys(key):
    preset = {"secure_straight": "secure-straight", "penalty": "zilch"}[key]
    assert f"piggyback cannot be combined with {key}" in refusal("rules", "show", preset, "--set", "piggyback=yes")


def test_lost_and_wrong_offers_are_found_and_mended(solved, tmp_path):
    table = solved(rules=SHORT, block_size=8)
    folder, config = copy_of(table, tmp_path), write_config(tmp_path, rules=SHORT, block_size=8)
    chunk = table.layout.offer_chunks[3]
    (folder / chunk.key).unlink()
    assert f"{chunk.key} is missing" in refusal("status", config)
    assert "fell back" in farkle("solve", config).err
    assert (folder / chunk.key).read_bytes() == (table.location.folder / chunk.key).read_bytes()
    copy = StoredTable.open(folder)
    copy.write(chunk.array, chunk.region, copy.read(chunk.array, chunk.region) * (1 - 1e-6))
    assert "residual" in refusal("verify", config)


def test_a_game_with_real_dice_and_its_review(solved, monkeypatch, tmp_path):
    table, path = ["--table", solved(rules=SHORT).location], tmp_path / "game.jsonl"
    lines = ["600", "600/5", "123", "h", "n", "u", "y", "12346", "1 b", "n", "f", "q"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
    said = farkle("play", "--real-dice", "--scores", "500,500", "--save", path, *table).out
    for words in ("give the dice left", "take over 600 with 5 dice? (y/n)", "type y", "Best was to take over 600"):
        assert words in said
    assert [seat.score for seat in Match.resume(path).game.seats] == [1100, 1200]
    review = farkle("review", path, *table, "--json").json
    assert "start afresh" in [mistake["played"] for mistake in review["mistakes"]]
    for player in review["players"]:
        assert player["opening"] + player["net_luck"] + player["net_errors"] == pytest.approx(player["result"])


def test_more_dice_make_a_smaller_offer_worth_taking():
    found = farkle("measure", "offers", "--set", "target=1500", "--json").json
    least = found["least_offers"][-1]["totals"]
    assert least[5] == 50 <= least[4] <= least[3]
