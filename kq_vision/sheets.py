"""Scored sheets and games, as programs and reports get them. Plain data, without NumPy.

The fields have the same meaning as in the JSON (docs/programs.md). A cell is referred to by its
name, such as "C2", and a sheet by its id.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from numbers import Integral
from typing import TypeVar

from kq_rules import Rules, SheetScore, rank, score_sheet
from kq_rules.house_rules import DEFAULT_RULES
from kq_rules.sheet import CELL_NAMES, as_rows, in_reading_order
from kq_rules.standings import Standing, name_key, standings
from kq_vision.errors import ScanError
from kq_vision.words import Words, listing

EMPTY = 10  # stands in for a digit where a cell is empty
# A person's answer may name another sheet, by its id. This value stands for "no other sheet". A
# sheet that is moved to OWN gets a game of its own, and a photo that is a retake of OWN shows a
# sheet of its own.
OWN = "own"
# A player may miswrite this many of a game's throws. A sheet that lacks more of them is taken to
# have been played with other throws.
MAX_SLIPS = 2
# A doubt's message lists at most so many names and cells.
MAX_LISTED_NAMES = 3
MAX_LISTED_CELLS = 8


@dataclass(frozen=True, kw_only=True)
class SheetSummary:
    """Whose a sheet is, and its total. That is all that a ranking or the standings need."""

    id: str
    player: str = field(default="", compare=False)
    named_by: str = "file"  # or "person", or "handwriting"
    unnamed: bool = field(default=False, compare=False)  # `player` is only a camera's file name
    game: int = 0  # the index of its game among the games that are shown
    duplicate_of: str | None = None  # for a retake, the id of the sheet's photo that is ranked
    dropped: bool = False  # a person has left it out of its game
    known_total: int | None = None  # the total, where there are no digits to work it out from
    # The lowest and highest total that the likely readings of the uncertain cells give.
    total_range: tuple[int, int] | None

    @property
    def total(self) -> int | None:
        """The sheet's points, or None while it is incomplete."""
        return self.known_total

    @property
    def unsure(self) -> bool:
        """Whether its uncertain cells could move the total."""
        return self.total_range is not None and self.total_range[0] < self.total_range[1]


AnySheet = TypeVar("AnySheet", bound=SheetSummary)


@dataclass(frozen=True, kw_only=True)
class Sheet(SheetSummary):
    """One player's sheet, scored. Two sheets can be equal although their files' names differ.

    `digits` and `confidence` are six rows of six. They are empty lists if only the total is known.
    """

    index: int  # its number among the sheets of its photo, from 0
    taken: datetime | None
    digits: list[list[int | None]]
    confidence: list[list[float]]
    uncertain: list[str]  # cells that a person should check, the most important first
    settled: list[str]  # cells that the written bars or the game's other sheets have decided
    corners: list[list[float]]
    score: SheetScore | None
    rules: Rules = field(default=DEFAULT_RULES, compare=False, repr=False)  # used for `score`
    photo: str = field(default="", compare=False)
    page: int | None = None
    suggested: list[str] = field(default_factory=list)  # known players, the likeliest first
    answered: list[str] = field(default_factory=list)  # cells that a person has set
    unreadable: list[str] = field(default_factory=list)  # uncertain cells with no guess to offer
    twelves: list[str] = field(default_factory=list)  # uncertain cells with a 12 or a joker's sign
    # The digits that each uncertain cell may hold, the likeliest first.
    options: dict[str, list[int]] = field(default_factory=dict)
    # Warnings about the photo: "place-in-doubt" (the field's position is unsure), "cut" (the edge
    # runs through cells), "beside-cut-sheet" (another sheet in it can't be scored) and "shaken".
    remarks: list[str] = field(default_factory=list)
    # The verdict on its written bars: "nothing", "all-right", "miscounted" or "most-disagree".
    bars: str = "nothing"
    # The bars that differ from their lines' points, each with "line", "written" and "points".
    miscounted: list[dict[str, str | int]] = field(default_factory=list)
    # If some bars are miscounted: the lines whose bars couldn't be checked.
    unchecked_bars: list[str] = field(default_factory=list)
    # Of the settled cells: those that couldn't be seen, and those that the written bars settled.
    # The others were settled by the game's other sheets.
    settled_hidden: list[str] = field(default_factory=list)
    settled_by_bars: list[str] = field(default_factory=list)

    @property
    def total(self) -> int | None:
        """The sheet's points, or None while it is incomplete."""
        return self.score.total if self.score else self.known_total

    @property
    def status(self) -> str:
        """One of "incomplete", "check" and "scored"."""
        if self.total is None:
            return "incomplete"
        return "check" if self.uncertain else "scored"

    def corrected(self, cells: Mapping[str, int | None]) -> "Sheet":
        """Return a copy with some cells set, as in `{"C2": 7}`, and scored by the same rules.

        None makes a cell empty. Nothing is stored. Raises `ValueError` for an unknown cell or a
        number that is no digit, and `TypeError` for anything of another type.
        """
        answers = _checked_answers(cells)
        digits = digits_by_cell(self) | answers
        confidence = dict(zip(CELL_NAMES, in_reading_order(self.confidence), strict=True))
        confidence |= dict.fromkeys(answers, 1.0)

        def unanswered(names: list[str]) -> list[str]:
            return [name for name in names if name not in answers]

        changed = replace(
            self,
            digits=as_rows(list(digits.values())),
            confidence=as_rows(list(confidence.values())),
            answered=[name for name in CELL_NAMES if name in answers or name in self.answered],
            uncertain=unanswered(self.uncertain),
            unreadable=unanswered(self.unreadable),
            twelves=unanswered(self.twelves),
            settled=unanswered(self.settled),
            settled_hidden=unanswered(self.settled_hidden),
            settled_by_bars=unanswered(self.settled_by_bars),
            options={name: self.options[name] for name in unanswered(list(self.options))},
        )
        if changed.digits != self.digits:  # The written bars were compared with the old digits.
            changed = replace(changed, bars="nothing", miscounted=[], unchecked_bars=[])
        return _scored_again(changed)


def _checked_answers(cells: Mapping[str, int | None]) -> dict[str, int | None]:
    """Check what `Sheet.corrected` was given, and spell the cells' names with capitals."""
    accepted = 'a dict of cells from "A1" to "F6" and digits from 0 to 9 or None, as in {"C2": 7}'
    if not isinstance(cells, Mapping):
        raise TypeError(f"corrected() takes {accepted}, not {type(cells).__name__}")
    answers: dict[str, int | None] = {}
    for name, digit in cells.items():
        message = f"corrected() takes {accepted}, not {name!r}: {digit!r}"
        if not isinstance(name, str) or not (digit is None or isinstance(digit, Integral)):
            raise TypeError(message)
        if name.upper() not in CELL_NAMES or digit not in (None, *range(10)):
            raise ValueError(message)
        answers[name.upper()] = None if digit is None else int(digit)
    return answers


def _scored_again(sheet: Sheet) -> Sheet:
    """Work out a sheet's score and the range of its total from the digits that it now has."""
    # Import this late, so that `import kq_vision` doesn't load NumPy.
    from kq_vision.total_range import total_range

    digits = [digit for row in sheet.digits for digit in row if digit is not None]
    if len(digits) < len(CELL_NAMES):
        return replace(sheet, score=None, total_range=None)
    options = {CELL_NAMES.index(name): likely for name, likely in sheet.options.items()}
    return replace(
        sheet,
        score=score_sheet(as_rows(digits), sheet.rules),
        total_range=total_range(digits, options, sheet.rules),
    )


def total_only(sheet_id: str, total: int | None, player: str) -> Sheet:
    """Make the result for a sheet of which a person has typed only the total."""
    return Sheet(
        id=sheet_id,
        player=player or sheet_id,
        named_by="person" if player else "file",
        unnamed=not player,
        known_total=total,
        total_range=None if total is None else (total, total),
        index=0,
        taken=None,
        digits=[],
        confidence=[],
        uncertain=[],
        settled=[],
        corners=[],
        score=None,
    )


@dataclass(frozen=True)
class Placing:
    """One line of a game's ranking. Sheets with equal totals share a rank."""

    rank: int
    sheet: str
    player: str
    total: int


@dataclass(frozen=True)
class Disagreement:
    """How a sheet's digits differ from the throws that its game's sheets share.

    `extra` has the digits that the sheet holds beyond those throws, including the digits that the
    player chose for jokers. `missing` has the throws that the sheet lacks.
    """

    sheet: str
    extra: list[int]
    missing: list[int]
    # Unanswered cells that may be misread. The player is blamed only if there are none.
    cells: list[str]


@dataclass(frozen=True)
class Doubt:
    """A reason why a game is not decided."""

    code: str
    sheet: str | None = None
    cells: tuple[str, ...] = ()
    # The id of a second sheet. It is in another game that `sheet` may belong to, or `sheet` may be
    # a retake of it.
    other: str | None = None
    names: tuple[str, ...] = ()  # of unread files, or of the players who are waited for
    message: str = ""  # in English

    def describe(self, sheets: Mapping[str, SheetSummary], words: Words) -> str:
        """Say what is in doubt and what to do. `sheets` are those that a person sees, by id."""
        sheet = sheets.get(self.sheet or "")
        other = sheets.get(self.other or "")
        key = f"doubt.{self.code}"
        if self.sheet and not sheet:
            key = "doubt.sheet-elsewhere"
        elif self.code in ("which-game", "retake") and not other:
            key += "-unknown"
        elif self.code in ("waiting", "unread-photo") and not self.names:
            key = "doubt.waiting-for-anyone"
        names = words.join(self.names)
        if len(self.names) > MAX_LISTED_NAMES:
            names = listing(self.names, MAX_LISTED_NAMES)
        return words(
            key,
            player=sheet and sheet.player,
            game=sheet and sheet.game + 1,
            other=other and other.player,
            other_game=other and other.game + 1,
            cells=listing(self.cells, MAX_LISTED_CELLS),
            names=names,
        )


@dataclass(frozen=True)
class OpenCells:
    """Cells that are worth a question, although the winners are sure."""

    sheet: str
    cells: list[str]


def _counted(sheets: Iterable[AnySheet]) -> list[AnySheet]:
    return [sheet for sheet in sheets if not sheet.duplicate_of and not sheet.dropped]


def _of_player(sheets: Iterable[AnySheet], player: str) -> list[AnySheet]:
    return [s for s in sheets if not s.unnamed and name_key(s.player) == name_key(player)]


@dataclass(frozen=True, kw_only=True)
class GameSummary:
    """A game's players, totals and doubts, without its digits. Thousands of these load quickly."""

    id: str
    played: datetime | None
    rules: Rules
    sheets: Sequence[SheetSummary]
    doubts: list[Doubt]
    accepted: bool = False  # a person lets the ranking stand, whatever is in doubt
    day: date | None = None  # the day that a kept game counts for, which ends at 5 a.m.
    number: int = 0  # its number among the kept games of that day, from 1

    @property
    def label(self) -> str:
        """What a person calls a kept game, such as "2026-11-07/2"."""
        return f"{self.day}/{self.number}"

    @property
    def decided(self) -> bool:
        """Whether the ranking stands: nothing is in doubt, or a person has accepted it."""
        return bool(self.ranking) and (self.accepted or not self.doubts)

    @property
    def counted(self) -> Sequence[SheetSummary]:
        """The sheets that count, which are all but retakes and dropped sheets."""
        return _counted(self.sheets)

    @cached_property
    def ranking(self) -> list[Placing]:
        """The sheets that count and have a total, the highest total first."""
        totals = [(s.id, s.player, s.total) for s in self.counted if s.total is not None]
        ranks = rank(total for _, _, total in totals)
        placings = [Placing(number, *row) for number, row in zip(ranks, totals, strict=True)]
        return sorted(placings, key=lambda placing: placing.rank)

    @property
    def leaders(self) -> list[str]:
        """The ids of the sheets in first place. A sheet with nobody to beat doesn't lead."""
        first = [placing.sheet for placing in self.ranking if placing.rank == 1]
        return first if len(self.ranking) > 1 else []

    @cached_property
    def winners(self) -> set[str]:
        """The ids of the winning sheets. Empty if the game is undecided or ranks only one sheet."""
        return set(self.leaders) if self.decided else set()

    def sheets_of(self, player: str) -> Sequence[SheetSummary]:
        """The player's sheets that count."""
        return _of_player(self.counted, player)

    def rank_of(self, sheet: SheetSummary) -> int | None:
        """Return a sheet's rank, or None if it isn't in the ranking."""
        return next((line.rank for line in self.ranking if line.sheet == sheet.id), None)


AnyGame = TypeVar("AnyGame", bound=GameSummary)


@dataclass(frozen=True, kw_only=True)
class Game(GameSummary):
    """Sheets that are ranked together, with their digits."""

    sheets: list[Sheet]  # with retakes and dropped ones
    cross_checked: bool  # two or more sheets share their throws
    disagreements: list[Disagreement]
    kept: bool = False  # it is in the scorebook
    questions: list[OpenCells] = field(default_factory=list)
    # For each new player, one example of each digit, for a person to check at a glance.
    digit_checks: list[OpenCells] = field(default_factory=list)

    @property
    def counted(self) -> list[Sheet]:
        """The sheets that count, which are all but retakes and dropped sheets."""
        return _counted(self.sheets)

    def sheets_of(self, player: str) -> list[Sheet]:
        """The player's sheets that count."""
        return _of_player(self.counted, player)


@dataclass(frozen=True)
class Problem:
    """A file that gave no sheet."""

    photo: str
    error: ScanError
    page: int | None = None

    @property
    def code(self) -> str:
        """The kind of problem, as in the JSON's "errors"."""
        return self.error.code

    @property
    def message(self) -> str:
        """The cause and what to do about it, in English."""
        return self.error.message()


@dataclass(frozen=True)
class ScanResult:
    """The sheets and games in some photos, and the files that gave none."""

    sheets: list[Sheet]  # in the order of their photos
    games: list[Game]
    errors: list[Problem]
    skipped: list[Problem]


def standings_of(games: Iterable[GameSummary]) -> list[Standing]:
    """Work out how each player has done. Sheets without a player are left out."""
    return standings(
        (sheet.player, sheet.total, sheet.id in game.winners)
        for game in games
        for sheet in game.counted
        if sheet.total is not None and not sheet.unnamed
    )


def digits_by_cell(sheet: Sheet) -> dict[str, int | None]:
    """Give a sheet's digits by their cells' names. It has none if only its total is known."""
    return dict(zip(CELL_NAMES, (digit for row in sheet.digits for digit in row), strict=False))


def numbered(games: Sequence[Game]) -> list[Game]:
    """Give each sheet its game's index, and each doubt its English message."""
    games = [
        replace(game, sheets=[replace(sheet, game=number) for sheet in game.sheets])
        for number, game in enumerate(games)
    ]
    sheets = {sheet.id: sheet for game in games for sheet in game.sheets}
    words = Words("en")
    return [
        replace(game, doubts=[replace(d, message=d.describe(sheets, words)) for d in game.doubts])
        for game in games
    ]
