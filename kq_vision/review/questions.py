"""What a review asks, and in which order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kq_rules.sheet import CELL_NAMES
from kq_vision.review import choices
from kq_vision.sheets import Doubt, Game, OpenCells, ScanResult, Sheet, digits_by_cell


@dataclass(frozen=True)
class Question:
    """One thing to ask about a sheet."""

    # "field", "name", "doubt" or "cell"; a person can also turn to "belongs", "repeats", "ranking"
    kind: str
    sheet: str
    cell: int = 0
    doubt: Doubt | None = None


def _about(sheet: Sheet, cells: list[str]) -> list[Question]:
    if "place-in-doubt" in sheet.remarks:  # the picture may show another cell than is asked for
        return []
    return [Question("cell", sheet.id, CELL_NAMES.index(cell)) for cell in cells]


def open_cells(sheet: Sheet, game: Game) -> list[str]:
    """List the cells to answer: those that decide the game, or settle the total, and the rest.

    Where the field's place is in doubt, the rest wait, as one answer may settle them all.
    """
    asking: list[Doubt | OpenCells] = [*game.doubts, *game.questions]
    named = [cell for each in asking if each.sheet == sheet.id for cell in each.cells]
    if named and "place-in-doubt" in sheet.remarks:
        return named
    return list(dict.fromkeys(named + sheet.uncertain))


def blank_questions(sheet: Sheet) -> list[Question]:
    """Ask about each of the sheet's empty cells."""
    return _about(sheet, [cell for cell, digit in digits_by_cell(sheet).items() if digit is None])


def _doubts(result: ScanResult) -> Iterator[Question]:
    sheets = {sheet.id: sheet for sheet in result.sheets}
    for game in (game for game in result.games if game.counted):
        for doubt in game.doubts:
            sheet = sheets.get(doubt.sheet or game.counted[0].id)
            if sheet is None:  # it is in a game that isn't being looked at
                continue
            asked_anyway = set(blank_questions(sheet)) <= set(_about(sheet, sheet.uncertain))
            if doubt.code == "incomplete-sheet" and asked_anyway:
                continue
            if choices.about_doubt(doubt, sheet, result):
                # It stays the same question when a name or an answer rewords it.
                yield Question("doubt", sheet.id, doubt=replace(doubt, message="", cells=()))


def _deciding_cells(game: Game) -> Iterator[Question]:
    """Ask about the cells on which the winner hangs.

    The sheet whose total is the most open comes first, as it is likeliest to end the doubt.
    """

    def openness(sheet: Sheet) -> tuple[bool, int]:
        low, high = sheet.total_range or (0, 0)
        return not sheet.score, high - low

    for sheet in sorted(game.counted, key=openness, reverse=True):
        named = {cell for doubt in game.doubts if doubt.sheet == sheet.id for cell in doubt.cells}
        alone = len(game.counted) == 1  # with nobody to beat, the total is all that matters
        yield from _about(sheet, [c for c in sheet.uncertain if alone or c in named])


def pressing(result: ScanResult) -> list[Question]:
    """List all questions but the cells that can't change a winner.

    What can settle later questions goes first: a field, then a name, as a known hand is read
    better and tells games apart. Of a single sheet, a person wants the total before all else.
    """
    sheets = [sheet for game in result.games for sheet in game.counted]
    fields = [Question("field", s.id) for s in sheets if "place-in-doubt" in s.remarks]
    names = [Question("name", sheet.id) for sheet in sheets if sheet.unnamed and sheet.digits]
    rest = [*_doubts(result), *(each for game in result.games for each in _deciding_cells(game))]
    return list(dict.fromkeys(fields + (names + rest if len(sheets) > 1 else rest + names)))


def everything(result: ScanResult) -> list[Question]:
    """List all questions: the pressing ones, those that settle a total, and then the rest."""
    sheets = {sheet.id: sheet for game in result.games for sheet in game.counted}
    questions = pressing(result)
    for game in result.games:
        for each in game.questions:
            questions += _about(sheets[each.sheet], each.cells)
    for sheet in sheets.values():
        questions += _about(sheet, sheet.uncertain)
    return list(dict.fromkeys(questions))


def worth_asking(result: ScanResult) -> bool:
    """Whether a review opens by itself. A single sheet's name is no reason."""
    several = sum(len(game.counted) for game in result.games) > 1
    return any(several or question.kind != "name" for question in everything(result))
