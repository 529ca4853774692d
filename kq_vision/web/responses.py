"""What the routes share: making a step, drawing a picture, taking in a file, and responding."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, TypeVar
from urllib.parse import quote

from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from kq_vision.actions.confirmations import ConfirmationNeededError, ask_about_new_players
from kq_vision.actions.page import page_step
from kq_vision.actions.step import Change, Step, apply
from kq_vision.book import page_state, undo_log
from kq_vision.book.database import Database
from kq_vision.book.players import players_in_use
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import ConflictError, GoneError, KqError, ScanError, StoreError, TooLargeError
from kq_vision.report.files import as_jpeg
from kq_vision.report.scan_json import Json
from kq_vision.web import bodies, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import words_of
from kq_vision.words import Words, catalogue

MAX_UPLOAD_MB = 40  # A JPEG of 200 megapixels has about 30.
# The most uploads at one time. That allows for ten players, some of whom tap twice.
MAX_WAITING = 16
PICTURE_THREADS = 2  # This bounds the memory, as each thread holds one decoded photo.
_POOL = ThreadPoolExecutor(PICTURE_THREADS)
_STATUSES = {  # The first kind of error that fits gives the HTTP status.
    TooLargeError: 413,
    GoneError: 404,
    ConflictError: 409,
    ScanError: 422,
    StoreError: 507,
    KqError: 400,
}
T = TypeVar("T")


def book_of(request: Request) -> Scorebook:
    """Return the scorebook that the application serves."""
    book: Scorebook = request.app.state.book
    return book


def message_of(error: KqError, words: Words) -> str:
    """Word an error for the page.

    Where the usual text names a command or a flag, the page has a text of its own. Its key is
    the usual key with "web." in front.
    """
    return catalogue(words.language).get(f"web.{error.args[0]}") or error.message(words.language)


def refusal(request: Request, error: Exception) -> Response:
    """Respond to a request that has raised a `KqError`."""
    assert isinstance(error, KqError)
    status = getattr(error, "status", None) or next(
        status for kind, status in _STATUSES.items() if isinstance(error, kind)
    )
    message = message_of(error, words_of(request))
    answer: Json = {"code": getattr(error, "code", "refused"), "message": message}
    if isinstance(error, ConfirmationNeededError):
        answer["names"] = error.names
    return JSONResponse(answer, status)


def is_set(request: Request, flag: str) -> bool:
    """Tell whether a request's query has `flag=true`."""
    return request.query_params.get(flag) == "true"


def saved_as(name: str, how: str = "attachment") -> dict[str, str]:
    """Make the header that gives a saved file its name."""
    plain = name.encode("ascii", "ignore").decode()
    return {"Content-Disposition": f"{how}; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"}


def jpeg(image: Image.Image, stem: str = "") -> Response:
    """Respond with a picture. With a `stem`, a browser saves it under that name."""
    headers = saved_as(f"{stem}.jpg", "inline") if stem else None
    return Response(as_jpeg(image), 200, headers, "image/jpeg")


async def heavy(work: Callable[[], T]) -> T:
    """Run work that decodes or draws a picture, once one of the threads for that is free."""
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
            # After the body, the only message that can come is that the sender has hung up.
            hang_up = asyncio.ensure_future(request.receive())
            request.state.has_hung_up = hang_up.done
            try:
                return await heavy(lambda: work(file))
            finally:
                hang_up.cancel()
    finally:
        state.waiting -= 1


def current_game(request: Request, step: int | None = None, **more: object) -> Response:
    """Respond with the game on the page, and with `more` as further keys.

    After a change, pass the id of its `step`. The response then has it as `undo`.
    """
    words = words_of(request)
    with book_of(request).read() as db:
        answer = view.game_view(db, page_state.current_game(db), words) | more
        if step:
            answer["undo"] = str(step)
            if logged := undo_log.step_with_changes(db, step):
                answer["action"] = logged.describe(words)
    return JSONResponse(answer)


async def in_step(request: Request, work: Callable[[Step], Json | None]) -> Response:
    """Do work as one step, and respond with the game on the page.

    Any keys that `work` returns are added to the response. If the request has `ask=true`, a step
    that would add a player is refused with a question.
    """
    asks = is_set(request, "ask")

    def in_thread() -> Response:
        with page_step(book_of(request), request.query_params.get("game")) as step:
            known_players = players_in_use(step.db) if asks else []
            keys = work(step) or {}
            if asks:
                ask_about_new_players(step, known_players)
        return current_game(request, step.id, **{"remarks": [], **keys})

    return await run_in_threadpool(in_thread)


async def applied(request: Request, changes: Sequence[Change[object]]) -> Response:
    """Apply changes as one step, and respond with the game on the page."""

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
