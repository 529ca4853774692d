"""Choose a few cells of a sheet to ask about, whose answers will also settle the others."""

from collections.abc import Sequence

from kq_rules.sheet import CELL_NAMES
from kq_vision.games.scoring.single_sheet import cells_in, names_of
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.sheets import Sheet
from kq_vision.weigh.handwriting import least_usual_cells

# The cosine from which two cells have the same shape. One writer's different digits hardly ever
# reach it.
SAME_SHAPE = 0.5


def cells_to_ask(
    photo: SheetPhoto, sheet: Sheet, deciding: Sequence[str], for_total: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Choose the cells of a scored sheet to ask about.

    The winner depends on the `deciding` cells, and the sheet's total on the cells `for_total`.

    Returns the cells that must be answered before the game is decided, and then further cells
    whose answers would settle the sheet's total, an odd form, or an answer that a photo disputes.
    """
    if "place-in-doubt" in sheet.remarks:
        cell = photo.telling_cell
        if cell is None or cell in photo.answered_cells:  # its answer didn't confirm the position
            return sheet.uncertain, []
        return [CELL_NAMES[cell]], []
    pressing = _one_of_each_shape(photo, sheet, deciding)
    if not sheet.score:
        return pressing, []
    worthwhile = [
        *deciding,
        *names_of(photo.disputed_answers),
        *odd_form_examples(photo),
        *for_total,
    ]
    return pressing, _one_of_each_shape(photo, sheet, worthwhile)[len(pressing) :]


def digits_to_check(photo: SheetPhoto) -> list[str]:
    """List the cells that show how a new player's digits are read, from 0 to 9.

    One cell is picked for each digit on the sheet. Cells that are already answered are left out.
    """
    cells = least_usual_cells(photo.sighting.reading, photo.seen)
    return [CELL_NAMES[cell] for cell in cells if cell not in photo.answered_cells]


def odd_form_examples(photo: SheetPhoto) -> list[str]:
    """List the cells whose answers would settle the odd forms that are suspected on a sheet."""
    return [CELL_NAMES[form.example] for form in photo.forms if form.example is not None]


def _one_of_each_shape(photo: SheetPhoto, sheet: Sheet, cells: Sequence[str]) -> list[str]:
    """Keep only the first of the cells that have the same shape.

    Its answer usually settles the others. If it doesn't, they are asked about in the next round.
    """
    chosen: list[str] = []
    for cell in cells:
        if (stand_in := _stand_in(photo, sheet, cell, chosen)) not in chosen:
            chosen.append(stand_in)
    return chosen


def _stand_in(photo: SheetPhoto, sheet: Sheet, name: str, chosen: Sequence[str]) -> str:
    """Find the cell to ask about in order to settle the cell `name`.

    That is the example of its odd form, or a `chosen` cell of the same shape, or the cell itself.
    """
    cell = CELL_NAMES.index(name)
    if name in sheet.unreadable or name in sheet.twelves or cell in photo.disputed:
        return name
    for form in photo.forms:
        if form.example is not None and form.shares[cell]:
            return CELL_NAMES[form.example]
    shapes = photo.sighting.reading.shapes.astype(float)
    alike = set(names_of(cells_in(shapes @ shapes[cell] > SAME_SHAPE)))
    if alike & set(sheet.answered):  # one answer for this shape was not enough
        return name
    legible_alike = alike - set(sheet.unreadable)
    return next((other for other in chosen if other in legible_alike), name)
