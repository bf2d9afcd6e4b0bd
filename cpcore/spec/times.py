"""Spans of time, and the one way that cpcore writes a time."""

from dataclasses import dataclass
from datetime import UTC, datetime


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
