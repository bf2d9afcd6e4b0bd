"""The files of a folder or of a glob."""

import os
from collections.abc import Iterable
from glob import glob, has_magic
from itertools import takewhile
from pathlib import Path

from cpcore.spec.errors import InputError

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "_success"}


def is_glob(path: Path) -> bool:
    return has_magic(str(path)) and not path.exists()


def root_of(path: Path) -> Path:
    """The folder that ids are relative to."""
    return Path(*before_wildcards(path.parts)) if is_glob(path) else path


def before_wildcards(parts: Iterable[str]) -> list[str]:
    return list(takewhile(lambda part: not has_magic(part), parts))


def list_files(path: Path) -> list[Path]:
    """In path order, without hidden and system files."""
    if is_glob(path):
        matches = map(Path, glob(str(path), recursive=True))  # noqa: PTH207
        return sorted(each for each in matches if each.is_file() and is_visible(each.name))
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    files: list[Path] = []
    for parent, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        folders[:] = filter(is_visible, folders)
        files.extend(Path(parent, name) for name in filter(is_visible, names))
    return sorted(files)


def is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES
