"""The routes of one game: the one on the page, or any that is kept."""

import re

from msgspec import UNSET
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_vision.book import game_edits, page
from kq_vision.book.database import Database
from kq_vision.book.editing import Edit
from kq_vision.errors import ConflictError
from kq_vision.parsing import clean_name, parse_day, parse_total
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.report.spreadsheet import as_csv
from kq_vision.sheets import Game, ScanResult
from kq_vision.web import bodies, pictures, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import words_of
from kq_vision.web.responses import book_of, current_game, drawn, edited, jpeg, saved_as
from kq_vision.words import Words


def _meant(request: Request, db: Database) -> tuple[Game, ScanResult]:
    """Load the game that the path names, or else the one on the page, with its evening."""
    if "game" in request.path_params:
        return view.evening_of(db, request.path_params["game"], words_of(request))
    return view.current_evening(db, words_of(request))


def _total(given: bodies.Total) -> tuple[str, int]:
    return clean_name(given.player), parse_total(given.points)


async def show_current(request: Request) -> Response:
    return await run_in_threadpool(current_game, request)


async def change_current(request: Request) -> Response:
    change = await bodies.read_json(request, bodies.CurrentGameBody)
    if change.complete == change.one_game:  # Exactly one of the two must be given.
        raise RefusedError(400, "web.bad-request")
    act = page.complete_game if change.complete else page.confirm_sheets
    return await edited(request, lambda edit: act(edit, page.current_game(edit.db)))


async def end_current(request: Request) -> Response:
    carried = list(filter(None, request.query_params.get("carry", "").split(",")))
    return await edited(request, lambda edit: page.next_game(edit, carried))


def show_kept(request: Request) -> Response:
    with book_of(request).read() as db:
        return JSONResponse(view.kept_view(db, request.path_params["game"], words_of(request)))


async def change_kept(request: Request) -> Response:
    change = await bodies.read_json(request, bodies.KeptGameBody)

    def make(edit: Edit) -> None:
        game, _ = _meant(request, edit.db)
        if change.total is not UNSET:
            game_edits.set_total(edit, game, *_total(change.total))
        if change.complete:
            page.complete_game(edit, game.id)
        if change.accepted is not UNSET:
            game_edits.accept(edit, game, change.accepted)

    return await edited(request, make)


async def remove_kept(request: Request) -> Response:
    return await edited(
        request, lambda edit: game_edits.remove_game(edit, _meant(request, edit.db)[0])
    )


async def add_game(request: Request) -> Response:
    """Begin a game with a known total. `added` is the game's id."""
    change = await bodies.read_json(request, bodies.NewGameBody)
    day, (player, points) = parse_day(change.day, "day"), _total(change.total)

    def work() -> Response:
        with page.page_edit(book_of(request)) as edit:
            rules = request.app.state.rules()
            key = game_edits.add_game(edit, day, rules, player, points)
            edit.describe("step.total", player=player)
        return current_game(request, edit.step, added=key)

    return await run_in_threadpool(work)


async def csv(request: Request) -> Response:
    def write(db: Database, words: Words) -> Response:
        game, _ = _meant(request, db)
        headers = saved_as(f"{view.file_name(game, words)}.csv")
        return Response(as_csv([game], words, by_day=True), 200, headers, "text/csv")

    return await drawn(request, write)


async def ranking(request: Request) -> Response:
    def draw(db: Database, words: Words) -> Response:
        game, evening = _meant(request, db)
        if not game.sheets:
            raise RefusedError(404, "page.nobody")
        fields = {s.id: field for s in game.counted if (field := pictures.field_of(db, s.id))}
        title = words("game", number=game.number)
        image = ranking_picture(
            game, fields, words, title, view.for_sentences(evening, words).sheets
        )
        return jpeg(image, view.file_name(game, words))

    return await drawn(request, draw)


def undo(request: Request) -> Response:
    if not re.fullmatch("[0-9]{1,15}", request.path_params["step"]):
        raise ConflictError("undo.gone")
    book_of(request).undo(int(request.path_params["step"]))
    return current_game(request)


ROUTES = [
    Route("/api/game", show_current),
    Route("/api/game", change_current, methods=["PATCH"]),
    Route("/api/game", end_current, methods=["DELETE"]),
    Route("/api/game.csv", csv),
    Route("/api/game.jpg", ranking),
    Route("/api/book", add_game, methods=["POST"]),
    Route("/api/book/{game}.csv", csv),
    Route("/api/book/{game}.jpg", ranking),
    Route("/api/book/{game}", show_kept),
    Route("/api/book/{game}", change_kept, methods=["PATCH"]),
    Route("/api/book/{game}", remove_kept, methods=["DELETE"]),
    Route("/api/undo/{step}", undo, methods=["POST"]),
]
