"""Turn a file's bytes into an upright picture, decoded only as large as each stage needs it."""

import hashlib
import io
import logging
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

log = logging.getLogger(__name__)

MAX_FILE_MB = 250  # This is more than a 200-megapixel JPEG, or a 16-bit scan of A4.
SEARCH_PX = 1000  # The longer side of the small copy on which sheets are first looked for.
# No stage needs a longer side than this. Even ten sheets in one photo then have cells of 50 pixels.
ENOUGH_PX = 3000
_JPEG_FORMATS = ("JPEG", "MPO")  # Pillow says MPO for a JPEG with a second picture, as for HDR.
# How to turn a picture upright, by its EXIF orientation: whether to transpose it, and then the code
# for `cv2.flip`.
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
    """An upright copy of a photo, at `scale` times the photo's width and height.

    Whole coordinates are the centres of pixels, while scaling holds the picture's outer corner
    still. That is why the conversions shift by half a pixel.
    """

    pixels: Grey | Colour
    scale: float

    def from_photo(self, points: Points) -> Points:
        """Convert points, [..., 2], from the photo's pixels to those of this copy."""
        return (points + 0.5) * self.scale - 0.5

    def to_photo(self, points: Points) -> Points:
        """Convert points, [..., 2], from this copy's pixels to those of the photo."""
        return (points + 0.5) / self.scale - 0.5


def check_bytes(count: int) -> int:
    """Return a file's size in bytes unchanged, or raise `TooLargeError` if it is over the limit."""
    if count > MAX_FILE_MB * 1e6:
        raise TooLargeError("error.too-many-bytes", limit=MAX_FILE_MB)
    return count


def open_file(path: str | os.PathLike[str]) -> IO[bytes]:
    """Open an ordinary file for reading. Raises a `ScanError` that names the cause."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # A pipe or a device might never end.
            raise UnreadableError("error.not-a-picture")
        return open(path, "rb")
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise NotFoundError("error.not-found") from error
    except OSError as error:
        raise UnreadableError("error.cannot-open", reason=error) from error


def read_file(path: str | os.PathLike[str]) -> bytes:
    """Read a whole file, unless it is too large. Raises a `ScanError` that names the cause."""
    with open_file(path) as file, decoding.as_scan_error():
        check_bytes(os.fstat(file.fileno()).st_size)
        try:
            return file.read()
        except OSError as error:
            raise UnreadableError("error.cannot-open", reason=error) from error


def _open_page(data: bytes, page: int) -> tuple[Image.Image, times.PhotoTime | None]:
    """Open one page of a file and check its size. Return it with the time that the file states."""
    if kinds.by_content(data[: kinds.HEAD_BYTES]) == "Pdf":
        return pages.render_pdf(data, page, ENOUGH_PX), pages.pdf_time(data)
    image = decoding.open_picture(io.BytesIO(data))
    time = headers.exif_time(image)
    if page > 1:
        pages.turn_to(image, page)
        time = headers.exif_time(image) or time
    if image.format in (*_JPEG_FORMATS, "HEIF"):
        decoding.check_size(image.size, decoding.MAX_CAMERA_MEGAPIXELS)
    else:
        decoding.check_size(image.size)
    return image, time


def page_digest(file_digest: str, page: int) -> str:
    """Return the digest that identifies one page of a file. For page 1 it is the file's digest."""
    if page == 1:
        return file_digest
    return hashlib.sha256(f"{file_digest} page {page}".encode()).hexdigest()


def shrink(pixels: Grey | Colour, factor: float) -> Grey | Colour:
    """Scale a picture's sides by `factor`. A factor of 1 or more leaves the picture as it is."""
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    if factor >= 1:
        return pixels
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


class Photo:
    """One photo, which gives upright copies of itself in grey or colour, at the size asked for.

    A JPEG is decoded only when a copy is asked for, and only as large as needed. The other formats
    can't be decoded at a reduced size, so they are decoded once, at the start.

    `size` is the width and height as a browser shows them. `time` is when the photo was taken, if
    that is known. `digest` is a hash of the content, by which the photo is recognised later.
    """

    def __init__(self, data: bytes, name: str = "", page: int = 1, file_digest: str = "") -> None:
        """Open one page of a file's bytes. Raises `ScanError`.

        The file's `name` may tell the photo's time. `file_digest` is the SHA-256 of `data`, which a
        caller can pass so that a long PDF is not hashed again for each of its pages.
        """
        check_bytes(len(data))
        image, stated_time = _open_page(data, page)
        self._transpose, self._flip = _TURNS.get(headers.orientation(image), (False, None))
        self._data = data
        # The copies made so far, by reduction: at a reduction of 4, each side is a quarter as long.
        # Colour copies are not yet upright, and large ones are not held on to, to save memory.
        self._greys: dict[int, View] = {}
        self._small_colours: dict[int, Colour] = {}
        self._decoded: Colour | None = None  # This stays None for a JPEG.
        if image.format not in _JPEG_FORMATS:
            with decoding.as_scan_error():
                self._decoded = decoding.to_colour(image, max(1, max(image.size) // ENOUGH_PX))
        self._stored_size = image.size
        self.size = image.size[::-1] if self._transpose else image.size
        self.time = times.most_reliable(stated_time, times.from_name(name))
        self.digest = page_digest(file_digest or hashlib.sha256(data).hexdigest(), page)
        when = f"{self.time.clock} ({self.time.origin})" if self.time else "unknown"
        log.info("Opened %r, page %d: %d×%d pixels, time %s.", name, page, *self.size, when)

    def _reduction(self, scale: float) -> int:
        """Return the largest reduction that leaves a copy at least `scale` times the photo's size.

        `scale` is first limited to the photo's own size, and to a longer side of `ENOUGH_PX`.
        """
        scale = min(scale, 1, ENOUGH_PX / max(self.size))
        return next(step for step in jpeg.REDUCTIONS if 1 / step >= scale)

    def _as_stored(self, reduction: int) -> Colour:
        """Return the reduced pixels as they lie in the file, not yet turned upright."""
        if self._decoded is None:
            width, height = (max(1, side // reduction) for side in self._stored_size)
            pixels = jpeg.decode(self._data, (width, height))
            if max(width, height) < 2 * SEARCH_PX:
                self._small_colours[reduction] = pixels
            return pixels
        return shrink(self._decoded, max(self.size) / reduction / max(self._decoded.shape[:2]))

    def _upright(self, pixels: Grey | Colour) -> View:
        turned = cv2.transpose(pixels) if self._transpose else pixels
        if self._flip is not None:
            turned = cv2.flip(turned, self._flip)
        return View(np.asarray(turned, np.uint8), max(turned.shape[:2]) / max(self.size))

    def grey(self, scale: float) -> View:
        """Return a grey copy, [height, width], of at least `scale` times the photo's size.

        The copy may be larger than asked for. It is smaller only if `scale` asks for more than the
        photo has, or for more than `ENOUGH_PX`.
        """
        wanted = self._reduction(scale)
        ready = [reduction for reduction in self._greys if reduction <= wanted]
        if not ready:
            with decoding.as_scan_error():
                self._greys[wanted] = self._upright(ink_grey(self._as_stored(wanted)))
        return self._greys[max(ready, default=wanted)]

    def grey_of_about(self, longer_side: int) -> View:
        """Return a grey copy whose longer side has about this many pixels, or more.

        The next larger copy has twice the width and height, so a copy that is up to a tenth too
        small is accepted instead.
        """
        return self.grey(0.9 * longer_side / max(self.size))

    def colour(self, scale: float) -> View:
        """Return an RGB copy, [height, width, 3]. `scale` has the same meaning as in `grey`."""
        wanted = self._reduction(scale)
        if ready := [reduction for reduction in self._small_colours if reduction <= wanted]:
            return self._upright(self._small_colours[max(ready)])
        with decoding.as_scan_error():
            return self._upright(np.ascontiguousarray(self._as_stored(wanted)))
