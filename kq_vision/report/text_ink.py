"""Draw a sheet's ink with characters, so that a person can check a digit in the terminal."""

import colorsys

import cv2
import numpy as np
from rich.text import Text

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.arrays import Floats, Grey
from kq_vision.digits.cutting import straighten
from kq_vision.digits.framing import find_ink, frame
from kq_vision.digits.sighting import Sighting
from kq_vision.photos.patches import CELL_PX, cell_size, flatten
from kq_vision.photos.photo import Photo
from kq_vision.report.text_grid import marked_cell
from kq_vision.sheets import Sheet

# Both zooms are relative to the frame in which the reader sees a digit.
WIDE_ZOOM = 0.85  # For one large cell, which shows the digit's surroundings too.
TIGHT_ZOOM = 1.15  # For the whole field, where a cell has only enough dots for the digit itself.
MIN_CONTRAST = 45  # Grey levels. Anything fainter is an empty cell's noise, and isn't enhanced.
INKED = 0.45  # A dot is set where the ink is at least this share of the cell's darkest spot.
# A dark stroke that crosses this share of a patch is a gridline. The cell is only 0.75 of its
# patch, so no stroke of a digit is that long.
GRIDLINE_SHARE = 0.8
INK_SHARE = 0.03  # Even a fine pen covers this share of a cell's middle.
MIN_SATURATION = 0.22  # Ink with less colour than this, from 0 to 1, is black or grey.
INK_BRIGHTNESS = 0.7  # A colour of this brightness, from 0 to 1, can be read on white.
_SHADES = "@#*+-. "  # from dark to light, for a terminal without Unicode
_BLACK = 232  # A terminal's 256 colours end with 24 greys, from this number on.
_GREY_STEPS = 23
_BRAILLE = 0x2800  # The empty Braille character. Each of its 4×2 dots adds one of these bits:
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class SheetInk:
    """The ink of one sheet in a photo, ready to be drawn."""

    def __init__(self, photo: Photo, sighting: Sighting) -> None:
        self._style = ink_style(photo, sighting)
        patches = straighten(photo, sighting.crossings)
        inks = list(zip(patches, find_ink(patches), strict=True))
        self._wide = [frame(patch, ink, WIDE_ZOOM) for patch, ink in inks]
        self._tight = [frame(_without_gridlines(patch), ink, TIGHT_ZOOM) for patch, ink in inks]

    def cell(self, cell: int, side: int, colour: bool, unicode: bool) -> list[Text]:
        """Draw one cell (0 to 35) large: `side` characters wide, and half as many lines high.

        Each character shows two pixels, one above the other. `colour` and `unicode` say what the
        terminal can display.
        """
        light = 1 - _darkness(self._wide[cell], side, side // 2 * 2)
        lines = []
        for upper, lower in zip(light[::2], light[1::2], strict=True):
            line = Text()
            for top, bottom in zip(upper, lower, strict=True):
                if not unicode:
                    line.append(_SHADES[round((top + bottom) / 2 * (len(_SHADES) - 1))])
                elif colour:
                    line.append("▀", f"{_grey(top)} on {_grey(bottom)}")
                else:
                    line.append(" ▄▀█"[2 * int(top < 0.6) + int(bottom < 0.6)])
            lines.append(line)
        return lines

    def _dots(self, cell: int, height: int) -> list[str]:
        """Draw one cell in Braille characters, `height` lines high.

        The lowest row of dots stays empty, so that the digit doesn't touch the one below.
        """
        width = 2 * height - 1
        inked = np.zeros((4 * height, 2 * width), int)
        inked[:-1] = _darkness(self._tight[cell], 2 * width, 4 * height - 1) > INKED
        # Add up the bits of each block of 4×2 dots, which gives the character for that block.
        codes = np.einsum("ayxb,yb->ax", inked.reshape(height, 4, width, 2), _DOT_BITS)
        return ["".join(chr(_BRAILLE + code) if code else " " for code in row) for row in codes]

    def field(self, sheet: Sheet, height: int, cursor: str = "") -> list[Text]:
        """Draw the whole field in the ink's colour, with the digit that was read beside each cell.

        Each cell is `height` lines high. `cursor` names a cell to highlight.
        """
        heads = "".join(name.center(2 * height + 2) for name in COLUMN_NAMES)
        lines = [Text(f" {heads}", "dim")]
        for row in range(SIZE):
            block = [Text() for _ in range(height)]
            for number, line in enumerate(block):
                line.append(f"{row + 1} " if number == height // 2 else "  ", "dim")
            for cell in range(row * SIZE, (row + 1) * SIZE):
                label, style = marked_cell(sheet, CELL_NAMES[cell])
                has_cursor = CELL_NAMES[cell] == cursor
                pointer = "<" if has_cursor else ""
                marking = "reverse" if has_cursor else ""
                for number, dots in enumerate(self._dots(cell, height)):
                    beside = {0: pointer, height // 2: label}.get(number, "")
                    block[number].append(dots, f"{self._style} {marking}")
                    block[number].append(f"{beside:2}", f"{style or 'bold cyan'} {marking}")
                    block[number].append(" ")
            lines += block
        return lines


def field_width(height: int) -> int:
    """Return how many characters wide `SheetInk.field` is, with cells of this `height`."""
    return 2 + SIZE * (2 * height + 2)


def ink_style(photo: Photo, sighting: Sighting) -> str:
    """Return the style for a sheet's ink on its paper, such as "rgb(0,40,178) on grey100".

    The pen's colour is the quickest way to tell whose sheet it is. Only its hue is taken from the
    photo, because a terminal has too few colours for a dull one.
    """
    view = photo.colour(CELL_PX / cell_size(sighting.crossings))
    field = flatten(view.pixels, view.from_photo(sighting.crossings), CELL_PX, 0)
    middle = slice(CELL_PX // 5, -CELL_PX // 5)  # This leaves out the gridlines.
    cells = field.reshape(SIZE, CELL_PX, SIZE, CELL_PX, 3)[:, middle, :, middle]
    pixels = cells.swapaxes(1, 2).reshape(SIZE * SIZE, -1, 3).astype(float)
    paper = np.median(pixels, axis=1, keepdims=True) + 1
    if not sighting.inverted:
        pixels /= paper  # This removes shadows, and the tint of the lamp.
    contrast = np.abs(pixels - np.median(pixels, axis=1, keepdims=True)).sum(axis=2)
    ink = np.median(pixels[contrast >= np.quantile(contrast, 1 - INK_SHARE)], axis=0)

    hue, saturation, _ = colorsys.rgb_to_hsv(*(ink + 1e-6))
    if saturation < MIN_SATURATION:
        rgb = (1.0, 1.0, 1.0) if sighting.inverted else (0.0, 0.0, 0.0)
    else:
        rgb = colorsys.hsv_to_rgb(hue, 1, 1 if sighting.inverted else INK_BRIGHTNESS)
    red, green, blue = (round(255 * part) for part in rgb)
    return f"rgb({red},{green},{blue}) on {'grey0' if sighting.inverted else 'grey100'}"


def _grey(lightness: float) -> str:
    """Name the terminal's grey for a lightness from 0 (black) to 1 (white)."""
    return f"color({_BLACK + round(_GREY_STEPS * lightness)})"


def _without_gridlines(patch: Grey) -> Grey:
    """Lighten the gridlines, which in a few dots would look like strokes."""
    light = patch.astype(float) + 1
    for axis in (0, 1):
        light /= np.quantile(light, GRIDLINE_SHARE, axis, keepdims=True)
    return np.asarray((255 * light).clip(0, 255), np.uint8)


def _darkness(picture: Grey, width: int, height: int) -> Floats:
    """Shrink a picture to [height, width], from 0 for the paper to 1 for the darkest ink."""
    small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA).astype(float)
    paper = np.percentile(picture, 80)
    return np.asarray((paper - small) / max(paper - small.min(), MIN_CONTRAST)).clip(0, 1)
