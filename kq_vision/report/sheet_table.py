"""Show a folder of unrelated sheets as one table, with no winner."""

from collections.abc import Iterator
from pathlib import PurePath

from rich.console import RenderableType
from rich.text import Text

from kq_vision.report import notes, phrases, terminal
from kq_vision.report.text_grid import DOUBT_STYLE
from kq_vision.sheets import ScanResult, Sheet
from kq_vision.words import Words, listing, printable

MAX_LISTED_CELLS = 6  # More would need a second line in a window of 80 characters.


def sheet_labels(result: ScanResult) -> dict[str, str]:
    """Name each sheet by its file, keyed by the sheet's id.

    The folder is left out unless two files have the same name. The sheets of one file are numbered.
    """
    ids_by_file: dict[str, list[str]] = {}
    for sheet in result.sheets:
        ids_by_file.setdefault(sheet.photo, []).append(sheet.id)
    names = [PurePath(file).name for file in ids_by_file]
    labels = {}
    for name, (file, sheet_ids) in zip(names, ids_by_file.items(), strict=True):
        label = printable(name if names.count(name) == 1 else file)
        for number, sheet_id in enumerate(sheet_ids, 1):
            labels[sheet_id] = f"{label} ({number})" if len(sheet_ids) > 1 else label
    return labels


def _to_check(sheet: Sheet, words: Words) -> str:
    """Say what to check on a sheet, or why it doesn't count."""
    if sheet.duplicate_of:
        return words("table.retake")
    if sheet.dropped:
        return words("status.dropped")
    remarks = [
        words("status.incomplete") if sheet.total is None else "",
        words("table.field") if "place-in-doubt" in sheet.remarks else "",
        listing(sheet.uncertain, MAX_LISTED_CELLS),
        words("table.miscounted") if sheet.miscounted else "",
        words("table.beside-cut-sheet") if "beside-cut-sheet" in sheet.remarks else "",
    ]
    return "; ".join(filter(None, remarks))


def sheet_table(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    """Show each sheet's file, total and cells to check.

    If a few of the sheets do share their throws, their game's ranking follows.
    """
    labels = sheet_labels(result)
    table = terminal.new_table(words, "photo", "total", "open")
    for sheet in result.sheets:
        to_check = Text(_to_check(sheet, words), DOUBT_STYLE)
        table.add_row(Text(labels[sheet.id]), Text(phrases.points(sheet)), to_check)
    yield table
    yield Text(words("table.unrelated"))
    for game in result.games:
        if game.cross_checked:
            yield Text()
            yield terminal.game_title(game, 1, 1, words)
            yield terminal.ranking_table(game, words)
            yield from terminal.verdict(game, result.sheets, words)
            yield from map(Text, notes.game_notes(game, words))
