"""`NameClassifier`: the pipeline as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeAlias, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cpcore.categories.category import CategoryList
from cpcore.io.documents import MemorySource
from cpcore.io.frames import (
    FrameSource,
    as_pandas,
    beside,
    cells_of,
    column_list,
    ids_of,
    labels_of_rows,
    texts_of,
)
from cpcore.io.predictions import PREDICTIONS
from cpcore.model.explain import Explanation, explain_text
from cpcore.model.fitted import Model
from cpcore.model.predict import Predictions, predict_batches
from cpcore.model.storage import load_model, save_model
from cpcore.neural.files import find_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Job
from cpcore.pipeline.recipe import Recipe
from cpcore.pipeline.runner import run_stages
from cpcore.pipeline.store import Store
from cpcore.pipeline.tuning import tuned
from cpcore.report.html import render
from cpcore.report.rules import rules_in_use
from cpcore.review.sheet import review_sheet
from cpcore.spec.errors import Note
from cpcore.spec.paper import PaperSettings
from cpcore.spec.settings import Preset, Settings

Location: TypeAlias = str | os.PathLike[str]


class _Shown(Explanation):
    def _repr_html_(self) -> str:
        return render("explanation.html.jinja", explanation=self)


class NameClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Sorts texts into categories given only the categories' names.

    Texts are a list, a NumPy or Arrow array, a Series, or any library's data frame.

    Parameters
    ----------
    categories
        Names, mappings with a categories file's keys, `Category` objects, or such a file's path.
    preset
        "default", "lexical" or "paper".
    multi_label
        Whether a text may have several labels. `predict` then gives a list for each.
    min_score
        A text with a lower score gets no label.
    examples
        A few labelled texts: a mapping from text to label, (text, label) pairs, or a table or a
        file with the text's column and `label`.
    rules
        A file of your own rules, a Wikipedia rule base, or a list of such files.
    paper
        A `PaperSettings`, for the variants of Contextual Preferences.
    encoder
        A sentence encoder's hub name or folder, in place of the default for the language.
    language
        The texts' language, such as "de". By default it is recognised.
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
        The categories' ids, sorted, without those of the parents of several.
    no_label_
        What `predict` gives a text with no label: "", or -1 where the ids are integers.
    accuracy_
        How often the top category is right: `value`, `low`, `high`, `rows`, and a `basis` of
        "measured" or "estimated". None where there is no basis.
    estimated_accuracy_
        Its `value`, or None.
    """

    def __init__(
        self,
        categories: CategoryList,
        *,
        preset: str = "default",
        multi_label: bool = False,
        min_score: float = 0,
        examples: Any = None,
        rules: Location | Sequence[Location] | None = None,
        paper: PaperSettings | None = None,
        encoder: Location | None = None,
        language: str | None = None,
        text_column: str | Sequence[str] | None = None,
        seed: int = 0,
        wordnet: str | None = None,
        work_dir: Location | None = None,
    ) -> None:
        self.categories = categories
        self.preset = preset
        self.multi_label = multi_label
        self.min_score = min_score
        self.examples = examples
        self.rules = rules
        self.paper = paper
        self.encoder = encoder
        self.language = language
        self.text_column = text_column
        self.seed = seed
        self.wordnet = wordnet
        self.work_dir = work_dir

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from unlabelled texts. `y` is never read."""
        with self._fitting(X, "model"):
            return self

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[Any]:
        """`fit` and then `predict`, but faster, since no text is encoded twice."""
        with self._fitting(X, "predict") as artifacts:
            return self._labels(artifacts["predict"].batches("predictions"))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each text's label, or `no_label_`. With `multi_label`, a list of labels for each."""
        return self._labels(each.table for each in self._predict(X, explained=False))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Probabilities in the order of `classes_`, given that a text fits one, so rows sum to 1.

        With `multi_label` or a single category, each column is that category's own probability.
        """
        rows = [each.probabilities for each in self._predict(X, explained=False)]
        order = np.argsort(list(map(self._id, self.model_.taxonomy.classes)), kind="stable")
        return np.concatenate([np.empty((0, len(order))), *rows], dtype=np.float64)[:, order]

    def classify(self, X: Any, keep_columns: bool = False) -> pd.DataFrame:
        """The predictions table, on the index of a pandas input.

        With `keep_columns`, a table's own columns stand beside the predictions.
        """
        X = as_pandas(X)
        table = pa.concat_tables(
            [PREDICTIONS.empty_table(), *(each.table for each in self._predict(X))]
        )
        lists = ["labels", "evidence", "path", "out_of_fold"]  # pandas would make arrays of them
        frame = table.drop_columns(lists).to_pandas()
        for name in lists:
            frame[name] = pd.Series(table[name].to_pylist(), dtype=object)
        if self.model_.about.integer_ids:
            frame = frame.astype({"best": "Int64", "label": "Int64"})
            frame["labels"] = frame["labels"].map(lambda ids: list(map(int, ids)))
        frame["id"] = pd.array(ids_of(X, len(frame)), frame["id"].dtype)
        frame = frame[table.column_names].set_axis(labels_of_rows(X, len(frame)))
        return beside(X, frame) if keep_columns and isinstance(X, pd.DataFrame) else frame

    def review(self, X: Any, rows: int = 100, random: bool = False, seed: int = 0) -> pd.DataFrame:
        """A sheet of texts to answer. Filled in, it serves as `examples` and as an audit."""
        source = FrameSource(X, self.text_column)
        return review_sheet(self._model(), source, rows, random, seed).to_pandas().astype(object)

    def explain(self, text: str) -> Explanation:
        """One text's prediction, and each rule match with the verdict on its context."""
        return _Shown(**vars(explain_text(self._model(), text)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose label is `y`'s, or is in it where `y` holds lists.

        A text with no label is right where its `y` is missing, empty or `no_label_`.
        """
        labels, hits = self.classify(X)["label"].astype(object), []
        for label, gold in zip(cells_of(labels), y, strict=True):
            listed = set(cells_of(gold if pd.api.types.is_list_like(gold) else [gold])) or {""}
            hits.append((label or str(self.no_label_)) in listed or label in listed)
        return float(np.average(hits, weights=sample_weight))

    def save(self, path: Location) -> None:
        """Write the model folder that the command line also reads."""
        save_model(self._model(), Path(path))

    @classmethod
    def load(cls, path: Location, text_column: str | Sequence[str] | None = None) -> Self:
        model = load_model(Path(path))
        about = model.about
        is_default = about.encoder == find_encoder(None, model.analyser.language)
        made = cls(
            [asdict(x) | {"id": int(x.id)} for x in about.categories]
            if about.integer_ids
            else list(about.categories),
            preset=about.preset.value,
            multi_label=about.multi_label,
            min_score=about.min_score,
            paper=None if about.paper == PaperSettings() else about.paper,
            encoder=about.encoder.repository if about.encoder and not is_default else None,
            language=about.language,
            text_column=text_column,
            seed=about.seed,
        )
        return made._adopt(model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.target_tags.required = False
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        shown: dict[str, str] = super()._repr_mimebundle_(**options)
        if model := getattr(self, "model_", None):
            rules = rules_in_use(model)
            shown["text/html"] = render("model.html.jinja", about=model.about, rules=rules)
        return shown

    @contextmanager
    def _fitting(self, X: Any, last: str) -> Iterator[Artifacts]:
        job = self._job(X)
        with TemporaryDirectory(prefix="cpcore-") as scratch:
            store = Store(os.fspath(self.work_dir or scratch))
            artifacts = run_stages(tuned(job, store), store, last)
            for note in artifacts.model.about.notes:
                warnings.warn(note, Note, stacklevel=4)
            about = replace(artifacts.model.about, integer_ids=_has_integer_ids(self.categories))
            self._adopt(replace(artifacts.model, about=about))
            yield artifacts

    def _job(self, X: Any) -> Job:
        settings = Settings(
            cast(Preset, self.preset),
            self.seed,
            self.wordnet,
            os.fspath(self.encoder) if self.encoder else None,
            self.language,
            self.multi_label,
            self.min_score,
            self.paper or PaperSettings(),
        )
        files = [self.rules] if isinstance(self.rules, str | os.PathLike) else self.rules or []
        rules, columns = [os.fspath(file) for file in files], column_list(self.text_column)
        return Recipe(self.categories, settings, self.examples, rules, columns).job(self._source(X))

    def _labels(self, tables: Iterable[pa.Table]) -> NDArray[Any]:
        if self.model_.about.multi_label:
            lists = (ids for table in tables for ids in table["labels"].to_pylist())
            return np.fromiter((list(map(self._id, ids)) for ids in lists), object)
        none = str(self.no_label_)
        labels = (id_ for table in tables for id_ in table["label"].fill_null(none).to_pylist())
        return np.fromiter(map(self._id, labels), self.classes_.dtype)

    def _id(self, id_: str) -> Any:
        return int(id_) if self.model_.about.integer_ids else id_

    def _adopt(self, model: Model) -> Self:
        self.model_, are_integers = model, model.about.integer_ids
        ids = sorted(map(self._id, model.taxonomy.classes))
        self.classes_ = np.array(ids, np.int64 if are_integers else object)
        self.no_label_ = min(0, *map(int, model.category_ids)) - 1 if are_integers else ""
        self.accuracy_ = model.about.accuracy
        self.estimated_accuracy_ = self.accuracy_.value if self.accuracy_ else None
        return self

    def _model(self) -> Model:
        """`min_score` needs no new fit."""
        check_is_fitted(self)
        if self.min_score != self.model_.about.min_score:
            self.model_ = self.model_.with_min_score(self.min_score)
        return self.model_

    def _predict(self, X: Any, explained: bool = True) -> Iterator[Predictions]:
        model = self._model()
        return (
            found for _, found in predict_batches(model, self._source(X).batches(), None, explained)
        )

    def _source(self, X: Any) -> MemorySource:
        return MemorySource(texts_of(X, self.text_column))


def _has_integer_ids(categories: CategoryList) -> bool:
    if isinstance(categories, str | os.PathLike):
        return False
    entries = (each.get("id") if isinstance(each, Mapping) else each for each in categories)
    ids = list(categories if isinstance(categories, Mapping) else entries)
    return bool(ids) and all(isinstance(id_, Integral) and not isinstance(id_, bool) for id_ in ids)
