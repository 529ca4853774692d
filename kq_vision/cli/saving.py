"""Write tables and pictures, and say where they are."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePath

from PIL import Image

from kq_vision.actions.selection import Selection
from kq_vision.cli import output
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError
from kq_vision.locate.search import Trace
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source
from kq_vision.photos.times import game_day
from kq_vision.report import files, sheet_picture, stage_pictures
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.words import Words


def tell_saved(path: Path, words: Words) -> None:
    """Name a file in full, as Windows shows some folders under other names than they have."""
    output.tell(words("saved", path=path.absolute()))


def save_file(path: Path, data: bytes, words: Words) -> None:
    files.write_file(path, data)
    tell_saved(path, words)


def save_pictures(folder: Path, selection: Selection, words: Words) -> None:
    """Write a picture of each sheet and of each ranking, named by day, game and player."""
    result, games_by_day = selection.result, Counter[object]()
    for game in result.games:
        day = game.day or game_day(game.played or datetime.now())
        games_by_day[day] += 1
        title = words("game", number=game.number or games_by_day[day])
        fields: dict[str, Image.Image] = {}
        for sheet in game.sheets:
            with suppress(ScanError):  # a typed sheet is drawn from its digits
                fields[sheet.id] = sheet_picture.field_picture(*selection.photo(sheet.id))
            drawn = sheet_picture.result_picture(fields.get(sheet.id), sheet, game, words)
            files.write_picture(folder, files.file_stem(day, title, sheet.player), sheet.id, drawn)
        if len(game.counted) > 1:
            drawn = ranking_picture(game, fields, words, title, result.sheets)
            files.write_picture(
                folder, files.file_stem(day, title, words("ranking")), game.id, drawn
            )
    tell_saved(folder, words)


def save_stages(
    folder: Path, source: Source, photo: Photo, trace: Trace, sightings: Sequence[Sighting]
) -> None:
    """Write a picture of each stage of reading a photo."""
    for stage, image in stage_pictures.stage_pictures(photo, trace, sightings):
        stem = f"{files.file_stem(PurePath(source.label).stem)}-{stage}"
        files.write_picture(folder, stem, photo.digest[:8], image)
