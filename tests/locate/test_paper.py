"""Another sheet on the table, which gives no field, is reported."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.errors import OtherGridError
from kq_vision.locate.lattice import from_corners
from kq_vision.locate.paper import has_other_paper
from kq_vision.locate.search import Trace, find_fields
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from tests.helpers import encode, page, shoot, throws
from tools.synth import camera
from tools.synth.forms import draw_form
from tools.synth.glyphs import Pen, invented_handwriting


def reports_another_sheet(other_page, table="wood"):
    shot = shoot(page(throws(1)), other_page, table=table, fill=0.8)
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read)
    return sighting.beside_unread_sheet


def form(kind):
    rng = np.random.default_rng(0)
    return draw_form(kind, invented_handwriting(rng, 0.4), Pen(), rng)


@pytest.mark.parametrize("table", camera.TABLES)
def test_a_sheet_that_is_blurred_beyond_reading_is_reported(table):
    sharp = page(throws(2))
    blurred = replace(sharp, image=cv2.GaussianBlur(sharp.image, (0, 0), 20))
    assert reports_another_sheet(blurred, table)


def test_a_blurred_sheet_is_noticed_with_a_shadow_across_it():
    sharp = page(throws(2))
    blurred = replace(sharp, image=cv2.GaussianBlur(sharp.image, (0, 0), 14))
    shot = shoot(page(throws(1)), blurred, table="white", fill=0.8)
    shadow = np.ones(shot.pixels.shape, np.float32)
    x, y = shot.corners[1][2].astype(int)
    cv2.circle(shadow, (x, y), 220, (0.6, 0.6, 0.6), cv2.FILLED)
    photo = Photo(encode((shot.pixels * cv2.blur(shadow, (25, 25))).astype(np.uint8)))
    assert has_other_paper(photo, [from_corners(shot.corners[0], 6)])


def test_a_blurred_sheet_is_noticed_at_the_edge_of_the_photo():
    sharp = page(throws(2))
    blank = replace(sharp, image=cv2.blur(sharp.image, (301, 301)))
    shot = shoot(page(throws(1)), blank, fill=0.8)
    photo = Photo(encode(shot.pixels[:, : int(shot.corners[1][:, 0].max())]))
    assert has_other_paper(photo, [from_corners(shot.corners[0], 6)])


@pytest.mark.parametrize("kind", ["calendar", "marks"])
def test_a_refused_grid_beside_a_sheet_is_reported(kind):
    assert reports_another_sheet(form(kind))


def test_a_blank_spare_sheet_is_not_reported():
    assert not reports_another_sheet(page([None] * 36))


@pytest.mark.parametrize("table", camera.TABLES)
def test_the_table_around_a_small_sheet_is_no_paper(table):
    shot = shoot(page(throws(1)), table=table, fill=0.5)
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read)
    assert not sighting.beside_unread_sheet


def test_the_search_ends_at_a_refused_grid_that_fills_the_photo():
    trace = Trace()
    with pytest.raises(OtherGridError):
        find_fields(Photo(encode(form("marks").image)), trace)
    assert len(trace.inks) == 1
