"""The routes. docs/phone.md lists them, and they stay for good."""

import asyncio
import json
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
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

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.book import edits, page
from kq_vision.book.database import Database
from kq_vision.book.editing import Edit
from kq_vision.book.matching import games_holding
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.selection import Change
from kq_vision.book.sightings import load_sightings
from kq_vision.book.uploads import photo_of, whole_photo
from kq_vision.errors import ConflictError, GoneError, KqError, ScanError, StoreError, TooLargeError
from kq_vision.imaging.photo import Photo
from kq_vision.parsing import clean_name, parse_corners
from kq_vision.report import picture
from kq_vision.report.canvas import as_jpeg
from kq_vision.report.document import Json
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.report.spreadsheet import as_csv
from kq_vision.sheets import EMPTY
from kq_vision.web import bodies, pictures, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import Gate, words_of
from kq_vision.web.uploads import Upload, add_file, first_photo
from kq_vision.words import Words, catalogue, system_language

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
    return Response(as_jpeg(image), 200, headers, "image/jpeg")


def _preview(photo: Photo) -> Response:
    return _jpeg(pictures.preview(photo), {"Photo-Size": "{},{}".format(*photo.size)})


def _change_sheet(edit: Edit, sheet: str, change: Json) -> None:
    edit.photos_of(sheet)  # which refuses a sheet that is gone
    if "corners" in change:
        corners = None if change["corners"] is None else parse_corners(change["corners"])
        edits.place(edit, sheet, corners, change.get("as_given", False))
    if change.get("name") is not None:
        edits.set_name(edit, sheet, change["name"])
    for cell in change.get("reset", ()):
        edits.set_cell(edit, sheet, CELL_NAMES.index(cell), None)
    for cell, value in change.get("cells", {}).items():
        edits.set_cell(edit, sheet, CELL_NAMES.index(cell), EMPTY if value is None else value)
    if "retake" in change:
        edits.retake(edit, sheet, change["retake"])
    if "move" in change:
        edits.move(edit, sheet, change["move"])
    if "dropped" in change:
        edits.drop(edit, sheet, change["dropped"])


def _field(db: Database, sheet: str) -> Image.Image | None:
    """Straighten a sheet's field, if there is any picture of it."""
    for evidence in load_sightings(db, "id", [sheet]):
        with suppress(ScanError):
            return picture.field_picture(*photo_of(db, evidence))
    return None


def _sheet_picture(db: Database, key: str, kind: str, words: Words) -> Response:
    games = games_holding(db, [key]) or db.column("SELECT game FROM sheets WHERE id = ?", key)
    if kind == "result" and games:
        game, _ = view.evening_of(db, min(games), words)
        sheet = next(each for each in game.sheets if each.id == key)
        image = picture.result_picture(_field(db, key), sheet, game, words)
        return _jpeg(image, _saved_as(f"{view.file_name(game, words, sheet.player)}.jpg"))
    for evidence in load_sightings(db, "id", [key]):
        if kind == "photo" and (photo := whole_photo(db, evidence)):
            return _preview(photo)
        if kind in ("field", "paper"):
            draw = picture.field_picture if kind == "field" else pictures.paper_picture
            with suppress(ScanError):
                return _jpeg(draw(*photo_of(db, evidence)))
    raise GoneError("error.no-photo-kept" if games else "error.gone")


class _Routes:
    def __init__(self, book: Scorebook, rules: Callable[[], Rules]) -> None:
        self._book, self._rules = book, rules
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

    def _game(self, request: Request, step: int | None = None, **more: object) -> Response:
        with self._book.read() as db:
            shown = view.game_view(db, words_of(request))
        return JSONResponse(shown | more | ({"undo": str(step)} if step else {}))

    async def _edit(self, request: Request, make: Change) -> Response:
        """Make one step, and answer with the game on the page."""

        def work() -> Response:
            with page.page_edit(self._book, request.query_params.get("game")) as edit:
                make(edit)
            return self._game(request, edit.step)

        return await run_in_threadpool(work)

    async def _drawn(
        self, request: Request, draw: Callable[[Database, Words], Response]
    ) -> Response:
        def work() -> Response:
            with self._book.read() as db:
                return draw(db, words_of(request))

        return await self._heavy(work)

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
        if request.method == "DELETE":
            carried = list(filter(None, request.query_params.get("carry", "").split(",")))
            return await self._edit(request, lambda edit: page.next_game(edit, carried))
        if request.method != "PATCH":
            return await run_in_threadpool(self._game, request)
        change = await bodies.read_change(request, bodies.GAME_CHANGE)
        if len(change) != 1:
            raise RefusedError(400, "web.bad-request")
        act = page.complete_game if "complete" in change else page.confirm_sheets
        return await self._edit(request, lambda edit: act(edit, page.current_game(edit.db)))

    def undo(self, request: Request) -> Response:
        if not re.fullmatch("[0-9]{1,15}", request.path_params["step"]):
            raise ConflictError("undo.gone")
        self._book.undo(int(request.path_params["step"]))
        return self._game(request)

    async def upload(self, request: Request) -> Response:
        name, corners, replaces, game = (
            request.query_params.get(key, "").strip()
            for key in ("name", "corners", "replaces", "game")
        )
        about = (
            name and clean_name(name),
            parse_corners(corners) if corners else None,
            replaces,
            game,
        )

        def work(data: bytes) -> Response:
            added = add_file(self._book, self._rules(), Upload(data, *about))
            problems = [error.message(words_of(request).language) for error in added.problems]
            return self._game(request, added.step, added=added.sheets, problems=problems)

        return await self._with_file(request, work)

    async def preview(self, request: Request) -> Response:
        return await self._with_file(request, lambda data: _preview(first_photo(data)))

    async def sheet(self, request: Request) -> Response:
        sheet = request.path_params["sheet"]
        if request.method == "DELETE":
            return await self._edit(request, lambda edit: edits.remove_sheet(edit, sheet))
        change = await bodies.read_change(request, bodies.SHEET_CHANGE)
        return await self._edit(request, lambda edit: _change_sheet(edit, sheet, change))

    def book(self, request: Request) -> Response:
        with self._book.read() as db:
            if "game" in request.path_params:
                return JSONResponse(
                    view.kept_view(db, request.path_params["game"], words_of(request))
                )
            return JSONResponse(view.book_view(db, words_of(request)))

    async def change_game(self, request: Request) -> Response:
        await bodies.read_change(request, bodies.KEPT_GAME_CHANGE)
        return await self._edit(
            request, lambda edit: page.complete_game(edit, request.path_params["game"])
        )

    async def csv(self, request: Request) -> Response:
        def write(db: Database, words: Words) -> Response:
            game, _ = view.current_evening(db, words)
            headers = _saved_as(f"{view.file_name(game, words)}.csv", "attachment")
            return Response(as_csv([game], words, by_day=True), 200, headers, "text/csv")

        return await self._drawn(request, write)

    async def ranking(self, request: Request) -> Response:
        def draw(db: Database, words: Words) -> Response:
            game, evening = view.current_evening(db, words)
            if not game.sheets:
                raise RefusedError(404, "page.nobody")
            fields = {s.id: field for s in game.counted if (field := _field(db, s.id))}
            image = ranking_picture(
                game, fields, words, words("game", number=game.number), evening.sheets
            )
            return _jpeg(image, _saved_as(f"{view.file_name(game, words)}.jpg"))

        return await self._drawn(request, draw)

    async def picture(self, request: Request) -> Response:
        sheet, kind = request.path_params["sheet"], request.path_params["kind"]
        return await self._drawn(request, lambda db, words: _sheet_picture(db, sheet, kind, words))


def create_app(
    book: Scorebook, rules: Callable[[], Rules], token: str, language: str | None
) -> Starlette:
    """Make the application. `rules` loads those in force, which may change while it runs."""
    routes = _Routes(book, rules)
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
            Route("/api/book/{game}", routes.change_game, methods=["PATCH"]),
        ],
        middleware=[Middleware(Gate, token=token)],
        exception_handlers={KqError: _refusal},
    )
    app.state.language, app.state.fallback_language = language, system_language()
    return app
