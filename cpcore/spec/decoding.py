"""Open users' files as text."""

from pathlib import Path
from typing import TextIO

import chardet

# Left to choose among all code pages, a detector misreads short Western files.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SAMPLE_BYTES = 1 << 20


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """Open `path` in `encoding`, or in the one detected. Every line end reads as a line feed."""
    if encoding is None:
        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
        detected = chardet.detect(
            sample, max_bytes=_SAMPLE_BYTES, include_encodings=_DETECTED, no_match_encoding="utf-8"
        )
        # What follows a sample of plain ASCII is read as UTF-8, which fails rather than garbles.
        encoding = None if detected["encoding"] == "ascii" else detected["encoding"]
    return path.open(encoding=encoding or "utf-8")
