"""The public surface, which stays for good, and what the commonest command loads."""

import subprocess
import sys

import pytest

import kq_rules
import kq_vision
from tests.helpers import SHEET, TRUTH, lies_on


def test_public_names():
    rules = "Combination LineScore Points Rules RulesError SheetScore"
    rules += " load_rules rank score_line score_sheet Analysis Swap analyse"
    errors = "CutOff Engine Kq NoSheet NotFound Scan TooLarge Unreadable"
    assert set(kq_rules.__all__) == set(rules.split())
    assert set(kq_vision.__all__) == {
        "scan",
        "scan_games",
        "Sheet",
        "Game",
        "ScanResult",
        *(f"{name}Error" for name in errors.split()),
    }


@pytest.mark.parametrize(
    "source", [SHEET, str(SHEET), SHEET.read_bytes()], ids=["path", "text", "bytes"]
)
def test_scan_is_silent_and_stores_nothing(source, home, capfd):
    (sheet,) = kq_vision.scan(source)
    truth = TRUTH["sheet.jpg"]
    assert (sheet.digits, sheet.score.total) == (truth["digits"], truth["total"])
    assert lies_on(sheet.corners, truth["corners"])
    assert capfd.readouterr() == ("", "")
    assert not home.exists()


def test_errors_carry_their_code_and_speak_german():
    with pytest.raises(kq_vision.ScanError) as raised:
        kq_vision.scan("no such photo.jpg")
    assert raised.value.code == "not-found"
    assert "Datei" in raised.value.message("de")


def loaded_by(code, *arguments):
    start = "import atexit, sys; before = set(sys.modules); "
    start += "atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr)); "
    done = subprocess.run(
        [sys.executable, "-c", start + code, *map(str, arguments)], capture_output=True, check=True
    )
    return {name.split(".")[0] for name in done.stderr.decode().split()}


def test_the_rules_need_only_the_standard_library():
    assert loaded_by("import kq_rules") - sys.stdlib_module_names == {"kq_rules"}


def test_a_scan_loads_no_package_of_a_rare_path():
    loaded = loaded_by("from kq_vision.cli.scan import main; main()", SHEET, "--json")
    assert "kq_vision" in loaded
    assert not loaded & {"starlette", "uvicorn", "pytesseract", "reportlab", "torch"}
    assert not loaded & {"rich", "multiprocessing", "tomllib"}
