"""Let in only requests that have the token, and set the security headers of every response."""

import base64
import hashlib
import html
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kq_vision.words import LANGUAGES, Words

COOKIE_SECONDS = 365 * 24 * 3600  # A phone that has scanned the QR code is let in for a year.
# The style sheet needs the token too, so the page that refuses a request has its own style.
_STYLE = "body { max-width: 28rem; margin: 2rem auto; padding: 1rem; font: 1.2rem/1.5 system-ui }"
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_REFUSAL = """<!doctype html><html lang="{language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>Kreuz &amp; Quer</title>
<style>{style}</style><h1>Kreuz &amp; Quer</h1><p>{message}</p></html>"""
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' 'sha256-{_STYLE_HASH}'; "
        "img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def words_of(request: Request) -> Words:
    """Choose the texts for a request: by --lang if it was given, else by the browser's language."""
    asked = [
        part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(",")
    ]
    wanted = [request.app.state.language, *asked, request.app.state.fallback_language]
    return Words(next(language for language in wanted if language in LANGUAGES))


def _refusal(request: Request) -> Response:
    """Make the response that refuses a request: a short page for a browser, or plain text."""
    words = words_of(request)
    message = words("web.forbidden")
    if "text/html" not in request.headers.get("accept", ""):
        return PlainTextResponse(message, 403)
    page = _REFUSAL.format(language=words.language, style=_STYLE, message=html.escape(message))
    return HTMLResponse(page, 403)


class Gate:
    """Middleware that refuses every request without the token, or from another origin.

    A device's first request has the token in its address. The response stores the token in a
    cookie, which later requests send instead.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self._token.encode())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on to the application, or refuse it."""
        request = Request(scope, receive)
        # Browsers share cookies between ports. With the port in its name, two servers both work.
        cookie = f"kq-{scope['server'][1]}"
        in_address = self._is_token(request.query_params.get("token", ""))
        # A page on another port of this laptop would get the cookie sent too, so check the origin.
        origin = request.headers.get("origin")
        is_same_origin = origin is None or origin.partition("://")[2] == request.headers.get("host")
        in_cookie = self._is_token(request.cookies.get(cookie, ""))
        allowed = is_same_origin and (in_address or in_cookie)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if allowed and in_address:
                    lasting = f"Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", f"{cookie}={self._token}; {lasting}")
            await send(message)

        app = self._app if allowed else _refusal(request)
        await app(scope, receive, send_with_headers)
