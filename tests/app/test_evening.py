import io
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from kq_vision.app.evening import ConflictError, Evening
from kq_vision.app.sent_files import MAX_SHEETS
from kq_vision.store.database import write
from kq_vision.store.stores import Stores
from kq_vision.store.uploads import FILE_NAME
from PIL import Image

from kq_rules import Rules
from kq_vision.errors import NoSheetError, TooLargeError
from kq_vision.web.view import game_view
from kq_vision.words import Words
from tests.helpers import ROOT, SCRIBBLED, SHEET, encode
from tests.web.sheets import photo, table_photo, total, winner

TWO, THREE = ("Anna", "Ben"), ("Anna", "Ben", "Cem")


@pytest.fixture
def start(home):
    return lambda warn=pytest.fail: Evening(Stores(home, warn), Rules())


@pytest.fixture
def evening(start):
    return start()


def play(evening, game, players=TWO, named=True):
    return [evening.add(photo(game, each), each * named).added[0] for each in players]


def doubts(evening):
    return [(doubt.code, *doubt.names) for doubt in evening.scene.game.doubts]


def totals(game):
    return {placing.player: placing.total for placing in game.ranking}


def book(evening):
    return [(totals(game), game.decided) for game in evening.stores.scorebook.games()]


def played(game, players=TWO):
    return {player: total(game, player) for player in players}


def change_store(home, *statements):
    with closing(sqlite3.connect(home / FILE_NAME)) as connection, connection:
        for statement in statements:
            connection.execute(statement)


def pdf(*photos):
    first, *others = (Image.open(io.BytesIO(each)) for each in photos)
    return encode(first, "PDF", save_all=True, append_images=others, resolution=150, quality=90)


def test_the_first_game_asks_who_plays_and_the_next_waits_for_them(evening, start):
    play(evening, 1, THREE)
    assert (doubts(evening), book(evening)) == ([("waiting",)], [(played(1, THREE), False)])
    evening.next_game()
    assert book(evening) == [(played(1, THREE), True)]
    play(evening, 2)
    evening = start()
    assert doubts(evening) == [("waiting", "Cem")]
    assert [totals(game) for game in evening.scene.earlier] == [played(1, THREE)]
    assert evening.scene.standings[0].player == winner(1, THREE)
    play(evening, 2, ["Cem"])
    assert evening.scene.game.decided
    assert [each.games for each in evening.scene.standings] == [2, 2, 2]


def test_a_new_evening_only_guesses_its_players(evening, start):
    play(evening, 1)
    evening.next_game()
    record = evening.uploads.record()
    last_week = {key: (number, at - 7 * 86400) for key, (number, at) in record.ended[0].items()}
    write(evening.uploads.put_record(replace(record, ended=[last_week])))
    evening = start()
    play(evening, 2, ["Anna"])
    assert (evening.scene.earlier, doubts(evening)) == ([], [("waiting", "Ben")])
    play(evening, 2, ["Ben"])
    assert doubts(evening) == [("waiting",)]  # a third may have joined
    evening.complete()
    assert evening.scene.game.decided


@pytest.mark.parametrize("named", [True, False])
def test_the_next_game_is_noticed_from_its_first_sheet_on(evening, named):
    play(evening, 1, THREE, named)
    evening.complete()
    later = []
    for player in TWO:
        later += play(evening, 2, [player], named)
        assert evening.scene.upcoming == later
        assert not any(decided for _, decided in book(evening))
    with pytest.raises(ConflictError, match="two games"):
        evening.complete()
    evening.next_game(later)
    assert [sheet.id for sheet in evening.scene.game.sheets] == later
    first, second = evening.stores.scorebook.games()
    assert (len(first.sheets), first.decided, len(second.sheets)) == (3, True, 2)


def test_two_games_on_the_page_are_kept_as_two(evening):
    play(evening, 1), play(evening, 2)
    evening.next_game()
    assert (evening.scene.game.sheets, evening.uploads.digests()) == ([], [])
    assert book(evening) == [(played(1), True), (played(2), True)]


def test_a_person_can_say_that_it_is_one_game(evening, start):
    play(evening, 1), play(evening, 2, ["Cem"])
    assert evening.scene.upcoming
    evening.join()
    assert (start().scene.upcoming, len(book(evening))) == ([], 1)


def test_a_late_sheet_goes_into_its_kept_game(evening):
    play(evening, 1)
    evening.next_game()
    play(evening, 1, ["Cem"])
    assert ("kept-sheet", *TWO) in doubts(evening)
    evening.next_game()
    assert book(evening) == [(played(1, THREE), True)]
    assert len(evening.scene.earlier) == 1


def test_a_new_game_erases_the_photos_and_can_still_be_undone(evening, home, start):
    sheets = play(evening, 1)
    key = evening.scene.key
    step = evening.next_game(game=key)
    assert photo(1, "Anna")[5000:5100] not in (home / FILE_NAME).read_bytes()
    later = play(evening, 2, ["Cem"])
    with pytest.raises(ConflictError, match="Another game"):
        evening.next_game(game=key)
    evening.undo(step.id)
    for scene in (evening.scene, start().scene):
        assert [scene.numbers[each] for each in sheets + later] == [1, 2, 3]
        assert (scene.key, scene.upcoming, scene.earlier) == (key, later, [])
    assert book(evening) == [(played(1) | played(2, ["Cem"]), False)]
    with pytest.raises(ConflictError, match="no longer"):
        evening.undo(step.id)


def test_removals_are_undone_in_any_order_and_numbers_stay(evening, start):
    first, second = evening.add(table_photo(1, *TWO)).added
    steps = []
    for sheet in (first, second):
        with evening.step() as step:
            step.keeper.remove(sheet)
        steps.append(step)
    assert (evening.uploads.digests(), book(evening)) == ([], [])
    (third,) = play(evening, 1, ["Cem"], named=False)
    evening.undo(steps[0].id)
    scene = start().scene
    assert {s.id: scene.numbers[s.id] for s in scene.game.sheets} == {first: 1, third: 3}


def test_a_retake_keeps_the_owner_and_the_answers(evening):
    (sheet,) = evening.add(photo(1, "Anna", blur=2.5), "Anna").added
    with evening.step() as step:
        step.keeper.answer(sheet, 0, 9)
    for again in (photo(1, "Anna", again=True), photo(1, "Anna", blur=2.5)):
        evening.add(again, "Oma")
        (counted,) = evening.scene.game.counted
        assert (counted.player, counted.answered) == ("Anna", ["A1"])
        assert evening.scene.numbers[counted.id] == 1


def test_a_retake_replaces_any_photo_but_never_swallows_another_sheet(evening):
    (wrong,) = evening.add(SHEET.read_bytes(), "Anna").added
    play(evening, 1, ["Ben"])
    evening.add(photo(1, "Ben", again=True), replaces=wrong)
    assert len(evening.scene.game.counted) == 2
    evening.add(photo(1, "Anna"), replaces=wrong)
    assert totals(evening.scene.game) == played(1)


def test_only_a_person_teaches_a_hand(evening):
    def taught():
        return sorted(each.player for each in evening.stores.hands.all())

    play(evening, 1)
    evening.next_game()
    play(evening, 2, named=False)
    sheets = evening.scene.game.sheets
    assert [(s.player, s.named_by) for s in sheets] == [(each, "handwriting") for each in TWO]
    assert taught() == list(TWO)
    evening.next_game()
    assert taught() == sorted(TWO * 2)


def test_a_pdf_gives_the_sheets_of_all_its_pages(evening, start):
    blank, cut = encode(Image.new("RGB", (900, 900), "white")), Image.open(SHEET)
    cut = encode(cut.crop((0, 0, cut.width // 2, cut.height)))
    step = evening.add(pdf(photo(1, "Anna"), blank, cut, photo(1, "Ben")))
    assert [error.code for error in step.problems] == ["cut-off"]
    assert [s.score.total for s in start().scene.game.sheets] == list(played(1).values())
    with pytest.raises(NoSheetError):
        evening.add(pdf(blank))
    with pytest.raises(TooLargeError, match="20 pages"):
        evening.add(pdf(*[blank] * 21))


def test_a_full_game_refuses_another_sheet(evening):
    for number in range(MAX_SHEETS):
        evening.add(photo(1, "Anna") + bytes(number))
    with pytest.raises(ConflictError, match="20 photos"):
        evening.add(SCRIBBLED.read_bytes())
    assert len(evening.uploads.digests()) == len(evening.scene.game.sheets) == MAX_SHEETS


def test_stored_nonsense_stops_no_start_and_is_not_kept(home, start):
    home.mkdir()
    for name in ("answers", "table"):
        shutil.copy(ROOT / f"tests/fixtures/{name}-v1.sqlite3", home / f"{name}.sqlite3")
    with closing(sqlite3.connect(home / "answers.sqlite3")) as connection, connection:
        connection.execute("UPDATE cells SET value = 99")
    blank = encode(Image.new("RGB", (900, 900), "white")).hex()
    change_store(
        home,
        f"INSERT INTO photos VALUES ('a', x'ffd8ff00'), ('b', NULL), (NULL, 7), ('c', x'{blank}')",
        "INSERT INTO removed SELECT photo, 'left', NULL FROM photos",
        """INSERT INTO settings VALUES ('evening', '{"arrivals": 5}')""",
    )
    warnings = []
    evening = start(warnings.append)
    assert [(s.player, s.answered) for s in evening.scene.game.sheets] == [("Käthe", [])]
    assert any("can't be read any more" in str(warning) for warning in warnings)
    assert len(evening.uploads.digests()) == 1


def test_the_game_goes_on_where_its_photos_were_deleted(evening, home):
    play(evening, 1, ["Anna"])
    (home / FILE_NAME).unlink()
    play(evening, 1, ["Ben"])
    assert totals(evening.scene.game) == played(1)


def test_the_scene_is_there_while_a_step_is_under_way(evening):
    (sheet,) = play(evening, 1, ["Anna"])
    with evening.step() as step, ThreadPoolExecutor() as pool:
        step.keeper.name(sheet, "Oma")
        shown = pool.submit(lambda: game_view(evening.scene, Words("en"))).result(30)
    assert shown["sheets"][0]["player"] == "Anna"


def test_a_sheet_that_an_earlier_release_removed_stays_removed(evening, home, start):
    first, second = evening.add(table_photo(1, *TWO)).added
    x, y = evening.keeper.evidence(first).sighting.crossings[3, 3]
    removal = f"INSERT INTO removed SELECT photo, {x}, {y} FROM photos"
    change_store(home, "DELETE FROM settings", removal)
    for _ in range(2):
        assert [sheet.id for sheet in start().scene.game.sheets] == [second]
