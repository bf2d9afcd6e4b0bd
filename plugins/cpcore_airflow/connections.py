"""From an Airflow connection's name to a search server."""

from collections.abc import Callable
from typing import Any

from airflow.providers.common.compat.sdk import AirflowNotFoundException
from airflow.sdk import Connection

from cpcore.elastic.client import Server
from cpcore.elastic.connections import FIELDS, server_of
from cpcore.spec.errors import InputError


def connect(name: str) -> Server:
    return _connect(Connection.get, name)


def connect_outside_a_task(name: str) -> Server:
    """For `cpcore doctor`. It reads Airflow's secrets backends and its database."""
    from airflow.models import Connection as StoredConnection

    return _connect(StoredConnection.get_connection_from_secrets, name)


def _connect(find: Callable[[str], Any], name: str) -> Server:
    try:
        connection = find(name)
    except AirflowNotFoundException:
        raise InputError(f"Airflow has no connection {name!r}. Add it under Admin.") from None
    return server_of(name, {field: getattr(connection, field) for field in FIELDS})
