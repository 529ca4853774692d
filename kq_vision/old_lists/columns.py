"""Which column of a list holds what. Above all: which columns are players."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.errors import KqError
from kq_vision.old_lists.cells import is_away, looks_like_date, parse_total
from kq_vision.old_lists.headings import Heading, is_header, kind_of, own_words, player_in
from kq_vision.old_lists.tables import Row

MIN_PATTERN_ROWS = 3  # in fewer, a player's totals could count up or add up by chance


def column_letters(column: int) -> str:
    """A column as a spreadsheet names it: "A" for 0, "AA" for 26."""
    rest, letter = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + letter)


@dataclass(frozen=True)
class Section:
    """A header and the rows under it. A table may have several, such as one for each year."""

    header: Row
    rows: list[Row]

    @cached_property
    def filled(self) -> list[int]:
        """The columns that hold anything below the header."""
        return sorted({at for row in self.rows for at, cell in enumerate(row.cells) if cell})

    def name(self, column: int) -> str:
        return self.header.cell(column) or column_letters(column)

    def columns(self, kind: Heading) -> list[int]:
        return [at for at, heading in enumerate(self.header.cells) if kind_of(heading) is kind]

    def column(self, *kinds: Heading) -> int | None:
        """The first column of the first of these kinds that the header has."""
        return next((at for kind in kinds for at in self.columns(kind)), None)

    def own_column(self, key: str) -> int | None:
        """The column that the scanner's own CSV heads with the text for `key`."""
        headings = [heading.lower() for heading in self.header.cells]
        return next((at for at, heading in enumerate(headings) if heading in own_words(key)), None)

    @cached_property
    def date_column(self) -> int:
        """The column with the dates, as one headed "Tag" may hold weekdays."""
        headed = self.columns(Heading.DATE)
        unheaded = [at for at in self.filled if not self.header.cell(at)]
        for column in headed + unheaded:
            if any(looks_like_date(row.cell(column)) for row in self.rows):
                return column
        return headed[0]

    @cached_property
    def digit_columns(self) -> list[int]:
        """The columns A1 to F6 of the scanner's own CSV, or none in any other list."""
        headings = [heading.upper() for heading in self.header.cells]
        if set(CELL_NAMES) <= set(headings):
            return [headings.index(cell) for cell in CELL_NAMES]
        return []

    @cached_property
    def clock_column(self) -> int | None:
        return self.column(Heading.CLOCK)

    @cached_property
    def player_and_total(self) -> tuple[int, int] | None:
        """The columns of names and of totals, if the list has a row for each sheet."""
        player, total = self.column(Heading.PLAYER), self.column(Heading.TOTAL, Heading.SUM)
        if player is None or total is None:
            return None
        if all(not row.cell(player) or row.cell(player).isdigit() for row in self.rows):
            return None  # "Spieler" counts the players
        between = self.header.cells[self.date_column + 1 : player]
        if "" in between and any(heading and not kind_of(heading) for heading in between):
            return None  # standings beside the players' columns, set off by an empty one
        return player, total


def _heads_unnamed_dates(row: Row, below: Row) -> bool:
    """Whether a row has only names, and an empty cell above the date in the row below."""
    if any(cell[:1].isdigit() for cell in row.cells):
        return False
    dates = [at for at, cell in enumerate(below.cells) if looks_like_date(cell)]
    return bool(dates) and not row.cell(dates[0]) and sum(map(bool, row.cells)) > 1


def sections(rows: Sequence[Row]) -> Iterator[Section]:
    """Cuts a table at its headers. What stands above the first one is in no section."""
    starts = [at for at, row in enumerate(rows) if is_header(row.cells)]
    if not starts:
        pairs = enumerate(itertools.pairwise(rows))
        starts = [at for at, (row, below) in pairs if _heads_unnamed_dates(row, below)][:1]
    for start, end in itertools.pairwise([*starts, len(rows)]):
        yield Section(rows[start], list(rows[start + 1 : end]))


def _counts_up(numbers: Sequence[int | None]) -> bool:
    """Whether a column numbers the games: 1, 2, 3, perhaps from 1 again on each evening."""
    known = [number for number in numbers if number is not None]
    steps = itertools.pairwise([0, *known])
    return len(known) >= MIN_PATTERN_ROWS and all(now in (1, last + 1) for last, now in steps)


def _is_worked_out(column: int, heading: str, totals: dict[int, list[int | None]]) -> bool:
    """Whether a column is the sum of the others, or under "Max" or "Min" their extreme.

    Only its numbers can tell the highest total from a player called Max.
    """
    extreme = {"max": max, "min": min}.get(heading.lower().rstrip("."))
    matches = 0
    for at, own in enumerate(totals[column]):
        if own is None:
            continue
        in_row = [numbers[at] for other, numbers in totals.items() if other != column]
        others = [number for number in in_row if number is not None]
        if not others or own != (extreme(others) if extreme else sum(others)):
            return False
        if len(others) > 1:
            matches += 1
    return matches >= (1 if extreme else MIN_PATTERN_ROWS)


def player_columns(section: Section, rows: Sequence[Row]) -> dict[int, str]:
    """Each player's column and name, in a list with a row for each game. Raises `KqError`.

    `rows` are the section's rows without those of sums. A column is a player's if it holds
    numbers, and neither its heading nor its numbers show it to be something else.
    """
    totals: dict[int, list[int | None]] = {}
    for column in section.filled:
        cells = [row.cell(column) for row in rows]
        if column == section.date_column or kind_of(section.header.cell(column)):
            continue
        numbers = [parse_total(cell) for cell in cells]
        if any(re.match(r"\W?\d", cell) for cell in cells) and not _counts_up(numbers):
            totals[column] = numbers
    for column in reversed(list(totals)):
        if _is_worked_out(column, section.header.cell(column), totals):
            del totals[column]

    players: dict[int, str] = {}
    for column in totals:
        name = player_in(section.header.cell(column))
        if not name:
            row = next(row for row in rows if not is_away(row.cell(column)))
            raise KqError("list.no-heading", row=row.label, column=column_letters(column))
        if name_key(name) in map(name_key, players.values()):
            raise KqError("list.two-columns", row=section.header.label, player=name)
        players[column] = name
    return players
