"""The routes of one game. "/api/game" is the game on the page, and "/api/book/ID" any kept one."""

from msgspec import UNSET
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_rules.standings import name_key
from kq_vision.actions import changes
from kq_vision.actions.confirmations import ask_before_replacing_total
from kq_vision.actions.step import Change, Step, apply
from kq_vision.book import page_state
from kq_vision.book.database import Database
from kq_vision.book.queries import load_game
from kq_vision.days import parse_day
from kq_vision.parsing import clean_name, parse_total
from kq_vision.report import notes
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.report.scan_json import Json
from kq_vision.report.spreadsheet import as_csv
from kq_vision.sheets import Game
from kq_vision.web import bodies, pictures, view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import words_of
from kq_vision.web.responses import (
    applied,
    book_of,
    drawn,
    in_step,
    is_set,
    jpeg,
    saved_as,
)
from kq_vision.words import Words


def _game_id(request: Request, db: Database) -> str:
    """Return the id in the path, or else that of the game on the page, which may be empty."""
    return str(request.path_params.get("game") or page_state.current_game(db))


def show_game(request: Request) -> Response:
    """Respond with a game and its evening."""
    with book_of(request).read() as db:
        return JSONResponse(view.game_view(db, _game_id(request, db), words_of(request)))


def _game_changes(game: Game, body: bodies.GameBody) -> list[Change[None]]:
    wanted: list[Change[None]] = []
    if body.total is not UNSET:
        wanted.append(changes.SetTotal(game.id, body.total.player, parse_total(body.total.points)))
    if body.one_game:
        wanted.append(changes.ConfirmSheets(game.id))
    if body.complete:
        wanted.append(changes.CompleteGame(game.sheets[0].id))
    if body.accepted is not UNSET:
        wanted.append(changes.AcceptGame(game.id, body.accepted))
    return wanted


def _remarks_on_totals(game: Game, players: list[str], words: Words) -> list[str]:
    """Say which of the totals that were just entered are unlikely, and how to take them back."""
    warnings = notes.unlikely_totals(game, players, words)
    return [*warnings, words("page.slip-hint")] if warnings else []


async def change_game(request: Request) -> Response:
    """Apply the changes that the body lists. A game that has no sheet yet stays as it is."""
    body = await bodies.read_json(request, bodies.GameBody)
    if body == bodies.GameBody():
        raise RefusedError(400, "web.bad-request")

    def work(step: Step) -> Json | None:
        game_id = _game_id(request, step.db)
        if not game_id:
            return None
        game = load_game(step.db, game_id)
        if body.total is not UNSET and is_set(request, "ask"):
            ask_before_replacing_total(game, body.total.player)
        for change in _game_changes(game, body):
            apply(step, change)
        if body.total is UNSET:
            return None
        players = [clean_name(body.total.player)]
        return {"remarks": _remarks_on_totals(step.game(game_id), players, words_of(request))}

    return await in_step(request, work)


async def start_next_game(request: Request) -> Response:
    """End the game on the page. The sheets in `carry` begin the next one."""
    carried = [sheet for sheet in request.query_params.get("carry", "").split(",") if sheet]
    return await applied(request, [changes.StartNextGame(carried)])


async def remove_game(request: Request) -> Response:
    """Take a game out of the scorebook."""
    return await applied(request, [changes.RemoveGame(request.path_params["game"])])


def _totals_of(body: bodies.NewGameBody) -> list[tuple[str, int]]:
    """Parse each player's points. There must be a player, and none may come twice."""
    totals: dict[str, tuple[str, int]] = {}
    for total in body.totals if body.total is UNSET else [body.total, *body.totals]:
        player = clean_name(total.player)
        if name_key(player) in totals:
            raise RefusedError(400, "web.name-twice", player=player)
        totals[name_key(player)] = player, parse_total(total.points)
    if not totals:
        raise RefusedError(400, "web.bad-request")
    return list(totals.values())


async def add_game(request: Request) -> Response:
    """Enter a game of known totals. The response has the game's id as `added`."""
    body = await bodies.read_json(request, bodies.NewGameBody)
    day = parse_day(body.day, "day")
    totals = _totals_of(body)

    def work(step: Step) -> Json:
        game_id = apply(step, changes.AddGame(day, request.app.state.rules(), totals))
        players = [player for player, _ in totals]
        remarks = _remarks_on_totals(step.game(game_id), players, words_of(request))
        return {"added": game_id, "remarks": remarks}

    return await in_step(request, work)


async def game_csv(request: Request) -> Response:
    """Respond with a game as a table."""

    def write(db: Database, words: Words) -> Response:
        game, _ = view.evening_of(db, _game_id(request, db), words)
        headers = saved_as(f"{view.file_name(game, words)}.csv")
        return Response(as_csv([game], words, by_day=True), 200, headers, "text/csv")

    return await drawn(request, write)


async def game_jpeg(request: Request) -> Response:
    """Respond with a picture of a game's ranking."""

    def draw(db: Database, words: Words) -> Response:
        game, evening = view.evening_of(db, _game_id(request, db), words)
        if not game.sheets:
            raise RefusedError(404, "page.nobody")
        fields = {s.id: field for s in game.counted if (field := pictures.field_of(db, s.id))}
        title = words("game", number=game.number)
        all_sheets = view.for_sentences(evening, words).sheets
        image = ranking_picture(game, fields, words, title, all_sheets)
        return jpeg(image, view.file_name(game, words))

    return await drawn(request, draw)


ROUTES = [
    Route("/api/game.csv", game_csv),
    Route("/api/game.jpg", game_jpeg),
    Route("/api/game", show_game),
    Route("/api/game", change_game, methods=["PATCH"]),
    Route("/api/game", start_next_game, methods=["DELETE"]),
    Route("/api/book", add_game, methods=["POST"]),
    Route("/api/book/{game}.csv", game_csv),
    Route("/api/book/{game}.jpg", game_jpeg),
    Route("/api/book/{game}", show_game),
    Route("/api/book/{game}", change_game, methods=["PATCH"]),
    Route("/api/book/{game}", remove_game, methods=["DELETE"]),
]
