"""kq-scan: its flags, checked before any photo is opened. `scanning` loads OpenCV and runs it."""

from datetime import date
from pathlib import Path
from typing import Annotated, NamedTuple

from kq_rules import Rules
from kq_vision.app.orders import Orders
from kq_vision.app.parsing import parse_corners, parse_day
from kq_vision.cli import command
from kq_vision.cli.flags import Flag
from kq_vision.cli.separator import separator_for
from kq_vision.errors import UsageError
from kq_vision.words import Words

_GROUPS = {
    "photos": "since today corners engine",
    "output": "keep summary csv separator out debug",
    "correct": "review fix name forget",
    "games": "move drop retake complete restore game",
}


class Request(NamedTuple):
    paths: list[str]
    words: Words
    rules: Rules
    rules_given: bool
    orders: Orders
    since: date | None
    corners: list[float] | None
    engine: str
    as_json: bool
    summary: bool
    csv: Path | None
    separator: str | None
    out: Path | None
    debug: Path | None
    keep: bool
    review: bool | None
    forget: bool
    game: bool | None


def _option(flags: str, value: str | None = None) -> Flag:
    name = flags.partition("/")[0].removeprefix("--")
    group = next(group for group, own in _GROUPS.items() if name in own.split())
    return Flag(flags, value, help=f"help.{name}", group=group)


def scan(
    paths: Annotated[list[str], Flag()],
    since: Annotated[str | None, _option("--since", "DATE")] = None,
    today: Annotated[bool, _option("--today")] = False,
    corners: Annotated[str | None, _option("--corners", "x,y,x,y,x,y,x,y")] = None,
    engine: Annotated[str, _option("--engine", "network|tesseract")] = "network",
    keep: Annotated[bool, _option("--keep")] = False,
    summary: Annotated[bool, _option("--summary")] = False,
    csv: Annotated[str | None, _option("--csv", "FILE")] = None,
    separator: Annotated[str | None, _option("--separator", "comma|semicolon|tab")] = None,
    out: Annotated[str | None, _option("--out", "DIR")] = None,
    debug: Annotated[str | None, _option("--debug", "DIR")] = None,
    review: Annotated[bool | None, _option("--review/--no-review")] = None,
    fixes: Annotated[list[str] | None, _option("--fix", "[SHEET:]C2=7")] = None,
    names: Annotated[list[str] | None, _option("--name", "[SHEET=]Anna")] = None,
    forget: Annotated[bool, _option("--forget")] = False,
    moves: Annotated[list[str] | None, _option("--move", "SHEET=OTHER")] = None,
    drops: Annotated[list[str] | None, _option("--drop", "SHEET")] = None,
    retakes: Annotated[list[str] | None, _option("--retake", "SHEET=OTHER")] = None,
    completes: Annotated[list[str] | None, _option("--complete", "SHEET")] = None,
    restores: Annotated[list[str] | None, _option("--restore", "SHEET")] = None,
    game: Annotated[bool | None, _option("--game/--no-game")] = None,
    as_json: command.AsJson = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    if today and since is not None:
        raise UsageError("error.either", flag="--today", other="--since")
    if game and moves:
        raise UsageError("error.either", flag="--game", other="--move")
    said = fixes, names, moves, drops, retakes, completes, restores
    request = Request(
        paths=paths,
        words=command.words_for(language),
        rules=command.rules_for(rules_file, diagonals),
        rules_given=rules_file is not None or diagonals is not None,
        orders=Orders(*(each or () for each in said)),
        since=date.today() if today else None if since is None else parse_day(since, "--since"),
        corners=None if corners is None else parse_corners(corners),
        engine=command.choice("--engine", engine, ["network", "tesseract"]),
        as_json=as_json,
        summary=summary,
        separator=separator_for(separator),
        csv=None if csv is None else Path(csv),
        out=None if out is None else Path(out),
        debug=None if debug is None else Path(debug),
        keep=keep,
        review=review,
        forget=forget,
        game=game,
    )
    from kq_vision.cli import scanning

    return scanning.run(request)


def main() -> None:
    command.run("kq-scan", scan)
