"""A scored sheet, as programs and reports get it."""

from dataclasses import dataclass
from datetime import datetime

from kq_rules import SheetScore
from kq_rules.sheet import CELL_NAMES


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """The fields mean what they do in the JSON (docs/commands.md). Grids are six rows of six."""

    id: str
    index: int
    taken: datetime | None
    digits: list[list[int | None]]
    confidence: list[list[float]]
    uncertain: list[str]
    settled: list[str]
    corners: list[list[float]]
    score: SheetScore | None
    total_range: tuple[int, int] | None

    @property
    def status(self) -> str:
        """One of "incomplete", "check" and "scored"."""
        return "incomplete" if self.score is None else "check" if self.uncertain else "scored"


def digits_by_cell(sheet: Sheet) -> dict[str, int | None]:
    return dict(zip(CELL_NAMES, (digit for row in sheet.digits for digit in row), strict=True))
