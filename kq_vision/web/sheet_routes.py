"""The routes that take photos in, and those of any kept sheet."""

from contextlib import suppress
from typing import IO

from msgspec import UNSET
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_rules.sheet import CELL_NAMES
from kq_vision.book import edits, page
from kq_vision.book.database import Database
from kq_vision.book.editing import Edit
from kq_vision.book.sightings import load_sightings
from kq_vision.book.uploads import photo_of, whole_photo
from kq_vision.errors import GoneError, ScanError
from kq_vision.parsing import clean_name, parse_corners
from kq_vision.photos.photo import Photo
from kq_vision.report.sheet_picture import field_picture, result_picture
from kq_vision.sheets import EMPTY
from kq_vision.web import bodies, pictures, view
from kq_vision.web.gate import words_of
from kq_vision.web.responses import (
    book_of,
    current_game,
    drawn,
    edited,
    jpeg,
    message_of,
    with_file,
)
from kq_vision.web.uploads import Upload, add_file, first_photo
from kq_vision.words import Words


def _preview(photo: Photo) -> Response:
    response = jpeg(pictures.preview(photo))
    response.headers["Photo-Size"] = "{},{}".format(*photo.size)
    return response


async def upload(request: Request) -> Response:
    name, corners, replaces, game, file_name = (
        request.query_params.get(key, "").strip()
        for key in ("name", "corners", "replaces", "game", "file")
    )
    about = name and clean_name(name), parse_corners(corners) if corners else None

    def work(file: IO[bytes]) -> Response:
        sent = Upload(file.read(), *about, replaces, game, file_name)
        rules = request.app.state.rules()
        added = add_file(book_of(request), rules, sent, request.state.has_hung_up)
        problems = [message_of(error, words_of(request)) for error in added.problems]
        return current_game(request, added.step, added=added.sheets, problems=problems)

    return await with_file(request, work)


async def preview(request: Request) -> Response:
    return await with_file(request, lambda file: _preview(first_photo(file.read())))


def show_game(request: Request) -> Response:
    """Answer with the game that holds the sheet."""
    with book_of(request).read() as db:
        game = page.game_holding(db, request.path_params["sheet"])
        return JSONResponse(view.kept_view(db, game, words_of(request)))


def _change_content(edit: Edit, sheet: str, change: bodies.SheetBody) -> None:
    if change.corners is not UNSET:
        corners = None if change.corners is None else parse_corners(change.corners)
        edits.place(edit, sheet, corners, change.as_given)
    if change.name is not None:
        edits.set_name(edit, sheet, change.name)
    if change.unname:
        edits.set_name(edit, sheet, None)
    if change.swap is not UNSET:
        page.swap_names(edit, sheet, change.swap)
    for cell in change.reset:
        edits.set_cell(edit, sheet, CELL_NAMES.index(cell), None)
    for cell, value in change.cells.items():
        edits.set_cell(edit, sheet, CELL_NAMES.index(cell), EMPTY if value is None else value)


def _change_place(edit: Edit, sheet: str, change: bodies.SheetBody) -> None:
    if change.retake is not UNSET:
        edits.retake(edit, sheet, change.retake)
    if change.part:
        page.part(edit, sheet)
    if change.move is not UNSET:
        edits.move(edit, sheet, change.move)
    if change.dropped is not UNSET:
        edits.drop(edit, sheet, change.dropped)


async def change_sheet(request: Request) -> Response:
    sheet = request.path_params["sheet"]
    change = await bodies.read_json(request, bodies.SheetBody)

    def make(edit: Edit) -> None:
        edit.photos_of(sheet)  # which refuses a sheet that is gone
        _change_content(edit, sheet, change)
        _change_place(edit, sheet, change)

    return await edited(request, make)


async def remove_sheet(request: Request) -> Response:
    sheet = request.path_params["sheet"]
    return await edited(request, lambda edit: edits.remove_sheet(edit, sheet))


async def sheet_picture(request: Request) -> Response:
    key, kind = request.path_params["sheet"], request.path_params["kind"]

    def draw(db: Database, words: Words) -> Response:
        holding = page.game_holding(db, key)
        if kind == "result":
            game, _ = view.evening_of(db, holding, words)
            sheet = next(each for each in game.sheets if each.id == key)
            image = result_picture(pictures.field_of(db, key), sheet, game, words)
            return jpeg(image, view.file_name(game, words, sheet.player))
        for evidence in load_sightings(db, "id", [key]):
            if kind == "photo" and (photo := whole_photo(db, evidence)):
                return _preview(photo)
            if kind in ("field", "paper"):
                flatten = field_picture if kind == "field" else pictures.paper_picture
                with suppress(ScanError):
                    return jpeg(flatten(*photo_of(db, evidence)))
        raise GoneError("web.photo-erased" if kind == "photo" else "error.no-photo-kept")

    return await drawn(request, draw)


ROUTES = [
    Route("/api/photos", upload, methods=["POST"]),
    Route("/api/preview", preview, methods=["POST"]),
    Route("/api/sheets/{sheet}", show_game),
    Route("/api/sheets/{sheet}", change_sheet, methods=["PATCH"]),
    Route("/api/sheets/{sheet}", remove_sheet, methods=["DELETE"]),
    Route("/api/sheets/{sheet}/{kind}.jpg", sheet_picture),
]
