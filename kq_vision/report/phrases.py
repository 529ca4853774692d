"""Short phrases that all reports share: combinations, rules, totals, names and days."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, time
from itertools import chain

from kq_rules import LineScore, Rules, SheetScore
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.sheets import GameSummary, Sheet, SheetSummary, digits_by_cell
from kq_vision.words import Words, listing, printable

ROW_NAMES = tuple("123456")
# The 14 lines of a sheet, by the names that they have in the JSON's "miscounted".
LINE_NAMES = (*ROW_NAMES, *COLUMN_NAMES, "main", "anti")
RECOGNISED = "*"  # Follows a name that the handwriting gave. `notes.recognised` is its footnote.
SURE_CELL = 0.998  # A cell that is read with at least this chance isn't worth a second glance.
MAX_LESS_SURE = 2  # Cells marked as less sure on one sheet. With more, none would stand out.
MAX_LISTED_NAMES = 12  # In one sentence. No table seats more players.


def lines_by_name(score: SheetScore | None) -> dict[str, LineScore]:
    """Return the lines that count, by their `LINE_NAMES`. A sheet without a score has none."""
    if score is None:
        return {}
    lines = (*score.rows, *score.columns, score.main, score.anti)
    return {name: line for name, line in zip(LINE_NAMES, lines, strict=True) if line}


def line_name(name: str, words: Words) -> str:
    """Write one of the `LINE_NAMES` in full, as in "Row 3" or "Diagonal A1–F6"."""
    if name in ROW_NAMES:
        return words("line.row", name=name)
    if name in tuple(COLUMN_NAMES):
        return words("line.column", name=name)
    return words(f"line.{name}")


def combination(line: LineScore, words: Words) -> str:
    """Name what makes a line's points, as in "Four of a kind + Pair". Empty if nothing does."""
    counts = Counter(combination.name for combination in line.combinations)
    keys = (name if count == 1 else f"{name}.{count}" for name, count in counts.items())
    return " + ".join(words(f"combination.{key}") for key in keys)


def house_rules(rules: Rules, words: Words) -> str:
    """Name the rules that differ from the default. The text is empty if none does.

    This text also stands in CSV files, and `kq-book --import` reads the rules back from it. So the
    wording of the rules and of the combinations must not change.
    """
    default = Rules()
    changed = []
    if rules.diagonals != default.diagonals:
        changed.append(words(f"rule.diagonals.{rules.diagonals}"))
    for flag in ("pair_with_four", "pair_with_straight"):
        if getattr(rules, flag) != getattr(default, flag):
            changed.append(words(f"rule.{flag}"))
    for name, worth in asdict(rules.points).items():
        if worth != getattr(default.points, name):
            changed.append(f"{words(f'combination.{name}')} = {worth}")
    return words("rule.in-force", rules="; ".join(changed)) if changed else ""


def total(points: int, total_range: tuple[int, int] | None, words: Words) -> str:
    """Write "Total: 41", with the lowest and highest likely total where these differ."""
    low, high = total_range or (points, points)
    if low < high:
        return words("total.range", total=points, low=low, high=high)
    return words("total", total=points)


def unknown_cells(sheet: Sheet) -> set[str]:
    """Return the cells for which no digit may be shown or offered, as it would be a blind guess."""
    return {*sheet.unreadable, *sheet.twelves}


def disputed_digit(sheet: Sheet, cell: str) -> int | None:
    """Return the digit that a later photo shows in a cell, where a person had answered another."""
    if cell in sheet.answered and cell in sheet.uncertain:
        return sheet.options[cell][-1]
    return None


def has_a_guess(sheet: Sheet, cell: str) -> bool:
    """Tell whether a cell's digit may be offered for a person to simply accept."""
    return cell not in unknown_cells(sheet) and disputed_digit(sheet, cell) is None


def less_sure_cells(sheet: Sheet) -> list[str]:
    """Pick the least sure of the cells that are not asked about.

    If a digit was misread without a question, it is most likely one of these.
    """
    chances = dict(zip(CELL_NAMES, chain.from_iterable(sheet.confidence), strict=False))
    cells = [
        cell
        for cell, chance in chances.items()
        if chance < SURE_CELL and cell not in sheet.uncertain
    ]
    return sorted(cells, key=chances.__getitem__)[:MAX_LESS_SURE]


def cell_label(sheet: Sheet, cell: str) -> str:
    """Write a cell as "7", as "7?" if it is uncertain, as "?" if unknown, and as "" if empty."""
    digit = None if cell in unknown_cells(sheet) else digits_by_cell(sheet).get(cell)
    label = "" if digit is None else str(digit)
    return f"{label}?" if cell in sheet.uncertain else label


def points(sheet: SheetSummary) -> str:
    """Write a sheet's total as "41", as "41?" while it is unsure, and as "–" if there is none."""
    if sheet.total is None:
        return "–"
    return f"{sheet.total}?" if sheet.unsure else str(sheet.total)


def player(sheet: SheetSummary) -> str:
    """Write the name of a sheet's player, with a mark if it was recognised by the handwriting."""
    mark = RECOGNISED if sheet.named_by == "handwriting" else ""
    return printable(sheet.player) + mark


def some_names(names: Sequence[str], words: Words) -> str:
    """List names as in a sentence. A very long list ends with an ellipsis."""
    return words.join(names) if len(names) <= MAX_LISTED_NAMES else listing(names, MAX_LISTED_NAMES)


def day(when: date | None, words: Words) -> str:
    """Write a day as is usual in the language. The text is empty if the day is unknown."""
    return when.strftime(words("format.date")) if when else ""


def time_played(game: GameSummary) -> str:
    """Write a game's time of day. That is empty if only its day is known, or not even that."""
    # A game of which only the day is known is stored with the time 00:00.
    return f"{game.played:%H:%M}" if game.played and game.played.time() != time() else ""


def game_title(game: GameSummary, words: Words) -> str:
    """Name a kept game by its day and number, as in "2026-11-07, game 2"."""
    return words("game.of-day", day=day(game.day, words), number=game.number)
