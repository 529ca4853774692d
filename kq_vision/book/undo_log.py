"""The undo log, which is made of triggers, as SQLite's manual suggests.

While a step is under way, each change to a row also stores the SQL statement that would put the
row back. Undoing the step runs those statements in reverse order. So no kind of change needs any
code of its own to be undone.

The triggers are at work during an undo too. What they log then takes the place of the step's old
statements, and running that is a redo. Doing, undoing or redoing a step is called a *turn*.
"""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from kq_vision.book.database import ANY, Database
from kq_vision.book.schema import REVISION
from kq_vision.book.sheet_rows import games_holding
from kq_vision.errors import ConflictError
from kq_vision.words import Words

MAX_STEPS = 500  # This many steps can be undone, which covers a long evening's answers.
SOURCE_TABLES = ("games", "sheets", "sightings", "pictures", "answers", "players", "settings")
DERIVED_TABLES = ("verdicts", "lessons")  # Their rows can be worked out again from the others.
# The house rules are a file. The log treats it as a table of one row, with the text as `inverse`.
RULES = "rules"

# The states of a step. An undone step becomes OVERTAKEN when a newer step is made. A plain redo
# then skips it, but it can still be redone by its id.
DONE = "done"
UNDONE = "undone"
OVERTAKEN = "overtaken"
_CHANGED_SOMETHING = "EXISTS (SELECT 1 FROM changes WHERE step = steps.id)"


class LoggedStep(NamedTuple):
    """A step in the log. It can be undone if it is done, and redone if it is undone."""

    id: int
    key: str  # The key in `words` of the text that says what the step did.
    values: dict[str, str]  # The values for that text, and the `owner` of the sheet concerned.
    at: datetime | None  # When the step was made. Version 2 of the scorebook didn't store that.
    undone: bool

    def describe(self, words: Words) -> str:
        """Say what the step did, as in "correcting C2 (Oma's sheet)"."""
        action = words(self.key, **self.values)
        owner = self.values.get("owner")
        return words("step.on-sheet", action=action, player=owner) if owner else action


class RulesChange(NamedTuple):
    """What a step's last turn did to the file of house rules."""

    text_before: str | None  # None if there was no such file.
    fingerprint_after: str


class _Change(NamedTuple):
    """A row of the table `changes`."""

    table: str
    row: Any
    inverse: str | None
    outdated: bool
    fingerprint: str | None


def fingerprint(value: object) -> str:
    """Return a short text by which to tell later whether a row or a file is still the same."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _row_fingerprint(db: Database, table: str, row: object) -> str:
    return fingerprint(db.rows(f"SELECT * FROM {table} WHERE id = ?", row))


def _logging_statements(db: Database, table: str, step: int) -> dict[str, str]:
    """Write the statements that log a table's changes, keyed by "INSERT", "UPDATE" or "DELETE"."""
    columns = db.column("SELECT name FROM pragma_table_info(?)", table)
    old_values = " || ', ' || ".join(f"quote(old.{column})" for column in columns)
    log = f"INSERT INTO changes (step, tbl, row, inverse) VALUES ({step}, '{table}', "
    put_back = f"{log} old.id, 'REPLACE INTO {table} VALUES (' || {old_values} || ')')"
    take_out = f"{log} new.id, 'DELETE FROM {table} WHERE id = ' || quote(new.id))"
    if table == "players":
        # Undo never deletes a new player's row, because later steps may refer to it.
        return {"UPDATE": put_back, "DELETE": put_back}
    return {"INSERT": take_out, "UPDATE": put_back, "DELETE": put_back}


@contextmanager
def _turn(db: Database, step: int, state: str) -> Iterator[None]:
    """Log all that is written inside the block under a step, which then has the given state."""
    db.run("PRAGMA recursive_triggers = ON")  # So that a REPLACE logs the row that it replaces.
    triggers = []
    for table in SOURCE_TABLES + DERIVED_TABLES:
        for event, statement in _logging_statements(db, table, step).items():
            trigger = f"log_{table}_{event}"
            db.run(f"CREATE TEMP TRIGGER {trigger} AFTER {event} ON {table} BEGIN {statement}; END")
            triggers.append(trigger)
    yield  # After an error, the rollback takes the triggers away.
    for trigger in triggers:
        db.run(f"DROP TRIGGER {trigger}")
    sql = "UPDATE steps SET state = ?, turn = (SELECT max(turn) + 1 FROM steps) WHERE id = ?"
    db.run(sql, state, step)
    db.put("settings", id=REVISION, value=secrets.token_hex(8))


@contextmanager
def logged(db: Database, continues: int | None = None) -> Iterator[int]:
    """Log all that is written inside the block as one step, and yield the step's id.

    `continues` may give the id of an earlier step. If that step is done and had the last turn, the
    block is logged as part of it, and no new step is begun.
    """
    last_turn = db.rows("SELECT id, state FROM steps ORDER BY turn DESC LIMIT 1")
    if continues is not None and last_turn == [(continues, DONE)]:
        step = continues
    else:
        sql = """INSERT INTO steps (action, at) VALUES ('["step.change", {}]', ?) RETURNING id"""
        (step,) = db.column(sql, time.time())
    with _turn(db, step, DONE):
        yield step
    if db.value("SELECT 1 FROM changes WHERE step = ?", step):
        db.run("UPDATE steps SET state = ? WHERE state = ?", OVERTAKEN, UNDONE)
    db.run("DELETE FROM steps WHERE id <= ?", step - MAX_STEPS)


def describe(db: Database, step: int, key: str, values: Mapping[str, object]) -> None:
    """Store the text that says what a step did."""
    texts = {name: str(value) for name, value in values.items()}
    db.run("UPDATE steps SET action = ? WHERE id = ?", json.dumps([key, texts]), step)


def log_rules(db: Database, step: int, before: str | None, after: str | None) -> None:
    """Log that a step changes the text of the rules file. None means that there is no file."""
    sql = "INSERT INTO changes (step, tbl, row, inverse, fingerprint) VALUES (?, ?, 1, ?, ?)"
    db.run(sql, step, RULES, before, fingerprint(after))


def rules_change(db: Database, step: int) -> RulesChange | None:
    """Find what a step's last turn did to the rules file, if anything."""
    sql = "SELECT inverse, fingerprint FROM changes WHERE step = ? AND tbl = ? ORDER BY rowid"
    rows = db.rows(sql, step, RULES)
    return RulesChange(rows[0][0], rows[-1][1]) if rows else None


def clear(db: Database) -> None:
    """Erase the whole log, with the old rows that it holds."""
    db.run("DELETE FROM steps")


def revision(db: Database) -> str:
    """Return a text that differs after every step, undo and redo, whichever program made it."""
    return db.setting(REVISION)


def _load_steps(db: Database, condition: str, *values: object) -> list[LoggedStep]:
    steps = []
    for step, action, at, state in db.rows(
        f"SELECT id, action, at, state FROM steps WHERE {condition}", *values
    ):
        key, texts = json.loads(action)
        made_at = None if at is None else datetime.fromtimestamp(at)
        steps.append(LoggedStep(step, key, texts, made_at, undone=state != DONE))
    return steps


def history(db: Database, count: int) -> list[LoggedStep]:
    """List the last steps that changed anything, the newest first. Undone steps are among them."""
    return _load_steps(db, f"{_CHANGED_SOMETHING} ORDER BY id DESC LIMIT ?", count)


def last_step(db: Database, state: str = DONE) -> LoggedStep | None:
    """Find the step that a plain undo takes back. With UNDONE, find the one for a plain redo."""
    condition = f"state = ? AND {_CHANGED_SOMETHING} ORDER BY turn DESC LIMIT 1"
    return next(iter(_load_steps(db, condition, state)), None)


def find_step(db: Database, step: int) -> LoggedStep | None:
    """Find a step by its id, if it is still in the log."""
    return next(iter(_load_steps(db, "id = ?", step)), None)


def step_with_changes(db: Database, step: int) -> LoggedStep | None:
    """Find a step by its id, unless it changed nothing."""
    return next(iter(_load_steps(db, f"id = ? AND {_CHANGED_SOMETHING}", step)), None)


def _is_changed_since(db: Database, step: LoggedStep, change: _Change) -> bool:
    """Tell whether a row is no longer as the step's last turn left it."""
    if step.undone and change.table != RULES:
        return change.fingerprint != _row_fingerprint(db, change.table, change.row)
    sql = """SELECT 1 FROM changes JOIN steps ON steps.id = step WHERE (tbl, row, state) = (?, ?, ?)
        AND turn > (SELECT turn FROM steps WHERE id = ?)"""
    return not step.undone and bool(db.value(sql, change.table, change.row, DONE, step.id))


def _mark_derived_row_outdated(db: Database, step: int, change: _Change) -> set[str]:
    """Note that a verdict or lesson must be worked out again, and return the id of its game."""
    is_missing = not db.value("SELECT 1 FROM verdicts WHERE id = ?", change.row)
    if change.table == "verdicts" and is_missing and change.inverse:
        db.run(change.inverse)  # A game that comes back can't be loaded without any verdict.
    # Later steps have logged copies of this row that still include what this step did. Mark them,
    # and this step too, so that their next turn works the row out again as well.
    db.run("INSERT INTO changes (step, tbl, row) VALUES (?, ?, ?)", step, change.table, change.row)
    db.run(
        """UPDATE changes SET outdated = 1 WHERE (tbl, row) = (?, ?) AND step IN
        (SELECT id FROM steps WHERE turn >= (SELECT turn FROM steps WHERE id = ?))""",
        change.table,
        change.row,
        step,
    )
    return {change.row} if change.table == "verdicts" else games_holding(db, [change.row])


def _has_orphans(db: Database) -> bool:
    """Tell whether a sheet has lost its game, or a sighting its sheet."""
    return bool(
        db.value("SELECT 1 FROM sheets WHERE game NOT IN (SELECT id FROM games)")
        or db.value("SELECT 1 FROM sightings WHERE sheet NOT IN (SELECT id FROM sheets)")
    )


def _is_overruled(db: Database, answer_ids: list[int]) -> bool:
    """Tell whether there is a newer answer to the same question as one of these answers."""
    sql = f"""SELECT 1 FROM answers AS this JOIN answers AS newer USING (photo, kind, x, y)
        WHERE this.id {ANY} AND newer.at > this.at AND NOT newer.id {ANY}"""
    return bool(db.value(sql, answer_ids, answer_ids))


@contextmanager
def reversing(db: Database, step: LoggedStep) -> Iterator[set[str]]:
    """Undo a step that is done, or redo one that is undone. It need not be the last step.

    Raises `ConflictError` if one of the step's rows has been changed since. Verdicts and lessons
    are an exception, because they can be worked out again. This yields the ids of the games that
    need that, and the caller must score them inside the block. The rules file is left to the
    caller too.
    """
    conflict = ConflictError("redo.conflict" if step.undone else "undo.conflict")
    rows = db.rows(
        """SELECT tbl, row, inverse, outdated, fingerprint FROM changes
        WHERE step = ? ORDER BY rowid DESC""",
        step.id,
    )
    changes = [_Change(*row) for row in rows]
    outdated = {(c.table, c.row) for c in changes if c.outdated or _is_changed_since(db, step, c)}
    if any(table not in DERIVED_TABLES for table, _ in outdated):
        raise conflict
    db.run("DELETE FROM changes WHERE step = ?", step.id)
    with _turn(db, step.id, DONE if step.undone else UNDONE):
        games_to_score = set()
        for change in changes:
            if (change.table, change.row) in outdated:
                games_to_score |= _mark_derived_row_outdated(db, step.id, change)
            elif change.inverse and change.table != RULES:
                db.run(change.inverse)
        answer_ids = [change.row for change in changes if change.table == "answers"]
        if _has_orphans(db) or (step.undone and _is_overruled(db, answer_ids)):
            raise conflict
        db.run("DELETE FROM verdicts WHERE id NOT IN (SELECT id FROM games)")
        yield games_to_score
    if not step.undone:
        _store_fingerprints(db, step.id)


def changed_rows(db: Database, step: int) -> list[tuple[str, Any]]:
    """List the rows that a step has changed, each as the name of its table and its id."""
    return db.rows("SELECT DISTINCT tbl, row FROM changes WHERE step = ? AND tbl != ?", step, RULES)


def _store_fingerprints(db: Database, step: int) -> None:
    """Note how an undo has left its rows. A redo is possible for as long as they stay so."""
    for table, row in changed_rows(db, step):
        sql = "UPDATE changes SET fingerprint = ? WHERE (tbl, row, step) = (?, ?, ?)"
        db.run(sql, _row_fingerprint(db, table, row), table, row, step)
