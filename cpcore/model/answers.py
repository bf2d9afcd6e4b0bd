"""The labels that a user gave, by each text's digest. The texts themselves are not kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.examples import Example
from cpcore.io.predictions import OUT_OF_FOLD
from cpcore.io.stamps import text_digest
from cpcore.text.arrays import Flags

ANSWERS = pa.schema(
    {
        "digest": pa.string(),
        "topics": pa.list_(pa.int32()),
        "one_of": pa.bool_(),
        "by_person": pa.bool_(),
        "out_of_fold": OUT_OF_FOLD,
    }
)


@dataclass(frozen=True)
class Found:
    """The answers of some texts."""

    known: Flags
    topics: Flags  # texts by topics
    table: pa.Table  # of ANSWERS, with nulls where there is none

    @property
    def one_of(self) -> Flags:
        return np.asarray(self.table["one_of"].fill_null(False).to_numpy())


class Answers:
    def __init__(self, table: pa.Table) -> None:
        self.table = table

    @classmethod
    def of(cls, examples: Sequence[Example], taxonomy: Taxonomy, held_out: pa.Table | None) -> Self:
        """`held_out` has a row for each example, where the fit gives them."""
        numbers = {topic.id: number for number, topic in enumerate(taxonomy.topics)}
        unseen = held_out.to_pylist() if held_out else [{}] * len(examples)
        rows = [
            {
                "digest": _digest(example.text),
                "topics": [numbers[id_] for id_ in example.topics],
                "one_of": example.one_of,
                "by_person": example.by_person,
                "out_of_fold": own | {"audited": example.audited},
            }
            for example, own in zip(examples, unseen, strict=True)
        ]
        return cls(pa.Table.from_pylist(rows, ANSWERS))

    def find(self, texts: pa.Array, topics: int) -> Found:
        rows, given = pa.nulls(len(texts), pa.int32()), np.zeros((len(texts), topics), bool)
        if len(self.table):
            digests = pa.array(map(_digest, texts.to_pylist()), pa.string())
            rows = pc.index_in(digests, self.table["digest"].combine_chunks())
        table = self.table.take(rows)
        lists = table["topics"].combine_chunks()
        given[pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()] = True
        return Found(rows.is_valid().to_numpy(zero_copy_only=False), given, table)


def _digest(text: str) -> str:
    """A spreadsheet may change a text's line ends and spaces."""
    return text_digest(" ".join(text.split()))
