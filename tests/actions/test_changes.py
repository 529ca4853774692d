"""Looking things up in the scorebook, and changing it without photos."""

from datetime import date

import pytest

from kq_rules import Rules, score_sheet
from kq_rules.sheet import as_rows
from kq_vision.actions import changes
from kq_vision.book.queries import find_sheet
from kq_vision.errors import KqError, UnreadableError
from kq_vision.photos.sources import UnreadFile
from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import EMPTY
from tests.family import EVENING, WEEK, digits, other, sheet, sheets

ALL = ["anna", "ben", "cleo"]
TYPED = digits(1, "dirk")


def join(family, typed, name):
    return family.apply(changes.AddTypedSheet(family.kept_games[0].id, name, typed))


def test_only_a_decided_game_with_somebody_to_beat_is_won(family):
    family.keep(*sheets(1))
    family.keep(sheet("anna", 2, changed={0: EMPTY}), *sheets(2)[1:])
    family.keep(sheet("ben", 3))
    family.keep(*sheets(4, copy="c"))
    first = family.kept_games[0].ranking
    table = family.view().standings
    assert {each.player: each.games for each in table} == {"anna": 1, "ben": 3, "cleo": 2}
    wins = {each.player: each.wins for each in table if each.wins}
    assert wins == {each.player: 1 for each in first if each.rank == 1}


def test_a_day_a_player_and_a_game_narrow_the_view(family):
    family.keep(*sheets(1), *sheets(2, ["ben", "dirk"], taken=EVENING + WEEK))
    first, second = family.kept_games
    assert family.view(since=date(2026, 11, 14)).games[0].id == second.id
    assert [game.id for game in family.view(until=date(2026, 11, 7)).games] == [first.id]
    assert family.view(game="7.11.2026").games == family.view(game="2026-11-07/1").games == [first]
    assert family.view(game=f" #{first.id.upper()}").games == [first]
    assert family.view(game="Last").games == [second]
    view = family.view(player="A nna")
    assert ([g.id for g in view.games], [s.player for s in view.standings]) == (
        [first.id],
        ["anna"],
    )
    with pytest.raises(KqError, match="The players are: "):
        family.view(player="Opa")
    with pytest.raises(KqError, match="Add --game"), family.book.read() as db:
        find_sheet(db, "ben", None)


@pytest.mark.parametrize("copy", ["", "c"])
def test_a_new_name_outlasts_keeping_again(family, copy):
    family.keep(*sheets(1), *sheets(2)).name("anna2", "ANNA")
    family.scan(sheet("dirk", 3)).name("dirk3", "Anna")
    assert family.apply(changes.RenamePlayer("anna", "Erika")) == 2
    family.keep(*sheets(1, copy=copy), *sheets(2, copy=copy))
    assert family.games == [["Erika", "ben", "cleo"]] * 2
    seen = family.scan(sheet("anna"), sheet("anna", 2), sheet("dirk", 3)).result.sheets
    assert [each.player for each in seen] == ["Erika"] * 3


def test_two_players_become_one_unless_they_met(family):
    family.keep(*sheets(1), *sheets(2, ["ben", "dirk"]))
    with pytest.raises(KqError, match="both have a sheet"):
        family.apply(changes.RenamePlayer("dirk", "BEN"))
    assert family.games == [ALL, ["ben", "dirk"]]
    family.apply(changes.RenamePlayer("dirk", "anna"))
    family.apply(changes.RenamePlayer("anna", "Anna"))
    table = family.view().standings
    assert {each.player: each.games for each in table} == {"Anna": 2, "ben": 2, "cleo": 1}


def test_a_forgotten_name_is_in_no_file_and_the_ranks_hold(family, home):
    scan = family.keep(*sheets(1, copy="c"), *sheets(2, copy="c"))
    scan.name("anna1c", "Zacharias"), scan.name("anna2c", "ZACHARIAS"), scan.drop("anna2c")
    scan.name("ben1c", "Ben")
    family.send(*sheets(3, copy="c"))
    family.scan(sheet("dirk", 4)).name("dirk4", "Zacharias")
    ranks = [[(p.rank, p.sheet) for p in game.ranking] for game in family.kept_games]
    assert family.apply(changes.ForgetPlayer("Zacharias")) == 2
    with pytest.raises(KqError, match="nothing to undo"):
        family.undo()
    assert [file for file in home.iterdir() if b"zacharias" in file.read_bytes().lower()] == []
    assert [[(p.rank, p.sheet) for p in game.ranking] for game in family.kept_games] == ranks
    family.keep(*sheets(1, copy="c"))
    assert [each.player for each in family.view().standings] == ["Ben"]


def test_a_kept_sheet_gets_its_player(family):
    family.keep(*sheets(copy="c"))
    for name in ("Oma", "Anna"):
        family.apply(changes.SetName("anna1c", name))
    assert family.keep(*sheets(copy="c")).sheet("anna1c").player == "Anna"
    assert [each.player for each in family.view().standings] == ["Anna"]


def test_dropping_and_restoring_agree_with_the_next_scan(family):
    family.keep(*sheets())
    for dropped, left in ((True, ALL[1:]), (False, ALL)):
        family.apply(changes.DropSheet("anna1", dropped))
        assert family.games == [left]
        assert family.keep(*sheets()).sheet("anna1").dropped == dropped
        assert family.games == [left]


def test_a_game_is_accepted_reopened_and_removed(family):
    family.keep(sheet("anna", changed={0: EMPTY}), *sheets()[1:])
    for stands in (True, False):
        family.apply(changes.AcceptGame(family.game.id, stands))
        family.keep(sheet("ben"))
        assert family.game.decided == stands
    family.apply(changes.RemoveGame(family.game.id))
    family.scan(*sheets()).name("ben1", "Opa")
    assert family.games == []
    with pytest.raises(KqError, match="Keep a game first"):
        family.view(game="last")


def test_a_typed_sheet_joins_once_by_the_games_rules(family):
    rules = Rules(diagonals="none")
    family.keep(*sheets(), rules=rules)
    mistyped = [other("dirk", 0), *TYPED[1:]]
    for number, rows in enumerate((digits(2, "dirk"), mistyped, TYPED, TYPED)):
        assert join(family, rows, "Opa") == (number > 0)
    family.keep(*sheets())
    (typed,) = family.game.sheets_of("opa")
    assert (typed.digits, typed.total) == (as_rows(TYPED), score_sheet(as_rows(TYPED), rules).total)
    assert (len(family.game.sheets), family.game.decided) == (4, True)
    family.apply(changes.DropSheet(typed.id))
    assert len(family.game.sheets) == 3


def test_a_typed_sheet_and_its_photo_are_one(family):
    family.keep(*sheets())
    join(family, TYPED, "Opa")
    family.keep(*sheets(), sheet("dirk", changed={0: other("dirk", 0)}))
    assert (family.games, family.kept("dirk1").digits) == ([["Opa", *ALL]], as_rows(TYPED))


def test_typed_digits_complete_a_photographed_sheet_for_good(family):
    photos = sheet("anna", changed={0: EMPTY}), *sheets()[1:]
    family.keep(*photos)
    join(family, digits(1, "anna"), "Anna")
    family.keep(*photos)
    assert (family.games, family.game.decided) == ([["Anna", "ben", "cleo"]], True)


def test_a_typed_sheet_is_the_one_that_could_not_be_read(family):
    unread = UnreadFile("1/dirk.jpg", UnreadableError("error.damaged"), PhotoTime(EVENING))
    scan = family.scan(*sheets(), unread=[unread])
    scan.keep()
    assert not family.game.decided
    join(family, TYPED, "Opa")
    scan.keep()
    assert family.game.decided


@pytest.mark.parametrize(
    ("rows", "name", "message"),
    [
        (TYPED, "ANNA", "already has another sheet"),
        (digits(1, "anna"), "Opa", "in the scorebook already"),
        (digits(2, "anna"), "Opa", "in the scorebook already"),
    ],
)
def test_a_typed_sheet_is_refused(family, rows, name, message):
    family.keep(*sheets(1), *sheets(2))
    before = family.kept_games
    with pytest.raises(KqError, match=message):
        join(family, rows, name)
    assert family.kept_games == before
