"""Open a back-up, and copy games from it into the scorebook."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kq_vision.book.database import ANY, BAD_ROW_ERRORS, Database
from kq_vision.book.players import player_id
from kq_vision.book.schema import REVISION, VERSION
from kq_vision.book.scorebook import error_code
from kq_vision.book.sheet_rows import games_holding
from kq_vision.errors import KqError, UsageError
from kq_vision.home import RULES_FILE

OLDEST_VERSION = 2  # Of a back-up. Version 3 differs only in the undo log, which isn't restored.


def _refuse_bad_row() -> None:
    raise ValueError("a row makes no sense")


@contextmanager
def open_backup(path: Path) -> Iterator[Database]:
    """Open a back-up for reading. Any damage that shows inside the block raises a `KqError`."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            backup = Database(connection, _refuse_bad_row)
            if not OLDEST_VERSION <= backup.value("PRAGMA user_version") <= VERSION:
                raise UsageError("import.other-version", path=path.name)
            if backup.value("PRAGMA quick_check(1)") != "ok":
                _refuse_bad_row()
            yield backup
    except (sqlite3.DatabaseError, *BAD_ROW_ERRORS) as error:
        if error_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise  # The disk is to blame, and not the back-up.
        raise KqError("import.damaged", path=path.name) from error


def games_sharing_a_sheet(backup: Database, db: Database) -> set[str]:
    """Find the back-up's games of which the scorebook has a sheet or a photo."""
    return games_holding(backup, db.column("SELECT id FROM sightings UNION SELECT id FROM sheets"))


class _Copier:
    """Copies rows from a back-up into the scorebook, whose players have other ids."""

    def __init__(self, backup: Database, db: Database) -> None:
        self._backup = backup
        self._db = db
        self._names = dict(backup.rows("SELECT id, name FROM players"))

    def _player(self, id_in_backup: int) -> int:
        return player_id(self._db, self._names[id_in_backup])

    def copy(self, table: str, column: str, values: Collection[str]) -> list[str]:
        """Copy the rows that have one of the values in that column, and return their ids."""
        columns = self._db.column("SELECT name FROM pragma_table_info(?)", table)
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {column} {ANY} ORDER BY rowid"
        ids = []
        for stored in self._backup.run(sql, values):
            row = dict(zip(columns, stored, strict=True))
            ids.append(row["id"])
            if row.get("player"):
                row["player"] = self._player(row["player"])
            if table == "answers":
                row["id"] = None
                row["value"] = self._player(row["value"]) if row["kind"] == "name" else row["value"]
            if table == "verdicts":
                details = json.loads(row["details"])
                for sheet in details["sheets"]:
                    sheet["suggested"] = list(map(self._player, sheet["suggested"]))
                row["details"] = json.dumps(details)
            self._db.put(table, **row)
        return ids

    def only_in_backup(self, table: str, column: str) -> set[str]:
        """Find the values that a column has in the back-up, and not in the scorebook."""
        sql = f"SELECT DISTINCT {column} FROM {table}"
        return set(self._backup.column(sql)) - set(self._db.column(sql))


def copy_from_backup(backup: Database, db: Database, game_ids: Collection[str]) -> None:
    """Copy these games, and the answers, lessons and settings that the scorebook lacks."""
    copier = _Copier(backup, db)
    copier.copy("games", "id", game_ids)
    copier.copy("verdicts", "id", game_ids)
    sheet_ids = copier.copy("sheets", "game", game_ids)
    sighting_ids = copier.copy("sightings", "sheet", sheet_ids)
    copier.copy("pictures", "id", sighting_ids)
    # About a photo that was kept before, the scorebook has the last word, even if it has no answer.
    kept_before = set(db.column(f"SELECT photo FROM sightings WHERE NOT id {ANY}", sighting_ids))
    for table in ("answers", "lessons"):
        copier.copy(table, "photo", copier.only_in_backup(table, "photo") - kept_before)
    copier.copy("settings", "id", copier.only_in_backup("settings", "id") - {RULES_FILE, REVISION})
