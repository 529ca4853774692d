"""Read the body of a request: a file within the limits, or JSON of a known shape.

Each JSON body has a class here. msgspec checks a request against it, so a route only sees values
of the right type. A field that is `UNSET` was left out of the request.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import IO, Annotated, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from starlette.requests import ClientDisconnect, Request

from kq_vision.errors import KqError

MAX_JSON_BYTES = 4096  # Setting all 36 cells of a sheet at once takes about 400.
UPLOAD_SECONDS = 120  # The largest photo gets through a weak Wi-Fi in this time.
IN_MEMORY_BYTES = 1_000_000  # A larger upload waits on disk, so that many can wait at once.

CellName = Annotated[str, Meta(pattern="^[A-F][1-6]$", max_length=2)]
Digit = Annotated[int, Meta(ge=0, le=9)]


class Body(Struct, forbid_unknown_fields=True):
    """The base of all JSON bodies. A misspelt key is refused, and not ignored."""


class Total(Body):
    """A player's known total. The points are text, as they were typed."""

    player: str
    points: str


class GameBody(Body):
    """A change to a game: the one on the page, or any other in the scorebook."""

    complete: Literal[True] | UnsetType = UNSET
    one_game: Literal[True] | UnsetType = UNSET
    accepted: bool | UnsetType = UNSET
    total: Total | UnsetType = UNSET


class NewGameBody(Body):
    """A game of which no photo exists, with one player's `total` or several `totals`."""

    day: str
    total: Total | UnsetType = UNSET
    totals: list[Total] = msgspec.field(default_factory=list)


class PlayerBody(Body):
    """A new name for a player, or whether the player is a guest."""

    player: str
    name: str | UnsetType = UNSET
    guest: bool | UnsetType = UNSET


class RescoreBody(Body):
    """Which games to score again: all of them, or only today's."""

    today: bool = False


class RuleValues(Body):
    """The house rules, with the keys of rules.toml."""

    diagonals: str
    pair_with_four: bool
    pair_with_straight: bool
    points: dict[str, int]


class RulesBody(RuleValues):
    """New house rules. `seen` are those that the person started from."""

    seen: RuleValues | None = None


class SheetBody(Body):
    """A change to a sheet. docs/routes.md explains each key."""

    name: str | None = None
    player: str | UnsetType = UNSET
    unname: Literal[True] | UnsetType = UNSET
    unrecognise: Literal[True] | UnsetType = UNSET
    swap: str | UnsetType = UNSET
    cells: dict[CellName, Digit | None] = msgspec.field(default_factory=dict)
    reset: list[CellName] = msgspec.field(default_factory=list)
    corners: str | UnsetType | None = UNSET
    as_given: bool = False
    retake: str | UnsetType = UNSET
    part: Literal[True] | UnsetType = UNSET
    move: str | UnsetType = UNSET
    dropped: bool | UnsetType = UNSET


BodyT = TypeVar("BodyT", bound=Body)


class RefusedError(KqError):
    """A request that is refused with a particular HTTP status."""

    def __init__(self, status: int, key: str, **values: object) -> None:
        super().__init__(key, **values)
        self.status = status


@asynccontextmanager
async def received(request: Request, limit: int, too_large: KqError) -> AsyncIterator[IO[bytes]]:
    """Receive a request's body into a temporary file, and yield that file.

    Raises `too_large` as soon as the body is known to have more than `limit` bytes.
    """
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


async def read_json(request: Request, shape: type[BodyT]) -> BodyT:
    """Read a request's body as JSON, and refuse it with status 400 unless it has this shape."""
    async with received(request, MAX_JSON_BYTES, RefusedError(413, "web.bad-request")) as file:
        try:
            return msgspec.json.decode(file.read(), type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise RefusedError(400, "web.bad-request") from error
