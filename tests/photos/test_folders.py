import os
from datetime import date, datetime
from types import SimpleNamespace

import pytest
from PIL import Image

from kq_vision.photos.folders import find_photos
from kq_vision.photos.since import is_only_in_cloud, is_ruled_out
from kq_vision.photos.sources import Source
from tests.helpers import SHEET, encode, need


def paths(*arguments, since=None):
    found = find_photos([str(argument) for argument in arguments], since)
    return [each.label if isinstance(each, Source) else each.photo for each in found]


def taken_on(day, kind="JPEG", clock="20:00"):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: f"2026:11:{day:02} {clock}:00"}
    return encode(Image.new("RGB", (16, 16)), kind, exif=exif.tobytes())


def test_photos_in_natural_order_and_nothing_else(tmp_path):
    photos = ["IMG_2.JPG", "img_10.jpeg", "no suffix", "März/Käthe.HEIC"]
    for name in [*photos, "._IMG_2.JPG", ".trash/old.jpg", "__MACOSX/a.jpg", "IMG_2.dng"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(SHEET.read_bytes())
    for name in ("IMG_2.MOV", "IMG_2.AAE", "Thumbs.db", "fake.jpg"):
        (tmp_path / name).write_text("not a picture")
    assert paths(tmp_path) == [str(tmp_path / name) for name in ["fake.jpg", *photos]]


def test_links_and_repeated_arguments_give_each_photo_once(tmp_path):
    need(os.name == "posix", "needs symbolic links")
    (tmp_path / "a.jpg").write_bytes(b"")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert paths(tmp_path, tmp_path / "a.jpg") == [str(tmp_path / "a.jpg")]


def test_a_folder_without_photos_says_so(tmp_path):
    (found,) = find_photos([str(tmp_path)])
    assert not found.skipped
    assert "no photos" in str(found.error)


def test_what_may_hold_a_sheet_and_cannot_be_read_is_skipped_with_advice(tmp_path):
    advice = {
        ".IMG_3.HEIC.icloud": "Download Now",
        "IMG_4.DNG": "Export it as a JPEG",
        "IMG_20261107_200000.jxl": "Save it as a JPEG",
        "more.7z": "Unpack it",
    }
    passed_over = [".IMG_5.MOV.icloud", "PXL_1.RAW-02.ORIGINAL.dng", "notes.txt"]
    for name in [*advice, *passed_over, "PXL_1.RAW-01.COVER.jpg"]:
        (tmp_path / name).write_bytes(taken_on(6, "TIFF") if name.endswith("DNG") else b"?")
    *skipped, photo = find_photos([str(tmp_path)])
    assert photo == Source(str(tmp_path / "PXL_1.RAW-01.COVER.jpg"))
    for each, (name, words) in zip(skipped, advice.items(), strict=True):
        assert (each.photo, each.skipped) == (str(tmp_path / name), True)
        assert words in str(each.error)
    assert [each.time and each.time.clock.day for each in skipped] == [None, 6, 7, None]


def test_since_goes_by_header_then_name_then_the_files_own_date(tmp_path):
    header_only = taken_on(7)[:-20]
    new = {"a.jpg": header_only, "IMG-20261108-WA1.jpg": b"", "unknown.jpg": b""}
    old = {"b.jpg": taken_on(6), "c.DNG": taken_on(6, "TIFF"), "IMG-20261106-WA1.jpg": b""}
    for name, data in (new | old | {"stale.jpg": b""}).items():
        (tmp_path / name).write_bytes(data)
        written = datetime(2026, 11, 1 if name in ("stale.jpg", "a.jpg") else 9).timestamp()
        os.utime(tmp_path / name, (written, written))
    since = date(2026, 11, 7)
    assert paths(tmp_path, since=since) == [str(tmp_path / name) for name in new]
    named = [str(tmp_path / name) for name in ("b.jpg", "stale.jpg", "missing.jpg")]
    assert paths(*named, since=since) == named[1:]
    (nothing,) = find_photos([str(tmp_path)], date(2027, 1, 1))
    assert "No photo is from 2027-01-01" in str(nothing.error)


def write(path, data=b"", written=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    if written:
        os.utime(path, (written.timestamp(), written.timestamp()))
    return str(path)


@pytest.mark.parametrize(
    ("times", "since", "left_out"),
    [
        (["6 20:00", "7 23:58", "8 00:05"], 7, 1),  # one evening, across midnight
        (["7 23:58", "8 00:05", "8 20:00"], 8, 2),
        (["7 12:00", "8 04:58", "8 05:02"], 8, 1),  # a game across the limit itself
        (["7 19:00", "7 22:30", "8 09:00"], 8, 1),  # a sheet photographed the next morning
    ],
)
def test_since_cuts_no_game(tmp_path, times, since, left_out):
    files = [
        write(tmp_path / f"{number}.jpg", taken_on(int(day), clock=clock))
        for number, (day, clock) in enumerate(map(str.split, times))
    ]
    assert paths(tmp_path, since=date(2026, 11, since)) == files[left_out:]


def test_a_chats_photos_may_be_sent_on_either_side_of_midnight(tmp_path):
    files = [write(tmp_path / f"IMG-2026110{day}-WA1.jpg") for day in (6, 7, 8)]
    assert paths(tmp_path, since=date(2026, 11, 8)) == files[1:]


def test_files_without_a_time_stay_together_if_they_were_saved_in_one_go(tmp_path):
    clocks = [(4, 0), (4, 50), (4, 58), (5, 2)]
    files = [write(tmp_path / f"{h}-{m}.jpg", b"", datetime(2026, 11, 8, h, m)) for h, m in clocks]
    assert paths(tmp_path, since=date(2026, 11, 8)) == files[1:]


def test_a_photo_library_is_passed_over_and_named_only_if_nothing_else_is_there(tmp_path):
    write(tmp_path / "Fotos-Mediathek.photoslibrary" / "originals" / "1.jpg", taken_on(7))
    write(tmp_path / "Lightroom" / "Previews.lrdata" / "1.jpg", taken_on(7))
    (nothing,) = find_photos([str(tmp_path)])
    assert "File, Export" in str(nothing.error)
    photo = write(tmp_path / "a.jpg", taken_on(6))
    assert paths(tmp_path) == [photo]
    (nothing,) = find_photos([str(tmp_path)], date(2026, 11, 7))
    assert "2026-11-07" in str(nothing.error)
    assert "Exportieren" in nothing.error.message("de")


def test_a_file_in_the_cloud_is_known_by_its_systems_flags():
    assert is_only_in_cloud(SimpleNamespace(st_file_attributes=0x400020))
    assert is_only_in_cloud(SimpleNamespace(st_flags=0x40000060))
    assert not is_only_in_cloud(SimpleNamespace(st_file_attributes=0x80420))  # kept on this device
    assert not is_only_in_cloud(os.stat(SHEET))


@pytest.mark.parametrize(
    ("name", "written", "ruled_out"),
    [
        ("IMG_1.jpg", 5, True),
        ("IMG_1.jpg", 7, False),  # the evening before may have a late photo
        ("20261105_200000.jpg", 9, True),
        ("IMG-20261107-WA1.jpg", 9, False),
        ("Chat ab 1.1.2026.zip", 9, False),
    ],
)
def test_what_is_ruled_out_without_being_opened(tmp_path, name, written, ruled_out):
    path = write(tmp_path / name, written=datetime(2026, 11, written, 20))
    assert is_ruled_out(path, date(2026, 11, 8)) == ruled_out
