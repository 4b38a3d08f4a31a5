"""Who may use the server: a holder of its token, and never a web page."""

import hmac
import ipaddress
import re
import socket
from dataclasses import dataclass

from starlette.datastructures import Headers

from burnish_server.service.refusal import Refusal

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


@dataclass(frozen=True)
class Access:
    """A server that is not `local` also answers to its machine's name and to any IP address."""

    token: str
    local: bool
    names: tuple[str, ...]

    def check(self, path: str, headers: Headers) -> None:
        """Raise unless the request may go on."""
        # A page can point its own domain at this machine, but cannot hide that name in Host.
        if not self._knows(headers.get("host", "")):
            advice = "is not a name of this server. Start it with --allow-host NAME to add one."
            raise Refusal(403, advice, "Host")
        if "origin" in headers:
            raise Refusal(403, "web pages may not use this server.", "Origin")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(token.strip().encode(), self.token.encode())
        if path != "/health" and not (matches and scheme.lower() == "bearer"):
            advice = (
                "send 'Bearer TOKEN', with the token from server.json in Burnish's home folder."
            )
            raise Refusal(401, advice, "Authorization")

    def _knows(self, header: str) -> bool:
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match.group(1) or match.group(2)
        if name == "localhost" or is_loopback(name) or name in map(str.lower, self.names):
            return True
        return not self.local and (
            _address(name) is not None or name == socket.gethostname().lower()
        )


def is_loopback(text: str) -> bool:
    """Whether the text is an IP address that only this machine can reach."""
    address = _address(text)
    return address is not None and address.is_loopback


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
