"""Open a picture file with Pillow, and convert whatever it holds to 8-bit RGB."""

import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from PIL import Image

from kq_vision.arrays import Colour, Floats
from kq_vision.errors import ScanError, TooLargeError, UnreadableError
from kq_vision.photos import kinds

MAX_CAMERA_MEGAPIXELS = 260  # For JPEG and HEIC. Phones reach 200.
# For the other formats, which take about five bytes of memory a pixel. A4 at 600 dpi has 35.
MAX_OTHER_MEGAPIXELS = 85
# A picture is converted in strips, so that no second copy of its full size is ever made. Each strip
# gives this many rows of the result.
STRIP_ROWS = 128
# How the decoders, which are written in C, say that the memory ran out.
_OUT_OF_MEMORY = r"(?i)(out of|insufficient) memory|memory alloc|bad_alloc|error -9\b"
_ERROR_BY_CONTENT = {"foreign": "error.foreign", "archive": "error.archive", "Zip": "error.archive"}
_PIXEL_LIMIT_LOCK = threading.Lock()

# Pillow warns of odd tags in EXIF and TIFF, and of a JPEG's odd second picture. Neither matters.
warnings.filterwarnings("ignore", module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


@contextmanager
def as_scan_error(damaged: str = "error.damaged") -> Iterator[None]:
    """Turn any exception into a `ScanError`, as decoders raise almost anything on a damaged file.

    `damaged` is the key of the message, unless the cause is a lack of memory.
    """
    try:
        yield
    except ScanError:
        raise
    except Exception as error:
        too_large = isinstance(error, MemoryError | Image.DecompressionBombError)
        if too_large or re.search(_OUT_OF_MEMORY, str(error)):
            raise TooLargeError("error.memory") from error
        raise UnreadableError(damaged) from error


def check_size(size: tuple[int, int], limit: int = MAX_OTHER_MEGAPIXELS) -> None:
    """Raise `TooLargeError` if a width and height come to more than `limit` megapixels."""
    megapixels = math.ceil(size[0] * size[1] / 1e6)
    if megapixels > limit:
        raise TooLargeError("error.too-many-pixels", size=megapixels, limit=limit)


@contextmanager
def _without_pillows_pixel_limit() -> Iterator[None]:
    """Lift Pillow's limit, which is below what phones make. `check_size` takes its place.

    The limit is global, so it is put back for the sake of any program that uses this package.
    """
    with _PIXEL_LIMIT_LOCK:
        limit = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def open_picture(file: IO[bytes]) -> Image.Image:
    """Read a picture's header, and decode nothing yet. Raises `ScanError` for any other file."""
    head = file.read(kinds.HEAD_BYTES)
    if not head:
        raise UnreadableError("error.empty-file")
    content = kinds.by_content(head)
    if content not in kinds.PICTURES:
        raise UnreadableError(_ERROR_BY_CONTENT.get(content, "error.not-a-picture"))
    if content == "Heif":
        import pillow_heif  # It is slow to import, and only a HEIC needs it.

        pillow_heif.register_heif_opener()
    with as_scan_error(), _without_pillows_pixel_limit():
        return Image.open(file, formats=[content])


def to_colour(image: Image.Image, reduction: int) -> Colour:
    """Decode a picture to RGB, [height, width, 3], at 1/`reduction` of its width and height.

    Anything transparent is laid on white.
    """
    image.load()  # A TIFF is turned upright here, which can exchange its width and height.
    rows = STRIP_ROWS * reduction
    strips = _strips(image, rows)
    if image.mode.startswith(("I", "F")):
        # Grey with 16 or 32 bits has no fixed white, so the brightest pixel is taken as white.
        gain = 255 / max(1e-6, *(_levels(strip).max() for strip in _strips(image, rows)))
        strips = (Image.fromarray((_levels(strip) * gain).astype(np.uint8)) for strip in strips)
    return np.vstack([np.asarray(_on_white(strip).reduce(reduction)) for strip in strips])


def _strips(image: Image.Image, rows: int) -> Iterator[Image.Image]:
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def _levels(strip: Image.Image) -> Floats:
    """Return a strip's grey levels, with zero in place of negative and undefined ones."""
    return np.nan_to_num(np.asarray(strip, np.float32)).clip(0)


def _on_white(strip: Image.Image) -> Image.Image:
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    return strip.convert("RGB")
