"""The JSON that the server takes and gives. /api/openapi.json is made from these."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from farkle.game.turn_rules import Then
from farkle.kernels.game import MAX_DICE, MAX_SEATS
from farkle.match.players import Player, StrategyName
from farkle.pipeline.dice_names import Listed
from farkle.service.variants import DiceSets
from farkle.text.announcements import Announcement

Winners = Annotated[
    list[int], Field(description="Seats, from 0; none until the end. It is [-1] if a lone player has fallen short.")
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RulesChoice(Request):
    """Rules on offer, with other dice or another target if those are given."""

    rules: str | None = Field(None, description="A name from /api/rules; the first when absent.")
    dice_sets: DiceSets | None = Field(None, description="A line such as odd:2,pie/lucky:2, or a list for each seat.")
    target: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None


class RulesQuery(Request):
    """The same in an address."""

    rules: str = ""
    dice_sets: str = ""
    target: str = ""


class NewGame(RulesChoice):
    players: Annotated[list[Player], Field(min_length=1, max_length=MAX_SEATS)]
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    uses: tuple[int, ...] | None = Field(None, description="That each seat's badge starts with; all when absent.")
    round: int | None = Field(None, description="That a game of rounds starts in; the first when absent.")
    key: Annotated[str, Field(min_length=16)] | None = Field(
        None, description="Random text. If the same request comes again, it gets the game that it started before."
    )


class Preparation(RulesChoice):
    game: str | None = Field(None, description="In place of `rules`: that game's.")
    players: Annotated[int, Field(ge=1, le=MAX_SEATS)] = 2
    strategy: StrategyName | None = Field(
        "estimate", description="The tutor needs what `estimate` does. With `game`, null asks only for its players."
    )


class Question(RulesQuery):
    """Written as for `farkle advise` and `farkle odds`."""

    scores: str
    turn: str = "0"
    roll: str = ""
    dice: str = ""
    farkles: str = ""
    on_board: str = ""
    mover: int | None = None
    round: int | None = None
    uses: str = ""
    offer: str = ""
    kept: str = ""


class Listing(Request):
    known: str = Field("", description="Games' ids, with commas between. Other machines are told only of these.")
    skip: Annotated[int, Field(ge=0)] = 0


class Step(Request):
    step: int = Field(description="The game's `step`, so that a repeated or stale request changes nothing.")


class Choice(BaseModel):
    keep: Annotated[list[int], Field(max_length=MAX_DICE)] | str = Field(
        [], description="Marks, or faces as they are typed in the terminal; none at the start of a turn."
    )
    then: Then = Field(
        description="`badge` spends a use on the dice of `keep`; `farkle` takes a farkle that a use could undo."
    )
    take_offer: bool = Field(False, description="With the first roll of a turn that has an `offer`.")


class MoveRequest(Step, Choice):
    pass


class DieView(Listed):
    name: str


class RulesView(BaseModel):
    name: str
    sentences: list[str]
    scoring: dict[str, str]
    target: int
    rounds: int | None = Field(
        description="The turns that everybody has in a game of rounds, which one can play alone."
    )
    dice: int
    dice_sets: list[list[str]] = Field(description="The dice by name: one set for everybody, or one for each seat.")
    opening: int
    farkle_counts: int = Field(description="Above 1 under a penalty that counts farkles in a row.")
    scores_fall: bool
    max_players: int


class SeatView(Player):
    name: str
    score: int
    on_board: bool
    farkles: int
    badge: str | None = Field(description="Its title; null if the seat has none, or it is cancelled.")
    uses: int = Field(description="Of the badge, that are left.")


class HoldView(BaseModel):
    keep: list[int]
    points: int
    turn: int = Field(description="The turn total with it.")
    dice_left: int
    secure: bool
    wins: bool = Field(description="Whether keeping these dice wins the game at once.")
    cannot_roll: str | None = Field(description="Why not, if the rules forbid it.")
    cannot_bank: str | None
    bank_warning: str | None = Field(description="If banking is legal, but loses the game.")


class UseView(BaseModel):
    keep: list[int] = Field(description="The dice that it acts on.")
    action: str


class RefusedView(BaseModel):
    keep: list[int]
    spare: list[int] = Field(description="The dice among them that are at fault.")
    why: str


class Verdict(BaseModel):
    mistake: bool
    about: str = Field(description="Which decision is judged: its round, and the roll or the offer.")
    text: str


class SavedGame(BaseModel):
    id: str
    played: datetime
    rules: str
    players: list[SeatView]
    winners: Winners


class SavedGames(BaseModel):
    games: list[SavedGame]
    next: int | None = Field(description="The `skip` that gives older games, if there are any.")


class GameView(BaseModel):
    id: str
    step: int
    rules: RulesView
    players: list[SeatView]
    mover: int
    round: int = Field(description="From 1.")
    leader: int | None = Field(description="The seat that the others must pass, in a play-off.")
    turn: int = Field(description="Points set aside, without the roll that is showing.")
    to_beat: int | None = Field(description="In the final round, a play-off or the last of the rounds.")
    roll: list[int] = Field(description="Marks, waiting for a decision; empty when the mover is to roll.")
    kinds: list[str] = Field(
        description="The name of each kind of die in `roll`, `aside` and `farkled`; empty if fair."
    )
    to_roll: list[str] = Field(description="The mover's dice to roll, or those on offer; named as in `kinds`.")
    offer: tuple[int, int] | None = Field(description="The total and how many dice the mover may take over.")
    aside: list[list[int]]
    farkled: list[int] = Field(description="The roll that has just ended a turn; `aside` is then that turn's.")
    holds: list[HoldView]
    uses: list[UseView] = Field(description="The ways to spend a use of the mover's badge on the roll.")
    refused: list[RefusedView] = Field(description="On a person's turn, every other selection of the roll.")
    computer: Choice | None = Field(description="On a computer's turn, the only move that is taken.")
    announcements: list[Announcement] = Field(description="Of the last move.")
    winners: Winners
    can_take_back: bool
    read_only: str | None = Field(description="Why the game cannot be played here, if it cannot.")
    chances: list[list[float]] | None = Field(description="By seat, at the start and after each event; needs a table.")
    exact: bool = Field(description="False if the chances and the verdict are estimates.")
    verdict: Verdict | None = Field(description="On the last decision that a person made; needs a table.")
