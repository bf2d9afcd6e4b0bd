"""What the lexicon knows of a category. Plain records, so prediction needs no WordNet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

NAME = "name"
# Where a rule comes from.
USER, WORDNET, WIKIPEDIA, CORPUS = "user", "wordnet", "wikipedia", "corpus"


@dataclass(frozen=True)
class Rule:
    """`term` entails `category`. A rule of kind `name` is what the paper calls a direct match."""

    category: str
    term: str
    kind: str  # docs/rules.md lists them
    share: float = 1.0  # how much of the name it stands for: a half for `card` in `card arrival`
    sense: str = ""  # the term's sense
    target: str = ""  # the category's sense that it entails
    source: str = WORDNET
    part: str = ""  # the term of a longer name that it stands for


class ListedRule(NamedTuple):
    """A rule as a file gives it, with its words not yet analysed."""

    category: str
    words: str
    kind: str
    source: str


@dataclass(frozen=True)
class Hypothesis:
    """A category as terms and senses."""

    category: str
    names: tuple[tuple[str, ...], ...]  # any one name will do, but each needs all of its terms
    senses: tuple[str, ...]
    parent: tuple[str, ...]
    description: tuple[str, ...]
    rules: tuple[Rule, ...]
    wordings: tuple[str, ...] = ()  # what an encoder reads for it
    include: tuple[tuple[str, ...], ...] = ()  # phrases, as their words' terms
    exclude: tuple[tuple[str, ...], ...] = ()
    subject: str = ""  # what the judge reads for it

    @cached_property
    def shares(self) -> dict[str, float]:
        """By each rule's term."""
        return {rule.term: rule.share for rule in self.rules}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        return cls(
            category=row["category"],
            names=tuple(map(tuple, row["names"])),
            senses=tuple(row["senses"]),
            parent=tuple(row["parent"]),
            description=tuple(row["description"]),
            rules=tuple(Rule(**rule) for rule in row["rules"]),
            wordings=tuple(row["wordings"]),
            subject=row["subject"],
            include=tuple(map(tuple, row["include"])),
            exclude=tuple(map(tuple, row["exclude"])),
        )
