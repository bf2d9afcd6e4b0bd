"""The one operator: call a function on the reference that an earlier task returned."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from airflow.providers.common.compat.sdk import AirflowFailException
from airflow.sdk import BaseOperator, Context, TriggerRule

from cpcore.spec.errors import CpcoreError
from cpcore_airflow.links import JobLink, ReportLink
from cpcore_airflow.messages import for_users

RETRIES: dict[str, Any] = {
    "retries": 3,
    "retry_delay": timedelta(seconds=20),
    "retry_exponential_backoff": True,
}
# Runs past a stage that its preset leaves out, but not when the whole fit was skipped.
PAST_SKIPS = TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS
CAUSE = "cause"  # the XCom with a failure's message, for the job's page
_SHARD_NAME = "shard {{ task.given.shard + 1 }} of {{ task.given.shards }}"


class Step(BaseOperator):
    template_fields = ("given",)
    operator_extra_links = (JobLink(), ReportLink())

    def __init__(
        self, *, python_callable: Callable[[Any, Context], Any], given: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.python_callable = python_callable
        self.given = given

    @classmethod
    def for_each_shard(cls, shards: BaseOperator, **kwargs: Any) -> Any:
        return cls.partial(map_index_template=_SHARD_NAME, **kwargs).expand(given=shards.output)

    def execute(self, context: Context) -> Any:
        # A task that is not mapped is given every shard's reference, and any one will do.
        reference = self.given[0] if isinstance(self.given, list) else self.given
        try:
            return self.python_callable(reference, context)
        except CpcoreError as error:
            message = for_users(str(error), context["dag"])
            context["ti"].xcom_push(CAUSE, message)
            if error.is_lasting:
                raise AirflowFailException(message) from None
            raise
