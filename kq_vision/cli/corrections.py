"""The flags that correct sheets, such as --fix and --move, and the edits that they make."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kq_rules.sheet import CELL_NAMES
from kq_vision.book import edits
from kq_vision.book.editing import Edit
from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name, find_sheet
from kq_vision.review import choices
from kq_vision.sheets import EMPTY, OWN, ScanResult

NEW_GAME, NO_RETAKE = ("new", "neu"), ("none", "keins")
_FIX = re.compile(r"(?i)(?:(.*):)?\s*([A-F][1-6])\s*=\s*([0-9]|10|11|empty|leer|-|auto)\s*")


def parse_fix(text: str) -> tuple[str, int, int | None]:
    """Read "Anna:C2=7" as the sheet, the cell and its value, which is None for "auto"."""
    if not (found := _FIX.fullmatch(text)):
        raise UsageError("error.fix", value=text)
    sheet, cell, value = found.groups("")
    if value.lower() == "auto":
        return sheet, CELL_NAMES.index(cell.upper()), None
    return sheet, CELL_NAMES.index(cell.upper()), int(value) % 10 if value.isdigit() else EMPTY


def parse_name(text: str) -> tuple[str, str]:
    """Read "SHEET=Anna" or "Anna" as the sheet and the name."""
    sheet, equals, name = text.partition("=")
    return (sheet, clean_name(name)) if sheet and equals else ("", clean_name(text))


def parse_pair(flag: str, text: str, own: Sequence[str]) -> tuple[str, str | None]:
    """Read "SHEET=OTHER" as two sheets. The second is None where it is one of the `own` words."""
    sheet, equals, other = text.rpartition("=")
    if not equals or not other.strip():
        raise UsageError("error.pair", flag=flag, value=text, own=own[0])
    return sheet, None if other.strip().lower() in own else other


@dataclass(frozen=True)
class Corrections:
    """kq-scan's corrections, parsed before any photo is read."""

    names: Sequence[tuple[str, str]] = ()
    fixes: Sequence[tuple[str, int, int | None]] = ()
    restores: Sequence[str] = ()
    retakes: Sequence[tuple[str, str | None]] = ()
    moves: Sequence[tuple[str, str | None]] = ()
    drops: Sequence[str] = ()
    completes: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def edits_on(self, result: ScanResult) -> Callable[[Edit], None]:
        """Find the sheets that are meant, by their names before or after --name."""
        names = {find_sheet(sheet, result.sheets): name for sheet, name in self.names}
        renamed = [replace(s, player=names.get(s.id, s.player)) for s in result.sheets]

        def find(text: str | None) -> str:
            if text is None:
                return OWN
            try:
                return find_sheet(text, renamed)
            except UsageError:
                return find_sheet(text, result.sheets)

        wanted = [choices.Choice("restore", find(sheet)) for sheet in self.restores]
        wanted += [choices.Choice("retake", find(a), find(b)) for a, b in self.retakes]
        wanted += [choices.Choice("move", find(a), find(b)) for a, b in self.moves]
        wanted += [choices.Choice("drop", find(sheet)) for sheet in self.drops]
        wanted += [choices.Choice("complete", find(sheet)) for sheet in self.completes]
        fixes = [(find(sheet), cell, value) for sheet, cell, value in self.fixes]

        def make(edit: Edit) -> None:
            for sheet, name in names.items():
                edits.set_name(edit, sheet, name)
            for sheet, cell, value in fixes:
                edits.set_cell(edit, sheet, cell, value)
            for choice in wanted:
                choices.apply(edit, choice, result)

        return make
