"""Find, rename and erase players. Names match whatever their case, spacing or Unicode form."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from kq_rules.standings import name_key
from kq_vision.book import uploads
from kq_vision.book.database import ANY, BAD_ROW_ERRORS, Database
from kq_vision.errors import UsageError
from kq_vision.words import listing

MAX_LISTED = 12  # The most players that an error message lists.
RECENT_GAMES = 60  # The players of this many last games, some months' worth, are offered as names.
# This condition holds for a row of `players` that a sheet, a lesson or an answer refers to. Rows
# are never deleted, so others are left over, such as from a step that was undone.
_IN_USE = """(id IN (SELECT player FROM sheets) OR id IN (SELECT player FROM lessons)
    OR id IN (SELECT value FROM answers WHERE kind = 'name'))"""
_PHOTOS_WITH_PLAYERS = """SELECT photo, player FROM lessons
    UNION SELECT photo, value FROM answers WHERE kind = 'name'"""


def _rows_of(db: Database, name: str) -> list[int]:
    """Find a player's rows. There are several after two players were merged."""
    key = name_key(name)
    return [
        row for row, stored in db.rows("SELECT id, name FROM players") if name_key(stored) == key
    ]


def _row_in_use(db: Database, rows: list[int]) -> int | None:
    """Pick the one of a player's rows that the player's sheets, lessons and answers refer to."""
    row: int | None = db.value(f"SELECT id FROM players WHERE id {ANY} AND {_IN_USE}", rows)
    return row


def _without_repeats(names: Iterable[str]) -> list[str]:
    """Keep the first spelling of each name."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())


def player_id(db: Database, name: str) -> int:
    """Find a player's row, or make it.

    A player has one spelling, so "lena" finds Lena. The spelling in the scorebook stays, unless it
    is all in small letters, as file names often are, and the new one has a capital.
    """
    exact_rows = db.column("SELECT id FROM players WHERE name = ?", name)
    if len(exact_rows) == 1:
        return int(exact_rows[0])
    rows = _rows_of(db, name)
    if not rows:
        return int(db.run("INSERT INTO players (name) VALUES (?)", name).lastrowid or 0)
    in_use = db.value(f"SELECT name FROM players WHERE id {ANY} AND {_IN_USE}", rows)
    if not in_use or (in_use.islower() and not name.islower()):
        db.run(f"UPDATE players SET name = ? WHERE id {ANY}", name, rows)
    return _row_in_use(db, rows) or rows[0]


def known_player(db: Database, name: str) -> str | None:
    """Return a name as the scorebook spells it, or None if no sheet, lesson or answer has it."""
    sql = f"SELECT name FROM players WHERE id {ANY} AND {_IN_USE} ORDER BY id DESC"
    spelling: str | None = db.value(sql, _rows_of(db, name))
    return spelling


def players_in_use(db: Database) -> list[str]:
    """List the players who have a sheet, a lesson or an answer, the earliest added first."""
    return _without_repeats(db.column(f"SELECT name FROM players WHERE {_IN_USE} ORDER BY id"))


def find_player(db: Database, text: str, with_former: bool = False) -> str:
    """Return the name of the player whom a person means. Raises `UsageError` if there is none.

    `with_former` also finds a player of whom only the name is left, as their games were removed.
    """
    wanted = "name != ''" if with_former else _IN_USE
    names = db.column(f"SELECT name FROM players WHERE {wanted} ORDER BY id DESC")
    for name in names:
        if name_key(name) == name_key(text):
            return str(name)
    problem = "book.player-unknown" if names else "book.no-games"
    raise UsageError(problem, player=text, players=listing(_without_repeats(names), MAX_LISTED))


def recent_players(db: Database) -> list[str]:
    """List the players to offer for a sheet. Those who played last come first."""
    played = db.column(
        """SELECT name FROM (SELECT id, played FROM games ORDER BY played DESC LIMIT ?) AS games
        JOIN sheets ON sheets.game = games.id JOIN players ON players.id = sheets.player
        GROUP BY name ORDER BY max(played) DESC, count(*) DESC""",
        RECENT_GAMES,
    )
    learned = db.column("SELECT name FROM lessons JOIN players ON players.id = player")
    return _without_repeats(played + learned)


def games_of_player(db: Database, name: str) -> set[str]:
    """Find the ids of the games in which a player has a sheet."""
    return set(db.column(f"SELECT game FROM sheets WHERE player {ANY}", _rows_of(db, name)))


def guests(db: Database) -> dict[str, str]:
    """Return the names of the guests, who are left out of the standings, keyed by `name_key`."""
    return {name_key(name): name for name in db.column("SELECT name FROM players WHERE guest")}


def mark_guest(db: Database, name: str, guest: bool) -> None:
    """Store whether a player is a guest."""
    db.run(f"UPDATE players SET guest = ? WHERE id {ANY}", guest, _rows_of(db, name))


def _hand_over(db: Database, old_rows: list[int], new_row: int) -> None:
    """Give one player's sheets, lessons and answers to another.

    The old rows are then out of use, so later games go to the new row. If the merge is undone,
    the old player gets back just what was handed over here.
    """
    for table in ("sheets", "lessons"):
        db.run(f"UPDATE {table} SET player = ? WHERE player {ANY}", new_row, old_rows)
    db.run(f"UPDATE answers SET value = ? WHERE kind = 'name' AND value {ANY}", new_row, old_rows)


def _rename_in_doubts(db: Database, old: str, new: str) -> None:
    """Replace a name where a stored doubt spells it out: as a missing player, or an unread file."""

    def renamed(doubts: list[Any]) -> list[Any]:
        for *_, names in doubts:
            for index, name in enumerate(names):
                if name_key(old) in (name_key(name), name_key(PurePath(name).stem)):
                    names[index] = new
        return doubts

    sql = "SELECT id, doubts, matching FROM verdicts WHERE doubts != '[]'"
    for game_id, doubts_before, matching_before in db.rows(sql):
        with suppress(*BAD_ROW_ERRORS):  # Whoever loads that game is warned.
            doubts = json.dumps(renamed(json.loads(doubts_before)))
            grouping = json.loads(matching_before)
            matching = json.dumps(grouping | {"doubts": renamed(grouping["doubts"])})
            if doubts != doubts_before:
                sql = "UPDATE verdicts SET (doubts, matching) = (?, ?) WHERE id = ?"
                db.run(sql, doubts, matching, game_id)


def rename(db: Database, old: str, new: str) -> int:
    """Rename a player, and return the number of their kept sheets.

    If a player with the new name has sheets already, the two are merged. The merged player is then
    a guest only if the player with the new name was one.
    """
    old_rows = _rows_of(db, old)
    new_rows = _rows_of(db, new)
    is_merge = db.value(f"SELECT 1 FROM sheets WHERE player {ANY}", new_rows)
    is_guest = name_key(new if is_merge else old) in guests(db)
    sheet_count = db.value(f"SELECT count(*) FROM sheets WHERE player {ANY}", old_rows)
    staying_row = _row_in_use(db, new_rows)
    if staying_row and old_rows != new_rows:
        _hand_over(db, old_rows, staying_row)
    sql = f"UPDATE players SET name = ?, guest = ? WHERE id {ANY}"
    db.run(sql, new, is_guest, old_rows + new_rows)
    _rename_in_doubts(db, old, new)
    return int(sheet_count)


def colours(db: Database) -> dict[str, int]:
    """Number the players in the order in which they first played, keyed by `name_key`.

    The number picks a player's colour, so the colour stays the same whichever games are shown.
    """
    names = db.column(
        "SELECT name FROM players WHERE id IN (SELECT player FROM sheets) ORDER BY id"
    )
    return {name_key(name): number for number, name in enumerate(_without_repeats(names))}


class Traces(NamedTuple):
    """What identifies a player in an older copy of the scorebook, where the name may be another."""

    name: str
    rows: list[int]
    photos: list[str]  # The digests of the photos that the player's lessons and name are on.
    sheets: list[str]


def traces_of(db: Database, name: str) -> Traces:
    """Note what belongs to a player, before the player is erased."""
    rows = _rows_of(db, name)
    photos = db.column(f"SELECT photo FROM ({_PHOTOS_WITH_PLAYERS}) WHERE player {ANY}", rows)
    return Traces(name, rows, photos, db.column(f"SELECT id FROM sheets WHERE player {ANY}", rows))


def former_names(copy: Database, traces: Traces) -> set[str]:
    """Find the names that a player has in an older copy of the scorebook.

    A row with the same id is not enough, because the copy may be of another family's scorebook. The
    row must also have one of the player's sheets or photos.
    """
    sql = f"""SELECT name FROM players WHERE id {ANY} AND id IN (
        SELECT player FROM sheets WHERE id {ANY}
        UNION SELECT player FROM ({_PHOTOS_WITH_PLAYERS}) WHERE photo {ANY})"""
    return {traces.name, *copy.column(sql, traces.rows, traces.sheets, traces.photos)}


def erase_player(db: Database, name: str) -> int:
    """Erase a player's name and lessons, and return the number of their kept sheets.

    The sheets stay without a player, so that the other players' ranks hold. Their file names go,
    because those often are the player's name. Tonight's uploads that show the sheets go too.
    """
    rows = _rows_of(db, name)
    sheets = db.column(f"SELECT id FROM sheets WHERE player {ANY}", rows)
    uploads.erase_showing(db, sheets)
    db.run(f"UPDATE sightings SET file = '' WHERE sheet {ANY}", sheets)
    db.run(f"UPDATE sheets SET player = NULL, named_by = 'file', label = id WHERE id {ANY}", sheets)
    db.run(f"DELETE FROM answers WHERE kind = 'name' AND value {ANY}", rows)
    db.run(f"DELETE FROM lessons WHERE player {ANY}", rows)
    db.run(f"UPDATE players SET name = '', guest = 0 WHERE id {ANY}", rows)
    _rename_in_doubts(db, name, "?")
    return len(sheets)
