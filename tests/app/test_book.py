"""Looking things up in the scorebook, and changing it without photos."""

from datetime import date

import pytest
from kq_vision.app.book import book_standings, find_game, find_kept_sheet, look_up
from kq_vision.app.book_edits import Editor
from kq_vision.store.database import write
from kq_vision.store.hands import Learned
from kq_vision.store.stores import Stores

from kq_rules import Rules, score_sheet
from kq_rules.sheet import as_rows
from kq_vision.errors import KqError, UnreadableError
from kq_vision.imaging.sources import Unread
from kq_vision.imaging.times import PhotoTime
from kq_vision.sheets import EMPTY
from tests.family import EVENING, WEEK, Family, digits, other, sheet, sheets

ALL = ["anna", "ben", "cleo"]
TYPED = as_rows(digits(1, "dirk"))


@pytest.fixture
def family(home):
    return Family(home)


@pytest.fixture
def stores(home):
    return Stores(home, pytest.fail)


def teach(stores, key, player):
    write([stores.hands.put(Learned(key, key, player, True, 0, "." * 36, "", b""), b"")])


def test_only_a_decided_game_with_somebody_to_beat_is_won(family):
    family.keep(*sheets(1))
    family.keep(sheet("anna", 2, changed={0: EMPTY}), *sheets(2)[1:])
    family.keep(sheet("ben", 3))
    family.keep(*sheets(4, copy="c"))
    first = family.book.games()[0].ranking
    table = book_standings(family.book.games())
    assert {each.player: each.games for each in table} == {"anna": 1, "ben": 3, "cleo": 2}
    wins = {each.player: each.wins for each in table if each.wins}
    assert wins == {each.player: 1 for each in first if each.rank == 1}


def test_a_day_a_player_and_a_game_narrow_the_view(family, stores):
    family.keep(*sheets(1), *sheets(2, ["ben", "dirk"], taken=EVENING + WEEK))
    first, second = family.book.games()
    assert look_up(stores, since=date(2026, 11, 14)).games == [second]
    assert look_up(stores, game=f" #{first.id.upper()}").games == [first]
    assert look_up(stores, game="Last").games == [second]
    view = look_up(stores, player="A nna")
    assert (view.games, [each.player for each in view.standings]) == ([first], ["anna"])
    with pytest.raises(KqError, match="The players are: "):
        look_up(stores, player="Opa")
    with pytest.raises(KqError, match="Add --game"):
        find_kept_sheet("ben", [first, second])


@pytest.mark.parametrize("copy", ["", "c"])
def test_a_new_name_outlasts_keeping_again(family, stores, copy):
    family.keep(*sheets(1), *sheets(2)).name("anna2", "ANNA")
    family.scan(sheet("dirk", 3)).name("dirk3", "Anna")
    teach(stores, "old", "Anna")
    assert Editor(stores).rename("anna", "Erika")[1] == 2
    assert stores.hands.players() == {"Erika": 1}
    write(stores.hands.erase(["old"]))
    family.keep(*sheets(1, copy=copy), *sheets(2, copy=copy))
    assert family.games == [["Erika", "ben", "cleo"]] * 2
    seen = family.scan(sheet("anna"), sheet("anna", 2), sheet("dirk", 3)).result.sheets
    assert [each.player for each in seen] == ["Erika"] * 3


def test_two_players_become_one_unless_they_met(family, stores):
    family.keep(*sheets(1), *sheets(2, ["ben", "dirk"]))
    with pytest.raises(KqError, match="both have a sheet"):
        Editor(stores).rename("dirk", "BEN")
    assert family.games == [ALL, ["ben", "dirk"]]
    Editor(stores).rename("dirk", "anna")
    Editor(stores).rename("anna", "Anna")
    table = book_standings(family.book.games())
    assert {each.player: each.games for each in table} == {"Anna": 2, "ben": 2, "cleo": 1}


def test_a_forgotten_name_is_in_no_file_and_the_ranks_hold(family, stores, home):
    keeper = family.keep(*sheets(1, copy="c"), *sheets(2, copy="c"))
    keeper.name("anna1c", "Zacharias"), keeper.name("anna2c", "ZACHARIAS"), keeper.drop("anna2c")
    keeper.name("ben1c", "Ben")
    family.page(*sheets(3, copy="c"), expected=("Zacharias", "a", "b", "c"))
    family.scan(sheet("dirk", 4)).name("dirk4", "Zacharias")
    teach(stores, "old", "zacharias")
    ranks = [[(p.rank, p.sheet) for p in game.ranking] for game in family.book.games()]
    assert Editor(stores).forget("Zacharias")[1] == 2
    assert [file for file in home.iterdir() if b"zacharias" in file.read_bytes().lower()] == []
    assert [[(p.rank, p.sheet) for p in game.ranking] for game in family.book.games()] == ranks
    family.keep(*sheets(1, copy="c"))
    assert family.book.players() == ["Ben"]


def test_a_kept_sheet_gets_its_player(family, stores):
    family.keep(*sheets(copy="c"))
    teach(stores, "anna1c", "Ben"), teach(stores, "old", "Ben")
    for name in ("Oma", "Anna"):
        Editor(stores).name(family.game, family.kept("anna1c"), name)
    with pytest.raises(KqError, match="already has another sheet"):
        Editor(stores).name(family.game, family.kept("ben1c"), "anna")
    assert [note.value for note in stores.answers.of_kinds("name")] == ["Anna"]
    assert stores.hands.players() == {"Ben": 1}
    write(stores.hands.erase(["old"]))
    assert family.keep(*sheets(copy="c")).sheet("anna1c").player == "Anna"
    assert family.book.players() == ["Anna"]


def test_dropping_and_restoring_agree_with_the_next_scan(family, stores):
    family.keep(*sheets())
    for dropped, left in ((True, ALL[1:]), (False, ALL)):
        Editor(stores).drop(family.game, family.kept("anna1"), dropped)
        assert family.games == [left]
        assert family.keep(*sheets()).sheet("anna1").dropped == dropped
        assert family.games == [left]


def test_a_game_is_accepted_reopened_and_removed(family, stores):
    family.keep(sheet("anna", changed={0: EMPTY}), *sheets()[1:])
    for stands in (True, False):
        Editor(stores).accept(family.game, stands)
        family.keep(sheet("ben"))
        assert family.game.decided == stands
    Editor(stores).remove(family.game)
    family.scan(*sheets()).name("ben1", "Opa")
    assert family.games == []
    with pytest.raises(KqError, match="Keep a game first"):
        find_game("last", [])


def test_a_typed_sheet_joins_once_by_the_games_rules(family, stores):
    rules = Rules(diagonals="none")
    family.keep(*sheets(), rules=rules)
    mistyped = as_rows([other("dirk", 0), *digits(1, "dirk")[1:]])
    for number, rows in enumerate((as_rows(digits(2, "dirk")), mistyped, TYPED, TYPED)):
        assert Editor(stores).join(family.game, rows, "Opa")[1] == (number > 0)
    family.keep(*sheets())
    (typed,) = family.game.sheets_of("opa")
    assert (typed.rows, typed.total) == (TYPED, score_sheet(TYPED, rules).total)
    assert (len(family.game.sheets), family.game.decided) == (4, True)
    Editor(stores).drop(family.game, typed)
    assert len(family.game.all_sheets) == 3


def test_a_typed_sheet_and_its_photo_are_one(family, stores):
    family.keep(*sheets())
    Editor(stores).join(family.game, TYPED, "Opa")
    family.keep(*sheets(), sheet("dirk", changed={0: other("dirk", 0)}))
    assert (family.games, family.kept("dirk1").rows) == ([["Opa", *ALL]], TYPED)


def test_typed_digits_complete_a_photographed_sheet_for_good(family, stores):
    photos = sheet("anna", changed={0: EMPTY}), *sheets()[1:]
    family.keep(*photos)
    Editor(stores).join(family.game, as_rows(digits(1, "anna")), "Anna")
    family.keep(*photos)
    assert (family.games, family.game.decided) == ([["Anna", "ben", "cleo"]], True)


def test_a_typed_sheet_is_the_one_that_could_not_be_read(family, stores):
    keeper = family.scan(*sheets())
    keeper.add([Unread("1/dirk.jpg", UnreadableError("error.changed"), PhotoTime(EVENING))])
    keeper.keep()
    assert not family.game.decided
    Editor(stores).join(family.game, TYPED, "Opa")
    keeper.keep()
    assert family.game.decided


@pytest.mark.parametrize(
    ("rows", "name", "message"),
    [
        (TYPED, "ANNA", "already has another sheet"),
        (as_rows(digits(1, "anna")), "Opa", "in the scorebook already"),
        (as_rows(digits(2, "anna")), "Opa", "in the scorebook already"),
    ],
)
def test_a_typed_sheet_is_refused(family, stores, rows, name, message):
    family.keep(*sheets(1), *sheets(2))
    before = family.book.games()
    with pytest.raises(KqError, match=message):
        Editor(stores).join(before[0], rows, name)
    assert family.book.games() == before
