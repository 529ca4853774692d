"""The routes. docs/phone.md lists them, and they stay for good."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from PIL import Image
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_rules.sheet import CELL_NAMES
from kq_vision.app.evening import ConflictError, Evening, Step
from kq_vision.app.parsing import clean_name, parse_corners
from kq_vision.app.sent_files import first_photo
from kq_vision.errors import GoneError, KqError, ScanError, TooLargeError
from kq_vision.imaging.photo import Photo
from kq_vision.report import picture
from kq_vision.report.document import Json
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.report.spreadsheet import as_csv
from kq_vision.sheets import EMPTY
from kq_vision.store.database import StoreError
from kq_vision.web import bodies, pictures, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import Gate, words_of
from kq_vision.words import catalogue, system_language

MAX_UPLOAD_MB = 40  # a 200-megapixel JPEG has about 30
MAX_WAITING = 16  # uploads under way or waiting: ten players, and some who tapped twice
PICTURE_THREADS = 2  # it bounds the memory: each holds one decoded photo
STATIC = Path(__file__).with_name("static")
# Named here, as Windows' registry may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_STATUSES = {
    TooLargeError: 413,
    GoneError: 404,
    ConflictError: 409,
    ScanError: 422,
    StoreError: 507,
    KqError: 400,
}
T = TypeVar("T")


def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, KqError)
    status = getattr(error, "status", None) or next(
        status for kind, status in _STATUSES.items() if isinstance(error, kind)
    )
    message = error.message(words_of(request).language)
    return JSONResponse({"code": getattr(error, "code", "refused"), "message": message}, status)


def _saved_as(name: str, how: str = "inline") -> dict[str, str]:
    plain = name.encode("ascii", "ignore").decode()
    return {"Content-Disposition": f"{how}; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"}


def _jpeg(image: Image.Image, headers: dict[str, str] | None = None) -> Response:
    return Response(picture.as_jpeg(image), 200, headers, "image/jpeg")


def _preview(photo: Photo) -> Response:
    return _jpeg(pictures.preview(photo), {"Photo-Size": "{},{}".format(*photo.size)})


class _Routes:
    def __init__(self, evening: Evening) -> None:
        self._evening = evening
        self._waiting = 0
        self._pool = ThreadPoolExecutor(PICTURE_THREADS)
        self._files = {path.name: path for path in STATIC.iterdir()}

    async def _heavy(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    async def _with_file(self, request: Request, work: Callable[[bytes], T]) -> T:
        if self._waiting >= MAX_WAITING:
            raise RefusedError(429, "web.busy", limit=MAX_WAITING)
        self._waiting += 1
        try:
            too_large = TooLargeError("error.too-many-bytes", limit=MAX_UPLOAD_MB)
            async with bodies.received(request, MAX_UPLOAD_MB * 1_000_000, too_large) as file:
                return await self._heavy(lambda: work(file.read()))
        finally:
            self._waiting -= 1

    def _game(self, request: Request, step: Step | None = None, **more: object) -> Response:
        shown = view.game_view(self._evening.scene, words_of(request))
        return JSONResponse(shown | more | ({"undo": step.id} if step else {}))

    async def asset(self, request: Request) -> Response:
        name, language = request.path_params.get("name", "index.html"), words_of(request).language
        texts = {"language": language, "texts": catalogue(language), "max_upload_mb": MAX_UPLOAD_MB}
        if name == "words.json":
            return JSONResponse(texts)
        if name == "texts.js":  # as a module, since Safari trips over an await at a module's top
            return Response(f"export default {json.dumps(texts)};", media_type=_TYPES[".js"])
        if name not in self._files:
            raise RefusedError(404, "web.bad-request")
        return Response(self._files[name].read_bytes(), media_type=_TYPES[self._files[name].suffix])

    async def game(self, request: Request) -> Response:
        evening, game, step = self._evening, request.query_params.get("game"), None
        if request.method == "DELETE":
            carried = list(filter(None, request.query_params.get("carry", "").split(",")))
            step = await run_in_threadpool(evening.next_game, carried, game)
        elif request.method == "PATCH":
            change = await bodies.read_change(request, bodies.GAME_CHANGE)
            if len(change) != 1:
                raise RefusedError(400, "web.bad-request")
            act = evening.complete if "complete" in change else evening.join
            step = await run_in_threadpool(act, game)
        return self._game(request, step)

    async def undo(self, request: Request) -> Response:
        await run_in_threadpool(self._evening.undo, request.path_params["step"])
        return self._game(request)

    async def upload(self, request: Request) -> Response:
        given_name, given_corners, replaces, game = (
            request.query_params.get(key, "").strip()
            for key in ("name", "corners", "replaces", "game")
        )
        name = given_name and clean_name(given_name)
        corners = parse_corners(given_corners) if given_corners else None
        step = await self._with_file(
            request, lambda data: self._evening.add(data, name, corners, replaces, game)
        )
        problems = [error.message(words_of(request).language) for error in step.problems]
        return self._game(request, step, added=step.added, problems=problems)

    async def preview(self, request: Request) -> Response:
        return await self._with_file(request, lambda data: _preview(first_photo(data)))

    def _change(self, sheet: str, change: Json, game: str | None) -> Step:
        with self._evening.step(game) as step:
            keeper = step.keeper
            keeper.sheet(sheet)
            if "corners" in change:
                corners = None if change["corners"] is None else parse_corners(change["corners"])
                keeper.place(sheet, corners, change.get("as_given", False))
            if change.get("name") is not None:
                keeper.name(sheet, change["name"])
            for cell in change.get("reset", ()):
                keeper.answer(sheet, CELL_NAMES.index(cell), None)
            for cell, value in change.get("cells", {}).items():
                keeper.answer(sheet, CELL_NAMES.index(cell), EMPTY if value is None else value)
            if "retake" in change:
                keeper.retake(sheet, change["retake"])
            if "move" in change:
                keeper.move(sheet, change["move"])
            if "dropped" in change:
                keeper.drop(sheet, change["dropped"])
        return step

    def _remove(self, sheet: str, game: str | None) -> Step:
        with self._evening.step(game) as step:
            step.keeper.remove(sheet)
        return step

    async def sheet(self, request: Request) -> Response:
        sheet, game = request.path_params["sheet"], request.query_params.get("game")
        if request.method == "DELETE":
            return self._game(request, await run_in_threadpool(self._remove, sheet, game))
        change = await bodies.read_change(request, bodies.SHEET_CHANGE)
        return self._game(request, await run_in_threadpool(self._change, sheet, change, game))

    def book(self, request: Request) -> Response:
        book, scene, words = self._evening.stores.scorebook, self._evening.scene, words_of(request)
        if "game" not in request.path_params:
            return JSONResponse(view.book_view(book.games(), scene, words))
        for game in book.with_ids([request.path_params["game"]]):
            return JSONResponse(view.kept_view(game, scene, words))
        raise RefusedError(404, "web.not-kept")

    async def csv(self, request: Request) -> Response:
        scene, words = self._evening.scene, words_of(request)
        headers = _saved_as(f"{view.file_name(scene, words)}.csv", "attachment")
        return Response(as_csv([view.with_names(scene, words)], words), 200, headers, "text/csv")

    def _field(self, sheet: str) -> Image.Image:
        keeper = self._evening.keeper
        return picture.field_picture(keeper.photo(sheet), keeper.evidence(sheet).sighting)

    async def ranking(self, request: Request) -> Response:
        scene, words = self._evening.scene, words_of(request)
        game = view.without_upcoming(view.with_names(scene, words), scene.upcoming)
        if not game.sheets:
            raise RefusedError(404, "page.nobody")

        def draw() -> Response:
            fields = {sheet.id: self._field(sheet.id) for sheet in game.counted}
            title = words("game", number=len(scene.earlier) + 1)
            image = ranking_picture(game, fields, words, title)
            return _jpeg(image, _saved_as(f"{view.file_name(scene, words)}.jpg"))

        return await self._heavy(draw)

    async def picture(self, request: Request) -> Response:
        scene, words, kind = self._evening.scene, words_of(request), request.path_params["kind"]
        game, keeper = view.with_names(scene, words), self._evening.keeper
        sheet = next((s for s in game.sheets if s.id == request.path_params["sheet"]), None)
        if sheet is None or kind not in ("field", "result", "paper", "photo"):
            raise GoneError("error.gone")

        def draw() -> Response:
            if kind == "photo":
                return _preview(keeper.photo(sheet.id))
            if kind == "paper":
                sighting = keeper.evidence(sheet.id).sighting
                return _jpeg(pictures.paper_picture(keeper.photo(sheet.id), sighting))
            if kind == "field":
                return _jpeg(self._field(sheet.id))
            ranked = view.without_upcoming(game, scene.upcoming)
            image = picture.result_picture(self._field(sheet.id), sheet, ranked, words)
            return _jpeg(image, _saved_as(f"{view.file_name(scene, words, sheet.player)}.jpg"))

        return await self._heavy(draw)


def create_app(evening: Evening, token: str, language: str | None) -> Starlette:
    routes = _Routes(evening)
    app = Starlette(
        routes=[
            Route("/", routes.asset),
            Route("/static/{name}", routes.asset),
            Route("/api/game", routes.game, methods=["GET", "PATCH", "DELETE"]),
            Route("/api/game.csv", routes.csv),
            Route("/api/game.jpg", routes.ranking),
            Route("/api/photos", routes.upload, methods=["POST"]),
            Route("/api/preview", routes.preview, methods=["POST"]),
            Route("/api/sheets/{sheet}", routes.sheet, methods=["PATCH", "DELETE"]),
            Route("/api/sheets/{sheet}/{kind}.jpg", routes.picture),
            Route("/api/undo/{step}", routes.undo, methods=["POST"]),
            Route("/api/book", routes.book),
            Route("/api/book/{game}", routes.book),
        ],
        middleware=[Middleware(Gate, token=token)],
        exception_handlers={KqError: _refusal},
    )
    app.state.language, app.state.fallback_language = language, system_language()
    return app
