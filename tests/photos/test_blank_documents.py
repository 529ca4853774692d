import shutil
import zipfile

import pytest
from PIL import Image

import kq_vision
from tests.helpers import SHEET, run_in_process

NO_SHEET = "no filled-in sheet"


@pytest.fixture(params=["white page", "printed sheet"])
def folder(request, tmp_path):
    """A folder that holds nothing but a blank PDF."""
    folder = tmp_path / "evening"
    folder.mkdir()
    if request.param == "white page":
        Image.new("RGB", (210, 297), "white").save(folder / "blank.pdf")
    else:
        assert run_in_process("kq-sheet", folder / "blank.pdf").returncode == 0
    return folder


def zipped(folder):
    with zipfile.ZipFile(path := folder.with_suffix(".zip"), "w") as archive:
        archive.write(folder / "blank.pdf", "blank.pdf")
    return path


def test_the_command_names_each_path_without_a_sheet_and_fails(folder):
    done = run_in_process("kq-scan", folder, zipped(folder), SHEET)
    assert done.returncode == 1
    assert NO_SHEET in " ".join(done.stderr.split())
    assert "evening.zip" in done.stderr
    errors = kq_vision.scan_games([folder, zipped(folder), SHEET]).errors
    assert [(problem.photo, problem.error.code) for problem in errors] == [
        (str(folder), "not-found"),
        (str(zipped(folder)), "not-found"),
    ]


def test_the_library_raises_a_scan_error(folder):
    with pytest.raises(kq_vision.NotFoundError, match=NO_SHEET):
        kq_vision.scan(zipped(folder))


def test_beside_a_scanned_sheet_a_blank_pdf_is_no_error(folder):
    with Image.open(SHEET) as photo:
        photo.save(folder / "scanned.pdf", quality=90)
    result = kq_vision.scan_games(shutil.make_archive(folder, "zip", folder))
    assert (len(result.sheets), result.errors) == (1, [])
