"""Cut a table into sections, each of which is a header with the rows under it.

A list with its players down the side and its dates across the top is "turned" here, which means
that its rows and columns are exchanged. All later steps then see dates that run downwards. Only
messages have to turn it back, so that they name the row and column that the user sees.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from kq_vision.errors import KqError
from kq_vision.old_lists import dates
from kq_vision.old_lists.cells import is_ditto, whole_number, words_in
from kq_vision.old_lists.headings import Heading, is_header, is_summary_label, kind_of
from kq_vision.old_lists.passed_over import MAX_QUOTED, PassedOver
from kq_vision.old_lists.tables import (
    MAX_CELLS,
    MAX_COLUMNS,
    Row,
    column_letters,
    text_rows,
    too_large,
)


@dataclass(frozen=True)
class Section:
    """A header and the rows under it. A table may have several, such as one for each year."""

    header: Row
    rows: list[Row]
    # If the section was turned, these are the rows of the file that became its columns. Each
    # `Row.number` in `rows` is then the number of a column in the file.
    turned_from: Sequence[Row] = ()

    @cached_property
    def filled_columns(self) -> list[int]:
        """The columns that hold anything below the header."""
        filled: set[int] = set()
        for row in self.rows:
            filled.update(column for column, cell in enumerate(row.cells) if cell)
        return sorted(filled)

    def kind(self, column: int) -> Heading | None:
        """Return the kind of a column by its heading, or None if it may be a player's."""
        return kind_of(self.header.cell(column))

    def columns(self, kind: Heading) -> list[int]:
        """Return the columns whose heading is of this kind."""
        return [column for column in range(len(self.header.cells)) if self.kind(column) is kind]

    def first_column(self, kind: Heading) -> int | None:
        """Return the first column whose heading is of this kind, if there is one."""
        return next(iter(self.columns(kind)), None)

    def holds_dates(self, column: int) -> bool:
        """Tell whether any cell of a column is a date."""
        return any(dates.looks_like_date(row.cell(column)) for row in self.rows)

    @cached_property
    def date_column(self) -> int:
        """The column with the dates. The heading alone can't tell, as "Tag" may hold weekdays."""
        if self.turned_from:
            return 0
        headed = self.columns(Heading.DATE)
        unheaded = [column for column in self.filled_columns if not self.header.cell(column)]
        return next(filter(self.holds_dates, headed + unheaded), (headed + unheaded)[0])

    @cached_property
    def clock_column(self) -> int | None:
        """The column with the times of day, if there is one."""
        return self.first_column(Heading.CLOCK)

    @cached_property
    def _is_day_first(self) -> bool | None:
        return dates.is_day_first(row.cell(self.date_column) for row in self.rows)

    def has_date(self, row: Row) -> bool:
        """Tell whether a row has anything of its own in the column of dates."""
        return not is_ditto(row.cell(self.date_column))

    def played(self, row: Row, above: datetime | None) -> datetime | None:
        """Return when a row's game was played. A row without a date takes the one `above` it.

        Raises `KqError` if the row's date is unclear.
        """
        played = above
        if self.has_date(row):
            try:
                played = dates.parse_date(row.cell(self.date_column), self._is_day_first)
            except dates.AmbiguousDateError as error:
                raise self.refusal("list.ambiguous-date", row, self.date_column) from error
            if played is None:
                raise self.refusal("list.bad-date", row, self.date_column)
        clock = dates.parse_clock(row.cell(self.clock_column))
        return datetime.combine(played, clock) if played and clock is not None else played

    def is_labelled_summary(self, row: Row) -> bool:
        """Tell whether a row says "Summe" or the like before its first total.

        A note such as "Beste Runde" is no label, and nor is a mark in the winner's column.
        """
        is_dated = dates.looks_like_date(row.cell(self.date_column))
        for column, cell in enumerate(row.cells):
            kind = self.kind(column)
            is_note = kind in (Heading.OTHER, Heading.WINNER) and column > 0
            if not is_note and is_summary_label(cell, allow_other_words=not is_dated):
                return True
            if kind in (None, Heading.TOTAL, Heading.SUM) and whole_number(cell) is not None:
                break
        return False

    def row_in_file(self, row: Row) -> Row:
        """Return the row of the file that holds the date of one of the section's rows."""
        return self.turned_from[0] if self.turned_from else row

    def refusal(self, key: str, row: Row, column: int, **values: object) -> KqError:
        """Make an error that quotes one cell, and names its row and column in the file."""
        if self.turned_from:
            row_name = self.turned_from[column].label
            column_name = column_letters(row.number - 1)
        else:
            row_name = row.label
            column_name = self._column_name(column)
        value = row.cell(column)[:MAX_QUOTED]
        return KqError(key, row=row_name, column=column_name, value=value, **values)

    def pass_over_row(self, key: str, row: Row, passed: PassedOver) -> None:
        """Note that a row is no game. `key` names the text that says why."""
        if self.turned_from:
            passed.add("list.passed-columns", column_letters(row.number - 1))
        else:
            passed.add(key, row.label)

    def pass_over_other_columns(self, used: Iterable[int | None], passed: PassedOver) -> None:
        """Note all filled columns besides the dates, the times and those that are `used`."""
        unused = set(self.filled_columns) - {self.date_column, self.clock_column, *used}
        for column in sorted(unused):
            if self.turned_from:
                passed.add("list.passed-no-player", self.turned_from[column].label)
            else:
                passed.add("list.passed-columns", self._column_name(column))

    def _column_name(self, column: int) -> str:
        return self.header.cell(column)[:MAX_QUOTED] or column_letters(column)


def find_sections(rows: Sequence[Row], passed: PassedOver) -> list[Section]:
    """Cut a table at its headers, and pass over what stands above the first. Raises `KqError`."""
    pairs = list(enumerate(itertools.pairwise([*rows, Row(0, "", [])])))
    starts = [index for index, (row, _) in pairs if is_header(row.cells)]
    sideways = []
    if not starts:
        sideways = [index for index in range(len(rows)) if _has_dates_across(rows, index)]
        unnamed = [index for index, (row, below) in pairs if _heads_unnamed_dates(row, below)]
        starts = sideways or unnamed[:1]
    if not sideways and any(len(row.cells) > MAX_COLUMNS for row in rows):
        raise too_large()
    for row in rows[: starts[0] if starts else 0]:
        passed.add("list.passed-title", row.label)
    blocks = [rows[start:end] for start, end in itertools.pairwise([*starts, len(rows)])]
    if sideways:
        return [_turned(block, passed) for block in blocks]
    return [Section(block[0], list(block[1:])) for block in blocks]


def _first_date(row: Row) -> int | None:
    """Return the first column in which a row has a date."""
    return next((n for n, cell in enumerate(row.cells) if dates.looks_like_date(cell)), None)


def _heads_unnamed_dates(row: Row, below: Row) -> bool:
    """Tell whether a row is a header whose column of dates has no heading.

    Such a row has only names, and its cell above the first date in the row `below` is empty.
    """
    if any(cell[:1].isdigit() for cell in row.cells) or sum(map(bool, row.cells)) < 2:
        return False
    date_column = _first_date(below)
    return date_column is not None and not row.cell(date_column)


def _has_dates_across(rows: Sequence[Row], index: int) -> bool:
    """Tell whether the row at `index` has dates, with names and totals in the rows under them."""
    first_date = _first_date(rows[index])
    if not first_date:  # There must be room for the names on its left.
        return False
    for position in range(index + 1, len(rows)):
        row = rows[position]
        if _first_date(row) is not None:
            break
        has_name = any(map(words_in, row.cells[:first_date]))
        if has_name and whole_number(row.cell(first_date)) is not None:
            return True
    return False


def _turned(rows: Sequence[Row], passed: PassedOver) -> Section:
    """Make a section from a row of dates and the players' rows under it."""
    width = max(len(row.cells) for row in rows)
    if len(rows) > MAX_COLUMNS or len(rows) * width > MAX_CELLS:
        raise too_large()
    first_date = _first_date(rows[0]) or 0

    def likeness_to_names(column: int) -> tuple[bool, int]:
        is_headed_so = kind_of(rows[0].cell(column)) is Heading.PLAYER
        return is_headed_so, sum(bool(words_in(row.cell(column))) for row in rows[1:])

    name_column = max(range(first_date), key=likeness_to_names)
    columns = ([row.cell(column) for row in rows] for column in range(width))
    turned_rows = {row.number - 1: row for row in text_rows(columns, rows[0].worksheet)}
    names = turned_rows.pop(name_column)
    # Left of the names there may be a numbering. What lies between them and the first date stays,
    # because it may be a game whose date is missing.
    for column in [column for column in turned_rows if column < name_column]:
        passed.add("list.passed-columns", column_letters(column))
        del turned_rows[column]
    header = names._replace(cells=["Date", *names.cells[1:]])
    return Section(header, list(turned_rows.values()), turned_from=rows)
