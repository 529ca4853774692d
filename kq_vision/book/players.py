"""The players' rows: finding, renaming and forgetting them."""

from kq_rules.standings import name_key
from kq_vision.book.database import ANY, Database
from kq_vision.errors import UsageError
from kq_vision.words import listing

MAX_LISTED = 12  # players in a message
RECENT_GAMES = 60  # whose players are offered: months of evenings


def player_id(db: Database, name: str) -> int:
    """Find the row with just this spelling, or make it."""
    found = db.value("SELECT id FROM players WHERE name = ?", name)
    return int(found or db.run("INSERT INTO players (name) VALUES (?)", name).lastrowid or 0)


def _rows_of(db: Database, name: str) -> list[int]:
    rows = db.rows("SELECT id, name FROM players")
    return [row for row, own in rows if name_key(own) == name_key(name)]


def _each_once(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name_key(name), name)
    return list(first.values())


def find_player(db: Database, text: str) -> str:
    """Find the name of the player that a person means, as it is spelt in the scorebook."""
    names = db.column(
        """SELECT name FROM players WHERE id IN (SELECT player FROM sheets)
        OR id IN (SELECT player FROM lessons)
        OR id IN (SELECT value FROM answers WHERE kind = 'name') ORDER BY id DESC"""
    )
    for name in names:
        if name_key(name) == name_key(text):
            return str(name)
    problem = "book.player-unknown" if names else "book.no-games"
    raise UsageError(problem, player=text, players=listing(_each_once(names), MAX_LISTED))


def recent_players(db: Database) -> list[str]:
    """List the players to offer for a sheet, the one who played last first."""
    played = db.column(
        """SELECT name FROM (SELECT id, played FROM games ORDER BY played DESC LIMIT ?) AS games
        JOIN sheets ON sheets.game = games.id JOIN players ON players.id = sheets.player
        GROUP BY name ORDER BY max(played) DESC, count(*) DESC""",
        RECENT_GAMES,
    )
    learned = db.column("SELECT name FROM lessons JOIN players ON players.id = player")
    return _each_once(played + learned)


def guests(db: Database) -> dict[str, str]:
    """The names of those who are left out of the standings, by their `name_key`."""
    return {name_key(name): name for name in db.column("SELECT name FROM players WHERE guest")}


def mark_guest(db: Database, name: str, guest: bool) -> None:
    db.run(f"UPDATE players SET guest = ? WHERE id {ANY}", guest, _rows_of(db, name))


def rename(db: Database, old: str, new: str) -> int:
    """Rename a player, who may thereby become one with another. Returns their kept sheets."""
    rows, others = _rows_of(db, old), _rows_of(db, new)
    is_known = db.value(f"SELECT 1 FROM sheets WHERE player {ANY}", others)
    is_guest = name_key(new if is_known else old) in guests(db)
    db.run(f"UPDATE players SET name = ?, guest = ? WHERE id {ANY}", new, is_guest, rows + others)
    return int(db.value(f"SELECT count(*) FROM sheets WHERE player {ANY}", rows))


def colours(db: Database) -> dict[str, int]:
    """Number the players as they first appeared, by `name_key`. That picks each one's colour."""
    sql = "SELECT name FROM players WHERE id IN (SELECT player FROM sheets) ORDER BY id"
    return {name_key(name): number for number, name in enumerate(_each_once(db.column(sql)))}


def forget(db: Database, name: str) -> int:
    """Erase a name and its hand for good, and the undo log with them. Returns their kept sheets.

    The sheets stay without a player, so that the others' ranks hold.
    """
    rows = _rows_of(db, name)
    sheets = db.column(f"SELECT id FROM sheets WHERE player {ANY}", rows)
    db.run(f"UPDATE sightings SET file = '' WHERE sheet {ANY}", sheets)
    db.run(f"UPDATE sheets SET player = NULL, named_by = 'file', label = id WHERE id {ANY}", sheets)
    db.run(f"DELETE FROM answers WHERE kind = 'name' AND value {ANY}", rows)
    db.run(f"DELETE FROM lessons WHERE player {ANY}", rows)
    db.run(f"UPDATE players SET name = '', guest = 0 WHERE id {ANY}", rows)
    db.run("DELETE FROM steps")
    return len(sheets)
