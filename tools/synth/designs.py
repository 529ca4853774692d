"""The looks that a family can give its sheet in a spreadsheet: tints, line styles and labels."""

import colorsys
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tools.synth.layouts import Box

Rgb = tuple[float, float, float]
Line = tuple[float, float, float, float]  # x and y of each end, in cells

WHITE = (255, 255, 255)
DIAGONALS: tuple[Line, ...] = ((0, 0, 6, 6), (6, 0, 0, 6))
# The lengths of a dash and of a gap, in cells.
DASHES = {"dashed": (0.12, 0.07), "dotted": (0.025, 0.04), "long": (0.25, 0.08)}
# Whether the cell in column x and row y is tinted.
_PATTERNS = {
    "diagonals": lambda x, y: x in (y, 5 - y),
    "diagonal": lambda x, y: x == y,
    "chequers": lambda x, y: (x + y) % 2,
    "other chequers": lambda x, y: (x + y + 1) % 2,
    "rows": lambda x, y: y % 2,
    "columns": lambda x, y: x % 2,
    "blocks": lambda x, y: (x // 3 + y // 3) % 2,
    "field": lambda x, y: True,
}
_BOXES_ABOVE = (
    [Box(0, -1, "heading", 7, text="Name:")],
    [Box(0, -1, "heading", 4, text="Spieler"), Box(4, -1, "heading", 2, text="Runde")],
    [Box(0, -1, "heading", 6, text="Kreuz & Quer")],
)
_BOXES_BELOW = (
    [Box(4, 7, "heading", 2, text="Gesamt:"), Box(6, 7, "heading")],
    [Box(0, 7, "heading", 6, text="Summe"), Box(6, 7, "heading")],
)
_BOXES_BESIDE = [
    Box(7, y, "heading", 1.5, text=text) for y, text in enumerate(["Paar 1", "Drilling 3"] * 3)
]


@dataclass(frozen=True)
class Design:
    """How a sheet looks. Where its bars are is a matter of its layout."""

    paper: Rgb = (248, 248, 248)
    tints: Mapping[int, Rgb] = field(default_factory=dict)  # of the field's cells
    bar_tint: Rgb | None = None
    gridline_colour: Rgb = (20, 20, 20)
    gridline_width: float = 0.02  # in cells
    gridline_style: str = "solid"  # or "double", or one of DASHES
    border: float = 0.0  # the width of a bold line around the field, in cells
    lines: tuple[Line, ...] = ()  # printed through the cells
    gridded: bool = False  # the spreadsheet's own thin gridlines, over the whole page
    cell_label: str = ""  # small print in a corner of each cell; "name" gives A1 to F6
    bar_label: str = ""  # small print in a corner of each bar
    surround: tuple[Box, ...] = ()  # further boxes, such as one for the player's name

    @staticmethod
    def random(rng: np.random.Generator) -> "Design":
        """Combine tints, lines and labels at random."""

        def chance(share: float) -> bool:
            return bool(rng.random() < share)

        tints: dict[int, Rgb] = {}
        for _ in range(rng.choice([0, 1, 2], p=[0.35, 0.53, 0.12])):
            pattern = _PATTERNS[rng.choice(list(_PATTERNS))]
            colour = _random_tint(rng)
            tints |= {cell: colour for cell in range(36) if pattern(cell % 6, cell // 6)}
        grey = rng.uniform(100, 180) if chance(0.25) else rng.uniform(0, 70)
        gridlines = _random_tint(rng, 0.3, 0.65) if chance(0.2) else (grey, grey, grey)
        if chance(0.04):  # white lines between tinted cells
            tints = dict.fromkeys(range(36), _random_tint(rng, 0.6, 0.85)) | tints
            gridlines = WHITE
        above = _BOXES_ABOVE[rng.integers(len(_BOXES_ABOVE))]
        below = _BOXES_BELOW[rng.integers(len(_BOXES_BELOW))]
        return Design(
            paper=_random_tint(rng, darkest=0.65) if chance(0.12) else (248, 248, 248),
            tints=tints,
            bar_tint=_random_tint(rng, darkest=0.3) if chance(0.5) else None,
            gridline_colour=gridlines,
            gridline_width=rng.uniform(0.012, 0.07 if chance(0.2) else 0.035),
            gridline_style=str(rng.choice(["double", *DASHES])) if chance(0.25) else "solid",
            border=rng.uniform(0.03, 0.09) * chance(0.6),
            lines=DIAGONALS[: rng.choice([1, 2, 2, 2])] if chance(0.2) else (),
            gridded=chance(0.12),
            cell_label=str(rng.choice(["name", "x2", "*"])) if chance(0.07) else "",
            bar_label=str(rng.choice(["=", "Pkt.", "+", "P"])) if chance(0.25) else "",
            surround=(
                *(above if chance(0.25) else ()),
                *(below if chance(0.25) else ()),
                *(_BOXES_BESIDE if chance(0.12) else ()),
            ),
        )


def _random_tint(rng: np.random.Generator, darkest: float = 0.5, lightest: float = 1.0) -> Rgb:
    """Choose any hue or a grey, from a pastel to the strongest colour that a spreadsheet offers."""
    saturation = 0.0 if rng.random() < 0.18 else min(rng.uniform(0.15, 1.25), 1)
    value = rng.triangular(darkest, lightest, lightest) * (1 if saturation else 0.9)
    rgb = np.array(colorsys.hsv_to_rgb(rng.random(), saturation, value))
    # Lighten a colour that is too dark to write on, such as a pure blue.
    red, green, blue = 255 * (rgb + max(0.8 * darkest - rgb @ [0.3, 0.59, 0.11], 0)).clip(0, 1)
    return red, green, blue
