"""Cluster short texts and sum each cluster up, as `cpcore summarize` does.

It writes `summaries.parquet` and `clusters.html` to `out`. A run's Report tab shows the second.
"""

from typing import Any

from airflow.sdk import Param

from cpcore.spec.settings import MAX_SHARDS
from cpcore_airflow.params import COMMON, FILES, SOURCE, optional, triggered_dag
from cpcore_airflow.summary_tasks import add_summary_tasks

params: dict[str, Any] = {
    **COMMON,
    **SOURCE,
    "group_column": optional(FILES, "Group column", "Each of its values is clustered apart."),
    "cluster_column": optional(FILES, "Cluster column", "Clusters of your own, to sum up."),
    "banned": optional("Labels", "Banned words", "One a line. No label has them.", "array"),
    "encoder": optional("Labels", "Encoder", "A hub name or a folder. The default reads English."),
    "language": optional("Labels", "Language", "Such as de. By default, it is guessed."),
    "shards": Param(
        4,
        type="integer",
        minimum=1,
        maximum=MAX_SHARDS,
        title="Most tasks",
        description="Each group has a task of its own, up to this many.",
    ),
}

with triggered_dag("cpcore_summarize", params, __doc__):
    add_summary_tasks()
