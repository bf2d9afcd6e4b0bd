"""The choices in entailment by generality, and in summing texts up."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final, Literal

from cpcore.spec.errors import InputError
from cpcore.spec.settings import Preset, Settings

MAX_GROUP = 200_000
OVERLAP: Final = "overlap"  # of the two texts' words. It is no measure of the paper.


class Measure(StrEnum):
    ADDED_VALUE = "added-value"
    J_MEASURE = "j-measure"
    BRAUN_BLANKET = "braun-blanket"
    LAPLACE = "laplace"
    CERTAINTY_FACTOR = "certainty-factor"
    CONDITIONAL = "conditional"
    GINI = "gini"
    CONVICTION = "conviction"
    REORIENTED_CONVICTION = "reoriented-conviction"  # it prefers the same direction as the others


def measure_named(name: str) -> Measure | Literal["overlap"]:
    if name not in {*Measure, OVERLAP}:
        raise InputError(f"Unknown measure {name!r}. Choose {OVERLAP}, {', '.join(Measure)}.")
    return OVERLAP if name == OVERLAP else Measure(name)


@dataclass(frozen=True)
class SummarySettings:
    preset: Preset = Preset.DEFAULT  # `paper` ranks by AISs alone, on the clusters of `lexical`
    encoder: str | None = None
    language: str | None = None  # None has it recognised
    banned: tuple[str, ...] = ()  # words that no label may have

    def __post_init__(self) -> None:
        object.__setattr__(self, "preset", Settings(self.preset, encoder=self.encoder).preset)
        banned = [self.banned] if isinstance(self.banned, str) else self.banned
        object.__setattr__(self, "banned", tuple(banned))
