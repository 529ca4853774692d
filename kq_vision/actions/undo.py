"""Take a step back, or put an undone step back."""

from kq_vision.actions.regrouping import Pending
from kq_vision.actions.step import Step
from kq_vision.book import undo_log, uploads
from kq_vision.book.database import Database
from kq_vision.book.rules_file import read_rules_text, write_rules_text
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.undo_log import LoggedStep
from kq_vision.errors import ConflictError


def undo(book: Scorebook, step_id: int | None = None) -> LoggedStep:
    """Undo a step, by default the last one, and return it.

    Raises `ConflictError` if the step is undone already or no longer in the log, or if a later step
    builds on it.
    """
    with book.write(create=False) as db:
        step = undo_log.last_step(db) if step_id is None else undo_log.find_step(db, step_id)
        if not step or step.undone:
            raise ConflictError("undo.nothing" if step_id is None else "undo.gone")
        _reverse(book, db, step, was_picked=step_id is not None)
    return step


def redo(book: Scorebook, step_id: int | None = None) -> LoggedStep:
    """Put back a step that was undone, and return it.

    By default that is the step which was undone last, unless a new step has been made since. A step
    that is given by its id can be redone for as long as nothing else has changed the same things.
    Otherwise this raises `ConflictError`.
    """
    with book.write(create=False) as db:
        if step_id is None:
            step = undo_log.last_step(db, undo_log.UNDONE)
        else:
            step = undo_log.find_step(db, step_id)
        if not step or not step.undone:
            raise ConflictError("redo.nothing" if step_id is None else "redo.gone")
        _reverse(book, db, step, was_picked=step_id is not None)
    return step


def _reverse(book: Scorebook, db: Database, step: LoggedStep, was_picked: bool) -> None:
    """Undo or redo a step's rows, and then what it did to the house rules.

    Rules that were edited by hand since are never overwritten. A step that `was_picked` is refused
    then. A plain undo only warns, because it must be able to go on to the steps before.
    """
    rules = undo_log.rules_change(db, step.id)
    with undo_log.reversing(db, step) as games_to_score:
        Step(db, pending=Pending(games=games_to_score)).update_games()
    uploads.erase_unneeded(db)
    if not rules or not book.home:
        return
    text_now = read_rules_text(book.home)
    if undo_log.fingerprint(text_now) == rules.fingerprint_after:
        undo_log.log_rules(db, step.id, text_now, rules.text_before)
        write_rules_text(book.home, rules.text_before)
    elif was_picked:
        raise ConflictError("undo.rules-edited")
    else:
        book.warn(ConflictError("undo.rules-edited"))
