"""A game as the page shows it, already in words."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, datetime

from kq_rules import Rules, SheetScore
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES, COLUMNS, ROWS, counted_diagonals
from kq_rules.standings import name_key
from kq_vision.book import page, steps
from kq_vision.book.database import Database
from kq_vision.book.players import recent_players
from kq_vision.book.queries import game_ids
from kq_vision.book.uploads import held_photos
from kq_vision.book.verdicts import load_games
from kq_vision.errors import GoneError
from kq_vision.games.scoring.doubts import WAITING
from kq_vision.games.unscored_game import SAME_EVENING
from kq_vision.photos.times import game_day
from kq_vision.report import notes, phrases
from kq_vision.report.files import file_stem
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.scan_json import Json
from kq_vision.review.questions import open_cells
from kq_vision.sheets import Game, ScanResult, Sheet, digits_by_cell, numbered, standings_of
from kq_vision.web.questions import moves, questions
from kq_vision.words import Words

MAX_OFFERED = 8  # players' names as buttons; more are quicker typed than found
NO_GAME = Game(
    id="", played=None, rules=Rules(), sheets=[], cross_checked=False, disagreements=[], doubts=[]
)


def with_labels(game: Game, words: Words, key: str = "web.unnamed") -> Game:
    """Call a sheet that nobody has named by its number, in the reader's language."""
    numbers = {s.id: n for n, s in enumerate((s for s in game.sheets if not s.duplicate_of), 1)}
    sheets = [
        replace(s, player=words(key, number=numbers[s.duplicate_of or s.id])) if s.unnamed else s
        for s in game.sheets
    ]
    return replace(game, sheets=sheets)


def for_sentences(evening: ScanResult, words: Words) -> ScanResult:
    """Label nameless sheets so that they fit into "the sheet of …"."""
    games = [with_labels(game, words, "web.unnamed-player") for game in evening.games]
    return ScanResult([sheet for game in games for sheet in game.sheets], games, [], [])


def _with_absent(db: Database, game: Game) -> Game:
    """Let a game that waits say for whom: those who played the evening's one before."""
    if WAITING not in game.doubts or not game.played:
        return game
    sql = """SELECT id FROM games WHERE played BETWEEN ? AND ? AND id != ?
        ORDER BY played DESC, entered DESC LIMIT 1"""
    times = (game.played - SAME_EVENING).isoformat(), game.played.isoformat()
    before = load_games(db, db.column(sql, *times, game.id), digits=False)
    players = [sheet.player for each in before for sheet in each.counted if not sheet.unnamed]
    absent = tuple(player for player in players if not game.sheets_of(player))
    if len(absent) <= sum(sheet.unnamed for sheet in game.counted):  # those may well be theirs
        return game
    return replace(
        game, doubts=[replace(d, names=absent) if d == WAITING else d for d in game.doubts]
    )


def evening_of(db: Database, key: str, words: Words) -> tuple[Game, ScanResult]:
    """Load a kept game, and all games of its day. Only its own sheets have their digits."""
    for game in load_games(db, [key]):
        day = load_games(db, game_ids(db, game.day, game.day), digits=False)
        games = [_with_absent(db, game) if each.id == key else each for each in day]
        games = numbered([with_labels(each, words) for each in games])
        evening = ScanResult([sheet for each in games for sheet in each.sheets], games, [], [])
        return next(each for each in games if each.id == key), evening
    raise GoneError("web.not-kept")


def current_evening(db: Database, words: Words) -> tuple[Game, ScanResult]:
    """Load the game on the page and its day's. Between two games, that is tonight's last one's."""
    if key := page.current_game(db):
        return evening_of(db, key, words)
    sql = "SELECT id FROM games WHERE on_page AND entered > ? ORDER BY entered DESC"
    if key := db.value(sql, (datetime.now() - SAME_EVENING).isoformat()):
        evening = evening_of(db, key, words)[1]
        return replace(NO_GAME, number=len(evening.games) + 1), evening
    return replace(NO_GAME, number=1), ScanResult([], [], [], [])


def _bars(score: SheetScore | None, rules: Rules, words: Words) -> Json:
    lines = {f"row-{n}": (words("line.row", name=n + 1), cells) for n, cells in enumerate(ROWS)}
    for number, cells in enumerate(COLUMNS):
        lines[f"column-{number}"] = words("line.column", name=COLUMN_NAMES[number]), cells
    for name, cells in counted_diagonals(rules).items():
        lines[name] = words(f"line.{name}"), cells
    scores = score.lines if score else [None] * len(lines)
    return {
        key: {
            "label": label,
            "cells": [CELL_NAMES[cell] for cell in cells],
            "points": line.points if line else None,
            "combination": phrases.combination(line, words) if line else "",
        }
        for (key, (label, cells)), line in zip(lines.items(), scores, strict=True)
    }


def _offered(sheet: Sheet, game: Game, players: Sequence[str]) -> list[str]:
    """Order the names to offer: the recognised player first, and last those who have a sheet."""
    taken = {name_key(each.player) for each in game.counted if each.id != sheet.id}
    names = [*sheet.suggested, *sorted(players, key=lambda name: name_key(name) in taken)]
    if not sheet.unnamed:
        names.insert(0, sheet.player)
    return list({name_key(name): name for name in names}.values())[:MAX_OFFERED]


def _result(sheet: Sheet, game: Game) -> Json:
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
        "unreadable": sheet.unreadable,
        "corners": sheet.corners,
        "bars": _bars(sheet.score, game.rules, words),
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


def summary(game: Game, words: Words) -> Json:
    """Give a game without its digits, for a list."""
    return {
        "id": game.id,
        "decided": game.decided,
        "number": game.number,
        "day": game.day and game.day.isoformat(),
        "sheets": [_result(sheet, game) for sheet in notes.in_order(game) if not sheet.dropped],
    }


def _game(db: Database, game: Game, evening: ScanResult, words: Words) -> Json:
    """Give a game with all its photos, and the evening's other games."""
    players, held = recent_players(db), held_photos(db)
    spoken = for_sentences(evening, words)
    own = next((each for each in spoken.games if each.id == game.id), game)
    sheets: list[Json] = [
        _sheet(sheet, game, players, words)
        | {
            "notes": notes.sheet_notes(same, words),
            "moves": moves(sheet, game, evening, words),
            "has_photo": sheet.id in held,
        }
        for sheet, same in zip(game.sheets, own.sheets, strict=True)
    ]
    earlier = [each for each in evening.games if each.id != game.id and each.counted]
    counting = [each for each in evening.games if each.id != game.id or game.decided]
    day = next((each.day for each in evening.games), None)
    remarks = [*notes.game_notes(own, words), phrases.house_rules(game.rules, words)]
    return summary(game, words) | {
        "sheets": sorted(sheets, key=lambda sheet: sheet["rank"] or len(sheets) + 1),
        "winner": notes.winner(game, words),
        "accepted": game.accepted,
        "notes": list(filter(None, remarks)),
        "doubts": questions(own, spoken, words),
        "questions": list(map(asdict, game.questions)),
        "earlier": [summary(each, words) for each in earlier],
        "standings": list(map(asdict, standings_of(counting))),
        "evening": {
            "day": day and day.isoformat(),
            "title": phrases.day(day, words),
            "is_tonight": day in (None, game_day(datetime.now())),
            "winner": evening_winner(evening.games, words),
        },
    }


def kept_view(db: Database, key: str, words: Words) -> Json:
    """Give any kept game, in the same shape as the game on the page."""
    return _game(db, *evening_of(db, key, words), words)


def game_view(db: Database, words: Words) -> Json:
    """Give the game on the page, and the last change to the scorebook."""
    last = steps.last_step(db)
    return _game(db, *current_evening(db, words), words) | {
        "game": page.game_key(db),
        "last_step": last and {"id": str(last.id), "text": last.describe(words)},
        "revision": page.revision(db),
    }


def file_name(game: Game, words: Words, player: str = "") -> str:
    title = words("game", number=game.number).lower()
    return file_stem("kreuz-und-quer", game.day or date.today(), title, player)
