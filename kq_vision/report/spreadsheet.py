"""One row a sheet, as German and English Excel open it."""

import csv
import io
from collections.abc import Sequence

from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.report import phrases
from kq_vision.sheets import Game, Sheet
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
        *named("open", "photo", "id", "rules", "decided", "named-by", "page", "game-id"),
    ]


def _row(sheet: Sheet, game: Game, number: int, words: Words) -> list[object]:
    score = sheet.score
    status = "duplicate" if sheet.duplicate_of else "dropped" if sheet.dropped else sheet.status
    lines = (*score.rows, *score.columns, score.main, score.anti) if score else (None,) * 14
    return [
        sheet.taken and sheet.taken.strftime("%Y-%m-%d %H:%M:%S"),  # a date to every Excel
        number,
        _text(sheet.player),
        game.rank_of(sheet),
        words(f"status.{status}"),
        score and score.total,
        *(line and line.points for line in lines),
        *(digit for row in sheet.digits for digit in row),
        " ".join(sheet.uncertain),
        _text(sheet.photo),
        f"#{sheet.id}",  # Excel would take 12345e67 for a number
        phrases.house_rules(game.rules, words),
        words("yes" if game.decided else "no"),
        words(f"named-by.{sheet.named_by}"),
        sheet.page,
        f"#{game.id}",
    ]


def as_csv(games: Sequence[Game], words: Words) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=words("format.separator"))
    writer.writerow(_header(words))
    for number, game in enumerate(games, 1):
        for sheet in game.sheets:
            writer.writerow(_row(sheet, game, number, words))
    return text.getvalue().encode("utf-8-sig")
