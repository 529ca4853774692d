"""xlsx, xls and ods. `years.xls` holds `YEARS`, and was written with xlwt."""

import io
import zipfile
from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pytest

from kq_vision.errors import KqError
from kq_vision.old_lists import read_list

TOP = [["Kreuz & Quer"], [], ["Datum", "Anna", "Jürgen"]]
YEARS = {
    "2024": [*TOP, [date(2024, 12, 27), 41, 52]],
    "2025": [*TOP, [date(2025, 1, 3), 29, "-"], [None, 47, 30]],
}
XLS = Path(__file__).with_name("years.xls").read_bytes()


def xlsx(worksheets, hidden=(), **further_cells):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in worksheets.items():
        worksheet = workbook.create_sheet(name)
        worksheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            worksheet.append(row)
    for place, value in further_cells.items():
        worksheet[place] = value
        worksheet[place].number_format = "0.0"
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def ods_cell(value):
    if value is None:
        return "<table:table-cell/>"
    if isinstance(value, date):
        return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
    if isinstance(value, int):
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
    text = f"<text:p>{value.replace('&', '&amp;')}</text:p>"
    return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'


def ods(worksheets, far_corner=None):
    """Each worksheet is filled up with empty rows and columns, as LibreOffice does it."""
    blank = '<table:table-cell table:number-columns-repeated="16000"/>'
    end = f'<table:table-row table:number-rows-repeated="1048000">{blank}</table:table-row>'
    end += f"<table:table-row>{blank}{ods_cell(far_corner)}</table:table-row>"
    content = "<office:document-content><office:body><office:spreadsheet>"
    for name, rows in worksheets.items():
        content += f'<table:table table:name="{name}">'
        for row in rows:
            content += f"<table:table-row>{''.join(map(ods_cell, row))}{blank}</table:table-row>"
        content += f"{end}</table:table>"
    content += "</office:spreadsheet></office:body></office:document-content>"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("data", [xlsx(YEARS), XLS, ods(YEARS)], ids=["xlsx", "xls", "ods"])
def test_a_worksheet_for_each_year(data):
    games = read_list(data).games
    assert [(g.played, g.worksheet, g.row, [s.total for s in g.sheets]) for g in games] == [
        (datetime(2024, 12, 27), "2024", 4, [41, 52]),
        (datetime(2025, 1, 3), "2025", 4, [29]),
        (datetime(2025, 1, 3), "2025", 5, [47, 30]),
    ]
    assert [sheet.player for sheet in games[0].sheets] == ["Anna", "Jürgen"]


def test_real_times():
    rows = [["Datum", "Uhrzeit", "Anna"], [datetime(2025, 1, 3, 19, 30), None, 41]]
    games = read_list(xlsx({"a": [*rows, [None, time(20, 15), 30.0]]})).games
    assert [game.played.time() for game in games] == [time(19, 30), time(20, 15)]


def test_other_worksheets_add_nothing_and_are_named():
    others = {"Alle": YEARS["2024"], "Siege": [["Anna", 3]], "Alt": [*TOP, ["1.1.20", 1, 2]]}
    found = read_list(xlsx(YEARS | others | {"Leer": []}, hidden=["Alt"]))
    assert len(found.games) == 3
    _titles, repeats, worksheets = map(str, found.passed_over)
    assert "row 4 (Alle), which repeats" in repeats
    assert "worksheets Siege, Alt," in worksheets


def test_a_refusal_names_the_worksheet():
    with pytest.raises(KqError, match=r"Row 5 \(2025\), column Anna"):
        read_list(xlsx(YEARS, B5=40.5))


@pytest.mark.parametrize(
    "data", [xlsx(YEARS, XFD1048576=1), ods(YEARS, far_corner=1)], ids=["xlsx", "ods"]
)
def test_a_value_in_the_far_corner_is_refused_before_it_takes_the_memory(data):
    with pytest.raises(KqError, match="stray entry"):
        read_list(data)


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    assert len(read_list(xlsx(YEARS, XFD1048576=None)).games) == 3


@pytest.mark.parametrize("data", [xlsx(YEARS), XLS, ods(YEARS)], ids=["xlsx", "xls", "ods"])
def test_a_file_that_is_cut_short_is_refused(data):
    with pytest.raises(KqError, match="damaged"):
        read_list(data[: len(data) // 2])
