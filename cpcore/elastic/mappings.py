"""What the indices behind a name hold."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from cpcore.elastic.client import MISSING, Json, Server
from cpcore.spec.errors import InputError, ServerError


def mappings_of(server: Server, name: str) -> dict[str, Json]:
    """Each index's mapping, for an index, an alias, a data stream or a pattern."""
    if not name:
        raise InputError(f"No index is named on {server}. Add /INDEX to the address.")
    _ = server.version  # Every use of an index starts here.
    try:
        found = server.call("indices.get_mapping", index=name)
    except ServerError as error:
        if error.status != MISSING:
            raise
        found = {}
    return {index: each["mappings"] for index, each in found.items()}


def field_types(mapping: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each mapped field's dotted path and type, objects included."""
    for name, field in mapping.get("properties", {}).items():
        yield prefix + name, field.get("type", "object")
        yield from field_types(field, f"{prefix}{name}.")


def is_kept_in_source(mapping: Json, path: str) -> bool:
    """By the `_source` filters. A pattern that matches an object takes in all its fields."""
    source, steps = mapping.get("_source", {}), path.split(".")
    prefixes = [".".join(steps[:end]) for end in range(1, len(steps) + 1)]

    def matches(patterns: list[str]) -> bool:
        return any(fnmatchcase(prefix, pattern) for prefix in prefixes for pattern in patterns)

    included = matches(source.get("includes") or ["*"])
    return source.get("enabled", True) and included and not matches(source.get("excludes", []))


def copy_targets(mapping: Json) -> Iterator[str]:
    for field in mapping.get("properties", {}).values():
        targets = field.get("copy_to", [])
        yield from [targets] if isinstance(targets, str) else targets
        yield from copy_targets(field)


def values_at(source: Any, path: str) -> list[Any]:
    """A field's values in a `_source`, where objects may be nested, listed or spelled with dots."""
    if isinstance(source, list):
        return [value for item in source for value in values_at(item, path)]
    if not path:
        return [] if source is None else [source]
    if not isinstance(source, dict):
        return []
    return [
        value
        for key, inner in source.items()
        if path == key or path.startswith(f"{key}.")
        for value in values_at(inner, path[len(key) + 1 :])
    ]


def create_index(server: Server, name: str, body: Json) -> None:
    """Another worker may have just made it."""
    try:
        server.call("indices.create", index=name, body=body)
    except ServerError as error:
        if "resource_already_exists_exception" not in str(error):
            raise
