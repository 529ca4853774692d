"""What all pictures share: their width, the colours, the font, and text that fits its space."""

import io
import re
import unicodedata
from functools import cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from kq_vision.photos.kinds import OWN_PICTURE_MARK
from kq_vision.words import printable

WIDTH = 1080  # Pixels. Chat apps scale a wider picture down.
EDGE = 40  # Pixels that stay free around a picture's content.
INNER_WIDTH = WIDTH - 2 * EDGE
PAPER = "#faf7f0"  # the background
INK = "#1d2a2b"  # text
MUTED = "#5d6a6a"  # less important text, and thin lines
ACCENT = "#0f6b5c"  # points and winners
BAR = "#e0efe9"  # the background of a result bar
DOUBT = "#ffb300"  # whatever needs checking
MIN_TEXT_PX = 14  # Smaller text can't be read on a phone, so a long text is cut short instead.
_IN_NO_FONT = "\U0010ffff"  # Unicode will never assign this, so it shows the font's empty box.
Box = tuple[float, float, float, float]  # left, top, right, bottom


@cache
def _font_file() -> bytes:
    return (files("kq_vision.report") / "font" / "NotoSans.ttf").read_bytes()


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Load Noto Sans, which has every Latin, Greek and Cyrillic letter."""
    loaded = ImageFont.truetype(io.BytesIO(_font_file()), size)
    loaded.set_variation_by_name("Bold" if bold else "Regular")
    return loaded


@cache
def _glyph(character: str) -> bytes:
    """Return the pixels that the font draws for one character alone."""
    plain = ImageFont.truetype(io.BytesIO(_font_file()), 32, layout_engine=ImageFont.Layout.BASIC)
    return bytes(plain.getmask(character))


def drawable(text: str) -> str:
    """Remove the characters that the font would draw as empty boxes, such as emojis."""
    # Join letters and their accents first. Pillow misplaces a separate accent without FriBiDi.
    text = unicodedata.normalize("NFC", printable(text))
    in_font = "".join(character for character in text if _glyph(character) != _glyph(_IN_NO_FONT))
    if in_font == text:
        return text
    # Also remove the extra space beside an emoji, and the invisible joiners between its parts.
    return re.sub(" +", " ", in_font.replace("\u200d", "")).strip()


def as_jpeg(image: Image.Image, subject: str = "") -> bytes:
    """Encode a picture as a JPEG without any EXIF data.

    Its comment marks it as the scanner's own, so that a later scan of the folder skips it. The
    `subject` in the comment says what it shows; see `files.write_picture`.
    """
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
    """A picture that is being drawn. Shapes go through `draw`, and text through `text`."""

    def __init__(self, height: int) -> None:
        self.image = Image.new("RGB", (WIDTH, height), PAPER)
        self.draw = ImageDraw.Draw(self.image)

    def text(
        self,
        position: tuple[float, float],
        text: str,
        size: int,
        colour: str,
        anchor: str = "mm",
        bold: bool = False,
        room: float = WIDTH,
    ) -> None:
        """Draw one line of text, made smaller and then shorter until it fits into `room` pixels.

        `anchor` is Pillow's, and says which point of the text lies at `position`: "lm" is the
        middle of its left end, "mm" its centre, and "rm" the middle of its right end.
        """
        text = drawable(text)
        length = font(size, bold).getlength(text)
        if length > room:
            size = min(size, max(int(size * room / length) - 1, MIN_TEXT_PX))
        while len(text) > 1 and font(size, bold).getlength(text) > room:
            text = text[:-2] + "…"
        self.draw.text(position, text, colour, font(size, bold), anchor)
