"""The routes. docs/phone.md lists them, and they stay for good."""

import asyncio
import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_rules.sheet import CELL_NAMES
from kq_vision.app.evening import Evening, RefusedError
from kq_vision.app.parsing import clean_name, parse_corners
from kq_vision.digits.reader import EMPTY
from kq_vision.errors import GoneError, KqError, ScanError, TooLargeError
from kq_vision.report import picture
from kq_vision.report.spreadsheet import as_csv
from kq_vision.store.database import StoreError
from kq_vision.web.gate import Gate, words_of
from kq_vision.web.view import game_view, with_names
from kq_vision.words import catalogue, system_language

MAX_UPLOAD_MB = 40  # a 200-megapixel JPEG has about 30
MAX_WAITING = 16  # uploads under way or waiting: ten players, and some who tapped twice
MAX_CHANGE_BYTES = 4096
UPLOAD_SECONDS = 120
IN_MEMORY_BYTES = 1_000_000  # a larger upload waits on disk
PICTURE_THREADS = 2  # it bounds the memory: each holds one decoded photo
STATIC = Path(__file__).with_name("static")
# Named here, as Windows' registry may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
T = TypeVar("T")


def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, KqError)
    statuses = {TooLargeError: 413, GoneError: 404, ScanError: 422, StoreError: 507, KqError: 400}
    status = getattr(error, "status", None) or next(
        s for kind, s in statuses.items() if isinstance(error, kind)
    )
    message = error.message(words_of(request).language)
    return JSONResponse({"code": getattr(error, "code", "refused"), "message": message}, status)


async def _receive(request: Request, file: IO[bytes], limit: int, too_large: KqError) -> None:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                if file.tell() + len(chunk) > limit:
                    raise too_large
                file.write(chunk)
    except (TimeoutError, ClientDisconnect) as error:
        raise RefusedError(408, "web.slow") from error
    file.seek(0)


def _parse_change(file: IO[bytes]) -> tuple[str | None, dict[int, int]]:
    try:
        change = json.load(file)
        name, cells = change.get("name"), change.get("cells", {})
        valid = all(v is None or (type(v) is int and v in range(10)) for v in cells.values())
        if valid and isinstance(name, str | None) and set(change) <= {"name", "cells"}:
            return name, {CELL_NAMES.index(c): EMPTY if v is None else v for c, v in cells.items()}
    except (ValueError, AttributeError, RecursionError):
        pass
    raise RefusedError(400, "web.bad-request")


class _Routes:
    def __init__(self, evening: Evening) -> None:
        self._evening = evening
        self._waiting = 0
        self._pool = ThreadPoolExecutor(PICTURE_THREADS)
        self._files = {path.name: path for path in STATIC.iterdir()}

    async def _heavy(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    def _game(self, request: Request, **more: object) -> Response:
        return JSONResponse(
            {**game_view(self._evening.game, self._evening.rules, words_of(request)), **more}
        )

    async def asset(self, request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name == "words.json":
            language = words_of(request).language
            return JSONResponse(
                {"language": language, "texts": catalogue(language), "max_upload_mb": MAX_UPLOAD_MB}
            )
        if name not in self._files:
            raise RefusedError(404, "web.bad-request")
        return Response(self._files[name].read_bytes(), media_type=_TYPES[self._files[name].suffix])

    async def game(self, request: Request) -> Response:
        if request.method == "DELETE":
            await run_in_threadpool(self._evening.new_game)
        return self._game(request)

    async def csv(self, request: Request) -> Response:
        words = words_of(request)
        data = as_csv([with_names(self._evening.game, words)], words)
        return Response(
            data,
            200,
            {"Content-Disposition": 'attachment; filename="kreuz-und-quer.csv"'},
            "text/csv",
        )

    async def upload(self, request: Request) -> Response:
        given_name, given_corners = (
            request.query_params.get(key, "").strip() for key in ("name", "corners")
        )
        name = given_name and clean_name(given_name)
        corners = parse_corners(given_corners) if given_corners else None
        if self._waiting >= MAX_WAITING:
            raise RefusedError(429, "web.busy", limit=MAX_WAITING)
        self._waiting += 1
        try:
            with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
                too_large = TooLargeError("error.too-many-bytes", limit=MAX_UPLOAD_MB)
                await _receive(request, file, MAX_UPLOAD_MB * 1_000_000, too_large)
                added = await self._heavy(lambda: self._evening.add(file.read(), name, corners))
        finally:
            self._waiting -= 1
        return self._game(request, added=added)

    def _change(self, sheet: str, name: str | None, cells: dict[int, int]) -> None:
        keeper = self._evening.keeper
        with keeper.action():
            keeper.sheet(sheet)
            if name is not None:
                keeper.name(sheet, name)
            for cell, value in cells.items():
                keeper.answer(sheet, cell, value)

    async def sheet(self, request: Request) -> Response:
        sheet = request.path_params["sheet"]
        if request.method == "DELETE":
            await run_in_threadpool(self._evening.remove, sheet)
        else:
            with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
                await _receive(
                    request, file, MAX_CHANGE_BYTES, RefusedError(413, "web.bad-request")
                )
                await run_in_threadpool(self._change, sheet, *_parse_change(file))
        return self._game(request)

    async def picture(self, request: Request) -> Response:
        words, kind = words_of(request), request.path_params["kind"]
        game = with_names(self._evening.game, words)
        result = next((s for s in game.sheets if s.id == request.path_params["sheet"]), None)
        if result is None or kind not in ("field", "result"):
            raise RefusedError(404, "web.gone")

        def draw() -> bytes:
            keeper = self._evening.keeper
            image = picture.field_picture(
                keeper.photo(result.id), keeper.evidence(result.id).sighting
            )
            if kind == "result":
                image = picture.result_picture(image, result, game, words)
            return picture.as_jpeg(image)

        return Response(await self._heavy(draw), media_type="image/jpeg")


def create_app(evening: Evening, token: str, language: str | None) -> Starlette:
    routes = _Routes(evening)
    app = Starlette(
        routes=[
            Route("/", routes.asset),
            Route("/static/{name}", routes.asset),
            Route("/api/game", routes.game, methods=["GET", "DELETE"]),
            Route("/api/game.csv", routes.csv),
            Route("/api/photos", routes.upload, methods=["POST"]),
            Route("/api/sheets/{sheet}", routes.sheet, methods=["PATCH", "DELETE"]),
            Route("/api/sheets/{sheet}/{kind}.jpg", routes.picture),
        ],
        middleware=[Middleware(Gate, token=token)],
        exception_handlers={KqError: _refusal},
    )
    app.state.language, app.state.fallback_language = language, system_language()
    return app
