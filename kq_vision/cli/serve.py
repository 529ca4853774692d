"""kq-serve: the phone page."""

import asyncio
import socket
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import segno
import uvicorn

from kq_vision.book import page
from kq_vision.cli import command, network, output
from kq_vision.cli.usage import option
from kq_vision.errors import KqError, StoreError, UsageError
from kq_vision.home import home_folder
from kq_vision.web.app import create_app
from kq_vision.words import Words

LOOPBACK = "127.0.0.1"
LOCK_NAME, LOCK_SECONDS = "server.lock", 1  # that long, for a server that is just ending
SHUTDOWN_SECONDS = 3  # for a scan under way; a stalled upload must not hold up Ctrl-C
# White on black from the fixed part of the palette, whatever the terminal's own colours are.
QR_STYLE = "color(231) on color(16)"


def _hosts(lan: bool, chosen: str | None) -> list[str]:
    """The addresses that a phone may reach, the one for the QR code first."""
    hosts = network.own_addresses() if lan else []
    if chosen is not None and chosen not in hosts:
        raise UsageError("serve.bad-address", value=chosen, addresses=", ".join(hosts) or "–")
    return sorted(hosts, key=lambda host: host != chosen)


def _listen(port: str, lan: bool) -> socket.socket:
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16):
        raise UsageError("serve.bad-port", value=port)
    try:
        return socket.create_server(("" if lan else LOOPBACK, int(port)))
    except OSError as error:
        raise KqError("serve.port-taken", port=port, reason=error) from error


@contextmanager
def _only_server(home: Path) -> Iterator[None]:
    """Keep a second server out. SQLite's lock works on every system, and ends with the process."""
    with ExitStack() as stack:
        try:
            home.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(closing(sqlite3.connect(home / LOCK_NAME, LOCK_SECONDS)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                raise StoreError("web.second-server", path=home) from error
            raise StoreError("store.unusable", path=home / LOCK_NAME, reason=error) from error
        yield


def _show_qr_code(address: str) -> None:
    screen = output.console()
    screen.no_color = False  # here the colours are the content
    rows = [list(row) for row in segno.make_qr(address).matrix_iter()]  # 1 is dark
    if "utf" not in sys.stdout.encoding.lower():
        for row in rows:
            for dark in row:
                ground = "black on black" if dark else "bright_white on bright_white"
                screen.out("  " if dark else "##", style=ground, end="")
            screen.out()
        return
    for upper, lower in zip_longest(rows[::2], rows[1::2], fillvalue=[0] * len(rows)):
        blocks = ("█▀▄ "[2 * high + low] for high, low in zip(upper, lower, strict=True))
        screen.out("".join(blocks), style=QR_STYLE)


def _announce(port: int, token: str, lan: bool, hosts: list[str], words: Words) -> None:
    address = f"http://{hosts[0] if hosts else LOOPBACK}:{port}/?token={token}"
    print(address, flush=True)
    if hosts:
        _show_qr_code(address)
    output.tell(words("serve.lan" if hosts else "serve.no-network" if lan else "serve.local"))
    if hosts[1:]:
        output.tell(words("serve.other-addresses", addresses=", ".join(hosts[1:])))
    output.tell(words("serve.stop"))


def serve(
    port: Annotated[str, option("--port", "help.port", "N")] = "8066",
    lan: Annotated[bool, option("--lan", "help.lan")] = False,
    address: Annotated[str | None, option("--address", "help.address", "IP")] = None,
    new_token: Annotated[bool, option("--new-token", "help.new-token")] = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    version: command.Version = False,
) -> int:
    words, rules = command.words_for(language), partial(command.rules_for, rules_file, diagonals)
    rules()  # a faulty file is reported now
    lan = lan or address is not None
    hosts = _hosts(lan, address)
    with _listen(port, lan) as listener, _only_server(home_folder()):
        book = command.home_book(words)
        token = page.token(book, new_token)
        config = uvicorn.Config(
            create_app(book, rules, token, language and words.language),
            log_level="error",  # an access log would hold the token
            lifespan="off",
            ws="none",
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        _announce(listener.getsockname()[1], token, lan, hosts, words)
        # Windows' default loop closes the listener when a phone hangs up while it is accepted.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(uvicorn.Server(config).serve([listener]))
    return 0


def main() -> int:
    return command.run("kq-serve", serve)
