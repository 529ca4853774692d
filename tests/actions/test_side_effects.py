"""A change affects only what it names, and each rule holds wherever the change comes from."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from kq_rules import Rules
from kq_vision.actions import changes, step
from kq_vision.errors import ConflictError, UsageError
from kq_vision.photos.sources import Source
from tests.family import PLAYERS, other, sheet, sheets
from tests.helpers import SAMPLES, book, book_json, run, run_in_process, scan_json

TWO_GAMES = SAMPLES / "two-games"


@pytest.fixture
def evening(family):
    """Two games that were played on the page. Somebody tapped "That's everyone" in the first."""
    family.send(*sheets(1))
    family.apply(changes.CompleteGame("anna1"))
    family.send(*sheets(2))
    assert [game.decided for game in family.kept_games] == [True, True]
    return family


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize(
    "make_change",
    [
        lambda game, sheet: changes.SetTotal(game, "Opa", 41),
        lambda game, sheet: changes.SetName(sheet, "Oma"),
        lambda game, sheet: changes.DropSheet(sheet),
        lambda game, sheet: changes.RemoveSheet(sheet),
        lambda game, sheet: changes.Rescore([game], Rules(diagonals="none")),
    ],
)
def test_a_change_to_one_game_leaves_the_other_as_it_was_and_reopens_neither(
    evening, number, make_change
):
    changed, untouched = evening.kept_games if number == 1 else reversed(evening.kept_games)
    evening.apply(make_change(changed.id, f"anna{number}"))
    assert untouched in evening.kept_games
    assert "waiting" not in evening.doubts


def test_half_the_sheets_of_two_games_decide_neither(family):
    family.send(*sheets(1, PLAYERS[:2]), *sheets(2, PLAYERS[:2]))
    assert family.doubts == ["waiting", "waiting"]
    family.send(*sheets(1, PLAYERS[2:]))
    family.apply(changes.CompleteGame("anna1"))
    family.send(sheet("cleo", 2))
    assert [game.decided for game in family.kept_games] == [True, False]
    family.send(sheet("dirk", 2))
    assert family.doubts == []


def test_a_sheet_that_is_carried_into_the_next_game_waits_there(evening):
    evening.apply(changes.StartNextGame(["anna2"]))
    assert evening.games == [["anna"], ["anna", "ben", "cleo"], ["ben", "cleo"]]
    assert [game.doubts[0].code for game in evening.kept_games if game.doubts] == ["waiting"]


def test_a_correction_scores_one_game_once(evening, monkeypatch):
    scored, score_game = [], step.score_game
    monkeypatch.setattr(step, "score_game", lambda game: scored.append(game.id) or score_game(game))
    with step.new_step(evening.book) as correction:
        for cell in range(3):
            step.apply(correction, changes.SetCell("anna1", cell, other("anna", cell)))
    assert scored == [evening.kept_games[0].id]


def test_a_scan_that_is_not_kept_writes_nothing(evening):
    before = evening.book.path.read_bytes(), evening.book.path.stat().st_mtime_ns
    (game,) = evening.scan(*sheets(3)).result.games
    assert (game.kept, game.decided) == (False, True)
    assert (evening.book.path.read_bytes(), evening.book.path.stat().st_mtime_ns) == before


def rankings(document):
    return [sorted(row["player"] for row in game["ranking"]) for game in document["games"]]


@pytest.mark.parametrize("command", [["kq-book"], ["kq-scan", TWO_GAMES]], ids=["book", "scan"])
def test_both_commands_name_and_restore_alike(command):
    before = scan_json(TWO_GAMES, "--keep")
    first, second = before["games"][0]["ranking"]

    def change(*flags):
        assert run_in_process(*command, *flags).returncode == 0
        return book_json()

    moved = change("--move", f"{first['sheet']}=new")
    assert len(moved["games"]) == 3
    change("--drop", first["sheet"])
    assert rankings(change("--restore", first["sheet"])) == rankings(moved)
    assert rankings(change("--restore", first["sheet"])) == rankings(before)
    game = change("--name", f"{first['sheet']}={second['player']}")["games"][0]
    assert [doubt["code"] for doubt in game["doubts"]] == ["same-player"]


def test_the_page_takes_names_from_a_folder_for_each_player(family):
    for player in PLAYERS[:2]:
        for game in (1, 2):
            sent = Source(f"Spiele/{player.title()}/IMG_{game}.jpg", load=bytes)
            family.send(replace(sheet(player, game), source=sent))
    assert family.games == [["Anna", "Ben"], ["Anna", "Ben"]]


def test_two_players_are_forgotten_at_once_and_so_is_one_without_games(home):
    book("--game", "new", "--total", "Zacharias=41", "--total", "Ben=38")
    book("--remove", "last")
    book("--game", "new", "--total", "Ottilie=41", "--total", "Waldemar=38", "--total", "Ben=30")
    book("--forget-player", "Ottilie", "--forget-player", "Waldemar")
    book("--forget-player", "zacharias")
    assert [player["player"] for player in book_json()["players"]] == ["Ben"]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(name in stored for name in (b"Zacharias", b"Ottilie", b"Waldemar"))


def test_a_corrected_folder_never_shows_an_uncorrected_total():
    before = scan_json(TWO_GAMES)["sheets"][0]
    fixes = [f"--fix={before['id']}:{column}1=7" for column in "ABCDEF"]
    after = scan_json(TWO_GAMES, *fixes)["sheets"][0]
    done = run_in_process("kq-scan", TWO_GAMES)
    assert f"Total: {after['score']['total']}" in done.stdout
    assert f"Total: {before['score']['total']}" not in done.stdout + done.stderr


def test_a_refused_command_leaves_no_house_rules_behind(home, tmp_path):
    book("--game", "new", "--total", "Opa=41")
    (home / "rules.toml").write_text('diagonals = "main"')
    book("--backup", tmp_path / "safe.kq")
    (home / "rules.toml").unlink()
    book("--import", tmp_path / "safe.kq", "--fix", "nobody:A1=1", status=2)
    assert not (home / "rules.toml").exists()


@pytest.mark.parametrize(
    ("day", "total", "message"),
    [
        (date(1, 1, 1), 41, "year 1 "),
        (date(226, 11, 7), 41, "year 226"),
        (date.today() + timedelta(days=2), 41, "future"),
        (None, 41000, "highest possible total is 280"),
    ],
)
def test_an_impossible_day_or_total_is_refused(family, day, total, message):
    with pytest.raises(UsageError, match=message):
        family.apply(changes.AddGame(day, Rules(), [("Opa", total)]))
    assert family.games == []


@pytest.mark.parametrize("flag", ["--since", "--until", "--game"])
def test_the_first_day_of_the_calendar_finds_nothing_and_breaks_nothing(flag):
    book("--game", "new", "--total", "Opa=41")
    assert run_in_process("kq-book", flag, "1.1.0001").returncode in (0, 2)  # It must not raise.
    assert "typing slip" in book("--game", "new", "--on", "1.1.0001", "--total", "A=9", status=2)


@pytest.mark.parametrize("spellings", [["Lena", "lena", "LENA"], ["lena", "Lena", "lena"]])
def test_a_player_has_one_spelling(family, spellings):
    for name in spellings:
        family.apply(changes.AddGame(None, Rules(), [(name, 41)]))
    assert family.games == [["Lena"]] * 3


def test_a_name_from_an_old_list_of_buttons_brings_no_renamed_player_back(evening):
    evening.apply(changes.RenamePlayer("anna", "Erika"))
    with pytest.raises(ConflictError, match="no player called anna"):
        evening.apply(changes.SetName("ben2", "anna", must_be_known=True))
    assert evening.games == [["Erika", "ben", "cleo"]] * 2


def test_verbose_logs_the_steps_and_leaves_the_output_alone():
    quiet, verbose = (run("kq-scan", TWO_GAMES, "--json", *flags) for flags in ([], ["--verbose"]))
    assert (verbose.stdout, quiet.stderr) == (quiet.stdout, "")
    assert all(text in verbose.stderr for text in (" ms ", "pipeline", "AddPhotos", "2 games"))


@pytest.mark.parametrize("kept", [True, False])
def test_two_sheets_that_are_moved_to_each_other_stay_in_their_game(family, kept):
    scan = (family.keep if kept else family.scan)(*sheets(1), *sheets(2))
    scan.move("anna2", "ben1")
    scan.move("ben1", "anna2")
    games = [sorted(each.id for each in game.counted) for game in scan.result.games]
    assert games == [["anna1", "anna2", "ben1", "cleo1"], ["ben2", "cleo2"]]
