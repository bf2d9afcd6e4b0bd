"""What a label that a person wrote refers to."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from cpcore.categories.taxonomy import Taxonomy, is_catch_all_name
from cpcore.io.predictions import Verdict, predictions_in
from cpcore.model.storage import load_about
from cpcore.spec.errors import InputError


class Naming:
    """By the model's categories where they are at hand, and otherwise by the predictions' own."""

    def __init__(self, taxonomy: Taxonomy | None = None) -> None:
        self._taxonomy = taxonomy
        self.paths: dict[str, tuple[str, ...]] = dict(taxonomy.paths) if taxonomy else {}
        self._folded = {id_.casefold(): id_ for id_ in self.paths}

    @classmethod
    def beside(cls, predictions: Path) -> Self:
        """A run's own predictions lie beside its model."""
        file = predictions_in(predictions)
        is_of_a_run = file.stem == "predictions" and (file.parent / "model/model.json").is_file()
        return cls(Taxonomy(load_about(file.parent / "model").categories) if is_of_a_run else None)

    def learn(self, verdict: Verdict) -> None:
        if verdict.path and self.paths.get(verdict.label) != verdict.path:
            for end, id_ in enumerate(verdict.path, start=1):
                self._add(id_, verdict.path[:end])
        for id_ in (verdict.best, *verdict.labels):
            if id_ and id_ not in self.paths:
                self._add(id_, (id_,))

    def knows(self, label: str) -> bool:
        return label.casefold() in self._folded or bool(self._named(label))

    def ids(self, labels: Iterable[str]) -> frozenset[str]:
        """Letter case does not count. `none` is no label, or the catch-all where there is one."""
        found = frozenset(filter(None, map(self._id, labels)))
        return found or frozenset(filter(None, [self._catch_all]))

    def with_ancestors(self, ids: Iterable[str]) -> frozenset[str]:
        return frozenset(step for id_ in ids for step in self.paths.get(id_, (id_,)))

    def is_right(self, verdict: Verdict, gold: frozenset[str]) -> bool:
        """An answer that names a parent allows any of its children."""
        if not gold:
            return not verdict.label
        return not gold.isdisjoint(self.with_ancestors([verdict.best]))

    def refuse_unknown(self, ids: Iterable[str]) -> None:
        """Without the model, an unused category cannot be told from a typing error."""
        if self._taxonomy and (unknown := sorted(set(ids) - self.paths.keys())):
            listed = json.dumps(self._taxonomy.classes[:12], ensure_ascii=False)
            raise InputError(
                f"The label {unknown[0]!r} is no category. Give `none`, or one of {listed}."
            )

    @property
    def _catch_all(self) -> str | None:
        if self._taxonomy:
            return self._taxonomy.catch_alls.get("")
        return next(filter(is_catch_all_name, self.paths), None)

    def _id(self, label: str) -> str | None:
        if label in self.paths:
            return label
        [*named] = self._named(label) or filter(None, [self._folded.get(label.casefold())])
        return named[0] if named else None if is_catch_all_name(label) else label

    def _named(self, label: str) -> list[str]:
        return self._taxonomy.named(label) if self._taxonomy else []

    def _add(self, id_: str, path: tuple[str, ...]) -> None:
        self.paths[id_], self._folded[id_.casefold()] = path, id_
