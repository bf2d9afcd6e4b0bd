"""Changes to the categories, and what becomes of the answers that name them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from pydantic import BaseModel

from cpcore.categories.category import Category
from cpcore.io.columns import Row
from cpcore.spec.errors import InputError

_SET_ASIDE = "removed_labels"


class Edit(BaseModel):
    action: Literal["add", "change", "merge", "split", "remove"]
    id: str = ""
    names: list[str] = []  # the new categories, the new name, or the id to merge into
    description: str = ""


class Edited(NamedTuple):
    categories: list[Category]
    answers: list[Row]


def apply(edit: Edit, categories: Sequence[Category], answers: Iterable[Row]) -> Edited:
    """A split category becomes a parent, so its answers mean one of its children."""
    listed = {category.id: category for category in categories}
    names = [name for each in edit.names if (name := " ".join(each.split()))]
    if edit.action != "add" and edit.id not in listed:
        raise InputError(f"There is no category {edit.id!r} any more. Load the page again.")
    if len(names) < {"remove": 0, "split": 2}.get(edit.action, 1):
        raise InputError("Give two names or more." if edit.action == "split" else "Give a name.")
    added, moves = [], dict[str, str | None]()
    if edit.action in {"add", "split"}:
        added = [Category(name, description=edit.description, parent=edit.id) for name in names]
    elif edit.action == "change":
        old = listed.pop(edit.id)
        moves[old.id] = id_ = names[0] if old.id == old.name else old.id
        added = [replace(old, id=id_, name=names[0], description=edit.description)]
    elif edit.action == "merge":
        old, moves[edit.id] = listed.pop(edit.id), names[0]
        if not (into := listed.get(names[0])):
            raise InputError(f"There is no other category {names[0]!r} to merge into.")
        listed[into.id] = replace(into, aliases=(*into.aliases, *old.names))
    else:
        moves[listed.pop(edit.id).id] = None
    _refuse_duplicates(added, listed.values())
    kept = [_reparented(category, moves) for category in (*listed.values(), *added)]
    ids = {category.id for category in kept}
    return Edited(kept, [_moved(row, moves, ids) for row in answers])


def _refuse_duplicates(added: Sequence[Category], listed: Iterable[Category]) -> None:
    taken = {name.casefold() for each in listed for name in (each.id, each.name)}
    for category in added:
        if category.name.casefold() in taken:
            raise InputError(f"There is a category {category.name!r} already. Choose another name.")
        taken.add(category.name.casefold())


def _reparented(category: Category, moves: Mapping[str, str | None]) -> Category:
    parent = moves.get(category.parent, category.parent) or ""
    return replace(category, parent="" if parent == category.id else parent)


def _moved(row: Row, moves: Mapping[str, str | None], ids: set[str]) -> Row:
    """A removed category's answers are set aside, and come back with a category of that name."""
    earlier, labels = row.get(_SET_ASIDE, []), row["labels"] or []
    gone = [id_ for id_ in labels if id_ in moves and not moves[id_]]
    kept = [*(moves.get(id_, id_) for id_ in labels), *(id_ for id_ in earlier if id_ in ids)]
    aside = [*(id_ for id_ in earlier if id_ not in ids), *gone]
    rest = {name: value for name, value in row.items() if name != _SET_ASIDE}
    rest["labels"] = list(dict.fromkeys(filter(None, kept))) or None
    return rest | ({_SET_ASIDE: aside} if aside else {})
