"""Groups of options that several commands take. Typer has no such thing of its own."""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any

from cpcore.cli import options
from cpcore.spec.settings import Preset, Settings

if TYPE_CHECKING:
    from cpcore.elastic.source import IndexSource
    from cpcore.io.documents import FileSource
    from cpcore.pipeline.job import Job


@dataclass(frozen=True)
class SourceOptions:
    documents: options.Documents
    text_column: options.TextColumns = None
    id_column: options.IdColumn = None
    encoding: options.Encoding = None
    separator: options.Separator = None
    query: options.Query = None

    def open(self) -> "FileSource | IndexSource":
        from cpcore.cli.inputs import open_source

        return open_source(**vars(self))


@dataclass(frozen=True)
class FitOptions:
    categories: options.Categories
    preset: options.PresetChoice = Preset.DEFAULT
    multi_label: options.MultiLabel = False
    min_score: options.MinScore = None
    examples: options.Examples = None
    rules: options.Rules = None
    encoder: options.Encoder = None
    language: options.Language = None
    seed: options.Seed = 0
    wordnet: options.WordNet = None
    work_dir: options.WorkDir = None
    shards: options.Shards = options.DEFAULT_SHARDS
    engine: options.Engine = None

    @property
    def files(self) -> list[str | None]:
        return [self.categories, self.examples, *(self.rules or [])]

    def job(self, source: "FileSource | IndexSource") -> "Job":
        from cpcore.cli.inputs import open_engine
        from cpcore.pipeline.recipe import Recipe

        chosen = (self.preset, self.seed, self.wordnet, self.encoder, self.language)
        settings = Settings(*chosen, self.multi_label, self.min_score or 0)
        files = (self.examples or None, self.rules or ())
        recipe = Recipe(self.categories, settings, *files, source.text_columns)
        return recipe.job(source, open_engine(self.engine))


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter's fields, and give the command the dataclass."""
    own = signature(command).parameters
    groups = {
        name: signature(each.annotation).parameters
        for name, each in own.items()
        if isinstance(each.annotation, type) and is_dataclass(each.annotation)
    }

    @wraps(command)
    def call(**values: Any) -> None:
        made = {
            name: own[name].annotation(**{field: values.pop(field) for field in fields})
            for name, fields in groups.items()
        }
        command(**made, **values)

    flat = [x for name, each in own.items() for x in groups.get(name, {name: each}).values()]
    flat.sort(key=lambda each: each.default is not Parameter.empty)
    call.__signature__ = signature(command).replace(parameters=flat)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in flat}
    return call
