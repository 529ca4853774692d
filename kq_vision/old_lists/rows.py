"""What lists of every shape share: a row's date and totals, and what is passed over."""

from collections.abc import Iterable
from datetime import datetime

from kq_vision.errors import KqError
from kq_vision.old_lists import cells
from kq_vision.old_lists.columns import Section
from kq_vision.old_lists.headings import Heading, is_summary, kind_of
from kq_vision.old_lists.tables import Row

MAX_NAMED = 12  # rows, columns or worksheets in one remark
MAX_QUOTED = 40  # characters of a cell in a message


class PassedOver:
    """Collects what is not taken, for one remark on each kind of it."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = {}

    def add(self, key: str, name: str) -> None:
        self._names.setdefault(key, {})[name[:MAX_QUOTED]] = None

    def add_columns(self, section: Section, used: Iterable[int | None]) -> None:
        for column in sorted(set(section.filled).difference(used)):
            self.add("list.passed-columns", section.name(column))

    def remarks(self) -> list[KqError]:
        remarks = []
        for key, names in self._names.items():
            shown = ", ".join(list(names)[:MAX_NAMED])
            if len(names) > MAX_NAMED:
                shown += ", …"
            remarks.append(KqError(key, names=shown, count=len(names)))
        return remarks


def refusal(key: str, section: Section, row: Row, column: int) -> KqError:
    value = row.cell(column)[:MAX_QUOTED]
    return KqError(key, row=row.label, column=section.name(column), value=value)


def played_on(section: Section, row: Row, above: datetime | None) -> datetime:
    """When a row's game was played. A row without a date of its own takes the one `above`."""
    text = row.cell(section.date_column)
    if cells.is_ditto(text):
        if above is None:
            raise KqError("list.no-date", row=row.label)
        played = above
    else:
        try:
            found = cells.parse_date(text)
        except cells.AmbiguousDateError as error:
            raise refusal("list.ambiguous-date", section, row, section.date_column) from error
        if found is None:
            raise refusal("list.bad-date", section, row, section.date_column)
        played = found
    clock = cells.parse_clock(row.cell(section.clock_column))
    return played if clock is None else datetime.combine(played, clock)


def date_below(section: Section, row: Row, above: datetime | None) -> datetime | None:
    """The date that holds below a row without totals: its own, or none after a sub-heading."""
    text = row.cell(section.date_column)
    if cells.looks_like_date(text):
        return played_on(section, row, above)
    return above if cells.is_ditto(text) else None


def total_in(section: Section, row: Row, column: int) -> int | None:
    """The total in a cell, or None for somebody who was away."""
    total = cells.parse_total(row.cell(column))
    if total is None and not cells.is_away(row.cell(column)):
        raise refusal("list.bad-total", section, row, column)
    return total


def is_labelled_sum(section: Section, row: Row) -> bool:
    """Whether a row says "Summe" or the like before its first number. A note doesn't count."""
    for column, cell in enumerate(row.cells):
        kind = kind_of(section.header.cell(column))
        if is_summary(cell) and (kind is not Heading.OTHER or column == 0):
            return True
        if kind in (None, Heading.TOTAL, Heading.SUM) and cells.parse_total(cell) is not None:
            break
    return False
