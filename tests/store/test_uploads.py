import json
import sqlite3
from contextlib import closing

import pytest
from kq_vision.store.database import StoreError, write
from kq_vision.store.uploads import FILE_NAME, Record, Uploads, only_server

STORED = {"key": "k", "on_hand": ["a"], "arrivals": {"a": [1, 5.0]}, "ended": [{"b": [2, 3.0]}]}


def put(home, name, value):
    with closing(sqlite3.connect(home / FILE_NAME)) as connection, connection:
        connection.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))


def test_the_evening_keeps_its_stored_form(home):
    uploads, record = Uploads(home, pytest.fail), Record("k", ["a"], {"a": (1, 5)}, [{"b": (2, 3)}])
    assert uploads.record() is None
    write(uploads.put_record(record))
    assert uploads.record() == record
    put(home, "evening", json.dumps(STORED))
    assert uploads.record() == record


@pytest.mark.parametrize("key", ["on_hand", "arrivals", "ended"])
@pytest.mark.parametrize("value", [None, 7])
def test_a_senseless_evening_is_passed_over(home, key, value):
    warnings = []
    uploads = Uploads(home, warnings.append)
    uploads.token(False)
    put(home, "evening", json.dumps(STORED | {key: value}))
    assert (uploads.record(), len(warnings)) == (None, 1)


@pytest.mark.parametrize("value", [None, "", b"\xff"])
def test_a_senseless_token_is_replaced(home, value):
    uploads = Uploads(home, pytest.fail)
    uploads.token(False)
    put(home, "token", value)
    assert len(uploads.token(False)) > 20


def test_the_lock_ends_with_its_server(home):
    with only_server(home), pytest.raises(StoreError, match="Another kq-serve"), only_server(home):
        pass
    with only_server(home):
        pass
