"""The undo log. Triggers note the SQL that puts each changed row back, as SQLite's manual shows."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kq_vision.book.database import Database
from kq_vision.errors import ConflictError
from kq_vision.words import Words

MAX_STEPS = 500  # that can be undone: every answer of a long evening
LOGGED = ("games", "sheets", "sightings", "pictures", "answers", "players", "settings")
DERIVED = ("verdicts", "lessons")  # logged too, but they can be worked out again


class Step(NamedTuple):
    """A change that can be undone."""

    id: int
    key: str  # of the text that says what it did
    values: dict[str, str]

    def describe(self, words: Words) -> str:
        return words(self.key, **self.values)


def _triggers(db: Database, table: str, step: int) -> dict[str, str]:
    """Write, by event, the statements that log a change to the table."""
    columns = db.column("SELECT name FROM pragma_table_info(?)", table)
    old = " || ', ' || ".join(f"quote(old.{column})" for column in columns)
    log = f"INSERT INTO changes VALUES ({step}, '{table}', "
    put_back = f"{log} old.id, 'REPLACE INTO {table} VALUES (' || {old} || ')')"
    take_out = f"{log} new.id, 'DELETE FROM {table} WHERE id = ' || quote(new.id))"
    if table == "players":  # a new name stays, as later steps may use it
        return {"UPDATE": put_back}
    return {"INSERT": take_out, "UPDATE": put_back, "DELETE": put_back}


@contextmanager
def logged(db: Database, continues: int | None = None) -> Iterator[int]:
    """Log all changes as one step, and give its id. It `continues` that one if it is the last."""
    step = db.value("SELECT max(id) FROM steps")
    if step is None or step != continues:
        step = db.run("""INSERT INTO steps (action) VALUES ('["step.change", {}]')""").lastrowid
    names = []
    for table in LOGGED + DERIVED:
        for event, statement in _triggers(db, table, step).items():
            names.append(f"log_{table}_{event}")
            db.run(
                f"CREATE TEMP TRIGGER {names[-1]} AFTER {event} ON {table} BEGIN {statement}; END"
            )
    yield step  # on an error, the rollback takes the triggers away
    for name in names:
        db.run(f"DROP TRIGGER {name}")
    db.run("DELETE FROM steps WHERE id <= ?", step - MAX_STEPS)


def describe(db: Database, step: int, key: str, **values: object) -> None:
    """Note what a step does, for the offer to undo it."""
    texts = {name: str(value) for name, value in values.items()}
    db.run("UPDATE steps SET action = ? WHERE id = ?", json.dumps([key, texts]), step)


def last_step(db: Database) -> Step | None:
    """The last step that changed anything."""
    step = db.value("SELECT max(step) FROM changes")
    return find_step(db, step) if step else None


def find_step(db: Database, step: int | None) -> Step:
    """Find a step that is still in the log, by default the last that changed anything."""
    sql = "SELECT id, action FROM steps WHERE id = coalesce(?, (SELECT max(step) FROM changes))"
    for found, action in db.rows(sql, step):
        return Step(found, *json.loads(action))
    raise ConflictError("undo.nothing" if step is None else "undo.gone")


def take_back(db: Database, step: int) -> set[str]:
    """Put a step's rows back, and return the games that must be scored again for later steps."""
    changes = db.rows(
        """SELECT tbl, row, inverse, EXISTS (SELECT 1 FROM changes AS later
            WHERE (later.tbl, later.row) = (own.tbl, own.row) AND later.step > own.step)
        FROM changes AS own WHERE step = ? ORDER BY rowid DESC""",
        step,
    )
    stale = set()
    for table, row, inverse, touched_later in changes:
        if touched_later and table not in DERIVED:
            raise ConflictError("undo.conflict")
        if inverse and not touched_later:
            db.run(inverse)
            continue
        # The later steps' copies of the row still hold what this one did.
        db.run(
            "UPDATE changes SET inverse = NULL WHERE (tbl, row) = (?, ?) AND step > ?",
            table,
            row,
            step,
        )
        if table == "verdicts":
            stale.add(row)
    if db.value("SELECT 1 FROM sheets WHERE game NOT IN (SELECT id FROM games)") or db.value(
        "SELECT 1 FROM sightings WHERE sheet NOT IN (SELECT id FROM sheets)"
    ):
        raise ConflictError("undo.conflict")
    db.run("DELETE FROM steps WHERE id = ?", step)
    return stale
