"""What the scorebook remembers for the page: its token, and the game that is being played."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from kq_vision.book import undo_log
from kq_vision.book.database import ANY, Database
from kq_vision.book.salvage import opened_leniently, try_setting
from kq_vision.book.schema import CURRENT_GAME, GAME_KEY, TOKEN
from kq_vision.book.scorebook import Scorebook
from kq_vision.games.unscored_game import SAME_EVENING
from kq_vision.photos.times import game_day

TOKEN_BYTES = 16  # Too many to guess, and few enough for a QR code that phones read easily.


def token(book: Scorebook, renew: bool = False) -> str:
    """Load the secret that lets a phone in. The first call makes it, and so does `renew`."""
    with book.read() as db:
        stored = db.setting(TOKEN)
    if stored and not renew:
        return stored
    with book.write() as db:
        db.put("settings", id=TOKEN, value=secrets.token_urlsafe(TOKEN_BYTES))
        return db.setting(TOKEN)


def token_despite_damage(book: Scorebook) -> str:
    """Read the token from a damaged scorebook if that is possible, and else make one up."""
    stored = ""
    if book.path.exists():
        with opened_leniently(book.path) as damaged:
            stored = try_setting(damaged, TOKEN)
    return stored or secrets.token_urlsafe(TOKEN_BYTES)


def keep_token(book: Scorebook, running_token: str) -> None:
    """Store the token of the running page, if the scorebook has lost its own."""
    with book.write() as db:
        if not db.setting(TOKEN):
            db.put("settings", id=TOKEN, value=running_token)


def current_game(db: Database) -> str:
    """Return the id of the game on the page. It is empty until that game has a sheet."""
    return db.value("SELECT id FROM games WHERE id = ?", db.setting(CURRENT_GAME)) or ""


def set_current_game(db: Database, game_id: str) -> None:
    """Store which game is on the page."""
    db.put("settings", id=CURRENT_GAME, value=game_id)


def game_key(db: Database) -> str:
    """Return the text that a phone sends with a request, to say which game the person saw.

    The game's id can't serve, as a game has none before its first sheet.
    """
    return db.setting(GAME_KEY) or "first"


def renew_game_key(db: Database) -> None:
    """Mark the beginning of the next game, so that requests for the last one are refused."""
    db.put("settings", id=GAME_KEY, value=secrets.token_hex(4))


def _start_of_tonight() -> str:
    return (datetime.now() - SAME_EVENING).isoformat()


def latest_game(db: Database, game_ids: Collection[str]) -> str:
    """Pick the game that was played last. If any were entered tonight, pick among only those."""
    sql = f"""SELECT id FROM games WHERE id {ANY}
        ORDER BY entered > ? DESC, played DESC, entered DESC"""
    return db.value(sql, game_ids, _start_of_tonight()) or ""


def begun_on_page(db: Database, game_ids: Collection[str]) -> set[str]:
    """Pick the games that were begun on the page."""
    return set(db.column(f"SELECT id FROM games WHERE id {ANY} AND on_page", game_ids))


def last_game_tonight(db: Database) -> str:
    """Return the id of the last game that was begun on the page tonight, or an empty text."""
    sql = "SELECT id FROM games WHERE on_page AND entered > ? ORDER BY entered DESC"
    return db.value(sql, _start_of_tonight()) or ""


def version(book: Scorebook) -> object:
    """Return a key for a cache. It changes with each write to the scorebook, and each new day."""
    written = None
    with book.read() as db, suppress(OSError):
        written = book.path.stat().st_mtime_ns, undo_log.revision(db)
    return written, game_day(datetime.now())
