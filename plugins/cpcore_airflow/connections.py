"""From an Airflow connection to a search server."""

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

from cpcore.server.address import DEFAULT_PORT, ELASTICSEARCH, PRODUCTS, Address
from cpcore.server.client import Server
from cpcore.spec.errors import InputError


def connect(name: str) -> Server:
    try:
        connection = Connection.get(name)
    except AirflowNotFoundException:
        raise InputError(f"Airflow has no connection {name!r}. Add it under Admin.") from None
    if not connection.host:
        raise InputError(f"The connection {name!r} has no host. Give it one.")
    extra = connection.extra_dejson
    kind = connection.conn_type if connection.conn_type in PRODUCTS else ELASTICSEARCH
    scheme, _, place = connection.host.rpartition("://")
    host, slash, path = place.rstrip("/").partition("/")
    if not host.rpartition(":")[2].isdigit():
        port = connection.port or (443 if scheme == "https" else DEFAULT_PORT)
        host = f"{host}:{port}"
    return Server(
        Address(
            product=str(extra.get("product", kind)).lower(),
            url=f"{(scheme or connection.schema or 'https').lower()}://{host}{slash}{path}",
            user=connection.login,
            password=connection.password,
            api_key=extra.get("api_key"),
            ca_certs=extra.get("ca_certs"),
            verify_certs=str(extra.get("verify_certs")).lower() != "false",
        )
    )
