"""Where a job or a run reads its documents and writes its labels."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from cpcore.spec.locations import locate
from cpcore.spec.yaml_files import lower_keys


def beside_the_file(location: str, info: ValidationInfo) -> str:
    return locate(location, info.context["folder"] if info.context else Path())


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Location = Annotated[str, Field(min_length=1), AfterValidator(beside_the_file)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, given: Any) -> Any:
        return lower_keys(given) if isinstance(given, dict) else given


class SourceSpec(Section):
    path: Location | None = None
    connection: str | None = None
    index: str | None = None
    query: str | dict[str, Any] | None = None
    text: Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1)] = ("text",)
    id: str | None = None
    time_format: str | None = None
    encoding: str | None = None
    separator: str | None = None

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if bool(self.path) == bool(self.index) or bool(self.index) != bool(self.connection):
            raise ValueError("give either `path`, or `connection` and `index`")
        if self.path and self.query:
            raise ValueError("`query` needs an index")
        if self.index and (self.time_format or self.encoding or self.separator):
            raise ValueError("`time_format`, `encoding` and `separator` are for files")
        return self


class SinkSpec(Section):
    field: str = "cpcore"
    index: str | None = None
    connection: str | None = None
