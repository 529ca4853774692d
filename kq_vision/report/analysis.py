"""Work out what a sheet's digits could have scored, for `--analyse` and the page.

The search takes a few tenths of a second for each sheet, so it runs only when it is asked for.
`analysis_terminal` prints the result.
"""

from collections.abc import Sequence
from dataclasses import asdict

import kq_rules
from kq_rules import Rules
from kq_vision.errors import ConflictError
from kq_vision.report.scan_json import Json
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
