"""Save and load a game as JSON Lines, which are only ever added to. docs/play.md describes the format."""

import json
import os
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Final, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from farkle.game.checks import starting_seats
from farkle.game.engine import Event, Game
from farkle.kernels.errors import FarkleError, plain_fault
from farkle.kernels.game import MAX_SEATS, Rules, require_seats
from farkle.match.players import Player
from farkle.pipeline.folders import create_file, data_folder, is_system_file
from farkle.pipeline.store.migration import stored_rules
from farkle.pipeline.version import farkle_version

FORMAT: Final = "farkle-game"
FORMAT_VERSION: Final = 4
_READABLE_VERSIONS = (1, 2, 3, 4)  # each adds to the one before; see also `stored_rules`
MAX_RECORD_BYTES = 2_000_000


class Heading(BaseModel):
    """The first line of a saved game."""

    model_config = ConfigDict(frozen=True)

    format: Literal["farkle-game"] = FORMAT
    format_version: int = FORMAT_VERSION
    started: datetime = Field(default_factory=lambda: datetime.now(UTC))
    farkle_version: str | None = None  # that began the game; None in one from before this was noted
    rules: Rules
    rules_name: str | None = None  # what the player called them, such as family.yaml
    players: Annotated[list[Player], Field(min_length=1, max_length=MAX_SEATS)]
    seed: int | None = None
    real_dice: bool = False
    scores: tuple[int, ...] | None = None  # that the game was taken up from, by seat
    uses: tuple[int, ...] | None = None  # that each badge had left then; None for all
    round: int | None = None  # that a game of rounds was taken up in, at the first seat's turn; None for the first

    def first_game(self) -> Game:
        """Make the game as it stood before its first entry, or raise if the scores, uses or round are impossible."""
        require_seats(self.rules, len(self.players))
        seats = starting_seats(self.rules, len(self.players), self.scores, self.uses, self.round)
        return Game.start(self.rules, seats)


class TakeBack(NamedTuple):
    take_back: Annotated[int, Field(ge=1)]  # events


Entry = Event | TakeBack
_ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)


def games_folder() -> Path:
    return Path(os.environ.get("FARKLE_GAMES") or data_folder() / "games").expanduser()


def new_game_path(mark: str | None = None) -> Path:
    """Name a game's file so that it sorts by time. It ends in `mark`, or else in one that cannot be guessed."""
    return games_folder() / f"{datetime.now():%Y%m%d-%H%M%S}-{mark or secrets.token_hex(8)}.jsonl"


def saved_games() -> list[Path]:
    """List the saved games, the most recently played first."""
    files = (path for path in games_folder().glob("*.jsonl") if path.is_file() and not is_system_file(path.name))
    return sorted(files, key=lambda path: path.stat().st_mtime, reverse=True)


def _line(content: object) -> bytes:
    return json.dumps(content).encode() + b"\n"


def _read_heading(path: Path, line: bytes) -> Heading:
    try:
        content = json.loads(line)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise FarkleError(f"{path} is not a Farkle game in UTF-8, or its first line is damaged")
    if content.get("format_version") not in _READABLE_VERSIONS:
        raise FarkleError(
            f"{path} has format version {content.get('format_version')} and this program reads"
            f" up to version {FORMAT_VERSION}; upgrade farkle-solver"
        )
    try:
        heading = Heading.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise FarkleError(f"{path}, line 1: {key}: {plain_fault(fault['msg'])}") from None
    return heading.model_copy(update={"rules": stored_rules(heading.rules, heading.format_version)})


class Record:
    def __init__(self, path: Path, heading: Heading, size: int, whole: int, ends_line: bool = True) -> None:
        """`size` bytes are in the file, and the first `whole` of them are kept on the next write."""
        self.path, self.heading = path, heading
        self._size, self._whole, self._ends_line = size, whole, ends_line

    @classmethod
    def create(cls, heading: Heading, path: Path | None = None) -> Self:
        heading = heading.model_copy(update={"farkle_version": farkle_version()})
        path = path or new_game_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        line = _line(heading.model_dump(mode="json"))
        try:
            create_file(path, line)
        except FileExistsError:
            raise FarkleError(f"{path} exists already; resume it, or name another file") from None
        return cls(path, heading, len(line), len(line))

    @classmethod
    def read(cls, path: Path) -> tuple[Self, dict[int, Entry]]:
        """Open a saved game, and give its entries by line number. A last line that was cut off is left out."""
        if not path.is_file():
            raise FarkleError(f"there is no game at {path}")
        if path.stat().st_size > MAX_RECORD_BYTES:
            raise FarkleError(f"{path}: a game may have at most {MAX_RECORD_BYTES:,} bytes")
        content = path.read_bytes()
        first, *lines = content.split(b"\n")
        heading, entries, whole = _read_heading(path, first), {}, len(content)
        for number, line in enumerate(lines, 2):
            try:
                if line.strip():
                    entries[number] = _ENTRY.validate_json(line)
            except ValidationError:
                if number <= len(lines):
                    raise FarkleError(
                        f"{path}, line {number}: this is no roll, decision, total, reply or take-back"
                    ) from None
                whole -= len(line)
        return cls(path, heading, len(content), whole, content[:whole].endswith(b"\n")), entries

    @property
    def was_cut_off(self) -> bool:
        return self._whole < self._size

    @property
    def changed_elsewhere(self) -> bool:
        return self.path.stat().st_size != self._size

    def append(self, *entries: Entry) -> None:
        added = b"\n" * (not self._ends_line) + b"".join(_line(entry._asdict()) for entry in entries)
        if self._whole + len(added) > MAX_RECORD_BYTES:
            raise FarkleError(f"this game has reached the limit of {MAX_RECORD_BYTES:,} bytes")
        if self.changed_elsewhere:
            raise FarkleError(f"{self.path} was changed by another program; resume it afresh")
        with self.path.open("r+b", buffering=0) as file:
            try:
                file.truncate(self._whole)
                file.seek(self._whole)
                if file.write(added) != len(added):
                    file.truncate(self._whole)
                    raise FarkleError(f"the disk of {self.path} is full; the game is saved up to the move before")
            finally:
                self._size = file.seek(0, os.SEEK_END)
        self._whole, self._ends_line = self._size, True
