"""The routes of the whole scorebook: standings, players, files and house rules."""

import re
import shutil
import tempfile
from dataclasses import asdict
from datetime import date, datetime
from pathlib import Path
from typing import IO

from msgspec import UNSET
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from kq_rules import Points, Rules, RulesError
from kq_vision.actions import changes
from kq_vision.actions.step import Change, Step, apply, new_step
from kq_vision.book.backup import write_backup
from kq_vision.book.database import Database
from kq_vision.book.queries import (
    Filter,
    chosen_games,
    count_unrescorable,
    look_up,
    rescorable,
    years,
)
from kq_vision.book.verdicts import load_games
from kq_vision.days import parse_day
from kq_vision.errors import UsageError
from kq_vision.home import home_rules
from kq_vision.photos.times import game_day
from kq_vision.report import notes, standings
from kq_vision.report.book_json import book_rows
from kq_vision.report.book_picture import book_picture
from kq_vision.report.evening_picture import evening_picture
from kq_vision.report.files import file_stem
from kq_vision.report.imported import import_report
from kq_vision.report.news import load_news
from kq_vision.report.scan_json import Json
from kq_vision.report.spreadsheet import csv_bytes
from kq_vision.web import bodies, book_view
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import words_of
from kq_vision.web.responses import (
    applied,
    book_of,
    current_game,
    drawn,
    heavy,
    in_step,
    jpeg,
    message_of,
    saved_as,
    with_file,
)
from kq_vision.words import Words


def _home(request: Request) -> Path:
    return book_of(request).path.parent


def _number(request: Request, name: str, default: int = 0) -> int:
    text = request.query_params.get(name) or str(default)
    if not re.fullmatch("[0-9]{1,6}", text):
        raise RefusedError(400, "web.bad-request")
    return int(text)


def _chosen(request: Request, db: Database) -> Filter:
    """Read which games are meant: those of a `day`, a `year` or a `player`."""
    query = request.query_params
    player = query.get("player") or None
    if "day" in query:
        day = parse_day(query["day"], "day")
        return Filter(day, day, player)
    is_last = query.get("year") == "last"
    year = max(years(db), default=0) if is_last else _number(request, "year")
    if year > date.max.year:
        raise RefusedError(400, "web.bad-request")
    return Filter(date(year, 1, 1), date(year, 12, 31), player) if year else Filter(player=player)


def show_book(request: Request) -> Response:
    """Respond with the standings, and one page of the list of games."""
    with book_of(request).read() as db:
        chosen = _chosen(request, db)
    skipped = _number(request, "skip")
    count = _number(request, "limit", book_view.PAGE_GAMES)
    return JSONResponse(
        book_view.book_page(book_of(request), chosen, skipped, count, words_of(request))
    )


async def book_jpeg(request: Request) -> Response:
    """Draw a day's evening, or else the standings."""

    def draw(db: Database, words: Words) -> Response:
        view = look_up(db, _chosen(request, db))
        if "day" in request.query_params and view.games:
            stem = file_stem("kreuz-und-quer", view.filter.since, words("book.evening"))
            news = load_news(db, [game.id for game in view.games], words)
            return jpeg(evening_picture(book_view.labelled(view, words), words, news), stem)
        if not view.standings:
            raise RefusedError(404, "book.no-picture")
        stem = file_stem("kreuz-und-quer", standings.title(view, words))
        return jpeg(book_picture(view, words), stem)

    return await drawn(request, draw)


async def book_csv(request: Request) -> Response:
    """Respond with the chosen games as a table."""

    def write(db: Database, words: Words) -> Response:
        games = load_games(db, [game.id for game in chosen_games(db, _chosen(request, db))])
        headers = saved_as(f"{file_stem('kreuz-und-quer', words('page.book'))}.csv")
        return Response(csv_bytes(book_rows(games, words), words), 200, headers, "text/csv")

    return await drawn(request, write)


async def change_player(request: Request) -> Response:
    """Rename a player, or say whether the player is a guest."""
    body = await bodies.read_json(request, bodies.PlayerBody)
    wanted: list[Change[object]] = []
    if body.guest is not UNSET:
        wanted.append(changes.SetGuest(body.player, body.guest))
    if body.name is not UNSET:
        wanted.append(changes.RenamePlayer(body.player, body.name))
    return await applied(request, wanted)


async def back_up(request: Request) -> Response:
    """Respond with a back-up of the whole scorebook."""

    def write() -> Response:
        try:
            folder = tempfile.TemporaryDirectory()
            path = Path(folder.name, f"kreuz-und-quer-{date.today()}.sqlite3")
            write_backup(book_of(request), path)
        except OSError as error:
            raise RefusedError(507, "web.no-room", reason=error) from error
        return FileResponse(
            path,
            headers=saved_as(path.name),
            media_type="application/octet-stream",
            background=BackgroundTask(folder.cleanup),
        )

    return await heavy(write)


async def import_games(request: Request) -> Response:
    """Take in an old list or a back-up. Its `file` name is only for the messages."""
    words = words_of(request)
    stem, _, ending = request.query_params.get("file", "upload.csv").rpartition(".")

    def work(file: IO[bytes]) -> Response:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{file_stem(stem)}.{file_stem(ending)[:8]}")
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            change = changes.ImportFile(path, _home(request), request.app.state.rules())
            with new_step(book_of(request)) as step:
                imported = apply(step, change)
        remarks = [message_of(remark, words) for remark in imported.remarks]
        remarks += import_report(imported, words, on_page=True)
        return current_game(request, step.id, remarks=remarks)

    return await with_file(request, work)


def show_rules(request: Request) -> Response:
    """Respond with the house rules. `others` counts the games that were scored by other rules."""
    words = words_of(request)
    try:
        rules = home_rules(_home(request))
        in_force = request.app.state.rules()  # Flags of kq-serve may overrule the file.
        problem = "" if rules == in_force else words("web.rules-overruled")
    except UsageError as error:
        rules = in_force = Rules()
        problem = message_of(error, words)
    with book_of(request).read() as db:
        others = {
            "all": len(rescorable(db, in_force)),
            "today": len(rescorable(db, in_force, game_day(datetime.now()))),
            "left_out": count_unrescorable(db, in_force),
        }
    return JSONResponse(
        {"rules": asdict(rules), "usual": asdict(Rules()), "problem": problem, "others": others}
    )


def _rules_of(values: bodies.RuleValues) -> Rules:
    try:
        return Rules(
            diagonals=values.diagonals,
            pair_with_four=values.pair_with_four,
            pair_with_straight=values.pair_with_straight,
            points=Points(**values.points),
        )
    except (RulesError, TypeError) as error:
        raise RefusedError(400, "web.bad-rules") from error


async def change_rules(request: Request) -> Response:
    """Write new house rules. Kept games keep theirs until they are rescored."""
    body = await bodies.read_json(request, bodies.RulesBody)
    seen = _rules_of(body.seen) if body.seen else None
    return await applied(request, [changes.SetHouseRules(_home(request), _rules_of(body), seen)])


async def rescore(request: Request) -> Response:
    """Score all games, or only `today`'s, by the rules in force."""
    body = await bodies.read_json(request, bodies.RescoreBody)
    words = words_of(request)
    since = game_day(datetime.now()) if body.today else date.min

    def work(step: Step) -> Json:
        rules = request.app.state.rules()
        rescored = apply(step, changes.Rescore(rescorable(step.db, rules, since), rules))
        remarks = [words("book.done.rescore", count=len(rescored))]
        if left_out := count_unrescorable(step.db, rules, since):
            remarks.append(words("page.not-rescored", count=left_out))
        return {"remarks": [*remarks, *notes.changed_winners(rescored, words)]}

    return await in_step(request, work)


ROUTES = [
    Route("/api/book", show_book),
    Route("/api/book.jpg", book_jpeg),
    Route("/api/book.csv", book_csv),
    Route("/api/players", change_player, methods=["PATCH"]),
    Route("/api/backup", back_up),
    Route("/api/import", import_games, methods=["POST"]),
    Route("/api/rules", show_rules),
    Route("/api/rules", change_rules, methods=["PUT"]),
    Route("/api/rescore", rescore, methods=["POST"]),
]
