"""Without a review: which flags to type, to answer what is open."""

from kq_vision.app import agenda, choices
from kq_vision.app.choices import Choice
from kq_vision.report.phrases import unknown_cells
from kq_vision.sheets import OWN, ScanResult, Sheet, digits_by_cell
from kq_vision.words import Words, printable

HINTED_GAMES = 3  # a sheet's own, and those before and after it
_FLAGS = {
    "move": "--move {sheet}={other}",
    "retake": "--retake {sheet}={other}",
    "drop": "--drop {sheet}",
    "complete": "--complete {sheet}",
    "name": "--name {sheet}=NAME",
}


def _flag(choice: Choice) -> str:
    own = "new" if choice.kind == "move" else "none"
    other = own if choice.other == OWN else choice.other
    return _FLAGS[choice.kind].format(sheet=choice.sheet, other=other)


def _fixes(sheet: Sheet, words: Words) -> str:
    """A cell that nobody saw gets no guess, so that pasting the line can't confirm one."""
    digits = digits_by_cell(sheet)

    def value(cell: str) -> object:
        if cell in unknown_cells(sheet):
            return "?"
        return words("empty") if digits[cell] is None else digits[cell]

    return " ".join(f"--fix {sheet.id}:{cell}={value(cell)}" for cell in sheet.uncertain)


def hints(result: ScanResult, words: Words, only_deciding: bool = False) -> list[str]:
    sheets = {sheet.id: sheet for sheet in result.sheets}
    questions, told = agenda.pressing(result), []
    for question in questions:
        if question.doubt:
            offered = choices.about_doubt(
                question.doubt, sheets[question.sheet], result, HINTED_GAMES
            )
            told.append(f"  {question.doubt.told(sheets, words)}")
            told += (
                f"    {_flag(c):28}{c.told(result, words)}" for c in offered if c.kind in _FLAGS
            )
    deciding = {question.sheet for question in questions if question.kind == "cell"}
    fixes = [
        f"  {printable(sheet.player)}:  {_fixes(sheet, words)}"
        for game in result.games
        for sheet in game.counted
        if sheet.uncertain and (sheet.id in deciding or not only_deciding)
    ]
    return [
        *([words("game-hint"), *told] if told else []),
        *([words("fix-hint"), *fixes] if fixes else []),
    ]
