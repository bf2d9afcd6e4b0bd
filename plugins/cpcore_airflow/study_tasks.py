"""The tasks of the DAG `cpcore_reproduce`."""

import logging

from airflow.sdk import Context

from cpcore.pipeline.work import Reference
from cpcore_airflow.params import located, require
from cpcore_airflow.step import Step

log = logging.getLogger(__name__)


def add_study_tasks() -> None:
    plan = Step(task_id="plan", python_callable=_plan)
    trials = Step.for_each_shard(plan, task_id="trials", python_callable=_trials)
    trials >> Step(task_id="tables", python_callable=_tables, given=plan.output)


def _plan(_given: None, context: Context) -> list[Reference]:
    from cpcore_airflow.commands.reproduce import start

    params = context["params"]
    require(params, "corpora", "out")
    corpora, rules = (list(map(located, params[name] or [])) for name in ("corpora", "rules"))
    return start(corpora, params["variants"] or [], params["seeds"], rules, located(params["out"]))


def _trials(reference: Reference, _context: Context) -> None:
    from cpcore_airflow.commands.reproduce import run_part

    run_part(reference)


def _tables(reference: Reference, _context: Context) -> None:
    from cpcore_airflow.commands.reproduce import write_tables

    log.info("%s", write_tables(reference))
