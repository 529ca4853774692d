"""--keep, --csv, --out and --debug. Each loads its report only when it is asked for."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.cli import output
from kq_vision.cli.scan import Request
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError, ScanError
from kq_vision.imaging.photo import Photo
from kq_vision.imaging.sources import Source
from kq_vision.locate.search import Trace
from kq_vision.report import files


def keep(keeper: Scorekeeper, request: Request) -> None:
    keeper.keep(with_rules=request.rules_given)
    output.tell(request.words("kept", count=sum(game.kept for game in keeper.result.games)))


def save_csv(keeper: Scorekeeper, request: Request) -> None:
    from kq_vision.report.spreadsheet import as_csv

    assert request.csv
    files.write_file(request.csv, as_csv(keeper.result.games, request.words))
    output.tell(request.words("saved", path=request.csv))


def save_pictures(keeper: Scorekeeper, request: Request) -> None:
    from kq_vision.report import picture

    assert request.out
    lost = []
    for sheet in keeper.result.sheets:
        try:
            photo = keeper.photo(sheet.id)
            field = picture.field_picture(photo, keeper.evidence(sheet.id).sighting)
        except ScanError as error:
            reason = error.message(request.words.language)
            lost.append(KqError("error.no-picture", photo=sheet.photo, reason=reason))
            continue
        drawn = picture.result_picture(field, sheet, keeper.result.games[sheet.game], request.words)
        files.write_picture(request.out, sheet.player, sheet.id, picture.as_jpeg(drawn))
    if lost:
        raise lost[0]
    output.tell(request.words("saved", path=request.out))


def save_stages(
    folder: Path, source: Source, photo: Photo, trace: Trace, sightings: Sequence[Sighting]
) -> None:
    from kq_vision.report import picture, stages

    for stage, image in stages.stage_pictures(photo, trace, sightings):
        tag = f"{photo.digest[:6]}-{stage}"
        files.write_picture(folder, PurePath(source.label).stem, tag, picture.as_jpeg(image))
