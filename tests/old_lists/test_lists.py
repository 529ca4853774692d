"""Lists as families keep them, and the scanner's own CSV."""

import csv
import io
import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kq_rules import Points, Rules
from kq_vision.errors import KqError
from kq_vision.old_lists import read_list
from kq_vision.old_lists.tables import MAX_MB, MAX_ROWS

SHOWN = Path(__file__).parent.parent / "fixtures" / "home-b5e42e4" / "shown"
BOOK = (SHOWN / "book.csv").read_bytes()
GAMES = [
    ("2025-01-03", {"Anna": 41, "Jürgen": 52}),
    ("2025-01-03", {"Anna": 29, "Jürgen": 33}),
    ("2025-02-14", {"Jürgen": 30}),
]
PLAIN = "Datum;Anna;Jürgen|3.1.25;41;52|3.1.25;29;33|14.2.25;;30"


def read(text, encoding="utf-8"):
    """Rows are parted by "|"."""
    return read_list(text.replace("|", "\r\n").encode(encoding))


def results(found):
    return [(str(g.played.date()), {s.player: s.total for s in g.sheets}) for g in found.games]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace(";", "\t"),
        "sep=,|" + PLAIN.replace(";", ", "),
        "Kreuz, Quer, und so, seit, Jahren|Stand:;1.3.2025||" + PLAIN.replace("|", "|;;|"),
        ";Anna;Jürgen|3.1.25;41;52|;29;33|14.2.25;–;30",
        ";;DATUM ;Anna:;Jürgen (Punkte)|;;3.1.25;41,0;52|;;dto.;29;33|;;14.2.25;x;30",
        "Datum;Anna;Jürgen|3.1.25|;41;52|;29;33|Februar|14.2.25;-;30|21.2.25;-;-",
        "Tag;Datum;Anna;Jürgen;Sieger;Was war|Fr;3.1.25;41;52;Jürgen;knapp, sehr|"
        ";;29;33;Jürgen;total müde|Fr;14.2.25;;30",
        "Datum;Notiz;Anna;Jürgen|3.1.25;2;41;52|;Beste Runde;29;33|14.2.25;;;30",
        PLAIN + "|Summe;70;115|Schnitt;35;38,33|Siege;0;2",
        PLAIN + "||;70;115",
        "Datum;Anna;Jürgen|3.1.25;41;52|;29;33|;70;85|14.2.25;;30",
        "Datum;Anna;Jürgen|3.1.25;41;52|;29;33||Februar|Datum;Jürgen;Oma|14.2.25;30;",
        "Datum;Anna;Jürgen;;Name;Punkte|3.1.25;41;52;;Anna;70|;29;33;;Jürgen;115|14.2.25;;30",
        "date,game,player,total|2025-01-03,1,Anna,41|2025-01-03,2,Anna,29|"
        "2025-01-03,1,Jürgen,52|2025-01-03,2,Jürgen,33|2025-02-14,1,Jürgen,30",
        "Nr.;Datum;Spiel-Nr.;Spieler;Punkte;Platz|1;3.1.25;1;Anna;41;2|2;;;Jürgen;52;1|"
        "3;;2;Anna;29;2|4;;;Jürgen;33;1|5;14.2.25;;Anna;-|6;;;Jürgen;30|;;;Summe;185",
        "Datum;Uhrzeit;Name;Summe|3.1.25;19:30;Anna;41|;;Jürgen;52|;20.15 Uhr;Anna;29|"
        ";;Jürgen;33|14.2.25;;Jürgen;30",
    ],
)
def test_the_same_games_however_they_are_kept(text):
    assert results(read(text)) == GAMES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_excel_encodes_it(encoding):
    assert results(read(PLAIN, encoding)) == GAMES


def with_column(heading, *cells):
    rows = zip(PLAIN.split("|"), (heading, *cells), strict=True)
    return "|".join(f"{row};{cell}" for row, cell in rows)


@pytest.mark.parametrize(
    "heading",
    ["Nr.", "lfd. Nr", "#", "Spiel", "Game no.", "Summe", "Ø", "Jahr", "Platz Anna", "Spieler"],
)
def test_a_column_of_other_numbers_is_no_player(heading):
    found = read(with_column(heading, 17, 40, 23))
    assert results(found) == GAMES
    assert [str(each) for each in found.passed_over] == [f"Passed over: the column {heading}."]


def test_numbers_show_what_a_heading_does_not():
    for column in [("Zähler", 1, 2, 1), ("", 1, 2, 3), ("Max", 52, 33, 30), ("Min", 41, 29, 30)]:
        assert results(read(with_column(*column))) == GAMES
    assert results(read(with_column("Max", 52, 20, 31)))[1][1]["Max"] == 20
    found = read("Datum;A;B;Beide|3.1.25;20;30;50|;21;22;43|;30;31;61")
    assert [len(game.sheets) for game in found.games] == [2, 2, 2]


@pytest.mark.parametrize(
    "text",
    [
        "14.2.25",
        "14. 02. 2025",
        "Fr, 14.02.2025",
        "Freitag, 14. Februar 2025",
        "14-Feb-25",
        "February 14th, 2025",
        "2025-02-14 00:00:00",
        "14/02/2025",
        "2/14/25",
        "Freitag, den 14. Februar 2025",
        "14.2.25 (Fr)",
        "Fri 14th of Feb '25",
        "am 14.2.2025",
    ],
)
def test_days(text):
    (game,) = read(f"Datum;Anna|{text};41").games
    assert (game.played, game.timed, game.row) == (datetime(2025, 2, 14), False, 2)
    assert (game.id, game.decided, game.rules, game.sheets[0].digits) == (None,) * 4


@pytest.mark.parametrize("text", ["14.2.25 19:30", "2025-02-14T19:30:00", "2/14/2025 7:30 PM"])
def test_a_time_holds_only_for_its_own_game(text):
    first, second = read(f"Datum;Anna|{text};41|;30").games
    assert (first.played, first.timed) == (datetime(2025, 2, 14, 19, 30), True)
    assert (second.played, second.timed) == (datetime(2025, 2, 14), False)


def test_one_clear_date_settles_the_order_of_day_and_month():
    for dates in (("03/01/25", "14/02/25"), ("01/03/25", "02/14/25")):
        games = read("Date,Anna|{},41|{},30".format(*dates)).games
        assert [str(game.played.date()) for game in games] == ["2025-01-03", "2025-02-14"]


def test_it_says_what_it_passed_over():
    found = read("Unsere Liste||Datum;Anna;Sieger;Ort|3.1.25;41;Anna;Kiel|4.1.25;-|Summe;41")
    assert [each.message("de") for each in found.passed_over] == [
        "Übergangen: Zeile 1 über der Kopfzeile.",
        "Übergangen: die Spalten Sieger, Ort.",
        "Übergangen: Zeile 5 ohne gewertete Punkte.",
        "Übergangen: Zeile 6 mit Summen oder Ähnlichem.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "||01/02/25;1;2", 'Row 6, column Datum: In "01/02/25", either'),
        (PLAIN + "|31.2.25;1;2", 'Row 5, column Datum: "31.2.25" is not a date'),
        (PLAIN + "|3.1.2205;1;2", "Row 5, column Datum: .* is not a date"),
        (PLAIN + "|Ostern;1;2", "Row 5, column Datum: .* is not a date"),
        (PLAIN + "|;krank;2", 'Row 5, column Anna: "krank" is not a total'),
        (PLAIN + "|;4,5;2", "Row 5, column Anna"),
        (PLAIN + "|;-4;2", "Row 5, column Anna"),
        (PLAIN + "|;1.000;2", "Row 5, column Anna"),
        (PLAIN + "|;700;1150", "Row 5, column Anna: No sheet can score 700"),
        (PLAIN + "|Summe;70;115|;0;2", "Row 6, column Datum: The date is missing"),
        (PLAIN + "|;20;21;22", "Row 5, column D: .* has no heading"),
        (PLAIN + '|;20;21;"oh|;22;23', "Row 5: a quotation mark"),
        (with_column("Oma", "41?", "", ""), "Row 2, column Oma"),
        (with_column("anna", 20, 21, 25), "Row 1, column anna: .* twice"),
        ("Datum;Anna|;41", "Row 2, column Datum: The date is missing"),
        (
            "Datum;Name;Punkte|3.1.25;Anna;41|3.1.25;ANNA;30",
            "Row 3, column Name: ANNA is in this game already",
        ),
        ("Datum;Name;Punkte|3.1.25;Anna;41|;;30", "Row 3, column Name: .* no name"),
        ("Anna;Oma|41;52", "No games"),
        ("Datum;Anna", "No games"),
        ("", "No games"),
        ("\x89PNG\0\0", "is no list"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_row(text, message):
    with pytest.raises(KqError, match=message) as raised:
        read(text)
    assert raised.value.message("de") != raised.value.message("en")


def test_the_limits():
    assert len(read("Datum;Anna" + "|3.1.25;41" * (MAX_ROWS - 1)).games) == MAX_ROWS - 1
    for more in ("|3.1.25;41" * MAX_ROWS, ";x" * 300, " " * MAX_MB * 10**6):
        with pytest.raises(KqError, match="too large"):
            read("Datum;Anna" + more)


CELLS = ["", "Datum", "Name", "Punkte", "Spiel", "Anna", "Max", "Summe", "3.1.25", "41", "-", '"']


@given(st.lists(st.lists(st.sampled_from(CELLS) | st.text(max_size=3), max_size=5), max_size=6))
def test_any_table_gives_whole_games_or_our_own_error(rows):
    try:
        games = read("Datum;" + "|".join(map(";".join, rows))).games
    except KqError as error:
        assert error.message("de")
    else:
        assert all(s.player and s.total is not None for game in games for s in game.sheets)


def test_the_books_own_csv_gives_what_the_book_showed():
    found = read_list(BOOK)
    book = json.loads((SHOWN / "book.json").read_bytes())
    assert [game.id for game in found.games] == [game["id"] for game in book["games"]]
    assert not found.passed_over
    for game in found.games:
        (shown,) = json.loads((SHOWN / f"game-{game.id}.json").read_bytes())["games"]
        assert (game.played.isoformat(), game.decided) == (shown["played"], shown["decided"])
        assert asdict(game.rules) == shown["rules"]
        assert {s.id: (s.player, s.total, s.digits, s.uncertain) for s in game.sheets} == {
            s["id"]: (
                s["named_by"] and s["player"],
                s["total"],
                [digit for row in s["digits"] for digit in row],
                s["uncertain"],
            )
            for s in shown["sheets"]
            if not s["dropped"]
        }


GERMAN = "Datum;Spielkennung;Name;Platz;Summe;Gewonnen;Entschieden;Hausregeln;Kennung;Zu prüfen;"
GERMAN += ";".join(column + row for row in "123456" for column in "ABCDEF")


def test_the_german_csv_with_a_guarded_name_and_a_later_column():
    rules = "Hausregeln: die Diagonalen zählen nicht; "
    rules += "eine Ziffer der Straße darf auch zum Zwilling gehören; 5er-Straße = 7"
    row = f'07.11.2026 19:30;#12345e67;\'=Anna;1;41;ja;nein;"{rules}";#00000001;' + ";" * 36
    (game,) = read(f"{GERMAN};Gast|{row};ja").games
    assert (game.id, game.decided) == ("12345e67", False)
    points = Points(short_straight=7)
    assert game.rules == Rules(diagonals="none", pair_with_straight=True, points=points)
    (sheet,) = game.sheets
    assert (sheet.player, sheet.total, sheet.id, sheet.digits) == ("=Anna", 41, "00000001", None)


@pytest.mark.parametrize(
    ("old", "new", "column"),
    [(b"Pair = 2", b"Pair = 2000", "House rules"), (b",9,9,8,", b",9,12,8,", "B1")],
)
def test_a_changed_cell_of_the_books_csv_is_refused(old, new, column):
    with pytest.raises(KqError, match=rf"Row \d+, column {column}"):
        read_list(BOOK.replace(old, new, 1))


def test_a_book_of_3000_games_fits():
    header, row, *_ = csv.reader(io.StringIO(BOOK.decode("utf-8-sig")))
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(header)
    for number in range(12_000):
        writer.writerow([row[0], f"#{number // 4:08x}", *row[2:8], f"#{number:08x}", *row[9:]])
    assert [len(game.sheets) for game in read_list(file.getvalue().encode()).games] == [4] * 3000


def test_a_forgotten_game_number_does_not_split_a_game():
    header = "date,game,player,total|"
    with pytest.raises(KqError, match="Row 2, column game: The game's number is missing"):
        read(header + "3.1.25,,Anna,41|3.1.25,1,Jürgen,52")
    only_the_second_is_numbered = "3.1.25,,Anna,41|,,Jürgen,52|3.1.25,2,Anna,29|,,Jürgen,33"
    assert results(read(header + only_the_second_is_numbered)) == GAMES[:2]
