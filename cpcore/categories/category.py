"""Categories, as users give them in a file or in Python."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from cpcore.categories.lists import read_entries
from cpcore.spec.errors import InputError
from cpcore.spec.yaml_files import lower_keys

MAX_CATEGORIES = 2_000
LISTS = {"aliases", "senses", "include", "exclude"}
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False, "": None}


@dataclass(frozen=True)
class Category:
    """A class to sort documents into. Only `name` is required; `id` defaults to it."""

    name: str
    id: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    parent: str = ""
    senses: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    catch_all: bool | None = None  # None: decided by the name

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.name)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


KEYS = tuple(field.name for field in fields(Category))
CategoryList: TypeAlias = str | os.PathLike[str] | Iterable[str | Mapping[str, Any] | Category]


def load_categories(source: CategoryList) -> tuple[Category, ...]:
    """Read and check a file or a list. The result is in id order, so input order never counts."""
    if isinstance(source, Mapping):
        source = [{"id": key, "name": name} for key, name in source.items()]
    entries = read_entries(Path(source)) if isinstance(source, str | os.PathLike) else list(source)
    if not entries:
        raise InputError("The category list is empty. Give at least one name.")
    if len(entries) > MAX_CATEGORIES:
        raise InputError(
            f"The list has more than the limit of {MAX_CATEGORIES:,} categories. "
            "Check that it is the categories file, or split the list."
        )
    categories = [_parse(entry, number) for number, entry in enumerate(entries, start=1)]
    categories = _told_apart_by_parent(categories)
    _refuse_duplicates(categories)
    return tuple(sorted(categories, key=lambda category: category.id))


def as_yaml(categories: Iterable[Category]) -> str:
    """A file that `load_categories` reads back."""
    entries = [
        {
            key: list(value) if key in LISTS else value
            for key, value in asdict(each).items()
            if value not in {None, "", ()} and (key != "id" or value != each.name)
        }
        for each in categories
    ]
    return yaml.safe_dump({"categories": entries}, sort_keys=False, allow_unicode=True, width=999)


def _parse(entry: Any, number: int) -> Category:
    if isinstance(entry, Category):
        entry = asdict(entry)
    given = lower_keys(entry) if isinstance(entry, Mapping) else {"name": entry}
    values: dict[str, Any] = {"name": ""}
    for key, value in given.items():
        if key not in KEYS:
            raise InputError(
                f"Category {number} has the unknown key {key!r}. Use {', '.join(KEYS)}, "
                "and put quotes around a name that holds a colon."
            )
        if key == "catch_all":
            values[key] = _yes_or_no(value, key, number)
        elif key in LISTS:
            items = value if isinstance(value, list | tuple) else [value]
            values[key] = tuple(filter(None, (_text(item, key, number) for item in items)))
        else:
            values[key] = _text(value, key, number)
    category = Category(**values)
    for name in category.names:
        if not any(character.isalnum() for character in name):
            raise InputError(
                f"Category {number} has an empty name ({name!r}). Name it in words, or remove it."
            )
    for term in (*category.include, *category.exclude):
        if not any(character.isalnum() for character in term):
            raise InputError(f"Category {number} has the term {term!r}, with no word. Remove it.")
    return category


def _yes_or_no(value: Any, key: str, number: int) -> bool | None:
    if (answer := _text(value, key, number).lower()) not in _YES_OR_NO:
        raise InputError(f"The {key} of category {number} is {value!r}. Give true or false.")
    return _YES_OR_NO[answer]


def _text(value: Any, key: str, number: int) -> str:
    if isinstance(value, list | tuple | set | Mapping):
        raise InputError(f"The {key} of category {number} is a list or a mapping. Give plain text.")
    return "" if value is None else " ".join(str(value).split())


def _told_apart_by_parent(categories: list[Category]) -> list[Category]:
    """Where children of different parents share a name and have no ids, each id is its path."""
    sharing = Counter(category.id for category in categories)
    return [
        replace(category, id=f"{category.parent}/{category.name}")
        if sharing[category.id] > 1 and category.parent and category.id == category.name
        else category
        for category in categories
    ]


def _refuse_duplicates(categories: Sequence[Category]) -> None:
    seen: dict[tuple[str, ...], int] = {}
    for number, category in enumerate(categories, start=1):
        identity = ("id", category.id)
        meaning = ("name", category.name.casefold(), category.parent.casefold(), *category.senses)
        for key, shown in ((meaning, category.name), (identity, category.id)):
            if key in seen:
                raise InputError(
                    f"Categories {seen[key]} and {number} have the duplicate {key[0]} {shown!r}. "
                    "Remove or rename one."
                )
            seen[key] = number
