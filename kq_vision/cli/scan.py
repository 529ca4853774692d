"""kq-scan: its flags. The work is in `evening`, which loads OpenCV."""

from pathlib import Path
from typing import Annotated

import typer

from kq_vision.app.parsing import parse_corners
from kq_vision.cli import command
from kq_vision.cli.request import Request, parse_fix, parse_name


def scan(
    paths: Annotated[list[str], typer.Argument()],
    as_json: command.AsJson = False,
    csv: Annotated[str | None, typer.Option("--csv", metavar="FILE", help="help.csv")] = None,
    out: Annotated[str | None, typer.Option("--out", metavar="DIR", help="help.out")] = None,
    review: Annotated[bool | None, typer.Option("--review/--no-review", help="help.review")] = None,
    fixes: Annotated[
        list[str] | None, typer.Option("--fix", metavar="[SHEET:]C2=7", help="help.fix")
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--name", metavar="[SHEET=]Anna", help="help.name")
    ] = None,
    corners: Annotated[
        str | None, typer.Option("--corners", metavar="x,y,x,y,x,y,x,y", help="help.corners")
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="help.forget")] = False,
    game: Annotated[bool | None, typer.Option("--game/--no-game", help="help.game")] = None,
    engine: Annotated[
        str, typer.Option("--engine", metavar="network|tesseract", help="help.engine")
    ] = "network",
    debug: Annotated[str | None, typer.Option("--debug", metavar="DIR", help="help.debug")] = None,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    request = Request(
        paths=paths,
        words=command.words_for(language),
        rules=command.rules_for(rules_file, diagonals),
        as_json=as_json,
        csv=None if csv is None else Path(csv),
        out=None if out is None else Path(out),
        debug=None if debug is None else Path(debug),
        review=review,
        fixes=[parse_fix(fix) for fix in fixes or ()],
        names=[parse_name(name) for name in names or ()],
        corners=None if corners is None else parse_corners(corners),
        forget=forget,
        game=game,
        engine=command.choice("--engine", engine, ["network", "tesseract"]),
    )
    from kq_vision.cli import evening

    return evening.run(request)


def main() -> None:
    command.run("kq-scan", scan)
