"""Show what a sheet's digits could have scored, for `--analyse` and the page.

The search takes a few tenths of a second for each sheet, so it runs only when it is asked for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from rich.text import Text

import kq_rules
from kq_rules import Rules, score_sheet
from kq_vision.errors import ConflictError
from kq_vision.report.scan_json import Json
from kq_vision.report.terminal import TITLE_STYLE
from kq_vision.report.text_grid import DOUBT_STYLE, grid_lines
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words

Digits = Sequence[Sequence[int]]


def complete_digits(sheet: Sheet) -> Digits | None:
    """Return a sheet's six rows of digits, or None if it doesn't have all 36."""
    if sheet.score is None:
        return None
    return [[digit for digit in row if digit is not None] for row in sheet.digits]


def why_no_analysis(sheet: Sheet) -> ConflictError:
    """Make the error that says why a sheet without all of its digits can't be analysed."""
    key = "analysis.incomplete" if sheet.digits else "analysis.total-only"
    return ConflictError(key, player=sheet.player)


def analysis_json(digits: Digits, rules: Rules) -> Json:
    """Analyse a sheet, and return the value of the JSON's key "analysis"."""
    return asdict(kq_rules.analyse(digits, rules))


def add_analyses(sheet_documents: Sequence[Json], games: Sequence[Game], words: Words) -> list[str]:
    """Add the key "analysis" to the JSON of each complete sheet, under its game's rules.

    Returns a message for each of the other sheets, which says why it has none.
    """
    by_id = {sheet.id: (sheet, game.rules) for game in games for sheet in game.sheets}
    messages = []
    for document in sheet_documents:
        sheet, rules = by_id[document["id"]]
        if digits := complete_digits(sheet):
            document["analysis"] = analysis_json(digits, rules)
        else:
            messages.append(why_no_analysis(sheet).message(words.language))
    return messages


def analysis_lines(digits: Digits, rules: Rules, words: Words) -> Iterator[Text]:
    """Show the best exchange of two cells, and the best arrangement with its bars."""
    analysis = kq_rules.analyse(digits, rules)
    total = score_sheet(digits, rules).total
    if swap := analysis.swap:
        first, second = swap.cells
        better = total + swap.gain
        yield Text(words("analysis.swap", first=first, second=second, gain=swap.gain, total=better))
    else:
        yield Text(words("analysis.no-swap"))
    if analysis.best_found == total:
        yield Text(words("analysis.nothing-better"))
        return
    yield Text(words("analysis.best", best=analysis.best_found, total=total))
    yield from grid_lines(analysis.digits, score_sheet(analysis.digits, rules), words)


def games_analysed(games: Sequence[Game], words: Words) -> Iterator[Text]:
    """Show the analysis of every sheet that counts, or why a sheet has none."""
    for game_number, game in enumerate(games, 1):
        for sheet in game.counted:
            yield Text()
            digits = complete_digits(sheet)
            if not digits:
                yield Text(why_no_analysis(sheet).message(words.language))
                continue
            title = words("analysis.title", player=sheet.player)
            if len(games) > 1:
                title += f" ({words('game', number=game_number)})"
            yield Text(title, TITLE_STYLE)
            if sheet.uncertain:
                cells = words.join(sheet.uncertain)
                yield Text(words("analysis.uncertain", cells=cells), DOUBT_STYLE)
            yield from analysis_lines(digits, game.rules, words)
