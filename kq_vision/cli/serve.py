"""kq-serve: the page, for the phones and the laptop."""

import asyncio
import socket
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import segno
import uvicorn
from starlette.applications import Starlette

from kq_vision.book import page
from kq_vision.cli import command, desktop, network, output
from kq_vision.cli.usage import option
from kq_vision.errors import KqError, StoreError, UsageError
from kq_vision.home import home_folder
from kq_vision.web.app import create_app
from kq_vision.words import Words

LOOPBACK = "127.0.0.1"
LOCK_NAME, LOCK_SECONDS = "server.lock", 1  # that long, for a server that is just ending
ADDRESS_NAME = "server.address"  # holds the running server's host and port, for a second start
BROWSER_SECONDS = 5  # that a second start waits for the browser to take the address
SHUTDOWN_SECONDS = 3  # for a scan under way; a stalled upload must not hold up Ctrl-C
# White on black from the fixed part of the palette, whatever the terminal's own colours are.
QR_STYLE = "color(231) on color(16)"


def _hosts(lan: bool, chosen: str | None) -> list[str]:
    """The addresses that a phone may reach, the one for the QR code first."""
    hosts = network.own_addresses() if lan else []
    if chosen is not None and chosen not in hosts:
        raise UsageError("serve.bad-address", value=chosen, addresses=", ".join(hosts) or "–")
    return sorted(hosts, key=lambda host: host != chosen)


def _check_port(port: str) -> None:
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16):
        raise UsageError("serve.bad-port", value=port)


def _listen(port: str, lan: bool) -> socket.socket:
    try:
        listener = socket.create_server(("" if lan else LOOPBACK, int(port)))
    except OSError as error:
        raise KqError("serve.port-taken", port=port, reason=error) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _only_server(home: Path) -> Iterator[bool]:
    """Say whether this is the first. SQLite's lock works everywhere, and ends with the process."""
    is_first = True
    with ExitStack() as stack:
        try:
            home.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(closing(sqlite3.connect(home / LOCK_NAME, LOCK_SECONDS)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY:
                raise StoreError("store.unusable", path=home / LOCK_NAME, reason=error) from error
            is_first = False
        yield is_first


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


def _address(host: str, port: int | str, token: str) -> str:
    return f"http://{host}:{port}/?token={token}"


def _announce(address: str, lan: bool, hosts: list[str], words: Words) -> None:
    print(address, flush=True)
    if hosts:
        _show_qr_code(address)
    output.tell(words("serve.lan" if hosts else "serve.no-network" if lan else "serve.local"))
    if hosts[1:]:
        output.tell(words("serve.other-addresses", addresses=", ".join(hosts[1:])))
    output.tell(words("serve.stop"))


def _show_running(home: Path, for_phones: bool, browser: bool, words: Words) -> None:
    """Lead to the page that is already being served, if it is the one that was asked for."""
    host = port = ""
    with suppress(OSError, ValueError):
        host, port = (home / ADDRESS_NAME).read_text().split()
    if not host or (for_phones and host == LOOPBACK):
        raise StoreError("web.second-server", path=home)
    token = page.token(command.home_book(words))
    print(_address(host, port, token), flush=True)
    output.tell(words("serve.running"))
    if browser:
        desktop.open_browser(_address(LOOPBACK, port, token)).join(BROWSER_SECONDS)


def _run(app: Starlette, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        log_level="error",  # an access log would hold the token
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    # Windows' default loop closes the listener when a phone hangs up while it is accepted.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(uvicorn.Server(config).serve([listener]))


def serve(
    port: Annotated[str, option("--port", "help.port", "N")] = "8066",
    lan: Annotated[bool, option("--lan", "help.lan")] = False,
    address: Annotated[str | None, option("--address", "help.address", "IP")] = None,
    new_token: Annotated[bool, option("--new-token", "help.new-token")] = False,
    no_browser: Annotated[bool, option("--no-browser", "help.no-browser")] = False,
    shortcut: Annotated[bool, option("--shortcut", "help.shortcut")] = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    version: command.Version = False,
) -> int:
    words, rules = command.words_for(language), partial(command.rules_for, rules_file, diagonals)
    rules()  # a faulty file is reported now
    _check_port(port)
    home, lan = home_folder(), lan or address is not None
    hosts = _hosts(lan, address)
    if shortcut:
        given = {"port": port, "address": address, "diagonals": diagonals, "lang": language}
        given["rules"] = rules_file and str(Path(rules_file).absolute())
        flags = ["--lan", *(f"--{flag}={value}" for flag, value in given.items() if value)]
        print(words("serve.shortcut", path=desktop.make_shortcut(flags, home)))
        return 0
    browser = desktop.has_person() and not no_browser
    with ExitStack() as stack:
        if not stack.enter_context(_only_server(home)):
            if new_token:
                raise StoreError("web.second-server", path=home)
            _show_running(home, bool(hosts), browser, words)
            return 0
        listener = stack.enter_context(_listen(port, lan))
        host, number = hosts[0] if hosts else LOOPBACK, listener.getsockname()[1]
        book = command.home_book(words)
        token = page.token(book, new_token)
        with suppress(OSError):  # a second start is then refused
            (home / ADDRESS_NAME).write_text(f"{host} {number}")
        link = _address(host, number, token)
        app = create_app(book, rules, token, language and words.language, link if hosts else "")
        _announce(link, lan, hosts, words)
        if desktop.has_person():
            stack.enter_context(desktop.awake())
        if browser:
            desktop.open_browser(_address(LOOPBACK, number, token))
        _run(app, listener)
    return 0


def main() -> int:
    return command.run("kq-serve", serve)
