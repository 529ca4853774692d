"""Choose the few cells of a sheet to ask about, whose answers speak for the others."""

from collections.abc import Sequence

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.arrays import Chances
from kq_vision.games.scoring.single_sheet import cells_in, names_of
from kq_vision.games.scoring.winner import cells_for_total
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.sheets import Sheet

SAME_SHAPE = 0.5  # cosine; one hand's different digits hardly ever reach it


def examples(evidence: SheetPhoto) -> list[str]:
    """The cells whose answers would settle the odd forms that are suspected on a sheet."""
    return [CELL_NAMES[form.example] for form in evidence.forms if form.example is not None]


def _stand_in(evidence: SheetPhoto, sheet: Sheet, name: str, asked: Sequence[str]) -> str:
    """Find the cell whose answer speaks for this one, which may be itself."""
    cell, shapes = CELL_NAMES.index(name), evidence.sighting.reading.shapes.astype(float)
    if name in sheet.unreadable or name in sheet.twelves:
        return name
    for form in evidence.forms:
        if form.example is not None and form.shares[cell]:
            return CELL_NAMES[form.example]
    alike = names_of(cells_in(shapes @ shapes[cell] > SAME_SHAPE))
    if set(alike) & set(sheet.answered):  # an answer was not enough, so each is asked about
        return name
    return next((each for each in asked if each in alike and each not in sheet.unreadable), name)


def _one_of_each_shape(evidence: SheetPhoto, sheet: Sheet, cells: Sequence[str]) -> list[str]:
    """Keep the first of the cells that have one shape. What its answer leaves open comes next."""
    asked: list[str] = []
    for cell in cells:
        if (chosen := _stand_in(evidence, sheet, cell, asked)) not in asked:
            asked.append(chosen)
    return asked


def cells_to_ask(
    evidence: SheetPhoto, sheet: Sheet, deciding: Sequence[str], chances: Chances, rules: Rules
) -> tuple[list[str], list[str]]:
    """Choose the cells for the sheet's doubt, and further ones for the game's questions.

    The winner hangs on the `deciding` cells.
    """
    if "place-in-doubt" in sheet.remarks:
        cell = evidence.telling_cell
        if cell is None or cell in evidence.answered_cells:  # the answer has not confirmed it
            return sheet.uncertain, []
        return [CELL_NAMES[cell]], []
    pressing = _one_of_each_shape(evidence, sheet, deciding)
    if not sheet.score:
        return pressing, []
    worth = [*deciding, *examples(evidence), *cells_for_total(sheet, chances, rules)]
    return pressing, _one_of_each_shape(evidence, sheet, worth)[len(pressing) :]
