"""Describe what is written on a simulated sheet. `page.draw_page` draws it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import ImageFont

from kq_vision.arrays import Grey
from tools.synth.designs import Line
from tools.synth.glyphs import GlyphSource, Pen, from_text

_CAPTIONS = ("Pkt.", "Pkt", "Punkte", "P.", "Summe", "Sum", "Zeile", "Spalte", "Diag.", "=", "pts")


def plain_type(text: str) -> Grey:
    """Set a text in Pillow's own font, as a glyph."""
    return from_text(text, ImageFont.load_default(64))


@dataclass(frozen=True)
class Caption:
    """A small printed word in a corner of each bar, and of the field's `cells` too."""

    text: str
    length: float  # of the word's longer side, in cells
    corner: tuple[int, int] = (-1, -1)  # -1 for left or top, 1 for right or bottom, 0 for between
    cells: frozenset[int] = frozenset()

    @staticmethod
    def random(rng: np.random.Generator, cells: frozenset[int] = frozenset()) -> "Caption":
        """Choose a word, its size and its corner at random."""
        text = str(rng.choice(_CAPTIONS))
        length = min(rng.uniform(0.12, 0.26) * max(0.65 * len(text), 1), 0.85)
        corner = int(rng.choice([-1, -1, 0, 1])), int(rng.choice([-1, -1, 1]))
        return Caption(text, length, corner, cells)


@dataclass(frozen=True)
class Filling:
    """Everything that is written on a sheet. Cells are counted from 0 to 35 in reading order."""

    digits: Sequence[int | None]  # None leaves a cell empty
    handwriting: GlyphSource
    pen: Pen = field(default_factory=Pen)

    # The bars.
    bars_filled: bool = False
    true_points: bool = False  # the rows' and columns' bars hold their real points, not random ones
    caption: Caption | None = None

    # Cells that hold something else in place of their plain digit.
    spoiled: Mapping[int, str] = field(default_factory=dict)  # one of `spoil.INKED` or `COVERS`
    printed: Mapping[int, str] = field(default_factory=dict)  # a text, set in the `typeface`
    typeface: Callable[[str], Grey] = plain_type
    numbers: Mapping[int, int] = field(default_factory=dict)  # a number of two digits
    signs: Mapping[int, str] = field(default_factory=dict)  # a key of `signs.SIGN_FORMS`

    # Cells whose digit is written in an unusual way.
    marks: Mapping[int, str] = field(default_factory=dict)  # one of `habits.MARKS`
    back_to_front: frozenset[int] = frozenset()  # written in mirror image
    turned: Mapping[int, float] = field(default_factory=dict)  # degrees anticlockwise

    # The sheet as a whole.
    ghosts: float = 0.0  # opacity of the last game's wiped digits
    specks: int = 0  # crumbs of ink that the wiping left
    lines: Sequence[Line] = ()  # drawn through the cells while adding up
    ink_shift: tuple[float, float] = (0, 0)  # in cells; the paper has slipped in its sleeve
    second_pen: Pen | None = None  # for the ghosts, specks and lines, and the `second_pen_cells`
    second_pen_cells: frozenset[int] = frozenset()

    def pen_of(self, cell: int) -> Pen:
        """Give the pen with which a cell is written."""
        return self.second_pen if self.second_pen and cell in self.second_pen_cells else self.pen
