"""Scores and rules in words, the same in every report."""

from dataclasses import asdict
from datetime import date
from itertools import chain

from kq_rules import LineScore, Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.sheets import Game, Sheet, digits_by_cell
from kq_vision.words import Words, printable

RECOGNISED = "*"  # after a name that the handwriting gave; `notes.recognised` explains it
SURE_CELL = 0.998  # chance, from which a cell isn't worth a glance
MAX_LESS_SURE = 2  # cells of a sheet; with more, none stands out


def combination(line: LineScore, words: Words) -> str:
    names = [each.name for each in line.combinations]
    return " + ".join(
        words(f"combination.{name}", count=names.count(name)) for name in dict.fromkeys(names)
    )


def house_rules(rules: Rules, words: Words) -> str:
    """The rules in force that aren't the default, or nothing."""
    default = Rules()
    changed = []
    if rules.diagonals != default.diagonals:
        changed.append(words(f"rule.diagonals.{rules.diagonals}"))
    flags = ("pair_with_four", "pair_with_straight")
    changed += [words(f"rule.{f}") for f in flags if getattr(rules, f) != getattr(default, f)]
    changed += [
        f"{words(f'combination.{name}', count=1)} = {points}"
        for name, points in asdict(rules.points).items()
        if points != getattr(default.points, name)
    ]
    return words("rule.in-force", rules="; ".join(changed)) if changed else ""


def total(points: int, reach: tuple[int, int] | None, words: Words) -> str:
    if reach and reach[0] < reach[1]:
        return words("total.range", total=points, low=reach[0], high=reach[1])
    return words("total", total=points)


def unknown_cells(sheet: Sheet) -> set[str]:
    """The cells for which no digit may be shown or offered, as it would be a blind guess."""
    return {*sheet.unreadable, *sheet.twelves}


def less_sure_cells(sheet: Sheet) -> list[str]:
    """The least sure of the cells that aren't asked about, where an unasked misreading would be."""
    chances = dict(zip(CELL_NAMES, chain.from_iterable(sheet.confidence), strict=False))
    cells = [c for c, chance in chances.items() if chance < SURE_CELL and c not in sheet.uncertain]
    return sorted(cells, key=chances.__getitem__)[:MAX_LESS_SURE]


def cell_label(sheet: Sheet, cell: str) -> str:
    """Write a cell as "7", "7?" where it is uncertain, and "?" where it is unknown."""
    digit = None if cell in unknown_cells(sheet) else digits_by_cell(sheet).get(cell)
    label = "" if digit is None else str(digit)
    return f"{label}?" if cell in sheet.uncertain else label


def points(sheet: Sheet) -> str:
    """The total, with a question mark while it is unsure."""
    if sheet.total is None:
        return "–"
    return f"{sheet.total}?" if sheet.unsure else str(sheet.total)


def player(sheet: Sheet) -> str:
    """The sheet's player, marked where the handwriting gave the name."""
    mark = RECOGNISED if sheet.named_by == "handwriting" else ""
    return printable(sheet.player) + mark


def day(when: date | None, words: Words) -> str:
    return when.strftime(words("format.date")) if when else ""


def game_title(game: Game, words: Words) -> str:
    """Name a kept game by its day and number, as in "2026-11-07, game 2"."""
    return words("game.of-day", day=day(game.day, words), number=game.number)
