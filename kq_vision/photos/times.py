"""When a photo was taken, from its EXIF tags, a PDF's date or the file's name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple, get_args

Origin = Literal["camera", "name", "day", "edit", "sent"]  # the most telling first
DAY_STARTS = timedelta(hours=5)  # after midnight; the longest evening is over by then

# The tag of each time, and the tag of its offset from UTC.
_EXIF_TIMES: tuple[tuple[int, int, Origin], ...] = (
    (0x9003, 0x9011, "camera"),  # DateTimeOriginal
    (0x9004, 0x9012, "camera"),  # DateTimeDigitized
    (0x0132, 0x9010, "edit"),  # DateTime
)
_MONTHS = "jan feb m[aä]r|mrz apr ma[iy] jun jul aug sep o[ck]t nov de[cz]".split()  # noqa: SIM905
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
# 11-07-2026 is left out: it is another day in America.
_DATES = (
    r"(?P<year>20\d\d)(?P<gap>[-_.]?)(?P<month>\d\d)(?P=gap)(?P<day>\d\d)",
    r"@(?P<day>\d\d)-(?P<month>\d\d)-(?P<year>20\d\d)",  # Telegram's export
    r"(?<!\d\.)(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>20\d\d)",
    r"(?:foto|am|vom|scan) (?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"(?P<day>\d\d?)\.? {_MONTH_NAME},? (?P<year>20\d\d)",
    rf"\b{_MONTH_NAME} (?P<day>\d\d?),? (?P<year>20\d\d)",
)
_CLOCKS = (
    r"[-_ t]?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\d{3})?(?!\d)",
    r"[-_ ,t]+(?:at |um )?(?P<hour>\d\d?)[-_.: ](?P<minute>\d\d)(?:[-_.: ](?P<second>\d\d))?(?!\d)"
    r"(?:\s?(?P<half>am|pm|vorm|nachm)(?![a-z]))?",
)


def game_day(clock: datetime) -> date:
    """The day that a moment counts for. A day runs until five in the morning.

    Midnight to the second stands for a date without a time, which counts for itself.
    """
    if clock.time() == datetime.min.time():
        return clock.date()
    return (clock - DAY_STARTS).date()


class PhotoTime(NamedTuple):
    """When a photo was taken, and how that is known."""

    clock: datetime  # as the phone's clock showed it, without a zone
    offset: timedelta | None = None  # of that clock from UTC, where the photo says
    # "name" is a file name's date and time; "day" is one with only a date, and `clock` is midnight.
    # An "edit" may be any time after the photo was taken.
    # "sent" is when a photo without a time reached the page. No file gives it.
    origin: Origin = "camera"

    @property
    def day(self) -> date:
        """The day that the photo counts for."""
        return game_day(self.clock)

    @property
    def taken(self) -> datetime | None:
        """The clock, unless it may be from any time after the photo."""
        return None if self.origin in ("edit", "sent") else self.clock


def on_one_clock(times: Sequence[PhotoTime]) -> list[datetime]:
    """The times as moments that can be compared and subtracted, whatever their zones.

    When clocks go back, 2:50 in summer time comes before 2:10. A photo that names no zone is
    taken to be in that of the photo before it, or else of the first that names one.
    """
    by_clock = sorted(range(len(times)), key=lambda index: times[index].clock)
    offsets = (times[index].offset for index in by_clock)
    offset = next((each for each in offsets if each is not None), timedelta())
    moments = {}
    for index in by_clock:
        clock, own_offset, _ = times[index]
        if own_offset is not None:
            offset = own_offset
        moments[index] = clock - offset
    return [moments[index] for index in range(len(times))]


def best(*times: PhotoTime | None) -> PhotoTime | None:
    """The time with the most telling origin."""
    return min(filter(None, times), key=lambda t: get_args(Origin).index(t.origin), default=None)


def _from_utc(clock: datetime, origin: Origin) -> PhotoTime:
    """Moves a time in UTC to this computer's zone, where the phone most likely was too."""
    local = clock.replace(tzinfo=UTC).astimezone()
    return PhotoTime(local.replace(tzinfo=None), local.utcoffset(), origin)


def _offset(text: object) -> timedelta | None:
    if found := re.match(r"([+-])(0\d|1[0-4])[:']?([0-5]\d)?", str(text)):
        sign, hours, minutes = found.groups("0")
        return timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return None


def _clock(*parts: str | int) -> datetime:
    year, month, day, hour, minute, second = map(int, parts)
    if not 1971 < year < 3000:  # a clock that was never set; Windows can't convert these either
        raise ValueError(year)
    return datetime(year, month, day, hour, minute, second)


def from_exif(tags: Mapping[int, object]) -> PhotoTime | None:
    for tag, offset_tag, origin in _EXIF_TIMES:
        with suppress(ValueError, OverflowError):
            clock = _clock(*re.findall(r"\d+", str(tags.get(tag)))[:6])
            return PhotoTime(clock, _offset(tags.get(offset_tag)), origin)
    return None


def from_pdf(created: str) -> PhotoTime | None:
    """The time in a PDF's "D:20261107193000+01'00'". It can be long after the photos."""
    if found := re.match(r"(?:D:)?(\d{4})" + r"(\d\d)" * 4 + r"(\d\d)?(.*)", created):
        *parts, zone = found.groups("0")
        with suppress(ValueError):
            if zone.startswith(("Z", "+00")):
                return _from_utc(_clock(*parts), "edit")
            return PhotoTime(_clock(*parts), _offset(zone), "edit")
    return None


def _days(name: str) -> Iterator[tuple[datetime, str]]:
    """Each date in a name, and what follows it."""
    for form in _DATES:
        for found in re.finditer(rf"(?:(?<!\d)|(?=@)){form}", name):
            year, month, day = found.group("year", "month", "day")
            named = (n for n, each in enumerate(_MONTHS, 1) if re.match(each, month))
            with suppress(ValueError):
                yield (
                    _clock("20" + year[-2:], next(named, month), day, 0, 0, 0),
                    name[found.end() :],
                )


def _at_clock(day: datetime, rest: str) -> datetime | None:
    for found in filter(None, (re.match(form, rest) for form in _CLOCKS)):
        hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
        if half := found.groupdict().get("half"):
            hour = hour % 12 + (12 if half in ("pm", "nachm") else 0)
        with suppress(ValueError):
            return day.replace(hour=hour, minute=minute, second=second)
    return None


def from_name(path: str) -> PhotoTime | None:
    """The time in a file's name, as cameras, chats and scanners write it in either language."""
    name = re.split(r"[/\\]", path)[-1].lower().replace("a\u0308", "ä")  # as macOS spells it
    for day, rest in _days(name):
        if clock := _at_clock(day, rest):
            return _from_utc(clock, "name") if "pxl_" in name else PhotoTime(clock, None, "name")
        if not rest[:1].isdigit():  # or it is just a long number
            return PhotoTime(day, None, "day")
    return None
