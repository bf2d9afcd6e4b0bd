"""Categories as people type them: a name on each line, or YAML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError
from cpcore.spec.yaml_files import TextLoader, lower_keys, read_text

# What a header calls the column of names, in order of choice.
HEADINGS = (
    *("name", "names", "category name", "category", "categories", "label", "labels", "topic"),
    *("topics", "theme", "themes", "class", "classes", "intent", "intents", "tag", "tags"),
)
_YAML_LIST = re.compile(r"^\s*(categories\s*:\s*($|\[)|-\s+(?!\{name: )\S)", re.M | re.IGNORECASE)
_PASTED = re.compile(r"\s*(- \{name: |# )")
_BULLET = re.compile(r"^([*•]|\d+[.)])\s+")


def read_entries(path: Path, dialect: Dialect = DETECT) -> list[Any]:
    content = read_text(path, "categories", dialect)
    lines = [line for line in content.splitlines() if line.strip()]
    own = [line for line in lines if not is_pasted(line)]
    is_yaml = not {".yaml", ".yml", ".json"}.isdisjoint(map(str.lower, path.suffixes))
    is_list = not is_yaml and not (_YAML_LIST.search(content) and len(own) > 1)
    if not is_list:
        try:
            return _of_yaml(content, path)
        except InputError:
            if len(own) == len(lines):
                raise
    # A suggestion may be pasted into a file of any form, and at any depth.
    pasted = list(filter(None, map(pasted_entry, filter(is_pasted, lines))))
    if is_list:
        return [*_of_lines(own, path), *pasted]
    return (
        _of_yaml("\n".join("" if is_pasted(x) else x for x in content.split("\n")), path) + pasted
    )


def is_pasted(line: str) -> bool:
    """Whether it is a line of `suggestions.yaml`: an entry or a comment."""
    return bool(_PASTED.match(line))


def pasted_entry(line: str) -> Any:
    """None for a comment."""
    try:
        return (yaml.load(line.strip(), Loader=TextLoader) or [None])[0]
    except yaml.YAMLError as error:
        raise InputError(f"Cannot read the category {line[:80]!r}. Paste it again.") from error


def _of_yaml(content: str, path: Path) -> list[Any]:
    try:
        parsed = yaml.load(content, Loader=TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML. Fix this: {error}") from error
    if isinstance(parsed, dict):
        parsed = lower_keys(parsed).get("categories", parsed)
    if parsed is not None and not isinstance(parsed, list):
        raise InputError(f"{path} holds no list. Write `categories:`, then `- name: ...` for each.")
    return parsed or []


def _of_lines(lines: list[str], path: Path) -> Iterator[dict[str, str]]:
    """An indented line is a child of the line above it that is indented less."""
    if len(lines) > 1 and lines[0].strip(" :").casefold() in HEADINGS:
        lines = lines[1:]
    if len(lines) == 1 and re.search("[,;|]", lines[0]):
        raise InputError(
            f"{path} is one line, which may be one name or several. Put each name on a line of "
            "its own. For a single name, write `- name: ...` in a .yaml file."
        )
    parents: list[tuple[int, str]] = []
    for line in (line.expandtabs(4) for line in lines):
        depth = (len(line) - len(line.lstrip())) // 2
        name = _BULLET.sub("", line.strip().removeprefix("- "))
        parents = [each for each in parents if each[0] < depth]
        yield {"name": name, "parent": parents[-1][1] if parents else ""}
        parents.append((depth, name))
