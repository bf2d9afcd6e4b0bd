"""Each language's analyser."""

from functools import cache

import pyarrow as pa

from cpcore.cache import cached
from cpcore.spec.wordnet_folder import wordnet_digest
from cpcore.text.analyser import Analyser
from cpcore.text.languages import ENGLISH, language_code, word_tables


def analyser_for(language: str | None, wordnet: str | None = None) -> Analyser:
    if (code := language_code(language)) != ENGLISH:
        return Analyser(*word_tables(code), code)
    return _english(wordnet)


@cache
def _english(wordnet: str | None) -> Analyser:
    def build() -> bytes:
        from cpcore.text.english import english_tables  # NLTK takes a second to import.

        sink = pa.BufferOutputStream()
        for table in english_tables(wordnet):
            with pa.ipc.new_stream(sink, table.schema) as writer:
                writer.write_table(table)
        return bytes(sink.getvalue())

    streams = pa.BufferReader(cached("english.arrows", wordnet_digest(wordnet), build))
    forms, phrases = (pa.ipc.open_stream(streams).read_all() for _ in range(2))
    return Analyser(forms, phrases)
