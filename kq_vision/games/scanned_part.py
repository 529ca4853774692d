"""Show games as far as some photos show them. A kept game may have further sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kq_vision.games.scoring.doubts import ORDER
from kq_vision.games.sheet_photo import SheetPhoto, file_label
from kq_vision.photos.patches import corners_of
from kq_vision.sheets import Doubt, Game, Sheet


def _as_in_photo(sheet: Sheet, photo: SheetPhoto, duplicate_of: str | None) -> Sheet:
    return replace(
        sheet,
        id=photo.id,
        photo=photo.source.label,
        page=photo.source.page,
        index=photo.sighting.index,
        taken=photo.taken,
        corners=corners_of(photo.sighting.crossings).round(1).tolist(),
        player=file_label(photo) if sheet.unnamed else sheet.player,
        duplicate_of=duplicate_of,
    )


def _shown_as(games: Sequence[Game], photos: Mapping[str, SheetPhoto]) -> dict[str, str]:
    """Find by sheet the photo that stands for it: the ranked one, or else another that is there."""
    shown: dict[str, str] = {}
    for sheet in (sheet for game in games for sheet in game.sheets if sheet.id in photos):
        shown.setdefault(sheet.duplicate_of or sheet.id, sheet.id)
    return shown


def _restricted(
    game: Game, photos: Mapping[str, Sequence[SheetPhoto]], shown: Mapping[str, str]
) -> Game:
    by_id, sheets = {sheet.id: sheet for sheet in game.sheets}, []
    for sheet in game.sheets:
        ranked = sheet.duplicate_of or sheet.id
        for photo in photos.get(sheet.id, ()):
            if photo.id == shown[ranked]:
                sheets.append(_as_in_photo(by_id[ranked], photo, None))
            else:
                sheets.append(_as_in_photo(sheet, photo, shown[ranked]))
    doubts = [
        replace(d, sheet=shown.get(d.sheet or "", d.sheet), other=shown.get(d.other or "", d.other))
        for d in game.doubts
        if not game.accepted and (d.sheet in shown or d.sheet not in by_id)
    ]
    absent = tuple(sheet.player for sheet in game.counted if sheet.id not in shown)
    if absent:
        doubts.append(Doubt("kept-sheet", names=absent))
    return replace(
        game,
        played=game.played if any(sheet.taken for sheet in sheets) else None,
        sheets=sheets,
        accepted=game.accepted and not absent,
        doubts=sorted(doubts, key=lambda doubt: ORDER.index(doubt.code)),
        disagreements=[
            replace(d, sheet=shown[d.sheet]) for d in game.disagreements if d.sheet in shown
        ],
        questions=[replace(q, sheet=shown[q.sheet]) for q in game.questions if q.sheet in shown],
    )


def with_copies(photos: Sequence[SheetPhoto]) -> dict[str, list[SheetPhoto]]:
    """Collect by id the files with the same content. The second gets the id "…-2", and so on."""
    found: dict[str, list[SheetPhoto]] = {}
    for photo in photos:
        copies = found.setdefault(photo.id, [])
        copies.append(replace(photo, id=f"{photo.id}-{len(copies) + 1}") if copies else photo)
    return found


def as_scanned(games: Sequence[Game], photos: Sequence[SheetPhoto]) -> list[Game]:
    """List just the sheets in these photos, with a doubt where a game has others."""
    copies = with_copies(photos)
    shown = _shown_as(games, {photo.id: photo for photo in photos})
    restricted = [_restricted(game, copies, shown) for game in games]
    return [game for game in restricted if game.sheets]
