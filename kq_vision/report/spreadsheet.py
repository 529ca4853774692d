"""One row a sheet, as German and English Excel open it."""

import csv
import io
from collections.abc import Sequence

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.games.scoring import Game, Result
from kq_vision.report import phrases
from kq_vision.words import Words, printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # full-width too


def _text(value: str) -> str:
    value = printable(value)
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value


def _header(words: Words) -> list[str]:
    def named(*columns: str) -> list[str]:
        return [words(f"column.{column}") for column in columns]

    return [
        *named("date", "game", "player", "rank", "status", "total"),
        *(words("line.row", name=row) for row in range(1, 7)),
        *(words("line.column", name=column) for column in COLUMN_NAMES),
        words("line.main"),
        words("line.anti"),
        *CELL_NAMES,
        *named("open", "photo", "id", "rules"),
    ]


def _row(result: Result, game: Game, number: int, words: Words) -> list[object]:
    sheet, score = result.sheet, result.sheet.score
    lines = (*score.rows, *score.columns, score.main, score.anti) if score else (None,) * 14
    return [
        sheet.taken and sheet.taken.strftime("%Y-%m-%d %H:%M:%S"),  # a date to every Excel
        number,
        _text(result.entry.player),
        game.rank_of(result),
        words(f"status.{result.status}"),
        score and score.total,
        *(line and line.points for line in lines),
        *(digit for row in sheet.digits for digit in row),
        " ".join(sheet.uncertain),
        _text(result.entry.photo),
        f"#{sheet.id}",  # Excel would take 12345e67 for a number
    ]


def as_csv(games: Sequence[Game], rules: Rules, words: Words) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=words("format.separator"))
    writer.writerow(_header(words))
    for number, game in enumerate(games, 1):
        for result in game.results:
            writer.writerow([*_row(result, game, number, words), phrases.house_rules(rules, words)])
    return text.getvalue().encode("utf-8-sig")
