"""Open users' files as bytes or as text, compressed or not."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, TextIO
from zipfile import BadZipFile, ZipFile

from fsspec.compression import compr
from fsspec.utils import infer_compression
from zstandard import ZstdError

from cpcore.spec.errors import InputError

# Left to choose among all code pages, a detector misreads short Western files.
_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5"),
)
_SAMPLE_BYTES = 1 << 20
_DAMAGED = (OSError, EOFError, BadZipFile, lzma.LZMAError, zlib.error, ZstdError)


@dataclass(frozen=True)
class Dialect:
    """What the user says of a text file. None has it detected."""

    encoding: str | None = None
    separator: str | None = None
    is_binding: bool = True

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"Unknown encoding {self.encoding!r}. Try utf-8 or cp1252.") from error
        if self.separator and self.separator.lower() in {"tab", r"\t"}:
            object.__setattr__(self, "separator", "\t")
        if self.separator and (len(self.separator) > 1 or self.separator in '"\r\n'):
            raise InputError(f"The separator is {self.separator!r}. Give one character, or `tab`.")

    @property
    def of_other_tables(self) -> "Dialect":
        """It yields to a file that is plainly otherwise, as a sheet that cpcore wrote may be."""
        return replace(self, is_binding=False)


DETECT = Dialect()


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
def open_text(path: Path, dialect: Dialect = DETECT) -> Iterator[TextIO]:
    """Every line end reads as a line feed."""
    encoding = dialect.encoding if dialect.is_binding else None
    encoding = encoding or _detect(path, dialect.encoding)
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding) as text:
            yield text
    except UnicodeError as error:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding, "replace") as text:
            lines = enumerate(iter(lambda: text.readline(1 << 26), ""), start=1)
            number = next((number for number, line in lines if "\ufffd" in line), 1)
        raise InputError(
            f"Line {number} of {path} is not {encoding} text. Fix that line, save the file as "
            "UTF-8, or name its --encoding."
        ) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in any fault of reading it."""
    try:
        yield
    except _DAMAGED as error:
        raise InputError(f"Cannot read {path}: {error}. Check it, or export it again.") from error


def _detect(path: Path, likely: str | None) -> str:
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
    # A detector takes UTF-8 with one stray byte for a code page, and garbles all its accents.
    as_utf8 = sample.decode(errors="replace")
    strays, plain = as_utf8.count("\ufffd"), len(as_utf8.encode("ascii", "ignore"))
    if b"\0" not in sample and len(as_utf8) - plain >= 2 * strays:
        return "utf-8-sig" if plain < len(as_utf8) or not likely else likely
    import chardet  # It is slow to import, and most files are UTF-8.

    found = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=_DETECTED, no_match_encoding="utf-8"
    )["encoding"]
    return found if found and (found.startswith("utf-16") or not likely) else likely or "utf-8"


def read_at_most(file: TextIO, characters: int, path: Path, fix: str) -> str:
    """A compressed file may be far larger than it looks."""
    if len(content := file.read(characters + 1)) > characters:
        raise InputError(f"{path} has more than the limit of {characters:,} characters. {fix}")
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
