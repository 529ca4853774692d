"""What a file says of its photo: when it was taken, and how to turn it."""

import re
from contextlib import suppress
from typing import IO

from PIL import Image

from kq_vision.photos import decoding, kinds, pages, times

PEEK_BYTES = 2**17  # phones write their EXIF, of at most 64 KB, near the start
_ORIENTATION, _EXIF_BLOCK = 0x0112, 0x8769


def _tags(exif: Image.Exif | bytes) -> dict[int, object]:
    try:
        if isinstance(exif, bytes):
            block, exif = exif, Image.Exif()
            exif.load(block)
        return {**exif.get_ifd(_EXIF_BLOCK), **exif}
    except Exception:  # whatever is wrong with the tags, the picture may be fine
        return {}


def orientation(image: Image.Image) -> object:
    """The EXIF orientation that a browser follows. Ask before the picture is decoded.

    Chromium ignores XMP, a WebP's EXIF, and a PNG's after its pixels. Pillow would follow them
    all. HEIC and TIFF are turned by their decoders.
    """
    if image.format in ("JPEG", "PNG", "AVIF"):
        return _tags(image.info.get("exif", b"")).get(_ORIENTATION)
    return None


def exif_time(image: Image.Image) -> times.PhotoTime | None:
    with suppress(Exception):
        # The base class's, as a PNG's own would decode the picture to look behind it.
        return times.from_exif(_tags(Image.Image.getexif(image)))
    return None


def peek_time(file: IO[bytes]) -> times.PhotoTime | None:
    """With nothing decoded, and also for raw files and formats that can't be read."""
    start = file.read(PEEK_BYTES)
    file.seek(0)
    kind = kinds.by_content(start[: kinds.HEAD_BYTES])
    if kind == "Pdf":
        return pages.pdf_time(file)
    # Looking for the block spares reading a whole HEIC.
    block = re.search(rb"(?:^|Exif.{0,6}?)(II\*\0|MM\0\*)", start, re.DOTALL)
    time = block and times.from_exif(_tags(start[block.start(1) :]))
    if kind not in kinds.PICTURES or (time and time.origin == "camera"):
        return time
    return exif_time(decoding.open_picture(file))
