"""Labels as people write them in a cell."""

import re
from collections.abc import Callable

from cpcore.io.documents import as_text

_QUOTED = re.compile(r"""(["'])(?:\\.|[^\\])*?\1""")


def labels_in(cell: object, is_label: Callable[[str], bool]) -> list[str]:
    """A list, one label, or a list written into one cell."""
    items = [as_text(item) for item in (cell if isinstance(cell, list | tuple) else [cell])]
    if len(items) == 1 and not is_label(text := items[0].strip()):
        if text.startswith("[") and text.endswith("]"):
            items = _items_of(text)
        elif any(is_label(part.strip()) for part in re.split("[;|,]", text)):
            items = re.split("[;|,]", text)
    return list(filter(None, map(str.strip, items)))


def _items_of(text: str) -> list[str]:
    """Of a list as JSON, Python or NumPy writes it, or of one with no quotes."""
    quoted = [match[0] for match in _QUOTED.finditer(text)]
    return [_unquoted(item) for item in quoted] or text[1:-1].split(",")


def _unquoted(item: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", item[1:-1])
