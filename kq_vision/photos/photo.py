"""Bytes to an upright picture, decoded only as large as each stage needs it."""

import hashlib
import io
import os
import stat
from typing import IO, NamedTuple

import cv2
import numpy as np
from PIL import Image

from kq_vision.arrays import Colour, Grey, Points
from kq_vision.errors import NotFoundError, TooLargeError, UnreadableError
from kq_vision.photos import decoding, headers, jpeg, kinds, pages, times
from kq_vision.photos.patches import ink_grey

MAX_FILE_MB = 250  # above a 200-megapixel JPEG, and a 16-bit scan of A4
SEARCH_PX = 1000  # longer side of the copy on which sheets are looked for first
ENOUGH_PX = 3000  # longer side; ten sheets in one photo still have cells of 50 pixels
# EXIF orientation: whether to transpose, then OpenCV's flip code.
_TURNS: dict[object, tuple[bool, int | None]] = {
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}


class View(NamedTuple):
    """A copy of the photo, `scale` times its size."""

    pixels: Grey | Colour
    scale: float

    def from_photo(self, points: Points) -> Points:
        return (points + 0.5) * self.scale - 0.5

    def to_photo(self, points: Points) -> Points:
        return (points + 0.5) / self.scale - 0.5


def check_bytes(count: int) -> int:
    if count > MAX_FILE_MB * 1e6:
        raise TooLargeError("error.too-many-bytes", limit=MAX_FILE_MB)
    return count


def open_file(path: str | os.PathLike[str]) -> IO[bytes]:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # a pipe or a device would never end
            raise UnreadableError("error.not-a-picture")
        return open(path, "rb")
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise NotFoundError("error.not-found") from error
    except OSError as error:
        raise UnreadableError("error.cannot-open", reason=error) from error


def read_file(path: str | os.PathLike[str]) -> bytes:
    with open_file(path) as file, decoding.as_scan_error():
        check_bytes(os.fstat(file.fileno()).st_size)
        try:
            return file.read()
        except OSError as error:
            raise UnreadableError("error.cannot-open", reason=error) from error


def _open_page(data: bytes, page: int) -> tuple[Image.Image, times.PhotoTime | None]:
    if kinds.by_content(data[: kinds.HEAD_BYTES]) == "Pdf":
        return pages.render_pdf(data, page, ENOUGH_PX), pages.pdf_time(data)
    image = decoding.open_picture(io.BytesIO(data))
    time = headers.exif_time(image)
    if page > 1:
        pages.turn_to(image, page)
        time = headers.exif_time(image) or time
    if image.format in ("JPEG", "HEIF"):
        decoding.check_size(image.size, decoding.MAX_CAMERA_MEGAPIXELS)
    else:
        decoding.check_size(image.size)
    return image, time


def page_digest(file_digest: str, page: int) -> str:
    """The digest that names one page of a file. The first page has the file's own."""
    if page == 1:
        return file_digest
    return hashlib.sha256(f"{file_digest} page {page}".encode()).hexdigest()


def shrink(pixels: Grey | Colour, factor: float) -> Grey | Colour:
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    if factor >= 1:
        return pixels
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


class Photo:
    """`size` is width and height as a browser shows them; `digest` names the content."""

    def __init__(self, data: bytes, name: str = "", page: int = 1, file_digest: str = "") -> None:
        """`file_digest` spares hashing `data` again for each of its pages."""
        check_bytes(len(data))
        image, stated = _open_page(data, page)
        self._turn = _TURNS.get(headers.orientation(image), (False, None))
        self._data = data
        self._decoded: Colour | None = None
        self._greys: dict[int, View] = {}  # by reduction
        self._small_colours: dict[int, Colour] = {}  # likewise, as stored; large ones aren't kept
        if image.format != "JPEG":
            with decoding.as_scan_error():
                self._decoded = decoding.to_colour(image, max(1, max(image.size) // ENOUGH_PX))
        self._stored_size = image.size
        self.size = image.size[::-1] if self._turn[0] else image.size
        self.time = times.best(stated, times.from_name(name))
        self.digest = page_digest(file_digest or hashlib.sha256(data).hexdigest(), page)

    def _reduction(self, scale: float) -> int:
        scale = min(scale, 1, ENOUGH_PX / max(self.size))
        return next(step for step in jpeg.REDUCTIONS if 1 / step >= scale)

    def _as_stored(self, reduction: int) -> Colour:
        if self._decoded is None:
            width, height = (max(1, side // reduction) for side in self._stored_size)
            pixels = jpeg.decode(self._data, (width, height))
            if max(width, height) < 2 * SEARCH_PX:
                self._small_colours[reduction] = pixels
            return pixels
        return shrink(self._decoded, max(self.size) / reduction / max(self._decoded.shape[:2]))

    def _upright(self, pixels: Grey | Colour) -> View:
        transpose, flip = self._turn
        turned = cv2.transpose(pixels) if transpose else pixels
        turned = turned if flip is None else cv2.flip(turned, flip)
        return View(np.asarray(turned, np.uint8), max(turned.shape[:2]) / max(self.size))

    def grey(self, scale: float) -> View:
        """[h, w], at least `scale` times the photo's size where the photo allows."""
        wanted = self._reduction(scale)
        ready = [reduction for reduction in self._greys if reduction <= wanted]
        if not ready:
            with decoding.as_scan_error():
                self._greys[wanted] = self._upright(ink_grey(self._as_stored(wanted)))
        return self._greys[max(ready, default=wanted)]

    def grey_of_about(self, longer_side: int) -> View:
        """Rather a tenth smaller than twice as large."""
        return self.grey(0.9 * longer_side / max(self.size))

    def colour(self, scale: float) -> View:
        """As `grey`, but [h, w, 3]."""
        wanted = self._reduction(scale)
        if ready := [reduction for reduction in self._small_colours if reduction <= wanted]:
            return self._upright(self._small_colours[max(ready)])
        with decoding.as_scan_error():
            return self._upright(np.ascontiguousarray(self._as_stored(wanted)))
