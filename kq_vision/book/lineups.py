"""Load kept games as the lineups that they are scored from, and store lineups."""

import json
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from kq_vision.book.answers import with_answers
from kq_vision.book.database import ANY, Database
from kq_vision.book.players import player_id
from kq_vision.book.sightings import file_name, load_sightings, put_sighting
from kq_vision.book.verdicts import (
    NONSENSE,
    decode_doubts,
    decode_rules,
    encode_rules,
    put_verdict,
)
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.doubts import WAITING
from kq_vision.games.unscored_game import NEXT_DAY, UnscoredGame
from kq_vision.photos.times import game_day
from kq_vision.sheets import Game


def _lineup(db: Database, row: tuple[Any, ...], moved: Collection[str]) -> UnscoredGame:
    key, played, zone, entered, rules, on_page, totals, matching = row
    order, matching = [each[0] for each in json.loads(totals)], json.loads(matching)
    sheets = db.rows(
        """SELECT sheets.id, coalesce(name, ''), named_by, total FROM sheets
        LEFT JOIN players ON players.id = player WHERE game = ? ORDER BY sheets.rowid""",
        key,
    )
    sheets.sort(key=lambda sheet: order.index(sheet[0]) if sheet[0] in order else len(order))
    doubts = [
        doubt
        for doubt in decode_doubts(matching["doubts"])
        if not doubt.sheet or db.value("SELECT 1 FROM sightings WHERE id = ?", doubt.sheet)
    ]
    lineup = UnscoredGame(
        id=key,
        rules=decode_rules(rules),
        played=datetime.fromisoformat(played),
        zone=None if zone is None else timedelta(seconds=zone),
        entered=datetime.fromisoformat(entered),
        recent=datetime.now() - datetime.fromisoformat(entered) < NEXT_DAY,
        waiting=WAITING in doubts,
        on_page=bool(on_page),
        prior=matching["prior"],
        cross_checked=matching["cross_checked"],
        doubts=tuple(doubt for doubt in doubts if doubt != WAITING),
        expected=matching["expected"],
    )
    totals = [
        PlayerSheet(
            id=sheet, known_total=total, naming=Naming(player, "person"), game=key, pinned=True
        )
        for sheet, player, _, total in sheets
        if total is not None
    ]
    entries = []
    for sheet, player, named_by, total in sheets:
        if total is None:
            photos = with_answers(db, load_sightings(db, "sheet", [sheet]))
            photos.sort(key=lambda photo: photo.id != sheet)
            if photos[0].id != sheet:
                raise ValueError(f"the sheet {sheet} lacks its sighting")
            placed = sheet in matching["placed"] or not lineup.recent or bool(totals)
            naming, fuse = Naming(player, named_by), lineup.prior is not None
            entries.append(
                PlayerSheet(
                    id=sheet,
                    photos=tuple(photos),
                    naming=naming,
                    game=key,
                    pinned=placed and sheet not in moved,
                    fuse=fuse,
                )
            )
    return replace(lineup, sheets=(*entries, *totals))


def load_lineups(
    db: Database, ids: Collection[str], moved: Collection[str] = ()
) -> list[UnscoredGame]:
    """Load games in the order played. The sheets that a person has `moved` are not placed."""
    rows = db.rows(
        f"""SELECT id, played, zone, entered, rules, on_page, totals, matching
        FROM games JOIN verdicts USING (id) WHERE id {ANY} ORDER BY played, entered""",
        ids,
    )
    found = []
    for row in rows:
        try:
            found.append(_lineup(db, row, moved))
        except NONSENSE:
            db.pass_over()
    return found


def delete_game(db: Database, game: str) -> None:
    db.run("DELETE FROM sheets WHERE game = ?", game)
    db.run("DELETE FROM verdicts WHERE id = ?", game)
    db.run("DELETE FROM games WHERE id = ?", game)


def store_game(db: Database, lineup: UnscoredGame, game: Game) -> None:
    """Store a lineup with what scoring it gave. One without sheets is deleted."""
    if not lineup.sheets:
        delete_game(db, lineup.id)
        return
    played = (lineup.played or lineup.entered).replace(microsecond=0)
    db.put(
        "games",
        id=game.id,
        played=played.isoformat(),
        zone=None if lineup.zone is None else lineup.zone.total_seconds(),
        day=game_day(played).isoformat(),
        entered=lineup.entered.isoformat(),
        rules=encode_rules(game.rules),
        accepted=game.accepted,
        on_page=lineup.on_page,
    )
    sheets = [sheet for sheet in game.sheets if not sheet.duplicate_of]
    db.run(f"DELETE FROM sheets WHERE game = ? AND NOT id {ANY}", game.id, [s.id for s in sheets])
    for sheet in sheets:
        db.put(
            "sheets",
            id=sheet.id,
            game=game.id,
            player=None if sheet.unnamed else player_id(db, sheet.player),
            named_by=sheet.named_by,
            label=sheet.player if sheet.unnamed else None,
            total=None if sheet.digits else sheet.total,
        )
    for entry in lineup.photographed:
        for photo in entry.photos:
            if photo.picture or not db.value("SELECT 1 FROM sightings WHERE id = ?", photo.id):
                put_sighting(db, photo, entry.id)
            else:
                db.run(
                    "UPDATE sightings SET (sheet, file) = (?1, ?2)"
                    " WHERE id = ?3 AND (sheet, file) != (?1, ?2)",
                    entry.id,
                    file_name(photo),
                    photo.id,
                )
    put_verdict(db, lineup, game)
