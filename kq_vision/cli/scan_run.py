"""One run of `kq-scan`: scan, correct, review, keep, show and save."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.review.questions import worth_asking
from kq_vision.actions.scan import ScanOptions, Watcher, scan_photos
from kq_vision.actions.scanned_games import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output, review_start, saving
from kq_vision.cli.corrections import Corrections
from kq_vision.cli.hints import hints
from kq_vision.cli.news import news_of_games
from kq_vision.cli.progress import ScanProgress
from kq_vision.errors import KqError, NotFoundError
from kq_vision.home import home_folder
from kq_vision.parsing import find_scanned_sheet
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source
from kq_vision.report import analysis, files, notes, terminal
from kq_vision.report.scan_json import scan_document
from kq_vision.report.spreadsheet import as_csv
from kq_vision.sheets import Problem, ScanResult
from kq_vision.words import Words


class Request(NamedTuple):
    """What the flags ask for."""

    paths: list[str]
    words: Words
    options: ScanOptions
    corrections: Corrections
    keep: bool
    review: bool | None  # None opens a review if there is something to ask.
    as_json: bool
    summary: bool
    csv: Path | None
    separator: str | None
    out: Path | None
    debug: Path | None
    analyse: bool


def run(request: Request) -> int:
    """Do what was asked, and return the exit status."""
    words = request.words
    warnings = review_start.Warnings(words)
    if request.csv:
        files.refuse_overwriting(request.csv, "csv")

    book = open_scorebook(home_folder(), warnings)
    scan = _scan(book, request)
    output.tell(*(failure.message(words.language) for failure in scan.stage_failures[:1]))
    succeeded = [not scan.stage_failures]

    if request.corrections and scan.result.sheets:
        find_sheet = partial(find_scanned_sheet, sheets=scan.result.sheets)
        scan.change(*request.corrections.changes(find_sheet), continues=True)

    wants_keeping = request.keep
    reviewed = _opens_review(scan.result, request)
    if reviewed:
        wants_keeping |= review_start.run(scan, warnings, "keep-anyway" if request.keep else "keep")

    kept = False
    if wants_keeping and scan.result.games:
        kept = _succeeds(lambda: scan.keep(continues=not reviewed), words)
        succeeded.append(kept)

    result = scan.result
    _show(result, request, reviewed)
    if request.analyse and not request.as_json:
        output.show(analysis.games_analysed(result.games, words))
    if kept:
        output.tell(words("kept", count=sum(game.kept for game in result.games)))
        output.tell(*news_of_games(book, result.games, words))
    succeeded += _save(scan, request)
    succeeded += [sheet.total is not None for game in result.games for sheet in game.counted]
    return 0 if all(succeeded) and not result.errors else 1


def _scan(book: Scorebook, request: Request) -> Scan:
    """Find the photos and scan them. If there are several, show the progress."""
    since = request.options.since
    photo_files = find_photos(request.paths, since)
    count = sum(isinstance(file, Source) for file in photo_files)
    watcher = Watcher(stages=partial(saving.save_stages, request.debug) if request.debug else None)
    with closing(ScanProgress(count, request.words)) as progress:
        if count > 1 and not request.as_json:
            watcher = replace(watcher, reading=progress.reading, grouping=progress.grouping)
        scan = scan_photos(book, photo_files, request.options, watcher)
    if since and not scan.result.sheets and not scan.result.errors:
        none_left = NotFoundError("error.no-photos-since", day=since)
        scan.result = replace(scan.result, errors=[Problem(request.paths[0], none_left)])
    return scan


def _opens_review(result: ScanResult, request: Request) -> bool:
    if request.review is False or request.as_json or not result.sheets:
        return False
    if not review_start.has_terminal(asked_for=bool(request.review)):
        return False
    return request.review or worth_asking(result)


def _show(result: ScanResult, request: Request, reviewed: bool) -> None:
    """Print the result. What matters most comes last: a single sheet's hints, or the rankings."""
    words = request.words
    rules = request.options.settings.rules
    if request.as_json:
        document = scan_document(result, rules, words)
        if request.analyse:
            output.tell(*analysis.add_analyses(document["sheets"], result.games, words))
        output.show_json(document)
        output.tell(*notes.problems(result, words))
        return
    shows_ranking = request.summary or len(result.sheets) > 1
    # After a review the ranking is enough, because the person has just seen the sheets.
    if request.summary or (reviewed and shows_ranking):
        output.show(note for game in result.games for note in notes.miscounts(game, words))
    else:
        output.show(terminal.grids(result, words))
    output.show(terminal.rules_notes(result.games, rules, words))
    messages = notes.problems(result, words)
    if not reviewed:
        messages += hints(result, words, request.summary)
    output.tell(*messages)
    if shows_ranking:
        if messages and result.games:
            output.tell("")
        output.show(terminal.rankings(result, words))
    elif result.games:
        game = result.games[0]
        output.tell(*notes.other_totals(game, words), *notes.rest_of_game(game, words))


def _save(scan: Scan, request: Request) -> list[bool]:
    """Write the table and the pictures that were asked for, and return whether each succeeded."""
    words = request.words
    succeeded = []
    if request.csv and scan.result.games:
        table = as_csv(scan.result.games, words, request.separator)
        succeeded.append(_succeeds(partial(saving.save_file, request.csv, table, words), words))
    if request.out and scan.result.games:
        succeeded.append(_succeeds(partial(saving.save_pictures, request.out, scan, words), words))
    return succeeded


def _succeeds(work: Callable[[], object], words: Words) -> bool:
    """Do some work, and say why if it fails. So one failed output doesn't cost the others."""
    try:
        work()
    except KqError as error:
        output.tell(error.message(words.language))
        return False
    return True
