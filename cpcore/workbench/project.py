"""A workbench's folder: its categories and its answers, as `cpcore run` reads them."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from cpcore.categories.category import Category, as_yaml, load_categories
from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.columns import Row
from cpcore.io.examples import Example, examples_from_rows
from cpcore.io.outputs import holding, replacing_all
from cpcore.spec.errors import InputError

CATEGORIES, ANSWERS, EXPORT, WORK = "categories.yaml", "answers.jsonl", "export", "work"
_MARK = ".cpcore-workbench"


class Project:
    """Memory changes only once the disk has. An answer is a row of a review sheet."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        listed, answers = folder / CATEGORIES, folder / ANSWERS
        self.categories = load_categories(listed) if listed.exists() else ()
        self.answers: dict[str, Row] = {}
        if answers.exists():
            content = answers.read_bytes()
            whole = content[: content.rfind(b"\n") + 1]  # A kill may have cut the last line short.
            try:
                self.answers = {row["id"]: row for row in map(json.loads, whole.splitlines())}
            except (ValueError, LookupError, TypeError) as error:
                raise InputError(f"{answers} is damaged ({error}). Fix that line.") from error
            os.truncate(answers, len(whole))

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator[Self]:
        taken = [name for name in (CATEGORIES, ANSWERS, EXPORT, WORK) if (folder / name).exists()]
        if taken and not (folder / _MARK).exists():
            raise InputError(f"{folder / taken[0]} is no workbench's. Choose another --out.")
        with holding(folder):
            (folder / _MARK).touch()
            yield cls(folder)

    def examples(self) -> tuple[Example, ...]:
        rows = [row for row in self.answers.values() if row["labels"]]
        return examples_from_rows(rows, Taxonomy(self.categories), ["text"]) if rows else ()

    def answer(self, rows: Sequence[Row]) -> None:
        answers = self.answers | {row["id"]: row for row in rows}
        if len(answers) < len(self.answers) + len(rows):
            self.save(self.categories, answers.values())
            return
        with (self.folder / ANSWERS).open("ab", buffering=0) as file:
            size, lines = file.tell(), _lines(rows)
            try:
                if file.write(lines) < len(lines):
                    raise OSError("The disk is full")
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
        self.answers = answers

    def save(self, categories: Sequence[Category], answers: Iterable[Row]) -> None:
        """Both together or neither, since the answers name the categories."""
        listed, rows = load_categories(categories) if categories else (), list(answers)
        if listed:
            Taxonomy(listed)  # It refuses a faulty hierarchy.
        contents = {ANSWERS: _lines(rows)} | (
            {CATEGORIES: as_yaml(listed).encode()} if listed else {}
        )
        with replacing_all(self.folder, [CATEGORIES, ANSWERS]) as new:
            for name, content in contents.items():
                with (new / name).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
        self.categories, self.answers = listed, {row["id"]: row for row in rows}


def _lines(rows: Iterable[Row]) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()
