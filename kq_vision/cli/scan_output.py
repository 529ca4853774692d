"""Print a scan's result for a person: one sheet, some games, or a table of unrelated sheets."""

from kq_vision.cli import hints, output, styled
from kq_vision.cli.scan_request import Request
from kq_vision.report import notes, terminal
from kq_vision.report.analysis_terminal import games_analysed
from kq_vision.report.sheet_table import sheet_table
from kq_vision.report.unrelated import is_mostly_unrelated
from kq_vision.sheets import ScanResult


def show(result: ScanResult, request: Request, was_asked: bool) -> list[str]:
    """Print the result, with what matters most at its end.

    `was_asked` is True if the person has just gone through the sheets in a review, and so needs no
    flags for answering. Returns a list with the line that says how to correct a wrong digit, which
    the caller prints last of all. The list is empty if the output has said that already. If
    --review was given in vain, the line says that a review needs a terminal.
    """
    if is_mostly_unrelated(result):
        has_said_how = _show_table(result, request, was_asked)
    elif request.summary or len(result.sheets) > 1:
        _show_games(result, request, was_asked)
        has_said_how = False
    else:
        has_said_how = _show_one_sheet(result, request, was_asked)
    if request.analyse:
        styled.show(games_analysed(result.games, request.words))
    if request.review and not was_asked and result.sheets:
        return [request.words("book.review-needs-terminal")]
    if has_said_how or not result.sheets:
        return []
    return [request.words("wrong-digit", count=len(result.sheets))]


def _show_rules(result: ScanResult, request: Request) -> None:
    """Name the house rules, if they aren't the usual ones."""
    styled.show(terminal.rules_notes(result.games, request.options.settings.rules, request.words))


def _cell_hints(result: ScanResult, request: Request, only_deciding: bool = False) -> list[str]:
    """Say how to answer the uncertain cells. --review isn't advised if it was just given."""
    return hints.about_cells(result, request.words, only_deciding, not request.review)


def _show_table(result: ScanResult, request: Request, was_asked: bool) -> bool:
    """Print unrelated sheets. Returns True if that ends with how to answer their cells."""
    words = request.words
    styled.show(sheet_table(result, words))
    _show_rules(result, request)
    how_to_answer = [] if was_asked else _cell_hints(result, request)
    output.tell(*notes.problems(result, words), *how_to_answer)
    return bool(how_to_answer)


def _show_one_sheet(result: ScanResult, request: Request, was_asked: bool) -> bool:
    """Print a single sheet, or why there is none. Returns True if it said how to answer cells."""
    words = request.words
    styled.show(terminal.grids(result, words))
    _show_rules(result, request)
    how_to_answer = [] if was_asked else _cell_hints(result, request)
    output.tell(*notes.problems(result, words))
    output.tell(*([] if was_asked else hints.about_games(result, words)), *how_to_answer)
    for game in result.games:
        output.tell(*notes.other_totals(game, words), *notes.rest_of_game(game, words))
    return bool(how_to_answer)


def _show_games(result: ScanResult, request: Request, was_asked: bool) -> None:
    """Print the sheets and then the rankings. After a review, the rankings are enough."""
    words = request.words
    if request.summary or was_asked:
        styled.show(note for game in result.games for note in notes.miscounts(game, words))
        if not request.summary:
            styled.show(note for game in result.games for note in notes.hidden_cells(game, words))
    else:
        styled.show(terminal.grids(result, words))
    _show_rules(result, request)
    messages = notes.problems(result, words)
    if not was_asked:
        messages += hints.about_games(result, words)
        messages += _cell_hints(result, request, only_deciding=request.summary)
    if messages:
        output.tell(*messages, *([""] if result.games else []))
    styled.show(terminal.rankings(result, words))
