"""Find the addresses of this computer that a phone may reach. Nothing is sent to find them."""

import ipaddress
import re
from collections.abc import Iterable

import ifaddr

# The names of adapters that lead into a container, a virtual machine or a VPN.
_VIRTUAL = re.compile(
    r"(?i)docker|podman|^br-|^bridge|veth|virbr|lx[cd]br|vmnet|vbox|virtual|vmware"
    r"|tun|^tap|^wg|^ppp|ipsec|vpn|wireguard|lynx|tailscale|zerotier|^zt"
)
_HOME_NETWORKS = ipaddress.ip_network("192.168.0.0/16")  # Most home routers use these.


def likeliest_first(adapters: Iterable[tuple[str, str]]) -> list[str]:
    """Order addresses by how likely a phone in the home network is to reach them.

    `adapters` holds pairs of an adapter's name and its IPv4 address. Addresses that no other
    device can use are left out.
    """
    ranked = []
    for name, text in adapters:
        address = ipaddress.ip_address(text)
        if not address.is_loopback and not address.is_link_local:
            ranked.append((bool(_VIRTUAL.search(name)), address not in _HOME_NETWORKS, text))
    return [text for *_, text in sorted(ranked)]


def own_addresses() -> list[str]:
    """List this computer's IPv4 addresses, the likeliest for a phone first."""
    adapters = []
    for adapter in ifaddr.get_adapters():
        adapters += [(adapter.nice_name, str(ip.ip)) for ip in adapter.ips if ip.is_IPv4]
    return likeliest_first(adapters)
