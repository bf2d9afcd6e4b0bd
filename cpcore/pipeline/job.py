"""What a stage is given: the job, and its shard of the work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from typing import TypeVar

from cpcore.categories.category import Category
from cpcore.categories.taxonomy import Taxonomy
from cpcore.elastic.client import Server
from cpcore.elastic.source import IndexSource
from cpcore.io.documents import FileSource, Source
from cpcore.io.examples import Example
from cpcore.lexicon.records import ListedRule
from cpcore.neural.files import NetworkSpec, find_encoder
from cpcore.spec.hashing import source_digest, stable_hash
from cpcore.spec.settings import Settings
from cpcore.spec.wordnet_folder import wordnet_digest

T = TypeVar("T")

_RESULT_LIBRARIES = (
    "nltk numpy onnxruntime pycld2 pystemmer scikit-learn scipy stop-words tokenizers"
)


@dataclass(frozen=True)
class Job:
    documents: Source
    categories: tuple[Category, ...]
    settings: Settings
    engine: Server | None = None  # harvests in place of the embedded engine
    examples: tuple[Example, ...] = ()
    rules: tuple[ListedRule, ...] = ()
    columns: tuple[tuple[str, ...], str | None] = ((), None)  # named for the text, and the id

    @property
    def supervision(self) -> tuple[Example, ...]:
        """The examples that the context classifiers learn from."""
        return self.examples if self.settings.supervises else ()

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return Taxonomy(self.categories)

    @cached_property
    def encoder(self) -> NetworkSpec | None:
        """The one that the user named, if any."""
        return find_encoder(self.settings.encoder) if self.settings.encoder else None

    def fingerprint(self, name: str) -> str:
        """The content of one of `Stage.reads`."""
        if name == "documents":
            return self.documents.digest()
        if name in {"categories", "columns", "examples", "encoder", "rules", "supervision"}:
            return repr(getattr(self, name))
        if name == "engine":
            return str(self.engine)
        if name == "wordnet" and self.settings.wordnet:
            return wordnet_digest(self.settings.wordnet)
        return repr(getattr(self.settings, name))


def named_columns(source: FileSource | IndexSource) -> tuple[tuple[str, ...], str | None]:
    return () if source.text_columns == ("text",) else source.text_columns, source.id_column


@dataclass(frozen=True)
class Shard:
    number: int = 0
    count: int = 1
    on_progress: Callable[[float], None] = lambda _fraction: None

    def owns(self, *unit: object) -> bool:
        return stable_hash(*unit) % self.count == self.number

    def span(self, size: int) -> range:
        """Its run of `size` ordered things. The runs, laid end to end, keep that order."""
        return range(size * self.number // self.count, size * (self.number + 1) // self.count)

    def track(self, steps: Sequence[T]) -> Iterator[T]:
        for done, step in enumerate(steps):
            self.on_progress(done / len(steps))
            yield step


@cache
def code_fingerprint() -> str:
    """Changes with cpcore's source and with the libraries that compute its results."""
    return repr((source_digest(), *map(version, _RESULT_LIBRARIES.split())))
