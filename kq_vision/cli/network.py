"""Which of this computer's addresses a phone can reach. Nothing is sent to find out."""

import ipaddress
import re
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import ifaddr

_VIRTUAL = re.compile(
    r"(?i)docker|podman|^br-|^bridge|veth|virbr|lx[cd]br|vmnet|vbox|virtual|vmware"
    r"|tun|^tap|^wg|^ppp|ipsec|vpn|wireguard|lynx|tailscale|zerotier|^zt"
)
# A default route in each system's listing: by the adapter's name or, on Windows, its address.
_DEFAULT_ROUTES = (
    r"^(?P<way>\S+)\t0{8}\t\w+\t\w+\t\d+\t\d+\t(?P<metric>\d+)\t0{8}\t",
    r"^ *0\.0\.0\.0 +0\.0\.0\.0 .* (?P<way>[\d.]+) +(?P<metric>\d+)\s*$",
    r"^default +\S+ +\w+ +(?P<way>[a-z]\w*)(?P<metric>)",
)


def _routes() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text()
        call = ["route", "print", "-4"] if sys.platform == "win32" else ["netstat", "-rnf", "inet"]
        return subprocess.check_output(call, timeout=5).decode("ascii", "replace")
    return ""


def likeliest_first(adapters: Iterable[tuple[str, str]], routes: str) -> list[str]:
    """From (name, IPv4 address) pairs. A VPN comes last even where it holds the default route."""
    defaults = [found for form in _DEFAULT_ROUTES for found in re.finditer(form, routes, re.M)]
    ways = [found["way"] for found in sorted(defaults, key=lambda found: int(found["metric"] or 0))]
    ranked = []
    for name, text in adapters:
        address = ipaddress.ip_address(text)
        if not address.is_loopback and not address.is_link_local:
            route = next((n for n, way in enumerate(ways) if way in (name, text)), len(ways))
            ranked.append(
                (bool(_VIRTUAL.search(name)), route, not text.startswith("192.168."), text)
            )
    return [text for *_, text in sorted(ranked)]


def own_addresses() -> list[str]:
    adapters = ((each.nice_name, ip.ip) for each in ifaddr.get_adapters() for ip in each.ips)
    return likeliest_first(((name, ip) for name, ip in adapters if isinstance(ip, str)), _routes())
