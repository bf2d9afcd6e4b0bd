"""Files that are one document, or a mailbox of them: text, e-mail, PDF and Word."""

import mailbox
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from email import message_from_bytes
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from cpcore.io.columns import Row
from cpcore.io.workbooks import MAX_UNPACKED_BYTES, refuse_huge
from cpcore.spec.decoding import Dialect, open_bytes, open_text, read_at_most, reading, suffix_of
from cpcore.spec.errors import InputError
from cpcore.spec.settings import MAX_CHARACTERS
from cpcore.text.markup import words_of_message

_MAILBOX = re.compile(rb"From \S* .*\d\d:\d\d.*\r?\n[\w-]+:")


def holds_documents(path: Path) -> bool:
    """Whether a file that is named alone is one of these, and not a table."""
    return suffix_of(path) in {*_EXTRACTORS, ".eml", ".html", ".htm"} or _is_mailbox(path)


def read_documents(path: Path, id_: str, dialect: Dialect) -> Iterator[Row]:
    with reading(path):
        if _is_mailbox(path):
            yield from ({"id": f"{id_}:{at}", "text": x} for at, x in enumerate(_messages(path)))
        elif extract := _EXTRACTORS.get(suffix_of(path)):
            with open_bytes(path) as file:
                yield {"id": id_, "text": _extracted(extract, file, path)}
        else:
            yield {"id": id_, "text": _plain_text(path, dialect)}


def _plain_text(path: Path, dialect: Dialect) -> str:
    with open_text(path, dialect) as file:
        text = read_at_most(file, MAX_CHARACTERS, path, "Split it.")
    if "\0" in text:
        raise InputError(f"{path} is no text, PDF or Word file. Convert it, or move it away.")
    return text


def _is_mailbox(path: Path) -> bool:
    with reading(path), open_bytes(path) as file:
        return suffix_of(path) == ".mbox" or bool(_MAILBOX.match(file.read(400)))


def _messages(path: Path) -> Iterator[str]:
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        if suffix_of(path) != path.suffix.lower():  # mailbox takes only a plain file.
            with open_bytes(path) as packed, (path := Path(scratch, "box")).open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        with closing(mailbox.mbox(path, create=False)) as box:
            for key in box.iterkeys():
                yield words_of_message(message_from_bytes(box.get_bytes(key)), is_decoded=False)


def _extracted(extract: Callable[[IO[bytes]], Iterator[str]], file: IO[bytes], path: Path) -> str:
    refuse_huge(file, path)
    pieces, size = [], 0
    try:
        for piece in extract(file) if file.read(1) and not file.seek(0) else ():
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_CHARACTERS:
                break  # The document is refused with the others that are too long.
    except InputError:
        raise
    except Exception as error:  # Each library has errors of its own.
        raise InputError(
            f"Cannot read {path}: {error}. Save it again with no password, or move it away."
        ) from error
    return "\n".join(pieces).strip()


def _pdf(file: IO[bytes]) -> Iterator[str]:
    with closing(_library("pypdfium2").PdfDocument(file.read(MAX_UNPACKED_BYTES))) as pages:
        yield from (page.get_textpage().get_text_bounded() for page in pages)


def _word(file: IO[bytes]) -> Iterator[str]:
    """Every paragraph, with those in tables and with tracked insertions."""
    for paragraph in _library("docx").Document(file).element.body.xpath(".//w:p"):
        yield "".join(run.text for run in paragraph.xpath("./w:r | ./*/w:r"))


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            "Reading PDF and Word files needs an extra. Run: pip install 'cpcore[documents]'"
        ) from None


_EXTRACTORS: dict[str, Callable[[IO[bytes]], Iterator[str]]] = {".pdf": _pdf, ".docx": _word}
