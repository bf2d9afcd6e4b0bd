"""One text as the Answer view shows it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.columns import Row
from cpcore.io.documents import DOCUMENTS
from cpcore.io.examples import NONE
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.spec.errors import InputError
from cpcore.text.arrays import Floats
from cpcore.text.markup import without_markup
from cpcore.text.terms import spell
from cpcore.text.tokens import split_words

_SHOWN, _LIKELIEST = 20_000, 5


def view_of(taxonomy: Taxonomy | None, card: Row | None, status: str) -> Row:
    names = taxonomy.display_names if taxonomy else {}
    listed = [{"id": id_, "name": names[id_]} for id_ in (taxonomy.classes if taxonomy else ())]
    listed.sort(key=lambda each: each["name"].casefold())
    return {"categories": listed, "card": card, "status": status}


def plain_card(id_: str, text: str) -> Row:
    """An audit's row has no suggestion, which would sway the answer."""
    words = without_markup([text])[0].as_py()
    shown = words[:_SHOWN] + "…" * (len(words) > _SHOWN)
    return {"id": id_, "text": shown, "random": True, "likeliest": [], "evidence": []}


def suggesting_card(
    model: Model, id_: str, text: str, newer: Floats | None, encoded: dict[str, Floats]
) -> Row:
    """`newer` are the topics' probabilities since the model was fitted, where there are any."""
    found = predict_batch(model, pa.table([[id_], [text]], schema=DOCUMENTS), encoded)
    ids = model.taxonomy.classes if newer is None else [x.id for x in model.taxonomy.topics]
    odds = found.probabilities[0] if newer is None else newer[: len(ids)]
    likeliest = [{"id": ids[at], "p": float(odds[at])} for at in np.argsort(-odds)[:_LIKELIEST]]
    card, [row] = plain_card(id_, text), found.table.to_pylist()
    terms = [each["term"] for each in row["evidence"] if row["best"] == likeliest[0]["id"]]
    evidence = as_written(model, card["text"], terms)
    return card | {"random": False, "likeliest": likeliest, "evidence": evidence}


def as_written(model: Model, text: str, terms: Sequence[str | None]) -> list[str]:
    """The text's words for these terms of the evidence."""
    words = (
        x for x in dict.fromkeys(split_words(text)) if spell(model.analyser.term_of(x)) in terms
    )
    return [*words, *(term for term in terms if term and " " in term)]


def checked_labels(labels: Sequence[str], taxonomy: Taxonomy) -> list[str]:
    if unknown := [x for x in labels if x not in taxonomy.categories and x != NONE]:
        raise InputError(f"There is no category {unknown[0]!r} any more. Answer again.")
    return list(dict.fromkeys(labels)) or [NONE]
