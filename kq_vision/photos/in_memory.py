"""Take the kinds of photo that a program can hand to `kq_vision.scan`."""

import io
import os

import numpy as np
from PIL import Image

from kq_vision.photos import decoding
from kq_vision.photos.photo import check_bytes
from kq_vision.photos.sources import Source

UNNAMED = "photo"  # Stands in for the file's name where there is none.
READ_BYTES = 1 << 20  # An open file is read in pieces of this size, as it may never end.
_ACCEPTED = (
    "scan() takes a path, a file's bytes, a file opened in binary mode, a Pillow image, "
    "or a uint8 array as OpenCV gives it (BGR, BGRA or grey)"
)
# By an array's number of channels: Pillow's mode, and Pillow's name for the order of the bytes.
_MODES = {1: ("L", "L"), 3: ("RGB", "BGR"), 4: ("RGBA", "BGRA")}
_PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")


def source_of(photo: object) -> Source:
    """Make a `Source` of a path, bytes, an open binary file, a Pillow image or a BGR array.

    Raises `TypeError` for anything else, and a `ScanError` if the photo can't be read.
    """
    if isinstance(photo, str | os.PathLike):
        return Source(os.fsdecode(photo))
    if isinstance(photo, bytes | bytearray | memoryview):
        data = bytes(photo)
    elif isinstance(photo, np.ndarray):
        data = _as_png(_as_image(photo))
    elif isinstance(photo, Image.Image):
        data = _as_png(photo)
    else:
        data = _read_open_file(photo)
    name = getattr(photo, "name", None)  # An open file's name may tell its player and its time.
    return Source(name if isinstance(name, str) else UNNAMED, lambda: data)


def _as_image(pixels: np.ndarray) -> Image.Image:
    """Convert an array, [height, width] or [height, width, channels], in OpenCV's order."""
    channels = 1 if pixels.ndim == 2 else pixels.shape[2] if pixels.ndim == 3 else 0
    if pixels.dtype != np.uint8 or channels not in _MODES or not pixels.size:
        raise TypeError(f"{_ACCEPTED}, not a {pixels.dtype} array of the shape {pixels.shape}")
    mode, byte_order = _MODES[channels]
    height, width = pixels.shape[:2]
    return Image.frombytes(mode, (width, height), pixels.tobytes(), "raw", byte_order)


def _as_png(image: Image.Image) -> bytes:
    """Encode an image as a PNG with its EXIF, so that it can be handled like any photo file."""
    decoding.check_size(image.size)
    file = io.BytesIO()
    with decoding.as_scan_error():  # Pillow decodes an opened image only now.
        storable = image if image.mode in _PNG_MODES else image.convert("RGB")
        storable.save(file, "PNG", compress_level=0, exif=image.getexif())
    return file.getvalue()


def _read_open_file(file: object) -> bytes:
    """Read a binary file from where it stands to its end, and leave it open."""
    read = getattr(file, "read", None)
    if read is None or not isinstance(read(0), bytes):
        raise TypeError(f"{_ACCEPTED}, not {type(file).__name__}")
    data = bytearray()
    while piece := read(READ_BYTES):
        data += piece
        check_bytes(len(data))
    return bytes(data)
