"""Group documents by their own columns, with dates by day, week or month."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from dateutil import parser

from cpcore.io.documents import as_text
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Period

_NUMERIC = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?:[ T,].*)?")
_YEAR_FIRST = re.compile(r"(\d{4})[./-](\d\d?)[./-](\d\d?)(?:[ T,].*)?")
_IN_WORDS = re.compile(
    r"(?i)(?=.*\b(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))(?=.*\d{4}).{8,40}"
)
_NAMES: dict[Period, Callable[[date], str]] = {
    Period.DAY: date.isoformat,
    Period.WEEK: lambda day: (day - timedelta(day.weekday())).isoformat(),
    Period.MONTH: lambda day: day.isoformat()[:7],
}


def group_names(
    cells: Sequence[Any], column: str, period: Period, date_format: str | None
) -> list[str]:
    """Each cell's group. A week is named by its Monday, and a date is taken as it is written."""
    texts = [as_text(cell).strip() for cell in cells]
    distinct = [text for text in dict.fromkeys(texts) if text]
    if not has_dates(distinct[:200], date_format):
        return texts
    read = _reader(distinct, column, date_format)
    names = {"": ""}
    for text in distinct:
        try:
            names[text] = _NAMES[period](read(text))
        except (ValueError, OverflowError):
            raise InputError(
                f"The column {column!r} has dates, and also {text[:40]!r}. Fix or empty that cell, "
                "or give --date-format."
            ) from None
    return [names[text] for text in texts]


def has_dates(texts: Sequence[str], date_format: str | None = None) -> bool:
    dated = (
        _reads(text, date_format) if date_format else _looks_like_a_date(text) for text in texts
    )
    return 2 * sum(dated) > len(texts)


def _looks_like_a_date(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_YEAR_FIRST, _NUMERIC, _IN_WORDS))


def _reads(text: str, date_format: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.strptime(text, date_format))
    return _looks_like_a_date(text)


def _reader(texts: Sequence[str], column: str, date_format: str | None) -> Callable[[str], date]:
    """One day past the twelfth, anywhere in the column, settles the order of day and month."""
    pairs = [(int(m[1]), int(m[2])) for m in map(_NUMERIC.fullmatch, texts) if m]
    day_first, month_first = (any(pair[at] > 12 for pair in pairs) for at in (0, 1))
    if not date_format and day_first == month_first and any(a != b for a, b in pairs):
        raise InputError(
            f"The dates of {column!r} could have the day or the month first. Give --date-format, "
            "such as %d/%m/%Y."
        )

    def read(text: str) -> date:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, found.groups()))
        if date_format:
            return datetime.strptime(text, date_format).date()
        if not _looks_like_a_date(text):
            raise ValueError(text)
        return parser.parse(
            text, default=datetime(1, 1, 1), dayfirst=day_first, ignoretz=True
        ).date()

    return read
