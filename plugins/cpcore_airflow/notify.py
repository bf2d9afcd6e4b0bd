"""Send a job's failures and drift to the Airflow notifiers that its file names."""

import logging
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, cast

from airflow.sdk import BaseNotifier, Context

from cpcore.jobs.job_file import JobSpec, NotifierSpec
from cpcore.spec.errors import InputError

log = logging.getLogger(__name__)


def build_notifier(spec: NotifierSpec) -> BaseNotifier:
    try:
        kind = resolve_name(spec.use)
        if isinstance(kind, type) and issubclass(kind, BaseNotifier):
            return kind(**spec.arguments)
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"Cannot make the notifier {spec.use}: {error}. Fix `notify`.") from None
    raise InputError(f"{spec.use} is not an Airflow notifier. Fix `notify`.")


def notify(job: JobSpec, context: Context, message: str) -> None:
    """A notifier's templates can use `{{ cpcore_message }}`."""
    log.warning("%s", message)
    for spec in job.notify:
        try:
            build_notifier(spec)(cast(Context, {**context, "cpcore_message": message}))
        except Exception:  # One that is down must not silence the others.
            log.exception("The notifier %s failed", spec.use)


def on_failure(job: JobSpec) -> Callable[[Any], None]:
    def tell_of_failure(context: Context) -> None:
        task = context["ti"]
        cause = context.get("exception") or "its worker was lost"
        notify(job, context, f"{task.dag_id}: {task.task_id} failed in {task.run_id}: {cause}")

    return tell_of_failure
