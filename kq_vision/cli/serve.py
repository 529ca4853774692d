"""kq-serve: serve the page to the phones and the laptop.

Only one server runs for each home folder. A second start, such as another double click on the
shortcut, leads to the page of the first.
"""

import asyncio
import io
import logging
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import filelock
import segno
import uvicorn
from rich.text import Text
from starlette.applications import Starlette

from kq_vision.book import page_state
from kq_vision.book.scorebook import Scorebook
from kq_vision.cli import command, desktop, network, output, styled
from kq_vision.cli.usage import option
from kq_vision.errors import DamagedError, KqError, StoreError, UsageError
from kq_vision.home import home_folder
from kq_vision.web.app import create_app
from kq_vision.words import Words

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
LOCK_NAME = "server.lock"
LOCK_SECONDS = 1  # How long to wait for the lock, in case its server is just ending.
ADDRESS_NAME = "server.address"  # The running server's host and port, for a second start to read.
BROWSER_SECONDS = 5  # How long a second start waits for the browser to take the address.
SHUTDOWN_SECONDS = 3  # Lets a scan finish after Ctrl-C, but doesn't wait for a stalled upload.
# White on black from the fixed part of the palette, whatever the terminal's own colours are.
QR_STYLE = "color(231) on color(16)"


def _hosts(lan: bool, chosen: str | None) -> list[str]:
    """List the addresses that a phone may reach, with the one for the QR code first."""
    hosts = network.own_addresses() if lan else []
    if chosen is not None and chosen not in hosts:
        raise UsageError("serve.bad-address", value=chosen, addresses=", ".join(hosts) or "–")
    return sorted(hosts, key=lambda host: host != chosen)


def _check_port(port: str) -> None:
    """Raise `UsageError` unless the value of --port is a port's number."""
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16):
        raise UsageError("serve.bad-port", value=port)


def _listen(port: str, lan: bool) -> socket.socket:
    """Open the port, for this computer only or with `lan` for the home network."""
    try:
        listener = socket.create_server(("" if lan else LOOPBACK, int(port)))
    except OSError as error:
        raise KqError("serve.port-taken", port=port, reason=error) from error
    # Connections inherit this. Without it, each response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _only_server(home: Path) -> Iterator[bool]:
    """Hold the home folder's server lock, and yield False if another server has it."""
    lock = filelock.FileLock(home / LOCK_NAME)
    try:
        lock.acquire(LOCK_SECONDS)
    except filelock.Timeout:
        log.info("Another server holds %s.", lock.lock_file)
    except OSError as error:
        raise StoreError("store.unusable", path=home / LOCK_NAME, reason=error) from error
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _show_qr_code(address: str) -> None:
    """Print an address as a QR code that a phone can read off any terminal."""
    screen = styled.console()
    screen.no_color = False  # Here the colours are the content.
    drawn = io.StringIO()
    segno.make_qr(address).terminal(drawn, compact=not screen.options.ascii_only)
    # segno leaves the dark squares to the terminal's background, which may well be white.
    code = Text.from_ansi(drawn.getvalue().replace("\x1b[49m", "").rstrip("\n"), style=QR_STYLE)
    screen.print(code, soft_wrap=True)


def _address(host: str, port: int | str, token: str) -> str:
    """Write the page's address, with the token that lets a device in."""
    return f"http://{host}:{port}/?token={token}"


def _announce(address: str, lan: bool, hosts: list[str], words: Words) -> None:
    """Print the address on the first line, where scripts read it, and then say what to do."""
    output.show_line(address)
    if hosts:
        _show_qr_code(address)
        output.tell(words("serve.lan"))
    else:
        output.tell(words("serve.no-network" if lan else "serve.local"))
    if hosts[1:]:
        output.tell(words("serve.other-addresses", addresses=", ".join(hosts[1:])))
    output.tell(words("serve.stop"))


def _token(book: Scorebook, renew: bool) -> str:
    """Load the page's token. A damaged scorebook doesn't stop the page, which offers the repair."""
    try:
        return page_state.token(book, renew)
    except DamagedError as error:
        if renew:
            raise
        book.warn(error)
        return page_state.token_despite_damage(book)


def _show_running(home: Path, for_phones: bool, browser: bool, words: Words) -> None:
    """Print the address of the server that is running already, and open it if `browser` is set.

    Raises `StoreError` if its address is unknown, or if phones are wanted and it lets none in.
    """
    host = port = ""
    with suppress(OSError, ValueError):
        host, port = (home / ADDRESS_NAME).read_text().split()
    if not host or (for_phones and host == LOOPBACK):
        raise StoreError("web.second-server", path=home)
    token = page_state.token(command.home_book(words))
    output.show_line(_address(host, port, token))
    output.tell(words("serve.running"))
    if browser:
        desktop.open_browser(_address(LOOPBACK, port, token)).join(BROWSER_SECONDS)


def _run(app: Starlette, listener: socket.socket) -> None:
    """Answer requests on the `listener` until Ctrl-C."""
    config = uvicorn.Config(
        app,
        log_level="error",  # An access log would hold the token.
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
    verbose: command.Verbose = False,
    version: command.Version = False,
) -> int:
    """Serve the page until Ctrl-C, or with --shortcut only make the desktop shortcut."""
    words = command.words_for(language)
    load_rules = partial(command.rules_for, rules_file, diagonals)
    load_rules()  # Report a faulty file now, and not with the first photo.
    _check_port(port)
    home = home_folder()
    lan = lan or address is not None
    hosts = _hosts(lan, address)
    if shortcut:
        given = {"port": port, "address": address, "diagonals": diagonals, "lang": language}
        given["rules"] = rules_file and str(Path(rules_file).absolute())
        flags = ["--lan", *(f"--{flag}={value}" for flag, value in given.items() if value)]
        output.show_line(words("serve.shortcut", path=desktop.make_shortcut(flags, home)))
        return 0
    browser = desktop.has_person() and not no_browser
    with ExitStack() as stack:
        if not stack.enter_context(_only_server(home)):
            if new_token:
                raise StoreError("web.second-server", path=home)
            _show_running(home, bool(hosts), browser, words)
            return 0
        listener = stack.enter_context(_listen(port, lan))
        host = hosts[0] if hosts else LOOPBACK
        number = listener.getsockname()[1]  # With --port 0, the system chose it.
        book = command.home_book(words)
        token = _token(book, new_token)
        with suppress(OSError):  # Without the file, a second start is refused.
            (home / ADDRESS_NAME).write_text(f"{host} {number}")
        link = _address(host, number, token)
        app = create_app(
            book, load_rules, token, language and words.language, link if hosts else ""
        )
        _announce(link, lan, hosts, words)
        if desktop.has_person():
            stack.enter_context(desktop.awake())
        if browser:
            desktop.open_browser(_address(LOOPBACK, number, token))
        _run(app, listener)
    return 0


def main() -> int:
    """Run kq-serve, and return its exit status."""
    return command.run("kq-serve", serve)
