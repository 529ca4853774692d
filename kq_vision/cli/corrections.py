"""Parse the flags that correct sheets, such as --fix and --move, for kq-scan and kq-book alike."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.actions.changes import (
    CompleteGame,
    DropSheet,
    MarkRetake,
    MoveSheet,
    RestoreSheet,
    SetCell,
    SetName,
)
from kq_vision.actions.step import Change
from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name
from kq_vision.sheets import EMPTY, OWN

NEW_GAME = ("new", "neu")  # In place of a game or another sheet, this means a game of its own.
NO_RETAKE = ("none", "keins")  # After --retake, this says that the photo repeats no other.
_FIX = re.compile(r"(?i)(?:(.*):)?\s*([A-F][1-6])\s*=\s*([0-9]|10|11|empty|leer|-|auto)\s*")

# Returns the id of the sheet that a text means, or raises `UsageError`.
FindSheet = Callable[[str], str]
Texts = Sequence[str] | None


def parse_fix(text: str) -> tuple[str, int, int | None]:
    """Read "Anna:C2=7" as the sheet, the cell's number and its value, which is None for "auto".

    Throws of 10 and 11 are written as 0 and 1, so those may be typed too.
    """
    match = _FIX.fullmatch(text)
    if not match:
        raise UsageError("error.fix", value=text)
    sheet, cell_name, value = match.groups("")
    cell = CELL_NAMES.index(cell_name.upper())
    if value.lower() == "auto":
        return sheet, cell, None
    return sheet, cell, int(value) % 10 if value.isdigit() else EMPTY


def parse_name(text: str) -> tuple[str, str]:
    """Read "SHEET=Anna" or just "Anna" as the sheet and the name."""
    sheet, equals, name = text.partition("=")
    return (sheet, clean_name(name)) if sheet and equals else ("", clean_name(text))


def parse_pair(flag: str, text: str, no_other: Sequence[str]) -> tuple[str, str | None]:
    """Read "SHEET=OTHER" as two sheets. The second is None if it is a word in `no_other`."""
    sheet, equals, other = text.rpartition("=")
    if not equals or not other.strip():
        raise UsageError("error.pair", flag=flag, value=text, own=no_other[0])
    return sheet, None if other.strip().lower() in no_other else other


def fixed_cells(changes: Sequence[Change[None]]) -> dict[str, list[str]]:
    """List the names of the cells that some changes set, keyed by their sheet's id."""
    cells: dict[str, list[str]] = {}
    for change in changes:
        if isinstance(change, SetCell):
            names = cells.setdefault(change.sheet, [])
            if CELL_NAMES[change.cell] not in names:
                names.append(CELL_NAMES[change.cell])
    return cells


@dataclass(frozen=True)
class Corrections:
    """The values of --fix and the other flags that correct sheets.

    They are parsed at once, so that a typing mistake is reported before any photo is read.
    """

    names: Sequence[tuple[str, str]]
    fixes: Sequence[tuple[str, int, int | None]]
    restores: Sequence[str]
    retakes: Sequence[tuple[str, str | None]]
    moves: Sequence[tuple[str, str | None]]
    drops: Sequence[str]
    completes: Sequence[str]

    @classmethod
    def parse(
        cls,
        names: Texts = None,
        fixes: Texts = None,
        restores: Texts = None,
        retakes: Texts = None,
        moves: Texts = None,
        drops: Texts = None,
        completes: Texts = None,
    ) -> "Corrections":
        """Parse the values as they were typed. Raises `UsageError` if one isn't understood."""
        return cls(
            names=[parse_name(text) for text in names or ()],
            fixes=[parse_fix(text) for text in fixes or ()],
            restores=restores or (),
            retakes=[parse_pair("--retake", text, NO_RETAKE) for text in retakes or ()],
            moves=[parse_pair("--move", text, NEW_GAME) for text in moves or ()],
            drops=drops or (),
            completes=completes or (),
        )

    def __bool__(self) -> bool:
        """Tell whether any of the flags was given."""
        return any(vars(self).values())

    def changes(
        self, find_sheet: FindSheet, find_target: FindSheet | None = None
    ) -> list[Change[None]]:
        """Find the sheets that are meant, and make a change of each flag.

        A sheet may be called by its name from before or after --name. If `find_target` is
        given, it finds the OTHER in `--move SHEET=OTHER`, which in kq-book may also be a game.
        """
        new_names = {find_sheet(sheet): name for sheet, name in self.names}

        def find(text: str, find_by_old_name: FindSheet = find_sheet) -> str:
            """Find a sheet. Where two sheets swap their names, the new name counts."""
            renamed = [
                sheet for sheet, name in new_names.items() if name_key(name) == name_key(text)
            ]
            with suppress(UsageError):
                if (sheet := find_by_old_name(text)) not in new_names:
                    return sheet
            return renamed[0] if len(renamed) == 1 else find_by_old_name(text)

        changes: list[Change[None]] = [SetName(sheet, name) for sheet, name in new_names.items()]
        changes += [SetCell(find(sheet), cell, value) for sheet, cell, value in self.fixes]
        changes += [RestoreSheet(find(sheet)) for sheet in self.restores]
        for photo, other in self.retakes:
            changes.append(MarkRetake(find(photo), OWN if other is None else find(other)))
        for sheet, other in self.moves:
            target = OWN if other is None else find(other, find_target or find_sheet)
            changes.append(MoveSheet(find(sheet), target))
        changes += [DropSheet(find(sheet)) for sheet in self.drops]
        changes += [CompleteGame(find(sheet)) for sheet in self.completes]
        return changes
