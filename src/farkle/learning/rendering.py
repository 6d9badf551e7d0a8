"""Describe an episode as text."""

from collections.abc import Sequence

from farkle.game.engine import NOBODY, Decision, Game
from farkle.game.spending import use_of
from farkle.learning.encoding import Choice
from farkle.learning.episode import Episode
from farkle.text.phrases import scoreboard, stage_of
from farkle.text.uses import use_in_game


def _choice(game: Game, choice: Choice) -> str:
    hold, left = choice.hold, game.dice_set.counted(choice.hold.hand)
    if use := use_of(game, Decision(hold.faces, choice.then)):
        return f"use the badge to {use_in_game(use, game)}"
    if choice.then == "farkle":
        return "take the farkle"
    if not hold.faces:
        return f"take over {hold.points:,} with {left}" if hold.points else "start afresh"
    then = f"bank {game.state.with_hold(hold)[1]:,}" if choice.then == "bank" else f"roll {left}"
    return f"keep {game.dice_set.spoken(hold.faces)} and {'win' if game.state.wins_with(hold) else then}"


def _state(episode: Episode, names: Sequence[str]) -> str:
    game = episode.game
    if episode.forfeited_by is not None:
        return f"{names[episode.forfeited_by]} took an illegal action and lost."
    if game.winners == (NOBODY,):
        return f"{names[0]} fell short of the target."
    if game.winners:
        return f"{' and '.join(names[winner] for winner in game.winners)} won."
    if episode.is_cut_short:
        return "The game was cut short."
    if not episode.choices:
        return "The game has not begun."
    if game.offer:
        return f"{names[game.mover]} has an offer."
    return f"{names[game.mover]} has {game.turn:,} set aside and rolled {game.dice_set.spoken(game.roll)}."


def rendered(episode: Episode, names: Sequence[str]) -> str:
    """Give the scores, what is happening, and a line for each legal action. `names` is by seat."""
    game = episode.game
    lines = list(filter(None, [stage_of(game, names), scoreboard(game, names), _state(episode, names)]))
    lines += [f"{action:>4}: {_choice(game, choice)}" for action, choice in sorted(episode.choices.items())]
    return "\n".join(lines)
