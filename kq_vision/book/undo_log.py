"""The undo log, which is made of triggers, as SQLite's manual suggests.

While a step is under way, each change to a row also stores the SQL statement that would put the
row back. Undoing the step runs those statements in reverse order. So no kind of change needs any
code of its own to be undone.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from kq_vision.book.database import Database
from kq_vision.errors import ConflictError
from kq_vision.words import Words

MAX_STEPS = 500  # So many can be undone, which covers every answer of a long evening.
SOURCE_TABLES = ("games", "sheets", "sightings", "pictures", "answers", "players", "settings")
DERIVED_TABLES = ("verdicts", "lessons")  # Their rows can be worked out again from the others.


class LoggedStep(NamedTuple):
    """A step that can be undone."""

    id: int
    key: str  # The key in `words` of the text that says what the step did.
    values: dict[str, str]  # The values for that text.

    def describe(self, words: Words) -> str:
        """Say what the step did, as in "correcting C2"."""
        return words(self.key, **self.values)


def _logging_statements(db: Database, table: str, step: int) -> dict[str, str]:
    """Write the statements that log a table's changes, keyed by "INSERT", "UPDATE" or "DELETE"."""
    columns = db.column("SELECT name FROM pragma_table_info(?)", table)
    old_values = " || ', ' || ".join(f"quote(old.{column})" for column in columns)
    log = f"INSERT INTO changes VALUES ({step}, '{table}', "
    put_back = f"{log} old.id, 'REPLACE INTO {table} VALUES (' || {old_values} || ')')"
    take_out = f"{log} new.id, 'DELETE FROM {table} WHERE id = ' || quote(new.id))"
    if table == "players":
        # Undo never deletes a new player's row, because later steps may refer to it.
        return {"UPDATE": put_back}
    return {"INSERT": take_out, "UPDATE": put_back, "DELETE": put_back}


@contextmanager
def logged(db: Database, continues: int | None = None) -> Iterator[int]:
    """Log all that is written inside the block as one step, and yield the step's id.

    If `continues` is the id of the last step, that step is extended, and no new one is begun.
    """
    step = db.value("SELECT max(id) FROM steps")
    if step is None or step != continues:
        step = db.run("""INSERT INTO steps (action) VALUES ('["step.change", {}]')""").lastrowid
    triggers = []
    for table in SOURCE_TABLES + DERIVED_TABLES:
        for event, statement in _logging_statements(db, table, step).items():
            trigger = f"log_{table}_{event}"
            db.run(f"CREATE TEMP TRIGGER {trigger} AFTER {event} ON {table} BEGIN {statement}; END")
            triggers.append(trigger)
    yield step  # After an error, the rollback takes the triggers away.
    for trigger in triggers:
        db.run(f"DROP TRIGGER {trigger}")
    db.run("DELETE FROM steps WHERE id <= ?", step - MAX_STEPS)


def describe(db: Database, step: int, key: str, values: Mapping[str, object]) -> None:
    """Store the text that says what a step did."""
    texts = {name: str(value) for name, value in values.items()}
    db.run("UPDATE steps SET action = ? WHERE id = ?", json.dumps([key, texts]), step)


def clear(db: Database) -> None:
    """Erase the whole log, with the old rows that it holds."""
    db.run("DELETE FROM steps")


def revision(db: Database) -> str:
    """Return a text that differs after every step and every undo, whichever program made it."""
    return str(db.value("SELECT count(*) || '-' || coalesce(max(id), 0) FROM steps"))


def step_with_changes(db: Database, step_id: int) -> LoggedStep | None:
    """Find a step, or return None if it has changed nothing or is no longer in the log."""
    has_changes = db.value("SELECT 1 FROM changes WHERE step = ?", step_id)
    return find_step(db, step_id) if has_changes else None


def last_step(db: Database) -> LoggedStep | None:
    """Find the last step that changed anything."""
    step = db.value("SELECT max(step) FROM changes")
    return find_step(db, step) if step else None


def find_step(db: Database, step: int | None) -> LoggedStep:
    """Find a step in the log, or with None the last one. Raises `ConflictError` if it is gone."""
    sql = "SELECT id, action FROM steps WHERE id = coalesce(?, (SELECT max(step) FROM changes))"
    for step_id, action in db.rows(sql, step):
        return LoggedStep(step_id, *json.loads(action))
    raise ConflictError("undo.nothing" if step is None else "undo.gone")


def _has_orphans(db: Database) -> bool:
    """Tell whether a sheet has lost its game, or a sighting its sheet."""
    return bool(
        db.value("SELECT 1 FROM sheets WHERE game NOT IN (SELECT id FROM games)")
        or db.value("SELECT 1 FROM sightings WHERE sheet NOT IN (SELECT id FROM sheets)")
    )


def take_back(db: Database, step: int) -> set[str]:
    """Put back the rows that a step changed, and remove the step from the log.

    The step need not be the last. If a later step has changed one of the same rows, this raises
    `ConflictError`, unless the row is a derived one. Returns the ids of the games whose verdicts
    could not be put back for that reason. The caller must score those games again.
    """
    changes = db.rows(
        """SELECT tbl, row, inverse, EXISTS (SELECT 1 FROM changes AS later
            WHERE (later.tbl, later.row) = (this.tbl, this.row) AND later.step > this.step)
        FROM changes AS this WHERE step = ? ORDER BY rowid DESC""",
        step,
    )
    games_to_score = set()
    for table, row, inverse, changed_later in changes:
        if changed_later and table not in DERIVED_TABLES:
            raise ConflictError("undo.conflict")
        if inverse and not changed_later:
            db.run(inverse)
            continue
        # Later steps have logged copies of this row that still include what this step did.
        # Discard the copies, so that undoing those steps works the row out again too.
        db.run(
            "UPDATE changes SET inverse = NULL WHERE (tbl, row) = (?, ?) AND step > ?",
            table,
            row,
            step,
        )
        if table == "verdicts":
            games_to_score.add(row)
    if _has_orphans(db):
        raise ConflictError("undo.conflict")
    db.run("DELETE FROM steps WHERE id = ?", step)
    db.run("DELETE FROM verdicts WHERE id NOT IN (SELECT id FROM games)")
    return games_to_score
