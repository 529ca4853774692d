"""The flags that correct sheets."""

from functools import partial

import pytest

from kq_vision.cli.corrections import Corrections, parse_fix, parse_pair
from kq_vision.errors import UsageError
from kq_vision.parsing import find_scanned_sheet
from tests.helpers import made_up_photo, scan_of, shuffled, throws


def correct(scan, **flags):
    find_sheet = partial(find_scanned_sheet, sheets=scan.result.sheets)
    scan.change(*Corrections.parse(**flags).changes(find_sheet))


@pytest.fixture
def scan():
    names = "anna", "ben", "eva"
    return scan_of(*(made_up_photo(shuffled(throws(1), n), name) for n, name in enumerate(names)))


@pytest.mark.parametrize(
    ("text", "digit"), [("c2=4", 4), (" C2 = 10 ", 0), ("C2=11", 1), ("C2=leer", None)]
)
def test_ways_to_write_a_fix(scan, text, digit):
    correct(scan, fixes=[f"Ben:{text}"])
    assert (scan.sheet("ben").digits[1][2], scan.sheet("ben").answered) == (digit, ["C2"])
    correct(scan, fixes=["ben:C2=auto"])
    assert scan.sheet("ben").answered == []


@pytest.mark.parametrize("text", ["C2=12", "C2=?", "anna", "anna="])
def test_what_makes_no_sense_is_refused_before_any_photo_is_read(text):
    with pytest.raises(UsageError):
        parse_fix(text) if text.startswith("C2") else parse_pair("--move", text, ["new"])


def test_a_sheet_goes_by_its_old_and_its_new_name(scan):
    correct(scan, names=["ben=Opa"], fixes=["Opa:A1=1", "ben:B1=2"])
    assert scan.sheet("ben").answered == ["A1", "B1"]


def test_all_corrections_are_made_or_none(scan):
    before = scan.result
    with pytest.raises(UsageError, match="nobody"):
        correct(scan, names=["ben=Opa"], moves=["eva=new"], drops=["nobody"])
    assert (scan.result, scan.sheet("ben").player) == (before, "ben")
