"""Decode a JPEG that is untidy but whole, and refuse one with a part missing.

libjpeg doesn't stop at damage. It paints on, and the rows after the damage slip sideways, which
would put digits into the wrong cells. It does warn, but it also warns of harmless things such as
padding, and simplejpeg reports only the first warning. So a file that gets a warning is rebuilt
without its padding and decoded again. Any warning that is left is then about the picture itself.

A JPEG is a series of segments, each of which starts with a marker of two bytes. A "scan" here is
JPEG's word for the compressed pixels, which come after a "start of scan" segment.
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
except ImportError:  # It has no wheel for the newest Python.
    simplejpeg = None

REDUCTIONS = (8, 4, 2, 1)  # libjpeg can divide the width and height by these while it decodes.
_START = b"\xff\xd8"
_END = b"\xff\xd9"
_SCAN = b"\xff\xda"
_SEGMENT = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
# Restart markers lie inside a scan, and count from 0 to 7 over and over.
_RESTART = re.compile(rb"\xff([\xd0-\xd7])")
# Padding is one byte repeated at the end of a scan. The scan's last real bytes may have the same
# value, so this many of the repeated bytes are kept.
_PADDING_BYTES_TO_KEEP = 8
_FILLER = bytes(range(1, 255))  # Arbitrary bytes with no marker among them.
# The warnings that mean damage. A few stray bytes are harmless, and some cameras write them, but a
# hundred or more mean that the decoding went astray.
_DAMAGE = r"(?i)premature end|bad huffman|instead of RST|\d{3} extraneous bytes"


def _segments(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield each segment with the bytes that follow it, which are a scan or else padding."""
    marker = _SEGMENT.search(data, len(_START))
    while marker and marker[0] != _END:
        start = marker.start()
        end = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if end > len(data):
            raise ValueError("a segment is cut short")
        marker = _SEGMENT.search(data, end)
        yield data[start:end], data[end : marker.start() if marker else None]


def _tidy(data: bytes, filler: bytes = b"") -> bytes:
    """Rebuild a JPEG without its padding, with an end marker, and with `filler` after each scan."""
    parts = [_START]
    for segment, after in _segments(data):
        parts.append(segment)
        if segment.startswith(_SCAN):
            scan = after.rstrip(b"\xff")
            if any(mark[0] % 8 != n % 8 for n, mark in enumerate(_RESTART.findall(scan))):
                raise ValueError("a restart marker is missing")
            unpadded_length = len(scan.rstrip(scan[-1:]))
            parts += [scan[: unpadded_length + _PADDING_BYTES_TO_KEEP], filler]
    return b"".join([*parts, _END])


def _with_pillow(data: bytes, size: tuple[int, int]) -> Colour:
    image = JpegImageFile(io.BytesIO(data))
    image.draft(None, size)
    return np.asarray(image.convert("RGB"))


def decode_leniently(data: bytes, size: tuple[int, int]) -> Colour:
    """Decode a JPEG with Pillow, which passes on no warnings, and still notice a missing part.

    If a scan is too short, the decoder reads on past its end. So the picture is decoded twice, with
    different bytes after each scan. The two results are equal only if the scans are whole.
    """
    pixels = _with_pillow(_tidy(data), size)
    if not np.array_equal(pixels, _with_pillow(_tidy(data, _FILLER), size)):
        raise ValueError("a scan is cut short")
    return pixels


def decode(data: bytes, size: tuple[int, int]) -> Colour:
    """Decode a JPEG to RGB, [height, width, 3], without turning it upright.

    The result is reduced as far as it can be without falling below `size`, a width and height.
    That is far quicker than decoding it whole. Raises `ValueError` if a part is missing.
    """
    if simplejpeg:
        smallest = {"min_width": size[0], "min_height": size[1]}
        with suppress(ValueError):
            return np.asarray(simplejpeg.decode_jpeg(data, **smallest))
        try:
            return np.asarray(simplejpeg.decode_jpeg(_tidy(data), **smallest))
        except ValueError as error:
            if re.search(_DAMAGE, str(error)):
                raise
    return decode_leniently(data, size)
