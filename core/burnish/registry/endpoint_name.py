"""A model that is named by the address of its server: `http://HOST:PORT#MODEL`."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from burnish.errors import BurnishError


@dataclass(frozen=True)
class EndpointName:
    """`name` is as the user wrote it, and `url` the part before `/v1`. `model` may be empty."""

    name: str
    url: str
    host: str
    model: str

    @property
    def is_local(self) -> bool:
        """Whether the server is on this machine."""
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def is_endpoint(name: str | None) -> bool:
    """Whether a model's name is an address."""
    return (name or "").lower().startswith(("http://", "https://"))


def parse_endpoint(name: str) -> EndpointName:
    """Records and the status hold the name, so it may have no secret in it."""
    try:
        parts = urlsplit(name)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host:
        raise BurnishError(
            "the model's address has no valid host and port. Write http://HOST:PORT."
        )
    if "@" in parts.netloc or parts.query:
        raise BurnishError(
            "the model's address has a login or a query. Leave it out, and set BURNISH_API_KEY."
        )
    path = parts.path.rstrip("/").removesuffix("/completions").removesuffix("/v1")
    return EndpointName(name, f"{parts.scheme}://{parts.netloc}{path}", host, parts.fragment)
