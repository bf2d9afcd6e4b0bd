"""Where a search server is, and how to log in to it."""

import os
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from cpcore.spec.errors import InputError

ELASTICSEARCH, OPENSEARCH = PRODUCTS = ("elasticsearch", "opensearch")
DEFAULT_PORT = 9200


@dataclass(frozen=True)
class Address:
    product: str
    url: str  # http(s)://host:port, and a path where a proxy needs one
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_certs: str | None = None
    verify_certs: bool = True

    def __post_init__(self) -> None:
        if self.product not in PRODUCTS:
            raise InputError(f"Unknown server {self.product!r}. Choose {' or '.join(PRODUCTS)}.")
        _refuse_login(self.url)
        if self.ca_certs and not os.access(self.ca_certs, os.R_OK):
            raise InputError(f"Cannot read the CA certificates in {self.ca_certs}. Check the path.")


def is_server_url(location: str) -> bool:
    scheme, found, _ = location.lower().partition("://")
    return bool(found) and scheme.partition("+")[0] in PRODUCTS


def parse_server_url(url: str) -> tuple[Address, str]:
    """The address and the index in `PRODUCT[+http]://HOST[:PORT]/INDEX`."""
    product, _, transport = url.lower().partition("://")[0].partition("+")
    _refuse_login(url)  # Before a message can repeat the password.
    try:
        parts = urlsplit(url)
        if not is_server_url(url) or transport not in {"", "http", "https"} or not parts.hostname:
            raise ValueError
        host = parts.netloc if parts.port else f"{parts.netloc}:{DEFAULT_PORT}"
    except ValueError:
        raise InputError(
            f"{url} is not a server's address. Write elasticsearch://HOST:PORT/INDEX or "
            "opensearch://HOST:PORT/INDEX, with +http before the :// if it has no TLS."
        ) from None
    if parts.query or parts.fragment:
        raise InputError("A server's address takes nothing after the index. Use --query.")
    prefix, _, index = parts.path.rstrip("/").rpartition("/")
    login = {
        name: os.environ.get(f"CPCORE_SERVER_{name.upper()}") or None
        for name in ("user", "password", "api_key", "ca_certs")
    }
    url = f"{transport or 'https'}://{host}{prefix}"
    return Address(product, url, **login, verify_certs=True), unquote(index)


def _refuse_login(url: str) -> None:
    if "@" in url:
        raise InputError(
            "A server's address holds a login, and addresses are logged. Give it in "
            "CPCORE_SERVER_USER and CPCORE_SERVER_PASSWORD, or in the connection's own fields."
        )
