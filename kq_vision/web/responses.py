"""What the routes share: how they read, edit and draw, and how they answer."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, TypeVar
from urllib.parse import quote

from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kq_vision.actions.page import page_step
from kq_vision.actions.step import Change, Step, apply
from kq_vision.book import page_state
from kq_vision.book.database import Database
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import ConflictError, GoneError, KqError, ScanError, StoreError, TooLargeError
from kq_vision.report.canvas import as_jpeg
from kq_vision.report.scan_json import Json
from kq_vision.web import bodies, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import words_of
from kq_vision.words import Words, catalogue

MAX_UPLOAD_MB = 40  # a 200-megapixel JPEG has about 30
MAX_WAITING = 16  # uploads under way or waiting: ten players, and some who tapped twice
PICTURE_THREADS = 2  # it bounds the memory: each holds one decoded photo
_POOL = ThreadPoolExecutor(PICTURE_THREADS)
_STATUSES = {
    TooLargeError: 413,
    GoneError: 404,
    ConflictError: 409,
    ScanError: 422,
    StoreError: 507,
    KqError: 400,
}
T = TypeVar("T")


def book_of(request: Request) -> Scorebook:
    book: Scorebook = request.app.state.book
    return book


def message_of(error: KqError, words: Words) -> str:
    """Word an error for the page. One that names a command or a flag has another text here."""
    return catalogue(words.language).get(f"web.{error.args[0]}") or error.message(words.language)


def refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, KqError)
    status = getattr(error, "status", None) or next(
        status for kind, status in _STATUSES.items() if isinstance(error, kind)
    )
    message = message_of(error, words_of(request))
    return JSONResponse({"code": getattr(error, "code", "refused"), "message": message}, status)


def saved_as(name: str, how: str = "attachment") -> dict[str, str]:
    """Make the header that gives a saved file its name."""
    plain = name.encode("ascii", "ignore").decode()
    return {"Content-Disposition": f"{how}; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"}


def jpeg(image: Image.Image, stem: str = "") -> Response:
    headers = saved_as(f"{stem}.jpg", "inline") if stem else None
    return Response(as_jpeg(image), 200, headers, "image/jpeg")


async def heavy(work: Callable[[], T]) -> T:
    """Run what decodes or draws a picture, two at a time."""
    return await asyncio.get_running_loop().run_in_executor(_POOL, work)


async def with_file(request: Request, work: Callable[[IO[bytes]], T]) -> T:
    """Receive the file that is the request's body, within the limits, and work on it."""
    state = request.app.state
    if state.waiting >= MAX_WAITING:
        raise RefusedError(429, "web.busy", limit=MAX_WAITING)
    state.waiting += 1
    try:
        too_large = TooLargeError("error.too-many-bytes", limit=MAX_UPLOAD_MB)
        async with bodies.received(request, MAX_UPLOAD_MB * 1_000_000, too_large) as file:
            hang_up = asyncio.ensure_future(request.receive())  # nothing else follows a body
            request.state.has_hung_up = hang_up.done
            try:
                return await heavy(lambda: work(file))
            finally:
                hang_up.cancel()
    finally:
        state.waiting -= 1


def current_game(request: Request, step: int | None = None, **more: object) -> Response:
    """Answer with the game on the page, and after a change with the `step` that undoes it."""
    with book_of(request).read() as db:
        shown = view.game_view(db, page_state.current_game(db), words_of(request))
    return JSONResponse(shown | more | ({"undo": str(step)} if step else {}))


async def in_step(request: Request, work: Callable[[Step], Json | None]) -> Response:
    """Do work as one step, and answer with the game on the page and any keys that it returns."""

    def in_thread() -> Response:
        with page_step(book_of(request), request.query_params.get("game")) as step:
            keys = work(step) or {}
        return current_game(request, step.id, **{"remarks": [], **keys})

    return await run_in_threadpool(in_thread)


async def applied(request: Request, changes: Sequence[Change[object]]) -> Response:
    """Apply changes as one step, and answer with the game on the page."""

    def work(step: Step) -> None:
        for change in changes:
            apply(step, change)

    return await in_step(request, work)


async def drawn(request: Request, draw: Callable[[Database, Words], Response]) -> Response:
    """Make a picture or a file from the scorebook as it is at one moment."""

    def work() -> Response:
        with book_of(request).read() as db:
            return draw(db, words_of(request))

    return await heavy(work)
