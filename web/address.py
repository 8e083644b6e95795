"""Where the desk may listen, and under which names it answers."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

from ..core.errors import BadSettings
from ..core.settings.web import WebSettings
from ..store.accounts.users import has_accounts
from ..store.store import Store


def check_address(store: Store, web: WebSettings) -> None:
    """Refuse to open the desk to a network while it would let anybody in."""
    with store.read() as session:
        if (web.names or not is_loopback(web.host)) and not has_accounts(session):
            raise BadSettings(
                f"The desk would be open to anybody who can reach {', '.join(web.names) or web.host}, since there are "
                "no accounts. Add one with `folioline users add NAME`, or keep to 127.0.0.1."
            )


def is_loopback(host: str) -> bool:
    address = _as_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def answers_to(web: WebSettings, host: str) -> bool:
    """A foreign site can point a name of its own at this machine, but not an address, nor one of our names."""
    if is_loopback(host) or host in (name.lower() for name in web.names):
        return True
    ours = (web.host.lower(), socket.gethostname().lower())
    return not is_loopback(web.host) and (host in ours or _as_address(host) is not None)


def _as_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
