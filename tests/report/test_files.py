"""Writing results never destroys a user's own file."""

import pytest
from PIL import Image

from kq_vision.errors import UsageError
from kq_vision.report.files import refuse_overwriting
from tests.helpers import SHEET, encode, run_in_process

USERS = {
    "rules.toml": b'diagonals = "main"',
    "photo.csv": SHEET.read_bytes(),
    "scan.pdf": encode(Image.new("RGB", (9, 9)), "PDF"),
    "old-list.csv": "\ufeffDatum;Oma;Max;Anna\n7.11.2026;41;38;52\n".encode(),
    "chat.zip": b"PK\x03\x04",
    "notes.txt": "\ufeffOma won".encode(),
}


@pytest.mark.parametrize("kind", ["csv", "pdf"])
@pytest.mark.parametrize("name", USERS)
def test_a_users_file_is_not_replaced(tmp_path, name, kind):
    (tmp_path / name).write_bytes(USERS[name])
    with pytest.raises(UsageError, match="overwritten"):
        refuse_overwriting(tmp_path / name, kind)


def test_kq_sheet_leaves_its_rules_alone(tmp_path):
    (rules := tmp_path / "rules.toml").write_bytes(USERS["rules.toml"])
    assert run_in_process("kq-sheet", rules, "--rules", rules).returncode == 2
    assert rules.read_bytes() == USERS["rules.toml"]


@pytest.mark.parametrize(
    "command_line", [["kq-sheet"], ["kq-scan", SHEET, "--csv"]], ids=["pdf", "csv"]
)
def test_an_earlier_output_is_replaced(tmp_path, command_line):
    contents = set()
    for language in ("de", "en", "de"):
        assert run_in_process(*command_line, tmp_path / "out", "--lang", language).returncode == 0
        contents.add((tmp_path / "out").read_bytes())
    assert len(contents) == 2
