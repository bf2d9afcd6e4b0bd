"""Open users' files as bytes or as text, compressed or not."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, TextIO
from zipfile import BadZipFile, ZipFile

import chardet
from fsspec.compression import compr
from fsspec.utils import infer_compression

from cpcore.spec.errors import InputError

# Left to choose among all code pages, a detector misreads short Western files.
_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5"),
)
_SAMPLE_BYTES = 1 << 20


def suffix_of(path: Path) -> str:
    """In lower case, and under any compression: `.csv` for `a.CSV.gz`."""
    if _compression(path) == "zip" and path.is_file():
        return PurePath(_only_member(path)).suffix.lower()
    return PurePath(path.stem if _compression(path) else path.name).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    compression = _compression(path)
    member = {"filename": _only_member(path)} if compression == "zip" else {}
    with path.open("rb") as packed, compr[compression](packed, mode="rb", **member) as file:
        yield file


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Open `path` in `encoding`, or in the one detected. Every line end reads as a line feed."""
    if encoding is None:
        with open_bytes(path) as file:
            sample = file.read(_SAMPLE_BYTES)
        detected = chardet.detect(
            sample, max_bytes=_SAMPLE_BYTES, include_encodings=_DETECTED, no_match_encoding="utf-8"
        )
        # What follows a sample of plain ASCII is read as UTF-8, which fails rather than garbles.
        encoding = None if detected["encoding"] == "ascii" else detected["encoding"]
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding or "utf-8") as text:
        yield text


def read_at_most(file: TextIO, characters: int, path: Path, mend: str) -> str:
    """A compressed file may be far larger than it looks."""
    if len(content := file.read(characters + 1)) > characters:
        raise InputError(f"{path} has more than the limit of {characters:,} characters. {mend}")
    return content


def _compression(path: Path) -> str | None:
    compression: str | None = infer_compression(path.name.lower())
    return compression


def _only_member(path: Path) -> str:
    try:
        with ZipFile(path) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
    except BadZipFile as error:
        raise InputError(f"{path} is cut short, or is no zip file. Export it again.") from error
    files = [each for each in members if not PurePath(each.filename).name.startswith(".")]
    if len(files) != 1 or files[0].flag_bits & 1:
        raise InputError(f"{path} has a password, or not exactly one file. Unpack it first.")
    return files[0].filename
