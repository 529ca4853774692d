"""Another sheet on the table, which gives no field, is reported."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from kq_vision.digits import network
from kq_vision.errors import OtherGridError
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
    return sighting.beside_cut_sheet


def form(kind):
    rng = np.random.default_rng(0)
    return draw_form(kind, invented_handwriting(rng, 0.4), Pen(), rng)


@pytest.mark.parametrize("table", camera.TABLES)
def test_a_sheet_that_is_blurred_beyond_reading_is_reported(table):
    sharp = page(throws(2))
    blurred = replace(sharp, image=cv2.GaussianBlur(sharp.image, (0, 0), 20))
    assert reports_another_sheet(blurred, table)


@pytest.mark.parametrize("kind", ["calendar", "marks"])
def test_a_refused_grid_beside_a_sheet_is_reported(kind):
    assert reports_another_sheet(form(kind))


def test_a_blank_spare_sheet_is_not_reported():
    assert not reports_another_sheet(page([None] * 36))


@pytest.mark.parametrize("table", camera.TABLES)
def test_the_table_around_a_small_sheet_is_no_paper(table):
    shot = shoot(page(throws(1)), table=table, fill=0.5)
    (sighting,) = read_photo(Photo(shot.jpeg()), network.read)
    assert not sighting.beside_cut_sheet


def test_the_search_ends_at_a_refused_grid_that_fills_the_photo():
    trace = Trace()
    with pytest.raises(OtherGridError):
        find_fields(Photo(encode(form("marks").image)), trace)
    assert len(trace.inks) == 1
