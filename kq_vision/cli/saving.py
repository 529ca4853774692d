"""Write tables and pictures, and say where they are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path, PurePath

from PIL import Image

from kq_vision.actions.selection import Selection
from kq_vision.book.queries import Filter, look_up
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError
from kq_vision.locate.search import Trace
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source
from kq_vision.photos.times import game_day
from kq_vision.report import files, sheet_picture, stage_pictures
from kq_vision.report.evening_picture import evening_picture
from kq_vision.report.news import load_news
from kq_vision.report.ranking_picture import ranking_picture
from kq_vision.sheets import Game
from kq_vision.words import Words, printable

MAX_LISTED_PICTURES = 12  # The names of more would push the result off the screen.


def tell_saved(path: Path, words: Words) -> None:
    """Say that a file was written.

    Its path is given in full, because Windows shows some folders under other names than they have.
    """
    output.tell(words("saved", path=path.absolute()))


def save_file(path: Path, data: bytes, words: Words) -> None:
    """Write a file, and say where it is."""
    files.write_file(path, data)
    tell_saved(path, words)


def _save_game(
    folder: Path, selection: Selection, game: Game, day: date, title: str, words: Words
) -> Iterator[Path]:
    """Write a picture of each of a game's sheets and one of its ranking, and yield their paths."""
    fields: dict[str, Image.Image] = {}  # Each sheet's handwriting, cut out of its photo.
    for sheet in game.sheets:
        with suppress(ScanError):  # A typed sheet has no photo, and is drawn from its digits.
            fields[sheet.id] = sheet_picture.field_picture(*selection.photo(sheet.id))
        image = sheet_picture.result_picture(fields.get(sheet.id), sheet, game, words)
        yield files.write_picture(
            folder, files.file_stem(day, title, sheet.player), sheet.id, image
        )
    if len(game.counted) > 1:
        image = ranking_picture(game, fields, words, title, selection.result.sheets)
        stem = files.file_stem(day, title, words("ranking"))
        yield files.write_picture(folder, stem, game.id, image)


def save_pictures(folder: Path, selection: Selection, words: Words) -> None:
    """Write a picture of each sheet and of each ranking, and list the files.

    A file is named by its day, its game and its player, as in "2026-11-07-Game-2-Oma.jpg".
    """
    paths: list[Path] = []
    games_by_day = Counter[date]()  # A game that isn't kept has no number yet, so count them.
    for game in selection.result.games:
        day = game.day or game_day(game.played or datetime.now())
        games_by_day[day] += 1
        title = words("game", number=game.number or games_by_day[day])
        paths += _save_game(folder, selection, game, day, title, words)
    if len(paths) == 1:
        tell_saved(paths[0], words)
        return
    output.tell(words("saved-pictures", count=len(paths), path=folder.absolute()))
    output.tell(*(f"  {printable(path.name)}" for path in paths[:MAX_LISTED_PICTURES]))
    if more := paths[MAX_LISTED_PICTURES:]:
        output.tell(f"  {words('saved-more', count=len(more))}")


def save_evening_picture(folder: Path, book: Scorebook, day: date, words: Words) -> None:
    """Write the picture of one day's kept games, and say where it is."""
    with book.read() as db:
        view = look_up(db, Filter(since=day, until=day))
        news = load_news(db, [game.id for game in view.games], words)
    stem = files.file_stem(day, words("book.evening"))
    tell_saved(files.write_picture(folder, stem, "", evening_picture(view, words, news)), words)


def save_stages(
    folder: Path, source: Source, photo: Photo, trace: Trace, sightings: Sequence[Sighting]
) -> None:
    """Write a picture of each stage of reading a photo, for --debug."""
    for stage, image in stage_pictures.stage_pictures(photo, trace, sightings):
        stem = f"{files.file_stem(PurePath(source.label).stem)}-{stage}"
        files.write_picture(folder, stem, photo.digest[:8], image)
