"""Describe a game as JSON for the page. Texts are already in the reader's language."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, datetime

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES, COLUMNS, ROWS, counted_diagonals
from kq_rules.standings import name_key
from kq_vision.actions.review.questions import open_cells
from kq_vision.actions.waiting import expected_players
from kq_vision.book import page_state, undo_log
from kq_vision.book.database import Database
from kq_vision.book.players import recent_players
from kq_vision.book.queries import game_ids, load_game
from kq_vision.book.uploads import held_photos
from kq_vision.book.verdicts import load_games
from kq_vision.games.scoring.doubts import WAITING
from kq_vision.photos.times import game_day
from kq_vision.report import notes, phrases
from kq_vision.report.files import file_stem
from kq_vision.report.overall_winner import verdict_sentences
from kq_vision.report.scan_json import Json
from kq_vision.sheets import (
    AnyGame,
    Game,
    GameSummary,
    ScanResult,
    Sheet,
    SheetSummary,
    digits_by_cell,
    numbered,
    standings_of,
)
from kq_vision.web.after_game import with_reasons
from kq_vision.web.questions import moves, questions
from kq_vision.words import Words

# The most names that get a button. With more, typing one is quicker than finding it.
MAX_OFFERED = 8
NO_GAME = Game(  # What the page shows until the next game's first sheet comes in.
    id="", played=None, rules=Rules(), sheets=[], cross_checked=False, disagreements=[], doubts=[]
)


def with_labels(game: AnyGame, words: Words, key: str = "web.unnamed") -> AnyGame:
    """Call a sheet that nobody has named by its number, in the reader's language."""
    numbers = {s.id: n for n, s in enumerate((s for s in game.sheets if not s.duplicate_of), 1)}
    sheets = [
        replace(s, player=words(key, number=numbers[s.duplicate_of or s.id])) if s.unnamed else s
        for s in game.sheets
    ]
    return replace(game, sheets=sheets)


def for_sentences(evening: ScanResult, words: Words) -> ScanResult:
    """Give each nameless sheet a label that can stand for its player in a sentence."""
    games = [with_labels(game, words, "web.unnamed-player") for game in evening.games]
    return ScanResult([sheet for game in games for sheet in game.sheets], games, [], [])


def _with_absent_players(db: Database, game: Game) -> Game:
    """Add to the doubt "waiting" the names of the players whose sheets are missing."""
    if WAITING not in game.doubts or not game.played:
        return game
    expected = expected_players(db, game.id, game.played)
    absent = tuple(player for player in expected if player and not game.sheets_of(player))
    # The nameless sheets may be those of the absent players.
    if len(absent) <= sum(sheet.unnamed for sheet in game.counted):
        return game
    doubts = [replace(doubt, names=absent) if doubt == WAITING else doubt for doubt in game.doubts]
    return replace(game, doubts=doubts)


def _games_of_day(db: Database, day: date | None, words: Words) -> ScanResult:
    games = [_with_absent_players(db, game) for game in load_games(db, game_ids(db, day, day))]
    games = numbered([with_labels(game, words) for game in games])
    return ScanResult([sheet for game in games for sheet in game.sheets], games, [], [])


def evening_of(db: Database, game_id: str, words: Words) -> tuple[Game, ScanResult]:
    """Load a game, and all games of its day. An empty id means the game that is yet to begin."""
    if game_id:
        evening = _games_of_day(db, load_game(db, game_id).day, words)
        return next(game for game in evening.games if game.id == game_id), evening
    evening = ScanResult([], [], [], [])
    if last_id := page_state.last_game_tonight(db):
        evening = _games_of_day(db, load_game(db, last_id).day, words)
    return replace(NO_GAME, number=len(evening.games) + 1), evening


def _bars(sheet: Sheet, rules: Rules, words: Words) -> Json:
    """Describe each result bar, keyed by the id of its element on the page."""
    lines = []  # Each line's key, its name in `Sheet.miscounted`, its label, and its cells.
    for index, cells in enumerate(ROWS):
        lines.append((f"row-{index}", str(index + 1), words("line.row", name=index + 1), cells))
    for index, (letter, cells) in enumerate(zip(COLUMN_NAMES, COLUMNS, strict=True)):
        lines.append((f"column-{index}", letter, words("line.column", name=letter), cells))
    for name, cells in counted_diagonals(rules).items():
        lines.append((name, name, words(f"line.{name}"), cells))
    scores = sheet.score.lines if sheet.score else [None] * len(lines)
    written = {miscount["line"]: miscount["written"] for miscount in sheet.miscounted}
    bars: Json = {}
    for (key, name, label, cells), score in zip(lines, scores, strict=True):
        bars[key] = {
            "label": label,
            "cells": [CELL_NAMES[cell] for cell in cells],
            "points": score.points if score else None,
            "combination": phrases.combination(score, words) if score else "",
        }
        if score and name in written:
            bars[key]["written"] = written[name]
    return bars


def _offered(sheet: Sheet, game: Game, players: Sequence[str]) -> list[str]:
    """Order the names to offer. The likely player is first, and those with a sheet are last."""
    taken = {name_key(other.player) for other in game.counted if other.id != sheet.id}
    names = [*sheet.suggested, *sorted(players, key=lambda name: name_key(name) in taken)]
    if not sheet.unnamed:
        names.insert(0, sheet.player)
    return list({name_key(name): name for name in names}.values())[:MAX_OFFERED]


def _result(sheet: SheetSummary, game: GameSummary) -> Json:
    return {
        "player": sheet.player,
        "total": sheet.total,
        "won": sheet.id in game.winners,
        "unsure": sheet.unsure,
    }


def _sheet(sheet: Sheet, game: Game, players: Sequence[str], words: Words) -> Json:
    return _result(sheet, game) | {
        "id": sheet.id,
        "name": sheet.player if sheet.named_by == "person" else "",
        "rank": game.rank_of(sheet),
        "range": sheet.total_range,
        "digits": digits_by_cell(sheet),
        "uncertain": sheet.uncertain,
        "open_cells": open_cells(sheet, game),
        "digit_check": next((c.cells for c in game.digit_checks if c.sheet == sheet.id), []),
        "unreadable": sheet.unreadable,
        "corners": sheet.corners,
        "bars": with_reasons(_bars(sheet, game.rules, words), sheet, game.rules),
        "named_by": sheet.named_by,
        "unnamed": sheet.unnamed,
        "offered": _offered(sheet, game, players),
        "answered": sheet.answered,
        "twelves": sheet.twelves,
        "place_in_doubt": "place-in-doubt" in sheet.remarks,
        "least_sure": sorted(phrases.less_sure_cells(sheet)),
        "duplicate_of": sheet.duplicate_of,
        "dropped": sheet.dropped,
    }


def summary(game: GameSummary, words: Words) -> Json:
    """Give a game without its digits, for a list."""
    return {
        "id": game.id,
        "decided": game.decided,
        "number": game.number,
        "day": game.day and game.day.isoformat(),
        "sheets": [_result(sheet, game) for sheet in notes.in_order(game) if not sheet.dropped],
    }


def _sheets(db: Database, game: Game, evening: ScanResult, words: Words) -> list[Json]:
    """Describe each photo of each sheet, in the order of their ranks."""
    players = recent_players(db)
    held = held_photos(db)
    in_sentences = with_labels(game, words, "web.unnamed-player").sheets
    sheets = []
    for sheet, in_sentence in zip(game.sheets, in_sentences, strict=True):
        described = _sheet(sheet, game, players, words)
        described["notes"] = notes.sheet_notes(in_sentence, words)
        if cells := ", ".join(described["least_sure"]):
            described["notes"].append(words("page.less-sure", cells=cells))
        described["moves"] = moves(sheet, game, evening, words)
        described["has_photo"] = sheet.id in held
        sheets.append(described)
    return sorted(sheets, key=lambda sheet: sheet["rank"] or len(sheets) + 1)


def _evening(games: Sequence[Game], words: Words) -> Json:
    """Describe an evening. Its table counts only the decided games, and `note` names the others."""
    day = games[0].day if games else None
    open_numbers = [str(game.number) for game in games if game.counted and not game.decided]
    winner, *notes_below = verdict_sentences(games, words) or [""]
    if open_numbers:  # The evening goes on, so it is too early for a headline.
        winner = ""
        numbers = words.join(open_numbers)
        notes_below = [words("page.evening-open", count=len(open_numbers), numbers=numbers)]
    return {
        "day": day and day.isoformat(),
        "title": phrases.day(day, words),
        "is_tonight": day in (None, game_day(datetime.now())),
        "winner": winner,
        "note": " ".join(notes_below),
    }


def game_view(db: Database, game_id: str, words: Words) -> Json:
    """Describe a game with all its photos, its evening, and the scorebook's last change."""
    game, evening = evening_of(db, game_id, words)
    in_sentences = with_labels(game, words, "web.unnamed-player")
    others = [other for other in evening.games if other.id != game.id]
    remarks = [*notes.game_notes(in_sentences, words), phrases.house_rules(game.rules, words)]
    last_step = undo_log.last_step(db)
    return summary(game, words) | {
        "sheets": _sheets(db, game, evening, words),
        "winner": notes.winner(game, words),
        "accepted": game.accepted,
        "notes": [remark for remark in remarks if remark],
        "doubts": questions(in_sentences, for_sentences(evening, words), words),
        "questions": list(map(asdict, game.questions)),
        "earlier": [summary(other, words) for other in others if other.counted],
        "standings": list(map(asdict, standings_of(g for g in evening.games if g.decided))),
        "evening": _evening(evening.games, words),
        "game": page_state.game_key(db),
        "last_step": last_step and {"id": str(last_step.id), "text": last_step.describe(words)},
        "revision": undo_log.revision(db),
    }


def file_name(game: Game, words: Words, player: str = "") -> str:
    """Make the name, without an ending, under which a game or one of its sheets is saved."""
    title = words("game", number=game.number).lower()
    return file_stem("kreuz-und-quer", game.day or date.today(), title, player)
