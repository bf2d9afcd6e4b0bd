"""Reuters-21578 and 20 Newsgroups as they are distributed, with their labels and their splits."""

import re
from collections.abc import Iterator
from email.parser import HeaderParser
from html.parser import HTMLParser
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from cpcore.io.folders import list_files
from cpcore.spec.decoding import Dialect, open_text, read_at_most, suffix_of
from cpcore.spec.errors import InputError

ORIGINAL = pa.schema(
    {"id": pa.string(), "text": pa.string(), "labels": pa.list_(pa.string()), "split": pa.string()}
)
_ENCODING = "latin-1"  # of both collections
_MOST_SGML = 100_000_000  # characters; the whole collection has 28 million
_BYDATE = re.compile(r"20news-bydate-(train|test)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")


def read_original(path: Path) -> Iterator[dict[str, Any]]:
    """Rows of `ORIGINAL`. The notes that come with a collection are passed over."""
    files = list_files(path)
    if stories := [file for file in files if suffix_of(file) == ".sgm"]:
        return chain.from_iterable(map(read_reuters, stories))
    if posts := [file for file in files if _BYDATE.fullmatch(file.absolute().parent.parent.name)]:
        return (_read_post(file, path) for file in posts)
    raise InputError(
        f"{path} has no .sgm file and no 20news-bydate folder. Give a collection's original files, "
        "or a folder with documents.parquet."
    )


def _read_post(path: Path, folder: Path) -> dict[str, Any]:
    """The subject and the body. `Newsgroups`, `Xref` and `Followup-To` would give the label."""
    message = HeaderParser().parsestr(path.read_text(_ENCODING))
    group = path.absolute().parent
    return {
        "id": path.relative_to(folder).as_posix(),
        "text": f"{message['subject'] or ''}\n\n{message.get_payload()}".strip(),
        "labels": [group.name],
        "split": group.parent.name.rpartition("-")[2].lower(),
    }


def read_reuters(path: Path) -> Iterator[dict[str, Any]]:
    parser = _Stories(path)
    with open_text(path, Dialect(_ENCODING)) as file:
        parser.feed(read_at_most(file, _MOST_SGML, path, "Give Reuters-21578's own files."))
    parser.refuse_open_story()
    if parser.rawdata.strip():
        raise InputError(f"{path} is cut short at line {parser.getpos()[0]}. Fetch it again.")
    if not parser.stories:
        raise InputError(f"{path} has no <REUTERS> story. Give Reuters-21578's own files.")
    return iter(parser.stories)


class _Stories(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.stories: list[dict[str, Any]] = []
        self._path = path
        self._open: list[str] = []
        self._attributes: dict[str, str | None] = {}
        self._line = 0
        self._text: list[str] = []
        self._topics: list[str] = []

    def refuse_open_story(self) -> None:
        if self._open:
            raise InputError(
                f"The story at line {self._line} of {self._path} has no </REUTERS>. The file is "
                "cut short or damaged: fetch it again."
            )

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "reuters":
            self.refuse_open_story()
            self._attributes, self._line = dict(attrs), self.getpos()[0]
            self._text, self._topics = [], []
        if self._open or tag == "reuters":
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == "reuters":
            self.stories.append(self._story())
        elif tag == "title":
            self._text.append("\n\n")
        if tag in self._open:
            del self._open[self._open.index(tag) :]

    def handle_data(self, data: str) -> None:
        if self._open[-2:] == ["topics", "d"]:
            self._topics.append(data.strip())
        elif self._open and self._open[-1] in {"text", "title", "body"}:
            self._text.append(data)

    def _story(self) -> dict[str, Any]:
        if not self._open or not self._attributes.get("newid"):
            raise InputError(
                f"The story that ends at line {self.getpos()[0]} of {self._path} has no opening "
                "tag with a NEWID. Fetch the file again."
            )
        # ModApte: Lewis's split, of the stories that had topics when it was made.
        split = str(self._attributes.get("lewissplit")).lower()
        used = str(self._attributes.get("topics")).upper() == "YES" and split in {"train", "test"}
        return {
            "id": self._attributes["newid"],
            "text": _CONTROL.sub("", "".join(self._text)).strip(),
            "labels": list(dict.fromkeys(self._topics)),
            "split": split if used else "unused",
        }
