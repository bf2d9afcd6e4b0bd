"""The tasks of the DAG `cpcore_run`."""

import logging

from airflow.sdk import Context, TaskGroup
from airflow.sdk.exceptions import AirflowSkipException

from cpcore.operations.work import Reference
from cpcore.spec.jobs import SinkSpec
from cpcore.spec.settings import CHOICES, Settings
from cpcore_airflow.connections import connect
from cpcore_airflow.params import located, require, source_of
from cpcore_airflow.stage_tasks import add_stages
from cpcore_airflow.step import Step

log = logging.getLogger(__name__)


def add_run_tasks() -> None:
    read, predict = add_stages(_read, "predict")
    for group, step in (("evaluate", _evaluate), ("report", _report)):
        with TaskGroup(group):
            predict >> Step(task_id=group, python_callable=step, given=read.output)


def _read(_given: None, context: Context) -> list[Reference]:
    from cpcore.operations import single_run
    from cpcore.operations.fitting import Fit

    params = context["params"]
    require(params, "documents", "categories", "out")
    source = source_of(params)
    settings = Settings(**{name: params[name] for name in CHOICES})
    categories, examples = located(params["categories"]), params["examples"]
    examples = located(examples) if examples else None
    rules = tuple(map(located, params["rules"] or []))
    fit = Fit(
        categories, settings, params["engine"], params["shards"], examples, source.text, rules
    )
    sink = SinkSpec() if params["write_back"] else None
    report = (params["label_column"], params["report_text"])
    return single_run.start(source, fit, located(params["out"]), sink, connect, *report)


def _evaluate(reference: Reference, _context: Context) -> None:
    from cpcore.operations.single_run import score_against_gold

    if not (scores := score_against_gold(reference, connect)):
        raise AirflowSkipException("There are no gold labels to score against.")
    log.info("Accuracy %.3f, macro-F1 %.3f", scores.accuracy, scores.macro_f1)


def _report(reference: Reference, _context: Context) -> None:
    from cpcore.operations.single_run import publish

    publish(reference, connect)
