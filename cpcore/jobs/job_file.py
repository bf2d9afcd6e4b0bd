"""A scheduled job, as its YAML file describes it. docs/jobs.md explains each key."""

import re
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from cpcore.categories.category import load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.spec.errors import InputError
from cpcore.spec.settings import CHOICES, MAX_SHARDS, Preset, Settings
from cpcore.spec.sources import Location, Section, SinkSpec, SourceSpec, as_list, beside_the_file
from cpcore.spec.yaml_files import TextLoader, lower_keys, read_text

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


def _beside_the_file_if_there(name: str, info: ValidationInfo) -> str:
    """A hub name looks like a relative path."""
    located = beside_the_file(name, info)
    return located if name.startswith(".") or Path(located).is_dir() else name


Share = Annotated[float, Field(ge=0, le=1)]


class TrainingSpec(Section):
    schedule: str = "@weekly"
    documents: Annotated[int, Field(ge=1)] = 200_000
    engine: str | None = None
    approval: bool = False
    min_agreement: Share = 0.7
    max_unlabelled: Share = 0.5
    labelled: Location | None = None
    label_column: str = "labels"
    min_accuracy: Share = 0
    max_accuracy_drop: Share = 0.02


class NotifierSpec(Section):
    use: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class JobSpec(Section):
    name: str
    source: SourceSpec
    time_field: str
    categories: Location | list[Any]
    store: Location
    schedule: str = "@daily"
    time_zone: ZoneInfo = ZoneInfo("UTC")
    look_back_hours: Annotated[int, Field(ge=0, le=24 * 366)] = 24
    sink: SinkSpec | None = None
    preset: Preset = Preset.DEFAULT
    multi_label: bool = False
    min_score: Share = 0
    examples: Location | None = None
    rules: Annotated[tuple[Location, ...], BeforeValidator(as_list)] = ()
    encoder: Annotated[str, AfterValidator(_beside_the_file_if_there)] | None = None
    language: str | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    shards: Annotated[int, Field(ge=1, le=MAX_SHARDS)] = 2
    training: TrainingSpec = TrainingSpec()
    max_drift: Share = 0.2
    audit_rows: Annotated[int, Field(ge=0, le=1_000)] = 10
    # Longer than a model can wait for its approval.
    retention_days: Annotated[int, Field(ge=7)] = 30
    notify: tuple[NotifierSpec, ...] = ()

    @model_validator(mode="after")
    def _has_somewhere_to_write(self) -> Self:
        if self.sink and self.source.path and not (self.sink.connection and self.sink.index):
            raise ValueError("the sink of a file needs `connection` and `index`")
        if self.sink and self.sink.connection and not self.sink.index:
            raise ValueError("a sink with its own `connection` needs `index`")
        return self

    @property
    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in CHOICES})

    @property
    def folder(self) -> str:
        """Jobs may share a store."""
        return f"{self.store.rstrip('/')}/{self.name}"


def check_schedules(job: JobSpec) -> None:
    from croniter import croniter  # It comes with Airflow.

    for schedule in (job.schedule, job.training.schedule):
        if not croniter.is_valid(schedule, strict=True):
            raise InputError(f'{schedule!r} is not a schedule. Write "@daily", or "0 6 * * *".')


def load_job(path: Path) -> JobSpec:
    """The job takes its file's name. Nothing else is opened."""
    if not _NAME.fullmatch(path.stem):
        raise InputError(f"Rename {path.name}: a job's name has letters, digits, _ and - only.")
    content = read_text(path, "job")
    try:
        given = yaml.load(content, Loader=TextLoader)
        if not isinstance(given, dict):
            raise InputError(f"{path.name} holds no job. Write `source:`, `time_field:` and so on.")
        given = lower_keys(given) | {"name": path.stem}
        if given.get("sink", {}) is None:
            raise InputError(f"The sink in {path.name} is blank. Give it a `field`, or remove it.")
        if "notify" in given:
            # A notifier's arguments keep their types. All else is text until pydantic reads it.
            given["notify"] = lower_keys(yaml.safe_load(content))["notify"]
        job = JobSpec.model_validate(given, context={"folder": path.parent})
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not valid YAML (a schedule needs quotes). Fix this: {error}"
        ) from None
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'the job'}: {fault['msg']}"
            for fault in error.errors()
        )
        raise InputError(f"{path.name} is not a valid job. Fix {'; '.join(faults)}.") from None
    if not isinstance(job.categories, str):
        Taxonomy(load_categories(job.categories))  # A file of them is read when a run starts.
    return job
