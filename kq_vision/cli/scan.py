"""kq-scan: its flags, which are checked before any photo is opened. `scan_run` runs it."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from kq_vision.actions.scan import ScanOptions
from kq_vision.cli import command, scan_run
from kq_vision.cli.corrections import Corrections
from kq_vision.cli.scan_request import Request
from kq_vision.cli.usage import option
from kq_vision.errors import UsageError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.parsing import parse_corners

Text = str | None
Texts = list[str] | None
ENGINES = ("network", "tesseract")


def scan(
    paths: list[str],
    today: Annotated[bool, option("--today", "help.today", group="everyday")] = False,
    keep: Annotated[bool, option("--keep", "help.keep", group="everyday")] = False,
    summary: Annotated[bool, option("--summary", "help.summary", group="everyday")] = False,
    out: Annotated[Text, option("--out", "help.out", "DIR", "everyday")] = None,
    review: Annotated[
        bool | None, option("--review/--no-review", "help.review", group="correct")
    ] = None,
    fixes: Annotated[Texts, option("--fix", "help.fix", "[SHEET:]C2=7", "correct")] = None,
    names: Annotated[Texts, option("--name", "help.name", "[SHEET=]Anna", "correct")] = None,
    forget: Annotated[bool, option("--forget", "help.forget", group="correct")] = False,
    moves: Annotated[Texts, option("--move", "help.move", "SHEET=OTHER", "games")] = None,
    drops: Annotated[Texts, option("--drop", "help.drop", "SHEET", "games")] = None,
    retakes: Annotated[Texts, option("--retake", "help.retake", "SHEET=OTHER", "games")] = None,
    completes: Annotated[Texts, option("--complete", "help.complete", "SHEET", "games")] = None,
    restores: Annotated[Texts, option("--restore", "help.restore", "SHEET", "games")] = None,
    game: Annotated[bool | None, option("--game/--no-game", "help.game", group="games")] = None,
    since: Annotated[Text, option("--since", "help.since", "DATE", "photos")] = None,
    corners: Annotated[Text, option("--corners", "help.corners", "x,y,…", "photos")] = None,
    engine: Annotated[
        Text, option("--engine", "help.engine", "network|tesseract", "photos")
    ] = None,
    debug: Annotated[Text, option("--debug", "help.debug", "DIR", "photos")] = None,
    csv: Annotated[Text, option("--csv", "help.csv", "FILE")] = None,
    separator: Annotated[
        Text, option("--separator", "help.separator", "comma|semicolon|tab")
    ] = None,
    analyse: command.Analyse = False,
    as_json: command.AsJson = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    verbose: command.Verbose = False,
    version: command.Version = False,
) -> int:
    """Check the flags, and scan the photos. Returns the exit status."""
    if game and moves:
        raise UsageError("error.either", flag="--game", other="--move")
    words = command.words_for(language)
    rules = command.rules_for(rules_file, diagonals)
    options = ScanOptions(
        Settings(rules, datetime.now(), one_game=bool(game), together=game is not False),
        force_rules=rules_file is not None or diagonals is not None,
        engine="" if engine is None else command.choice("--engine", engine, ENGINES),
        corners=None if corners is None else parse_corners(corners),
        since=command.first_day(since, today),
        forget=forget,
        parallel=True,
    )
    request = Request(
        paths=paths,
        words=words,
        options=options,
        corrections=Corrections.parse(names, fixes, restores, retakes, moves, drops, completes),
        as_json=as_json,
        summary=summary,
        separator=command.separator_for(separator),
        csv=None if csv is None else Path(csv),
        out=None if out is None else Path(out),
        debug=None if debug is None else Path(debug),
        keep=keep,
        review=review,
        analyse=analyse,
    )
    return scan_run.run(request)


def main() -> int:
    """Run kq-scan with the arguments that were typed."""
    return command.run("kq-scan", scan)
