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


def _is_true(value: object) -> bool:
    return value is True


def _is_flag(value: object) -> bool:
    return isinstance(value, bool)


def _is_text(value: object) -> bool:
    """Whether it is text that can be stored. JSON can also spell half a character."""
    return isinstance(value, str) and value.encode(errors="ignore").decode() == value


def _is_total(value: Any) -> bool:
    return bool(value.keys() == {"player", "points"}) and all(map(_is_text, value.values()))


GAME_CHANGE: Checks = {"complete": _is_true, "one_game": _is_true}
KEPT_GAME_CHANGE: Checks = {"complete": _is_true, "accepted": _is_flag, "total": _is_total}
NEW_GAME: Checks = {"day": _is_text, "total": _is_total}
PLAYER_CHANGE: Checks = {"player": _is_text, "name": _is_text, "guest": _is_flag}
RESCORING: Checks = {"today": _is_flag}
RULES: Checks = {
    "diagonals": _is_text,
    "pair_with_four": _is_flag,
    "pair_with_straight": _is_flag,
    "points": lambda points: isinstance(points, dict),
}
SHEET_CHANGE: Checks = {
    "name": lambda name: isinstance(name, str | None),
    "cells": lambda cells: all(
        cell in CELL_NAMES and (value is None or (type(value) is int and value in range(10)))
        for cell, value in cells.items()
    ),
    "reset": lambda cells: isinstance(cells, list) and all(cell in CELL_NAMES for cell in cells),
    "unname": _is_true,
    "swap": _is_text,
    "retake": _is_text,
    "part": _is_true,
    "move": _is_text,
    "dropped": _is_flag,
    "corners": lambda corners: isinstance(corners, str | None),
    "as_given": _is_flag,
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


async def read_change(request: Request, checks: Checks, whole: bool = False) -> Json:
    """Read a JSON object that passes the checks. A `whole` one has all their keys."""
    async with received(request, MAX_CHANGE_BYTES, RefusedError(413, "web.bad-request")) as file:
        try:
            change: Json = json.load(file)
            lacks_keys = whole and len(change.keys()) < len(checks)
            if not lacks_keys and all(checks[key](value) for key, value in change.items()):
                return change
        except (ValueError, KeyError, AttributeError, RecursionError):
            pass
    raise RefusedError(400, "web.bad-request")
