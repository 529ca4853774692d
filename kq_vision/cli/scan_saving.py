"""Write the files that a run of `kq-scan` was asked for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kq_vision.actions.scanned_games import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import output, saving
from kq_vision.cli.scan_request import Request
from kq_vision.errors import KqError
from kq_vision.report.spreadsheet import as_csv
from kq_vision.sheets import ScanResult
from kq_vision.words import Words


def save_outputs(scan: Scan, request: Request) -> list[bool]:
    """Write the table and the pictures that were asked for, and return whether each succeeded."""
    words = request.words
    succeeded = []
    if request.csv and scan.result.games:
        table = as_csv(scan.result.games, words, request.separator)
        succeeded.append(_succeeds(partial(saving.save_file, request.csv, table, words), words))
    if request.out and scan.result.games:
        succeeded.append(_succeeds(partial(saving.save_pictures, request.out, scan, words), words))
    return succeeded


def offer_evening_picture(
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
