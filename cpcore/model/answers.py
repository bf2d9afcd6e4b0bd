"""The labels that a user gave, by each text's digest. The texts themselves are not kept."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.corpus.examples import Example
from cpcore.corpus.labels import text_digest
from cpcore.spec.taxonomy import Taxonomy
from cpcore.text.arrays import Flags

_ANSWERS = pa.schema({"digest": pa.string(), "topics": pa.list_(pa.int32())})


class Answers:
    def __init__(self, table: pa.Table) -> None:
        self.table = table

    @classmethod
    def of(cls, examples: Sequence[Example], taxonomy: Taxonomy) -> Self:
        numbers = {topic.id: number for number, topic in enumerate(taxonomy.topics)}
        rows = [
            {"digest": _digest(text), "topics": [numbers[id_] for id_ in topics]}
            for text, topics in examples
        ]
        return cls(pa.Table.from_pylist(rows, _ANSWERS))

    def find(self, texts: pa.Array, topics: int) -> tuple[Flags, Flags]:
        """Which texts have an answer, and texts by topics."""
        given = np.zeros((len(texts), topics), bool)
        if not len(self.table):
            return np.zeros(len(texts), bool), given
        digests = pa.array(map(_digest, texts.to_pylist()), pa.string())
        rows = pc.index_in(digests, self.table["digest"].combine_chunks())
        lists = self.table["topics"].combine_chunks().take(rows)
        given[pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()] = True
        return rows.is_valid().to_numpy(zero_copy_only=False), given


def _digest(text: str) -> str:
    """A spreadsheet may change a text's line ends and spaces."""
    return text_digest(" ".join(text.split()))
