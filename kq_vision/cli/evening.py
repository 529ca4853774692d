"""One run of `kq-scan`: read, correct, ask, report."""

import sys
from collections import Counter
from dataclasses import replace

from kq_vision import pipeline
from kq_vision.app import scoring
from kq_vision.app.workers import Job, read_photos
from kq_vision.cli import output
from kq_vision.cli.fixes import apply_flags, fix_hints
from kq_vision.cli.request import Request
from kq_vision.cli.saving import save
from kq_vision.errors import KqError, UsageError
from kq_vision.games.entry import Entry
from kq_vision.imaging.folders import Failure, collect
from kq_vision.report import files, phrases
from kq_vision.report.document import scan_document
from kq_vision.store.answers import Corrections
from kq_vision.store.home import home_folder
from kq_vision.words import Words, printable


class _Warnings:
    """Tells each once, however many photos ran into it."""

    def __init__(self, words: Words) -> None:
        self._language = words.language
        self._told: set[str] = set()

    def __call__(self, warning: KqError) -> None:
        if (message := warning.message(self._language)) not in self._told:
            self._told.add(message)
            output.tell(message)


def _read_all(request: Request, warn: _Warnings) -> tuple[dict[str, Entry], list[Failure]]:
    found = collect(request.paths)
    paths = [item for item in found if isinstance(item, str)]
    failures = [item for item in found if isinstance(item, Failure)]
    if request.corners and len(paths) > 1:
        raise UsageError("error.corners-many", count=len(paths))
    job = Job(home_folder(), request.engine, request.corners, request.forget, request.debug)
    outcomes = read_photos(job, paths)
    if len(paths) > 1 and not request.as_json:
        from kq_vision.cli.progress import with_progress

        outcomes = with_progress(outcomes, len(paths), request.rules, request.words)
    entries: dict[str, Entry] = {}
    copies: Counter[str] = Counter()
    for outcome in outcomes:
        for warning in outcome.warnings:
            warn(warning)
        if outcome.error:
            failures.append(Failure(outcome.path, outcome.error))
        for entry in outcome.entries:
            copies[entry.id] += 1  # the same bytes under two names
            unique = entry.id if copies[entry.id] == 1 else f"{entry.id}-{copies[entry.id]}"
            entries[unique] = replace(entry, id=unique)
    return entries, failures


def _person_is_there(request: Request) -> bool:
    if request.as_json or request.review is False or sys.stdin is None:
        return False
    return sys.stdin.isatty() and sys.stderr.isatty() and (request.review or sys.stdout.isatty())


def run(request: Request) -> int:
    words, warn = request.words, _Warnings(request.words)
    pipeline.reader_for(request.engine)  # a missing Tesseract is told once, not for each photo
    if request.csv:
        files.refuse_picture(request.csv)
    store = Corrections(home_folder(), warn)
    entries, failures = _read_all(request, warn)
    if entries:
        apply_flags(request, entries, store)
    if entries and _person_is_there(request):
        from kq_vision.cli.review import review

        review(entries, store, request)
    games = scoring.score_entries(list(entries.values()), request.rules, request.game)
    if request.as_json:
        output.show_json(
            scan_document(list(entries), games, failures, request.rules, words.language)
        )
    elif games:
        from kq_vision.report.terminal import report

        output.show(
            [*report(games, words), *filter(None, [phrases.house_rules(request.rules, words)])]
        )
        for hint in fix_hints(games, words):
            output.tell(hint)
    for failure in failures:
        output.tell(f"{printable(failure.photo)}: {failure.error.message(words.language)}")
    if games:
        save(games, request)
    complete = all(result.sheet.score for game in games for result in game.results)
    return 0 if complete and not failures else 1
