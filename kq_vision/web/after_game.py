"""What the page shows after a game: why a sheet scored, and a player's record."""

from dataclasses import asdict

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.book.queries import BookView
from kq_vision.report import phrases, player_record, why
from kq_vision.report.scan_json import Json
from kq_vision.sheets import Sheet
from kq_vision.words import Words


def with_reasons(bars: Json, sheet: Sheet, rules: Rules) -> Json:
    """Add to each of a sheet's bars the key "why": its scoring cells, and how its points add up.

    The value is None for a line that can't be explained, because one of its digits is unknown.
    """
    reasons = {}
    for line in why.explained_lines(sheet, rules).values():
        cell_names = tuple(CELL_NAMES[cell] for cell in line.cells)
        marks = {CELL_NAMES[cell]: mark for cell, mark in why.marks(line).items()}
        reasons[cell_names] = {"marks": marks, "sum": why.as_sum(line)}
    return {key: bar | {"why": reasons.get(tuple(bar["cells"]))} for key, bar in bars.items()}


def _form_entry(result: player_record.Result, words: Words) -> Json:
    place = words("place", rank=result.rank, players=len(result.game.ranking))
    points = f"{phrases.points(result.sheet)} {words('points')}"
    return {
        "game": result.game.id,
        "rank": result.rank,
        "total": result.sheet.total,
        "unsure": result.sheet.unsure,
        "label": f"{phrases.game_title(result.game, words)}: {place}, {points}",
    }


def record_of_player(view: BookView, words: Words) -> Json:
    """Describe the recent form and the rivalries of the view's player, if it has one."""
    player = view.filter.player
    if not player:
        return {"form": [], "rivalries": []}
    form = player_record.recent_form(view.games, player)
    return {
        "form": [_form_entry(result, words) for result in form],
        "rivalries": list(map(asdict, player_record.rivalries(view.games, player))),
    }
