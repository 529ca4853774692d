"""What all pictures share: their width, the colours, the font, and text that fits its space."""

import io
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from kq_rules.standings import name_key
from kq_vision.words import Words, printable

WIDTH = 1080  # Pixels. Chat apps scale a wider picture down.
EDGE = 40  # Pixels that stay free around a picture's content.
INNER_WIDTH = WIDTH - 2 * EDGE
PAPER = "#faf7f0"  # the background
INK = "#1d2a2b"  # text
MUTED = "#5d6a6a"  # less important text, and thin lines
ACCENT = "#0f6b5c"  # points and winners
BAR = "#e0efe9"  # the background of a result bar
DOUBT = "#ffb300"  # whatever needs checking
NOTE_PX = 26  # The size of the notes at the foot of a picture.
LINE_SPACING = 1.4  # The height of a line of text, relative to the size of its letters.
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


def distinct_names(names: Iterable[str], words: Words) -> dict[str, str]:
    """Find other spellings for names that the font would draw the same, or not at all.

    The font has no emojis, so "Anna 🐱" and "Anna 🐶" would both become "Anna". Their emojis are
    then put into words, as in "Anna (Cat Face)". Names that still look alike get a number. Returns
    the new spelling for each name that needs one.
    """
    names_by_look: dict[str, dict[str, str]] = {}
    for name in sorted(set(names)):
        names_by_look.setdefault(name_key(drawable(name)), {}).setdefault(name_key(name), name)
    spellings: dict[str, str] = {}
    for look, lookalikes in names_by_look.items():
        if look and len(lookalikes) == 1:
            continue
        for name in lookalikes.values():
            if name_key(name) == look:
                continue  # This name is drawn in full, so it needs no addition.
            addition = _emojis_in_words(name, words) or str(len(spellings) + 1)
            spelling = f"{drawable(name)} ({addition})".strip()
            if spelling in spellings.values():
                spelling += f" {len(spellings) + 1}"
            spellings[name] = spelling
    return spellings


def _emojis_in_words(name: str, words: Words) -> str:
    """Name the emojis in a text, as in "Cat Face, Red Heart"."""
    import emoji  # Few families need its large tables, so they are not loaded at every start.

    codes = (
        emoji.demojize(match["emoji"], language=words.language) for match in emoji.emoji_list(name)
    )
    return ", ".join(code.strip(":").replace("_", " ").title() for code in codes)


def wrapped(text: str, size: int, room: float, bold: bool = False) -> list[str]:
    """Break text into lines of at most `room` pixels, where the words allow it."""
    lines: list[str] = []
    for word in drawable(text).split():
        if lines and font(size, bold).getlength(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


class Canvas:
    """A picture that is drawn from top to bottom, and grows as it goes.

    Shapes go through `draw`, and text through `text` or `add_paragraph`. `spellings` comes from
    `distinct_names`, and is applied to all text.
    """

    def __init__(self, height: int, spellings: Mapping[str, str] | None = None) -> None:
        self.image = Image.new("RGB", (WIDTH, height), PAPER)
        self.draw = ImageDraw.Draw(self.image)
        self._spellings = spellings or {}

    def add_space(self, height: int) -> int:
        """Make the picture `height` pixels longer. Returns the y at which the new space begins."""
        top = self.image.height
        longer = Image.new("RGB", (WIDTH, top + height), PAPER)
        longer.paste(self.image)
        self.image = longer
        self.draw = ImageDraw.Draw(longer)
        return top

    def add_paragraph(self, text: str, size: int, colour: str = INK, bold: bool = False) -> None:
        """Add text below what is there, in as many lines as it needs. Empty text adds nothing."""
        line_height = round(LINE_SPACING * size)
        for line in wrapped(self._respelt(text), size, INNER_WIDTH, bold):
            middle = self.add_space(line_height) + line_height / 2
            self.text((EDGE, middle), line, size, colour, "lm", bold, INNER_WIDTH)

    def add_masthead(self, *details: str) -> None:
        """Begin the picture with the game's name and with details such as the day."""
        self.add_space(EDGE // 2)
        middle = self.add_space(60) + 30
        line = "  ·  ".join(filter(None, ["Kreuz & Quer", *details]))
        self.text((EDGE, middle), line, 26, MUTED, "lm", room=INNER_WIDTH)

    def width_of(self, text: str, size: int, bold: bool = False) -> float:
        """Measure how many pixels a line of text needs in order to be drawn at its full size."""
        return font(size, bold).getlength(drawable(self._respelt(text)))

    def _respelt(self, text: str) -> str:
        # The longest name comes first, because a shorter one may be a part of it.
        for name in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(name, self._spellings[name])
        return text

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
        text = drawable(self._respelt(text))
        length = font(size, bold).getlength(text)
        if length > room:
            size = min(size, max(int(size * room / length) - 1, MIN_TEXT_PX))
        while len(text) > 1 and font(size, bold).getlength(text) > room:
            text = text[:-2] + "…"
        self.draw.text(position, text, colour, font(size, bold), anchor)
