"""--csv and --out. Each loads its report only when it is asked for."""

from collections.abc import Sequence
from pathlib import Path

from kq_vision.cli import output
from kq_vision.cli.request import Request
from kq_vision.games.scoring import Game
from kq_vision.imaging.photo import Photo, read_file
from kq_vision.report import files


def _save_pictures(folder: Path, games: Sequence[Game], request: Request) -> None:
    from kq_vision.report import picture

    for game in games:
        for result in game.results:
            field = picture.field_picture(
                Photo(read_file(result.entry.photo)), result.entry.crossings
            )
            drawn = picture.result_picture(field, result, game, request.rules, request.words)
            files.write_picture(
                folder, result.entry.player, result.sheet.id, picture.as_jpeg(drawn)
            )


def save(games: Sequence[Game], request: Request) -> None:
    if request.csv:
        from kq_vision.report.spreadsheet import as_csv

        files.write_file(request.csv, as_csv(games, request.rules, request.words))
        output.tell(request.words("saved", path=request.csv))
    if request.out:
        _save_pictures(request.out, games, request)
        output.tell(request.words("saved", path=request.out))
