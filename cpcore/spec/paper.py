"""The choices in Contextual Preferences. docs/contextual-preferences.md measures each variant."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Literal, get_args, get_origin

from cpcore.spec.errors import InputError

_POSITIVE = {"max_positives", "min_positives", "negatives_per_positive", "prior_sample", "svm_cost"}


@dataclass(frozen=True)
class PaperSettings:
    hyponym_depth: int = 3
    cohyponym_depth: int = 1
    max_positives: int = 150
    min_positives: int = 5
    negatives_per_positive: int = 3
    cohyponyms_per_positive: int = 1
    # The classifiers whose negatives include cohyponyms. The rest are drawn at random.
    cohyponyms_for: Literal["both", "categories", "rules", "none"] = "none"
    context: Literal["document", "sentence"] = "document"  # where global features come from
    window: int = 3  # 0 leaves out the neighbours of a match, and its nearest words
    svm_cost: float = 0.0005
    prior_sample: int = 20
    smooth_priors: bool = True  # so that a few samples give neither 0 nor 1
    combine: Literal["mean", "filter"] = "mean"  # `filter` needs all three scores to accept
    similarity: Literal["dot", "cosine"] = "dot"
    split_names: bool = False  # one C_h for each word of a longer name
    supervised: bool = False  # the context classifiers learn from the user's examples too
    tune: bool = False  # the user's examples choose the settings that the paper tunes
    mined_rules: int | None = None  # for each category; None leaves it to the preset

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if get_origin(field.type) is Literal:
                if value not in (choices := get_args(field.type)):
                    raise InputError(f"{name} is {value!r}. Choose {', '.join(choices)}.")
            elif field.type is bool:
                object.__setattr__(self, name, bool(value))
            elif value is not None or field.default is not None:
                object.__setattr__(self, name, _number(name, value, whole=field.type is not float))


def _number(name: str, value: object, whole: bool) -> float:
    if isinstance(value, Real) and (isinstance(value, Integral) or not whole):
        number = float(value)
        if number > 0 or (number == 0 and name not in _POSITIVE):
            return int(number) if whole else number
    least = "above 0" if name in _POSITIVE else "of 0 or more"
    raise InputError(f"{name} is {value!r}. Give a {'whole ' * whole}number {least}.")
