"""The stage that gathers what the report shows."""

import json

import pyarrow as pa

from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.report.pool import Pool
from cpcore.report.summary import Tally
from cpcore.report.survey import Encoded, survey


def report(given: Artifacts, _shard: Shard) -> Output:
    model, tally, pool = given.model, Tally(), Pool(given.settings.seed)
    for documents, predictions in given.predicted():
        tally.add(predictions)
        pool.add(documents, predictions)
    summary, encoded = tally.summary(model.about), None
    if model.about.encoder:
        encoded = Encoded(given.encoded, given.name_vectors)
    overview = survey(model, pool.rows, summary.documents, encoded)
    yield "summary", summary.to_table()
    yield "overview", pa.table({"json": [json.dumps(overview)]})
