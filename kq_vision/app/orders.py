"""What a person says about sheets all at once, as on a command line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kq_rules.sheet import CELL_NAMES
from kq_vision.app.parsing import clean_name, find_sheet
from kq_vision.errors import UsageError
from kq_vision.sheets import EMPTY, OWN

if TYPE_CHECKING:
    from kq_vision.app.scorekeeper import Scorekeeper

_FIX = re.compile(r"(?i)(?:(.*):)?\s*([A-F][1-6])\s*=\s*([0-9]|10|11|empty|leer|-|auto)\s*")


def _fix(text: str) -> tuple[str, int, int | None]:
    if not (found := _FIX.fullmatch(text)):
        raise UsageError("error.fix", value=text)
    sheet, cell, value = found.groups("")
    answer = int(value) % 10 if value.isdigit() else None if value.lower() == "auto" else EMPTY
    return sheet, CELL_NAMES.index(cell.upper()), answer


def _naming(text: str) -> tuple[str, str]:
    sheet, equals, name = text.partition("=")
    return (sheet, clean_name(name)) if sheet and equals else ("", clean_name(text))


def _pair(flag: str, text: str, *own: str) -> tuple[str, str | None]:
    """None in place of the other sheet, where it is one of the `own` words."""
    sheet, equals, other = text.rpartition("=")
    if not equals or not other.strip():
        raise UsageError("error.pair", flag=flag, value=text, own=own[0])
    return sheet, None if other.strip().lower() in own else other


@dataclass(frozen=True)
class Orders:
    """As they were typed. Making one checks all that can be checked before a photo is read."""

    fixes: Sequence[str] = ()
    names: Sequence[str] = ()
    moves: Sequence[str] = ()
    drops: Sequence[str] = ()
    retakes: Sequence[str] = ()
    completes: Sequence[str] = ()
    restores: Sequence[str] = ()

    def __post_init__(self) -> None:
        list(map(_fix, self.fixes)), list(map(_naming, self.names)), self._pairs()

    def _pairs(self) -> tuple[list[tuple[str, str | None]], ...]:
        return (
            [_pair("--retake", text, "none", "keins") for text in self.retakes],
            [_pair("--move", text, "new", "neu") for text in self.moves],
        )

    def carry_out(self, keeper: "Scorekeeper") -> None:
        """All of them or none. A sheet may be called by its name before or after `names`."""
        if not any(vars(self).values()):  # even an empty action works the lessons out again
            return
        before = keeper.result.sheets

        def find(text: str) -> str:
            try:
                return find_sheet(text, renamed)
            except UsageError:
                return find_sheet(text, before)

        with keeper.action():
            names = {find_sheet(sheet, before): name for sheet, name in map(_naming, self.names)}
            renamed = [replace(s, player=names.get(s.id, s.player)) for s in before]
            for sheet, name in names.items():
                keeper.name(sheet, name)
            for sheet, cell, answer in map(_fix, self.fixes):
                keeper.answer(find(sheet), cell, answer)
            for sheet in self.restores:
                keeper.restore(find(sheet))
            for act, pairs in zip((keeper.retake, keeper.move), self._pairs(), strict=True):
                for sheet, other in pairs:
                    act(find(sheet), OWN if other is None else find(other))
            for sheet in self.drops:
                keeper.drop(find(sheet))
            for sheet in self.completes:
                keeper.complete(find(sheet))
