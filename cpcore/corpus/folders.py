"""Read a folder in which each file is one document."""

import os
from collections.abc import Iterator
from pathlib import Path

from cpcore.corpus.formats import READERS, Columns, Row, undecodable
from cpcore.corpus.originals import FIELDS, read_original
from cpcore.spec.decoding import open_text
from cpcore.spec.errors import InputError

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


def list_files(folder: Path) -> list[Path]:
    """Every file below the folder, in path order, but for hidden and system files."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = filter(_is_visible, folders)
        files.extend(Path(parent, name) for name in filter(_is_visible, names))
    return sorted(files)


def read_folder(folder: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    files = list_files(folder)
    if original := read_original(folder, files):
        yield from columns.of_rows(original, FIELDS, folder)
    else:
        yield from columns.of_rows(_read_texts(folder, files, encoding), ["text"], folder)


def _read_texts(folder: Path, files: list[Path], encoding: str | None) -> Iterator[Row]:
    for path in files:
        if path.suffix.lower() in READERS:
            raise InputError(
                f"{path} is a table, not one document. Name it, or move it out of {folder}."
            )
        try:
            with open_text(path, encoding) as file:
                text = file.read()
        except UnicodeError as error:
            raise undecodable(path) from error
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Mend or remove it.") from error
        if "\0" in text:
            raise InputError(f"{path} is not a text file. Convert it, or move it out of {folder}.")
        yield {"id": path.relative_to(folder).as_posix(), "text": text}


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES
