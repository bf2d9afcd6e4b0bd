"""Paths and URLs, as users give them."""

from pathlib import Path
from urllib.parse import urlsplit

from cpcore.spec.errors import InputError


def is_url(location: str) -> bool:
    return "://" in location


def locate(location: str, base: Path) -> str:
    """A URL as it is, or an absolute path. Locations are logged, so none may hold a password."""
    if not is_url(location):
        return str((base / Path(location).expanduser()).resolve())
    if urlsplit(location).password:
        raise InputError("A URL holds a password. Give it to the storage library's environment.")
    return location
