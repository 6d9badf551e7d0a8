"""Play a match at a prompt."""

import re
from collections.abc import Callable

from farkle.advice.caveats import STANDOFF, is_standoff
from farkle.game.checks import least_bankable, leaves_the_grid, rounded_down
from farkle.game.engine import Decision, Event, Faces, Game, IllegalMoveError, Reply, Roll, Total
from farkle.game.spending import UNNOTED_USE, roll_made, spending
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import STEP, face_text, read_points
from farkle.match.match import Match
from farkle.match.review import TRIFLE, Tutor
from farkle.pipeline.store import StoredTable
from farkle.strategies.strategy import Strategy
from farkle.terminal.drawing import chances_line, print_dice, print_moves
from farkle.terminal.progress import Terminal
from farkle.text.announcements import announcements, warning
from farkle.text.notation import BETWEEN_DICE, read_hand, read_keep, read_roll
from farkle.text.phrases import correction, recommendation, scoreboard, stage_of

HELP = """\
  115 r   keep 1 1 5 and roll the rest      h   hint: every move, ranked
  115 b   keep 1 1 5 and bank               u   take back
  r, b    the same with all that scores     q   quit; the game is saved"""

MIXED_HELP = """
  1x5xxx  which dice, where two that differ show the same; j is a joker"""

TWO_FIVES_HELP = """
  15p r   keep 1 5 5, but put one 5 back and roll it with the rest"""

BADGE_HELP = """
  23 s    spend a use of the badge on 2 3: the dice to change, to roll again, or to keep and bank
  s       the same on a farkle, or to bank all that scores
  f       take a farkle, and save the use"""

UNNOTED_HELP = """
  350 s   a total or f, with one s for each use of the badge in that turn"""

BEST_MOVE_HELP = """
  Enter   make the best move"""

ROLL_HELP = """\
  {roll:<6}  the dice that were rolled         u   take back
  f       a farkle, whatever the dice       q   quit; the game is saved
  {total:<6}  a turn's total, to bank with no advice"""

OFFER_HELP = """\
  y       take over the total and the dice  h   hint
  n       start afresh                      u   take back"""

_STANDOFF_TURNS = 20  # after which a game between computers is given up

_REPLIES = {**dict.fromkeys(("y", "yes", "take"), True), **dict.fromkeys(("n", "no", "fresh", "afresh"), False)}
_COMMANDS = {
    **dict.fromkeys(("f", "farkle", "0"), "farkle"),
    **dict.fromkeys(("q", "quit", "exit"), "quit"),
    **dict.fromkeys(("h", "hint"), "hint"),
    **dict.fromkeys(("u", "undo", "t", "take back", "takeback", "back"), "take back"),
    **dict.fromkeys(("", "?", "help"), "help"),
}
_KEEP = r"(?:keep|hold|take|set aside|k)"
_DICE = rf"(?:[\dxjp]|{BETWEEN_DICE})*"
_SPEND = "spend|use|badge|s"
_DICE_THEN_CHOICE = re.compile(rf"{_KEEP}?(?P<dice>{_DICE})(?:(?:and|then) ?)*(?P<then>r|roll|b|bank|d|done|{_SPEND})?")
_CHOICE_THEN_DICE = re.compile(rf"(?P<then>roll|bank|r|b|{_SPEND})(?P<dice>{_DICE})")

# No die shows a 0, and every total ends in one.
_TOTAL = re.compile(r"(?:(?:bank|total|b) ?)?(?P<points>\d[\d,_ ]*0)(?:[ ,/]+(?P<left>\d|[^ ,/]*[-a-z].*))?")
# A Warlord's total may end in any digit, so it needs a word before it, or a digit that no die shows.
_TOTAL_OFF_THE_GRID = re.compile(r"(?:(?:bank|total|b) ?|(?=.*[0789]))(?P<points>\d[\d,_]*)(?P<left>)")
_WITH_USES = re.compile(rf"(?:(?:bank|total|b) ?)?(?P<end>\d[\d,_ ]*?|f|farkle)(?P<uses>(?: ?(?:{_SPEND}))+)")


def read_move(text: str, game: Game) -> tuple[Faces, str | None]:
    """Read `115 r`, `keep 1 1 5 and bank`, `bank 115`, `hold 1` or `b` into the dice and the choice, where given."""
    match = _DICE_THEN_CHOICE.fullmatch(text) or _CHOICE_THEN_DICE.fullmatch(text)
    has_dice = match and re.search(r"[\dj]", match["dice"])
    if not match or not (has_dice or match["then"]):
        raise IllegalMoveError(f"{text[:30]!r} is no move; ? shows how to type one")
    return read_keep(match["dice"], game.dice_set, game.roll) if has_dice else (), match["then"]


def _decision(game: Game, faces: Faces, then: str) -> Decision:
    """Make a typed move's decision. With no dice, it keeps the most points."""
    if re.fullmatch(_SPEND, then):
        return spending(game, faces)
    if not game.holds:
        raise IllegalMoveError("this roll is a farkle: type s to spend a use on it, or f to take it")
    hold = game.hold_of(faces) if faces else max(game.holds, key=lambda hold: (hold.wins, hold.points, hold.dice_left))
    return Decision(hold.faces, "roll" if then.startswith("r") and not game.state.wins_with(hold) else "bank")


def _typed_total(text: str, game: Game) -> re.Match[str] | None:
    return _TOTAL.fullmatch(text) or (_TOTAL_OFF_THE_GRID.fullmatch(text) if leaves_the_grid(game.rules) else None)


def _to_roll(game: Game) -> str:
    """Name the dice to roll, in the order in which they are to be typed."""
    dice_set = game.dice_set
    return (
        ", ".join(map(dice_set.name, dice_set.in_order(game.hand)))
        if dice_set.is_mixed
        else dice_set.counted(game.hand)
    )


class TerminalGame:
    def __init__(
        self, match: Match, strategy_named: Callable[[str], Strategy], tutor: Tutor | None, table: StoredTable | None
    ) -> None:
        """`table` tells where the game is a standoff."""
        self._match, self._strategy_named, self._tutor, self._table = match, strategy_named, tutor, table
        self._standoff_from: int | None = None  # the number of turns played when the present standoff began
        rules = match.heading.rules
        self._help = HELP + (MIXED_HELP if rules.dice_sets else "") + (TWO_FIVES_HELP if rules.two_fives else "")
        self._roll_help = ROLL_HELP.format(roll="115236"[: rules.dice], total="350/2" if rules.piggyback else "350")
        self._roll_help += "; after the /, the dice left" if rules.piggyback else ""
        self._help += BADGE_HELP if rules.most_uses else ""
        self._roll_help += UNNOTED_HELP if rules.most_uses else ""
        self._advises = bool(tutor) and match.heading.real_dice  # unasked, since each roll was typed in for that
        self._help += BEST_MOVE_HELP if self._advises else ""
        self._advised_step: int | None = None  # the match's step at which the best move was last shown
        self._kept: Faces = ()  # typed without r or b, and waiting for one

    def run(self) -> None:
        """Play until the game ends or a player quits."""
        match = self._match
        if self._tutor:
            self._tutor.catch_up(Terminal())  # a long game that is resumed takes a while
        if not match.game.winners and not all(player.strategy for player in match.heading.players):
            print(*[self._roll_help] * match.heading.real_dice, self._help, sep="\n")
        self._show_where_we_are()
        while not match.game.winners or self._takes_the_end_back():
            if self._computers_wait_for_ever():
                print(f"Neither computer has ended the standoff in {_STANDOFF_TURNS} turns, so the game stops here.")
                return
            if decision := match.computer_decision(self._strategy_named):
                self._play(decision)
            elif not match.game.roll and not match.game.offer and not match.heading.real_dice:
                self._play(match.throw(match.game))
            elif not self._ask():
                return
        print(f"Final scores: {scoreboard(match.game, match.names)}")

    def _computers_wait_for_ever(self) -> bool:
        if self._standoff_from is None or not all(player.strategy for player in self._match.heading.players):
            return False
        return self._match.game.turns >= self._standoff_from + _STANDOFF_TURNS

    def _announce_standoff(self) -> None:
        game = self._match.game
        if not (self._table and is_standoff(self._table, game.state)):
            self._standoff_from = None
        elif self._standoff_from is None:
            self._standoff_from = game.turns
            print(STANDOFF)

    def _takes_the_end_back(self) -> bool:
        """Let a slip in typing real dice be undone, even if it has ended the game."""
        if not self._match.heading.real_dice or not self._match.to_take_back:
            return False
        try:
            text = input("Press Enter to finish, or u to take the last move back> ")
        except EOFError:
            return False
        if _COMMANDS.get(text.strip().lower()) != "take back":
            return False
        self._match.take_back()
        self._show_where_we_are()
        return True

    def _show_where_we_are(self) -> None:
        game, names = self._match.game, self._match.names
        if not game.winners:
            to_beat = game.state.to_beat if len(names) > 1 else None  # a lone player's target is always shown
            last = "" if to_beat is None else f", with {to_beat:,} to beat"
            parts = stage_of(game, names), scoreboard(game, names), f"To play: {names[game.mover]}{last}"
            print("\n===", " === ".join(filter(None, parts)))
            self._announce_standoff()
            if game.roll:
                self._show_roll(game, game.roll)

    def _show_roll(self, game: Game, roll: tuple[int, ...]) -> None:
        if self._match.strategy_to_move(game):
            dice = game.dice_set.spoken(roll) if game.dice_set.is_mixed else " ".join(map(face_text, roll))
            print(f"{self._match.names[game.mover]} rolled {dice}.")
        else:
            print_dice(roll, game.dice_set)

    def _show_hold(self, game: Game, decision: Decision) -> None:
        if not game.state.wins_with(hold := game.hold_of(decision.keep)):
            going_on = f", and will roll {game.dice_set.counted(hold.hand)}" if decision.then == "roll" else ""
            name, total = self._match.names[game.mover], game.state.with_hold(hold)[1]
            print(f"{name} kept {game.dice_set.spoken(decision.keep)}: {total:,} in hand{going_on}.")

    def _play(self, *events: Event) -> None:
        """Play some events that were entered together, all of them or none, and say what each did."""
        self._match.play(*events)
        self._kept = ()
        for back in range(-len(events), 0):
            self._report(back)

    def _report(self, back: int) -> None:
        """Say what one event did. `back` is -1 for the last."""
        match = self._match
        before, event, after = match.states[back - 1], match.events[back], match.states[back]
        if isinstance(event, Roll) and event.roll:
            self._show_roll(before, roll_made(before, event))
        elif isinstance(event, Decision) and event.then in ("roll", "bank"):
            self._show_hold(before, event)
        for announcement in announcements(before, event, after, match.names):
            print(announcement.text)
        if isinstance(event, Decision) and after.roll and not match.strategy_to_move(before):  # a use has changed it
            self._show_roll(after, after.roll)
        if self._tutor and event != UNNOTED_USE and (isinstance(event, Decision) or not after.roll):
            moment = self._tutor.moments[back]
            print(f"  {chances_line(moment.chances, match.names, moment.advice.exact)}")
            if self._tutor.is_mistake(moment) and moment.grade != TRIFLE and not match.strategy_to_move(before):
                print(f"  Tutor: {correction(moment)} (u takes it back)")
        if after.turns != before.turns:
            self._show_where_we_are()

    def _ask(self) -> bool:
        """Act on one typed line. Returns False to quit."""
        match, game = self._match, self._match.game
        wanted = f"{game.turn:,} in hand. Keep" if game.roll else f"roll {_to_roll(game)} and type them"
        if game.stays:
            wanted = f"{game.dice_set.spoken(game.stays)} stay. Roll {_to_roll(game)} again and type only those"
        if game.roll and not game.holds:
            wanted = f"{game.turn:,} in hand. Spend a use (s) or take the farkle (f)"
        if game.offer:
            wanted = f"take over {game.offer.total:,} with {game.dice_set.counted(game.offer.hand)}? (y/n)"
        if self._kept:
            wanted = f"keeping {game.dice_set.spoken(self._kept)}. Roll or bank"
        best = self._show_best_move()
        text = " ".join(input(f"{match.names[game.mover]}, {wanted}> ").lower().split())
        try:
            match _COMMANDS.get(text):
                case "quit":
                    return False
                case "help" if best and not text:
                    self._play_if_meant(best)
                case "help":
                    print(OFFER_HELP if game.offer else self._help if game.roll else self._roll_help)
                case "farkle" if not game.roll and match.heading.real_dice:
                    self._play(Roll(()))
                case "farkle" if game.roll and not game.holds:
                    self._play(Decision((), "farkle"))
                case "hint":
                    self._hint()
                case "take back" if self._kept:
                    self._kept = ()
                case "take back":
                    match.take_back()
                    self._show_where_we_are()
                case _ if game.roll:
                    self._decide(*read_move(text, game))
                case _ if game.offer and text in _REPLIES:
                    self._play(Reply(_REPLIES[text]))
                case _ if match.heading.real_dice and (noted := _WITH_USES.fullmatch(text)):
                    self._enter_with_uses(noted["end"], len(re.findall(_SPEND, noted["uses"])))
                case _ if match.heading.real_dice and (total := _typed_total(text, game)):
                    self._enter_total(total["points"], total["left"], uses=0)
                case _ if game.offer:
                    raise IllegalMoveError("type y to take the offer, or n to start afresh")
                case _:
                    self._play(Roll(read_roll(text, game.dice_set, game.hand)))
        except FarkleError as error:
            if not (error.field or isinstance(error, IllegalMoveError)):  # such as a full disk
                raise
            print(f"No: {error.calling_field('the entry')}.")
        return True

    def _show_best_move(self) -> Decision | Reply | None:
        """With real dice and the tutor, say once what is best for the roll or the offer, and give that move."""
        match, game = self._match, self._match.game
        if not (self._tutor and self._advises) or not (game.roll or game.offer) or self._kept:
            return None
        advice = self._tutor.advice
        if self._advised_step != match.step:
            self._advised_step = match.step
            print(recommendation(game.state, advice))
        best = advice.moves[0]
        return Reply(best.turn > 0) if game.offer else Decision(best.hold.faces, best.then)

    def _enter_with_uses(self, end: str, uses: int) -> None:
        """End a turn by its total or as a farkle, and note the uses that were spent in it."""
        if self._match.strategy_to_move():
            raise IllegalMoveError("a computer player spends its own uses")
        if _COMMANDS.get(end) == "farkle":
            self._play(*[UNNOTED_USE] * uses, Roll(()))
        else:
            self._enter_total(end, None, uses)

    def _enter_total(self, text: str, left: str | None, uses: int) -> None:
        if self._match.strategy_to_move():
            raise IllegalMoveError("a computer player needs to see its dice")
        try:
            total = read_points(text)
        except ValueError as error:
            raise IllegalMoveError(error) from None
        game = self._match.game
        if total % STEP and game.state.own_rules.badge.turn_percent != 100:  # only a use makes such a total
            uses = max(uses, 1)
        (total,) = rounded_down(game.rules, (total,), print)
        # The engine does not check this, so that a saved game which has such a total still opens.
        if game.turn <= total < (least := least_bankable(game.state)) and total != game.state.ending.to_hit(
            game.state.scores[0]
        ):
            raise IllegalMoveError(f"by these rules the turn cannot be banked with less than {least:,}")
        self._play(*[UNNOTED_USE] * uses, Total(total, read_hand(left, game.dice_set, "dice") if left else None))

    def _decide(self, faces: Faces, then: str | None) -> None:
        game = self._match.game
        if then:
            self._play_if_meant(_decision(game, faces or self._kept, then))
        else:
            self._kept = game.hold_of(faces).faces

    def _play_if_meant(self, decision: Decision | Reply) -> None:
        danger = isinstance(decision, Decision) and warning(self._match.game, decision)
        if not danger or input(f"{danger} Bank anyway? (y/n)> ").strip().lower() in ("y", "yes"):
            self._play(decision)

    def _hint(self) -> None:
        if not self._tutor or not (self._match.game.roll or self._match.game.offer):
            raise IllegalMoveError("a hint needs a roll" if self._tutor else "hints come with the tutor, which is off")
        advice = self._tutor.advice
        print(recommendation(self._match.game.state, advice))
        print_moves(advice.moves)
