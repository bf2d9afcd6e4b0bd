"""Turn pages into the five kinds of rule, and write them as a Parquet rule base."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import mwparserfromhell
import pyarrow as pa
import pyarrow.parquet as pq
from mwparserfromhell.nodes import Tag, Wikilink
from mwparserfromhell.wikicode import Wikicode

from cpcore.io.outputs import check_output, replacing
from cpcore.lexicon.rule_files import MAX_WORDS, RULE_BASE, WIKIPEDIA_KINDS, name_key
from cpcore.lexicon.wikipedia.definitions import Definitions
from cpcore.lexicon.wikipedia.dump import Page, read_pages
from cpcore.spec.errors import InputError
from cpcore.text.terms import FUNCTION_WORDS
from cpcore.text.tokens import split_words
from cpcore.text.wordnet import load_wordnet

_REDIRECT, _BE_COMP, _PARENTHESIS, _LINK, _ALL_N = WIKIPEDIA_KINDS
_ROW_GROUP = 200_000
_QUALIFIED = re.compile(r"(.+?)\s*\(([^()]+)\)")
# Files, categories and other wikis. In an article's title, a space follows a colon.
_ELSEWHERE = re.compile(r"\s*(:|[\w -]*:\S|(file|image|category):)", re.IGNORECASE)
_LISTING = re.compile(r"(lists?|index|outline|timeline) of |.*\(disambiguation\)", re.IGNORECASE)
_NOT_PROSE = {"ref", "table", "gallery", "math", "timeline", "imagemap", "dd", "dt", "li"}


def write_rule_base(
    dump: Path, out: Path, on_page: Callable[[], None] = lambda: None
) -> Counter[str]:
    """How many rules of each kind it wrote. The file appears only once the dump has ended."""
    if out.suffix.lower() != ".parquet" or out.is_dir():
        raise InputError(f"Cannot write a rule base to {out}. Name a .parquet file.")
    check_output(out, dump)
    definitions = Definitions(load_wordnet(None))
    counts: Counter[str] = Counter()
    held: set[tuple[str, str, str, str]] = set()
    with replacing(out) as new, pq.ParquetWriter(new, RULE_BASE, compression="zstd") as writer:

        def flush() -> None:
            counts.update(kind for _, _, kind, _ in held)
            writer.write_table(pa.table(list(zip(*sorted(held), strict=True)), schema=RULE_BASE))
            held.clear()

        for page in read_pages(dump):
            held.update(rules_of(page, definitions))
            on_page()
            if len(held) >= _ROW_GROUP:
                flush()
        if held:
            flush()
        if not counts:
            raise InputError(f"{dump} gives no rule. Name a pages-articles dump of Wikipedia.")
    return counts


def rules_of(page: Page, definitions: Definitions) -> Iterator[tuple[str, str, str, str]]:
    """Rows of `RULE_BASE`."""
    for term, entails, kind in _candidates(page, definitions):
        term, entails = _bare(term), _bare(entails)
        words, key = split_words(term), name_key(entails)
        telling = not FUNCTION_WORDS.issuperset(words) and any(map(str.isalpha, term))
        if telling and key and len(words) <= MAX_WORDS and key != name_key(term):
            yield term, entails, kind, key


def _candidates(page: Page, definitions: Definitions) -> Iterator[tuple[str, str, str]]:
    title = page.title
    if page.redirect:
        # A redirect to a section is about less than the whole of its target.
        if not _ELSEWHERE.match(page.redirect) and not _LISTING.match(page.redirect):
            yield title, page.redirect, _REDIRECT
            if "#" not in page.markup.partition("[[")[2].partition("]]")[0]:
                yield page.redirect, title, _REDIRECT
        return
    code = mwparserfromhell.parse(page.markup, skip_style_tags=True)
    for link in code.ifilter_wikilinks():
        target = str(link.title)
        if link.text and "#" not in target and not _ELSEWHERE.match(target):
            yield _plain(link.text), target, _LINK
    if _LISTING.match(title):
        return
    if qualified := _QUALIFIED.fullmatch(title):
        yield title, qualified[2], _PARENTHESIS
    complements, others = definitions.nouns(definitions.sentence(_lead(code)))
    yield from ((title, noun, _BE_COMP) for noun in complements)
    yield from ((title, noun, _ALL_N) for noun in others)


def _lead(code: Wikicode) -> str:
    """The first paragraph of prose."""
    lead = code.get_sections(include_lead=True, flat=True)[0]
    nodes = [
        node
        for node in lead.nodes
        if not (isinstance(node, Wikilink) and _ELSEWHERE.match(str(node.title)))
        and not (isinstance(node, Tag) and str(node.tag).lower() in _NOT_PROSE)
    ]
    lines = _plain(Wikicode(nodes)).splitlines()
    return next(
        (line for line in lines if len(line.split()) > 3 and "may refer to" not in line), ""
    )


def _plain(code: Wikicode) -> str:
    return re.sub("'{2,}", "", code.strip_code())


def _bare(title: str) -> str:
    spaced = " ".join(title.replace("_", " ").split()).lower()
    return qualified[1] if (qualified := _QUALIFIED.fullmatch(spaced)) else spaced
