"""Find out which game holds a sheet, and change single rows of the table `sheets`.

A person may call a sheet by the id of any of its photos. The sheet's own id is that of its best
photo, so it changes when a better photo comes in.
"""

from collections.abc import Collection

from kq_vision.book.database import ANY, Database
from kq_vision.book.players import player_id
from kq_vision.book.sightings import load_sightings
from kq_vision.errors import GoneError
from kq_vision.games.sheet_photo import SheetPhoto

_SHEETS_OF_PHOTOS = f"SELECT sheet FROM sightings WHERE id {ANY}"


def sheets_holding(db: Database, photo_ids: Collection[str]) -> set[str]:
    """Find the ids of the kept sheets that these photos show."""
    return set(db.column(_SHEETS_OF_PHOTOS, photo_ids))


def games_holding(db: Database, ids: Collection[str]) -> set[str]:
    """Find the kept games that hold any of these photos or sheets."""
    sql = f"SELECT game FROM sheets WHERE id {ANY} OR id IN ({_SHEETS_OF_PHOTOS})"
    return set(db.column(sql, ids, ids))


def game_holding(db: Database, sheet_id: str) -> str:
    """Find the kept game that holds a sheet. Raises `GoneError` if there is none."""
    for game_id in games_holding(db, [sheet_id]):
        return game_id
    raise GoneError("error.gone")


def photos_of_sheet(db: Database, sheet_id: str) -> list[SheetPhoto]:
    """Load all photos of a kept sheet, the best one first. A known total has none.

    Raises `GoneError` if the sheet isn't there.
    """
    game_holding(db, sheet_id)
    best_id = min(sheets_holding(db, [sheet_id]), default=sheet_id)
    return sorted(load_sightings(db, "sheet", [best_id]), key=lambda photo: photo.id != best_id)


def sheets_in(db: Database, game_id: str) -> list[str]:
    """List the ids of a game's sheets."""
    return db.column("SELECT id FROM sheets WHERE game = ?", game_id)


def known_totals(db: Database) -> set[str]:
    """Find the ids of the sheets of which only the total is known."""
    return set(db.column("SELECT id FROM sheets WHERE total IS NOT NULL"))


def player_of(db: Database, sheet_id: str) -> str | None:
    """Return the name of a kept sheet's player, or None if it has no player."""
    name: str | None = db.value(
        f"""SELECT name FROM sheets JOIN players ON players.id = player
        WHERE sheets.id = ? OR sheets.id IN ({_SHEETS_OF_PHOTOS})""",
        sheet_id,
        [sheet_id],
    )
    return name


def nameless_files(db: Database, photo_ids: Collection[str]) -> dict[str, str]:
    """Return the stored file names, by photo id, of those photos whose sheets have no player."""
    sql = f"""SELECT sightings.id, file FROM sightings JOIN sheets ON sheets.id = sheet
        WHERE sightings.id {ANY} AND player IS NULL"""
    return dict(db.rows(sql, photo_ids))


def most_photos_in_a_game(db: Database, game_ids: Collection[str]) -> int:
    """Count the photos of each of these games, and return the highest count."""
    sql = f"""SELECT count(*) FROM sightings JOIN sheets ON sheets.id = sheet
        WHERE game {ANY} GROUP BY game"""
    return int(max(db.column(sql, game_ids), default=0))


def put_sheet(
    db: Database, sheet_id: str, game_id: str, player: str, known_total: int | None = None
) -> None:
    """Store a sheet that a person has entered for a player, with or without a known total."""
    player_row = player_id(db, player) if player else None
    db.put(
        "sheets", id=sheet_id, game=game_id, player=player_row, named_by="person", total=known_total
    )


def set_player(db: Database, sheet_id: str, player: str | None) -> None:
    """Store the player of a known total. Other sheets are named by an answer on their photos."""
    player_row = player_id(db, player) if player else None
    db.run("UPDATE sheets SET player = ? WHERE id = ?", player_row, sheet_id)


def set_game(db: Database, sheet_id: str, game_id: str) -> None:
    """Put a sheet into another kept game."""
    db.run("UPDATE sheets SET game = ? WHERE id = ?", game_id, sheet_id)


def delete_sheet(db: Database, sheet_id: str) -> None:
    """Delete a sheet with its sightings, their pictures and their lessons."""
    photo_ids = db.column("SELECT id FROM sightings WHERE sheet = ?", sheet_id)
    for table in ("lessons", "pictures", "sightings"):
        db.run(f"DELETE FROM {table} WHERE id {ANY}", photo_ids)
    db.run("DELETE FROM sheets WHERE id = ?", sheet_id)
