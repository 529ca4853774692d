"""Read a day as a person types it: 20.11.2026, 2026-11-20, 20.11. or "gestern"."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta

from kq_vision.errors import UsageError
from kq_vision.photos.times import game_day

FIRST_DAY = date(1950, 1, 1)  # An earlier day is a typing slip, such as the year 226 for 2026.
_DAYS_AGO = {"today": 0, "heute": 0, "yesterday": 1, "gestern": 1, "vorgestern": 2}
_WITHOUT_YEAR = re.compile(r"([0-9]{1,2})\.([0-9]{1,2})\.?")


def _most_recent(day: int, month: int, today: date) -> date | None:
    """Find the last date with this day and month, or return None if no calendar has it."""
    for year in range(today.year, FIRST_DAY.year, -1):
        with suppress(ValueError):  # Most years have no 29th of February.
            if (candidate := date(year, month, day)) <= today:
                return candidate
    return None


def as_day(text: str, now: datetime | None = None) -> date | None:
    """Read a day, or return None if the text isn't a day. `now` defaults to the current time.

    "Today" runs until five in the morning. A day without its year is the most recent one. A date
    with slashes is not read, because nobody knows which of its numbers is the month.
    """
    now = now or datetime.now()
    plain = "".join(unicodedata.normalize("NFKC", text).lower().split())
    if plain in _DAYS_AGO:
        return game_day(now) - timedelta(days=_DAYS_AGO[plain])
    if match := _WITHOUT_YEAR.fullmatch(plain):
        return _most_recent(int(match[1]), int(match[2]), now.date())
    for form in ("%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y"):
        with suppress(ValueError):
            return datetime.strptime(plain, form).date()
    return None


def parse_day(text: str, flag: str) -> date:
    """Read the day that was given for a flag. Raises `UsageError` if the text isn't a day."""
    if day := as_day(text):
        return day
    raise UsageError("error.day", flag=flag, value=text)


def check_game_day(day: date, today: date) -> None:
    """Raise `UsageError` unless a game can have been played on this day."""
    if day > today:
        raise UsageError("error.day-in-future", day=day)
    if day < FIRST_DAY:
        raise UsageError("error.day-too-early", year=day.year)
