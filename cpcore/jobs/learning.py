"""What a training run learns from a job's users."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from cpcore.categories.taxonomy import Taxonomy, is_catch_all_name
from cpcore.elastic.corrections import correction_queries
from cpcore.elastic.fields import corrected_labels, is_corrected
from cpcore.elastic.ids import with_ids
from cpcore.elastic.scan import scan
from cpcore.elastic.sink import IndexSink
from cpcore.elastic.source import IndexSource
from cpcore.io.dated_files import DatedFiles
from cpcore.io.examples import CHOSEN, DRAWN, MAX_EXAMPLES, RANDOM, Example, examples_from_rows
from cpcore.io.stamps import text_digest
from cpcore.jobs.answers import Answer, Answers, key_of, offered_digest
from cpcore.pipeline.job import Job
from cpcore.spec.times import timestamp

log = logging.getLogger(__name__)


def keep_corrections(answers: Answers, source: DatedFiles | IndexSource, sink: IndexSink) -> None:
    """Copy them into the store. One whose document has since left the index stays there."""
    kept = {each.id: each for each in answers.all() if not each.interval}
    for batch in _possibly_corrected(source, sink, kept):
        for document, fields in zip(batch.to_pylist(), sink.current(batch), strict=True):
            id_, text = document["id"], document["text"]
            if is_corrected(fields):
                now = timestamp(datetime.now(UTC))
                new = Answer(id_, text, text_digest(text), corrected_labels(fields), None, now)
                if id_ not in kept or replace(kept[id_], given=now) != new:
                    answers.add(new)
            elif id_ in kept and fields:
                answers.remove(key_of(id_, None))  # The person took it back.


def with_answers(job: Job, answers: list[Answer]) -> Job:
    """Its examples, and the answers that may teach. A held-out text teaches from nowhere."""
    usable = [each for each in answers if fits(each, job.taxonomy)]
    if unfit := sum(each.labels is not None for each in answers) - len(usable):
        log.warning("%d answers do not fit today's categories, and teach nothing.", unfit)
    held_out = {each.text.strip() for each in answers if each.is_held_out}
    # Of two answers to one text, the newer stands.
    newest = {each.text.strip(): each for each in reversed(usable)}
    rows = [
        {"id": x.id, "text": text, "labels": x.labels, DRAWN: RANDOM if x.interval else CHOSEN}
        for text, x in newest.items()
        if text
    ][-MAX_EXAMPLES:]
    taught = examples_from_rows(rows, job.taxonomy, ["text"]) if rows else ()
    by_text: dict[str, Example] = {each.text: each for each in (*job.examples, *taught)}
    return replace(job, examples=tuple(by_text[x] for x in sorted(by_text.keys() - held_out)))


def fits(answer: Answer, taxonomy: Taxonomy) -> bool:
    """Whether it can be read under these categories. "None of these" is about one list alone."""
    if answer.labels is None:
        return False
    named = [label for label in answer.labels if not is_catch_all_name(label)]
    is_same_list = answer.offered in {"", offered_digest(taxonomy.classes)}
    return all(len(taxonomy.named(x)) == 1 for x in named) if named else is_same_list


def _possibly_corrected(
    source: DatedFiles | IndexSource, sink: IndexSink, kept: Collection[str]
) -> Iterator[pa.Table]:
    if sink.index is None:
        assert isinstance(source, IndexSource)
        queries = correction_queries(sink, source.index)
        found = (batch for query in queries for batch in source.narrowed(query).batches())
        return chain(found, with_ids(source, kept))
    bodies = ({"query": query, "_source": False} for query in correction_queries(sink, sink.index))
    ids = {*kept, *(hit["_id"] for body in bodies for hit in scan(sink.server, sink.index, body))}
    if isinstance(source, IndexSource):
        return with_ids(source, ids)
    wanted = pa.array(ids, pa.string())
    return (
        batch.filter(pc.is_in(batch["id"], wanted)) for batch in (source.batches() if ids else ())
    )
