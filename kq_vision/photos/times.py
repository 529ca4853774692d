"""When a photo was taken, from its EXIF tags, a PDF's date or the file's name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple, get_args

# Where a time comes from, the most reliable origin first:
# - "camera": the camera wrote it into the EXIF.
# - "name": the file's name has a date and a time.
# - "day": the file's name has only a date. The clock is then midnight.
# - "edit": the file was edited or made then, which may be any time after the photo was taken.
# - "sent": the photo has no time of its own, and was uploaded to the web page then.
Origin = Literal["camera", "name", "day", "edit", "sent"]
DAY_STARTS = timedelta(hours=5)  # After midnight. Even the longest evening is over by then.

# For each time in the EXIF: its tag, the tag of its offset from UTC, and its origin.
_EXIF_TIMES: tuple[tuple[int, int, Origin], ...] = (
    (0x9003, 0x9011, "camera"),  # DateTimeOriginal
    (0x9004, 0x9012, "camera"),  # DateTimeDigitized
    (0x0132, 0x9010, "edit"),  # DateTime
)
_MONTHS = "jan feb m[aä]r|mrz apr ma[iy] jun jul aug sep o[ck]t nov de[cz]".split()  # noqa: SIM905
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
# The forms of a date in a file's name. 11-07-2026 is left out, as it means another day in America.
_DATES = (
    r"(?P<year>20\d\d)(?P<gap>[-_.]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d)",
    r"@(?P<day>\d\d)-(?P<month>\d\d)-(?P<year>20\d\d)",  # Telegram's export
    r"(?<!\d\.)(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>20\d\d)",
    r"(?:foto|am|vom|scan) (?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"(?P<day>\d\d?)\.? {_MONTH_NAME},? (?P<year>20\d\d)",
    rf"\b{_MONTH_NAME} (?P<day>\d\d?),? (?P<year>20\d\d)",
)
# The forms of the time of day that follows a date: "_193000", or " at 7.30.00 pm".
_CLOCKS = (
    r"[-_ t]?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\d{3})?(?!\d)",
    r"[-_ ,t]+(?:at |um )?(?P<hour>\d\d?)[-_.: ](?P<minute>\d\d)(?:[-_.: ](?P<second>\d\d))?(?!\d)"
    r"(?:\s?(?P<half>am|pm|vorm|nachm)(?![a-z]))?",
)


def game_day(clock: datetime) -> date:
    """Return the day that a moment counts for. A day runs until five in the morning.

    Exactly 00:00:00 stands for a date without a time, so it doesn't count for the day before.
    """
    if clock.time() == datetime.min.time():
        return clock.date()
    return (clock - DAY_STARTS).date()


class PhotoTime(NamedTuple):
    """When a photo was taken, and how that is known."""

    clock: datetime  # The time as the phone's clock showed it, without a zone.
    offset: timedelta | None = None  # How far that clock was ahead of UTC, if the photo says.
    origin: Origin = "camera"

    @property
    def day(self) -> date:
        """The day that the photo counts for."""
        return game_day(self.clock)

    @property
    def taken(self) -> datetime | None:
        """When the photo was taken, or None if only the time of an edit or upload is known."""
        return None if self.origin in ("edit", "sent") else self.clock


def on_one_clock(times: Sequence[PhotoTime]) -> list[datetime]:
    """Convert times to moments that can be compared and subtracted, whatever their zones.

    When clocks go back, 2:50 in summer time comes before 2:10 in winter time. A photo that names no
    zone takes the zone of the photo before it, or else that of the first photo that names one.
    """
    by_clock = sorted(range(len(times)), key=lambda index: times[index].clock)
    offsets = (times[index].offset for index in by_clock)
    offset = next((stated for stated in offsets if stated is not None), timedelta())
    moments = {}
    for index in by_clock:
        clock, stated_offset, _ = times[index]
        if stated_offset is not None:
            offset = stated_offset
        moments[index] = clock - offset
    return [moments[index] for index in range(len(times))]


def most_reliable(*times: PhotoTime | None) -> PhotoTime | None:
    """Return the time whose origin is the most reliable, or None if no time is known."""
    return min(filter(None, times), key=lambda t: get_args(Origin).index(t.origin), default=None)


def _from_utc(clock: datetime, origin: Origin) -> PhotoTime:
    """Move a time in UTC to this computer's zone, where the phone most likely was too."""
    local = clock.replace(tzinfo=UTC).astimezone()
    return PhotoTime(local.replace(tzinfo=None), local.utcoffset(), origin)


def _offset(text: object) -> timedelta | None:
    """Parse an offset from UTC: "+01:00" in EXIF, or "+01'00'" in a PDF."""
    if match := re.match(r"([+-])(0\d|1[0-4])[:']?([0-5]\d)?", str(text)):
        sign, hours, minutes = match.groups("0")
        return timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return None


def _clock(*parts: str | int) -> datetime:
    """Make a moment from year, month, day, hour, minute and second. Raises `ValueError`."""
    # A year outside this range comes from a clock that was never set, and Windows can't convert it.
    year, month, day, hour, minute, second = map(int, parts)
    if not 1971 < year < 3000:
        raise ValueError(year)
    return datetime(year, month, day, hour, minute, second)


def from_exif(tags: Mapping[int, object]) -> PhotoTime | None:
    """Return the most reliable time in a photo's EXIF tags, if there is a valid one."""
    for tag, offset_tag, origin in _EXIF_TIMES:
        with suppress(ValueError, OverflowError):
            clock = _clock(*re.findall(r"\d+", str(tags.get(tag)))[:6])
            return PhotoTime(clock, _offset(tags.get(offset_tag)), origin)
    return None


def from_pdf(created: str) -> PhotoTime | None:
    """Parse a PDF's date, such as "D:20261107193000+01'00'". It can be long after the photos."""
    if match := re.match(r"(?:D:)?(\d{4})" + r"(\d\d)" * 4 + r"(\d\d)?(.*)", created):
        *parts, zone = match.groups("0")
        with suppress(ValueError):
            if zone.startswith(("Z", "+00")):
                return _from_utc(_clock(*parts), "edit")
            return PhotoTime(_clock(*parts), _offset(zone), "edit")
    return None


def _days(name: str) -> Iterator[tuple[datetime, str]]:
    """Yield the midnight of each date in a file's name, with the text that follows the date."""
    for form in _DATES:
        # A date doesn't start in the middle of a number. Telegram's "@" does follow a number.
        for match in re.finditer(rf"(?:(?<!\d)|(?=@)){form}", name):
            year, month, day = match.group("year", "month", "day")
            numbers = (n for n, pattern in enumerate(_MONTHS, 1) if re.match(pattern, month))
            with suppress(ValueError):
                midnight = _clock("20" + year[-2:], next(numbers, month), day, 0, 0, 0)
                yield midnight, name[match.end() :]


def _at_clock(day: datetime, rest: str) -> datetime | None:
    """Return `day` at the time of day with which `rest` starts, or None if it starts with none."""
    for match in filter(None, (re.match(form, rest) for form in _CLOCKS)):
        hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
        if half := match.groupdict().get("half"):
            hour = hour % 12 + (12 if half in ("pm", "nachm") else 0)
        with suppress(ValueError):
            return day.replace(hour=hour, minute=minute, second=second)
    return None


def from_name(path: str) -> PhotoTime | None:
    """Return the time in a file's name, as cameras, chats and scanners write it."""
    name = re.split(r"[/\\]", path)[-1].lower().replace("a\u0308", "ä")  # macOS splits the "ä".
    for day, rest in _days(name):
        if clock := _at_clock(day, rest):
            # Pixel phones name their photos in UTC.
            return _from_utc(clock, "name") if "pxl_" in name else PhotoTime(clock, None, "name")
        if not rest[:1].isdigit():  # Otherwise the "date" is only the start of a long number.
            return PhotoTime(day, None, "day")
    return None
