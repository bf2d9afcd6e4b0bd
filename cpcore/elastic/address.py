"""Where a search server is, and how to log in to it."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

from cpcore.spec.errors import InputError

ELASTICSEARCH, OPENSEARCH = PRODUCTS = ("elasticsearch", "opensearch")
DEFAULT_PORT, TLS_PORT = 9200, 443
# What an address takes from CPCORE_SERVER_*, or from a connection's Extra.
EXTRAS = ("api_key", "ca_certs", "ca_fingerprint", "aws_region", "aws_service")
_AMAZON = re.compile(
    r"\.([a-z]+(?:-[a-z]+)+-\d+)\.(es|aoss)\.amazonaws\.com(?:\.cn)?$"
    r"|\.aos\.([a-z0-9-]+)\.on\.aws$"
)
_ELASTIC_CLOUD = (".elastic.cloud", ".elastic-cloud.com", ".cloud.es.io", ".found.io")


@dataclass(frozen=True)
class Address:
    product: str
    url: str  # http(s)://host:port, and a path where a proxy needs one
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_certs: str | None = None
    verify_certs: bool = True
    ca_fingerprint: str | None = None  # SHA-256, in place of `ca_certs`
    aws_region: str | None = None
    aws_service: str | None = None  # es, or aoss for Serverless

    def __post_init__(self) -> None:
        if self.product not in PRODUCTS:
            raise InputError(f"Unknown server {self.product!r}. Choose {' or '.join(PRODUCTS)}.")
        _refuse_login(self.url)
        if self.ca_certs and not os.access(self.ca_certs, os.R_OK):
            raise InputError(f"Cannot read the CA certificates in {self.ca_certs}. Check the path.")
        if self.ca_fingerprint and not re.fullmatch(r"([0-9A-Fa-f]{2}:?){32}", self.ca_fingerprint):
            raise InputError("The certificate's fingerprint is no SHA-256. Give its 64 hex digits.")
        if self.signing and self.product != OPENSEARCH:
            raise InputError(f"{self.url} is Amazon's service. Name it as {OPENSEARCH}.")

    @property
    def signing(self) -> tuple[str, str] | None:
        """The region and the service to sign requests for. Amazon's own hosts name both."""
        found = _AMAZON.search(urlsplit(self.url).hostname or "")
        if not self.aws_region and (not found or self.user or self.api_key):
            return None
        region, service = (found[1] or found[3], found[2]) if found else ("", None)
        return self.aws_region or region, self.aws_service or service or "es"


def default_port(host: str) -> int:
    is_hosted = _AMAZON.search(host.lower()) or host.lower().endswith(_ELASTIC_CLOUD)
    return TLS_PORT if is_hosted else DEFAULT_PORT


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
        host = parts.netloc if parts.port else f"{parts.netloc}:{default_port(parts.netloc)}"
    except ValueError:
        raise InputError(
            f"{url} is not a server's address. Write elasticsearch://HOST:PORT/INDEX or "
            "opensearch://HOST:PORT/INDEX, with +http before the :// if it has no TLS."
        ) from None
    if parts.query or parts.fragment:
        raise InputError("A server's address takes nothing after the index. Use --query.")
    prefix, _, index = parts.path.rstrip("/").rpartition("/")
    login: dict[str, Any] = {
        name: os.environ.get(f"CPCORE_SERVER_{name.upper()}") or None
        for name in ("user", "password", *EXTRAS)
    }
    url = f"{transport or 'https'}://{host}{prefix}"
    return Address(product, url, **login), unquote(index)


def _refuse_login(url: str) -> None:
    if "@" in url:
        raise InputError(
            "A server's address holds a login, and addresses are logged. Give it in "
            "CPCORE_SERVER_USER and CPCORE_SERVER_PASSWORD, or in the connection's own fields."
        )
