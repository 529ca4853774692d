"""One run of `kq-scan`: its request goes to the scorekeeper, and the result to the outputs."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.cli import output, saving
from kq_vision.cli.scan import Request
from kq_vision.errors import KqError, UsageError
from kq_vision.games.assemble import Settings
from kq_vision.imaging.folders import gather
from kq_vision.imaging.sources import Source, Unread
from kq_vision.report import files, notes, phrases
from kq_vision.report.document import scan_document
from kq_vision.store.home import home_folder
from kq_vision.store.stores import Stores


def _read(keeper: Scorekeeper, request: Request, warn: Callable[[KqError], None]) -> bool:
    """False where a picture of --debug couldn't be written."""
    found = gather(request.paths, request.since)
    sources = [each for each in found if isinstance(each, Source)]
    if request.corners and len(sources) > 1:
        raise UsageError("error.corners-many", count=len(sources))
    witness = partial(saving.save_stages, request.debug) if request.debug else None
    outcomes = keeper.read(sources, request.corners, request.forget, witness, parallel=True)
    unread = [each for each in found if isinstance(each, Unread)]
    with ExitStack() as bars:
        if len(sources) > 1 and not request.as_json:
            from kq_vision.cli import progress

            about = len(sources), request.rules, request.words, not request.summary
            read = list(progress.with_progress(outcomes, *about))
            keeper.progress = bars.enter_context(progress.grouping(request.words))
        else:
            read = list(outcomes)
        keeper.add([*unread, *read], request.corners, request.forget)
        if keeper.result.sheets:
            request.orders.carry_out(keeper)
    warnings = [warning for outcome in read for warning in outcome.warnings]
    for warning in warnings[:1]:
        warn(warning)
    return not warnings


def _wants_review(keeper: Scorekeeper, request: Request) -> bool:
    if request.as_json or request.review is False or not keeper.result.sheets:
        return False
    # On Windows, prompt_toolkit can draw only through standard output.
    may_pipe = request.review and sys.platform != "win32"
    streams = [sys.stdin, sys.stderr, *[sys.stdout] * (not may_pipe)]
    there = all(each and each.isatty() for each in streams) and os.environ.get("TERM") != "dumb"
    if not there or request.review:
        return there
    from kq_vision.app.agenda import worth_asking  # late, like all that only some runs need

    return worth_asking(keeper.result)


def _show(keeper: Scorekeeper, request: Request, with_hints: bool) -> None:
    """What matters most comes last: a single sheet's hints, or else the rankings."""
    result, words = keeper.result, request.words
    if request.as_json:
        output.show_json(scan_document(result, request.rules, words))
        for problem in notes.problems(result, words):
            output.tell(problem)
        return
    from kq_vision.cli.hints import hints
    from kq_vision.report import terminal

    rules = [phrases.house_rules(request.rules, words)] * bool(result.games)
    output.show([*(() if request.summary else terminal.grids(result, words)), *filter(None, rules)])
    told = notes.problems(result, words) + (hints(result, words, request.summary) * with_hints)
    ranked = request.summary or len(result.sheets) > 1
    for line in told + [""] * bool(told and ranked and result.games):
        output.tell(line)
    if ranked:
        output.show(terminal.rankings(result, words))


def run(request: Request) -> int:
    held: list[KqError] = []  # the review shows warnings itself, and they are told after it
    reviewing = False

    def warn(error: KqError) -> None:
        held.append(error) if reviewing else output.tell(error.message(request.words.language))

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
    fine, keep = [_read(keeper, request, warn)], request.keep
    if reviewed := _wants_review(keeper, request):
        from kq_vision.app.review import Review
        from kq_vision.cli import review

        reviewing = True
        keep |= review.run(Review(keeper), request.words, keep, held)
        reviewing = False
        for message in dict.fromkeys(each.message(request.words.language) for each in held):
            output.tell(message)
    keep &= bool(keeper.result.games)
    fine += [attempt(saving.keep)] if keep else []
    _show(keeper, request, with_hints=not reviewed)
    result = keeper.result
    if keep and fine[-1]:
        output.tell(request.words("kept", count=sum(game.kept for game in result.games)))
    wanted = {saving.save_csv: request.csv, saving.save_pictures: request.out}
    fine += [attempt(step) for step, path in wanted.items() if path and result.games]
    fine += [bool(sheet.score) for game in result.games for sheet in game.counted]
    return 0 if all(fine) and not result.errors else 1
