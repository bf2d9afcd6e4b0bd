"""The documents that a report looks into, gathered in one pass and in bounded memory."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cpcore.spec.hashing import stable_hash

SAMPLE = 4_000
_OF_EACH = 12  # so that a rare category has something to show


class Pool:
    """Distinct texts in the order of their digests, as a fit's are, so its vectors serve again."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.rows = pd.DataFrame()

    def add(self, documents: pa.Table, predictions: pa.Table) -> None:
        batch = predictions.select(["id", "best", "label", "score"]).to_pandas()
        batch["text"] = pd.Series(texts := documents["text"].to_pylist(), dtype=object)
        batch["digest"] = np.array([stable_hash(self._seed, text) for text in texts], np.uint64)
        written = batch[[bool(text.strip()) for text in texts]]
        rows = pd.concat([self.rows, written]) if len(self.rows) else written
        rows = rows.sort_values(["digest", "id"]).drop_duplicates("digest", ignore_index=True)
        kept = (rows.index < SAMPLE) | (rows.groupby("label", dropna=False).cumcount() < _OF_EACH)
        self.rows = rows[kept].reset_index(drop=True)
