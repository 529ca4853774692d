"""Decode a JPEG that is untidy but whole, and refuse one with a part missing.

libjpeg paints on over damage, and the rows after it slip sideways. It warns, but of harmless
things too, and only simplejpeg passes on its first warning. So a file that it warns of is rebuilt
from its segments alone, and any warning that is left is about the picture itself.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from PIL.JpegImagePlugin import JpegImageFile

from kq_vision.arrays import Colour

try:
    import simplejpeg
except ImportError:  # it has no wheel for the newest Python
    simplejpeg = None

REDUCTIONS = (8, 4, 2, 1)
_START, _END, _SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xda"
_SEGMENT = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_RESTART = re.compile(rb"\xff([\xd0-\xd7])")
_KEPT_PADDING = 8  # bytes; a scan's own last ones may look like padding
_FILLER = bytes(range(1, 255))
# A few stray bytes are harmless, and some cameras write them. Many mean that decoding went astray.
_DAMAGE = r"(?i)premature end|bad huffman|instead of RST|\d{3} extraneous bytes"


def _segments(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each segment, and the bytes between it and the next: a scan's data, or else padding."""
    found = _SEGMENT.search(data, len(_START))
    while found and found[0] != _END:
        start = found.start()
        end = found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        if end > len(data):
            raise ValueError("a segment is cut short")
        found = _SEGMENT.search(data, end)
        yield data[start:end], data[end : found.start() if found else None]


def _tidy(data: bytes, filler: bytes = b"") -> bytes:
    """Without padding, with an end marker, and with `filler` after each scan."""
    parts = [_START]
    for segment, after in _segments(data):
        parts.append(segment)
        if segment.startswith(_SCAN):
            scan = after.rstrip(b"\xff")
            if any(mark[0] % 8 != n % 8 for n, mark in enumerate(_RESTART.findall(scan))):
                raise ValueError("a restart marker is missing")
            parts += scan[: len(scan.rstrip(scan[-1:])) + _KEPT_PADDING], filler
    return b"".join([*parts, _END])


def _with_pillow(data: bytes, size: tuple[int, int]) -> Colour:
    image = JpegImageFile(io.BytesIO(data))
    image.draft(None, size)
    return np.asarray(image.convert("RGB"))


def decode_leniently(data: bytes, size: tuple[int, int]) -> Colour:
    """With no warnings to go by: a scan is too short if what follows it changes the picture."""
    pixels = _with_pillow(_tidy(data), size)
    if not np.array_equal(pixels, _with_pillow(_tidy(data, _FILLER), size)):
        raise ValueError("a scan is cut short")
    return pixels


def decode(data: bytes, size: tuple[int, int]) -> Colour:
    """As stored, and reduced to no less than `size` (width, height), which is far quicker."""
    if simplejpeg:
        least = {"min_width": size[0], "min_height": size[1]}
        with suppress(ValueError):
            return np.asarray(simplejpeg.decode_jpeg(data, **least))
        try:
            return np.asarray(simplejpeg.decode_jpeg(_tidy(data), **least))
        except ValueError as error:
            if re.search(_DAMAGE, str(error)):
                raise
    return decode_leniently(data, size)
