"""Say which flags answer the open questions, for a run without a review."""

from kq_vision.actions.changes import CompleteGame, DropSheet, MarkRetake, MoveSheet
from kq_vision.actions.review import choices, questions
from kq_vision.actions.review.choices import Choice
from kq_vision.report.phrases import has_a_guess
from kq_vision.sheets import OWN, ScanResult, Sheet, digits_by_cell
from kq_vision.words import Words, printable

# The most --fix flags that are listed. A person would paste a longer list without checking it.
MAX_FIXES = 3
HINTED_GAMES = 3  # A move is offered into the sheet's own game and its two neighbours.


def _flag(choice: Choice) -> str:
    """Write the flag that picks a choice. It is empty if only the review can do that."""
    match choice.change:
        case MoveSheet(sheet, to):
            return f"--move {sheet}={'new' if to == OWN else to}"
        case MarkRetake(photo, of):
            return f"--retake {photo}={'none' if of == OWN else of}"
        case DropSheet(sheet):
            return f"--drop {sheet}"
        case CompleteGame(sheet):
            return f"--complete {sheet}"
    return f"--name {choice.sheet}=NAME" if choice.kind == "name" else ""


def _fixes(sheet: Sheet, cells: list[str], words: Words) -> str:
    """Write the --fix flags for some of a sheet's cells, each with the scanner's guess.

    A cell that the scanner couldn't see gets "?", so that pasting the flags confirms no blind
    guess.
    """
    digits = digits_by_cell(sheet)

    def value(cell: str) -> object:
        if not has_a_guess(sheet, cell) or "place-in-doubt" in sheet.remarks:
            return "?"
        return words("empty") if digits[cell] is None else digits[cell]

    return " ".join(f"--fix {sheet.id}:{cell}={value(cell)}" for cell in cells)


def about_games(result: ScanResult, words: Words) -> list[str]:
    """List each doubt about who played which game, with the flags that would settle it."""
    sheets = {sheet.id: sheet for sheet in result.sheets}
    lines = []
    for question in questions.pressing(result):
        if doubt := question.doubt:
            lines.append(f"  {doubt.describe(sheets, words)}")
            for choice in choices.about_doubt(doubt, sheets[question.sheet], result, HINTED_GAMES):
                if flag := _flag(choice):
                    lines.append(f"    {flag:28}{choice.describe(result, words)}")
    return [words("game-hint"), *lines] if lines else []


def about_cells(
    result: ScanResult, words: Words, only_deciding: bool = False, advises_review: bool = True
) -> list[str]:
    """List the --fix flags for the uncertain cells, or with many cells give one as an example.

    With `only_deciding`, sheets whose cells can't change a winner are left out.
    """
    pressing = questions.pressing(result)
    deciding = {question.sheet for question in pressing if question.kind in ("cell", "field")}
    asked = []
    for game in result.games:
        for sheet in game.counted:
            if sheet.uncertain and (sheet.id in deciding or not only_deciding):
                asked.append((sheet, questions.open_cells(sheet, game)))
    if sum(len(cells) for _, cells in asked) > MAX_FIXES:
        count = sum(len(sheet.uncertain) for sheet, _ in asked)
        example, cells = min(asked, key=lambda item: item[0].id not in deciding)
        key = "fix-hint.many" if advises_review else "fix-hint.many-without-review"
        return [words(key, count=count, sheet=example.id, cell=cells[0])]
    fixes = [
        f"  {printable(sheet.player)}:  {_fixes(sheet, cells, words)}" for sheet, cells in asked
    ]
    return [words("fix-hint"), *fixes] if fixes else []
