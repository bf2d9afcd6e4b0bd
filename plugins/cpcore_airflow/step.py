"""The one operator: call a function on the reference that an earlier task returned."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from airflow.sdk import BaseOperator, Context, TriggerRule
from airflow.sdk.exceptions import AirflowFailException

from cpcore.spec.errors import GateError, InputError, ModelError
from cpcore_airflow.links import JobLink, ReportLink

RETRIES: dict[str, Any] = {
    "retries": 3,
    "retry_delay": timedelta(seconds=20),
    "retry_exponential_backoff": 2.0,
}
# Runs past a stage that its preset leaves out, but not when the whole fit was skipped.
PAST_SKIPS = TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS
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
        except (InputError, ModelError, GateError) as error:
            raise AirflowFailException(str(error)) from None  # No retry would mend these.
