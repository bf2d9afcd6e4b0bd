"""Spans of time, and the one way that cpcore writes a time."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo


@dataclass(frozen=True)
class Window:
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime

    @property
    def name(self) -> str:
        return name_of(self.start)


def name_of(start: datetime) -> str:
    return start.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")


def timestamp(moment: datetime) -> str:
    """In UTC and of one length, so the texts sort as the times do."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def time_in(zone: tzinfo, moment: str) -> str:
    """A timestamp as the people in that zone say it."""
    return datetime.fromisoformat(moment).astimezone(zone).strftime("%Y-%m-%d %H:%M")


def span_in(zone: tzinfo, start: str, end: str) -> str:
    """Whole days are named by their dates alone."""
    first, last = (datetime.fromisoformat(each).astimezone(zone) for each in (start, end))
    if first.time() == last.time() == time():
        days = dict.fromkeys([first.date(), last.date() - timedelta(1)])
        return " to ".join(map(str, days))
    return f"{time_in(zone, start)} to {time_in(zone, end)}"
