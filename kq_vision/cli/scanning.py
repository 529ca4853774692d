"""One run of `kq-scan`: its request goes to the scorekeeper, and the result to the outputs."""

import sys
from collections.abc import Callable
from functools import partial

from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.cli import output, saving
from kq_vision.cli.scan import Request
from kq_vision.errors import KqError, UsageError
from kq_vision.games.assemble import Settings
from kq_vision.imaging.folders import gather
from kq_vision.imaging.sources import Source, Unread
from kq_vision.report import files, phrases
from kq_vision.report.document import scan_document
from kq_vision.store.home import home_folder
from kq_vision.store.stores import Stores
from kq_vision.words import printable


def _read(keeper: Scorekeeper, request: Request, warn: Callable[[KqError], None]) -> bool:
    """False where a picture of --debug couldn't be written."""
    found = gather(request.paths, request.since)
    sources = [each for each in found if isinstance(each, Source)]
    if request.corners and len(sources) > 1:
        raise UsageError("error.corners-many", count=len(sources))
    witness = partial(saving.save_stages, request.debug) if request.debug else None
    outcomes = keeper.read(sources, request.corners, request.forget, witness, parallel=True)
    if len(sources) > 1 and not request.as_json:
        from kq_vision.cli.progress import with_progress

        outcomes = with_progress(outcomes, len(sources), request.rules, request.words)
    read = list(outcomes)
    unread = [each for each in found if isinstance(each, Unread)]
    keeper.add([*unread, *read], request.corners, request.forget)
    warnings = [warning for outcome in read for warning in outcome.warnings]
    for warning in warnings[:1]:
        warn(warning)
    return not warnings


def _person_is_there(request: Request) -> bool:
    if request.as_json or request.review is False or sys.stdin is None:
        return False
    return sys.stdin.isatty() and sys.stderr.isatty() and (request.review or sys.stdout.isatty())


def _show(keeper: Scorekeeper, request: Request) -> None:
    result, words = keeper.result, request.words
    if request.as_json:
        output.show_json(scan_document(result, request.rules, words))
    elif result.games:
        from kq_vision.cli.hints import hints
        from kq_vision.report.terminal import report

        rules = filter(None, [phrases.house_rules(request.rules, words)])
        output.show([*report(result, words), *rules])
        for hint in hints(result.games, words):
            output.tell(hint)
    for problem in (*result.errors, *result.skipped):
        output.tell(f"{printable(problem.photo)}: {problem.error.message(words.language)}")


def run(request: Request) -> int:
    def warn(error: KqError) -> None:
        output.tell(error.message(request.words.language))

    def attempt(step: Callable[[Scorekeeper, Request], None]) -> bool:
        """One output that fails doesn't cost the others."""
        try:
            step(keeper, request)
        except KqError as error:
            warn(error)
            return False
        return True

    settings = Settings(request.rules, request.game is True, request.game is not False)
    keeper = Scorekeeper(settings, Stores(home_folder(), warn), request.engine, lenient=True)
    if request.csv:
        files.refuse_overwriting(request.csv, "csv")
    fine = [_read(keeper, request, warn)]
    if keeper.result.sheets:
        request.orders.carry_out(keeper)
        if _person_is_there(request):
            from kq_vision.cli.review import review

            review(keeper, request)
        fine += [attempt(saving.keep)] if request.keep else []
    _show(keeper, request)
    result = keeper.result
    wanted = {saving.save_csv: request.csv, saving.save_pictures: request.out}
    fine += [attempt(step) for step, path in wanted.items() if path and result.games]
    fine += [bool(sheet.score) for game in result.games for sheet in game.counted]
    return 0 if all(fine) and not result.errors else 1
