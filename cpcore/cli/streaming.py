"""`cpcore predict`: one batch at a time, from the source to the file and the sink."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from cpcore.cli import inputs, progress
from cpcore.elastic.sink import Ledger
from cpcore.elastic.source import IndexSource
from cpcore.io.documents import FileSource, Source, checked_batches
from cpcore.io.kept_columns import write_predictions
from cpcore.io.outputs import check_output
from cpcore.io.stamps import Stamp
from cpcore.io.storage import Folder
from cpcore.io.writers import check_table_path, check_table_size
from cpcore.model.predict import predict_batches
from cpcore.model.storage import load_model, model_version
from cpcore.report.summary import Summary, Tally

_HELD_BYTES = 64_000_000


def predict_stream(
    model: Path,
    min_score: float | None,
    source: FileSource | IndexSource,
    out: Path,
    keep_columns: bool,
    sink_url: str | None,
    sink_field: str,
) -> tuple[Summary, Ledger | None]:
    check_table_path(out)
    check_output(out, *inputs.paths_of(source), model)
    kept, fitted = inputs.kept_from(source, keep_columns), load_model(model)
    if min_score is not None:
        fitted = fitted.with_min_score(min_score)
    if isinstance(source, IndexSource) and not source.id_column:
        total, held = source.count(), None
    else:
        # Reading is far cheaper than predicting, so a fault in the last row is found first.
        total, held = _read_ahead(source)
    check_table_size(out, total)
    sink = inputs.open_sink(sink_url, sink_field, source)
    source = inputs.with_sinks_ids(source, sink)
    tally, ledger, stamp = Tally(), Ledger(), Stamp.from_now(model_version(model))

    def predictions() -> Iterator[pa.Table]:
        batches = progress.track_rows(held or source.batches(), total, "Predict")
        for batch, found in predict_batches(fitted, batches):
            table = found.table
            tally.add(table)
            if sink:
                sink.write([(batch, stamp.on(table, batch))], ledger)
            yield table

    write_predictions(predictions(), out, kept)
    summary = tally.summary(fitted.about)
    if sink:
        ledger.reconcile(summary.documents, Folder(str(out.absolute().parent)))
    return summary, ledger if sink else None


def _read_ahead(source: Source) -> tuple[int, list[pa.Table] | None]:
    """How many documents there are, and their batches if they are few enough to hold."""
    rows, size, held = 0, 0, []
    for batch in checked_batches(source):
        rows, size = rows + len(batch), size + batch.nbytes
        held += [batch] * (size <= _HELD_BYTES)
    return rows, held if size <= _HELD_BYTES else None
