"""Sort documents into categories given only the categories' names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cpcore.categories.category import Category
from cpcore.spec.errors import CpcoreError
from cpcore.spec.paper import PaperSettings

if TYPE_CHECKING:
    from cpcore.api.estimator import NameClassifier
    from cpcore.api.generality import Background, entails, summarize
    from cpcore.api.measuring import discover, evaluate, shares
    from cpcore.api.sense_search import SenseSearch

__all__ = [
    "Background",
    "Category",
    "CpcoreError",
    "NameClassifier",
    "PaperSettings",
    "SenseSearch",
    "discover",
    "entails",
    "evaluate",
    "shares",
    "summarize",
]
__version__ = "0.1.0"

# scikit-learn takes seconds to import, and neither `--help` nor `predict` needs it.
_LAZY = {
    "NameClassifier": "api.estimator",
    "SenseSearch": "api.sense_search",
    **dict.fromkeys(("Background", "entails", "summarize"), "api.generality"),
    **dict.fromkeys(("discover", "evaluate", "shares"), "api.measuring"),
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f"cpcore.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'cpcore' has no attribute {name!r}")
