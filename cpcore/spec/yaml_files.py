"""Read the small files that users type: categories and jobs."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from cpcore.spec.errors import InputError


class TextLoader(yaml.SafeLoader):
    """Leaves `no`, `2024` and `007` as text, and refuses a key given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(
                problem="a key is given twice (is a dash missing?)", problem_mark=node.start_mark
            )
        return mapping


TextLoader.yaml_implicit_resolvers = {}
TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), None)


def read_text(path: Path, kind: str) -> str:
    from cpcore.spec.decoding import open_text

    try:
        with open_text(path) as file:
            return file.read()
    except OSError as error:
        raise InputError(
            f"Cannot read the {kind} file {path}: {error.strerror}. Check the path."
        ) from error
    except UnicodeError as error:
        raise InputError(f"{path} is not a text file. Save it as UTF-8 text or YAML.") from error


def lower_keys(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in mapping.items()}
