"""Take a back-up's games and house rules in, overwriting nothing."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from kq_rules.house_rules import decode_text
from kq_vision.book.database import ANY, Database
from kq_vision.book.editing import Edit
from kq_vision.book.importing import Imported, find_kept, results_of
from kq_vision.book.players import guests, mark_guest, player_id
from kq_vision.book.queries import game_ids
from kq_vision.book.schema import VERSION
from kq_vision.book.verdicts import NONSENSE, load_games
from kq_vision.errors import KqError, UsageError
from kq_vision.home import RULES_FILE, rules_path


class _Merge:
    """Copies rows from a back-up into the scorebook, with their players' rows there."""

    def __init__(self, source: Database, db: Database) -> None:
        self._source, self._db = source, db
        self._names = dict(source.rows("SELECT id, name FROM players"))

    def _player(self, row: int) -> int:
        return player_id(self._db, self._names[row])

    def copy(self, table: str, column: str, values: list[str]) -> list[str]:
        """Copy the rows with one of these values, and return their ids."""
        columns = self._db.column("SELECT name FROM pragma_table_info(?)", table)
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {column} {ANY} ORDER BY rowid"
        ids = []
        for found in self._source.run(sql, values):
            row = dict(zip(columns, found, strict=True))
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

    def lacking(self, table: str, column: str) -> list[str]:
        """The values in a column of the back-up that the scorebook doesn't have there."""
        sql = f"SELECT DISTINCT {column} FROM {table}"
        return list(set(self._source.column(sql)) - set(self._db.column(sql)))


def _merge(source: Database, db: Database) -> Imported:
    games, merge = load_games(source, game_ids(source), digits=False), _Merge(source, db)
    kept = find_kept(db, [(game.day, results_of(game)) for game in games])
    held = db.column("SELECT id FROM sightings UNION SELECT id FROM sheets")
    overlapping = f"""SELECT game FROM sheets WHERE id {ANY}
        OR id IN (SELECT sheet FROM sightings WHERE id {ANY})"""
    known = {*source.column(overlapping, held, held), *game_ids(db), *(games[n].id for n in kept)}
    new = [game for game in games if game.id not in known]
    ids = merge.copy("games", "id", [game.id for game in new])
    merge.copy("verdicts", "id", ids)
    sightings = merge.copy("sightings", "sheet", merge.copy("sheets", "game", ids))
    merge.copy("pictures", "id", sightings)
    # A kept sheet's answers are the scorebook's, even where it has none.
    others = set(db.column(f"SELECT photo FROM sightings WHERE NOT id {ANY}", sightings))
    merge.copy("answers", "photo", list(set(merge.lacking("answers", "photo")) - others))
    merge.copy("lessons", "photo", list(set(merge.lacking("lessons", "photo")) - others))
    merge.copy(
        "settings", "id", [key for key in merge.lacking("settings", "id") if key != RULES_FILE]
    )
    players = list(dict.fromkeys(player for g in new for player, _ in results_of(g) if player))
    for guest in guests(source).values():
        if guest in players:
            mark_guest(db, guest, True)
    return Imported(len(new), len(games) - len(new), players)


def restore(edit: Edit, path: Path) -> tuple[Imported, str]:
    """Add the back-up's games that the scorebook lacks. Also returns its house rules' text."""

    def refuse() -> None:
        raise ValueError("an entry makes no sense")

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            source = Database(connection, refuse)
            if source.value("PRAGMA user_version") != VERSION:
                raise UsageError("import.other-version", path=path.name)
            if source.value("PRAGMA quick_check(1)") != "ok":
                refuse()
            return _merge(source, edit.db), source.setting(RULES_FILE)
    except (sqlite3.DatabaseError, *NONSENSE) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
        ):
            raise
        raise KqError("import.damaged", path=path.name) from error


def restore_rules(home: Path, text: str) -> KqError | None:
    """Write a back-up's house rules where the home folder has none. Returns what to say of them."""
    path = rules_path(home)
    try:
        if text and not os.path.exists(path):
            path.write_bytes(text.encode())
            return KqError("import.rules-restored", path=path)
        if text and decode_text(path.read_bytes()) != text:
            return KqError("import.rules-differ", path=path)
    except OSError as error:
        return KqError("error.cannot-write", path=path, reason=error)
    return None
