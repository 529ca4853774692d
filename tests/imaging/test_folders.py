import os

from kq_vision.imaging.folders import Failure, collect
from tests.helpers import SHEET, need


def test_photos_in_natural_order_and_nothing_else(tmp_path):
    photos = ["IMG_2.JPG", "img_10.jpeg", "no suffix", "März/Käthe.HEIC"]
    for name in [*photos, "._IMG_2.JPG", ".trash/old.jpg", "__MACOSX/a.jpg", "IMG_2.dng"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(SHEET.read_bytes())
    for name in ("IMG_2.MOV", "IMG_2.AAE", "Thumbs.db", "fake.jpg"):
        (tmp_path / name).write_text("not a picture")
    assert collect([str(tmp_path)]) == [str(tmp_path / name) for name in ["fake.jpg", *photos]]


def test_links_and_repeated_arguments_give_each_photo_once(tmp_path):
    need(os.name == "posix", "needs symbolic links")
    (tmp_path / "a.jpg").write_bytes(b"")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert collect([str(tmp_path), str(tmp_path / "a.jpg")]) == [str(tmp_path / "a.jpg")]


def test_a_folder_without_photos_says_so(tmp_path):
    (found,) = collect([str(tmp_path)])
    assert isinstance(found, Failure)
    assert "no photos" in str(found.error)
