"""Find the columns that a reader is asked for, however a file spells them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from cpcore.spec.errors import InputError

Row: TypeAlias = dict[str, Any]

TEXT = "text"
SAMPLE_ROWS = 1_000
_PROSE, _CLEARLY_MORE = 2.5, 3  # mean words a cell, and the multiple of any other column's


@dataclass(frozen=True)
class Columns:
    """The columns to read. Rows are keyed by these names."""

    required: dict[str, str]  # each with the option that names another
    optional: tuple[str, ...] = ()
    others: bool = False  # the rest too, under their own names
    guesses: bool = False  # with no column called `text`, the one column of prose will do

    def find(
        self, present: Sequence[str], where: object, sample: Sequence[Mapping[str, Any]] = ()
    ) -> dict[str, str]:
        """Each name's column. `sample` is some of the rows."""
        found = {}
        for name in (*self.required, *self.optional):
            alike = [column for column in present if fold(column) == fold(name)]
            alike = [column for column in alike if column == name] or alike
            if not alike and name == TEXT and self.guesses:
                taken = set(map(fold, (*self.required, *self.optional)))
                alike = _prose([each for each in present if fold(each) not in taken], sample)
            if len(alike) > 1:
                raise InputError(f"{where} has {len(alike)} columns called {name!r}. Rename one.")
            if alike:
                found[name] = alike[0]
            elif name in self.required:
                listed = ", ".join(repr(column[:40]) for column in present[:20]) or "none"
                raise InputError(
                    f"{where} has no column {name!r}. Its columns are: {listed}. "
                    + self.required[name]
                )
        if not self.others:
            return found
        if len(set(present)) < len(present):
            raise InputError(f"Two columns of {where} have one name. Rename one.")
        asked = {column: name for name, column in found.items()}
        return {asked.get(column, column): column for column in present} | found

    def of_rows(self, rows: Iterable[Row], present: Sequence[str], where: object) -> Iterator[Row]:
        """Rows with fixed keys, under the names that were asked for as well."""
        found = self.find(present, where)
        return (row | {name: row[key] for name, key in found.items()} for row in rows)

    def named_in(self, cells: Iterable[object]) -> int:
        """How many of the columns a row names. It is 0 unless one of them is required."""
        names = {fold(str(cell)) for cell in cells}
        needed, wanted = (names & set(map(fold, each)) for each in (self.required, self.optional))
        return len(needed | wanted) if needed or not self.required else 0


def fold(name: str) -> str:
    return name.strip().lstrip("\ufeff").casefold()


def word_count(cell: object) -> int:
    """Of a cell's opening. Scripts with no spaces count a word for every two characters."""
    if not isinstance(cell, str):
        return 0
    words = (word for word in cell[:400].split() if any(map(str.isalpha, word)))
    return sum(len(word) // 2 + 1 if max(word) >= "\u0e00" else 1 for word in words)


def _prose(names: Sequence[str], sample: Sequence[Mapping[str, Any]]) -> list[str]:
    """The only column, or the one that has far more words than any other."""
    if len(names) == 1 and any(word_count(row.get(names[0])) for row in sample):
        return list(names)
    means = {}
    for name in names:
        cells = [cell for row in sample if isinstance(cell := row.get(name), str) and cell.strip()]
        # A few phrases over and over are a column of choices.
        means[name] = sum(map(word_count, set(cells))) / max(len(cells), 1)
    first, second, *_ = [*sorted(means.values(), reverse=True), 0, 0]
    is_clear = first >= _PROSE and (first >= _CLEARLY_MORE * second or second < _PROSE < first / 2)
    return [max(means, key=means.__getitem__)] if is_clear else []
