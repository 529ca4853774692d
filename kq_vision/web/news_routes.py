"""The route for a game's news, such as a family record that was set in it."""

from functools import lru_cache

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kq_vision.book import page_state
from kq_vision.book.queries import load_game
from kq_vision.book.scorebook import Scorebook
from kq_vision.report.news import load_news
from kq_vision.web.gate import words_of
from kq_vision.web.responses import book_of
from kq_vision.words import Words


@lru_cache(maxsize=4)
def _news(book: Scorebook, game_id: str, words: Words, _version: object) -> list[str]:
    """Work out a game's news.

    That needs the results of every game, and all phones ask at the same moment. So the result is
    cached until the scorebook's `_version` changes.
    """
    with book.read() as db:
        return load_news(db, [load_game(db, game_id).id], words)


def show_news(request: Request) -> Response:
    """Respond with the sentences of one game's news."""
    book = book_of(request)
    news = _news(book, request.path_params["game"], words_of(request), page_state.version(book))
    return JSONResponse({"news": news})


ROUTES = [Route("/api/book/{game}/news", show_news)]
