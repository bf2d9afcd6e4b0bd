"""Part what a text's writer said from what they quoted, and drop signatures and boilerplate."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from cpcore.text.analyser import Analyser
from cpcore.text.analysis import Analysis
from cpcore.text.arrays import Flags, Integers
from cpcore.text.markup import without_markup

_QUOTED_LINE = (
    r"(?m)^[ \t]*(?:[A-Z]{2,4}|[|:]+ ?)?>.*$"
    r"|^(?:(?:On .*\d|In article ).*\n?|.*@).*(?:wrote|writes):[ \t\r]*$"
)
_MAY_QUOTE_OR_SIGN = r"[\n>]|wrote:|writes:"
_UNQUOTED_LINE = r"(?m)^(?:[^>\n]*|[^>\n]{8}.*)$\n?"
_EARLIER_MESSAGE = r"(?i)\n[ \t]*(?:-+ ?Original Message ?-+|From: .*\n(?:Sent|Date): .*\nTo: .*)"
_SIGN_OFF = r"(?:(?:best|kind|warm) (?:regards|wishes)|regards|(?:yours )?sincerely|cheers|best"
_SIGN_OFF += r"|thanks|thank you)"
_NAME = r"\pL[^\s?!]*(?: \pL[^\s?!]*){0,2}"
# Only a few lines may follow, so a rule in the middle of a text cuts nothing.
_RULED_OFF = r"\n--[ \t\r]*(?:\n.*){1,8}\s*$"
_SIGNATURE = (
    r"\n-- [ \t\r]*(?:\n.*){1,8}\s*$"
    rf"|(?i:\n[ \t]*{_SIGN_OFF},?[ \t\r]*\n\s*{_NAME}[ \t\r]*(?:\n[^\n?]*){{0,5}}$)"
    r"|(?i:\n[ \t]*sent from my [\w ]+\s*$)"
)
_SIGNATURE_CHARACTERS = 400  # Counted outside the pattern, where counts make RE2 very slow.
_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?])\s")
_NOTHING = pa.scalar("", pa.large_string())

_QUOTED_TERMS, _QUOTED_TEXT = 0.8, 0.5  # the most that a quote weighs beside the own text
_BARE = 20  # characters
_TEXTS, _CHARACTERS = 5_000, 20_000
_FEWEST_WORDS, _FOOTER_WORDS = 5, 12
_FEWEST_REPEATS, _LEAST_SHARE = 10, 0.01
_LONGEST_SENTENCE, _MOST_BYTES = 1_000, 50_000  # RE2 refuses a pattern that is much larger


@dataclass(frozen=True)
class Parts:
    """Only `own` can be evidence. `quoted` tells what a short reply is about, and weighs less."""

    own: pa.Array
    quoted: pa.Array

    @classmethod
    def whole(cls, texts: pa.Array | Sequence[str]) -> Self:
        own = without_markup(texts)
        return cls(own, pa.repeat(_NOTHING, len(own)))

    def unquoted(self, rows: Flags) -> Self:
        return replace(self, quoted=pc.if_else(rows, _NOTHING, self.quoted))

    def for_encoder(self, rows: Integers) -> list[str]:
        own, quoted = (part.take(rows).to_pylist() for part in (self.own, self.quoted))
        return list(map(_with_context, own, quoted))

    def counts(self, own: Analysis, analyser: Analyser) -> sparse.csr_array:
        """`own`'s counts and the quoted terms, which are scaled to stay the smaller part."""
        quoted = analyser.analyse(self.quoted, own.vocabulary).counts
        quoted_terms, own_terms = np.diff(quoted.indptr), np.diff(own.counts.indptr)
        shares = np.sqrt(np.minimum(np.maximum(own_terms, 1) / np.maximum(quoted_terms, 1), 1))
        quoted.data = np.repeat(_QUOTED_TERMS * shares, quoted_terms).astype(np.float32)
        return own.counts + quoted

    def to_table(self) -> pa.Table:
        return pa.table({"text": self.own, "quoted": self.quoted})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(table["text"].combine_chunks(), table["quoted"].combine_chunks())


@dataclass(frozen=True)
class Trimmer:
    boilerplate: tuple[str, ...]

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        """Boilerplate is repeated beside words of a text's own: in most texts, or as a long footer.

        Any other repeated sentence may be what tells categories apart, as a form's subject does.
        """
        sample = [text[:_CHARACTERS] for text in cls(()).part(texts[:_TEXTS]).own.to_pylist()]
        split = list(map(_sentences, sample))
        repeats = Counter(sentence for own in split for sentence in set(own))
        enough = max(_FEWEST_REPEATS, _LEAST_SHARE * len(sample))
        beside_own, in_footer = Counter[str](), Counter[str]()
        for sentences in split:
            repeated = {each for each in sentences if repeats[each] >= enough}
            # A form's fixed sentences, with only a number filled in, are all that it says.
            if repeated and _words(set(sentences) - repeated) >= _FEWEST_WORDS:
                beside_own.update(repeated)
                footer = set(takewhile(repeated.__contains__, reversed(sentences)))
                in_footer.update(footer if _words(footer) >= _FOOTER_WORDS else ())
        found = [
            sentence
            for sentence, count in beside_own.items()
            if 2 * in_footer[sentence] > repeats[sentence] or 2 * count > len(sample)
        ]
        found = _worth_removing(set(found), sample)
        found.sort(key=lambda sentence: (-repeats[sentence], sentence))
        kept = np.searchsorted(np.cumsum([len(each.encode()) for each in found]), _MOST_BYTES)
        return cls(tuple(sorted(found[:kept], key=lambda each: (-len(each), each))))

    def part(self, texts: pa.Array | Sequence[str]) -> Parts:
        texts = without_markup(texts)
        if self.boilerplate:
            # First, since a footer hides the signature above it.
            texts = _remove("|".join(map(re.escape, self.boilerplate)), texts)
        # Most short texts are one plain line, and the patterns below are slow.
        is_mail = pc.match_substring_regex(texts, _MAY_QUOTE_OR_SIGN)
        own, quoted = _own_and_quoted(texts.filter(is_mail))
        return Parts(
            pc.utf8_trim_whitespace(pc.replace_with_mask(texts, is_mail, own)),
            pc.replace_with_mask(pa.repeat(_NOTHING, len(texts)), is_mail, quoted),
        )

    def to_table(self) -> pa.Table:
        return pa.table({"sentence": pa.array(self.boilerplate, pa.string())})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(tuple(table["sentence"].to_pylist()))


def _own_and_quoted(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    messages = pc.split_pattern_regex(texts, _EARLIER_MESSAGE, max_splits=1)
    latest, earlier = pc.list_element(messages, 0), pc.list_slice(messages, 1)
    own = _unsigned(_remove(_QUOTED_LINE, latest))
    quoted = _joined(_remove(_UNQUOTED_LINE, latest), pc.binary_join(earlier, _NOTHING))
    # A text that is all quotation is passed on as its writer's own.
    has_own = pc.match_substring_regex(own, r"\pL")
    return pc.if_else(has_own, own, texts), pc.if_else(has_own, quoted, _NOTHING)


def _words(sentences: Iterable[str]) -> int:
    return sum(len(sentence.split()) for sentence in sentences)


def _worth_removing(sentences: set[str], sample: list[str]) -> list[str]:
    """With the repeated lines that are made of them. A short one alone may be a text's own."""
    lines = Counter(line.strip() for text in sample * bool(sentences) for line in text.split("\n"))
    found = sentences | {
        line
        for line, count in lines.items()
        if count >= _FEWEST_REPEATS and sentences.issuperset(_sentences(line))
    }
    return [x for x in found if _words([x]) >= _FEWEST_WORDS and len(x) <= _LONGEST_SENTENCE]


def _sentences(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _SENTENCE_BREAK.split(text))))


def _with_context(own: str, quoted: str) -> str:
    # Under a bare `FYI, see below`, the quote is the message.
    allowed = len(quoted) if len(own) < _BARE else int(_QUOTED_TEXT * len(own))
    return f"{own} {quoted[:allowed]}" if quoted else own


def _unsigned(texts: pa.Array) -> pa.Array:
    """What follows a greeting alone is the message, and so is more than came before a rule."""
    texts = pc.utf8_rtrim_whitespace(texts)
    for pattern, least_share in ((_SIGNATURE, 0), (_RULED_OFF, 0.5)):
        body = pc.utf8_slice_codeunits(texts, 0, -_SIGNATURE_CHARACTERS)
        ending = pc.utf8_slice_codeunits(texts, -_SIGNATURE_CHARACTERS)
        cut = _joined(body, _remove(pattern, ending))
        left, whole = (pc.binary_length(each).to_numpy() for each in (cut, texts))
        texts = pc.if_else(
            left >= np.maximum(least_share * whole, np.minimum(_BARE, whole / 2)), cut, texts
        )
    return texts


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(first, second, _NOTHING)


def _remove(pattern: str, texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, "")
