"""What all pictures share: colours, the font, and text that fits."""

import io
import re
import unicodedata
from functools import cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from kq_vision.photos.kinds import OWN_PICTURE_MARK
from kq_vision.words import printable

WIDTH = 1080  # pixels; chats scale a wider picture down
PAPER, INK, MUTED = "#faf7f0", "#1d2a2b", "#5d6a6a"
ACCENT, BAR, DOUBT = "#0f6b5c", "#e0efe9", "#ffb300"
MIN_TEXT_PX = 14  # smaller text is lost on a phone, so it is cut short instead
_IN_NO_FONT = "\U0010ffff"  # Unicode will never assign it
Box = tuple[float, float, float, float]


@cache
def _font_file() -> bytes:
    return (files("kq_vision.report") / "font" / "NotoSans.ttf").read_bytes()


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Noto Sans, which has every Latin, Greek and Cyrillic letter."""
    loaded = ImageFont.truetype(io.BytesIO(_font_file()), size)
    loaded.set_variation_by_name("Bold" if bold else "Regular")
    return loaded


@cache
def _glyph(character: str) -> bytes:
    """The pixels that the font draws for one character alone."""
    plain = ImageFont.truetype(io.BytesIO(_font_file()), 32, layout_engine=ImageFont.Layout.BASIC)
    return bytes(plain.getmask(character))


def drawable(text: str) -> str:
    """The text without the characters that the font would draw as boxes, such as emojis."""
    # Composed, as Pillow places a separate accent only where the system has FriBiDi.
    text = unicodedata.normalize("NFC", printable(text))
    kept = "".join(c for c in text if _glyph(c) != _glyph(_IN_NO_FONT))
    if kept == text:
        return text
    # The spaces around an emoji, and the joiners between its parts, go with it.
    return re.sub(" +", " ", kept.replace("\u200d", "")).strip()


def as_jpeg(image: Image.Image, subject: str = "") -> bytes:
    """Encode a picture without any EXIF, marked as the scanner's own and with what it shows."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88, subsampling=0, comment=OWN_PICTURE_MARK + subject.encode())
    return file.getvalue()


def wrapped(text: str, size: int, room: float) -> list[str]:
    """Break text into lines of at most `room` pixels, where the words allow it."""
    lines: list[str] = []
    for word in drawable(text).split():
        if lines and font(size).getlength(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


class Canvas:
    def __init__(self, height: int) -> None:
        self.image = Image.new("RGB", (WIDTH, height), PAPER)
        self.draw = ImageDraw.Draw(self.image)

    def text(
        self,
        place: tuple[float, float],
        text: str,
        size: int,
        colour: str,
        anchor: str = "mm",
        bold: bool = False,
        room: float = WIDTH,
    ) -> None:
        """Draw one line, made smaller and then shorter until it fits into `room` pixels."""
        text = drawable(text)
        length = font(size, bold).getlength(text)
        if length > room:
            size = min(size, max(int(size * room / length) - 1, MIN_TEXT_PX))
        while len(text) > 1 and font(size, bold).getlength(text) > room:
            text = text[:-2] + "…"
        self.draw.text(place, text, colour, font(size, bold), anchor)
