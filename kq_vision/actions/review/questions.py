"""What a review asks, and in which order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.review import choices
from kq_vision.sheets import Doubt, Game, OpenCells, ScanResult, Sheet, digits_by_cell


@dataclass(frozen=True)
class Question:
    """One thing to ask about a sheet."""

    # The review asks about a "field", a "name", a "doubt" or a "cell". A person can also turn to
    # where the sheet "belongs", to which sheet it "repeats", and to the "ranking".
    kind: str
    sheet: str
    cell: int = 0
    doubt: Doubt | None = None


def _about_cells(sheet: Sheet, cells: list[str]) -> list[Question]:
    # While the field's position is in doubt, the picture may show another cell than is asked for.
    if "place-in-doubt" in sheet.remarks:
        return []
    return [Question("cell", sheet.id, CELL_NAMES.index(cell)) for cell in cells]


def open_cells(sheet: Sheet, game: Game) -> list[str]:
    """List a sheet's cells to answer. Those that decide the game or settle the total come first.

    If the field's position is in doubt, the other cells wait, as one answer may settle them all.
    """
    asking: list[Doubt | OpenCells] = [*game.doubts, *game.questions]
    important = [cell for item in asking if item.sheet == sheet.id for cell in item.cells]
    if important and "place-in-doubt" in sheet.remarks:
        return important
    return list(dict.fromkeys(important + sheet.uncertain))


def blank_questions(sheet: Sheet) -> list[Question]:
    """Ask about each of the sheet's empty cells."""
    empty = [cell for cell, digit in digits_by_cell(sheet).items() if digit is None]
    return _about_cells(sheet, empty)


def _doubts(result: ScanResult) -> Iterator[Question]:
    """Ask about each doubt that has answers to pick from."""
    sheets = {sheet.id: sheet for sheet in result.sheets}
    for game in result.games:
        for doubt in game.doubts if game.counted else ():
            sheet = sheets.get(doubt.sheet or game.counted[0].id)
            if sheet is None:  # The sheet is in a game that isn't being looked at.
                continue
            asked_anyway = set(blank_questions(sheet)) <= set(_about_cells(sheet, sheet.uncertain))
            if doubt.code == "incomplete-sheet" and asked_anyway:
                continue
            if choices.about_doubt(doubt, sheet, result):
                # Leave out what a name or an answer changes, so that it stays the same question.
                yield Question("doubt", sheet.id, doubt=replace(doubt, message="", cells=()))


def _deciding_cells(game: Game) -> Iterator[Question]:
    """Ask about the cells on which the winner hangs.

    The sheet whose total is the most open comes first, as it is the likeliest to end the doubt.
    """

    def openness(sheet: Sheet) -> tuple[bool, int]:
        low, high = sheet.total_range or (0, 0)
        return not sheet.score, high - low

    is_alone = len(game.counted) == 1  # With nobody to beat, the total is all that matters.
    for sheet in sorted(game.counted, key=openness, reverse=True):
        doubts = [doubt for doubt in game.doubts if doubt.sheet == sheet.id]
        deciding = {cell for doubt in doubts for cell in doubt.cells}
        yield from _about_cells(sheet, [c for c in sheet.uncertain if is_alone or c in deciding])


def pressing(result: ScanResult) -> list[Question]:
    """List all questions, except about cells that can't change a winner.

    What can settle later questions goes first. That is a field's position, and then a name, because
    a known handwriting is read better and tells games apart. Only for a single sheet does the name
    come last, as the person wants the total before all else.
    """
    sheets = [sheet for game in result.games for sheet in game.counted]
    fields = [Question("field", sheet.id) for sheet in sheets if "place-in-doubt" in sheet.remarks]
    names = [Question("name", sheet.id) for sheet in sheets if sheet.unnamed and sheet.digits]
    others = list(_doubts(result))
    for game in result.games:
        others += _deciding_cells(game)
    return list(dict.fromkeys(fields + (names + others if len(sheets) > 1 else others + names)))


def everything(result: ScanResult) -> list[Question]:
    """List all questions: the pressing ones, those that settle a total, and then the rest."""
    sheets = {sheet.id: sheet for game in result.games for sheet in game.counted}
    questions = pressing(result)
    for game in result.games:
        for question in game.questions:
            questions += _about_cells(sheets[question.sheet], question.cells)
    for sheet in sheets.values():
        questions += _about_cells(sheet, sheet.uncertain)
    return list(dict.fromkeys(questions))


def worth_asking(result: ScanResult) -> bool:
    """Tell whether a review should open by itself. The name of a single sheet is no reason to."""
    several = sum(len(game.counted) for game in result.games) > 1
    return any(several or question.kind != "name" for question in everything(result))
