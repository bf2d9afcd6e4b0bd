"""Sort documents into categories given only the categories' names, as `cpcore run` does.

It writes `model/`, `predictions.parquet` and `report.html` to `out`. A run's Report tab shows the
last. Where workers share no disk, give URLs such as `s3://bucket/folder`.
"""

from typing import Any

from airflow.sdk import Param

from cpcore.spec.settings import MAX_SHARDS
from cpcore_airflow.params import COMMON, FILES, SERVER, SOURCE, optional, required, triggered_dag
from cpcore_airflow.run_tasks import add_run_tasks

LABELS, TUNING = "Labelling", "Tuning"
params: dict[str, Any] = {
    **COMMON,
    "categories": required("Categories", "A file with one name a line, or YAML."),
    "multi_label": Param(False, type="boolean", section=LABELS, title="Several labels"),
    "min_score": Param(
        0, type="number", minimum=0, maximum=1, section=LABELS, title="Minimum score"
    ),
    "examples": optional(LABELS, "Examples", "A file of a few labelled rows."),
    "rules": optional(LABELS, "Rules", "Rule files or rule bases, one a line.", "array"),
    "encoder": optional(LABELS, "Encoder", "A hub name or a folder. The default reads English."),
    "language": optional(LABELS, "Language", "Such as de. By default, English."),
    **SOURCE,
    "label_column": optional(FILES, "Gold labels", "For evaluation only. By default, labels."),
    "report_text": Param(True, type="boolean", section=LABELS, title="Quote text in the report"),
    "write_back": Param(False, type="boolean", section=SERVER, title="Write labels into each hit"),
    "engine": optional(SERVER, "Engine connection", "A server to harvest on."),
    "shards": Param(
        2, type="integer", minimum=1, maximum=MAX_SHARDS, section=TUNING, title="Shards"
    ),
    "seed": Param(0, type="integer", minimum=0, maximum=2**32 - 1, section=TUNING, title="Seed"),
}

with triggered_dag("cpcore_run", params, __doc__):
    add_run_tasks()
