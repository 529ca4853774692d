"""Without a review: which flags to type, to answer what is open."""

from kq_vision.report.phrases import unknown_cells
from kq_vision.review import choices, questions
from kq_vision.review.choices import Choice
from kq_vision.sheets import OWN, ScanResult, Sheet, digits_by_cell
from kq_vision.words import Words, printable

MAX_FIXES = 3  # flags to paste; a longer line of guesses gets pasted unread
HINTED_GAMES = 3  # a sheet's own, and those before and after it
_FLAGS = {
    "move": "--move {sheet}={other}",
    "confirm": "--move {sheet}={other}",
    "retake": "--retake {sheet}={other}",
    "drop": "--drop {sheet}",
    "complete": "--complete {sheet}",
    "name": "--name {sheet}=NAME",
}


def _flag(choice: Choice) -> str:
    own = "none" if choice.kind == "retake" else "new"
    other = own if choice.other == OWN else choice.other
    return _FLAGS[choice.kind].format(sheet=choice.sheet, other=other)


def _fixes(sheet: Sheet, cells: list[str], words: Words) -> str:
    """Write a sheet's --fix flags. A cell that nobody saw gets no guess for a paste to confirm."""
    digits = digits_by_cell(sheet)

    def value(cell: str) -> object:
        if cell in unknown_cells(sheet) or "place-in-doubt" in sheet.remarks:
            return "?"
        return words("empty") if digits[cell] is None else digits[cell]

    return " ".join(f"--fix {sheet.id}:{cell}={value(cell)}" for cell in cells)


def _game_hints(result: ScanResult, words: Words) -> list[str]:
    sheets, lines = {sheet.id: sheet for sheet in result.sheets}, []
    for question in questions.pressing(result):
        if doubt := question.doubt:
            lines.append(f"  {doubt.describe(sheets, words)}")
            for choice in choices.about_doubt(doubt, sheets[question.sheet], result, HINTED_GAMES):
                if choice.kind in _FLAGS:
                    lines.append(f"    {_flag(choice):28}{choice.describe(result, words)}")
    return [words("game-hint"), *lines] if lines else []


def _cell_hints(result: ScanResult, words: Words, only_deciding: bool) -> list[str]:
    deciding = {q.sheet for q in questions.pressing(result) if q.kind in ("cell", "field")}
    asked = [
        (sheet, questions.open_cells(sheet, game))
        for game in result.games
        for sheet in game.counted
        if sheet.uncertain and (sheet.id in deciding or not only_deciding)
    ]
    if sum(len(cells) for _, cells in asked) > MAX_FIXES:
        count = sum(len(sheet.uncertain) for sheet, _ in asked)
        first, cells = min(asked, key=lambda each: each[0].id not in deciding)
        return [words("fix-hint.many", count=count, sheet=first.id, cell=cells[0])]
    fixes = [f"  {printable(s.player)}:  {_fixes(s, cells, words)}" for s, cells in asked]
    return [words("fix-hint"), *fixes] if fixes else []


def hints(result: ScanResult, words: Words, only_deciding: bool = False) -> list[str]:
    """Say which flags settle the games' doubts and the open cells."""
    return _game_hints(result, words) + _cell_hints(result, words, only_deciding)
