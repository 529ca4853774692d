"""The page's token, the photos of the game that is on it, and how far the evening has come."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kq_vision.errors import GoneError
from kq_vision.store.database import Change, Database, StoreError, Warn, write

FILE_NAME, LOCK_NAME = "table.sqlite3", "server.lock"
LOCK_SECONDS = 1  # for a server that is just ending
MIGRATIONS = [
    [
        "CREATE TABLE photos (photo TEXT PRIMARY KEY, data BLOB)",
        "CREATE TABLE removed (photo TEXT, x REAL, y REAL)",  # counts only without an "evening"
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)",  # "token" and "evening"
    ]
]

Arrivals = dict[str, tuple[int, float]]  # by sighting: its sheet's number, and when it was sent


@dataclass(frozen=True)
class Record:
    """The evening, as JSON in the setting of that name."""

    key: str = field(default_factory=lambda: secrets.token_hex(4))  # of the game on the page
    on_hand: list[str] = field(default_factory=list)  # its sightings
    arrivals: Arrivals = field(default_factory=dict)  # with removed ones: no number comes twice
    ended: list[Arrivals] = field(default_factory=list)  # the games before it


def _parse(text: str) -> Record:
    values = json.loads(text)
    arrivals, *ended = (
        {key: (int(number), float(at)) for key, (number, at) in each.items()}
        for each in (values["arrivals"], *values["ended"])
    )
    on_hand = list(map(str, values["on_hand"]))
    return Record(str(values["key"]), on_hand, arrivals, list(filter(None, ended)))


@contextmanager
def only_server(home: Path) -> Iterator[None]:
    """Two would drift apart. SQLite's lock works on every system, and ends with the process."""
    with ExitStack() as stack:
        try:
            home.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(closing(sqlite3.connect(home / LOCK_NAME, LOCK_SECONDS)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                raise StoreError("web.second-server", path=home) from error
            raise StoreError("store.unusable", path=home / LOCK_NAME, reason=error) from error
        yield


class Uploads:
    """Files go by the digests of their content."""

    def __init__(self, home: Path, warn: Warn) -> None:
        self._database, self._warn = Database(home / FILE_NAME, MIGRATIONS, warn), warn

    def _setting(self, name: str) -> str:
        rows = self._database.read("SELECT value FROM settings WHERE name = ?", name)
        return next((value for (value,) in rows if isinstance(value, str)), "")

    def _set(self, name: str, value: str) -> Change:
        return self._database.change("REPLACE INTO settings VALUES (?, ?)", name, value)

    def token(self, renew: bool) -> str:
        if renew or not self._setting("token"):
            write([self._set("token", secrets.token_urlsafe(16))])
        return self._setting("token")

    def record(self) -> Record | None:
        try:
            return _parse(text) if (text := self._setting("evening")) else None
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            self._warn(StoreError("store.bad-value", path=self._database.path))
            return None

    def put_record(self, record: Record) -> list[Change]:
        forget = self._database.change("DELETE FROM removed")
        return [self._set("evening", json.dumps(asdict(record))), forget]

    def removed(self, digest: str) -> list[tuple[float, float]]:
        """The centres of the fields that an earlier release took out of the game."""
        sql = "SELECT x, y FROM removed WHERE photo = ? AND typeof(x) || typeof(y) = 'realreal'"
        return self._database.read(sql, digest)

    def digests(self) -> list[str]:
        return [row[0] for row in self._database.read("SELECT photo FROM photos ORDER BY rowid")]

    def load(self, digest: str) -> bytes:
        for (data,) in self._database.read("SELECT data FROM photos WHERE photo IS ?", digest):
            return data if isinstance(data, bytes) else b""
        raise GoneError("error.gone")

    def put(self, digest: str, data: bytes) -> Change:
        return self._database.change("REPLACE INTO photos VALUES (?, ?)", digest, data)

    def erase(self, digest: str) -> Change:
        return self._database.change("DELETE FROM photos WHERE photo IS ?", digest)
