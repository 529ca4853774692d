"""Read the games in a CSV that the scanner wrote, with their ids, digits and rules."""

import re
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache

from kq_rules import Points, Rules
from kq_rules.sheet import CELL_NAMES
from kq_rules.totals import highest_possible_total
from kq_vision.errors import KqError
from kq_vision.old_lists.cells import whole_number
from kq_vision.old_lists.checks import Checks
from kq_vision.old_lists.layouts import total_in
from kq_vision.old_lists.listed import ListedGame, ListedSheet
from kq_vision.old_lists.passed_over import PassedOver
from kq_vision.old_lists.sections import Section
from kq_vision.old_lists.tables import Row
from kq_vision.words import LANGUAGES, Words

# The columns that the file must have. The heading of "total" is the text "column.total", and so on.
_REQUIRED_COLUMNS = ("game-id", "id", "player", "total", "decided", "rules", "open")


def is_own_csv(section: Section) -> bool:
    """Tell whether the scanner wrote a section, which shows in its columns A1 to F6."""
    return set(CELL_NAMES) <= {heading.upper() for heading in section.header.cells}


def read_own_csv(section: Section, checks: Checks, passed: PassedOver) -> list[ListedGame]:
    """Return the games of a CSV that kq-book or kq-scan wrote. Raises `KqError`."""
    columns = _find_columns(section)
    unranked = _in_any_language("status.duplicate") | _in_any_language("status.dropped")
    games: dict[str, ListedGame] = {}
    sheet_ids = set()
    for row in section.rows:
        if not row.cell(columns["id"]) and section.is_labelled_summary(row):
            passed.add("list.passed-sums", row.label)
            continue
        is_empty = not any(row.cell(columns[name]) for name in _REQUIRED_COLUMNS)
        if is_empty or row.cell(columns.get("status")).lower() in unranked:
            passed.add("list.passed-rows", row.label)
            continue
        game_id = _id(section, row, columns["game-id"])
        sheet = _sheet(section, row, columns)
        if sheet.id in sheet_ids:
            passed.add("list.passed-repeats", row.label)
            continue
        sheet_ids.add(sheet.id)
        if game_id not in games:
            games[game_id] = _game(section, row, columns)
            checks.check_day(games[game_id].played, section, row)
        # An unlikely total is taken, as it was scored from digits or accepted by a person before.
        if (sheet.total or 0) > _highest_total(games[game_id].rules):
            raise section.refusal("list.bad-cell", row, columns["total"])
        games[game_id].sheets.append(sheet)
    return list(games.values())


# This function and the next are cached, because they are called for each of up to 50,000 rows,
# with the same few arguments.
_highest_total = cache(highest_possible_total)


@cache
def _in_any_language(key: str) -> frozenset[str]:
    """Return how the scanner words something in each language, in lower case."""
    return frozenset(Words(language)(key).lower() for language in LANGUAGES)


def _find_columns(section: Section) -> dict[str, int]:
    """Return the columns by names such as "total" and "A1". Raises `KqError` if one is missing."""
    headings = [heading.lower() for heading in section.header.cells]
    columns = {cell: headings.index(cell.lower()) for cell in CELL_NAMES}
    for name in (*_REQUIRED_COLUMNS, "status"):
        key = f"column.{name}"
        matches = [n for n, heading in enumerate(headings) if heading in _in_any_language(key)]
        if matches:
            columns[name] = matches[0]
        elif name in _REQUIRED_COLUMNS:
            missing = " / ".join(Words(language)(key) for language in LANGUAGES)
            raise KqError("list.missing-column", row=section.header.label, column=missing)
    return columns


def _id(section: Section, row: Row, column: int) -> str:
    match = re.fullmatch(r"#?([0-9a-z-]{1,64})", row.cell(column).lower())
    if not match:
        raise section.refusal("list.bad-cell", row, column)
    return match[1]


def _sheet(section: Section, row: Row, columns: dict[str, int]) -> ListedSheet:
    digits = []
    for cell in CELL_NAMES:
        text = row.cell(columns[cell])
        digit = whole_number(text)
        if text and digit not in range(10):
            raise section.refusal("list.bad-cell", row, columns[cell])
        digits.append(digit)
    uncertain = row.cell(columns["open"]).upper().split()
    if not set(uncertain) <= set(CELL_NAMES):
        raise section.refusal("list.bad-cell", row, columns["open"])
    # Here a 0 is a real total, as the scanner writes no row for a player who was away.
    is_zero = whole_number(row.cell(columns["total"])) == 0
    return ListedSheet(
        player=row.cell(columns["player"]) or None,
        total=0 if is_zero else total_in(section, row, columns["total"]),
        id=_id(section, row, columns["id"]),
        digits=digits if any(digit is not None for digit in digits) else None,
        uncertain=uncertain,
    )


def _game(section: Section, row: Row, columns: dict[str, int]) -> ListedGame:
    """Return the game that a row belongs to, as yet without its sheets."""
    rules = _parse_rules(row.cell(columns["rules"]))
    if rules is None:
        raise section.refusal("list.bad-cell", row, columns["rules"])
    decided = row.cell(columns["decided"]).lower()
    if decided not in _in_any_language("yes") | _in_any_language("no"):
        raise section.refusal("list.bad-cell", row, columns["decided"])
    played = section.played(row, None)
    if played is None:
        raise section.refusal("list.no-date", row, section.date_column)
    return ListedGame(
        played=played,
        row=row.number,
        sheets=[],
        worksheet=row.worksheet,
        id=_id(section, row, columns["game-id"]),
        decided=decided in _in_any_language("yes"),
        rules=rules,
    )


def _parse_rules(text: str) -> Rules | None:
    """Read house rules as the reports word them, in either language. No text means the default."""
    if not text:
        return Rules()
    for words in map(Words, LANGUAGES):
        with suppress(ValueError):
            rules = Rules()
            for phrase in text.removeprefix(words("rule.in-force", rules="")).split("; "):
                rules = _with_rule(rules, phrase, words)
            return rules
    return None


def _with_rule(rules: Rules, phrase: str, words: Words) -> Rules:
    """Add the rule that `phrase` describes. Raises `ValueError` if it describes none."""
    for diagonals in ("main", "anti", "none"):
        if phrase == words(f"rule.diagonals.{diagonals}"):
            return replace(rules, diagonals=diagonals)
    if phrase == words("rule.pair_with_four"):
        return replace(rules, pair_with_four=False)
    if phrase == words("rule.pair_with_straight"):
        return replace(rules, pair_with_straight=True)
    name, _, points = phrase.partition(" = ")
    for field in fields(Points):
        if name == words(f"combination.{field.name}", count=1):
            return replace(rules, points=replace(rules.points, **{field.name: int(points)}))
    raise ValueError(phrase)
