"""When a photo was taken."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal


@dataclass(frozen=True)
class PhotoTime:
    clock: datetime  # as the phone's clock showed it, without a zone
    offset: timedelta | None = None  # of that clock from UTC, where the photo says
    # "name" is a file name's date and time; "day" is one with only a date, and `clock` is midnight.
    # An "edit" may be any time after the photo was taken.
    origin: Literal["camera", "name", "day", "edit"] = "camera"
