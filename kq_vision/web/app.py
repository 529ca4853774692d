"""Put the web application together: the page's files, all routes, and the token's check.

docs/routes.md lists the routes.
"""

import io
import json
from collections.abc import Callable
from pathlib import Path

import segno
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kq_rules import Rules
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import KqError
from kq_vision.web import (
    book_routes,
    game_routes,
    history_routes,
    news_routes,
    repair_routes,
    sheet_routes,
)
from kq_vision.web.bodies import RefusedError
from kq_vision.web.gate import Gate, words_of
from kq_vision.web.responses import MAX_UPLOAD_MB, refusal
from kq_vision.words import catalogue, system_language

STATIC = Path(__file__).with_name("static")
QR_MODULE_PX = 8  # The side of one square of the QR code.
# Python's mimetypes reads Windows' registry, which may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {path.name: path for path in STATIC.iterdir() if path.suffix in _TYPES}


async def _asset(request: Request) -> Response:
    """Send one of the page's files. texts.js is made for each request, in the reader's language."""
    name = request.path_params.get("name", "index.html")
    language = words_of(request).language
    if name in _FILES:
        return Response(_FILES[name].read_bytes(), media_type=_TYPES[_FILES[name].suffix])
    settings = {
        "language": language,
        "texts": catalogue(language),
        "max_upload_mb": MAX_UPLOAD_MB,
        "for_phones": bool(request.app.state.phone_address),
    }
    # A module, and not JSON to fetch, because Safari mishandles an await at the top of a module.
    if name == "texts.js":
        return Response(f"export default {json.dumps(settings)};", media_type=_TYPES[".js"])
    raise RefusedError(404, "web.bad-request")


def _qr_code(request: Request) -> Response:
    """Draw the QR code that leads a phone to the page."""
    if not request.app.state.phone_address:
        raise RefusedError(404, "page.no-phones")
    file = io.BytesIO()
    segno.make_qr(request.app.state.phone_address).save(file, "png", scale=QR_MODULE_PX)
    return Response(file.getvalue(), media_type="image/png")


def create_app(
    book: Scorebook,
    rules: Callable[[], Rules],
    token: str,
    language: str | None,
    phone_address: str = "",
) -> Starlette:
    """Make the application.

    `rules` loads the house rules, which may change while the application runs. `language` is None
    if each browser may choose. `phone_address` is empty if no phone can reach this computer.
    """
    app = Starlette(
        routes=[
            Route("/", _asset),
            Route("/static/{name}", _asset),
            Route("/api/qr.png", _qr_code),
            *game_routes.ROUTES,
            *sheet_routes.ROUTES,
            *book_routes.ROUTES,
            *news_routes.ROUTES,
            *history_routes.ROUTES,
            *repair_routes.ROUTES,
        ],
        middleware=[Middleware(Gate, token=token)],
        exception_handlers={KqError: refusal},
    )
    app.state.book = book
    app.state.token = token
    app.state.rules = rules
    app.state.phone_address = phone_address
    app.state.language = language
    app.state.fallback_language = system_language()
    app.state.waiting = 0  # The number of uploads under way.
    return app
