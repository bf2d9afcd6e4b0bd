"""From an Airflow connection's fields to a search server."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from cpcore.elastic.address import ELASTICSEARCH, EXTRAS, PRODUCTS, TLS_PORT, Address, default_port
from cpcore.elastic.client import Server
from cpcore.spec.errors import InputError

FIELDS = ("conn_type", "host", "port", "schema", "login", "password", "extra")


def server_of(name: str, fields: Mapping[str, Any]) -> Server:
    if not fields.get("host"):
        raise InputError(f"The connection {name!r} has no host. Give it one.")
    extra = fields.get("extra") or {}
    extra = json.loads(extra) if isinstance(extra, str) else extra
    kind = fields["conn_type"] if fields.get("conn_type") in PRODUCTS else ELASTICSEARCH
    scheme, _, place = fields["host"].rpartition("://")
    host, slash, path = place.rstrip("/").partition("/")
    if not host.rpartition(":")[2].isdigit():
        host += f":{fields.get('port') or (TLS_PORT if scheme == 'https' else default_port(host))}"
    return Server(
        Address(
            product=str(extra.get("product", kind)).lower(),
            url=f"{(scheme or fields.get('schema') or 'https').lower()}://{host}{slash}{path}",
            user=fields.get("login"),
            password=fields.get("password"),
            verify_certs=str(extra.get("verify_certs")).lower() != "false",
            **{key: extra.get(key) for key in EXTRAS},
        )
    )


def from_environment(name: str) -> Server | None:
    """By AIRFLOW_CONN_NAME, as JSON or as a URI. It needs no Airflow."""
    if not (given := os.environ.get(variable := f"AIRFLOW_CONN_{name.upper()}", "").strip()):
        return None
    try:
        return server_of(name, json.loads(given) if given.startswith("{") else _of_uri(given))
    except InputError:
        raise
    except ValueError:
        raise InputError(
            f"{variable} is neither a connection's JSON nor its URI. Fix it."
        ) from None


def _of_uri(uri: str) -> dict[str, Any]:
    kind, _, rest = uri.partition("://")
    scheme, separator, place = rest.rpartition("://")
    parts = urlsplit(f"//{place}")
    query = dict(parse_qsl(parts.query))
    texts = (parts.hostname, parts.path[1:], parts.username, parts.password)
    host, schema, login, password = (unquote(text or "") for text in texts)
    values = (kind, scheme + separator + host, parts.port, schema, login, password)
    return dict(zip(FIELDS, (*values, query.get("__extra__", query)), strict=True))
