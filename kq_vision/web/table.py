"""The game on the table. Its photos are stored, and read again when the server starts."""

import secrets
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from kq_rules import Rules
from kq_vision.app import scoring
from kq_vision.digits import network
from kq_vision.errors import KqError, ScanError
from kq_vision.games.entry import Entry
from kq_vision.games.scoring import Game
from kq_vision.imaging.photo import Photo
from kq_vision.store.answers import Corrections, lies_at
from kq_vision.store.database import Database, Warn

FILE_NAME = "table.sqlite3"
MAX_SHEETS = 20  # ten players, each photographed twice
MIGRATIONS = [
    [
        "CREATE TABLE photos (photo TEXT PRIMARY KEY, data BLOB)",
        "CREATE TABLE removed (photo TEXT, x REAL, y REAL)",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)",
    ]
]


class RefusedError(KqError):
    def __init__(self, status: int, key: str, **values: object) -> None:
        super().__init__(key, **values)
        self.status = status


class Table:
    """Changes take turns. `game` is replaced whole, so it can be read at any time."""

    def __init__(self, home: Path, rules: Rules, warn: Warn) -> None:
        self.rules = rules
        self._database = Database(home / FILE_NAME, MIGRATIONS, warn)
        self._answers = Corrections(home, warn)
        self._entries: dict[str, Entry] = {}
        self._lock = threading.Lock()
        for (digest,) in self._database.read("SELECT photo FROM photos ORDER BY rowid"):
            removed = self._database.read("SELECT x, y FROM removed WHERE photo = ?", digest)
            try:
                entries = self._read(self.photo(digest), None)
            except ScanError as error:
                warn(KqError("serve.photo-lost", reason=error.code))
                continue
            self._entries |= {
                e.id: e for e in entries if not any(lies_at(e, *at) for at in removed)
            }
        self._score()

    def token(self, renew: bool) -> str:
        verb = "REPLACE" if renew else "INSERT OR IGNORE"
        rows = self._database.write(
            (f"{verb} INTO settings VALUES ('token', ?)", [secrets.token_urlsafe(16)]),
            ("SELECT value FROM settings WHERE name = 'token'", []),
        )
        return str(rows[0][0])

    def photo(self, digest: str) -> Photo:
        for (data,) in self._database.read("SELECT data FROM photos WHERE photo = ?", digest):
            return Photo(data)
        raise RefusedError(404, "web.gone")

    def _read(self, photo: Photo, corners: Sequence[float] | None) -> list[Entry]:
        found = scoring.read_entries(
            photo, network.read, corners or self._answers.corners(photo.digest)
        )
        return [self._answers.recall(entry) for entry in found]

    def _score(self) -> None:
        games = scoring.score_entries(list(self._entries.values()), self.rules, game=True)
        self.game = games[0] if games else Game([], [], False, [])

    def _entry(self, sheet: str) -> Entry:
        if sheet not in self._entries:
            raise RefusedError(404, "web.gone")
        return self._entries[sheet]

    def add(self, data: bytes, name: str, corners: Sequence[float] | None) -> list[str]:
        """The ids of the photo's sheets. The same photo again replaces them, and adds nothing."""
        photo = Photo(data)
        entries = self._read(photo, corners)
        with self._lock:
            others = {key: e for key, e in self._entries.items() if e.digest != photo.digest}
            if len(others) + len(entries) > MAX_SHEETS:
                raise RefusedError(409, "web.full", limit=MAX_SHEETS)
            self._database.write(
                ("REPLACE INTO photos VALUES (?, ?)", (photo.digest, data)),
                ("DELETE FROM removed WHERE photo = ?", (photo.digest,)),
            )
            if corners:
                self._answers.set_corners(photo.digest, corners)
            if name and len(entries) == 1:
                entries = [self._answers.set_name(entries[0], name)]
            self._entries = others | {entry.id: entry for entry in entries}
            self._score()
        return [entry.id for entry in entries]

    def change(self, sheet: str, name: str | None, cells: Mapping[int, int]) -> None:
        with self._lock:
            entry = self._entry(sheet)
            if name is not None:
                entry = self._answers.set_name(entry, name)
            for cell, value in cells.items():
                entry = self._answers.set_cell(entry, cell, value)
            self._entries[sheet] = entry
            self._score()

    def remove(self, sheet: str) -> None:
        with self._lock:
            entry = self._entry(sheet)
            if sum(other.digest == entry.digest for other in self._entries.values()) > 1:
                place = entry.digest, *entry.centre.tolist()
                self._database.write(("INSERT INTO removed VALUES (?, ?, ?)", place))
            else:
                tables = "photos", "removed"
                self._database.write(
                    *((f"DELETE FROM {t} WHERE photo = ?", [entry.digest]) for t in tables)
                )
            del self._entries[sheet]
            self._score()

    def clear(self) -> None:
        with self._lock:
            self._database.write(("DELETE FROM photos", []), ("DELETE FROM removed", []))
            self._entries = {}
            self._score()
