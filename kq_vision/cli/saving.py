"""--keep, --csv, --out and --debug. Each loads its report only when it is asked for."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.cli import output
from kq_vision.cli.scan import Request
from kq_vision.cli.separator import separator_hint
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError, ScanError
from kq_vision.imaging.photo import Photo
from kq_vision.imaging.sources import Source
from kq_vision.locate.search import Trace
from kq_vision.report import files
from kq_vision.words import Words


def keep(keeper: Scorekeeper, request: Request) -> None:
    keeper.keep(with_rules=request.rules_given)


def save_csv(keeper: Scorekeeper, request: Request) -> None:
    from kq_vision.report.spreadsheet import as_csv

    assert request.csv
    files.write_file(request.csv, as_csv(keeper.result.games, request.words, request.separator))
    output.tell(request.words("saved", path=request.csv))
    if not request.separator and (hint := separator_hint(request.words)):
        output.tell(hint)


def _pictures(keeper: Scorekeeper, words: Words) -> Iterator[tuple[str, str, bytes] | KqError]:
    """Each with its name and tag, or why there is none."""
    from kq_vision.report import picture
    from kq_vision.report.ranking_picture import ranking_picture

    result = keeper.result
    for number, game in enumerate(result.games, 1):
        fields = {}
        for sheet in game.sheets:
            try:
                photo, seen = keeper.photo(sheet.id), keeper.evidence(sheet.id).sighting
            except ScanError as error:
                reason = error.message(words.language)
                yield KqError("error.no-picture", photo=sheet.photo, reason=reason)
                continue
            fields[sheet.id] = picture.field_picture(photo, seen)
            drawn = picture.result_picture(fields[sheet.id], sheet, game, words)
            yield sheet.player, sheet.id, picture.as_jpeg(drawn)
        if len(game.counted) > 1:
            title = words("game", number=number) if result.games[1:] else ""
            drawn = ranking_picture(game, fields, words, title, result.sheets)
            yield words("ranking"), game.id, picture.as_jpeg(drawn)


def save_pictures(keeper: Scorekeeper, request: Request) -> None:
    """A photo that is gone costs its own picture alone."""
    assert request.out
    lost = []
    for made in _pictures(keeper, request.words):
        if isinstance(made, KqError):
            lost.append(made)
        else:
            files.write_picture(request.out, *made)
    for error in lost[:-1]:
        output.tell(error.message(request.words.language))
    if lost:
        raise lost[-1]
    output.tell(request.words("saved", path=request.out))


def save_stages(
    folder: Path, source: Source, photo: Photo, trace: Trace, sightings: Sequence[Sighting]
) -> None:
    from kq_vision.report import picture, stages

    for stage, image in stages.stage_pictures(photo, trace, sightings):
        tag = f"{photo.digest[:6]}-{stage}"
        files.write_picture(folder, PurePath(source.label).stem, tag, picture.as_jpeg(image))
