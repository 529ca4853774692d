"""One run of `kq-scan`: read, correct, review, keep, show and save."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kq_vision.book.scan import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output, progress, reviewing, saving
from kq_vision.cli.corrections import Corrections
from kq_vision.cli.hints import hints
from kq_vision.errors import KqError, NotFoundError, UsageError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.home import home_folder
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source, UnreadFile
from kq_vision.report import files, notes, terminal
from kq_vision.report.scan_json import scan_document
from kq_vision.report.spreadsheet import as_csv
from kq_vision.review.questions import worth_asking
from kq_vision.sheets import ScanResult
from kq_vision.words import Words


class Request(NamedTuple):
    """What the flags ask for."""

    paths: list[str]
    words: Words
    settings: Settings
    rules_given: bool
    corrections: Corrections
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


def _read(scan: Scan, request: Request) -> list[KqError]:
    """Read the photos and sort them into games. Returns what went wrong with --debug."""
    found = find_photos(request.paths, request.since)
    sources = [each for each in found if isinstance(each, Source)]
    if request.corners and len(sources) > 1:
        raise UsageError("error.corners-many", count=len(sources))
    if request.forget:
        scan.forget(sources)
    observer = partial(saving.save_stages, request.debug) if request.debug else None
    outcomes = scan.read(sources, request.corners, observer, parallel=True)
    with ExitStack() as bars:
        if len(sources) > 1 and not request.as_json:
            about = len(sources), request.settings.rules, request.words, not request.summary
            read = list(progress.with_progress(outcomes, *about))
            scan.progress = bars.enter_context(progress.grouping(request.words))
        else:
            read = list(outcomes)
        scan.add([*(each for each in found if isinstance(each, UnreadFile)), *read])
        if request.corners:
            scan.remember_corners(request.corners)
        if request.since:
            scan.leave_out_before(request.since)
            if not scan.result.sheets and not scan.result.errors:
                none_left = NotFoundError("error.no-photos-since", day=request.since)
                scan.add([UnreadFile(request.paths[0], none_left)])
        scan.pass_answers_on()
    return [warning for outcome in read for warning in outcome.warnings]


def _show(result: ScanResult, request: Request, reviewed: bool) -> None:
    """Print the result. What matters most comes last: a sheet's hints, or else the rankings."""
    words, rules = request.words, request.settings.rules
    if request.as_json:
        output.show_json(scan_document(result, rules, words))
        output.tell(*notes.problems(result, words))
        return
    ranked = request.summary or len(result.sheets) > 1
    if not request.summary and not (reviewed and ranked):  # a review has just shown the sheets
        output.show(terminal.grids(result, words))
    else:
        output.show(note for game in result.games for note in notes.miscounts(game, words))
    output.show(terminal.rules_notes(result.games, rules, words))
    lines = notes.problems(result, words)
    if not reviewed:
        lines += hints(result, words, request.summary)
    output.tell(*lines)
    if ranked:
        if lines and result.games:
            output.tell("")
        output.show(terminal.rankings(result, words))
    elif result.games:
        game = result.games[0]
        output.tell(*notes.other_totals(game, words), *notes.rest_of_game(game, words))


def _succeeds(work: Callable[[], object], words: Words) -> bool:
    """Do one output, and say why where it fails. That doesn't cost the others."""
    try:
        work()
    except KqError as error:
        output.tell(error.message(words.language))
        return False
    return True


def run(request: Request) -> int:
    """Do what was asked, and return the exit status."""
    words, warnings = request.words, reviewing.Warnings(request.words)
    scan = Scan(
        Scorebook(home_folder(), warnings), request.settings, request.engine, request.rules_given
    )
    if request.csv:
        files.refuse_overwriting(request.csv, "csv")
    failures = _read(scan, request)
    output.tell(*(failure.message(words.language) for failure in failures[:1]))
    fine, keep = [not failures], request.keep
    if request.corrections and scan.result.sheets:
        scan.change(request.corrections.edits_on(scan.result), continues=True)
    may_review = request.review is not False and not request.as_json and bool(scan.result.sheets)
    reviewed = may_review and reviewing.has_terminal(asked_for=bool(request.review))
    reviewed = reviewed and (request.review or worth_asking(scan.result))
    if reviewed:
        keep |= reviewing.run(scan, warnings, "keep-anyway" if keep else "keep")
    kept = keep and bool(scan.result.games)
    if kept:
        kept = _succeeds(lambda: scan.keep(continues=not reviewed), words)
        fine.append(kept)
    result = scan.result
    _show(result, request, bool(reviewed))
    if kept:
        output.tell(words("kept", count=sum(game.kept for game in result.games)))
    if request.csv and result.games:
        table = as_csv(result.games, words, request.separator)
        fine.append(_succeeds(partial(saving.save_file, request.csv, table, words), words))
    if request.out and result.games:
        fine.append(_succeeds(partial(saving.save_pictures, request.out, scan, words), words))
    fine += [sheet.total is not None for game in result.games for sheet in game.counted]
    return 0 if all(fine) and not result.errors else 1
