"""Short labels for clusters: the words and multiword units that most mark each one out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import regex

from cpcore.generality.reading import CHARACTERS, Reading
from cpcore.text.arrays import Flags, Integers, count_pairs, members_of, ranks_within
from cpcore.text.languages import Stems
from cpcore.text.senta import find_units
from cpcore.text.tokens import split_words

_MOST_WORDS = 2_000_000  # that are read for labels
_LONGEST = 4  # words
_PHRASE_BONUS = 1.7
_SPELLINGS_SEEN = 30  # texts


def name_clusters(
    reading: Reading, clusters: Sequence[Integers], banned: Iterable[str], count: int
) -> list[list[str]]:
    """A few phrases for each cluster's rows, the best first. No two clusters share their first."""
    owners = np.full(len(reading.texts), len(clusters))
    for number, members in enumerate(clusters):
        owners[members] = number
    phrases, rows, columns = _candidates(reading.only(_sample(reading, owners)), banned)
    held = (count_pairs(rows, columns, (len(reading.texts), len(phrases))) > 0).astype(np.float32)
    inside, totals = members_of(owners, len(clusters) + 1) @ held, held.sum(axis=0)
    bonus = np.array([_PHRASE_BONUS if len(phrase) > 1 else 1 for phrase in phrases])
    taken: set[frozenset[int]] = set()
    names = []
    for number, members in enumerate(clusters):
        cells = slice(*inside.indptr[number : number + 2])
        found, counts = inside.indices[cells], inside.data[cells]
        scores = (counts - 0.5) * counts / totals[found] * bonus[found]
        ranked = (phrases[at] for at in found[np.lexsort((found, -scores))])
        chosen = list(islice(_unlike(ranked, reading, taken), count))
        taken.update(_stems(phrase, reading) for phrase in chosen[:1])
        names.append([_as_written(phrase, reading, members) for phrase in chosen])
    return names


def _sample(reading: Reading, owners: Integers) -> Flags:
    """As many texts as SENTA should take: one share of each cluster, and at least its first."""
    shares = ranks_within(owners, np.arange(len(owners))) / np.bincount(owners)[owners]
    order = np.argsort(shares, kind="stable")
    kept = np.empty(len(order), bool)
    kept[order] = np.cumsum(np.diff(reading.tokens.offsets)[order]) <= _MOST_WORDS
    return kept


def _candidates(
    reading: Reading, banned: Iterable[str]
) -> tuple[list[tuple[int, ...]], Integers, Integers]:
    """Each phrase as its forms, and the text and the phrase of every use."""
    tokens, stem = reading.tokens, Stems(reading.language)
    barred = {stem(word) for phrase in banned for word in split_words(phrase)}
    allowed = np.array([not barred or stem(form) not in barred for form in tokens.forms], bool)
    wordy = np.array([len(form) > 1 and not form.isdigit() for form in tokens.forms], bool)
    telling = allowed & wordy & (reading.stems >= 0) & ~reading.given
    numbers: dict[tuple[int, ...], int] = {(form,): form for form in range(len(tokens.forms))}
    rows, columns = [reading.owners], [np.where(telling[tokens.words], tokens.words, -1)]
    for units in find_units(tokens):
        if units.shape[-1] >= len(units.shape):
            continue  # A unit with a gap is no readable phrase.
        own = np.full(len(units.words), -1)
        for unit in np.flatnonzero(telling[units.words].any(1) & allowed[units.words].all(1)):
            content = np.flatnonzero(reading.stems[units.words[unit]] >= 0)
            phrase = tuple(units.words[unit, content[0] : content[-1] + 1].tolist())
            if 1 < len(phrase) == len(set(phrase)) <= _LONGEST:
                own[unit] = numbers.setdefault(phrase, len(numbers))
        rows.append(reading.owners[units.starts])
        columns.append(own[units.used])
    return list(numbers), np.concatenate(rows), np.concatenate(columns)


def _unlike(
    phrases: Iterable[tuple[int, ...]], reading: Reading, taken: set[frozenset[int]]
) -> Iterator[tuple[int, ...]]:
    said: set[int] = set()
    for phrase in phrases:
        if (stems := _stems(phrase, reading)) not in taken and said.isdisjoint(stems):
            said |= stems
            yield phrase


def _stems(phrase: tuple[int, ...], reading: Reading) -> frozenset[int]:
    return frozenset(int(reading.stems[form]) for form in phrase if not reading.given[form]) - {-1}


def _as_written(phrase: tuple[int, ...], reading: Reading, members: Integers) -> str:
    """In the letter case that the cluster's texts most often give it."""
    words = [reading.tokens.forms[form] for form in phrase]
    pattern = regex.compile(r"(?i)\b" + "[ .-]{1,2}".join(map(regex.escape, words)) + r"\b")
    texts = (reading.texts[row][:CHARACTERS] for row in members[:_SPELLINGS_SEEN])
    spellings = Counter(found for text in texts for found in pattern.findall(text))
    return str(spellings.most_common(1)[0][0]) if spellings else " ".join(words)
