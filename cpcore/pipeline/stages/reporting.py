"""The stage that gathers what the report shows."""

import json
from dataclasses import replace

import pyarrow as pa

from cpcore.io.predictions import verdicts
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.report.listing import Listing, written_forms
from cpcore.report.pool import Pool
from cpcore.report.summary import Tally
from cpcore.report.survey import Encoded, survey
from cpcore.review.naming import Naming
from cpcore.review.shares import share_table


def report(artifacts: Artifacts, _shard: Shard) -> Output:
    model, tally, pool, listing = artifacts.model, Tally(), Pool(artifacts.settings.seed), Listing()
    for documents, predictions in artifacts.predicted():
        tally.add(predictions)
        pool.add(documents, predictions)
        listing.add(documents, predictions)
    summary, listed = tally.summary(model.about), listing.table(model, artifacts.encoded)
    encoded = Encoded(artifacts.encoded, artifacts.name_vectors) if model.about.encoder else None
    overview = survey(model, pool.rows, summary.documents, encoded)
    terms = listed["evidence"].combine_chunks().flatten().unique().to_pylist()
    overview["forms"] = written_forms(model, listed["text"].combine_chunks(), terms)
    if model.about.accuracy and model.about.accuracy.is_measured:
        predicted = artifacts["predict"]
        found = share_table(
            lambda: verdicts(predicted.batches("predictions")), Naming(model.taxonomy)
        )
        summary = replace(summary, shares=found.to_pylist())
    yield "summary", summary.spelled(overview["forms"]).to_table()
    yield "overview", pa.table({"json": [json.dumps(overview)]})
    yield "documents", listed
