import pytest

from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name, find_scanned_sheet
from tests.helpers import made_up_photo, scan_of, throws


@pytest.mark.parametrize(
    "name", ["", " \t", "\u200b", "\u200d\u2060", "\u3164", "\u0301", "x" * 41]
)
def test_a_name_must_show_something(name):
    with pytest.raises(UsageError, match="1 to 40"):
        clean_name(name)


def test_a_name_is_tidied():
    assert clean_name("\ufeff Ju\u0308rgen\u00a0 B.\u200b\n") == "Jürgen B."


def test_a_sheet_goes_by_its_id_player_or_file():
    photos = ["a/Oma 1.jpg", "a/Oma 2.jpg", "a/Jürgen.jpg"]
    scan = scan_of(*(made_up_photo(throws(n), f"id{n}", photo=p) for n, p in enumerate(photos)))
    sheets = scan.result.sheets
    texts = ["#ID0", "oma 2", "Oma 2.jpg", "a/Oma 1.jpg", "JU\u0308RGEN"]
    assert [find_scanned_sheet(text, sheets) for text in texts] == [
        "id0",
        "id1",
        "id1",
        "id0",
        "id2",
    ]
    with pytest.raises(UsageError, match=r"which sheet.*id0 \(Oma\), id1 \(Oma\)$"):
        find_scanned_sheet("Oma", sheets)
