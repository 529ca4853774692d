"""The routes that say whether the scorebook is damaged, and that repair it."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_vision.actions.backups import repair
from kq_vision.book import page_state
from kq_vision.errors import DamagedError
from kq_vision.web.gate import words_of
from kq_vision.web.responses import book_of, current_game, message_of


def show_damage(request: Request) -> Response:
    """Respond with the sentence that says what is damaged. It is empty if no damage is known."""
    book = book_of(request)
    try:
        with book.read():
            damage = book.known_damage
    except DamagedError as error:
        damage = error
    return JSONResponse({"damage": message_of(damage, words_of(request)) if damage else ""})


def repair_book(request: Request) -> Response:
    """Repair the scorebook. The response's `remarks` say how that went."""
    remarks = repair(book_of(request), words_of(request))
    page_state.keep_token(book_of(request), request.app.state.token)
    return current_game(request, remarks=remarks)


ROUTES = [
    Route("/api/repair", show_damage),
    Route("/api/repair", repair_book, methods=["POST"]),
]
