"""A connection to the scorebook, inside one transaction."""

import json
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from kq_vision.reading.job import short_id

ANY = "IN (SELECT value FROM json_each(?))"  # for a collection of values


def _bound(value: object) -> object:
    if isinstance(value, Collection) and not isinstance(value, str | bytes):
        return json.dumps(list(value))
    return value


@dataclass(frozen=True)
class Database:
    """The few kinds of statement that the scorebook needs."""

    connection: sqlite3.Connection
    pass_over: Callable[[], None]  # warns of an entry that makes no sense

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, [_bound(value) for value in values])

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.run(sql, *values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        row = self.run(sql, *values).fetchone()
        return row[0] if row else None

    def put(self, table: str, **row: object) -> None:
        """Insert a row, or update the one with its id. An equal one is left out of the undo log."""
        old, new = ", ".join(row), ", ".join(f"excluded.{column}" for column in row)
        self.run(
            f"INSERT INTO {table} ({old}) VALUES ({', '.join('?' for _ in row)})"
            f" ON CONFLICT (id) DO UPDATE SET ({old}) = ({new}) WHERE ({old}) IS NOT ({new})",
            *row.values(),
        )

    def setting(self, name: str) -> str:
        return str(self.value("SELECT value FROM settings WHERE id = ?", name) or "")

    def free_id(self, wanted: str, tables: Collection[str], taken: Collection[str] = ()) -> str:
        """Give the `wanted` id, or another where it is `taken` or in use in one of the tables."""
        while wanted in taken or any(
            self.value(f"SELECT 1 FROM {table} WHERE id = ?", wanted) for table in tables
        ):
            wanted = short_id(wanted)
        return wanted
