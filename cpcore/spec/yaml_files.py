"""Read the small files that users type: categories and jobs."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from cpcore.spec.decoding import DETECT, Dialect, open_text, read_at_most
from cpcore.spec.errors import InputError

_MOST_CHARACTERS = 4_000_000
MAX_DEPTH, _MOST_NODES = 30, 200_000


class TextLoader(yaml.SafeLoader):
    """Leaves `no`, `2024` and `007` as text, and refuses a key given twice."""

    _depth = _nodes = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """An alias counts for all that it repeats."""
        mark, before = self.get_mark(), self._nodes
        self._depth += 1
        if self._depth > MAX_DEPTH:
            problem = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._nodes = before + vars(node).setdefault("size", self._nodes - before + 1)
        if self._nodes > _MOST_NODES:
            problem = f"it has more than the limit of {_MOST_NODES:,} values"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        return node

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if not node.style and " - " in node.value and node.end_mark.line > node.start_mark.line:
            problem = "an indented list would become part of this value (give children a `parent`)"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(
                problem="a key is given twice (is a dash missing?)", problem_mark=node.start_mark
            )
        return mapping


TextLoader.yaml_implicit_resolvers = {}
TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), None)


def read_text(path: Path, kind: str, dialect: Dialect = DETECT) -> str:
    try:
        with open_text(path, dialect) as file:
            return read_at_most(file, _MOST_CHARACTERS, path, f"Check that it is the {kind} file.")
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the {kind} file {path}: {cause}. Check the path.") from error


def lower_keys(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in mapping.items()}
