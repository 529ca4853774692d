"""A thin layer over one SQLite connection, for use inside a transaction."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

# Write f"id {ANY}" to match any of several values, and pass them as one list or set.
ANY = "IN (SELECT value FROM json_each(?))"
# What decoding a row's JSON raises if the row was damaged or changed by another program.
BAD_ROW_ERRORS = (ValueError, TypeError, KeyError, IndexError, AttributeError)


def _as_parameter(value: object) -> object:
    """Turn a list, set or tuple into JSON, and leave other values as they are."""
    if isinstance(value, Collection) and not isinstance(value, str | bytes):
        return json.dumps(list(value))
    return value


@dataclass(frozen=True)
class Database:
    """Runs the few kinds of statement that the scorebook needs."""

    connection: sqlite3.Connection
    warn_of_bad_row: Callable[[], None]  # Loaders call this, and then skip the row.

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        """Run a statement, with one value for each of its question marks."""
        return self.connection.execute(sql, [_as_parameter(value) for value in values])

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Return all rows of a query."""
        return self.run(sql, *values).fetchall()

    def named_rows(self, sql: str, *values: object) -> Iterator[dict[str, Any]]:
        """Yield the rows of a query one at a time, each with its values keyed by their columns."""
        cursor = self.run(sql, *values)
        columns = [name for name, *_ in cursor.description]
        for row in cursor:
            yield dict(zip(columns, row, strict=True))

    def column(self, sql: str, *values: object) -> list[Any]:
        """Return the first value of each row."""
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """Return the first value of the first row, or None if there is no row."""
        row = self.run(sql, *values).fetchone()
        return row[0] if row else None

    def put(self, table: str, **row: object) -> None:
        """Insert a row, or update the row that has its id.

        A row that is already as wanted is left alone, so that it stays out of the undo log.
        """
        columns = ", ".join(row)
        new_values = ", ".join(f"excluded.{column}" for column in row)
        self.run(
            f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' for _ in row)})"
            f" ON CONFLICT (id) DO UPDATE SET ({columns}) = ({new_values})"
            f" WHERE ({columns}) IS NOT ({new_values})",
            *row.values(),
        )

    def setting(self, name: str) -> str:
        """Return a value from the table `settings`, or an empty text if it isn't set."""
        return str(self.value("SELECT value FROM settings WHERE id = ?", name) or "")

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        """Take back all that is written inside the block, and go on with the transaction."""
        self.run("SAVEPOINT trial")
        yield  # An error rolls the whole transaction back, and the savepoint with it.
        self.run("ROLLBACK TO trial")
        self.run("RELEASE trial")
