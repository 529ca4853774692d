"""Days, as people type them."""

from datetime import date, datetime

import pytest

from kq_vision.days import as_day, parse_day
from kq_vision.errors import UsageError

MORNING = datetime(2027, 1, 3, 9)
NIGHT = datetime(2027, 1, 3, 2)


@pytest.mark.parametrize("text", ["2026-11-02", "02.11.2026", "2.11.26", " 2. 11. 2026"])
def test_a_whole_date(text):
    assert parse_day(text, "--since") == date(2026, 11, 2)


@pytest.mark.parametrize(
    ("text", "now", "day"),
    [
        ("heute", MORNING, date(2027, 1, 3)),
        ("Today", NIGHT, date(2027, 1, 2)),
        ("Gestern", MORNING, date(2027, 1, 2)),
        ("yesterday", NIGHT, date(2027, 1, 1)),
        ("26.9.", MORNING, date(2026, 9, 26)),
        ("02. 01", MORNING, date(2027, 1, 2)),
        ("3.1.", NIGHT, date(2027, 1, 3)),
        ("4.1.", MORNING, date(2026, 1, 4)),
        ("29.2.", MORNING, date(2024, 2, 29)),
    ],
)
def test_a_day_that_depends_on_the_clock(text, now, day):
    assert as_day(text, now) == day


@pytest.mark.parametrize("text", ["02/11/2026", "31.11.2026", "31.11.", "0.0.", "11.", "soon", ""])
def test_an_unclear_day_is_refused(text):
    with pytest.raises(UsageError, match=r"20\.11\.2026"):
        parse_day(text, "--since")
