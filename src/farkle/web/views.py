"""Describe a game for the JSON API. Whatever a client shows of the rules is worked out here."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import combinations

from farkle.advice.caveats import STANDOFF
from farkle.game.engine import Decision, Faces, Game, Reply
from farkle.game.spending import roll_made
from farkle.kernels.errors import command_line
from farkle.kernels.game import MAX_SEATS, ORDINARY, Rules, face_text
from farkle.match.match import Match
from farkle.match.review import Tutor
from farkle.service.catalog import Catalog
from farkle.text.announcements import Announcement, announcements, warning
from farkle.text.phrases import correction, whole_move
from farkle.text.rules import scoring_table, sentences
from farkle.text.uses import use_in_game
from farkle.web import schemas


def rules_view(rules: Rules, catalog: Catalog) -> schemas.RulesView:
    return schemas.RulesView(
        name=catalog.name_of(rules),
        sentences=list(sentences(rules)),
        scoring=scoring_table(rules),
        target=rules.target,
        rounds=rules.rounds,
        dice=rules.dice,
        dice_sets=[[die.label for die in dice] for dice in rules.dice_sets or [(ORDINARY,) * rules.dice]],
        opening=rules.opening,
        farkle_counts=rules.farkle_counts,
        scores_fall=bool(rules.penalty),
        max_players=MAX_SEATS,
    )


def saved_view(match: Match, catalog: Catalog) -> schemas.SavedGame:
    return schemas.SavedGame(
        id=match.record.path.stem,
        played=datetime.fromtimestamp(match.record.path.stat().st_mtime, UTC),
        rules=catalog.name_of(match.heading.rules),
        players=_seats(match),
        winners=list(match.game.winners),
    )


def game_view(
    match: Match, rules: schemas.RulesView, decision: Decision | Reply | None, tutor: Tutor | None
) -> schemas.GameView:
    """Describe a game. `decision` is that of the computer that is to decide, if any."""
    game = match.game
    farkled = _farkled(match)
    lost = match.states[-2] if farkled else game
    computer = None
    if match.strategy_to_move() and not game.winners:
        keep, then = decision if isinstance(decision, Decision) else Decision((), "roll")
        computer = schemas.Choice(keep=list(keep), then=then, take_offer=decision == Reply(True))
    return schemas.GameView(
        id=match.record.path.stem,
        step=match.step,
        rules=rules,
        players=_seats(match),
        mover=game.mover,
        round=game.round,
        leader=game.leader,
        turn=game.turn,
        to_beat=None if game.winners else game.state.to_beat,
        roll=list(game.roll),
        kinds=_kinds(lost),
        to_roll=[_kinds(game)[kind] for kind in game.dice_set.in_order(game.offer.hand if game.offer else game.hand)],
        offer=(game.offer.total, game.dice_set.size(game.offer.hand)) if game.offer else None,
        aside=[] if len(farkled) == game.rules.dice else list(map(list, lost.aside)),
        farkled=list(farkled),
        holds=list(_holds(game)),
        uses=[schemas.UseView(keep=list(use.dice), action=use_in_game(use, game)) for use in game.uses],
        refused=[] if computer else list(_refused(game)),
        computer=computer,
        announcements=[*_announcements(match), *_caveats(match, tutor)],
        winners=list(game.winners),
        can_take_back=bool(match.to_take_back) and not match.heading.real_dice,
        read_only=why_read_only(match),
        chances=[chances.tolist() for chances in tutor.chances] if tutor else None,
        exact=not tutor or tutor.exact,
        verdict=_verdict(match, tutor) if tutor else None,
    )


def _farkled(match: Match) -> Faces:
    """Give the roll that has just scored nothing, if it is no longer waiting for a decision."""
    if match.game.roll or not match.events:
        return ()
    before, last = match.states[-2], match.events[-1]
    return before.roll if isinstance(last, Decision) and last.then == "farkle" else roll_made(before, last)


def why_read_only(match: Match) -> str | None:
    if not match.heading.real_dice:
        return None
    command = command_line("play", match.record.path.stem)
    return f"this game is played with real dice, which are typed in the terminal: {command}"


def _kinds(game: Game) -> list[str]:
    """Name each kind of the mover's dice. In a game with only fair dice, the name is empty."""
    return list(map(game.dice_set.name, range(len(game.dice_set.kinds)))) if game.rules.dice_sets else [""]


def _seats(match: Match) -> list[schemas.SeatView]:
    views = []
    for number, seat in enumerate(match.game.seats):
        badge = match.game.rules.for_seat(number).badge
        views.append(
            schemas.SeatView(
                name=match.names[number],
                strategy=match.heading.players[number].strategy,
                score=seat.score,
                on_board=seat.on_board,
                farkles=seat.farkles,
                badge=badge.title if badge.tier else None,
                uses=badge.uses - seat.spent,
            )
        )
    return views


def _holds(game: Game) -> Iterator[schemas.HoldView]:
    for hold in game.holds:
        cannot_bank = game.state.obstacle(hold, "bank")
        yield schemas.HoldView(
            keep=list(hold.faces),
            points=hold.points,
            turn=game.state.with_hold(hold)[1],
            dice_left=hold.dice_left,
            secure=hold.secure,
            wins=game.state.wins_with(hold),
            cannot_roll=game.state.obstacle(hold, "roll"),
            cannot_bank=cannot_bank,
            bank_warning=None if cannot_bank else warning(game, Decision(hold.faces, "bank")),
        )


def _refused(game: Game) -> Iterator[schemas.RefusedView]:
    roll = sorted(game.roll)
    selections = {keep for size in range(1, len(roll) + 1) for keep in combinations(roll, size)}
    for keep in sorted(selections - {hold.faces for hold in game.holds}):
        yield schemas.RefusedView(keep=list(keep), spare=list(game.spare_dice(keep)), why=game.why_no_hold(keep))


def _announcements(match: Match) -> Iterator[Announcement]:
    """Announce the last move. A decision to roll and its roll count as one move."""
    count = len(match.events)
    before = match.events[-2] if count > 1 else None
    rolled_on = False
    if isinstance(before, Decision | Reply):
        rolled_on = not match.states[-2].roll and match.states[-2].turns == match.states[-3].turns
    for number in range(max(count - 1 - rolled_on, 0), count):
        yield from announcements(match.states[number], match.events[number], match.states[number + 1], match.names)


def _caveats(match: Match, tutor: Tutor | None) -> Iterator[Announcement]:
    """Announce the table's caveats as the game begins, and a standoff for as long as it lasts."""
    if tutor and tutor.is_standoff:
        yield Announcement("standoff", STANDOFF)
    elif tutor and not match.events:
        for text in tutor.caveats:
            yield Announcement("caveat", text)


def _verdict(match: Match, tutor: Tutor) -> schemas.Verdict | None:
    people = sum(not player.strategy for player in match.heading.players)
    for moment in reversed(tutor.moments):
        if moment.played and not match.strategy_to_move(moment.before):
            mistake = tutor.is_mistake(moment)
            praise = "It was right" if moment.advice.exact else "By the estimate, it was fine"
            text = correction(moment) if mistake else f"{praise} to {whole_move(moment.played)}."
            # It is still on screen when the next person's turn begins.
            whose = f"{match.names[moment.before.mover]}: " if people > 1 else ""
            return schemas.Verdict(mistake=mistake, about=_occasion(moment.before), text=whose + text)
    return None


def _occasion(game: Game) -> str:
    """Say which decision a game was at. Its verdict stays on screen over other dice."""
    faces = " ".join(map(face_text, game.roll))
    faced = f"the offer of {game.offer.total:,}" if game.offer else f"the roll {faces}"
    return f"Round {game.round}, on {faced}"
