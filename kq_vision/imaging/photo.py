"""Bytes to an upright picture, decoded only as large as each stage needs it."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from kq_vision.errors import NotFoundError, TooLargeError, UnreadableError
from kq_vision.imaging import decoding
from kq_vision.imaging.patches import Array, ink_grey
from kq_vision.imaging.times import PhotoTime

MAX_FILE_MB = 250  # above a 200-megapixel JPEG, and a 16-bit scan of A4
ENOUGH_PX = 3000  # longer side; ten sheets in one photo still have cells of 50 pixels
_ORIENTATION, _EXIF_BLOCK, _TAKEN, _DIGITISED, _CHANGED = 0x0112, 0x8769, 0x9003, 0x9004, 0x0132
# EXIF orientation: whether to transpose, then OpenCV's flip code.
_TURNS = {
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}


@dataclass(frozen=True)
class View:
    """A copy of the photo, `scale` times its size."""

    pixels: Array
    scale: float

    def from_photo(self, points: Array) -> Array:
        return (points + 0.5) * self.scale - 0.5

    def to_photo(self, points: Array) -> Array:
        return (points + 0.5) / self.scale - 0.5


def read_file(path: str | PathLike[str]) -> bytes:
    file = Path(path)
    try:
        if file.stat().st_size > MAX_FILE_MB * 1e6:
            raise TooLargeError("error.too-many-bytes", limit=MAX_FILE_MB)
        if not file.is_file():  # a pipe or a device would never end
            raise UnreadableError("error.not-a-picture")
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise NotFoundError("error.not-found") from error
    except OSError as error:
        raise UnreadableError("error.cannot-open", reason=error) from error


def _exif(image: Image.Image) -> dict[int, Any]:
    try:
        exif = image.getexif()
        return {**exif.get_ifd(_EXIF_BLOCK), **exif}
    except Exception:  # whatever is wrong with the tags, the picture may be fine
        return {}


def _time_taken(exif: dict[int, Any]) -> datetime | None:
    for tag in (_TAKEN, _DIGITISED, _CHANGED):
        try:
            year, month, day, hour, minute, second = map(int, re.findall(r"\d+", exif[tag])[:6])
            return datetime(year, month, day, hour, minute, second)
        except (KeyError, TypeError, ValueError, OverflowError):
            continue
    return None


def shrink(pixels: Array, factor: float) -> Array:
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if factor < 1 else pixels


class Photo:
    """`size` is width and height after the EXIF turn; `digest` names the content."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_FILE_MB * 1e6:
            raise TooLargeError("error.too-many-bytes", limit=MAX_FILE_MB)
        image = decoding.open_picture(data)
        self._data = data
        self._decoded: Array | None = None
        self._greys: dict[int, View] = {}
        if image.format != "JPEG":
            with decoding.as_unreadable():
                self._decoded = decoding.to_rgb(image, max(image.size) // ENOUGH_PX)
        exif = _exif(image)  # after decoding, when TIFF has turned itself and dropped the tag
        orientation = exif.get(_ORIENTATION)
        self._turn = _TURNS.get(orientation if isinstance(orientation, int) else 1, (False, None))
        self.size = image.size[::-1] if self._turn[0] else image.size
        self.taken = _time_taken(exif)
        self.time = PhotoTime(self.taken) if self.taken else None
        self.digest = hashlib.sha256(data).hexdigest()

    def _reduction(self, scale: float) -> int:
        scale = min(scale, 1, ENOUGH_PX / max(self.size))
        return next(step for step in decoding.JPEG_REDUCTIONS if 1 / step >= scale)

    def _as_stored(self, reduction: int) -> Array:
        if self._decoded is None:
            return decoding.decode_jpeg(self._data, reduction)
        return shrink(self._decoded, max(self.size) / reduction / max(self._decoded.shape[:2]))

    def _upright(self, pixels: Array) -> View:
        transpose, flip = self._turn
        pixels = cv2.transpose(pixels) if transpose else pixels
        pixels = pixels if flip is None else cv2.flip(pixels, flip)
        return View(pixels, max(pixels.shape[:2]) / max(self.size))

    def grey(self, scale: float) -> View:
        """uint8 [h, w], at least `scale` times the photo's size where the photo allows."""
        wanted = self._reduction(scale)
        ready = [reduction for reduction in self._greys if reduction <= wanted]
        if not ready:
            self._greys[wanted] = self._upright(ink_grey(self._as_stored(wanted)))
        return self._greys[max(ready, default=wanted)]

    def colour(self, scale: float) -> View:
        """As `grey`, but uint8 [h, w, 3] RGB."""
        return self._upright(np.ascontiguousarray(self._as_stored(self._reduction(scale))))
