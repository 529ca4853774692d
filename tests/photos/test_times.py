import time
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from kq_vision.photos.sources import Source
from kq_vision.photos.times import (
    PhotoTime,
    from_name,
    from_pdf,
    game_day,
    most_reliable,
    on_one_clock,
)
from tests.helpers import encode, need

DAY, EVENING = datetime(2026, 11, 7), datetime(2026, 11, 7, 19, 52)
HOUR = timedelta(hours=1)


@pytest.mark.parametrize(
    "name",
    [
        "WhatsApp Image 2026-11-07 at 19.52.00 (1).jpeg",
        "WhatsApp Image 2026-11-07 at 7.52.00 PM.jpeg",
        "WhatsApp Bild 2026-11-07 um 19.52.00_3fa9c1d2.jpg",
        "00000012-PHOTO-2026-11-07-19-52-00.jpg",
        "signal-2026-11-07-195200_002.jpeg",
        "signal-2026-11-07-19-52-00-123.jpg",
        "photo_2026-11-07_19-52-00.jpg",
        "photo_12@07-11-2026_19-52-00.jpg",
        "IMG_20261107_195200_123.jpg",
        "IMG20261107195200.jpg",
        "20261107_195200.heic",
        "WIN_20261107_19_52_00_Pro.jpg",
        "Screenshot_20261107-195200_Gallery.png",
        "Screenshot 2026-11-07 195200.png",
        "Screenshot 2026-11-07 at 7.52.00\u202fPM.png",
        "Bildschirmfoto 2026-11-07 um 19.52.00.png",
        "Foto 07.11.26, 19 52 00.jpg",
        "Foto am 07.11.26 um 19.52.jpg",
        "Scan 7. Nov. 2026, 19.52.pdf",
        "Photo Nov 07 2026, 7 52 00 PM.jpg",
    ],
)
def test_a_name_with_a_time(name):
    assert from_name(f"2020-01-01/{name}") == PhotoTime(EVENING, None, "name")


@pytest.mark.parametrize(
    "name",
    ["IMG-20261107-WA2041.jpg", "Oma 7.11.2026.jpg", "2026-11-07_0012.jpg", "20261107 2.jpg"],
)
def test_a_name_with_only_a_day(name):
    assert from_name(name) == PhotoTime(DAY, None, "day")


@pytest.mark.parametrize(
    "name", ["IMG_2041.jpg", "20261399.jpg", "120261107.jpg", "2026110733.jpg", "11-07-2026.jpg"]
)
def test_other_numbers_are_no_date(name):
    assert from_name(name) is None


@given(st.text("0123456789-_. :@²٣apm", max_size=30))
def test_any_text_gives_a_time_or_none(text):
    for found in (from_name(f"PXL_20{text}"), from_pdf(f"D:20{text}")):
        assert found is None or found.clock.year >= 1999


def test_utc_becomes_this_computers_time(monkeypatch):
    need(hasattr(time, "tzset"), "needs to set the time zone")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1")
        time.tzset()
        found = from_name("PXL_20261107_185200123.MP.jpg"), from_pdf("D:20261107185200Z")
    time.tzset()
    assert found == (PhotoTime(EVENING, HOUR, "name"), PhotoTime(EVENING, HOUR, "edit"))


def test_a_pdfs_own_zone_is_kept():
    assert from_pdf("D:20261107195200-03'30'") == PhotoTime(EVENING, -3.5 * HOUR, "edit")


TAKEN = {0x9003: "2026:11:07 19:52:00", 0x9011: "+01:00"}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize(
    ("tags", "name", "expected"),
    [
        (TAKEN, "20261224_100000", PhotoTime(EVENING, HOUR)),
        (TAKEN | {0x9011: "   :  "}, "a", PhotoTime(EVENING)),
        ({0x9003: "0000:00:00 00:00:00"}, "a", PhotoTime(datetime(2026, 12, 1), None, "edit")),
        ({}, "IMG-20261107-WA0001", PhotoTime(DAY, None, "day")),
    ],
)
def test_the_camera_comes_before_the_name_and_an_edit_last(kind, tags, name, expected):
    exif = Image.Exif()
    exif[0x0132], exif[0x8769] = "2026:12:01 00:00:00", tags
    source = Source(name, lambda: encode(Image.new("RGB", (16, 16)), kind, exif=exif.tobytes()))
    assert source.time() == source.open().time == expected


def test_a_day_runs_until_five_in_the_morning():
    days = [game_day(DAY + hours * HOUR).day for hours in (0.01, 4.99, 5, 23.99, 24.2)]
    assert days == [6, 6, 7, 7, 7]
    assert PhotoTime(DAY, None, "day").day == game_day(DAY) == DAY.date()  # a date without a time


def test_the_hour_when_clocks_go_back():
    def at(hour, minute, offset):
        return PhotoTime(datetime(2026, 10, 25, hour, minute), offset)

    photos = [at(2, 10, HOUR), at(1, 30, None), at(2, 50, 2 * HOUR), at(2, 11, None)]
    moments = on_one_clock([*photos, at(1, 0, 2 * HOUR)])
    assert [(each - moments[-1]) / HOUR * 60 for each in moments] == pytest.approx(
        [130, 30, 110, 131, 0]
    )
    assert on_one_clock([PhotoTime(EVENING), PhotoTime(DAY)]) == [EVENING, DAY]


def test_when_a_photo_was_sent_tells_least():
    assert (
        most_reliable(PhotoTime(EVENING, None, "sent"), PhotoTime(DAY, None, "edit")).origin
        == "edit"
    )
