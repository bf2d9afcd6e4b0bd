"""The plugin, which Airflow finds through the package's entry point."""

from functools import cached_property
from typing import Any

from airflow.providers.common.compat.sdk import AirflowPlugin

from cpcore_airflow.links import PREFIX, page_path

_ONLY_OURS = {"dag.tags.name": ["cpcore"]}


class _LazyPages:
    """Every task loads the plugins too, and only the API server needs FastAPI."""

    @cached_property
    def _app(self) -> Any:
        from cpcore_airflow.pages.app import app

        return app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await self._app(scope, receive, send)


class CpcorePlugin(AirflowPlugin):
    name = "cpcore"
    fastapi_apps = [{"name": "cpcore", "app": _LazyPages(), "url_prefix": PREFIX}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "cpcore",
            "href": page_path("{DAG_ID}"),
            "destination": "dag",
            "url_route": "cpcore",
            "applies_to": _ONLY_OURS,
        },
        {
            "name": "Report",
            # In the path, since Airflow 3.1 does not escape the + of a run's id.
            "href": page_path("{DAG_ID}") + "/runs/{RUN_ID}",
            "destination": "dag_run",
            "url_route": "cpcore_report",
            "applies_to": _ONLY_OURS,
        },
    ]
