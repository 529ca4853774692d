import io
import select
import socket
import time
from contextlib import ExitStack

import httpx
import pytest
from PIL import Image

from kq_rules import Rules
from kq_vision.app.evening import MAX_SHEETS, Evening, RefusedError
from kq_vision.store.stores import Stores
from kq_vision.store.uploads import FILE_NAME
from kq_vision.web.app import MAX_WAITING, create_app
from tests.helpers import (
    SCRIBBLED,
    SHEET,
    encode,
    page,
    scan_json,
    shoot,
    throws,
)


def test_every_route_refuses_a_request_without_the_token(server, tmp_path):
    (sheet,) = server.upload(SHEET.read_bytes()).json()["added"]
    routes = create_app(Evening(Stores(tmp_path, print), Rules()), "", None).routes
    assert len(routes) == 7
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
            path = route.path.format(name="main.js", sheet=sheet, kind="field")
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
    ):
        assert (
            server.client.patch(f"/api/sheets/{before[0]['id']}", content=body).status_code == 400
        )
    assert server.sheets() == before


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
        assert server.sheets() == []
    assert any(server.upload(b"").status_code == 422 or time.sleep(0.05) for _ in range(200))


def test_a_full_game_refuses_another_sheet(home):
    table = Evening(Stores(home, print), Rules())
    for number in range(MAX_SHEETS):
        table.add(SHEET.read_bytes() + bytes(number), "", None)
    with pytest.raises(RefusedError, match="20 sheets"):
        table.add(SCRIBBLED.read_bytes(), "", None)


def test_pictures_carry_no_location(server):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[2] = (52.0, 31.0, 0.0)
    (sheet,) = server.upload(encode(Image.open(SHEET), exif=exif)).json()["added"]
    for kind in ("field", "result"):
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
