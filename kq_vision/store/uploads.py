"""The page's token, and the photos of the game that is on it."""

import secrets
from pathlib import Path

from kq_vision.errors import GoneError
from kq_vision.store.database import Change, Database, Warn, write

FILE_NAME = "table.sqlite3"
MIGRATIONS = [
    [
        "CREATE TABLE photos (photo TEXT PRIMARY KEY, data BLOB)",
        "CREATE TABLE removed (photo TEXT, x REAL, y REAL)",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)",
    ]
]


class Uploads:
    def __init__(self, home: Path, warn: Warn) -> None:
        self._database = Database(home / FILE_NAME, MIGRATIONS, warn)

    def token(self, renew: bool) -> str:
        verb = "REPLACE" if renew else "INSERT OR IGNORE"
        sql = f"{verb} INTO settings VALUES ('token', ?)"
        write([self._database.change(sql, secrets.token_urlsafe(16))])
        return str(self._database.read("SELECT value FROM settings WHERE name = 'token'")[0][0])

    def digests(self) -> list[str]:
        return [row[0] for row in self._database.read("SELECT photo FROM photos ORDER BY rowid")]

    def load(self, digest: str) -> bytes:
        for (data,) in self._database.read("SELECT data FROM photos WHERE photo = ?", digest):
            return bytes(data)
        raise GoneError("error.gone")

    def removed(self, digest: str) -> list[tuple[float, float]]:
        return self._database.read("SELECT x, y FROM removed WHERE photo = ?", digest)

    def erase(self, digest: str) -> list[Change]:
        tables = "photos", "removed"
        return [self._database.change(f"DELETE FROM {t} WHERE photo = ?", digest) for t in tables]

    def put(self, digest: str, data: bytes) -> list[Change]:
        put = self._database.change("INSERT INTO photos VALUES (?, ?)", digest, data)
        return [*self.erase(digest), put]

    def remove_at(self, digest: str, x: float, y: float) -> Change:
        return self._database.change("INSERT INTO removed VALUES (?, ?, ?)", digest, x, y)
