"""An audit: a person's labels for rows that were drawn at random."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cpcore.io.columns import Columns, Row
from cpcore.io.documents import as_text
from cpcore.io.examples import (
    AGREE,
    DRAWN,
    SHEET_COLUMNS,
    SUGGESTED,
    labels_of,
    origin_of,
    rows_of_sheets,
)
from cpcore.io.predictions import Verdict, opening_digest
from cpcore.review.naming import Naming
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError, Note

AUDIT_COLUMNS = Columns(
    {"id": "Give a sheet that `cpcore review` wrote."}, ("text", *SHEET_COLUMNS)
)


@dataclass(frozen=True)
class Audited:
    id: str
    labels: frozenset[str]  # empty for a text that fits none
    digest: str  # of its text, where the sheet has that


@dataclass(frozen=True)
class Sheet:
    """The rows that a person filled in."""

    random: list[Audited]
    chosen: list[Audited]
    blank: int  # random rows that nobody filled in

    @classmethod
    def read(cls, location: Path | str, naming: Naming, dialect: Dialect = DETECT) -> "Sheet":
        return cls.of(rows_of_sheets(str(location), AUDIT_COLUMNS, dialect), naming)

    @classmethod
    def of(cls, rows: Iterable[Row], naming: Naming) -> "Sheet":
        """A table that is no review sheet is taken at its word, as drawn at random."""
        random: dict[str, Audited] = {}
        chosen: dict[str, Audited] = {}
        blank = set()
        for row in rows:
            id_, (by_person, is_random) = as_text(row["id"]).strip(), origin_of(row)
            is_random = is_random or not {DRAWN, SUGGESTED} & row.keys()
            if not (labels := labels_of(row, naming.knows)) and as_text(row.get(AGREE)).strip():
                raise InputError(
                    f"The row {id_!r} has no label, and does not agree. Give its label."
                )
            if labels and by_person and id_:
                text = as_text(row.get("text"))
                answer = Audited(id_, naming.ids(labels), opening_digest(text) if text else "")
                (random if is_random else chosen)[id_] = answer
            elif is_random:
                blank.add(id_)
        if not random and not chosen:
            raise InputError(
                "No person has filled in a row of the sheet. Fill in `label` or `agree`."
            )
        return cls(list(random.values()), list(chosen.values()), len(blank - random.keys()))

    def audit(self) -> list[Audited]:
        if not self.random:
            raise InputError(
                "The sheet's filled rows were chosen, not drawn at random, so they are no audit. "
                "Make one with `cpcore review --random`."
            )
        if self.blank:
            warnings.warn(
                f"Random rows that no person filled in: {self.blank:,} of "
                f"{self.blank + len(self.random):,}. If the hard ones were left, the figures are "
                "biased. Fill in all of them, or all down to some row.",
                Note,
                stacklevel=1,
            )
        return self.random


def paired(
    answers: Iterable[Audited], predicted: Mapping[str, Verdict]
) -> Iterator[tuple[Verdict, frozenset[str]]]:
    """Each answer, with what the model says of that text without it."""
    for answer in answers:
        if not (verdict := predicted.get(answer.id)):
            raise InputError(
                f"The sheet's row {answer.id!r} has no prediction. Check that the sheet is of "
                "these documents, and --id-column."
            )
        if answer.digest and verdict.digest and answer.digest != verdict.digest:
            raise InputError(
                f"The sheet's text of {answer.id!r} is not the one that was labelled. The sheet is "
                "of other documents, or they have changed since. Draw a new one."
            )
        yield verdict.unseen, answer.labels


def audit_within(verdicts: Iterable[Verdict]) -> list[Audited]:
    """The audit that a model learned from. An answered text's labels are its answer."""
    drawn: dict[str, list[Audited]] = {}
    for verdict in verdicts:
        if (held_out := verdict.out_of_fold) and held_out["score"] is not None:
            copies = drawn.setdefault(verdict.digest, [])
            if len(copies) < held_out["audited"]:
                copies.append(Audited(verdict.id, frozenset(verdict.labels), verdict.digest))
    return [answer for copies in drawn.values() for answer in copies]
