"""Picture files as phones, chats and scanners save them, told apart by content."""

import importlib
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import simplejpeg
from PIL import Image

from kq_vision.errors import ScanError, TooLargeError, UnreadableError
from kq_vision.imaging.patches import Array

MAX_CAMERA_MEGAPIXELS = 260  # JPEG and HEIC: phones reach 200
MAX_OTHER_MEGAPIXELS = 85  # the other formats are decoded whole; A4 at 600 dpi is 35
HEAD_BYTES = 128  # enough to tell the format
JPEG_REDUCTIONS = (8, 4, 2, 1)
_FORMATS = (
    (rb"\xff\xd8\xff", "PIL.JpegImagePlugin", "JpegImageFile"),
    (rb"\x89PNG", "PIL.PngImagePlugin", "PngImageFile"),
    (rb"RIFF....WEBP", "PIL.WebPImagePlugin", "WebPImageFile"),
    (rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin", "TiffImageFile"),
    (rb"BM....\0\0\0\0", "PIL.BmpImagePlugin", "BmpImageFile"),
    (rb"....ftyp(....){0,8}avi[fs]", "PIL.AvifImagePlugin", "AvifImageFile"),
    (rb"....ftyp(he[iv].|m[is]f1)", "pillow_heif.as_plugin", "HeifImageFile"),
)
# libjpeg paints on over these, and the rows after them slip sideways. A few stray bytes are
# harmless, and some cameras write them.
_JPEG_DAMAGE = r"(?i)premature end|bad huffman|instead of RST|\d{3} extraneous bytes .* 0xd[0-79]"

# Pillow warns of odd EXIF and TIFF tags that change nothing for us.
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")


@contextmanager
def as_unreadable() -> Iterator[None]:
    """Decoders raise almost anything on a damaged file."""
    try:
        yield
    except ScanError:
        raise
    except (MemoryError, Image.DecompressionBombError) as error:
        raise TooLargeError("error.memory") from error
    except Exception as error:
        raise UnreadableError("error.damaged") from error


def _decoder(data: bytes) -> list[str] | None:
    return next((names for magic, *names in _FORMATS if re.match(magic, data, re.DOTALL)), None)


def is_picture(head: bytes) -> bool:
    """Whether a file that starts with these bytes is in a format that can be read."""
    return _decoder(head) is not None


def open_picture(data: bytes) -> Image.Image:
    """Read the header and check the limits; nothing is decoded yet."""
    if (decoder := _decoder(data)) is None:
        raise UnreadableError("error.not-a-picture" if data else "error.empty-file")
    # Not Image.open, whose own size limit is global and below what phones make.
    opener = getattr(importlib.import_module(decoder[0]), decoder[1])
    with as_unreadable():
        image: Image.Image = opener(io.BytesIO(data))
    limit = MAX_CAMERA_MEGAPIXELS if image.format in ("JPEG", "HEIF") else MAX_OTHER_MEGAPIXELS
    megapixels = image.width * image.height / 1e6
    if megapixels > limit:
        raise TooLargeError("error.too-many-pixels", size=round(megapixels), limit=limit)
    return image


def to_rgb(image: Image.Image, reduction: int = 1) -> Array:
    """uint8 [h, w, 3], with anything transparent laid on white."""
    if image.mode.startswith(("I", "F")):
        deep = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray((deep * (255 / max(deep.max(), 1e-6))).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image if image.mode == "RGB" else image.convert("RGB")
    return np.asarray(image.reduce(reduction) if reduction > 1 else image)


def decode_jpeg(data: bytes, reduction: int) -> Array:
    """uint8 [h, w, 3] RGB as stored, at 1/`reduction` of the size, which is far quicker."""
    image = open_picture(data)
    width, height = (max(1, side // reduction) for side in image.size)
    with as_unreadable():
        try:
            return np.asarray(simplejpeg.decode_jpeg(data, min_width=width, min_height=height))
        except ValueError as error:
            if re.search(_JPEG_DAMAGE, str(error)):
                raise
        image.draft(None, (width, height))
        return to_rgb(image)
