"""Picture files as phones, chats and scanners save them, told apart by content."""

import importlib
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from PIL import Image

from kq_vision.arrays import Colour, Floats
from kq_vision.errors import ScanError, TooLargeError, UnreadableError
from kq_vision.photos import kinds

MAX_CAMERA_MEGAPIXELS = 260  # JPEG and HEIC: phones reach 200
MAX_OTHER_MEGAPIXELS = 85  # the other formats are decoded whole; A4 at 600 dpi is 35
STRIP_ROWS = 128  # of the result, converted at a time, so that no second full copy is made
_OUT_OF_MEMORY = r"(?i)(out of|insufficient) memory|memory alloc|bad_alloc|error -9\b"

# Pillow warns of odd EXIF and TIFF tags that change nothing for us.
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")


@contextmanager
def as_scan_error(damaged: str = "error.damaged") -> Iterator[None]:
    """Decoders raise almost anything on a damaged file."""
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
    if (megapixels := math.ceil(size[0] * size[1] / 1e6)) > limit:
        raise TooLargeError("error.too-many-pixels", size=megapixels, limit=limit)


def open_picture(file: IO[bytes]) -> Image.Image:
    """Read the header; nothing is decoded yet."""
    head = file.read(kinds.HEAD_BYTES)
    file.seek(0)
    if (kind := kinds.by_content(head)) not in kinds.PICTURES:
        keys = {"foreign": "error.foreign", "archive": "error.archive", "Zip": "error.archive"}
        raise UnreadableError(keys.get(kind, "error.not-a-picture") if head else "error.empty-file")
    # Imported by name, so that the heavy HEIC decoder is loaded only for a HEIC.
    module = "pillow_heif.as_plugin" if kind == "Heif" else f"PIL.{kind}ImagePlugin"
    # Not Image.open, whose own size limit is global and below what phones make.
    opener = getattr(importlib.import_module(module), f"{kind}ImageFile")
    with as_scan_error():
        image: Image.Image = opener(file)
    return image


def _strips(image: Image.Image, rows: int) -> Iterator[Image.Image]:
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def _levels(strip: Image.Image) -> Floats:
    return np.nan_to_num(np.asarray(strip, np.float32)).clip(0)


def _on_white(strip: Image.Image) -> Image.Image:
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    return strip.convert("RGB")


def to_colour(image: Image.Image, reduction: int) -> Colour:
    """At 1/`reduction` of the size, with anything transparent laid on white."""
    image.load()  # a TIFF turns itself here
    rows = STRIP_ROWS * reduction
    strips = _strips(image, rows)
    if image.mode.startswith(("I", "F")):
        gain = 255 / max(1e-6, *(_levels(strip).max() for strip in _strips(image, rows)))
        strips = (Image.fromarray((_levels(strip) * gain).astype(np.uint8)) for strip in strips)
    return np.vstack([np.asarray(_on_white(strip).reduce(reduction)) for strip in strips])
