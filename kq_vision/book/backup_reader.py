"""Open a back-up, and copy games from it into the scorebook.

A back-up may come from anywhere, so nothing in it is trusted or run. Its sound rows are first
copied into a temporary database with our own tables, and all further work is done on that copy.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kq_vision.book import salvage
from kq_vision.book.backup_format import count_lacking_games
from kq_vision.book.checks import columns_by_table
from kq_vision.book.connections import make_tables, opened
from kq_vision.book.database import ANY, Database
from kq_vision.book.ids import free_game_id, free_sheet_id
from kq_vision.book.players import player_id
from kq_vision.book.restored_answers import plan_answers
from kq_vision.book.schema import CURRENT_GAME, GAME_KEY, VERSION
from kq_vision.errors import KqError, UsageError

# The oldest version of a back-up that can be restored. Version 3 differs from it only in the undo
# log, which isn't restored.
OLDEST_VERSION = 2
TEMPORARY = ""  # For this name SQLite makes a private file, and deletes it afterwards.
_PLAIN_ENTRIES = ("CREATE TABLE ", "CREATE INDEX ")
_COLUMNS_WITH_AN_ID = ("id", "game", "sheet", "value")
_COLUMNS_OF_JSON = ("totals", "doubts", "matching", "details")


class Backup(NamedTuple):
    """The sound part of a back-up, and what had to be left out."""

    db: Database
    lost_games: list[salvage.LostGame]
    damaged_tables: set[str]


def _has_only_plain_tables(source: Database) -> bool:
    """Tell whether a file has only ordinary tables and indexes.

    A view, a trigger or a computed column would run the file's own SQL, which might never end.
    """
    entries = salvage.try_rows(source, "SELECT sql FROM sqlite_master WHERE sql NOT NULL")
    if not entries or not all(str(sql).startswith(_PLAIN_ENTRIES) for (sql,) in entries):
        return False
    computed = "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden"
    return not any(salvage.try_rows(source, computed, table) for table in columns_by_table())


@contextmanager
def _open_foreign_file(path: Path) -> Iterator[Database]:
    """Open a back-up as it is. Raises a `KqError` for an unknown version or strange tables."""
    with salvage.opened_leniently(path.absolute()) as source:
        salvage.try_rows(source, "BEGIN")
        version = salvage.try_version(source)
        if version is not None and not OLDEST_VERSION <= version <= VERSION:
            raise UsageError("import.other-version", path=path.name)
        if not _has_only_plain_tables(source):
            raise KqError("import.damaged", path=path.name)
        yield source


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    """Check a back-up, and yield its sound part.

    Raises a `KqError` if the file can't be opened, or is so damaged that no game is left.
    """
    with opened(TEMPORARY) as db:
        db.run("BEGIN")
        make_tables(db)
        try:
            with _open_foreign_file(path) as source:
                damaged_tables = salvage.copy_sound_rows(source, db, salvage.LASTING_TABLES)
        except sqlite3.Error as error:  # Otherwise it would be reported as a scorebook error.
            raise KqError("typed.cannot-open", path=path, reason=error) from error
        lost_games = salvage.keep_whole_games(db)
        if (damaged_tables or lost_games) and not db.value("SELECT 1 FROM games"):
            raise KqError("import.damaged", path=path.name)
        yield Backup(db, lost_games, damaged_tables)


def count_games_only_in(older_path: Path, newer_path: Path) -> int | None:
    """Count the games that an older back-up has, and a newer one lacks in whole or in part.

    Returns None if the older back-up can't be read.
    """
    with (
        opened(newer_path) as newer,
        suppress(KqError, sqlite3.Error),
        _open_foreign_file(older_path) as older,
    ):
        return count_lacking_games(older, newer)
    return None


def sheets_in_the_same_photos(backup: Database, db: Database) -> dict[str, str]:
    """Map each of a back-up's sheets to the scorebook's sheet that has one of the same photos."""
    sql = "SELECT photo, place, sheet FROM sightings"
    kept = {(photo, place): sheet for photo, place, sheet in db.rows(sql)}
    return {
        sheet: kept[photo, place]
        for photo, place, sheet in backup.rows(sql)
        if (photo, place) in kept
    }


class _Copier:
    """Copies rows from a back-up into the scorebook, whose players have other ids."""

    def __init__(self, backup: Database, db: Database) -> None:
        self._backup = backup
        self._db = db
        self._names = dict(backup.rows("SELECT id, name FROM players"))
        # Maps each of the back-up's ids that is taken in the scorebook to the id that replaces it.
        self._new_ids: dict[str, str] = {}

    def avoid_taken_ids(self, game_ids: Collection[str], sheet_ids: Collection[str]) -> None:
        """Choose other ids for those games, sheets and sightings whose ids are in use."""
        sql = "SELECT id FROM games UNION SELECT id FROM sheets UNION SELECT id FROM sightings"
        in_scorebook = set(self._db.column(sql))
        taken = in_scorebook | set(self._backup.column(sql))
        for old_id in sorted(in_scorebook & {*game_ids, *sheet_ids}):
            free_id = free_game_id if old_id in game_ids else free_sheet_id
            self._new_ids[old_id] = free_id(self._db, old_id, taken)
            taken.add(self._new_ids[old_id])

    def _player(self, id_in_backup: int) -> int:
        return player_id(self._db, self._names[id_in_backup])

    def _with_new_ids(self, column: str, value: Any) -> Any:
        if column in _COLUMNS_OF_JSON:
            for old_id, new_id in self._new_ids.items():
                value = value.replace(json.dumps(old_id), json.dumps(new_id))
        return self._new_ids.get(value, value) if column in _COLUMNS_WITH_AN_ID else value

    def copy(self, table: str, column: str, values: Collection[object], **changed: object) -> None:
        """Copy the rows of a table that have one of the `values` in that `column`.

        Each keyword in `changed` gives a column a new value in all the copied rows.
        """
        columns = columns_by_table()[table]
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {column} {ANY} ORDER BY rowid"
        for stored in self._backup.named_rows(sql, values):
            row = {name: self._with_new_ids(name, value) for name, value in stored.items()}
            if row.get("player") is not None:
                row["player"] = self._player(row["player"])
            if table == "answers" and row["kind"] == "name":
                row["value"] = self._player(row["value"])
            if table == "verdicts":
                details = json.loads(row["details"])
                for sheet in details["sheets"]:
                    known = [player for player in sheet["suggested"] if self._names.get(player)]
                    sheet["suggested"] = list(map(self._player, known))
                row["details"] = json.dumps(details)
            self._db.put(table, **(row | changed))


def restore_pictures(backup: Database, db: Database) -> int:
    """Copy the pictures that the scorebook's sheets have lost, and return how many there were."""
    sql = "SELECT id, photo, corners FROM sightings WHERE id {} (SELECT id FROM pictures)"
    restorable = set(db.rows(sql.format("NOT IN"))) & set(backup.rows(sql.format("IN")))
    _Copier(backup, db).copy("pictures", "id", [sighting_id for sighting_id, _, _ in restorable])
    return len(restorable)


def _lessons_to_copy(backup: Database, db: Database, sighting_ids: Collection[str]) -> list[str]:
    """Pick the lessons from the restored sightings, and from photos that are new to the scorebook.

    Any other photo's lesson stays as it is, because a person may have taken it back since.
    """
    known = db.column("SELECT photo FROM sightings UNION SELECT photo FROM lessons")
    sql = f"SELECT id FROM lessons WHERE id {ANY} OR NOT photo {ANY}"
    return backup.column(sql, sighting_ids, known)


def copy_from_backup(
    backup: Database, db: Database, game_ids: Collection[str], joining: Mapping[str, str]
) -> int:
    """Copy whole games, and the answers and lessons that the scorebook lacks.

    `joining` is for single sheets that are added to games which the scorebook has. It maps each
    sheet's id to its game's id. The caller must have those games scored again.

    Returns the number of sheets on which the back-up overruled an answer in the scorebook.
    """
    sheet_ids = backup.column(f"SELECT id FROM sheets WHERE game {ANY}", game_ids)
    sql = f"SELECT id FROM sightings WHERE sheet {ANY}"
    sighting_ids = backup.column(sql, [*sheet_ids, *joining])
    answers = plan_answers(backup, db, sighting_ids)
    lesson_ids = _lessons_to_copy(backup, db, sighting_ids)
    copier = _Copier(backup, db)
    copier.avoid_taken_ids(set(game_ids), [*sheet_ids, *joining, *sighting_ids])
    copier.copy("games", "id", game_ids)
    copier.copy("verdicts", "id", game_ids)
    copier.copy("sheets", "id", sheet_ids)
    for sheet_id, game_id in joining.items():
        copier.copy("sheets", "id", [sheet_id], game=game_id)
    copier.copy("sightings", "id", sighting_ids)
    copier.copy("pictures", "id", sighting_ids)
    db.run(f"DELETE FROM answers WHERE id {ANY}", answers.to_delete)
    copier.copy("answers", "id", answers.to_copy, id=None)
    copier.copy("lessons", "id", lesson_ids)
    # Restore the page's current game only if the scorebook has none.
    lacking_settings = {CURRENT_GAME, GAME_KEY} - set(db.column("SELECT id FROM settings"))
    copier.copy("settings", "id", lacking_settings)
    return answers.overruled_sheets
