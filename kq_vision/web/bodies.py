"""What a request brings: a file within the limits, or a change as JSON."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import IO, Any

from starlette.requests import ClientDisconnect, Request

from kq_rules.sheet import CELL_NAMES
from kq_vision.errors import KqError
from kq_vision.report.document import Json

MAX_CHANGE_BYTES = 4096
UPLOAD_SECONDS = 120
IN_MEMORY_BYTES = 1_000_000  # a larger upload waits on disk

Checks = Mapping[str, Callable[[Any], bool]]  # by the keys that a change may have
GAME_CHANGE: Checks = dict.fromkeys(("complete", "one_game"), lambda value: value is True)
KEPT_GAME_CHANGE: Checks = {"complete": lambda value: value is True}
SHEET_CHANGE: Checks = {
    "name": lambda name: isinstance(name, str | None),
    "cells": lambda cells: all(
        cell in CELL_NAMES and (value is None or (type(value) is int and value in range(10)))
        for cell, value in cells.items()
    ),
    "reset": lambda cells: isinstance(cells, list) and all(cell in CELL_NAMES for cell in cells),
    "retake": lambda other: isinstance(other, str),
    "move": lambda other: isinstance(other, str),
    "dropped": lambda dropped: isinstance(dropped, bool),
    "corners": lambda corners: isinstance(corners, str | None),
    "as_given": lambda as_given: isinstance(as_given, bool),
}


class RefusedError(KqError):
    def __init__(self, status: int, key: str, **values: object) -> None:
        super().__init__(key, **values)
        self.status = status


@asynccontextmanager
async def received(request: Request, limit: int, too_large: KqError) -> AsyncIterator[IO[bytes]]:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
            async with asyncio.timeout(UPLOAD_SECONDS):
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > limit:
                        raise too_large
                    file.write(chunk)
            file.seek(0)
            yield file
    except (TimeoutError, ClientDisconnect) as error:
        raise RefusedError(408, "web.slow") from error
    except OSError as error:
        raise RefusedError(507, "web.no-room", reason=error) from error


async def read_change(request: Request, checks: Checks) -> Json:
    async with received(request, MAX_CHANGE_BYTES, RefusedError(413, "web.bad-request")) as file:
        try:
            change: Json = json.load(file)
            if all(checks[key](value) for key, value in change.items()):
                return change
        except (ValueError, KeyError, AttributeError, RecursionError):
            pass
    raise RefusedError(400, "web.bad-request")
