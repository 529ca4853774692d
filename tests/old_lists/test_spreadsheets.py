"""xlsx, xls and ods.

`years.xls` holds `YEARS`, and `error.xls` has #REF! in place of Anna's 29. Both were written with
xlwt. `password.xlsx` holds `YEARS` too, and was locked with msoffcrypto-tool.
"""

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
    if isinstance(value, bytes):  # This is the cell's own XML.
        return value.decode()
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


def in_place_of_29(value):
    return {"2025": [*TOP, [date(2025, 1, 3), value, 52], [None, 47, 30]], "2024": YEARS["2024"]}


def repacked(data, name, change):
    """Return the ZIP with `change` applied to one part, which is empty at first if it is new."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", 8) as new:
        parts = {part: old.read(part) for part in old.namelist()}
        parts[name] = change(parts.get(name, b""))
        for part, content in parts.items():
            new.writestr(part, content)
    return file.getvalue()


def ods_formula(attributes, content=""):
    start = f'<table:table-cell table:formula="of:=1" {attributes}>'
    return f"{start}{content}</table:table-cell>".encode()


ODS_ERROR = 'office:value-type="string" office:string-value="" calcext:value-type="error"'
BROKEN = {
    "xlsx error": (xlsx(in_place_of_29("#REF!")), "#REF!"),
    "xlsx #N/A": (xlsx(in_place_of_29("#N/A")), "#N/A"),
    "xlsx formula": (xlsx(in_place_of_29("=20+9")), "formula"),
    "xls error": (Path(__file__).with_name("error.xls").read_bytes(), "#REF!"),
    "ods error": (ods(in_place_of_29(ods_formula(ODS_ERROR, "<text:p>#NV</text:p>"))), "#NV"),
    "ods error as zero": (
        ods(
            in_place_of_29(
                ods_formula(
                    'office:value-type="float" office:value="0"', "<text:p>Err:502</text:p>"
                )
            )
        ),
        "Err:502",
    ),
    "ods formula": (ods(in_place_of_29(ods_formula(""))), "formula"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_cell_is_not_an_empty_one(kind):
    data, cause = BROKEN[kind]
    with pytest.raises(KqError, match=rf"Row 4 \(2025\), column Anna: .*{cause}"):
        read_list(data)


def test_a_formula_that_gave_an_empty_text_is_a_player_who_was_away():
    def with_result(xml):
        return xml.replace(b'<c r="B4">', b'<c r="B4" t="str">')

    excel = repacked(xlsx(in_place_of_29('=""')), "xl/worksheets/sheet1.xml", with_result)
    for data in (excel, ods(in_place_of_29(ods_formula("", "<text:p/>")))):
        assert [sheet.player for sheet in read_list(data).games[0].sheets] == ["Jürgen"]


def test_a_broken_cell_matters_only_where_a_total_could_be():
    rows = [["Datum", "Anna", "Schnitt"], ["3.1.25", 41, "#DIV/0!"], ["Summe", "=SUM(B2:B2)"]]
    assert len(read_list(xlsx({"a": rows})).games) == 1
    with pytest.raises(KqError, match=r"Row 2, column Oma: .* formula"):
        read_list(xlsx({"a": [["Datum", "Anna", "Oma"], ["3.1.25", 41, "=40+2"]]}))


def test_a_password_is_named_as_the_cause():
    manifest = b"<manifest:manifest><manifest:encryption-data/></manifest:manifest>"
    locked_ods = repacked(ods(YEARS), "META-INF/manifest.xml", lambda _: manifest)
    # In a locked xls, a record of the type 0x2F follows the first. Here it replaces one of 0xE1.
    locked_xls = XLS.replace(b"\xe1\0\2\0\xb0\4", b"\x2f\0\2\0\0\0", 1)
    for data in (Path(__file__).with_name("password.xlsx").read_bytes(), locked_ods, locked_xls):
        with pytest.raises(KqError, match="password"):
            read_list(data)


@pytest.mark.parametrize("text", ["x" * 200_000, '<text:s text:c="200000"/>'], ids=["x", "spaces"])
def test_a_long_text_that_an_ods_repeats_is_refused_before_it_is_copied(text):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="200">'
    cell += f"<text:p>{text}</text:p></table:table-cell>"
    with pytest.raises(KqError, match="too large"):
        read_list(ods({"a": [[cell.encode()]]}))


def test_a_long_text_that_an_xlsx_shares_is_refused_before_it_is_copied():
    rows = b"<row>" + b'<c t="s"><v>0</v></c>' * 200 + b"</row></sheetData>"
    texts = b"<sst><si><t>" + b"x" * 200_000 + b"</t></si></sst>"
    data = repacked(xlsx({"a": [[1]]}), "xl/sharedStrings.xml", lambda _: texts)
    data = repacked(
        data, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"</sheetData>", rows)
    )
    with pytest.raises(KqError, match="too large"):
        read_list(data)


def evening(*totals):
    return [["Datum", "Anna", "Jürgen"], *(["3.1.25", *pair] for pair in totals)]


@pytest.mark.parametrize(
    ("name", "totals"), [("Plätze", (2, 1)), ("Würfeln", (210, 305)), ("Qwixx 2025", (61, 70))]
)
def test_a_worksheet_of_other_numbers_is_passed_over_by_name(name, totals):
    old_list = read_list(xlsx({name: evening(totals), "Tabelle1": evening((41, 52))}))
    assert [[sheet.total for sheet in game.sheets] for game in old_list.games] == [[41, 52]]
    assert name in str(old_list.passed_over[0])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("K&Q", "Noch mal"), '"Noch mal" may hold another game'),
        (("Spiele", "Abende"), r"Row 2 \(Abende\): another worksheet has different totals"),
    ],
)
def test_a_worksheet_that_may_hold_something_else_is_refused(names, message):
    worksheets = evening((41, 52), (29, 33)), evening((70, 85))
    with pytest.raises(KqError, match=message):
        read_list(xlsx(dict(zip(names, worksheets, strict=True))))
