from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kq_vision.cli.typed_digits import TypedError, parse_digits

LINES = ["777322", "456789", "858858", "664966", "730107", "101213"]
ROWS = [[int(digit) for digit in line] for line in LINES]


def typed(between=" ", end="\n"):
    return end.join(between.join(line) for line in LINES)


FORMS = {
    "run together": typed("", ""),
    "one line of groups": typed("", " "),
    "one line": typed(" ", " "),
    "one a line": typed("\n"),
    "commas": typed(", "),
    "tabs": typed("\t", "\r\n"),
    "old mac": typed(";", "\r"),
    "blank lines": "\n\n" + typed(" ", "\n\n"),
    "no-break spaces": typed("\xa0"),
    "title": "Spiel 3 für Jürgen, 24.12.2026\n" + typed(),
    "german date": "24.12.2026\n" + typed(),
    "iso date": "2026-12-24 20:15\n" + typed(),
    "excel": 'sep=;\n"Anna";;;;;\n;;;;;\n' + typed(";", ";;\r\n") + "\r\nSumme;47",
    "headings": ";A;B;C;D;E;F\n"
    + "\n".join(f"{n};" + ";".join(line) for n, line in enumerate(LINES, 1)),
    "columns in another order": "F E D C B A\n" + "\n".join(line[::-1] for line in LINES),
    "decimals": typed(".0,", ".0\n"),
    "german decimals": typed(",0;", ",0\n"),
    "throws": typed().replace("0", "x").replace("1", "11").replace("x", "10"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("form", FORMS)
def test_as_people_type_and_save_them(form, encoding):
    assert parse_digits(FORMS[form].encode(encoding)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (typed().replace("8 5 8 8 5 8", "8 5 8 8 5"), "Line 3 has 5 digits.*35"),
        (typed("", "")[:-1], "35 digits"),
        (typed().replace("2 2\n", "2\n2 "), "Line 1 has 5"),
        (typed().replace("4 9", "12 9"), "Line 4, entry 3: 12 is a joker"),
        (typed().replace("4 9", "49"), 'Line 4, entry 3: "49"'),
        (typed().replace("7 7 7", "7 O 7"), 'Line 1: "O"'),
        (typed().replace("4 9", "-4 9"), 'Line 4: "-4"'),
        (typed() + "\n1 2 3 4 5 6", "42 digits"),
        (typed().replace("4 9", "#NAME? 9"), 'Line 4: "#NAME'),
        ("", "No row"),
        pytest.param("1 " * 30_000, "Found 30000", id="long"),
        pytest.param("7 " * 40_000, "larger than", id="huge"),
    ],
)
def test_the_message_says_where(text, message):
    with pytest.raises(TypedError, match=message):
        parse_digits(text.encode())


@given(
    st.integers(0, 71),
    st.binary(max_size=8) | st.text("0123456789,;. \n²٣x", max_size=8).map(str.encode),
)
def test_any_damage_gives_digits_or_a_message(place, junk):
    data = typed().encode()
    with suppress(TypedError):
        rows = parse_digits(data[:place] + junk + data[place + 1 :])
        assert [len(row) for row in rows] == [6] * 6
        assert all(0 <= digit <= 9 for row in rows for digit in row)
