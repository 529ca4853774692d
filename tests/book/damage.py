"""Ways to damage a file, as a failing disk or another program would."""

import sqlite3
from contextlib import closing

PAGE_BYTES = 4096


def change(path, *statements):
    with closing(sqlite3.connect(path)) as connection, connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def page_count(path):
    return path.stat().st_size // PAGE_BYTES


def ruin_page(path, index, byte=b"\0"):
    with path.open("r+b") as file:
        file.seek(index * PAGE_BYTES)
        file.write(byte * PAGE_BYTES)


def ruin_table(path, table):
    """Zero the page from which all of a table's rows are reached."""
    ((number,),) = change(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    ruin_page(path, number - 1)
