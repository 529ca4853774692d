"""The games in a CSV that the scanner wrote, with their ids, digits and rules."""

import re

from kq_rules.sheet import CELL_NAMES
from kq_vision.errors import KqError
from kq_vision.old_lists import cells
from kq_vision.old_lists.columns import Section
from kq_vision.old_lists.headings import own_words
from kq_vision.old_lists.listed import ListedGame, ListedSheet
from kq_vision.old_lists.rows import (
    PassedOver,
    is_labelled_sum,
    played_on,
    refusal,
    total_in,
)
from kq_vision.old_lists.tables import Row
from kq_vision.words import LANGUAGES, Words


def _own_id(section: Section, row: Row, column: int) -> str:
    if not (found := re.fullmatch(r"#?([0-9a-z-]{1,64})", row.cell(column).lower())):
        raise refusal("list.bad-cell", section, row, column)
    return found[1]


def _own_sheet(section: Section, row: Row, own: dict[str, int]) -> ListedSheet:
    digits = []
    for column in section.digit_columns:
        digit = cells.parse_total(row.cell(column))
        if row.cell(column) and digit not in range(10):
            raise refusal("list.bad-cell", section, row, column)
        digits.append(digit)
    uncertain = row.cell(own["open"]).upper().split()
    if not set(uncertain) <= set(CELL_NAMES):
        raise refusal("list.bad-cell", section, row, own["open"])
    return ListedSheet(
        player=row.cell(own["player"]) or None,
        total=total_in(section, row, own["total"]),
        id=_own_id(section, row, own["id"]),
        digits=digits if any(digit is not None for digit in digits) else None,
        uncertain=uncertain,
    )


def _own_game(section: Section, row: Row, own: dict[str, int]) -> ListedGame:
    """The game that a row of the scanner's own CSV belongs to, without its sheets."""
    rules, decided = cells.parse_rules(row.cell(own["rules"])), row.cell(own["decided"]).lower()
    if rules is None:
        raise refusal("list.bad-cell", section, row, own["rules"])
    if decided not in own_words("yes") | own_words("no"):
        raise refusal("list.bad-cell", section, row, own["decided"])
    return ListedGame(
        played=played_on(section, row, None),
        row=row.number,
        sheets=[],
        worksheet=row.worksheet,
        id=_own_id(section, row, own["game-id"]),
        decided=decided in own_words("yes"),
        rules=rules,
    )


def own_games(section: Section, passed: PassedOver) -> list[ListedGame]:
    """The games of a CSV that kq-book or kq-scan wrote."""
    own: dict[str, int] = {}
    for name in ("game-id", "id", "player", "total", "decided", "rules", "open"):
        column = section.own_column(f"column.{name}")
        if column is None:
            missing = " / ".join(Words(language)(f"column.{name}") for language in LANGUAGES)
            raise KqError("list.missing-column", row=section.header.label, column=missing)
        own[name] = column
    status = section.own_column("column.status")
    unranked = own_words("status.duplicate") | own_words("status.dropped")
    games: dict[str, ListedGame] = {}
    seen: set[str | None] = set()
    for row in section.rows:
        if is_labelled_sum(section, row) and not row.cell(own["id"]):
            passed.add("list.passed-sums", row.label)
            continue
        if row.cell(status).lower() in unranked or not any(map(row.cell, own.values())):
            passed.add("list.passed-rows", row.label)
            continue
        game, sheet = _own_id(section, row, own["game-id"]), _own_sheet(section, row, own)
        if sheet.id in seen:
            passed.add("list.passed-repeats", row.label)
            continue
        seen.add(sheet.id)
        if game not in games:
            games[game] = _own_game(section, row, own)
        games[game].sheets.append(sheet)
    return list(games.values())
