"""Times, as files spell them."""

from datetime import UTC, date, datetime, time, tzinfo
from decimal import Decimal
from numbers import Real

from dateutil import parser, tz

from cpcore.spec.errors import InputError

# Epoch seconds between these are the years 1973 to 5138. Larger ones are in a finer unit.
_EPOCH_FROM, _EPOCH_UNTIL = 10**8, 10**11
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def read_time(cell: object, zone: tzinfo, spelling: str | None = None) -> datetime | None:
    """In UTC, or None if the cell holds no time. A time with no offset is in `zone`."""
    try:
        moment = _parse(cell, spelling)
        return moment and moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except InputError:
        raise
    except (ValueError, OverflowError, OSError):
        return None


def _parse(cell: object, spelling: str | None) -> datetime | None:
    if isinstance(cell, datetime):
        return datetime.combine(cell.date(), cell.timetz())
    if isinstance(cell, date):
        return datetime.combine(cell, time())
    if not isinstance(cell, str | Real | Decimal):
        return None
    text = str(cell).strip()
    if spelling:
        return datetime.strptime(text, spelling)
    if text.replace(".", "", 1).isdigit() and (seconds := float(text)) >= _EPOCH_FROM:
        if len(text) not in {12, 14} or not text.startswith(("19", "20")):
            while seconds >= _EPOCH_UNTIL:
                seconds /= 1_000
            return datetime.fromtimestamp(seconds, UTC)
        return _from_words(text)  # 20240131235959
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text)


def _from_words(text: str) -> datetime | None:
    first, second = (parser.parse(text, default=day, tzinfos=_zone) for day in _DEFAULTS)
    if first != second:
        return None  # Part of the date came from the default.
    year_first = text[:4].isdigit()
    if not year_first and first != parser.parse(text, dayfirst=True, tzinfos=_zone):
        raise InputError(
            f"The time {text!r} could have its day or its month first. Give the source a "
            '`time_format`, such as "%d/%m/%Y".'
        )
    return first


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(name, offset)
    if name:
        raise ValueError(f"{name} names more than one time zone")
    return None
