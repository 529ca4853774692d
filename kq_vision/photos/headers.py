"""Read what a file's header says of its photo: when it was taken, and how to turn it."""

import re
from contextlib import suppress
from typing import IO

from PIL import Image

from kq_vision.photos import decoding, kinds, pages, times

PEEK_BYTES = 2**17  # Phones write their EXIF, which has at most 64 KB, near the file's start.
_ORIENTATION_TAG = 0x0112
_CAMERA_TAGS = 0x8769  # This tag points to a further table of tags, which has the camera's times.
# EXIF has the form of a TIFF. So it starts with TIFF's mark, after "Exif" or at the file's start.
_EXIF_START = re.compile(rb"(?:^|Exif.{0,6}?)(II\*\0|MM\0\*)", re.DOTALL)


def _tags(exif: Image.Exif | bytes) -> dict[int, object]:
    """Return the EXIF tags by their numbers, or none at all if they are damaged."""
    try:
        if isinstance(exif, bytes):
            block = exif
            exif = Image.Exif()
            exif.load(block)
        return {**exif.get_ifd(_CAMERA_TAGS), **exif}
    except Exception:  # Whatever is wrong with the tags, the picture may be fine.
        return {}


def orientation(image: Image.Image) -> object:
    """Return the EXIF orientation that a browser follows. Call this before decoding the picture.

    Corners that a person marks on the page must mean the same pixels here, so a photo has to be
    turned exactly as the browser turns it. Chromium ignores an orientation in XMP, in a WebP, or
    after the pixels of a PNG, although Pillow would follow it. HEIC and TIFF are turned by their
    decoders.
    """
    if image.format in ("JPEG", "MPO", "PNG", "AVIF"):
        return _tags(image.info.get("exif", b"")).get(_ORIENTATION_TAG)
    return None


def exif_time(image: Image.Image) -> times.PhotoTime | None:
    """Return the time in an opened picture's EXIF, if it has one."""
    with suppress(Exception):
        # Call the base class's method. A PNG's own `getexif` would decode the whole picture, to
        # look for EXIF after the pixels.
        return times.from_exif(_tags(Image.Image.getexif(image)))
    return None


def peek_time(file: IO[bytes]) -> times.PhotoTime | None:
    """Return the time that a file states, reading as little of it as possible.

    This also works for raw files, and for other formats that the scanner can't decode.
    """
    start = file.read(PEEK_BYTES)
    file.seek(0)
    kind = kinds.by_content(start[: kinds.HEAD_BYTES])
    if kind == "Pdf":
        return pages.pdf_time(file)
    # Search for the EXIF directly first, because opening a HEIC would read the whole file.
    block = _EXIF_START.search(start)
    time = block and times.from_exif(_tags(start[block.start(1) :]))
    if kind not in kinds.PICTURES or (time and time.origin == "camera"):
        return time
    return exif_time(decoding.open_picture(file))
