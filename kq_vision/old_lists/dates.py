"""Read the dates and times that people write into a list, and refuse to guess at unclear ones."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time

from kq_vision.days import FIRST_DAY

LAST_YEAR = 2099  # A later year is a typing slip.
# How the name of each month starts, in German and English.
_MONTHS = "jan|jän feb m[aä]r|mrz|maer apr ma[iy] jun jul aug sep o[ck]t nov de[cz]"
_WEEKDAY = r"(?:mo|di|mi|do|fr|sa|so|tu|we|th|su)[a-z]*\.?"
_BEFORE_DATE = rf"(?:(?:am|on) )?(?:{_WEEKDAY}[ ,:-]{{0,3}})?(?:(?:de[nr]|d\.|the) )?"
_AFTER_DATE = rf"(?:[ ,]+\(?{_WEEKDAY}\)?)?(?:(?:t|,? (?:um |at )?)(?P<clock>\d.+))?"
_YEAR = r"['\u2019]?(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
_DATES = (
    r"(?P<year>\d{4})[-./](?P<month>\d\d?)[-./](?P<day>\d\d?)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"{_DAY}(?: of)?[ -]?(?P<month>[a-zä]+)\.?,?[ -]?{_YEAR}",
    rf"(?P<month>[a-zä]+)\.? {_DAY},? {_YEAR}",
    rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",  # Either number may be the month.
)
_DATE_FORMS = [re.compile(_BEFORE_DATE + form + _AFTER_DATE) for form in _DATES]
_SHORTEST_DATE = len("1.1.25")
_CLOCK = re.compile(
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?:(?P<half>am|pm)|uhr|h|z|utc|[+-]\d\d:?\d\d)?"
)


class AmbiguousDateError(Exception):
    """A date such as 01/02/25, which means another day in America."""


def looks_like_date(text: str) -> bool:
    """Tell whether a cell is written as a date, even an ambiguous or impossible one."""
    return _match(text) is not None


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Tell whether a column's dates with slashes or dashes start with the day.

    One date such as 14/02/25 settles it. The result is None if no date does, or if they disagree.
    """
    orders = set()
    for match in filter(None, map(_match, texts)):
        if "first" in match.groupdict():
            first, second = map(int, match.group("first", "second"))
            if max(first, second) > 12:
                orders.add(first > second)
    return orders.pop() if len(orders) == 1 else None


def parse_date(text: str, day_first: bool | None = None) -> datetime | None:
    """Return the date in a cell, at midnight if it has no time, or None if it is no valid date.

    Raises `AmbiguousDateError` if day and month could be exchanged and `day_first` is None.
    """
    match = _match(text)
    if not match:
        return None
    clock = parse_clock(match["clock"]) if match["clock"] else time()
    with suppress(ValueError):
        if clock is not None:
            return datetime.combine(_day(match.groupdict(), day_first), clock)
    return None


def parse_clock(text: str) -> time | None:
    """Return the time of day in "19:30", "19.30 Uhr" or "7:30 PM". A time zone is ignored."""
    match = _CLOCK.fullmatch(text.lower())
    if not match:
        return None
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "pm" else 0)
    with suppress(ValueError):
        return time(hour, minute, second)
    return None


def _match(text: str) -> re.Match[str] | None:
    if len(text) < _SHORTEST_DATE:  # Most cells are totals, and need not be tried with each form.
        return None
    return next(filter(None, (form.fullmatch(text.lower()) for form in _DATE_FORMS)), None)


def _month(text: str) -> int:
    """Return the number of a month that is given by name or by number. Raises `ValueError`."""
    if text.isdigit():
        return int(text)
    for number, start in enumerate(_MONTHS.split(), 1):
        if re.match(start, text):
            return number
    raise ValueError(text)


def _day(parts: dict[str, str], day_first: bool | None) -> date:
    """Return the day that a date's parts name. Raises `ValueError` if there is no such day."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = datetime.strptime(parts["year"], "%y").year
    if not FIRST_DAY.year <= year <= LAST_YEAR:
        raise ValueError(year)
    if "month" in parts:
        return date(year, _month(parts["month"]), int(parts["day"]))
    first = int(parts["first"])
    second = int(parts["second"])
    if max(first, second) > 12 or first == second:
        day_first = first > second
    if day_first is None:
        raise AmbiguousDateError
    return date(year, second, first) if day_first else date(year, first, second)
