"""The routes of the scorebook's history: list its latest steps, and undo or redo one of them."""

import re

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_vision.actions.undo import redo, undo
from kq_vision.book import undo_log
from kq_vision.errors import ConflictError
from kq_vision.report.scan_json import Json
from kq_vision.web.gate import words_of
from kq_vision.web.responses import book_of, current_game
from kq_vision.words import Words

LISTED_STEPS = 100  # About an evening's worth. `kq-book --undo` reaches further back.


def _describe(step: undo_log.LoggedStep, words: Words) -> Json:
    time = words("page.step-time", day=step.at.date(), time=f"{step.at:%H:%M}") if step.at else ""
    return {"id": str(step.id), "text": step.describe(words), "time": time, "undone": step.undone}


def show_history(request: Request) -> Response:
    """Respond with the latest steps from all devices, the newest first."""
    words = words_of(request)
    with book_of(request).read() as db:
        steps = undo_log.history(db, LISTED_STEPS)
    return JSONResponse({"steps": [_describe(step, words) for step in steps]})


def _step_id(request: Request, error_key: str) -> int:
    """Read the step's id from the path. If it is no number, raise as for a step that is gone."""
    if not re.fullmatch("[0-9]{1,15}", request.path_params["step"]):
        raise ConflictError(error_key)
    return int(request.path_params["step"])


def undo_step(request: Request) -> Response:
    """Take back the step that the path names."""
    undo(book_of(request), _step_id(request, "undo.gone"))
    return current_game(request)


def redo_step(request: Request) -> Response:
    """Put back the undone step that the path names."""
    redo(book_of(request), _step_id(request, "redo.gone"))
    return current_game(request)


ROUTES = [
    Route("/api/history", show_history),
    Route("/api/undo/{step}", undo_step, methods=["POST"]),
    Route("/api/redo/{step}", redo_step, methods=["POST"]),
]
