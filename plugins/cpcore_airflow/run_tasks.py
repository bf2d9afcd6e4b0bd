"""The tasks of the DAG `cpcore_run`."""

import logging

from airflow.providers.common.compat.sdk import AirflowSkipException
from airflow.sdk import Context, TaskGroup

from cpcore.pipeline.work import Reference
from cpcore.spec.settings import CHOICES, Settings
from cpcore.spec.sources import SinkSpec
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
    from cpcore.pipeline.recipe import Recipe
    from cpcore_airflow.commands import run

    params = context["params"]
    require(params, "documents", "categories", "out")
    source = source_of(params)
    settings = Settings(**{name: params[name] for name in CHOICES})
    categories, examples = located(params["categories"]), params["examples"]
    examples = located(examples) if examples else None
    rules = tuple(map(located, params["rules"] or []))
    recipe = Recipe(categories, settings, examples, rules, source.text)
    sink = SinkSpec() if params["write_back"] else None
    report = (params["label_column"], params["report_text"])
    return run.start(
        source,
        recipe,
        params["engine"],
        params["shards"],
        located(params["out"]),
        sink,
        connect,
        *report,
    )


def _evaluate(reference: Reference, _context: Context) -> None:
    from cpcore_airflow.commands.run import score_against_gold

    if not (scores := score_against_gold(reference, connect)):
        raise AirflowSkipException("There are no gold labels to score against.")
    log.info("Accuracy %.3f, macro-F1 %.3f", scores.accuracy, scores.macro_f1)


def _report(reference: Reference, _context: Context) -> None:
    from cpcore_airflow.commands.run import publish

    publish(reference, connect)
