"""`NameClassifier`: the pipeline as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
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

from cpcore.corpus.category_files import read_categories
from cpcore.corpus.documents import MemorySource, as_text
from cpcore.corpus.frames import as_pandas, examples_of, ids_of, labels_of_rows, texts_of
from cpcore.corpus.predictions import PREDICTIONS
from cpcore.lexicon.rule_files import read_rules
from cpcore.model.explain import Explanation, explain_text
from cpcore.model.fitted import Model
from cpcore.model.predict import Predictions, predict_batches
from cpcore.model.storage import load_model, save_model
from cpcore.neural.files import find_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Job
from cpcore.pipeline.runner import run_stages
from cpcore.pipeline.store import Store
from cpcore.pipeline.tuning import tuned
from cpcore.report.html import render
from cpcore.report.rules import rules_in_use
from cpcore.spec.categories import CategoryList
from cpcore.spec.paper import PaperSettings
from cpcore.spec.settings import Preset, Settings
from cpcore.spec.taxonomy import Taxonomy

Location: TypeAlias = str | os.PathLike[str]


class _Shown(Explanation):
    def _repr_html_(self) -> str:
        return render("explanation.html.jinja", explanation=self)


class NameClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Sorts texts into categories given only the categories' names.

    Texts are a list, a NumPy or Arrow array, a Series, a DataFrame or an Arrow table.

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
    estimated_accuracy_
        How often the top category should be right, estimated without labels. None under "paper" and
        "lexical", and for a single category.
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

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[np.object_]:
        """`fit` and then `predict`, but faster, since no text is encoded twice."""
        with self._fitting(X, "predict") as given:
            return self._labels(given["predict"].batches("predictions"))

    def predict(self, X: Any) -> NDArray[np.object_]:
        """Each text's label, or None where it has none. With `multi_label`, a list of them."""
        return self._labels(each.table for each in self._predict(X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Probabilities in the order of `classes_`, given that a text fits one, so rows sum to 1.

        With `multi_label` or a single category, each column is that category's own probability.
        """
        rows = [each.probabilities for each in self._predict(X)]
        return np.concatenate([np.empty((0, len(self.classes_))), *rows])

    def classify(self, X: Any) -> pd.DataFrame:
        """The predictions table, on the index of a pandas input."""
        table = pa.concat_tables(
            [PREDICTIONS.empty_table(), *(each.table for each in self._predict(X))]
        )
        lists = ["labels", "evidence", "path"]  # pandas would make each cell an array
        frame = table.drop_columns(lists).to_pandas()
        for name in lists:
            frame[name] = pd.Series(table[name].to_pylist(), dtype=object)
        X = as_pandas(X)
        frame["id"] = pd.array(ids_of(X, len(frame)), frame["id"].dtype)
        return frame[table.column_names].set_axis(labels_of_rows(X, len(frame)))

    def explain(self, text: str) -> Explanation:
        """One text's prediction, and each rule match with the verdict on its context."""
        return _Shown(**vars(explain_text(self._model(), text)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose label is `y`'s, or is in it where `y` holds lists."""
        hits = [
            label in set(map(as_text, gold if pd.api.types.is_list_like(gold) else [gold]))
            for label, gold in zip(self.classify(X)["label"], y, strict=True)
        ]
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
            list(about.categories),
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
            given = run_stages(tuned(job, store), store, last)
            for note in given.model.about.notes:
                warnings.warn(note, stacklevel=4)
            self._adopt(given.model)
            yield given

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
        categories = read_categories(self.categories)
        taxonomy = Taxonomy(categories)
        examples = examples_of(self.examples, taxonomy, self.text_column)
        files = [self.rules] if isinstance(self.rules, str | os.PathLike) else self.rules or []
        rules = read_rules([os.fspath(file) for file in files], taxonomy)
        return Job(self._source(X), categories, settings, None, examples, rules)

    def _labels(self, tables: Iterable[pa.Table]) -> NDArray[np.object_]:
        column = "labels" if self.model_.about.multi_label else "label"
        return np.fromiter((cell for table in tables for cell in table[column].to_pylist()), object)

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.classes_ = np.array(model.taxonomy.classes, object)
        self.estimated_accuracy_ = model.about.accuracy
        return self

    def _model(self) -> Model:
        """`min_score` needs no new fit."""
        check_is_fitted(self)
        if self.min_score != self.model_.about.min_score:
            self.model_ = self.model_.with_min_score(self.min_score)
        return self.model_

    def _predict(self, X: Any) -> Iterator[Predictions]:
        model = self._model()
        return (found for _, found in predict_batches(model, self._source(X).batches()))

    def _source(self, X: Any) -> MemorySource:
        return MemorySource(texts_of(X, self.text_column))
