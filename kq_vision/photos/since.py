"""Which photos to read for the games from a certain day on, so that no game is cut in two."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from kq_vision.photos import kinds, times
from kq_vision.photos.times import PhotoTime

LATE_PHOTO = timedelta(hours=12)  # a forgotten sheet is photographed the next morning
ONE_GO = timedelta(minutes=10)  # between two files that were saved together
# FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS and FILE_ATTRIBUTE_OFFLINE, and macOS's SF_DATALESS.
_ONLY_IN_CLOUD_ON_WINDOWS, _ONLY_IN_CLOUD_ON_MACOS = 0x400000 | 0x1000, 0x40000000


def last_written(path: str) -> PhotoTime | None:
    """When a file was last written. Copying makes it newer, so its photo is at least as old."""
    with suppress(OSError, ValueError, OverflowError):
        return PhotoTime(datetime.fromtimestamp(os.path.getmtime(path)), origin="edit")
    return None


def _latest(when: PhotoTime) -> datetime:
    """The last moment that a time can mean, which for a date alone is the day's end."""
    return when.clock + timedelta(days=1) if when.origin == "day" else when.clock


def is_only_in_cloud(status: os.stat_result) -> bool:
    """Whether opening a file would make OneDrive, iCloud or the like download it."""
    on_windows = getattr(status, "st_file_attributes", 0) & _ONLY_IN_CLOUD_ON_WINDOWS
    return bool(on_windows or getattr(status, "st_flags", 0) & _ONLY_IN_CLOUD_ON_MACOS)


def is_ruled_out(path: str, since: date) -> bool:
    """Whether a file's name or date shows, without opening it, that `wanted` has no use for it."""
    known = [last_written(path)]
    if kinds.by_name(path) == "photo":  # a ZIP or PDF may be named for the first of many days
        known.append(times.from_name(path))
    midnight = datetime.combine(since, time())
    return any(midnight - _latest(when) > LATE_PHOTO for when in known if when)


def wanted(photos: Sequence[PhotoTime | None], since: date) -> list[bool]:
    """For each photo, whether it is from `since` on, or may share a game with one that is.

    A photo without a time is always wanted. Whoever groups the photos into games then drops the
    games from before that day, each as a whole.
    """
    clocks = [when.clock for when in photos if when and when.day >= since]
    if not clocks:
        return [when is None for when in photos]
    first = min(clocks)
    # An edit's time gives a game no date to drop it by, so only an unbroken run of them is added.
    run_starts = first
    for clock in sorted((p.clock for p in photos if p and p.origin == "edit"), reverse=True):
        if timedelta() < run_starts - clock <= ONE_GO:
            run_starts = clock

    def is_near(when: PhotoTime) -> bool:
        if when.origin == "edit":
            return when.clock >= run_starts
        return first - _latest(when) <= LATE_PHOTO

    return [when is None or is_near(when) for when in photos]
