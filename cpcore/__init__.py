"""Sort documents into categories given only the categories' names."""

from typing import TYPE_CHECKING, Any

from cpcore.spec.categories import Category
from cpcore.spec.errors import CpcoreError

if TYPE_CHECKING:
    from cpcore.estimator import NameClassifier

__all__ = ["Category", "CpcoreError", "NameClassifier"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # scikit-learn takes seconds to import, and neither `--help` nor `predict` needs it.
    if name == "NameClassifier":
        from cpcore.estimator import NameClassifier

        return NameClassifier
    raise AttributeError(f"module 'cpcore' has no attribute {name!r}")
