"""Buttons on each task that lead to cpcore's pages."""

from typing import Any
from urllib.parse import urlencode, urlsplit

from airflow.providers.common.compat.sdk import conf
from airflow.sdk import BaseOperatorLink

PREFIX = "/cpcore"


def base_path() -> str:
    return str(urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/"))


def page_path(dag_id: str) -> str:
    return f"{base_path()}{PREFIX}/{dag_id}"


class JobLink(BaseOperatorLink):
    name = "cpcore"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return page_path(ti_key.dag_id)


class ReportLink(BaseOperatorLink):
    name = "Report"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return f"{page_path(ti_key.dag_id)}/report?{urlencode({'run_id': ti_key.run_id})}"
