"""Everything that changes a fit's result, apart from the documents and the categories."""

from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Integral, Real

from cpcore.spec.errors import InputError
from cpcore.spec.paper import PaperSettings

MAX_CHARACTERS = 10_000_000  # of one document
MAX_SHARDS = 1_024  # the most tasks that Airflow maps
# The settings that a job's file and a DAG's parameters choose, by the same names.
CHOICES = ("preset", "seed", "encoder", "language", "multi_label", "min_score")
_MINED_RULES = 30


class Preset(StrEnum):
    DEFAULT = "default"
    LEXICAL = "lexical"
    PAPER = "paper"


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class TableFormat(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"
    JSON_LINES = "jsonl"
    EXCEL = "xlsx"


@dataclass(frozen=True)
class Limits:
    """Caps that bound a fit's time and memory, whatever the size of the corpus."""

    documents: int = 40_000
    characters: int = 60_000_000
    terms: int = 80_000
    teacher_documents: int = 20_000
    teacher_characters: int = 3_000_000  # counted as far as the encoder reads


def fewest_texts(categories: int) -> int:
    """Below this many distinct texts, most rules have too few uses to train a classifier."""
    return 100 + 6 * categories


@dataclass(frozen=True)
class Settings:
    preset: Preset = Preset.DEFAULT
    seed: int = 0
    wordnet: str | None = None
    encoder: str | None = None  # a hub name or a folder
    language: str | None = None  # None has it recognised
    multi_label: bool = False
    min_score: float = 0
    paper: PaperSettings = field(default_factory=PaperSettings)
    limits: Limits = Limits()

    @property
    def trims(self) -> bool:
        """The paper reads quotes and signatures too."""
        return self.preset is not Preset.PAPER

    @property
    def supervises(self) -> bool:
        """Under `paper` there is no teacher, so examples go to the context classifiers."""
        return self.paper.supervised or (self.preset is Preset.PAPER and not self.paper.tune)

    @property
    def mined_rules(self) -> int:
        """For each category. A student learns such terms itself."""
        if self.paper.mined_rules is None:
            return _MINED_RULES * (self.preset is Preset.PAPER)
        return self.paper.mined_rules

    @property
    def assumes_english(self) -> bool:
        return not (self.language or self.encoder)

    def __post_init__(self) -> None:
        if self.preset not in list(Preset):
            raise InputError(f"Unknown preset {self.preset!r}. Choose {', '.join(Preset)}.")
        object.__setattr__(self, "preset", Preset(self.preset))
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise InputError(
                f"The seed is {self.seed!r}. Give a whole number from 0 to {2**32 - 1}."
            )
        object.__setattr__(self, "seed", int(self.seed))
        object.__setattr__(self, "min_score", checked_min_score(self.min_score))
        object.__setattr__(self, "multi_label", bool(self.multi_label))
        if not isinstance(self.paper, PaperSettings):
            raise InputError(f"`paper` is {self.paper!r}. Give a cpcore.PaperSettings.")
        if self.encoder and self.preset is not Preset.DEFAULT:
            raise InputError(f"The {self.preset} preset uses no encoder. Leave one of them out.")


def checked_min_score(value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"The minimum score is {value!r}. Give a number from 0 to 1.")
    return float(value)
