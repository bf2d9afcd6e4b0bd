"""Find the columns that a reader is asked for, however a file spells them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from cpcore.spec.errors import InputError

Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Columns:
    """The columns to read. Rows are keyed by these names."""

    required: dict[str, str]  # each with the option that names another
    optional: tuple[str, ...] = ()
    others: bool = False  # the rest too, under their own names

    def find(self, present: Sequence[str], where: object) -> dict[str, str]:
        found = {}
        for name in (*self.required, *self.optional):
            alike = [column for column in present if fold(column) == fold(name)]
            alike = [column for column in alike if column == name] or alike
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

    def named_in(self, cells: Iterable[str]) -> int:
        """How well a row would do as the header."""
        return len(set(map(fold, cells)) & set(map(fold, self.required or self.optional)))


def fold(name: str) -> str:
    return name.strip().lstrip("\ufeff").casefold()
