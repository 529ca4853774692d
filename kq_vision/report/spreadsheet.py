"""CSV files with one row for each sheet, written so that German and English Excel open them."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime

from kq_rules.sheet import CELL_NAMES
from kq_vision.report import phrases
from kq_vision.sheets import Game, Sheet, digits_by_cell
from kq_vision.words import Words, printable

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}
# Excel runs a cell that starts with one of these signs. The last four are their full-width forms.
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def _guarded(value: object) -> object:
    """Put an apostrophe before text that Excel would otherwise take for a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_bytes(
    rows: Iterable[Iterable[object]], words: Words, separator: str | None = None
) -> bytes:
    """Encode any table as CSV. The default `separator` is the one usual in the language.

    The file starts with a byte order mark, by which Excel recognises UTF-8.
    """
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator or words("format.separator"))
    writer.writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def headings(words: Words, *columns: str) -> list[str]:
    """Look up the headings of columns, such as "player", in the texts "column.player" and so on."""
    return [words(f"column.{column}") for column in columns]


def time_as_text(time: datetime | None) -> str | None:
    """Write a time in the one form that Excel takes for a date in every language."""
    return time.strftime("%Y-%m-%d %H:%M:%S") if time else None


def id_as_text(identifier: str) -> str:
    """Put "#" before an id, because Excel would take one such as 12345e67 for a number."""
    return f"#{identifier}"


def yes_or_no(value: bool, words: Words) -> str:
    """Write a truth value as a word."""
    return words("yes" if value else "no")


def cells_of(sheet: Sheet) -> list[int | None]:
    """List a sheet's 36 digits in reading order, with None where a digit is empty or unknown."""
    digits = digits_by_cell(sheet)
    unknown = phrases.unknown_cells(sheet)
    return [None if cell in unknown else digits.get(cell) for cell in CELL_NAMES]


def _header(words: Words) -> list[str]:
    return [
        *headings(words, "date", "game", "player", "rank", "status", "total"),
        *(phrases.line_name(name, words) for name in phrases.LINE_NAMES),
        *CELL_NAMES,
        *headings(words, "open", "photo", "id", "rules", "decided", "named-by", "page", "game-id"),
    ]


def _status(sheet: Sheet) -> str:
    if sheet.duplicate_of:
        return "duplicate"
    return "dropped" if sheet.dropped else sheet.status


def _row(sheet: Sheet, game: Game, game_number: int, words: Words) -> list[object]:
    lines = phrases.lines_by_name(sheet.score)
    return [
        time_as_text(sheet.taken),
        game_number,
        sheet.player,
        game.rank_of(sheet),
        words(f"status.{_status(sheet)}"),
        sheet.total,
        *(lines[name].points if name in lines else None for name in phrases.LINE_NAMES),
        *cells_of(sheet),
        " ".join(sheet.uncertain),
        sheet.photo,
        id_as_text(sheet.id),
        phrases.house_rules(game.rules, words),
        yes_or_no(game.decided, words),
        words(f"named-by.{sheet.named_by}"),
        sheet.page,
        id_as_text(game.id),
    ]


def as_csv(
    games: Sequence[Game], words: Words, separator: str | None = None, by_day: bool = False
) -> bytes:
    """Build the table of `kq-scan --csv`, with a row for each photo of a sheet.

    The games are numbered from 1 in the order given. With `by_day`, each has instead the number
    that the scorebook gives it on its day.
    """
    rows: list[Sequence[object]] = [_header(words)]
    for position, game in enumerate(games, 1):
        number = game.number if by_day else position
        rows += [_row(sheet, game, number, words) for sheet in game.sheets]
    return csv_bytes(rows, words, separator)
