"""The page's coach: the habits that it names, the figures in its reasons, and Practise."""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from support.browser import expect
from support.games import EVERY_RULE, SMALL_TWO, rules_of, warm
from support.page_scripts import SEEDED_DICE, in_page, position_of, signs, start_of

from farkle.advice.moves import advise, advise_on_offer
from farkle.game.engine import Decision, Game, Reply, Roll
from farkle.kernels.game import STEP, opening_seats
from farkle.match.review import GRADES

SCRIPTED = Path(__file__).with_name("scripted_players.js").read_text("utf-8")
HABITS = {"banks too soon": "banking", "rolls too long": "rolling", "keeps every scoring die": "tooMany"}

FIRST_HABITS = """async ({ players, ...given }) => {
  const named = {};
  for (const player of players) {
    const games = await reviewedGames({ ...given, player });
    named[player] = games.map(({ review }) => review.players[0].habits[0]?.habit ?? null);
  }
  return named;
}"""

REASONS = """async ({ start, cases }) => {
  await prepareAdvice(rulesFrom(start.rules), () => {});
  const said = [];
  for (const { position, step } of cases) said.push(await reasonFor(firstGame({ ...start, ...position }), step));
  return said;
}"""

RISK = re.compile(
    r"With (?P<dice>\d) di\w+ the risk of losing (?P<stake>[\d,]+) is (?P<risk>\d+)%, (?P<worth>(not )?worth) taking"
    r" when (?P<lead>level|[\d,]+ \w+)(: (banking this roll|taking over) pays at (?P<total>[\d,]+))?\."
)


@pytest.mark.parametrize(
    "games", [pytest.param(10, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.full_size)]
)
def test_a_scripted_players_habit_is_named_first_and_perfect_play_has_none(games):
    given = {"start": start_of(rules_of("standard"), 2), "players": [*HABITS, "perfect"], "games": games}
    named = in_page(FIRST_HABITS, given, [SEEDED_DICE, SCRIPTED])
    print({player: Counter(firsts) for player, firsts in named.items()})
    assert named["perfect"] == [None] * games
    for player, habit in HABITS.items():
        assert named[player].count(habit) >= 0.9 * games


def ranked(table, state, roll):
    return (advise_on_offer(table, state) if state.offer else advise(table, state, roll)).moves


def mistakes(table, count):
    """Play at random, and list the moves that cost more than a trifle, each with its position and the best move."""
    rules, rng, found = table.layout.rules, random.Random(30), []
    while len(found) < count:
        game = Game.start(rules, opening_seats(rules, 2))
        while not game.winners:
            if not game.roll and not game.offer:
                game = game.after(Roll(game.dice_set.throw(game.hand, rng)))
                continue
            moves = ranked(table, game.state, game.roll)
            made = rng.choice(moves)
            if moves[0].win - made.win >= GRADES[-1][1] and moves[0].win - moves[1].win > 1e-6:  # no tie for the best
                found.append((game.state, game.roll, made, moves[0]))
            game = game.after(Reply(made.turn > 0) if game.offer else Decision(made.hold.faces, made.then))
    return found[:count]


def lead_in_words(state):
    lead = state.scores[0] - state.scores[1]
    return f"{abs(lead):,} {'ahead' if lead > 0 else 'behind'}" if lead else "level"


def check_turning_total(table, state, roll, total):
    """The advice banks, or takes the offer, with this total, and with one step less it does not."""

    def best_with(points):
        if state.offer:
            best = ranked(table, replace(state, offer=state.offer._replace(total=points)), roll)[0]
            return best.turn if best.turn else None
        moves = ranked(table, replace(state, turn=points), roll)
        return moves[0].turn if moves and moves[0].then == "bank" else None

    gains = {0} | {hold.points for hold in state.holds(roll)} if roll else {0}
    turning = [total - gain for gain in gains if gain < total and best_with(total - gain) == total]
    assert any(best_with(points - STEP) is None for points in turning)


def check_risk(table, state, roll, made, best, said):
    risky = max(made, best, key=lambda move: move.turn if state.offer else move.then == "roll")
    seat, penalty = state.seats[0] if state.offer else state.with_hold(risky.hold)[0], state.rules.penalty
    is_due = penalty and seat.on_board and seat.farkles + 1 == penalty.farkles
    stake = risky.turn + (min(penalty.points, seat.score - penalty.floor) if is_due else 0)
    assert (said["dice"], said["stake"]) == (str(risky.hold.dice_left), f"{stake:,}")
    assert abs(int(said["risk"]) - 100 * risky.farkle_risk) <= 0.5 + 1e-9
    assert (said["worth"], said["lead"]) == ("worth" if risky is best else "not worth", lead_in_words(state))
    if said["total"]:
        check_turning_total(table, state, roll, int(said["total"].replace(",", "")))


def reason_about_dice(state, made, best):
    if best.wins_at_once:
        chances = f"100.00% to win against your {made.win:.2%}"
        return f"With {state.turn:,} set aside when {lead_in_words(state)}, that leaves {chances}."
    more = best.hold.points - made.hold.points
    scores = f"{abs(more):,} {'more' if more > 0 else 'less'}" if more else "the same"
    rest = f"bank {best.turn:,} against your {made.turn:,}"
    if state.rules.piggyback:
        left = best.hold.dice_left
        rest = f"leave the next player {left} {'die' if left == 1 else 'dice'} against your {made.hold.dice_left}"
    if best.then == "roll":
        rest = f"the risk of a farkle is then {best.farkle_risk:.0%} against your {made.farkle_risk:.0%}"
    return f"Those dice score {scores}, and {rest}."


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        SMALL_TWO,
        EVERY_RULE,
        {"rules": {"preset": "five-dice", "target": 1500, "piggyback": True}},
        {"rules": {"preset": "standard", "target": 1000, "opening": 0, "ending": "exact-target"}},
    ],
    ids=["standard", "penalty", "offers", "exact-target"],
)
def test_every_figure_in_a_reason_is_that_of_pythons_advice(config, solved):
    table = warm(solved(**config))
    found, cases = mistakes(table, 80), []
    for state, roll, made, _ in found:
        move = {"kind": "move", "roll": signs(roll), "keep": signs(made.hold.faces), "then": made.then}
        step = {"kind": "reply", "takes": made.turn > 0} if state.offer else move
        cases.append({"position": position_of(state), "step": step})
    reasons = in_page(REASONS, {"start": start_of(table.layout.rules, 2), "cases": cases})
    for (state, roll, made, best), reason in zip(found, reasons, strict=True):
        if state.offer or (made.then != best.then and not best.wins_at_once):
            more = 0 if state.offer else best.hold.points - made.hold.points
            gain = f"Those dice score {more:,} more. " if more > 0 else ""
            said = re.fullmatch(re.escape(gain) + RISK.pattern, reason)
            assert said, reason
            check_risk(table, state, roll, made, best, said)
        else:
            assert reason == reason_about_dice(state, made, best)
    for words in ["pays at", "Those dice", "more. With", *["taking over"] * table.layout.rules.piggyback]:
        assert any(words in reason for reason in reasons)


def test_the_page_grades_by_pythons_limits_and_does_not_correct_a_trifle():
    words = "(losses) => losses.map((loss) => verdictInWords({ made: 'A', best: 'B', loss, exact: true }, 'Why.'))"
    *graded, trifle = in_page(words, [*(least for _, least in GRADES), 0.99 * GRADES[-1][1]])
    assert graded == [f"chose to A, a {name} that cost {least:.2%}. Best: B. Why." for name, least in GRADES]
    assert trifle == "chose to A, which was very close to the best."


def test_only_a_move_with_no_risk_is_said_to_have_none():
    assert in_page("(risks) => risks.map((risk) => inRisk({ risk }))", [0, 0.004, 0.006]) == ["0%", "<1%", "1%"]


def test_a_badge_is_the_habit_whichever_move_has_it():
    habits = "(pairs) => pairs.map((pair) => habitOf(...pair.map((then) => ({ then, hold: { keep: '' } }))))"
    assert in_page(habits, [["badge", "bank"], ["roll", "badge"], ["farkle", "roll"]]) == ["badge"] * 3


def test_a_reason_names_the_round_and_a_player_who_is_alone_has_no_lead():
    call = "(tables) => tables.map((seats) => whenLeading({ rules: { rounds: 10, target: 2000 }, seats, mover: 0 }))"
    said = in_page(call, [[{"score": 500, "turns": 2}], [{"score": 0}, {"score": 300}]])
    assert said == [" with 1,500 to go in round 3 of 10", " when 300 behind in round 1 of 10"]


def practise_through(phone, answer):
    """Answer ten positions, and give each one's scores."""
    scores = []
    expect(phone.page.locator("#practice .primary:disabled")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    for number in range(1, 11):
        phone.sees("#practice-heading", f"Position {number} of 10")
        scores.append(phone.page.inner_text("#practice .scores"))
        assert "%" not in phone.page.inner_text("#practice")
        if number == 1:
            phone.look("practice")
        phone.press(f"#practice [data-move$='{answer}'] >> nth=0")
        phone.sees("#practice :is(.right, .wrong)", "You chose to")
        phone.sees("#practice .move.best", "best")
        phone.sees("#next-exercise", "Next")
        if number == 1:
            phone.look(f"practice-{answer.split()[-1]}")
        phone.press("#next-exercise")
    return scores


@pytest.mark.servers
def test_habits_are_followed_and_practised_and_come_back_from_a_backup(phone, from_file):
    page = phone.page
    page.add_init_script(SEEDED_DICE)
    page.goto(from_file)
    page.add_script_tag(content=SCRIPTED)
    given = {"start": start_of(rules_of("standard"), 2, rulesName="standard"), "player": "banks too soon", "games": 2}
    # The earlier game's review is from before habits were named, so the page has to work it out again.
    page.evaluate(
        """async (given) => {
          const games = await reviewedGames(given);
          for (const player of games[0].review.players) delete player.habits;
          games.forEach(saveGame);
        }""",
        given,
    )
    page.reload()
    expect(page.locator("#progress")).to_contain_text("in 2 games")
    phone.press("#earlier-games .open >> nth=0")
    expect(page.locator(".habit").first).to_contain_text(re.compile(r"^Banked too soon: \d+ times.*In 1 other game"))
    page.locator(".habit").first.evaluate("(habit) => habit.scrollIntoView()")
    phone.look("habits")

    phone.press("#review .practise")
    assert len(set(practise_through(phone, " bank"))) > 5
    phone.sees("#practice-heading", re.compile("^0 of 10 right"))
    phone.sees("#practice table", "Banked too soon")
    phone.press("#practice .primary")
    practise_through(phone, " roll")
    phone.sees("#practice-body p", re.compile(r"was \d+% right, up from 0%"))
    phone.look("practice-done")

    backup = page.evaluate("backupText()")
    page.evaluate("(backup) => { localStorage.clear(); restoreBackup(backup); }", backup)
    page.reload()
    expect(page.locator("#progress .bars li")).to_have_count(2)
    expect(page.locator("#progress .habits")).to_contain_text("Banked too soon")
    page.locator("#progress").evaluate("(card) => card.scrollIntoView()")
    phone.look("habits-lately")
