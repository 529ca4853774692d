"""What a review asks, and in which order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.review import choices
from kq_vision.report.phrases import has_a_guess
from kq_vision.sheets import Doubt, Game, OpenCells, ScanResult, Sheet, digits_by_cell


@dataclass(frozen=True)
class Question:
    """One thing to ask about a sheet."""

    # The review asks about a "field", a "name", a "doubt", a new player's "digits" or a "cell".
    # A person can also turn to where the sheet "belongs", to which sheet it "repeats", and to the
    # "ranking".
    kind: str
    sheet: str  # The sheet's id.
    cell: int = 0  # From 0 for A1 to 35 for F6.
    doubt: Doubt | None = None


def _about_cells(sheet: Sheet, cells: list[str]) -> list[Question]:
    """Make a question for each of a sheet's `cells`, which are given by their names."""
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
            uncertain = _about_cells(sheet, sheet.uncertain)
            if doubt.code == "incomplete-sheet" and set(blank_questions(sheet)) <= set(uncertain):
                continue  # Each of its empty cells gets a question of its own anyway.
            if choices.about_doubt(doubt, sheet, result):
                # The doubt's message and cells change with each name or answer. Without them,
                # the question stays equal to itself, and isn't asked again once it was skipped.
                yield Question("doubt", sheet.id, doubt=replace(doubt, message="", cells=()))


def _deciding_cells(game: Game) -> Iterator[Question]:
    """Ask about the cells that could change the winner.

    Sheets with no total yet come first, and then those with the widest range of possible totals.
    Their answers are the likeliest to end the doubt.
    """

    def openness(sheet: Sheet) -> tuple[bool, int]:
        low, high = sheet.total_range or (0, 0)
        return not sheet.score, high - low

    is_alone = len(game.counted) == 1  # With nobody to beat, the total is all that matters.
    for sheet in sorted(game.counted, key=openness, reverse=True):
        doubts = [doubt for doubt in game.doubts if doubt.sheet == sheet.id]
        deciding = {cell for doubt in doubts for cell in doubt.cells}
        yield from _about_cells(sheet, [c for c in sheet.uncertain if is_alone or c in deciding])


def pressing(result: ScanResult, cells_only: bool = False) -> list[Question]:
    """List all questions, except about cells that can't change a winner.

    What can settle later questions goes first. That is a field's position, and then a name, because
    a known handwriting is read better and tells games apart. Only for a single sheet does the name
    come last, as the person wants the total before all else. With `cells_only`, names and doubts
    about games are left out.
    """
    sheets = [sheet for game in result.games for sheet in game.counted]
    fields = [Question("field", sheet.id) for sheet in sheets if "place-in-doubt" in sheet.remarks]
    names = [Question("name", sheet.id) for sheet in sheets if sheet.unnamed and sheet.digits]
    names = [] if cells_only else names
    others = [] if cells_only else list(_doubts(result))
    for game in result.games:
        others += _deciding_cells(game)
    return list(dict.fromkeys(fields + (names + others if len(sheets) > 1 else others + names)))


def cells_to_check(sheet_id: str, result: ScanResult) -> list[str]:
    """List the example cells for the check of a new player's digits on this sheet, if any."""
    checks = (check for game in result.games for check in game.digit_checks)
    return next((check.cells for check in checks if check.sheet == sheet_id), [])


def _digit_checks(sheets: Sequence[Sheet], result: ScanResult) -> list[Question]:
    """Ask for the check of each new player's digits.

    There is no check for a single sheet that is named only after its file, because a file's name
    may not be a player's at all.
    """
    named = [sheet for sheet in sheets if len(sheets) > 1 or sheet.named_by != "file"]
    return [Question("digits", sheet.id) for sheet in named if cells_to_check(sheet.id, result)]


def everything(result: ScanResult, cells_only: bool = False) -> list[Question]:
    """List all questions: the pressing ones, those that settle a total, and then the rest.

    A new player's digits are checked before any cell is asked about, as that may settle cells.
    """
    sheets = {sheet.id: sheet for game in result.games for sheet in game.counted}
    questions = pressing(result, cells_only)
    if not cells_only:
        kinds = [question.kind for question in questions]
        first_cell = kinds.index("cell") if "cell" in kinds else len(kinds)
        questions[first_cell:first_cell] = _digit_checks(list(sheets.values()), result)
    for game in result.games:
        for question in game.questions:
            questions += _about_cells(sheets[question.sheet], question.cells)
    for sheet in sheets.values():
        questions += _about_cells(sheet, sheet.uncertain)
    return list(dict.fromkeys(questions))


def likely_count(waiting: Sequence[Question], result: ScanResult, is_first_evening: bool) -> int:
    """Estimate how many questions will really be asked, given those that are waiting now.

    The scanner learns from the answers, so many questions answer themselves:

    - Once the players of one game are named, their other sheets are recognised. On a family's
      first evening, though, each name brings a check of that player's digits.
    - Those checks settle most cells that are merely unclear, so until then these don't count.
    - An answer on such a cell mostly settles those of its sheet that hold the same digit.
    """
    sheets = {sheet.id: sheet for sheet in result.sheets}
    names_by_game = Counter[int]()
    unclear_digits = set[tuple[str, int | None]]()  # Pairs of a sheet's id and a digit.
    checks = 0
    others = 0
    for question in waiting:
        sheet = sheets[question.sheet]
        cell = CELL_NAMES[question.cell]
        if question.kind == "name":
            names_by_game[sheet.game] += 1
        elif question.kind == "digits":
            checks += 1
        elif question.kind == "cell" and cell in sheet.uncertain and has_a_guess(sheet, cell):
            unclear_digits.add((sheet.id, digits_by_cell(sheet)[cell]))
        else:
            others += 1
    names = max(names_by_game.values(), default=0)
    if is_first_evening:
        checks += names
    is_one_sheet = len(sheets) == 1  # Its cells are asked about before its name.
    cells = 0 if checks and not is_one_sheet else len(unclear_digits)
    return names + checks + cells + others


def worth_asking(result: ScanResult, cells_only: bool = False) -> bool:
    """Tell whether a review should open by itself.

    A check of a player's digits is no reason to, and neither is the name of a single sheet.
    """
    kinds = {question.kind for question in everything(result, cells_only)}
    has_several_sheets = sum(len(game.counted) for game in result.games) > 1
    return bool(kinds - ({"digits"} if has_several_sheets else {"digits", "name"}))
