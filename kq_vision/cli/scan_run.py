"""One run of `kq-scan`: scan, correct, review, keep, show and save.

Importing takes longer than reading a photo. So the modules that draw tables, progress bars and
pictures are imported only where a run turns out to need them.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.review.newcomers import new_players
from kq_vision.actions.review.questions import worth_asking
from kq_vision.actions.scan import Watcher, scan_photos
from kq_vision.actions.scanned_games import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output, review_start
from kq_vision.cli.corrections import fixed_cells
from kq_vision.cli.news import new_player_lines, news_of_games
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.scan_request import Request
from kq_vision.errors import KqError, NotFoundError
from kq_vision.home import home_folder
from kq_vision.parsing import find_scanned_sheet
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source
from kq_vision.report import analysis, corrections, files, notes
from kq_vision.report.scan_json import scan_document
from kq_vision.report.unrelated import is_mostly_unrelated, is_part_of_a_game
from kq_vision.sheets import Problem, ScanResult
from kq_vision.words import Words, printable


def run(request: Request) -> int:
    """Do what was asked, and return the exit status."""
    words = request.words
    warnings = review_start.Warnings(words)
    if request.csv:
        files.refuse_overwriting(request.csv, "csv")

    book = open_scorebook(home_folder(), warnings)
    with _warning_if_interrupted(request.keep, words):
        scan = _scan(book, request)
        output.tell(*(failure.message(words.language) for failure in scan.stage_failures[:1]))
        what_changed = _correct(scan, request)
    succeeded = [not scan.stage_failures]

    as_table = is_mostly_unrelated(scan.result)
    ending = _ending(scan, request)
    is_reviewed = _opens_review(scan, request, ending)
    # After a review with questions, the person has seen the sheets, so they aren't printed again. A
    # review that only asks whether to keep the games doesn't count for that.
    was_asked = is_reviewed and bool(request.review or worth_asking(scan.result, as_table))
    wants_keeping = request.keep
    is_kept = False
    with _warning_if_interrupted(ending.keeps_by_default, words):
        if is_reviewed:
            wants_keeping |= review_start.run(scan, warnings, ending, cells_only=as_table)
        # The review's last screen has named the new players. Without it, they are named afterwards.
        unconfirmed = new_players(scan) if wants_keeping and not is_reviewed else []
        if wants_keeping and scan.result.games:
            is_kept = _keep(scan, book, words, continues=not is_reviewed)
            succeeded.append(is_kept)

    result = scan.result
    last_line = _show(result, request, was_asked)
    output.tell(*what_changed)
    if is_kept:
        output.tell(words("kept", count=sum(game.kept for game in result.games)))
        output.tell(*new_player_lines(unconfirmed, words))
        if not request.as_json:
            output.tell(*news_of_games(book, result.games, words))
    elif ending is Ending.ASK_TO_KEEP and not wants_keeping and not request.as_json:
        output.tell(_not_kept_yet(result, words))

    if request.csv or request.out or (is_kept and is_reviewed):
        from kq_vision.cli.scan_saving import offer_evening_picture, save_outputs

        succeeded += save_outputs(scan, request)
        if is_kept and _is_an_evening(result):
            succeeded.append(offer_evening_picture(book, result, request, may_ask=is_reviewed))
    output.tell(*last_line)
    succeeded += [sheet.total is not None for game in result.games for sheet in game.counted]
    return 0 if all(succeeded) and not result.errors else 1


@contextmanager
def _warning_if_interrupted(would_keep: bool, words: Words) -> Iterator[None]:
    """Say that the games were not kept, if Ctrl-C ends a run that `would_keep` them."""
    try:
        yield
    except KeyboardInterrupt:
        if would_keep:
            output.tell(words("not-kept.interrupted"))
        raise


def _not_kept_yet(result: ScanResult, words: Words) -> str:
    """Say what the scorebook lacks: whole games, or only photos if it has some of the games."""
    if any(game.kept for game in result.games):
        return words("not-kept.photos", count=len({sheet.photo for sheet in result.sheets}))
    return words("not-kept", count=len(result.games))


@contextmanager
def _watcher(request: Request, photo_count: int) -> Iterator[Watcher]:
    """Follow a scan: save the pictures for --debug, and show the progress of several photos."""
    watcher = Watcher()
    if request.debug:
        from kq_vision.cli.saving import save_stages

        watcher = Watcher(stages=partial(save_stages, request.debug))
    if photo_count < 2 or request.as_json:
        yield watcher
        return
    from kq_vision.cli.progress import ScanProgress

    with closing(ScanProgress(photo_count, request.words)) as progress:
        yield replace(watcher, reading=progress.reading, grouping=progress.grouping)


def _scan(book: Scorebook, request: Request) -> Scan:
    """Find the photos and scan them."""
    since = request.options.since
    photo_files = find_photos(request.paths, since)
    count = sum(isinstance(file, Source) for file in photo_files)
    with _watcher(request, count) as watcher:
        scan = scan_photos(book, photo_files, request.options, watcher)
    if since and not scan.result.sheets and not scan.result.errors:
        none_left = NotFoundError("error.no-photos-since", day=since)
        scan.result = replace(scan.result, errors=[Problem(request.paths[0], none_left)])
    return scan


def _correct(scan: Scan, request: Request) -> list[str]:
    """Apply --fix and the other corrections. Returns lines that say what they changed."""
    before = scan.result
    if not request.corrections or not before.sheets:
        return []
    changes = request.corrections.changes(partial(find_scanned_sheet, sheets=before.sheets))
    scan.change(*changes, continues=True)

    lines = []
    old_sheets = {sheet.id: sheet for sheet in before.sheets}
    for sheet_id, cells in fixed_cells(changes).items():
        old = old_sheets[old_sheets[sheet_id].duplicate_of or sheet_id]
        new = scan.sheet(scan.sheet(sheet_id).duplicate_of or sheet_id)
        whose = f"{printable(new.player)}: " if len(before.sheets) > 1 else ""
        lines.append(whose + corrections.changed_cells(old, new, cells, request.words))
    return lines + corrections.moved_wins(before.games, scan.result.games, request.words)


def _keep(scan: Scan, book: Scorebook, words: Words, continues: bool) -> bool:
    """Keep the games, and return whether that worked."""
    try:
        scan.keep(continues)
    except KqError as error:
        book.warn(error)  # This doesn't repeat a cause that the scan has warned of already.
        output.tell(words("keeping-failed"))
        return False
    return True


def _show(result: ScanResult, request: Request, was_asked: bool) -> list[str]:
    """Print the result. Returns the lines to print last of all; see `scan_output.show`."""
    if request.as_json:
        _show_json(result, request)
        return []
    from kq_vision.cli import scan_output

    return scan_output.show(result, request, was_asked)


def _show_json(result: ScanResult, request: Request) -> None:
    """Print the JSON. Why a file gave no sheet is also told on standard error."""
    words = request.words
    document = scan_document(result, request.options.settings.rules, words)
    if request.analyse:
        output.tell(*analysis.add_analyses(document["sheets"], result.games, words))
    output.show_json(document)
    output.tell(*notes.problems(result, words))


def _is_an_evening(result: ScanResult) -> bool:
    """Tell whether the photos make games, as opposed to one sheet or a pile of unrelated ones."""
    return any(map(is_part_of_a_game, result.games)) and not is_mostly_unrelated(result)


def _ending(scan: Scan, request: Request) -> Ending:
    """Choose what a review would ask at its end."""
    if scan.is_kept():
        return Ending.LEAVE
    if request.keep:
        return Ending.KEEP
    return Ending.ASK_TO_KEEP if _is_an_evening(scan.result) else Ending.OFFER_TO_KEEP


def _opens_review(scan: Scan, request: Request, ending: Ending) -> bool:
    """Tell whether a person is at the terminal, and there is something to ask them."""
    if request.review is False or request.as_json or not scan.result.sheets:
        return False
    if not review_start.has_terminal(asked_for=bool(request.review)):
        return False
    if request.review or ending is Ending.ASK_TO_KEEP:
        return True
    if ending is Ending.KEEP and new_players(scan):
        return True
    return worth_asking(scan.result, cells_only=is_mostly_unrelated(scan.result))
