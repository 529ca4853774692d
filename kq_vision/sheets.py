"""Scored sheets and games, as programs and reports get them. Plain data, without NumPy.

The fields mean what they do in the JSON (docs/programs.md). Cells go by name, and sheets by id.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from kq_rules import Rules, SheetScore, rank
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import Standing, standings
from kq_vision.errors import ScanError
from kq_vision.words import Words

EMPTY = 10  # in place of a digit: the class of an empty cell, and the answer that it is one
OWN = "own"  # in place of another sheet's id: a game of its own, or no retake of any
MAX_SLIPS = 2  # with more digits missing, a sheet isn't miswritten but of other throws
MAX_NAMES_TOLD = 3


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """Grids are six rows of six. Two sheets are equal whatever their files are called."""

    id: str
    index: int
    taken: datetime | None
    digits: list[list[int | None]]
    confidence: list[list[float]]
    uncertain: list[str]
    settled: list[str]
    corners: list[list[float]]
    score: SheetScore | None
    total_range: tuple[int, int] | None
    photo: str = field(default="", compare=False)
    page: int | None = None
    player: str = field(default="", compare=False)
    named_by: str = "file"  # or "person", or "handwriting"
    unnamed: bool = field(default=False, compare=False)  # `player` is only a camera's file name
    suggested: list[str] = field(default_factory=list)  # known players, the likeliest first
    game: int = 0
    duplicate_of: str | None = None
    dropped: bool = False
    answered: list[str] = field(default_factory=list)  # set by a person
    unreadable: list[str] = field(default_factory=list)  # uncertain, with no guess to offer
    twelves: list[str] = field(default_factory=list)  # uncertain, as "12" is written there
    options: dict[str, list[int]] = field(default_factory=dict)  # by uncertain cell, best first
    remarks: list[str] = field(default_factory=list)  # "place-in-doubt", "cut", "beside-cut-sheet"

    @property
    def status(self) -> str:
        """One of "incomplete", "check" and "scored"."""
        return "incomplete" if self.score is None else "check" if self.uncertain else "scored"


@dataclass(frozen=True)
class Placing:
    rank: int
    sheet: str
    player: str
    total: int


@dataclass(frozen=True)
class Disagreement:
    """Against the throws that the sheets share. `extra` includes the sheet's jokers."""

    sheet: str
    extra: list[int]
    missing: list[int]
    cells: list[str]  # open cells that could explain it; while there are any, nobody is blamed


@dataclass(frozen=True)
class Doubt:
    """Why a game is not decided."""

    code: str
    sheet: str | None = None
    cells: tuple[str, ...] = ()
    other: str | None = None  # a sheet: the first of the other game, or the one it may repeat
    names: tuple[str, ...] = ()  # of unread files, or of the players who are waited for
    message: str = ""  # in English

    def told(self, sheets: Mapping[str, Sheet], words: Words) -> str:
        """What is in doubt and what to do. `sheets` are those of all games, by id."""
        own, other = (sheets.get(each or "") for each in (self.sheet, self.other))
        names = [*self.names[:MAX_NAMES_TOLD], *["…"] * (len(self.names) > MAX_NAMES_TOLD)]
        return words(
            f"doubt.{self.code}" + "-for-anyone" * (self.code == "waiting" and not names),
            player=own and own.player,
            game=own and own.game + 1,
            other=other and other.player,
            other_game=other and other.game + 1,
            cells=", ".join(self.cells),
            names=", ".join(names),
        )


@dataclass(frozen=True, kw_only=True)
class Game:
    id: str
    played: datetime | None
    rules: Rules
    sheets: list[Sheet]  # with retakes and dropped ones
    cross_checked: bool
    disagreements: list[Disagreement]
    doubts: list[Doubt]
    kept: bool = False  # it is in the scorebook

    @property
    def decided(self) -> bool:
        return bool(self.ranking) and not self.doubts

    @property
    def counted(self) -> list[Sheet]:
        """Each sheet once, without its further photos, and none that was dropped."""
        return [sheet for sheet in self.sheets if not sheet.duplicate_of and not sheet.dropped]

    @property
    def ranking(self) -> list[Placing]:
        return ranking_of([(s.id, s.player, s.score.total) for s in self.counted if s.score])

    def rank_of(self, sheet: Sheet) -> int | None:
        return next((each.rank for each in self.ranking if each.sheet == sheet.id), None)


@dataclass(frozen=True)
class Problem:
    """A file that gave no sheet."""

    photo: str
    error: ScanError
    page: int | None = None

    @property
    def code(self) -> str:
        return self.error.code

    @property
    def message(self) -> str:
        return self.error.message()


@dataclass(frozen=True)
class ScanResult:
    sheets: list[Sheet]  # in the order of their photos
    games: list[Game]
    errors: list[Problem]
    skipped: list[Problem]


def ranking_of(totals: Sequence[tuple[str, str, int]]) -> list[Placing]:
    """From each sheet's id, player and total."""
    ranks = rank(total for _, _, total in totals)
    placings = (Placing(place, *each) for place, each in zip(ranks, totals, strict=True))
    return sorted(placings, key=lambda placing: placing.rank)


def winners(ranking: Sequence[Placing], decided: bool) -> set[str]:
    """Nobody wins an undecided game, or one with nobody to beat."""
    return {each.sheet for each in ranking if each.rank == 1 and decided and len(ranking) > 1}


def standings_of(games: Sequence[Game]) -> list[Standing]:
    """Without sheets that have no player yet."""
    return standings(
        (sheet.player, sheet.score.total, sheet.id in winners(game.ranking, game.decided))
        for game in games
        for sheet in game.counted
        if sheet.score and not sheet.unnamed
    )


def digits_by_cell(sheet: Sheet) -> dict[str, int | None]:
    return dict(zip(CELL_NAMES, (digit for row in sheet.digits for digit in row), strict=True))
