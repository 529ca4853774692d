"""Check that the JSON of a stored verdict has the shape that `verdicts.py` writes."""

import json
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, get_type_hints

import msgspec

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_vision.sheets import Disagreement, OpenCells, Sheet
from kq_vision.words import catalogue

MAX_TOTAL = 1_000_000  # No house rules come near it. Far larger numbers would break the plots.

Total = Annotated[int, msgspec.Meta(ge=0, le=MAX_TOTAL)]
Digit = Annotated[int, msgspec.Meta(ge=0, le=9)]
SIX_OF_THEM = msgspec.Meta(min_length=SIZE, max_length=SIZE)
Digits = Annotated[list[Annotated[list[Digit | None], SIX_OF_THEM]], SIX_OF_THEM]
Confidences = Annotated[list[Annotated[list[float], SIX_OF_THEM]], SIX_OF_THEM]
# Each sheet's id, total and range of totals, and whether it is dropped.
Totals = list[tuple[str, Total | None, tuple[Total, Total] | None, bool]]
# Each doubt's code, sheet, cells, other sheet and names.
Doubts = list[tuple[str, str | None, list[str], str | None, list[str]]]


class _Grouping(msgspec.Struct):
    prior: float | None
    cross_checked: bool
    expected: int
    doubts: Doubts
    placed: list[str]


@cache
def _details_type() -> Any:
    """Describe the column `details`. A stored sheet has the types of a `Sheet`'s fields."""
    types = get_type_hints(Sheet)
    types |= {"digits": Digits, "confidence": Confidences, "suggested": list[int]}
    # Each field may be missing, as an older release didn't know it yet.
    sheet: Any = msgspec.defstruct("Sheet", [(f.name, types[f.name], None) for f in fields(Sheet)])
    parts: Any = [
        ("sheets", list[sheet]),
        ("disagreements", list[Disagreement]),
        ("questions", list[OpenCells]),
        ("digit_checks", list[OpenCells], []),
    ]
    return msgspec.defstruct("Details", parts)


def is_sound_verdict(row: Mapping[str, Any]) -> bool:
    """Tell whether a verdict names only known doubts and cells.

    Raises `ValueError` if a part of it has another shape or type than it should.
    """
    msgspec.json.decode(row["totals"], type=Totals)
    doubts = msgspec.json.decode(row["doubts"], type=Doubts)
    # Python's own parser reads this one, because the prior may be infinite.
    doubts += msgspec.convert(json.loads(row["matching"]), _Grouping).doubts
    details = msgspec.json.decode(row["details"], type=_details_type())
    questions = [*details.questions, *details.digit_checks]
    cells = {cell for question in questions for cell in question.cells}
    for sheet in details.sheets:
        cells.update(sheet.uncertain, sheet.settled, sheet.answered, sheet.options)
    are_known = all(f"doubt.{code}" in catalogue("en") for code, *_ in doubts)
    return are_known and cells <= set(CELL_NAMES)
