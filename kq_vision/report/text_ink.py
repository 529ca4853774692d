"""Handwriting in characters: one cell large, and a whole sheet beside what was read."""

import cv2
import numpy as np
from rich.text import Text

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.arrays import Floats, Grey, Patches
from kq_vision.digits.framing import find_ink, frame
from kq_vision.report.text_grid import marked_cell
from kq_vision.sheets import Sheet

WIDE_ZOOM, TIGHT_ZOOM = 0.85, 1.15  # of the reader's frame: with its surroundings, and only ink
MIN_CONTRAST = 45  # grey levels; an empty cell's noise isn't stretched into ink
INKED = 0.45  # share of a cell's darkest spot, from which a dot is set
GRIDLINE_SHARE = 0.8  # of a patch's side; a cell is 0.75, so no digit's stroke is that long
_SHADES = "@#*+-. "
_BRAILLE, _DOT_BITS = 0x2800, np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class SheetInk:
    """A sheet's cells, from large patches [36, 96, 96]."""

    def __init__(self, patches: Patches) -> None:
        inks = list(zip(patches, find_ink(patches), strict=True))
        self._wide = [frame(patch, ink, WIDE_ZOOM) for patch, ink in inks]
        self._tight = [frame(_without_gridlines(patch), ink, TIGHT_ZOOM) for patch, ink in inks]

    def cell(self, cell: int, side: int, colour: bool, unicode: bool) -> list[Text]:
        """Draw one cell, `side` characters across, in half blocks or else in shades."""
        light = 1 - _darkness(self._wide[cell], side, side // 2 * 2)
        lines = []
        for upper, lower in zip(light[::2], light[1::2], strict=True):
            line = Text()
            for top, bottom in zip(upper, lower, strict=True):
                if not unicode:
                    line.append(_SHADES[round((top + bottom) / 2 * (len(_SHADES) - 1))])
                elif colour:  # 232..255 are the greys of a 256-colour terminal
                    greys = 232 + round(23 * top), 232 + round(23 * bottom)
                    line.append("▀", "color({}) on color({})".format(*greys))
                else:
                    line.append(" ▄▀█"[2 * int(top < 0.6) + int(bottom < 0.6)])
            lines.append(line)
        return lines

    def _dots(self, cell: int, height: int) -> list[str]:
        """Draw one cell in Braille, 2×4 dots a character. The lowest row parts the digits."""
        width = 2 * height - 1
        inked = np.zeros((4 * height, 2 * width), int)
        inked[:-1] = _darkness(self._tight[cell], 2 * width, 4 * height - 1) > INKED
        codes = np.einsum("ayxb,yb->ax", inked.reshape(height, 4, width, 2), _DOT_BITS)
        return ["".join(chr(_BRAILLE + code) if code else " " for code in row) for row in codes]

    def field(self, sheet: Sheet, height: int, cursor: str = "") -> list[Text]:
        """Draw the whole field, each cell `height` lines high with its reading to the right."""
        heads = "".join(name.center(2 * height + 2) for name in COLUMN_NAMES)
        lines = [Text(f" {heads}", "dim")]
        for row in range(SIZE):
            block = [Text() for _ in range(height)]
            for number, line in enumerate(block):
                line.append(f"{row + 1} " if number == height // 2 else "  ", "dim")
            for cell in range(row * SIZE, (row + 1) * SIZE):
                label, style = marked_cell(sheet, CELL_NAMES[cell])
                pointer, marking = ("<", "reverse") if CELL_NAMES[cell] == cursor else ("", "")
                for number, dots in enumerate(self._dots(cell, height)):
                    beside = {0: pointer, height // 2: label}.get(number, "")
                    block[number].append(dots, marking)
                    block[number].append(f"{beside:2}", f"{style or 'bold cyan'} {marking}")
                    block[number].append(" ")
            lines += block
        return lines


def field_width(height: int) -> int:
    """The width of `SheetInk.field`, in characters."""
    return 2 + SIZE * (2 * height + 2)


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
