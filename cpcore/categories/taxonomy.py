"""How the categories relate: parents, the topics that are learned, and catch-alls."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from cpcore.categories.category import Category
from cpcore.spec.errors import InputError

_ONE_CATCH_ALL = (
    r"(all )?others?( (topics?|categor(y|ies)|issues?))?|misc(ellaneous)?|unknown"
    r"|none( of (these|the above))?|(un|not )(categori[sz]ed|classified|assigned|specified)"
    r"|out of scope|off topic|(every|some|any)thing else|not applicable"
    r"|sonstige[sr]?|andere[s]?|autres?|otr[oa]s?|outr[oa]s?|altro|overige?|其他|その他"
)
# A name may join several, as `Other, miscellaneous` does.
_CATCH_ALL = re.compile(rf"({_ONE_CATCH_ALL})(( and| or)? ({_ONE_CATCH_ALL}|divers))*")


def is_catch_all_name(name: str) -> bool:
    return bool(_CATCH_ALL.fullmatch(" ".join(re.findall(r"[^\W_]+", name.casefold()))))


class Taxonomy:
    """Only topics are learned. A parent is the sum of its children, and a catch-all is the rest."""

    def __init__(self, categories: Sequence[Category]) -> None:
        self.categories = {category.id: category for category in categories}
        self._spelled: defaultdict[str, set[str]] = defaultdict(set)
        for category in categories:
            for spelling in (category.id, category.name):
                self._spelled[spelling.casefold()].add(category.id)
        parents = {category.id: self._parent(category) for category in categories}
        # From the root down. The root may be a parent's plain words, which are no category.
        self.paths = {id_: _path(id_, parents) for id_ in parents}
        # The parent of an only child is learned too, or it would be no more than that child.
        children = Counter(parents.values())
        classes = [category for category in categories if children[category.id] < 2]
        self.classes = [category.id for category in classes]  # those that can be `best`
        self.topics = tuple(category for category in classes if not _is_catch_all(category))
        self.catch_alls: dict[str, str] = {}  # by parent, with "" for the top
        for category in filter(_is_catch_all, classes):
            first = self.catch_alls.setdefault(parents[category.id], category.id)
            if first != category.id:
                raise InputError(
                    f"Both {first!r} and {category.id!r} would receive what fits no category. "
                    "Remove one, or give it `catch_all: false`."
                )
        if not self.topics:
            raise InputError("Every category is a catch-all. Add one that names a topic.")

    def named(self, spelling: str) -> list[str]:
        """The category with this id, or else those with this id or name in any letter case."""
        if spelling in self.categories:
            return [spelling]
        return sorted(self._spelled.get(spelling.casefold(), ()))

    @cached_property
    def display_names(self) -> dict[str, str]:
        """By id. A name that two categories share has its parent in front."""
        uses = Counter(category.name for category in self.categories.values())
        return {step: step for path in self.paths.values() for step in path} | {
            id_: f"{self.context(id_) or id_}: {each.name}" if uses[each.name] > 1 else each.name
            for id_, each in self.categories.items()
        }

    def context(self, id_: str) -> str:
        """The name of the category's parent, or its `parent` where that is plain words."""
        parent = self.paths[id_][-2] if len(self.paths[id_]) > 1 else ""
        if parent in self.categories:
            return self.categories[parent].name
        return self.categories[id_].parent

    def _parent(self, category: Category) -> str:
        """By id. The `politics` of `{id: misc, name: politics}` is only a word of context."""
        ending = f"/{category.parent}".casefold()
        named = (id_ for id_ in self.named(category.parent) if id_ != category.id)
        found = [id_ for id_ in named if f"/{id_}".casefold().endswith(ending)]
        if len(found) > 1:
            raise InputError(
                f"The parent of {category.id!r} could be {found[0]!r} or {found[1]!r}. Give its id."
            )
        if found:
            return found[0]
        return "" if category.parent == category.id else category.parent


def _is_catch_all(category: Category) -> bool:
    return is_catch_all_name(category.name) if category.catch_all is None else category.catch_all


def _path(id_: str, parents: dict[str, str]) -> tuple[str, ...]:
    upwards = {id_: None}
    while id_ := parents.get(id_, ""):
        if id_ in upwards:
            raise InputError(f"Category {id_!r} is its own ancestor. Fix one `parent`.")
        upwards[id_] = None
    return tuple(reversed(upwards))
