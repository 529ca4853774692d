"""One run of `kq-scan`: read, correct, ask, report."""

import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kq_rules.sheet import CELL_NAMES
from kq_vision import pipeline
from kq_vision.cli import output
from kq_vision.cli.batch import Job, read_photos
from kq_vision.cli.request import Request
from kq_vision.corrections import Corrections, clean_name
from kq_vision.digits.reader import EMPTY
from kq_vision.errors import KqError, UsageError
from kq_vision.folders import Failure, collect
from kq_vision.game.entry import Entry
from kq_vision.game.scoring import Game
from kq_vision.home import home_folder
from kq_vision.report import files, phrases
from kq_vision.report.document import scan_document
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


def _find(sheet: str, entries: dict[str, Entry]) -> str:
    """The id of the sheet that the person means."""

    def plain(name: str) -> str:
        return unicodedata.normalize("NFC", name).strip().casefold()

    if plain(sheet).lstrip("#") in entries:
        return plain(sheet).lstrip("#")
    meant = [e for e in entries.values() if not sheet or plain(sheet) == plain(e.player)]
    if len({(entry.digest, entry.index) for entry in meant}) != 1:
        listed = ", ".join(f"{e.id} ({e.player})" for e in (meant or list(entries.values()))[:12])
        key = "error.sheet-unknown" if not meant else "error.sheet-unclear"
        raise UsageError(key, sheet=sheet, sheets=listed)
    return meant[0].id


def _correct(request: Request, entries: dict[str, Entry], store: Corrections) -> None:
    """Stores nothing unless every flag is understood."""
    names = {_find(each.sheet, entries): clean_name(each.name) for each in request.names}
    renamed = {
        key: replace(entry, name=names.get(key, entry.name)) for key, entry in entries.items()
    }
    fixes = []
    for fix in request.fixes:
        try:
            fixes.append((_find(fix.sheet, renamed), fix))
        except UsageError:
            fixes.append((_find(fix.sheet, entries), fix))
    for key, name in names.items():
        entries[key] = store.set_name(entries[key], name)
    for key, fix in fixes:
        entries[key] = store.set_cell(
            entries[key], fix.cell, EMPTY if fix.digit is None else fix.digit
        )
    changed = {
        (entries[key].digest, entries[key].index): entries[key] for key in (*names, *dict(fixes))
    }
    for key, entry in entries.items():  # a copy of the same file shares the answers
        if source := changed.get((entry.digest, entry.index)):
            entries[key] = replace(entry, name=source.name, answers=source.answers)


def _person_is_there(request: Request) -> bool:
    if request.as_json or request.review is False or sys.stdin is None:
        return False
    return sys.stdin.isatty() and sys.stderr.isatty() and (request.review or sys.stdout.isatty())


def _fix_hints(games: Sequence[Game], words: Words) -> list[str]:
    hints = []
    for result in (r for game in games for r in game.results if not r.duplicate_of):
        digits = dict(zip(CELL_NAMES, (d for row in result.sheet.digits for d in row), strict=True))
        values = {
            cell: words("empty") if digits[cell] is None else digits[cell]
            for cell in result.sheet.uncertain
        }
        if values:
            flags = " ".join(
                f"--fix {result.sheet.id}:{cell}={value}" for cell, value in values.items()
            )
            hints.append(f"  {printable(result.entry.player)}:  {flags}")
    return [words("fix-hint"), *hints] if hints else []


def _save_pictures(folder: Path, games: Sequence[Game], request: Request) -> None:
    from kq_vision.photo import Photo, read_file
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


def _save(games: Sequence[Game], request: Request) -> None:
    if request.csv:
        from kq_vision.report.spreadsheet import as_csv

        files.write_file(request.csv, as_csv(games, request.rules, request.words))
        output.tell(request.words("saved", path=request.csv))
    if request.out:
        _save_pictures(request.out, games, request)
        output.tell(request.words("saved", path=request.out))


def run(request: Request) -> int:
    words, warn = request.words, _Warnings(request.words)
    pipeline.reader_for(request.engine)  # a missing Tesseract is told once, not for each photo
    if request.csv:
        files.refuse_picture(request.csv)
    store = Corrections(home_folder(), warn)
    entries, failures = _read_all(request, warn)
    if entries:
        _correct(request, entries, store)
    if entries and _person_is_there(request):
        from kq_vision.cli.review import review

        review(entries, store, request)
    games = pipeline.score_entries(list(entries.values()), request.rules, request.game)
    if request.as_json:
        output.show_json(
            scan_document(list(entries), games, failures, request.rules, words.language)
        )
    elif games:
        from kq_vision.report.terminal import report

        output.show(
            [*report(games, words), *filter(None, [phrases.house_rules(request.rules, words)])]
        )
        for hint in _fix_hints(games, words):
            output.tell(hint)
    for failure in failures:
        output.tell(f"{printable(failure.photo)}: {failure.error.message(words.language)}")
    if games:
        _save(games, request)
    complete = all(result.sheet.score for game in games for result in game.results)
    return 0 if complete and not failures else 1
