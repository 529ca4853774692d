"""Marking the corners of a field, in real Chromium at a phone's size."""

import io

import numpy as np
import pillow_heif
from PIL import Image
from playwright.sync_api import expect

from kq_rules import score_sheet
from tests.helpers import encode, lies_on, page, shoot, throws
from tests.web.touch import send, tap, touch


def dot_places(tab):
    return np.array(
        [[b["x"], b["y"]] for b in (d.bounding_box() for d in tab.locator("#stage button").all())]
    )


def drag_dots(tab, places):
    """To these shares of the photo, by touch."""
    tab.locator("#corners-done").tap(trial=True)
    box, screen = tab.locator("#preview").bounding_box(), tab.context.new_cdp_session(tab)
    for dot, (x, y) in zip(tab.locator("#stage button").all(), places, strict=True):
        at = dot.bounding_box()
        start = {"x": at["x"] + at["width"] / 2, "y": at["y"] + at["height"] / 2}
        end = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            touch(screen, kind, *points)
            tab.wait_for_timeout(100)  # any quicker is a fling, which swallows the next tap
    tap(tab, "Read the sheet")


def test_the_dots_stay_after_a_failed_try(phone):
    tab = phone()
    send(tab, encode(np.full((600, 800), 230, np.uint8)))
    tap(tab, "Mark the corners")
    for _ in range(5):
        tab.get_by_role("button", name="Corner 1").press("ArrowLeft")
    moved = dot_places(tab)
    assert moved[0, 0] < moved[3, 0] - 5
    tap(tab, "Read the sheet")
    expect(tab.locator("#corners-message")).to_contain_text("no field")
    after = dot_places(tab)
    assert np.allclose(after - after[0], moved - moved[0], atol=0.5)


def test_the_corners_of_one_sheet_among_six_are_zoomed_in_on(phone, server):
    sheets = [page(throws(1), seed=seed) for seed in range(6)]
    added = server.upload(shoot(*sheets, size=(2400, 1800)).jpeg()).json()["added"]
    tab = phone(address=f"{server.address}#{added[0]}")
    tap(tab, "Mark the corners")
    expect(tab.locator("#stage")).to_be_visible()
    spread = np.ptp(dot_places(tab), axis=0).max()
    assert spread > 3 * 44  # dots' widths
    tap(tab, "Zoom in")
    assert np.ptp(dot_places(tab), axis=0).max() > 1.3 * spread


def test_corners_are_dragged_beyond_the_edge_of_a_heic_with_no_sheet_found(phone):
    drawn = page(throws(1), "bare")
    for x, y in drawn.crossings[range(7), range(7)].astype(int):
        drawn.image[:, x - 5 : x + 6] = drawn.image[y - 5 : y + 6] = drawn.image[0, 0]
    cut = int(drawn.crossings[0, 0, 0]) + 8
    image, file = Image.fromarray(drawn.image[:, cut:]), io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=80)
    tab = phone()
    send(tab, file.getvalue())
    tap(tab, "Mark the corners")
    drag_dots(tab, ((drawn.crossings[[0, 0, 6, 6], [0, 6, 6, 0]] - (cut, 0)) / image.size).tolist())
    expect(tab.locator("#total")).to_have_text(
        str(score_sheet(np.reshape(throws(1), (6, 6))).total)
    )
    corners = tab.evaluate("fetch('/api/game').then((r) => r.json())")["sheets"][0]["corners"]
    assert corners[0][0] < 0


def test_a_sheets_corners_start_where_they_are_and_can_be_turned_and_reset(phone, server):
    (sheet,) = server.upload(encode(page(throws(1)).image), name="Anna").json()["sheets"]
    tab = phone(address=f"{server.address}#{sheet['id']}")
    for taps, turns in ((["Turn", "Turn", "Read the sheet"], 1), (["Reset"], 0)):
        for name in ("Mark the corners", *taps):
            tap(tab, name)
        expect(tab.locator("#corners")).to_be_hidden()
        (now,) = server.sheets()
        assert lies_on(now["corners"], np.roll(sheet["corners"], -turns, axis=0))
        assert now["name"] == "Anna"
    assert now["digits"] == sheet["digits"]


def test_zooming_and_dragging_leave_the_dots_on_their_corners(phone, server):
    (sheet,) = server.upload(encode(page(throws(1)).image)).json()["sheets"]
    tab = phone(address=f"{server.address}#{sheet['id']}")
    tap(tab, "Mark the corners")
    for _ in range(3):
        tap(tab, "Zoom in")
    box = tab.locator("#stage").bounding_box()
    tab.mouse.move(box["x"] + 100, box["y"] + 100)
    tab.mouse.down()
    tab.mouse.move(box["x"] + 250, box["y"] + 200, steps=3)
    tab.mouse.up()
    with tab.expect_request(lambda request: request.method == "PATCH") as sending:
        tap(tab, "Read the sheet")
    sent = np.array(sending.value.post_data_json["corners"].split(","), float)
    assert np.allclose(sent.reshape(4, 2), sheet["corners"], atol=1)
