"""Cut texts into sentences and words. Each distinct chunk between spaces is split once."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from cpcore.text.arrays import Integers, offsets_of, spans

# These scripts put no spaces between words, so each pair of neighbouring characters is a word.
_UNSPACED = regex.compile(
    r"([\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)"
)
_WORD = regex.compile(
    r"""
      \p{L}(?:\.\p{L})+(?!\p{L})                  # u.s
    | \p{L}(?:\+\+|\#)(?![\p{L}\p{N}])            # c++
    | \p{L}{1,2}&\p{L}(?!\p{L})                   # r&d
    | \p{L}+'(?:t|d|m|ll|re|ve)(?!\p{L})          # don't
    | (?!(?<=\p{L}')s\b)[\p{L}\p{N}][\p{L}\p{M}\p{N}]*  # any other word, but no possessive s
    """,
    regex.VERBOSE,
)
# Chunks in which `_WORD` may find something other than the runs of letters and digits.
_NOT_PLAIN = r"[^\x00-\x7f]|[a-zA-Z]['&#+]|(?:^|[^a-zA-Z0-9])[a-zA-Z]\.[a-zA-Z](?:[^a-zA-Z]|$)"
_PARAGRAPH = "¶"
_SENTENCE_END = rf"""[.!?…。{_PARAGRAPH}]["'”’)\]]*$"""  # noqa: RUF001
_ABBREVIATION = r"(?i)^\W*((\pL\.)+|(mr|mrs|ms|dr|prof|st|jr|vs|inc|corp|co|ltd|fig|approx)\.)$"


@dataclass(frozen=True)
class Tokens:
    """The words of several texts, end to end."""

    forms: list[str]
    words: Integers  # indices into `forms`
    sentences: Integers  # each word's sentence, numbered through the whole batch
    offsets: Integers  # where each text's words start, then the end


def split_words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")  # noqa: RUF001
    if folded.isascii():
        return [folded] if folded.isalnum() else _WORD.findall(folded)
    words: list[str] = []
    for number, run in enumerate(_UNSPACED.split(folded)):
        pairs = (run[at : at + 2] for at in range(max(len(run) - 1, 1)))
        words.extend(pairs if number % 2 else _WORD.findall(run))
    return words


def tokenise(texts: pa.Array) -> Tokens:
    distinct, chunks, chunk_sentences, chunk_offsets = _chunk(texts)
    pieces = _split_each(distinct)
    forms = pieces.flatten().dictionary_encode()
    piece_offsets = offsets_of(pieces.value_lengths().to_numpy())
    lengths = np.diff(piece_offsets)[chunks]
    return Tokens(
        forms=forms.dictionary.to_pylist(),
        words=forms.indices.to_numpy()[spans(piece_offsets[chunks], lengths)],
        sentences=np.repeat(chunk_sentences, lengths),
        offsets=offsets_of(lengths)[chunk_offsets],
    )


def split_sentences(text: str) -> list[str]:
    """One text's sentences, in the numbering that `tokenise` gives them."""
    distinct, chunks, sentences, _ = _chunk(pa.array([text]))
    groups = np.split(
        np.array(distinct.to_pylist())[chunks], np.flatnonzero(np.diff(sentences)) + 1
    )
    return [" ".join(group).replace(_PARAGRAPH, "").strip() for group in groups]


def snippets_at(texts: pa.Array, words: Integers, reach: int = 12) -> list[str]:
    """Of each text, its word with that number and up to `reach` on each side, as written."""
    distinct, chunks, sentences, offsets = _chunk(texts)
    written = np.array(distinct.to_pylist(), object)
    ends = np.cumsum(_split_each(distinct).value_lengths().to_numpy()[chunks])
    snippets = []
    for at in np.searchsorted(ends, np.append(0, ends)[offsets[:-1]] + words, side="right"):
        near = slice(max(at - reach, 0), at + reach + 1)
        own = chunks[near][sentences[near] == sentences[at]]
        snippets.append(" ".join(written[own]).replace(_PARAGRAPH, "").strip())
    return snippets


def _split_each(chunks: pa.Array) -> pa.ListArray:
    """`split_words` of each. Most are plain runs of ASCII, which Arrow splits many times faster."""
    chunks = chunks.cast(pa.string())
    special = pc.match_substring_regex(chunks, _NOT_PLAIN)
    spaced = pc.replace_substring_regex(pc.ascii_lower(chunks), "[^a-z0-9]+", " ")
    words = (" ".join(split_words(chunk)) for chunk in chunks.filter(special).to_pylist())
    spaced = pc.ascii_trim(pc.replace_with_mask(spaced, special, pa.array(words, pa.string())), " ")
    lists = pc.split_pattern(pc.if_else(pc.equal(spaced, ""), None, spaced), " ")
    return lists.fill_null([])


def _chunk(texts: pa.Array) -> tuple[pa.Array, Integers, Integers, Integers]:
    """Split on white space: distinct chunks, each one's index and sentence, texts' offsets."""
    marked = pc.replace_substring_regex(texts, r"\n[ \t\r]*\n", f" {_PARAGRAPH} ")
    lists = pc.utf8_split_whitespace(marked)
    encoded = lists.flatten().dictionary_encode()
    distinct, chunks = encoded.dictionary, encoded.indices.to_numpy()
    ends_sentence = pc.and_not(
        pc.match_substring_regex(distinct, _SENTENCE_END),
        pc.match_substring_regex(distinct, _ABBREVIATION),
    ).to_numpy(zero_copy_only=False)[chunks]
    offsets = lists.offsets.to_numpy()
    ends_sentence[offsets[offsets > 0] - 1] = True
    return distinct, chunks, np.cumsum(ends_sentence, dtype=np.int32) - ends_sentence, offsets
