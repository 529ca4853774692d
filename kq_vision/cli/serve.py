"""kq-serve: the phone page."""

import ipaddress
import socket
import sys
from typing import Annotated

import typer

from kq_vision.cli import command, output
from kq_vision.errors import KqError, UsageError
from kq_vision.store.home import home_folder
from kq_vision.words import Words

LOOPBACK = "127.0.0.1"
SHUTDOWN_SECONDS = 3  # for a scan under way; a stalled upload must not hold up Ctrl-C
_VIRTUAL_ADAPTERS = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vmnet",
    "vbox",
    "virtual",
    "vmware",
    "tun",
    "wg",
)


def _home_addresses() -> list[str]:
    """This computer's own IPv4 addresses, the likeliest for a phone first."""
    import ifaddr

    found = []
    for adapter in ifaddr.get_adapters():
        virtual = any(part in adapter.nice_name.lower() for part in _VIRTUAL_ADAPTERS)
        for address in (
            ipaddress.ip_address(each.ip) for each in adapter.ips if isinstance(each.ip, str)
        ):
            if not address.is_loopback and not address.is_link_local:
                found.append((virtual, not str(address).startswith("192.168."), str(address)))
    return [address for *_, address in sorted(found)]


def _listen(port: str, lan: bool) -> socket.socket:
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16):
        raise UsageError("serve.bad-port", value=port)
    try:
        return socket.create_server(("" if lan else LOOPBACK, int(port)))
    except OSError as error:
        raise KqError("serve.port-taken", port=port, reason=error) from error


def _announce(port: int, token: str, lan: bool, words: Words) -> None:
    hosts = _home_addresses() if lan else []
    address = f"http://{hosts[0] if hosts else LOOPBACK}:{port}/?token={token}"
    print(address, flush=True)
    if hosts:
        import segno

        blocks = "utf" in sys.stdout.encoding.lower()
        segno.make_qr(address).terminal(sys.stdout, compact=blocks)
        sys.stdout.flush()
    output.tell(words("serve.lan" if hosts else "serve.no-network" if lan else "serve.local"))
    if hosts[1:]:
        output.tell(words("serve.other-addresses", addresses=", ".join(hosts[1:])))
    output.tell(words("serve.stop"))


def serve(
    port: Annotated[str, typer.Option("--port", metavar="N", help="help.port")] = "8066",
    lan: Annotated[bool, typer.Option("--lan", help="help.lan")] = False,
    new_token: Annotated[bool, typer.Option("--new-token", help="help.new-token")] = False,
    rules_file: command.RulesFile = None,
    diagonals: command.Diagonals = None,
    language: command.Language = None,
    _version: command.Version = False,
) -> int:
    import uvicorn  # late, like the next two: --help does without

    from kq_vision.web.app import create_app
    from kq_vision.web.table import Table

    words, rules = command.words_for(language), command.rules_for(rules_file, diagonals)
    with _listen(port, lan) as listener:
        table = Table(
            home_folder(), rules, lambda error: output.tell(error.message(words.language))
        )
        token = table.token(new_token)
        config = uvicorn.Config(
            create_app(table, token, language and words.language),
            log_level="error",  # an access log would hold the token
            lifespan="off",
            ws="none",
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        _announce(listener.getsockname()[1], token, lan, words)
        uvicorn.Server(config).run([listener])
    return 0


def main() -> None:
    command.run("kq-serve", serve)
