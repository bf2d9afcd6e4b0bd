"""Rules from files: the user's own, and rule bases such as the one made from Wikipedia."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.columns import Columns
from cpcore.io.documents import as_text
from cpcore.io.formats import is_table, read_rows
from cpcore.io.storage import local_copy
from cpcore.lexicon.names import ALTERNATIVES, STEP
from cpcore.lexicon.records import USER, WIKIPEDIA, ListedRule, Rule
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError
from cpcore.spec.yaml_files import read_text
from cpcore.text.analyser import Analyser
from cpcore.text.terms import is_content
from cpcore.text.tokens import split_words
from cpcore.text.vocabulary import Vocabulary

# `term` entails `entails`, and `key` is what a category's name is looked up by.
RULE_BASE = pa.schema(dict.fromkeys(("term", "entails", "kind", "key"), pa.string()))
# The most precise first, as Shnarch et al. (2009) measured them.
WIKIPEDIA_KINDS = ("redirect", "be-comp", "parenthesis", "link", "all-n")
MAX_RULES = 100_000
MAX_WORDS = 6
_ARROW = re.compile(r"=>|->|⇒|→")
_PLURAL = re.compile(r"(?:(?<=ss|sh|ch)|(?<=x))es$|(?<=\w\w[^sui])s$")


def name_key(name: str) -> str:
    """The same for any letter case, spacing and regular plural of a name."""
    singular = _PLURAL.sub("", "".join(split_words(name.replace("_", " "))))
    return re.sub("ie$", "y", singular)


def read_rules(
    locations: Iterable[str], taxonomy: Taxonomy, dialect: Dialect = DETECT
) -> tuple[ListedRule, ...]:
    """The rules of these categories, in an order that the files' own does not change."""
    rules: set[ListedRule] = set()
    for location in locations:
        with local_copy(location) as path:
            rules.update(
                _of_base(path, taxonomy) if _is_base(path) else _of_user(path, taxonomy, dialect)
            )
    rank = {kind: number for number, kind in enumerate((USER, *WIKIPEDIA_KINDS))}
    return tuple(sorted(rules, key=lambda rule: (rank.get(rule.kind, len(rank)), rule)))


def analyse_rules(
    rules: Iterable[ListedRule], analyser: Analyser, seen: Vocabulary
) -> Iterator[Rule]:
    """A rule base has far more terms than a corpus uses. The user's rules are all kept."""
    for category, words, kind, source in rules:
        term = analyser.single_term(words)
        if source == USER and not term:
            term = analyser.term_of(split_words(words)[0])
            if not is_content(term):
                raise InputError(
                    f"The rule {words!r} for {category!r} has only function words. Remove it, or "
                    "put it in the category's `include`."
                )
        if term and (source == USER or term in seen):
            yield Rule(category, term, kind, source=source)


def _is_base(path: Path) -> bool:
    if path.suffix.lower() != ".parquet":
        return False
    try:
        return bool(pq.read_schema(path).names == RULE_BASE.names)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read the rules in {path}: {error}. Check the file.") from error


def _of_base(path: Path, taxonomy: Taxonomy) -> Iterator[ListedRule]:
    named = defaultdict(set)
    for topic in taxonomy.topics:
        for name in (STEP.split(name)[-1] for name in topic.names):
            for reading in (name, *ALTERNATIVES.split(name)):
                named[name_key(reading)].add(topic.id)
    keys = pa.array(list(named), pa.string())
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(columns=["term", "kind", "key"]):
            for row in batch.filter(pc.is_in(batch["key"], keys)).to_pylist():
                for category in named[row["key"]]:
                    yield ListedRule(category, row["term"], row["kind"], WIKIPEDIA)


def _of_user(path: Path, taxonomy: Taxonomy, dialect: Dialect) -> Iterator[ListedRule]:
    topics = {topic.id for topic in taxonomy.topics}
    count = 0
    pairs = (_rows if is_table(path) else _lines)(path, dialect)
    for count, (place, words, category) in enumerate(pairs, start=1):
        if count > MAX_RULES:
            raise InputError(f"{path} has more than {MAX_RULES:,} rules. Give fewer.")
        if not 0 < len(split_words(words)) <= MAX_WORDS:
            raise InputError(f"{place} has the term {words[:80]!r}. Give 1 to {MAX_WORDS} words.")
        ids = taxonomy.named(category)
        if len(ids) != 1 or ids[0] not in topics:
            raise InputError(
                f"{place} is for {category!r}. Give the id or the name of one category of the "
                "list, and not of a parent or a catch-all."
            )
        yield ListedRule(ids[0], words, USER, USER)
    if not count:
        raise InputError(f"{path} has no rules. Write `term -> category` on each line.")


def _rows(path: Path, dialect: Dialect) -> Iterator[tuple[str, str, str]]:
    fix = "A table of rules has the columns `term` and `category`."
    rows = read_rows(path, Columns(dict.fromkeys(("term", "category"), fix)), dialect)
    for number, row in enumerate(rows, start=1):
        words, category = (" ".join(as_text(row[name]).split()) for name in ("term", "category"))
        if words or category:
            yield f"Rule {number} of {path}", words, category


def _lines(path: Path, dialect: Dialect) -> Iterator[tuple[str, str, str]]:
    for number, line in enumerate(read_text(path, "rules", dialect).splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("# "):
            continue
        place, sides = f"Line {number} of {path}", _ARROW.split(line)
        if len(sides) != 2:
            raise InputError(f"{place} is not a rule. Write it as `term -> category`.")
        yield place, " ".join(sides[0].split()), " ".join(sides[1].split())
