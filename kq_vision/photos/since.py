"""Choose the photos to read when only the games from a certain day on are wanted.

Some photos from before that day are read too, so that no game loses part of its sheets.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from kq_vision.photos import kinds, times
from kq_vision.photos.times import PhotoTime

# A forgotten sheet may be photographed the next morning, this long after the rest of its game.
LATE_PHOTO = timedelta(hours=12)
SAVED_TOGETHER = timedelta(minutes=10)  # The longest gap between files that were saved in one go.
# Flags of a file: FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS and FILE_ATTRIBUTE_OFFLINE, and SF_DATALESS.
_ONLY_IN_CLOUD_ON_WINDOWS = 0x400000 | 0x1000
_ONLY_IN_CLOUD_ON_MACOS = 0x40000000


def last_written(path: str) -> PhotoTime | None:
    """Return when a file was last written. Its photo may be older than that, but not newer."""
    with suppress(OSError, ValueError, OverflowError):
        return PhotoTime(datetime.fromtimestamp(os.path.getmtime(path)), origin="edit")
    return None


def _latest(when: PhotoTime) -> datetime:
    """Return the last moment that a time can mean, which for a date alone is the day's end."""
    return when.clock + timedelta(days=1) if when.origin == "day" else when.clock


def is_only_in_cloud(status: os.stat_result) -> bool:
    """Tell whether opening a file would make OneDrive, iCloud or the like download it."""
    on_windows = getattr(status, "st_file_attributes", 0) & _ONLY_IN_CLOUD_ON_WINDOWS
    return bool(on_windows or getattr(status, "st_flags", 0) & _ONLY_IN_CLOUD_ON_MACOS)


def is_ruled_out(path: str, since: date) -> bool:
    """Tell, without opening a file, whether its name or date shows that it is too old to read."""
    known = [last_written(path)]
    if kinds.by_name(path) == "photo":  # A ZIP or PDF may be named for the first of many days.
        known.append(times.from_name(path))
    midnight = datetime.combine(since, time())
    return any(midnight - _latest(when) > LATE_PHOTO for when in known if when)


def which_to_read(photo_times: Sequence[PhotoTime | None], since: date) -> list[bool]:
    """Tell for each photo whether it must be read to find the games from the day `since` on.

    A photo is read if it is from that day or later, if it may share a game with such a photo, or if
    it has no time. After the photos are grouped into games, the caller drops the games from before
    that day, each as a whole.
    """
    known_times = [when for when in photo_times if when]
    recent_clocks = [when.clock for when in known_times if when.day >= since]
    if not recent_clocks:
        return [when is None for when in photo_times]
    first_recent = min(recent_clocks)

    # Some photos have only the time at which their file was edited. A game of such photos gets no
    # date, so the caller could not drop it as too old. An earlier photo of this kind is therefore
    # read only if it was saved in one go with the first recent photo.
    batch_start = first_recent
    edit_clocks = [when.clock for when in known_times if when.origin == "edit"]
    for clock in sorted(edit_clocks, reverse=True):
        if timedelta() < batch_start - clock <= SAVED_TOGETHER:
            batch_start = clock

    def is_recent_enough(when: PhotoTime) -> bool:
        if when.origin == "edit":
            return when.clock >= batch_start
        return first_recent - _latest(when) <= LATE_PHOTO

    return [when is None or is_recent_enough(when) for when in photo_times]
