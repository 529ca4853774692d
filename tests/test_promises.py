"""What releases d306265 and b5e42e4 offered to programs. Add to this file; never take away.

It uses only what a program outside could: the public names, the commands and the routes.
"""

import csv
import dataclasses
import inspect
import io
import json
import shutil

import pytest

import kq_rules
import kq_vision
from tests.helpers import FIXTURES, SAMPLES, SHEET, TRUTH, book, book_json, run, scan_json
from tests.server import Server

POINTS = "pair triple full_house four five six short_straight long_straight"
SHEET_FIELDS = "id index taken digits confidence uncertain settled corners score total_range"
SIGNATURES = {
    kq_rules.score_line: "digits rules=",
    kq_rules.score_sheet: "rows rules=",
    kq_rules.rank: "totals",
    kq_rules.load_rules: "path",
    kq_rules.Combination: "name digits points",
    kq_rules.LineScore: "points combinations",
    kq_rules.SheetScore: "rows columns main anti",
    kq_rules.Points: " ".join(f"*{name}=" for name in POINTS.split()),
    kq_rules.Rules: "*diagonals= *pair_with_four= *pair_with_straight= *points=",
    kq_rules.RulesError: "problem key= detail=",
    kq_vision.scan: "path_or_bytes *rules= *engine=",
    kq_vision.scan_games: "paths rules= engine=",
    kq_vision.ScanResult: "sheets games errors skipped",
    kq_vision.Game: "*id *played *rules *sheets *cross_checked *disagreements *doubts *kept=",
    kq_vision.Sheet: " ".join(f"*{name}" for name in SHEET_FIELDS.split()),
}
ERROR_CODES = {
    "NotFoundError": "not-found",
    "UnreadableError": "unreadable",
    "TooLargeError": "too-large",
    "NoSheetError": "no-sheet",
    "CutOffError": "cut-off",
}
SHARED_FLAGS = "--lang --rules --diagonals --version --help -h"
FLAGS = {
    "kq-scan": "--json --csv --out --review --no-review --fix --name --corners --forget --game"
    " --no-game --engine --debug --since --today --keep --move --drop --retake --complete"
    " --restore --summary --separator",
    "kq-score": "--json --join --name",
    "kq-sheet": "--paper --per-page",
    "kq-serve": "--lan --port --new-token --address",
}
SHEET_KEYS = f"{SHEET_FIELDS} photo player game duplicate_of status"
PAGE_SHEET_KEYS = """id player name rank total range digits uncertain unreadable corners bars notes
duplicate_of"""
CELLS = " ".join(f"{column}{row}" for row in "123456" for column in "ABCDEF").replace(" ", ",")
COLUMNS = {
    "en": "Date,Game,Player,Rank,Status,Total,Row 1,Row 2,Row 3,Row 4,Row 5,Row 6,Column A,"
    "Column B,Column C,Column D,Column E,Column F,Diagonal A1–F6,Diagonal F1–A6,"
    f"{CELLS},To check,Photo,Id,House rules",
    "de": "Datum,Spiel,Name,Platz,Status,Summe,Zeile 1,Zeile 2,Zeile 3,Zeile 4,Zeile 5,Zeile 6,"
    "Spalte A,Spalte B,Spalte C,Spalte D,Spalte E,Spalte F,Diagonale A1–F6,Diagonale F1–A6,"
    f"{CELLS},Zu prüfen,Foto,Kennung,Hausregeln".replace(",", ";"),
}


def holds(document, keys):
    return set(keys.split()) <= set(document)


def test_the_public_names():
    assert {each.__name__ for each in SIGNATURES} <= {*kq_rules.__all__, *kq_vision.__all__}
    assert {*ERROR_CODES, "KqError", "ScanError", "EngineError"} <= set(kq_vision.__all__)
    for name, code in ERROR_CODES.items():
        error = getattr(kq_vision, name)
        assert (error.code, issubclass(error, kq_vision.ScanError)) == (code, True)
    for error in (kq_vision.ScanError, kq_vision.EngineError):
        assert issubclass(error, kq_vision.KqError)


@pytest.mark.parametrize("function", SIGNATURES, ids=lambda function: function.__name__)
def test_arguments_keep_their_place_and_new_ones_are_optional(function):
    now = [
        "*" * (each.kind is each.KEYWORD_ONLY) + name + "=" * (each.default is not each.empty)
        for name, each in inspect.signature(function).parameters.items()
    ]
    released = SIGNATURES[function].split()
    positional = [name for name in released if not name.startswith("*")]
    assert now[: len(positional)] == positional
    assert set(released) <= set(now)  # Arguments that must be named have no order.
    assert all(name.endswith("=") for name in set(now) - set(released))


def test_a_sheet_is_plain_data():
    (sheet,) = kq_vision.scan(SHEET)
    assert sheet == kq_vision.scan(SHEET.read_bytes())[0]
    assert holds(json.loads(json.dumps(dataclasses.asdict(sheet))), SHEET_FIELDS)
    assert (sheet.status, sheet.score.total) == ("scored", TRUTH["sheet.jpg"]["total"])


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags(command):
    assert holds(run(command, "--help").stdout.split(), f"{FLAGS[command]} {SHARED_FLAGS}")


def test_the_exit_statuses(tmp_path):
    calls = [
        ("kq-scan", SHEET),
        ("kq-scan", SHEET, tmp_path / "missing.jpg"),
        ("kq-scan", SHEET, "--fix", "A1=empty"),
        ("kq-score", SHEET),
        ("kq-scan", SHEET, "--no-such-flag"),
    ]
    assert [run(*call).returncode for call in calls] == [0, 1, 1, 1, 2]


def test_json_version_1():
    document = scan_json(SAMPLES / "evening", "missing.jpg", status=1)
    sheet, game = document["sheets"][0], document["games"][0]
    assert document["version"] == 1
    assert holds(document["rules"], "diagonals pair_with_four pair_with_straight points")
    assert holds(document["rules"]["points"], POINTS)
    assert holds(sheet, SHEET_KEYS)
    assert holds(sheet["score"], "rows columns diagonals total")
    assert holds(sheet["score"]["diagonals"], "main anti")
    assert holds(game, "ranking cross_checked disagreements")
    assert holds(game["ranking"][0], "rank sheet player total")
    assert holds(document["errors"][0], "photo code message")
    typed = json.loads(run("kq-score", SAMPLES / "typed.txt", "--json").stdout)
    assert holds(typed, "version rules digits score")


def test_a_sheets_id_comes_from_its_photo():
    assert kq_vision.scan(FIXTURES / "simulated-v1.jpg")[0].id == "bd670b73"


@pytest.mark.parametrize("language", COLUMNS)
def test_the_csvs_columns_come_first(language, tmp_path):
    run("kq-scan", SHEET, "--csv", tmp_path / "t.csv", "--lang", language)
    assert (tmp_path / "t.csv").read_text("utf-8-sig").startswith(COLUMNS[language])


def test_the_routes(server):
    client = server.client
    assert [client.get(path).status_code for path in ("/", "/static/style.css")] == [200, 200]
    game = server.upload(SHEET.read_bytes(), name="Anna").json()
    assert holds(game, "sheets winner notes added")
    assert holds(game["sheets"][0], PAGE_SHEET_KEYS)
    assert holds(game["sheets"][0]["bars"]["row-0"], "label cells points combination")
    address = f"/api/sheets/{game['added'][0]}"
    change = {"name": "Oma", "cells": {"C2": 1, "D3": None}}
    (sheet,) = client.patch(address, json=change).json()["sheets"]
    assert (sheet["name"], sheet["digits"]["C2"], sheet["digits"]["D3"]) == ("Oma", 1, None)
    for kind in ("field", "result"):
        assert client.get(f"{address}/{kind}.jpg").headers["content-type"] == "image/jpeg"
    table = client.get("/api/game.csv").content.decode("utf-8-sig")
    assert table.startswith(COLUMNS["en"])
    assert [row["Player"] for row in csv.DictReader(io.StringIO(table))] == ["Oma"]
    assert client.delete(address).json()["sheets"] == []
    refusal = client.delete(address)
    assert (refusal.status_code, holds(refusal.json(), "code message")) == (404, True)
    assert server.upload(b"no photo").status_code == 422
    corners = ",".join(str(number) for pair in TRUTH["sheet.jpg"]["corners"] for number in pair)
    assert len(server.upload(SHEET.read_bytes(), corners=corners).json()["sheets"]) == 1
    assert client.delete("/api/game").json()["sheets"] == []


def test_the_answers_of_version_1_open_whole(home):
    home.mkdir()
    shutil.copy(FIXTURES / "answers-v1.sqlite3", home / "answers.sqlite3")
    for _ in range(2):  # while it is migrated, and after
        (sheet,) = scan_json(FIXTURES / "simulated-v1.jpg", status=1)["sheets"]
        assert (sheet["player"], sheet["digits"][1][2], sheet["digits"][5][5]) == ("Käthe", 4, None)


def test_the_pages_store_of_version_1_opens_whole(home):
    home.mkdir()
    for name in ("answers", "table"):
        shutil.copy(FIXTURES / f"{name}-v1.sqlite3", home / f"{name}.sqlite3")
    server = Server()
    try:
        (sheet,) = server.sheets()
        assert (server.token, sheet["name"], sheet["digits"]["C2"]) == ("a-fixture", "Käthe", 4)
    finally:
        server.stop()


# Release b5e42e4 added the rest. tests/book/test_migration.py opens what it stored.

BOOK_FLAGS = """--since --today --player --game --all --csv --separator --out --name --drop
--restore --accept --reopen --remove --rename --forget-player --json --lang --version --help -h"""
LATER_SHEET_FIELDS = """photo page player named_by unnamed suggested game duplicate_of dropped
answered unreadable twelves options remarks status"""
SHOWN = FIXTURES / "home-b5e42e4/shown"


def keys_of(value, path=""):
    """Every key in a JSON value, with the way to it."""
    if isinstance(value, list):
        return {path} | {key for each in value for key in keys_of(each, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path} | {key for name, each in items for key in keys_of(each, f"{path}/{name}")}


def released(name):
    return keys_of(json.loads((SHOWN / name).read_bytes()))


def test_scan_games():
    result = kq_vision.scan_games([SAMPLES / "two-games"])
    game, sheet = result.games[0], result.sheets[0]
    assert all(hasattr(sheet, name) for name in LATER_SHEET_FIELDS.split())
    assert (game.decided, game.kept, len(game.counted), game.doubts) == (True, False, 2, [])
    best = game.ranking[0]
    assert (best.rank, best.player, best.total) == (1, "Oma", 36)
    assert [game.rank_of(each) for each in game.counted if each.id == best.sheet] == [1]
    (error,) = kq_vision.scan_games("missing.jpg").errors
    assert (error.photo, error.code, error.page, result.skipped) == (
        "missing.jpg",
        "not-found",
        None,
        [],
    )


def test_keeping_and_the_books_flags_statuses_json_and_csv(tmp_path):
    assert holds(book("--help").split(), BOOK_FLAGS)
    document = scan_json(SAMPLES / "two-games", "--keep")
    assert holds(document, "skipped")
    assert holds(document["sheets"][0], "page named_by dropped suggested")
    assert holds(document["games"][0], "id played kept decided doubts")
    typed = run("kq-score", SAMPLES / "typed.txt", "--json", "--join", "last", "--name", "Opa")
    assert holds(json.loads(typed.stdout), "game sheet")
    book("--game", "last", "--fix", "Anna:A1=empty")
    assert keys_of(book_json()) >= released("book.json")
    assert keys_of(book_json("--game", "last")) >= released("game-b6e71163.json")
    book("--csv", tmp_path / "a.csv")
    columns = (SHOWN / "book.csv").read_text("utf-8-sig").splitlines()[0]
    assert (tmp_path / "a.csv").read_text("utf-8-sig").startswith(columns)
    calls = [], ["--game", "nothing"], ["--rename", "Oma=Anna"], ["--csv", tmp_path / "a.csv/b"]
    assert [run("kq-book", *call).returncode for call in calls] == [0, 2, 1, 1]


def test_the_routes_of_an_evening(server):
    client, folder = server.client, SAMPLES / "two-games"

    def send(name):
        return server.upload((folder / f"{name}.jpg").read_bytes(), name=name[:-2]).json()

    (anna,), first = send("Anna 1")["added"], send("Oma 1")
    assert holds(first, "problems undo game decided doubts earlier standings")
    assert holds(first["doubts"][0], "code sheet other cells message choices")
    assert client.patch("/api/game", json={"one_game": True}).status_code == 200
    assert client.patch("/api/game", json={"complete": True}).json()["decided"]
    for path in ("game.jpg", f"sheets/{anna}/paper.jpg", f"sheets/{anna}/photo.jpg"):
        assert client.get(f"/api/{path}").headers["content-type"] == "image/jpeg"
    assert (
        client.post("/api/preview", content=SHEET.read_bytes()).headers["Photo-Size"] == "1200,900"
    )
    before = server.sheets()
    changes = {"dropped": True}, {"cells": {"A1": None}, "reset": ["B1"]}, {"corners": None}
    for change in (*changes, {"retake": "own"}, {"move": first["added"][0]}):
        step = client.patch(f"/api/sheets/{anna}", json=change).json()["undo"]
        assert client.post(f"/api/undo/{step}").json()["sheets"] == before
    assert client.post(f"/api/undo/{step}").status_code == 409
    assert client.delete("/api/game", params={"game": first["game"]}).json()["sheets"] == []
    assert client.delete("/api/game", params={"game": first["game"]}).status_code == 409
    send("Anna 2"), send("Oma 2")
    # The docs never gave these keys a meaning, and no page reads them.
    withdrawn = {"/sheets/status", "/sheets/upcoming", "/earlier/played", "/way_back"}
    promised = {key for key in released("page.json") - withdrawn if "/doubts/" not in key}
    assert keys_of(server.game()) >= promised
    shown = client.get("/api/book").json()
    assert (len(shown["standings"]), len(shown["games"])) == (2, 2)
    kept = client.get(f"/api/book/{shown['games'][0]['id']}").json()
    assert holds(kept["sheets"][0], "player total won digits bars")
