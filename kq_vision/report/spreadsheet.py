"""One row a sheet, as German and English Excel open it."""

import csv
import io
from collections.abc import Iterable, Sequence

from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.report import phrases
from kq_vision.sheets import Game, Sheet, digits_by_cell
from kq_vision.words import Words, printable

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # full-width too


def _guarded(value: object) -> object:
    """Mark text that Excel would take for a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_bytes(
    rows: Iterable[Iterable[object]], words: Words, separator: str | None = None
) -> bytes:
    """Any table, with every text in it guarded. By default with the language's separator."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator or words("format.separator"))
    writer.writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def cells_of(sheet: Sheet) -> list[int | None]:
    """The 36 cells, with none of the blind guesses."""
    digits, unknown = digits_by_cell(sheet), phrases.unknown_cells(sheet)
    return [None if cell in unknown else digits.get(cell) for cell in CELL_NAMES]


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
        sheet.player,
        game.rank_of(sheet),
        words(f"status.{status}"),
        sheet.total,
        *(line and line.points for line in lines),
        *cells_of(sheet),
        " ".join(sheet.uncertain),
        sheet.photo,
        f"#{sheet.id}",  # Excel would take 12345e67 for a number
        phrases.house_rules(game.rules, words),
        words("yes" if game.decided else "no"),
        words(f"named-by.{sheet.named_by}"),
        sheet.page,
        f"#{game.id}",
    ]


def as_csv(
    games: Sequence[Game], words: Words, separator: str | None = None, by_day: bool = False
) -> bytes:
    """Make a row of each photo. Games are numbered as they come, or `by_day` as in the book."""
    rows = (
        _row(s, game, game.number if by_day else number, words)
        for number, game in enumerate(games, 1)
        for s in game.sheets
    )
    return csv_bytes([_header(words), *rows], words, separator)
