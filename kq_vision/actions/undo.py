"""Take a step back."""

from kq_vision.actions.regrouping import Pending
from kq_vision.actions.step import Step
from kq_vision.book import undo_log, uploads
from kq_vision.book.scorebook import Scorebook


def undo(book: Scorebook, step_id: int | None = None) -> undo_log.LoggedStep:
    """Undo a step, by default the last one, and return it.

    Raises `ConflictError` if the step is no longer in the log, or a later step builds on it.
    """
    with book.write(create=False) as db:
        step = undo_log.find_step(db, step_id)
        games_to_score = undo_log.take_back(db, step.id)
        Step(db, pending=Pending(games=games_to_score)).update_games()
        uploads.erase_unneeded(db)
    return step
