"""The arrangements of bars and headings that a family might print or draw around the field."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["field", "bar", "heading"]


@dataclass(frozen=True)
class Box:
    """One box of a sheet's grid. Its position is in cells, from the field's top left corner."""

    x: float
    y: float
    role: Role
    width: float = 1
    height: float = 1
    text: str = ""


def _bars(gap: float = 0, width: float = 1, left: bool = False) -> list[Box]:
    """Make the bars of the rows, the columns and the corner, `gap` cells from the field."""
    x = -width - gap if left else 6 + gap
    beside = [Box(x, row, "bar", width) for row in range(6)]
    below = [Box(column, 6 + gap, "bar") for column in range(6)]
    return [*beside, *below, Box(x, 6 + gap, "bar", width)]


FIELD = [Box(column, row, "field") for row in range(6) for column in range(6)]
_HEADINGS = [
    *(Box(i, -1, "heading", text="ABCDEF"[i]) for i in range(6)),
    *(Box(-1, i, "heading", text=str(i + 1)) for i in range(6)),
    Box(-1, -1, "heading"),
]
# The boxes around the field, for each layout. "bars", "plain" and "hand-drawn" have the same boxes,
# but the last two are drawn with neither shading nor a bold border.
LAYOUTS = {
    "bare": [],
    "bars": _bars(),
    "plain": _bars(),
    "hand-drawn": _bars(),
    "apart": _bars(gap=0.3),
    "diagonal-box": [*_bars(), Box(6, -1, "bar")],
    "wide-bars": _bars(width=2),
    "left-bars": _bars(left=True),
    "headings": _HEADINGS,
    "headings-and-bars": [*_HEADINGS, *_bars()],
    "total-box": [*_bars(), Box(4, 7, "heading", 2, text="Summe"), Box(6, 7, "bar")],
}
