"""Who can take a seat: a person, or a computer player by its name."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from farkle.kernels.errors import FarkleError
from farkle.match.characters import is_control, is_visible
from farkle.strategies.registry import UnknownStrategyError, strategy_name, with_absolute_path

MAX_NAME = 24

_PERSON = ("human", "person", "me", "you")


def _player_name(text: str) -> str:
    if len(text.strip()) > MAX_NAME or any(map(is_control, text)) or not any(map(is_visible, text)):
        raise ValueError(f"a name has 1 to {MAX_NAME} printable characters")
    return text.strip()


StrategyName = Annotated[str, AfterValidator(strategy_name)]


class Player(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, AfterValidator(_player_name)]
    strategy: StrategyName | None = None  # None for a person


def read_seat(text: str, number: int, alone: bool) -> Player:
    """Read `human`, `human:Ann` or a strategy's name. `alone` says that no other seat is a person's."""
    kind, _, name = text.partition(":")
    try:
        if kind.strip().lower() in _PERSON:
            return Player(name=_player_name(name or ("You" if alone else f"Player {number}")))
        strategy = strategy_name(text)  # with the path of a rules file, it can be too long for a name
        name = strategy if len(strategy) <= MAX_NAME else f"{strategy[: MAX_NAME - 3]}..."
        return Player(name=name, strategy=with_absolute_path(strategy))
    except ValueError as error:
        hint = "; a person is human or human:NAME" if isinstance(error, UnknownStrategyError) else ""
        raise FarkleError(f"seat {number}: {error}{hint}") from None


def read_seats(texts: Sequence[str]) -> list[Player]:
    people = sum(text.partition(":")[0].strip().lower() in _PERSON for text in texts)
    return [read_seat(text, number, people == 1) for number, text in enumerate(texts, 1)]


def shown_names(players: Sequence[Player]) -> list[str]:
    """Name each player, adding the seat number where two have the same name."""
    counts = Counter(player.name for player in players)
    return [f"{p.name} ({seat})" if counts[p.name] > 1 else p.name for seat, p in enumerate(players, 1)]
