"""`NameClassifier`: the pipeline as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cpcore.corpus.documents import MemorySource, as_text, join_text, text_columns_of
from cpcore.corpus.formats import Columns
from cpcore.corpus.predictions import PREDICTIONS
from cpcore.model.explain import Explanation, explain_text
from cpcore.model.fitted import Model
from cpcore.model.predict import Predictions, predict_batch
from cpcore.model.storage import load_model, save_model
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import run_stages
from cpcore.pipeline.store import Store
from cpcore.spec.categories import CategoryList, load_categories
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Preset, Settings


class NameClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Sorts texts into categories given only the categories' names.

    Texts are a list, a NumPy or Arrow array, a Series, a DataFrame or an Arrow table.

    Parameters
    ----------
    categories
        Names, mappings with a categories file's keys, `Category` objects, or such a file's path.
    preset
        "default", "lexical" or "paper".
    text_column
        A table's column of text, or several to join. A table of one column needs none.
    seed
        Drives all sampling.
    wordnet
        A WordNet dict folder to use in place of 3.0.
    work_dir
        A folder or fsspec URL in which to keep stage artifacts, so a later fit reuses them.

    Attributes
    ----------
    classes_
        The categories' ids, sorted.
    """

    def __init__(
        self,
        categories: CategoryList,
        *,
        preset: str = "default",
        text_column: str | Sequence[str] | None = None,
        seed: int = 0,
        wordnet: str | None = None,
        work_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self.categories = categories
        self.preset = preset
        self.text_column = text_column
        self.seed = seed
        self.wordnet = wordnet
        self.work_dir = work_dir

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from unlabelled texts. `y` is never read."""
        settings = Settings(cast(Preset, self.preset), self.seed, self.wordnet)
        job = Job(MemorySource(self._texts(X)), load_categories(self.categories), settings)
        with TemporaryDirectory(prefix="cpcore-") as scratch:
            model = run_stages(job, Store(os.fspath(self.work_dir or scratch)), "model").model
        for note in model.about.notes:
            warnings.warn(note, stacklevel=2)
        return self._adopt(model)

    def predict(self, X: Any) -> NDArray[np.object_]:
        """Each text's label, or None where it has none."""
        labels = [label for each in self._predict(X) for label in each.table["label"].to_pylist()]
        return np.array(labels, object)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Chances in the order of `classes_`. Rows sum to 1, unless there is only one category."""
        chances = [each.chances for each in self._predict(X)]
        return np.concatenate([np.empty((0, len(self.classes_))), *chances])

    def classify(self, X: Any) -> pd.DataFrame:
        """The predictions table, on the index of a pandas input."""
        table = pa.concat_tables(
            [PREDICTIONS.empty_table(), *(each.table for each in self._predict(X))]
        )
        frame = table.to_pandas()
        for name in ("labels", "evidence"):
            frame[name] = pd.Series(table[name].to_pylist(), dtype=object)
        X = _as_pandas(X)
        if isinstance(X, pd.Series | pd.DataFrame):
            frame.index = X.index
        if isinstance(X, pd.DataFrame) and "id" in (columns := _find(X, Columns({}, ("id",)))):
            frame["id"] = pd.array(_cells(columns["id"]), frame["id"].dtype)
        return frame

    def explain(self, text: str) -> Explanation:
        """One text's prediction, and each rule match with the verdict on its context."""
        check_is_fitted(self)
        return explain_text(self.model_, text)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose label is `y`'s, or is in it where `y` holds lists."""
        hits = [
            label in set(map(as_text, gold if pd.api.types.is_list_like(gold) else [gold]))
            for label, gold in zip(self.predict(X), y, strict=True)
        ]
        return float(np.average(hits, weights=sample_weight))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model folder that the command line also reads."""
        check_is_fitted(self)
        save_model(self.model_, Path(path))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], text_column: str | Sequence[str] | None = None
    ) -> Self:
        model = load_model(Path(path))
        about = model.about
        made = cls(
            list(about.categories),
            preset=about.preset.value,
            text_column=text_column,
            seed=about.seed,
        )
        return made._adopt(model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.target_tags.required = False
        return tags

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.classes_ = np.array(model.category_ids, object)
        return self

    def _predict(self, X: Any) -> Iterator[Predictions]:
        check_is_fitted(self)
        return (
            predict_batch(self.model_, batch) for batch in MemorySource(self._texts(X)).batches()
        )

    def _texts(self, X: Any) -> list[str]:
        if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable | pa.Table):
            raise InputError(
                f"Expected several texts, and got one {type(X).__name__}. Pass a list."
            )
        X = _as_pandas(X)
        if not isinstance(X, pd.DataFrame):
            return _cells(X)
        if self.text_column is None and X.shape[1] == 1:
            return _cells(X.iloc[:, 0])
        names = self.text_column or "text"
        columns = _find(X, Columns(text_columns_of([names] if isinstance(names, str) else names)))
        return list(map(join_text, zip(*map(_cells, columns.values()), strict=True)))


def _as_pandas(X: Any) -> Any:
    if isinstance(X, pa.Table | pa.RecordBatch | pa.Array | pa.ChunkedArray):
        return X.to_pandas()
    return pd.DataFrame(X) if isinstance(X, np.ndarray) and X.ndim == 2 else X


def _find(frame: pd.DataFrame, columns: Columns) -> dict[str, pd.Series]:
    present = list(map(str, frame.columns))
    found = columns.find(present, "The table")
    return {name: frame.iloc[:, present.index(column)] for name, column in found.items()}


def _cells(values: Any) -> list[str]:
    return ["" if value is pd.NA else as_text(value) for value in values]
