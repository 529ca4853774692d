"""Show in a terminal what a sheet's digits could have scored."""

from collections.abc import Iterator, Sequence

from rich.text import Text

import kq_rules
from kq_rules import Rules, score_sheet
from kq_vision.report.analysis import Digits, complete_digits, why_no_analysis
from kq_vision.report.terminal import TITLE_STYLE
from kq_vision.report.text_grid import DOUBT_STYLE, grid_lines
from kq_vision.sheets import Game
from kq_vision.words import Words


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
