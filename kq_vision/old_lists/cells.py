"""What the text of one cell means: a date, a time, a total, or the house rules."""

import re
from contextlib import suppress
from dataclasses import fields, replace
from datetime import date, datetime, time
from functools import lru_cache

from kq_rules import Points, Rules
from kq_rules.house_rules import MAX_POINTS
from kq_vision.words import LANGUAGES, Words

LINES = 14  # of a sheet: six rows, six columns and two diagonals
YEARS = range(1950, 2100)  # any other is a slip of the finger
_MONTHS = "jan|jän feb m[aä]r|mrz apr ma[iy] jun jul aug sep o[ck]t nov de[cz]"
_WEEKDAY = r"(?:(?:mo|di|mi|do|fr|sa|so|tu|we|th|su)[a-z]*\.?,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = (
    r"(?P<year>\d{4})[-./](?P<month>\d\d?)[-./](?P<day>\d\d?)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?[ -]?(?P<month>[a-zä]+)\.?,?[ -]{_YEAR}",
    rf"(?P<month>[a-zä]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
)
_DATE_FORMS = [re.compile(rf"{_WEEKDAY}{form}(?:(?:t|,? )(?P<clock>.+))?") for form in _DATES]
_CLOCK = re.compile(
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?:(?P<half>am|pm)|uhr|h|z|utc|[+-]\d\d:?\d\d)?"
)
_AWAY = re.compile(r"[-\u2010-\u2015\u2212_/.x]*|n/?a|#n/?[av]|null")
_DITTO = re.compile(r'[- ]*["„“”〃]+[- ]*|dto\.?|dito|ditto')
_WHOLE_NUMBER = re.compile(r"\+?([0-9]{1,9})(?:[.,]0{1,2})?")


class AmbiguousDateError(ValueError):
    """A date such as 01/02/25, which is another day in America."""


def parse_clock(text: str) -> time | None:
    """The time of day in "19:30", "19.30 Uhr" or "7:30 PM". A zone after it is not applied."""
    if not (found := _CLOCK.fullmatch(text.lower())):
        return None
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    with suppress(ValueError):
        return time(hour, minute, second)
    return None


def _month(text: str) -> int:
    for number, start in enumerate(_MONTHS.split(), 1):
        if re.match(start, text):
            return number
    return int(text)


def _day(parts: dict[str, str]) -> date:
    """The day that a date's parts name. Raises `ValueError` if there is no such day."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = datetime.strptime(parts["year"], "%y").year
    if year not in YEARS:
        raise ValueError(year)
    if "month" in parts:
        return date(year, _month(parts["month"]), int(parts["day"]))
    month, day = sorted((int(parts["first"]), int(parts["second"])))
    if month < day <= 12:
        raise AmbiguousDateError
    return date(year, month, day)


def parse_date(text: str) -> datetime | None:
    """The date in a cell, at midnight if it has no time. Raises `AmbiguousDateError`."""
    for form in _DATE_FORMS:
        if found := form.fullmatch(text.lower()):
            clock = parse_clock(found["clock"]) if found["clock"] else time()
            try:
                return None if clock is None else datetime.combine(_day(found.groupdict()), clock)
            except AmbiguousDateError:
                raise
            except ValueError:
                return None
    return None


def looks_like_date(text: str) -> bool:
    """Whether a cell is written as a date, be it an ambiguous or impossible one."""
    return any(form.fullmatch(text.lower()) for form in _DATE_FORMS)


def is_ditto(text: str) -> bool:
    """Whether a cell is empty or says "as above"."""
    return not text or bool(_DITTO.fullmatch(text.lower()))


def is_away(text: str) -> bool:
    """Whether a cell says that its player didn't play: it is empty, a dash or the like."""
    return bool(_AWAY.fullmatch(text.lower()))


def parse_total(text: str) -> int | None:
    """The whole number in a cell, if any house rules could give it as a total."""
    found = _WHOLE_NUMBER.fullmatch(text)
    if found and int(found[1]) <= LINES * MAX_POINTS:
        return int(found[1])
    return None


def _with_rule(rules: Rules, phrase: str, words: Words) -> Rules:
    """`rules` with the one that `phrase` words. Raises `ValueError` if it words none."""
    for diagonals in ("main", "anti", "none"):
        if phrase == words(f"rule.diagonals.{diagonals}"):
            return replace(rules, diagonals=diagonals)
    if phrase == words("rule.pair_with_four"):
        return replace(rules, pair_with_four=False)
    if phrase == words("rule.pair_with_straight"):
        return replace(rules, pair_with_straight=True)
    name, _, points = phrase.partition(" = ")
    for field in fields(Points):
        if name == words(f"combination.{field.name}", count=1):
            return replace(rules, points=replace(rules.points, **{field.name: int(points)}))
    raise ValueError(phrase)


@lru_cache(64)
def parse_rules(text: str) -> Rules | None:
    """The house rules as the reports word them, in either language. No text means the default."""
    if not text:
        return Rules()
    for words in map(Words, LANGUAGES):
        with suppress(ValueError):
            rules = Rules()
            for phrase in text.removeprefix(words("rule.in-force", rules="")).split("; "):
                rules = _with_rule(rules, phrase, words)
            return rules
    return None
