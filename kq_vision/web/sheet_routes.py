"""The routes that take photos in, and those of any kept sheet."""

from contextlib import suppress
from typing import IO

from msgspec import UNSET
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions import changes
from kq_vision.actions.reading import best_picture, whole_photo
from kq_vision.actions.step import Change, Step, apply
from kq_vision.actions.upload import Upload, add_upload, first_photo
from kq_vision.book.database import Database
from kq_vision.book.sheet_rows import game_holding
from kq_vision.book.sightings import load_sightings
from kq_vision.book.verdicts import load_games
from kq_vision.errors import GoneError, ScanError
from kq_vision.parsing import clean_name, parse_corners
from kq_vision.photos.photo import Photo
from kq_vision.report import analysis
from kq_vision.report.sheet_picture import field_picture, result_picture
from kq_vision.sheets import EMPTY
from kq_vision.web import bodies, pictures, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import words_of
from kq_vision.web.responses import (
    applied,
    book_of,
    current_game,
    drawn,
    heavy,
    in_step,
    is_set,
    jpeg,
    message_of,
    with_file,
)
from kq_vision.words import Words


def _preview(photo: Photo) -> Response:
    response = jpeg(pictures.preview(photo))
    response.headers["Photo-Size"] = "{},{}".format(*photo.size)
    return response


async def upload(request: Request) -> Response:
    """Read the file in the body, and keep its sheets."""
    query = {key: value.strip() for key, value in request.query_params.items()}
    name = clean_name(query["name"]) if query.get("name") else ""
    corners = parse_corners(query["corners"]) if query.get("corners") else None

    def refuse_if_cancelled() -> None:
        if request.state.has_hung_up():
            raise RefusedError(408, "page.cancelled")

    def work(file: IO[bytes]) -> Response:
        sent = Upload(
            data=file.read(),
            file_name=query.get("file", ""),
            name=name,
            corners=corners,
            replaces=query.get("replaces", ""),
            game_key=query.get("game"),
            anyway=is_set(request, "anyway"),
            ask=is_set(request, "ask"),
            players=request.query_params.getlist("player"),
            not_players=request.query_params.getlist("not_player"),
        )
        added = add_upload(book_of(request), sent, request.app.state.rules(), refuse_if_cancelled)
        problems = [message_of(error, words_of(request)) for error in added.problems]
        return current_game(request, added.step, added=added.sheets, problems=problems)

    return await with_file(request, work)


async def preview(request: Request) -> Response:
    """Respond with the file in the body as a JPEG, on which corners can be marked."""
    return await with_file(request, lambda file: _preview(first_photo(file.read())))


def show_game(request: Request) -> Response:
    """Respond with the game that holds the sheet."""
    with book_of(request).read() as db:
        game_id = game_holding(db, request.path_params["sheet"])
        return JSONResponse(view.game_view(db, game_id, words_of(request)))


def _content_changes(sheet: str, body: bodies.SheetBody) -> list[Change[None]]:
    """Parse the keys that are about what is on the sheet, and whose it is."""
    wanted: list[Change[None]] = []
    if body.corners is not UNSET:
        corners = None if body.corners is None else parse_corners(body.corners)
        wanted.append(changes.MoveField(sheet, corners, body.as_given))
    if body.name is not None:
        wanted.append(changes.SetName(sheet, body.name))
    if body.player is not UNSET:
        wanted.append(changes.SetName(sheet, body.player, must_be_known=True))
    if body.unname:
        wanted.append(changes.SetName(sheet, None))
    if body.unrecognise:
        wanted.append(changes.RejectRecognition(sheet))
    if body.swap is not UNSET:
        wanted.append(changes.SwapNames(sheet, body.swap))
    for cell in body.reset:
        wanted.append(changes.SetCell(sheet, CELL_NAMES.index(cell), None))
    for cell, digit in body.cells.items():
        wanted.append(
            changes.SetCell(sheet, CELL_NAMES.index(cell), EMPTY if digit is None else digit)
        )
    return wanted


def _membership_changes(sheet: str, body: bodies.SheetBody) -> list[Change[None]]:
    """Parse the keys that are about where the sheet belongs."""
    wanted: list[Change[None]] = []
    if body.retake is not UNSET:
        wanted.append(changes.MarkRetake(sheet, body.retake))
    if body.part:
        wanted.append(changes.SeparatePhoto(sheet))
    if body.move is not UNSET:
        wanted.append(changes.MoveSheet(sheet, body.move))
    if body.dropped is not UNSET:
        wanted.append(changes.DropSheet(sheet, body.dropped))
    return wanted


async def change_sheet(request: Request) -> Response:
    """Apply the changes that the body lists."""
    sheet = request.path_params["sheet"]
    body = await bodies.read_json(request, bodies.SheetBody)
    wanted = _content_changes(sheet, body) + _membership_changes(sheet, body)

    def work(step: Step) -> None:
        game_holding(step.db, sheet)  # This refuses a sheet that is gone, even for an empty body.
        for change in wanted:
            apply(step, change)
        if len(body.cells) > 1:  # Otherwise the history would name only the last cell.
            step.describe_on(sheet, "step.cells", count=len(body.cells))

    return await in_step(request, work)


async def remove_sheet(request: Request) -> Response:
    """Take a sheet out of the scorebook."""
    return await applied(request, [changes.RemoveSheet(request.path_params["sheet"])])


async def sheet_jpeg(request: Request) -> Response:
    """Respond with a sheet's "field", its "paper", its whole "photo", or its "result"."""
    sheet_id = request.path_params["sheet"]
    kind = request.path_params["kind"]

    def draw(db: Database, words: Words) -> Response:
        game_id = game_holding(db, sheet_id)
        if kind == "result":
            game, _ = view.evening_of(db, game_id, words)
            sheet = next(sheet for sheet in game.sheets if sheet.id == sheet_id)
            image = result_picture(pictures.field_of(db, sheet_id), sheet, game, words)
            return jpeg(image, view.file_name(game, words, sheet.player))
        for sheet_photo in load_sightings(db, "id", [sheet_id]):
            if kind == "photo" and (photo := whole_photo(db, sheet_photo)):
                return _preview(photo)
            if kind in ("field", "paper"):
                flatten = field_picture if kind == "field" else pictures.paper_picture
                with suppress(ScanError):
                    return jpeg(flatten(*best_picture(db, sheet_photo)))
        raise GoneError("web.photo-erased" if kind == "photo" else "error.no-photo-kept")

    return await drawn(request, draw)


async def sheet_analysis(request: Request) -> Response:
    """Respond with what a sheet's digits could have scored, under its game's rules."""
    sheet_id = request.path_params["sheet"]

    def work() -> Response:
        with book_of(request).read() as db:
            (game,) = load_games(db, [game_holding(db, sheet_id)])
        sheet = next(sheet for sheet in game.sheets if sheet.id == sheet_id)
        digits = analysis.complete_digits(sheet)
        if not digits:
            raise analysis.why_no_analysis(sheet)
        return JSONResponse(analysis.analysis_json(digits, game.rules))

    return await heavy(work)


ROUTES = [
    Route("/api/photos", upload, methods=["POST"]),
    Route("/api/preview", preview, methods=["POST"]),
    Route("/api/sheets/{sheet}", show_game),
    Route("/api/sheets/{sheet}", change_sheet, methods=["PATCH"]),
    Route("/api/sheets/{sheet}", remove_sheet, methods=["DELETE"]),
    Route("/api/sheets/{sheet}/analysis", sheet_analysis),
    Route("/api/sheets/{sheet}/{kind}.jpg", sheet_jpeg),
]
