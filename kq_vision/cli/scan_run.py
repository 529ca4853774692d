"""One run of `kq-scan`: scan, correct, review, keep, show and save."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.review.newcomers import new_players
from kq_vision.actions.review.questions import worth_asking
from kq_vision.actions.scan import Watcher, scan_photos
from kq_vision.actions.scanned_games import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output, review_start, saving, scan_output
from kq_vision.cli.corrections import fixed_cells
from kq_vision.cli.news import new_player_lines, news_of_games
from kq_vision.cli.progress import ScanProgress
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.scan_request import Request
from kq_vision.errors import KqError, NotFoundError
from kq_vision.home import home_folder
from kq_vision.parsing import find_scanned_sheet
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source
from kq_vision.report import corrections, files
from kq_vision.report.sheet_table import is_mostly_unrelated, is_part_of_a_game
from kq_vision.report.spreadsheet import as_csv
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
    last_line = scan_output.show(result, request, was_asked)
    output.tell(*what_changed)
    if is_kept:
        output.tell(words("kept", count=sum(game.kept for game in result.games)))
        output.tell(*new_player_lines(unconfirmed, words))
        if not request.as_json:
            output.tell(*news_of_games(book, result.games, words))
    elif ending is Ending.ASK_TO_KEEP and not wants_keeping and not request.as_json:
        output.tell(_not_kept_yet(result, words))

    succeeded += _save(scan, request)
    if is_kept and _is_an_evening(result):
        succeeded.append(_save_evening_picture(book, result, request, may_ask=is_reviewed))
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


def _save_evening_picture(
    book: Scorebook, result: ScanResult, request: Request, may_ask: bool
) -> bool:
    """Draw the last day of the games that were just kept, if that is wanted.

    With --out, it is drawn if there are several games; a single game has its ranking's picture
    already. Without --out, the person is asked if `may_ask` is set, and the picture goes into the
    current folder. Returns False if it couldn't be saved.
    """
    words = request.words
    if request.out:
        is_wanted = len(result.games) > 1
    else:
        is_wanted = may_ask and output.ask_yes_or_no(words("offer-picture"))
    if not is_wanted:
        return True
    day = max(game.day for game in result.games if game.day)
    folder = request.out or Path()
    return _succeeds(lambda: saving.save_evening_picture(folder, book, day, words), words)


def _succeeds(work: Callable[[], object], words: Words) -> bool:
    """Do some work, and say why if it fails. So one failed output doesn't cost the others."""
    try:
        work()
    except KqError as error:
        output.tell(error.message(words.language))
        return False
    return True
