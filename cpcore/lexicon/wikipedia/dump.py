"""Stream the articles and redirects of a MediaWiki XML dump, or of a table of articles' leads."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree

import fsspec

from cpcore.io.columns import Columns
from cpcore.io.documents import as_text
from cpcore.io.formats import is_table, read_rows
from cpcore.spec.errors import InputError

MAX_PAGE_BYTES = 1 << 28  # MediaWiki allows 2 MB a revision
_BLOCK = 1 << 16


class Page(NamedTuple):
    title: str
    markup: str
    redirect: str = ""


def read_pages(path: Path) -> Iterator[Page]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Name a pages-articles dump.")
    if is_table(path):
        fix = "A table of articles has the columns `title` and `text`."
        rows = read_rows(path, Columns(dict.fromkeys(("title", "text"), fix)))
        yield from (Page(as_text(row["title"]).strip(), as_text(row["text"])) for row in rows)
        return
    place = "before its first page"
    try:
        with fsspec.open(f"file://{path.absolute()}", compression="infer", expand=False) as file:
            for element in _page_elements(file):
                place = f"after the page {(title := element.findtext('{*}title', ''))!r}"
                if element.findtext("{*}ns", "0") == "0":
                    redirect, revisions = (
                        element.find("{*}redirect"),
                        element.findall("{*}revision"),
                    )
                    markup = revisions[-1].findtext("{*}text", "") if revisions else ""
                    yield Page(title, markup, "" if redirect is None else redirect.get("title", ""))
    except (ElementTree.ParseError, EOFError, OSError) as error:
        raise InputError(
            f"{path} is cut short or damaged {place} ({error}). Download the dump again."
        ) from error


def _page_elements(file: IO[bytes]) -> Iterator[ElementTree.Element]:
    parser: ElementTree.XMLPullParser[ElementTree.Element]
    parser, root, pending = ElementTree.XMLPullParser(["start", "end"]), None, 0
    while block := file.read(_BLOCK):
        if (pending := pending + len(block)) > MAX_PAGE_BYTES:
            raise InputError(
                "One page is over 256 MB. Give a pages-articles dump, with no history."
            )
        parser.feed(block)
        for event, element in parser.read_events():  # type: ignore[misc]
            assert isinstance(element, ElementTree.Element)
            root = element if root is None else root
            if event == "end" and element.tag.rpartition("}")[2] == "page":
                yield element
                root.clear()  # Otherwise the parser keeps every page in memory.
                pending = 0
    parser.close()
