"""What a reader took from a file, and what it passed over."""

from dataclasses import dataclass, field


@dataclass
class Account:
    """A reader fills it in as it goes. Of several files, it has the last one's layout."""

    sheet: str | None = None
    unread_sheets: list[str] = field(default_factory=list)
    header_row: int | None = None  # from 1. It is 0 for a table with no header.
    columns: dict[str, str] = field(default_factory=dict)  # by the name that was asked for
    skipped: int = 0  # rows that are wholly empty, or repeat the header
    documents: int = 0
    empty: int = 0  # documents with no text

    def note(self, text_columns: tuple[str, ...]) -> str:
        places = [f"sheet {self.sheet!r}"] if self.sheet else []
        if self.header_row is not None:
            places.append(f"header in row {self.header_row}" if self.header_row else "no header")
        if taken := [repr(self.columns[name]) for name in text_columns if name in self.columns]:
            places.append(f"text from {' and '.join(taken)}")
        sentences = [f"Read {self.documents:,} documents" + ": " * bool(places) + ", ".join(places)]
        if self.unread_sheets:
            sentences.append(f"Sheets not read: {', '.join(map(repr, self.unread_sheets))}")
        if self.skipped:
            sentences.append(f"Rows skipped as empty or as a repeated header: {self.skipped:,}")
        if self.empty:
            sentences.append(f"Documents with no text, which keep their rows: {self.empty:,}")
        return ". ".join(sentences) + "."
