import asyncio
import io
import re
import select
import socket
import sys
import time
from contextlib import ExitStack

import cv2
import httpx
import numpy as np
import pytest
from PIL import Image

from kq_rules import Points, Rules, load_rules
from kq_vision.actions.opening import open_scorebook
from kq_vision.book.scorebook import FILE_NAME
from kq_vision.web.app import STATIC, create_app
from kq_vision.web.bodies import IN_MEMORY_BYTES
from kq_vision.web.responses import MAX_WAITING
from tests.helpers import (
    SCRIBBLED,
    SHEET,
    TRUTH,
    book,
    book_json,
    encode,
    need,
    page,
    run,
    scan_json,
    shoot,
    throws,
)
from tools.fill_scorebook import fill_scorebook


def test_every_route_refuses_a_request_without_the_token(server):
    (sheet,) = server.upload(SHEET.read_bytes()).json()["added"]
    routes = create_app(open_scorebook(None), Rules, "", None).routes
    assert len(routes) == 36
    strangers = [
        {},
        {"params": {"token": "wröng"}},
        {"headers": {"Cookie": f"kq-{server.port}=wrong"}},
    ]
    strangers.append(
        {"params": {"token": server.token}, "headers": {"Origin": "http://127.0.0.1:1"}}
    )
    with httpx.Client(base_url=server.base, trust_env=False) as client:
        for route in routes:
            path = route.path.format(name="main.js", sheet=sheet, kind="field", step="a", game="a")
            for method in route.methods:
                assert [client.request(method, path, **how).status_code for how in strangers] == [
                    403
                ] * 4
    assert len(server.sheets()) == 1


def test_it_listens_on_loopback_and_sets_a_strict_cookie_and_policy(server):
    headers = server.client.get(server.address).headers
    assert server.address.startswith("http://127.0.0.1:")
    assert "HttpOnly; SameSite=Strict" in headers["set-cookie"]
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]


def test_the_token_lasts_until_a_new_one_is_asked_for(server):
    first = server.token
    server.restart()
    assert server.token == first
    server.restart("--new-token")
    assert httpx.get(f"{server.base}/?token={first}", trust_env=False).status_code == 403


def test_bad_uploads_get_their_message_and_harm_nothing(server):
    server.upload(SHEET.read_bytes(), name="Anna")
    before = server.sheets()
    for data, query, status, message in [
        (b"", {}, 422, "empty"),
        (SHEET.read_bytes()[:9000], {}, 422, "damaged"),
        (bytes(40_000_001), {}, 413, "40 MB"),
        ((bytes(1_000_000) for _ in range(41)), {}, 413, "40 MB"),
        (SCRIBBLED.read_bytes(), {"corners": "1,2"}, 400, "eight numbers"),
        (SCRIBBLED.read_bytes(), {"name": "x" * 41}, 400, "40 characters"),
    ]:
        answer = server.upload(data, **query)
        assert (answer.status_code, message in answer.json()["message"]) == (status, True)
    for body in (
        b"{",
        b"[]",
        b'{"cells": {"G1": 1}}',
        b'{"cells": {"A1": 12}}',
        b'{"name": 5}',
        b'{"cells": 3}',
        b'{"reset": "A1"}',
        b'{"colour": "red"}',
        b'{"unname": false}',
        b'{"swap": 1}',
        b'{"name": "\\ud800"}',
        b'{"name": "\xff"}',
        b'{"reset": ["A1\\n"]}',
        b'{"cells": {"A1": true}}',
    ):
        assert (
            server.client.patch(f"/api/sheets/{before[0]['id']}", content=body).status_code == 400
        )
    assert server.sheets() == before


def test_bad_requests_about_the_scorebook_are_refused_and_harm_nothing(server, home):
    before = server.upload(SHEET.read_bytes(), name="Anna").json()
    game, rules = f"/api/book/{before['id']}", server.client.get("/api/rules").json()["rules"]
    total = {"player": "Opa", "points": "41"}
    for method, path, body, status in [
        ("GET", "/api/book?year=abc", None, 400),
        ("GET", "/api/book?year=99999", None, 400),
        ("GET", "/api/book?skip=-1", None, 400),
        ("GET", "/api/book?player=Nobody", None, 400),
        ("GET", "/api/book.jpg?day=1999-01-01", None, 404),
        ("GET", "/api/book/nothing.csv", None, 404),
        ("GET", "/api/sheets/nothing", None, 404),
        ("POST", "/api/redo/nothing", None, 409),
        ("POST", f"/api/redo/{before['undo']}", None, 409),
        ("POST", "/api/book", {"day": "2026-01-01", "totals": []}, 400),
        ("DELETE", "/api/book/nothing", None, 404),
        ("PATCH", game, {"total": total | {"points": "many"}}, 400),
        ("PATCH", game, {"total": total | {"player": "Anna"}}, 409),
        ("PATCH", game, {"total": 3}, 400),
        ("PATCH", f"/api/sheets/{before['added'][0]}", {"swap": "nothing"}, 404),
        ("POST", "/api/book", {"total": total}, 400),
        ("POST", "/api/book", {"day": "2026-02-30", "total": total}, 400),
        ("PATCH", "/api/players", {"player": "Anna", "name": " "}, 400),
        ("PATCH", "/api/players", {"guest": True}, 400),
        ("PUT", "/api/rules", {"diagonals": "none"}, 400),
        ("PUT", "/api/rules", rules | {"points": {"pair": -1}}, 400),
        ("PUT", "/api/rules", rules | {"points": {"yahtzee": 50}}, 400),
    ]:
        answer = server.client.request(method, path, json=body)
        assert (path, answer.status_code, "kq-" in answer.json()["message"]) == (
            path,
            status,
            False,
        )
    for data, status in [
        (b"", 400),
        (b"SQLite format 3\0 and no more", 400),
        (bytes(40_000_001), 413),
    ]:
        assert server.client.post("/api/import?file=../a.csv", content=data).status_code == status
    assert server.game()["revision"] == before["revision"]
    assert not (home / "rules.toml").exists()


def test_the_scorebook_comes_in_pages_and_shows_what_another_program_changed(server, home):
    fill_scorebook(home, 45)
    pages = [server.client.get("/api/book", params={"skip": n}).json() for n in (40, 20, 0)]
    assert server.client.get("/api/book").json() == pages[-1]
    listed = [game["id"] for each in pages for game in each["games"]]
    assert listed == [game["id"] for game in book_json()["games"]]
    assert pages[0]["standings"] == book_json()["players"]
    book("--rename", "Oma=Erika")
    assert "Erika" in server.client.get("/api/book").text


def test_the_house_rules_are_written_around_the_familys_comments(server, home):
    file, rules = home / "rules.toml", server.client.get("/api/rules").json()["rules"]
    file.write_bytes(
        '# Omas Wünsche\ndiagonals = "main"  # seit 1987\n[points]\nsix = 30\n'.encode("utf-16")
    )
    rules |= {"diagonals": "none", "pair_with_four": False, "points": {"pair": 2}}
    server.client.put("/api/rules", json=rules).raise_for_status()
    wanted = Rules(diagonals="none", pair_with_four=False, points=Points(pair=2))
    assert load_rules(file) == wanted
    assert file.read_text("utf-8").startswith('# Omas Wünsche\ndiagonals = "none"  # seit 1987\n')
    file.write_text("diagonals = main")
    assert "rules.toml" in server.client.get("/api/rules").json()["problem"]
    server.client.put("/api/rules", json=rules).raise_for_status()
    assert (load_rules(file), "# diagonals = main" in file.read_text()) == (wanted, True)


def test_too_many_waiting_uploads_are_refused_while_it_keeps_answering(server):
    head = (
        f"POST /api/photos?token={server.token} HTTP/1.1\r\nHost: a\r\nContent-Length: 999\r\n\r\n"
    )

    with ExitStack() as stack:
        address = "127.0.0.1", server.port
        stalled = [
            stack.enter_context(socket.create_connection(address)) for _ in range(MAX_WAITING + 1)
        ]
        for connection in stalled:
            connection.sendall(head.encode())
        (refused,) = select.select(stalled, [], [], 60)[0]
        assert refused.recv(100).startswith(b"HTTP/1.1 429")
        assert server.client.post("/api/import").status_code == 429
        assert server.sheets() == []
    assert any(server.upload(b"").status_code == 422 or time.sleep(0.05) for _ in range(200))


def test_without_phones_the_missing_qr_code_is_explained(server):
    response = server.client.get("/api/qr.png")
    assert (response.status_code, "kq-serve --lan" in response.text) == (404, True)


def test_the_qr_code_holds_the_phones_address():
    address = "http://192.168.178.20:8066/?token=secret"
    app = create_app(open_scorebook(None), Rules, "secret", None, address)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app))
    data = asyncio.run(client.get("http://127.0.0.1/api/qr.png?token=secret")).content
    pixels = np.asarray(Image.open(io.BytesIO(data)).convert("L"))
    assert cv2.QRCodeDetector().detectAndDecode(pixels)[0] == address


def test_pictures_carry_no_location(server):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[2] = (52.0, 31.0, 0.0)
    (sheet,) = server.upload(encode(Image.open(SHEET), exif=exif)).json()["added"]
    for kind in ("field", "result", "paper", "photo"):
        data = server.client.get(f"/api/sheets/{sheet}/{kind}.jpg").content
        assert dict(Image.open(io.BytesIO(data)).getexif()) == {}


def test_answers_are_shared_with_kq_scan(server):
    (sheet,) = server.upload(SCRIBBLED.read_bytes(), name="=Oma").json()["added"]
    server.client.patch(f"/api/sheets/{sheet}", json={"cells": {"C2": 1}})
    scanned = scan_json(SCRIBBLED)["sheets"][0]
    assert (scanned["id"], scanned["player"], scanned["digits"][1][2]) == (sheet, "=Oma", 1)
    assert (
        ";'=Oma;" in server.client.get("/api/game.csv", headers={"Accept-Language": "de-DE"}).text
    )


def test_what_is_removed_stays_removed(server, home):
    photo = shoot(page(throws(1)), page(throws(2)), size=(1600, 900)).jpeg()
    first, second = server.upload(photo).json()["added"]
    server.client.delete(f"/api/sheets/{first}")
    server.restart()
    assert [sheet["id"] for sheet in server.sheets()] == [second]
    server.client.delete("/api/game")
    server.restart()
    assert server.sheets() == []
    assert photo[5000:5100] not in (home / FILE_NAME).read_bytes()


def test_a_full_disk_is_told_and_changes_nothing(server):
    need(sys.platform == "linux", "a full disk is simulated by a limit that Linux has")
    answer = server.upload(SHEET.read_bytes(), name="Anna").json()
    address, before = f"/api/sheets/{answer['added'][0]}", server.game()
    with server.full_disk():
        refusals = [
            server.client.patch(address, json={"name": "Oma", "cells": {"A1": 0}}),
            server.client.delete(address),
            server.client.patch("/api/game", json={"complete": True}),
            server.client.delete("/api/game"),
            server.client.post(f"/api/undo/{answer['undo']}"),
            server.upload(SCRIBBLED.read_bytes()),
            server.upload(SCRIBBLED.read_bytes() + bytes(2 * IN_MEMORY_BYTES)),
        ]
        assert [each.status_code for each in refusals] == [507] * 7
        assert "Make room" in refusals[-1].json()["message"]
        assert server.game() == before
    server.restart()
    assert server.game() == before
    assert server.upload(SCRIBBLED.read_bytes()).status_code == 200


def test_a_change_is_made_whole_or_not_at_all(server):
    (sheet,) = server.upload(SHEET.read_bytes(), name="Anna").json()["added"]
    before = server.game()
    for change, status in [
        ({"cells": {"A1": 0}, "name": " "}, 400),
        ({"name": "Oma", "cells": {"A1": 0}, "retake": "nobody"}, 404),
        ({"name": "Oma", "corners": "0,0,1,0,1,1,0,1"}, 400),
    ]:
        assert server.client.patch(f"/api/sheets/{sheet}", json=change).status_code == status
    for route in (f"/api/sheets/{sheet}", "/api/game"):
        assert server.client.delete(route, params={"game": "earlier"}).status_code == 409
    assert server.client.delete("/api/game?carry=nobody").status_code == 404
    assert server.game() == before


def test_a_second_start_leads_to_the_running_page_and_cannot_renew_its_token(server):
    done = run("kq-serve", "--port", server.port)
    assert (done.returncode, done.stdout.strip()) == (0, server.address)
    done = run("kq-serve", "--port", "0", "--new-token")
    assert (done.returncode, "Another kq-serve" in done.stderr) == (1, True)
    token = server.token
    server.restart()
    assert server.token == token


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "PDF"])
def test_corners_mean_the_picture_as_the_page_shows_it(server, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = Image.open(SHEET)
    # Browsers honour the tag in a JPEG only.
    stored = upright.transpose(Image.Transpose.ROTATE_90) if kind == "JPEG" else upright
    data = encode(stored, kind, exif=exif, quality=90)
    preview = server.client.post("/api/preview", content=data)
    size = np.array(preview.headers["photo-size"].split(","), float)
    shown = Image.open(io.BytesIO(preview.content)).resize(upright.size)
    assert np.abs(np.asarray(shown, int) - upright).mean() < 8
    corners = np.array(TRUTH["sheet.jpg"]["corners"]) / upright.size * size
    (sheet,) = server.upload(data, corners=str(corners.tolist())).json()["sheets"]
    assert sheet["total"] == TRUTH["sheet.jpg"]["total"]


def test_saved_files_are_named_by_day_game_and_player(server):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2026:11:07 18:30:00"
    server.upload(encode(Image.open(SCRIBBLED), exif=exif))
    exif.get_ifd(0x8769)[0x9003] = "2026:11:07 19:30:00"
    name = 'Jü"\\/..'
    (sheet,) = server.upload(encode(Image.open(SHEET), exif=exif), name=name).json()["added"]
    endings = {"game.csv": ".csv", "game.jpg": ".jpg", f"sheets/{sheet}/result.jpg": "-J%C3%BC.jpg"}
    for route, ending in endings.items():
        header = server.client.get(f"/api/{route}").headers["content-disposition"]
        assert header.endswith(f"filename*=UTF-8''kreuz-und-quer-2026-11-07-game-2{ending}")


def test_the_page_uses_nothing_that_safari_15_0_lacks():
    """The features that are known to have come later; no Safari runs here."""
    later = {
        "*.html": r"<dialog|popover",
        "*.js": r"\.at\(|structuredClone|showModal|findLast|toSorted|toReversed|Object\.hasOwn"
        r"|randomUUID|AbortSignal\.|\(\?<[=!]|^(export |const |let ).*= \(?await ",
        "*.css": r'\d[dsl]v[hw]|@layer|@container|color-mix|(?<!"; )content: "[^"]*" /'
        r"|,[^{\n]*:(has|focus-visible)|:(has|focus-visible)[^{\n]*,",
    }
    for files, pattern in later.items():
        texts = [path.read_text("utf-8") for path in STATIC.glob(files)]
        assert texts
        assert [m[0] for text in texts for m in re.finditer(pattern, text, re.MULTILINE)] == []
