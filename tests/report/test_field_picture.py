"""The picture of a field: cut from a photo, or from the small one that the scorebook keeps."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from kq_vision import pipeline
from kq_vision.book.pictures import open_picture, sheet_picture
from kq_vision.photos.folders import find_photos
from kq_vision.photos.photo import Photo
from kq_vision.report.sheet_picture import field_picture
from tests.helpers import SAMPLES, SHEET


def ink_colour(photo, sighting):
    """Return the mean of the pixels that are clearly more red than blue."""
    pixels = np.asarray(field_picture(photo, sighting), float).reshape(-1, 3)
    return pixels[pixels[:, 0] > pixels[:, 2] + 60].mean(axis=0)


def test_a_sheet_from_the_book_has_its_inks_colour():
    photo = Photo((SAMPLES / "two-games/Anna 1.jpg").read_bytes())  # written in red
    (sighting,) = pipeline.read_photo(photo, pipeline.reader_for("network"))
    stored = sheet_picture(photo, sighting)
    assert len(stored) < 60_000
    difference = ink_colour(*open_picture(stored, sighting)) - ink_colour(photo, sighting)
    assert np.abs(difference).max() < 30


def test_light_ink_on_dark_gives_a_picture_like_any_other(tmp_path):
    ImageOps.invert(Image.open(SHEET)).save(tmp_path / "dark.png")
    light, dark = (
        find_photos([str(path)], None)[0].open() for path in (SHEET, tmp_path / "dark.png")
    )
    (seen,) = pipeline.read_photo(light, pipeline.reader_for("network"))
    usual = np.asarray(field_picture(light, seen), float)
    turned = np.asarray(field_picture(dark, replace(seen, inverted=True)), float)
    assert np.abs(usual - turned).mean() < 3
