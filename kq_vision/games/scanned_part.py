"""Cut scored games down to the sheets that were scanned. A kept game may have further sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kq_vision.games.scoring.doubts import in_order
from kq_vision.games.sheet_photo import SheetPhoto, file_label
from kq_vision.photos.patches import corners_of
from kq_vision.sheets import Doubt, Game, OpenCells, Sheet


def with_copies(photos: Sequence[SheetPhoto]) -> dict[str, list[SheetPhoto]]:
    """Group the photos by id. Files with the same content have the same id.

    The first file keeps that id. The second gets the id "…-2", and so on.
    """
    copies_by_id: dict[str, list[SheetPhoto]] = {}
    for sheet_photo in photos:
        copies = copies_by_id.setdefault(sheet_photo.id, [])
        number = len(copies) + 1
        copies.append(
            replace(sheet_photo, id=f"{sheet_photo.id}-{number}") if copies else sheet_photo
        )
    return copies_by_id


def as_scanned(games: Sequence[Game], photos: Sequence[SheetPhoto]) -> list[Game]:
    """Return the games with just the sheets that these photos show.

    A game that has further sheets gets the doubt "kept-sheet". A game with none of the photos is
    left out.
    """
    copies_by_id = with_copies(photos)
    # A sheet's *stand-in* is the first of its photos that was scanned now, which is its best photo
    # if that was scanned. This maps each sheet's id to the id of its stand-in.
    stand_ins: dict[str, str] = {}
    for game in games:
        for sheet in game.sheets:
            if sheet.id in copies_by_id:
                stand_ins.setdefault(sheet.duplicate_of or sheet.id, sheet.id)
    parts = [_scanned_part(game, copies_by_id, stand_ins) for game in games]
    return [game for game in parts if game.sheets]


def _scanned_part(
    game: Game, copies_by_id: Mapping[str, Sequence[SheetPhoto]], stand_ins: Mapping[str, str]
) -> Game:
    """Cut one game down. Its doubts and questions then name each sheet by its stand-in."""
    sheet_by_id = {sheet.id: sheet for sheet in game.sheets}
    sheets = []
    for sheet in game.sheets:
        ranked = sheet.duplicate_of or sheet.id
        for sheet_photo in copies_by_id.get(sheet.id, ()):
            if sheet_photo.id == stand_ins[ranked]:
                sheets.append(_as_in_photo(sheet_by_id[ranked], sheet_photo, None))
            else:
                sheets.append(_as_in_photo(sheet, sheet_photo, stand_ins[ranked]))

    def stand_in(sheet: str | None) -> str | None:
        return stand_ins.get(sheet or "", sheet)

    def of_scanned_sheets(questions: Sequence[OpenCells]) -> list[OpenCells]:
        return [replace(q, sheet=stand_ins[q.sheet]) for q in questions if q.sheet in stand_ins]

    doubts = [
        replace(doubt, sheet=stand_in(doubt.sheet), other=stand_in(doubt.other))
        for doubt in game.doubts
        if not game.accepted and (doubt.sheet in stand_ins or doubt.sheet not in sheet_by_id)
    ]
    not_scanned = tuple(sheet.player for sheet in game.counted if sheet.id not in stand_ins)
    if not_scanned:
        doubts.append(Doubt("kept-sheet", names=not_scanned))
    return replace(
        game,
        played=game.played if any(sheet.taken for sheet in sheets) else None,
        sheets=sheets,
        accepted=game.accepted and not not_scanned,
        doubts=in_order(doubts),
        disagreements=[
            replace(disagreement, sheet=stand_ins[disagreement.sheet])
            for disagreement in game.disagreements
            if disagreement.sheet in stand_ins
        ],
        questions=of_scanned_sheets(game.questions),
        digit_checks=of_scanned_sheets(game.digit_checks),
    )


def _as_in_photo(sheet: Sheet, sheet_photo: SheetPhoto, duplicate_of: str | None) -> Sheet:
    """Give a scored sheet the id, the file and the corners of the photo that was scanned."""
    return replace(
        sheet,
        id=sheet_photo.id,
        photo=sheet_photo.source.label,
        page=sheet_photo.source.page,
        index=sheet_photo.sighting.index,
        taken=sheet_photo.taken,
        corners=corners_of(sheet_photo.sighting.crossings).round(1).tolist(),
        player=file_label(sheet_photo) if sheet.unnamed else sheet.player,
        duplicate_of=duplicate_of,
    )
