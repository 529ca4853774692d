"""Load kept games in the form in which they are grouped and scored, and store them again."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from kq_vision.book.answers import with_answers
from kq_vision.book.database import ANY, BAD_ROW_ERRORS, Database
from kq_vision.book.players import player_id
from kq_vision.book.sightings import attach_sighting, load_sightings
from kq_vision.book.verdicts import decode_doubts, decode_rules, encode_rules, put_verdict
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.doubts import WAITING
from kq_vision.games.sheet_photo import TYPED, SheetPhoto
from kq_vision.games.unscored_game import NEXT_DAY, UnscoredGame
from kq_vision.photos.times import game_day
from kq_vision.sheets import Doubt, Game


def _load_photos(db: Database, sheet_id: str) -> tuple[SheetPhoto, ...]:
    """Load a sheet's photos with their answers, the best one first."""
    photos = with_answers(db, load_sightings(db, "sheet", [sheet_id]))
    photos.sort(key=lambda photo: photo.id != sheet_id)
    if photos[0].id != sheet_id:
        raise ValueError(f"the sheet {sheet_id} lacks its sighting")
    return tuple(photos)


def _load_sheets(
    db: Database, game_id: str, order: list[str], grouping: dict[str, Any], recent: bool
) -> tuple[PlayerSheet, ...]:
    """Load a game's sheets in the `order` of their ids, with the known totals last."""
    rows = db.rows(
        """SELECT sheets.id, coalesce(name, ''), named_by, total FROM sheets
        LEFT JOIN players ON players.id = player WHERE game = ? ORDER BY sheets.rowid""",
        game_id,
    )
    rows.sort(key=lambda row: order.index(row[0]) if row[0] in order else len(order))
    # No sheet may be regrouped if the game is old, or if it has a known total. A person who typed a
    # total has looked at the game, and so has confirmed its sheets.
    all_pinned = not recent or any(total is not None for *_, total in rows)
    sheets = []
    for sheet_id, player, named_by, total in rows:
        photos = _load_photos(db, sheet_id) if total is None else ()
        is_typed = all(photo.engine == TYPED for photo in photos)
        sheet = PlayerSheet(
            id=sheet_id,
            photos=photos,
            known_total=total,
            naming=Naming(player, named_by),
            game=game_id,
            pinned=all_pinned or is_typed or sheet_id in grouping["placed"],
            fuse=grouping["prior"] is not None,
        )
        sheets.append(sheet)
    return tuple(sorted(sheets, key=lambda sheet: not sheet.photos))


def _open_doubts(db: Database, doubts: list[Doubt]) -> tuple[Doubt, ...]:
    """Pick the doubts from grouping whose sheet is still in the scorebook."""
    is_kept = "SELECT 1 FROM sightings WHERE id = ?"
    return tuple(doubt for doubt in doubts if not doubt.sheet or db.value(is_kept, doubt.sheet))


def _decode_game(db: Database, row: tuple[Any, ...]) -> UnscoredGame:
    game_id, played, zone, entered, rules, on_page, totals, matching = row
    order = [sheet_id for sheet_id, *_ in json.loads(totals)]
    grouping = json.loads(matching)
    doubts = decode_doubts(grouping["doubts"])
    recent = datetime.now() - datetime.fromisoformat(entered) < NEXT_DAY
    return UnscoredGame(
        id=game_id,
        rules=decode_rules(rules),
        played=datetime.fromisoformat(played),
        zone=None if zone is None else timedelta(seconds=zone),
        entered=datetime.fromisoformat(entered),
        recent=recent,
        sheets=_load_sheets(db, game_id, order, grouping, recent),
        on_page=bool(on_page),
        waiting=WAITING in doubts,
        prior=grouping["prior"],
        cross_checked=grouping["cross_checked"],
        doubts=_open_doubts(db, [doubt for doubt in doubts if doubt != WAITING]),
        expected=grouping["expected"],
    )


def load_unscored_games(db: Database, game_ids: Collection[str]) -> list[UnscoredGame]:
    """Load games with all their photos and answers, in the order in which they were played."""
    rows = db.rows(
        f"""SELECT id, played, zone, entered, rules, on_page, totals, matching
        FROM games JOIN verdicts USING (id) WHERE id {ANY} ORDER BY played, entered""",
        game_ids,
    )
    games = []
    for row in rows:
        try:
            games.append(_decode_game(db, row))
        except BAD_ROW_ERRORS:
            db.warn_of_bad_row()
    return games


def delete_game(db: Database, game_id: str) -> None:
    """Delete a game whose photos have been deleted, or have gone to other games."""
    db.run("DELETE FROM sheets WHERE game = ?", game_id)
    db.run("DELETE FROM verdicts WHERE id = ?", game_id)
    db.run("DELETE FROM games WHERE id = ?", game_id)


def store_game(db: Database, unscored: UnscoredGame, scored: Game) -> None:
    """Store a game with its sheets, their photos and its verdict, which `scored` holds."""
    played = (unscored.played or unscored.entered).replace(microsecond=0)
    db.put(
        "games",
        id=scored.id,
        played=played.isoformat(),
        zone=None if unscored.zone is None else unscored.zone.total_seconds(),
        day=game_day(played).isoformat(),
        entered=unscored.entered.isoformat(),
        rules=encode_rules(scored.rules),
        accepted=scored.accepted,
        on_page=unscored.on_page,
    )
    sheets = [sheet for sheet in scored.sheets if not sheet.duplicate_of]
    sheet_ids = [sheet.id for sheet in sheets]
    db.run(f"DELETE FROM sheets WHERE game = ? AND NOT id {ANY}", scored.id, sheet_ids)
    for sheet in sheets:
        db.put(
            "sheets",
            id=sheet.id,
            game=scored.id,
            player=None if sheet.unnamed else player_id(db, sheet.player),
            named_by=sheet.named_by,
            label=sheet.player if sheet.unnamed else None,
            total=None if sheet.digits else sheet.total,
        )
    for player_sheet in unscored.sheets:
        for sheet_photo in player_sheet.photos:
            attach_sighting(db, sheet_photo, player_sheet.id)
    put_verdict(db, unscored, scored)
