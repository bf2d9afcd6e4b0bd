"""The parameters of the DAGs that a person triggers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Param

from cpcore.spec.errors import InputError
from cpcore.spec.locations import locate
from cpcore_airflow.job_files import TAG
from cpcore_airflow.step import RETRIES


def triggered_dag(dag_id: str, params: dict[str, Any], doc: str | None) -> DAG:
    return DAG(
        dag_id,
        schedule=None,
        params=params,
        default_args=RETRIES,
        is_paused_upon_creation=False,
        tags={TAG},
        doc_md=doc,
    )


def required(title: str, description: str) -> Param:
    return Param(type="string", minLength=1, title=title, description=description)


def optional(section: str, title: str, description: str, kind: str = "string") -> Param:
    return Param(None, type=["null", kind], section=section, title=title, description=description)


def require(params: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if not "".join(params[name] or "").strip():
            raise InputError(f"The parameter `{name}` is empty. Trigger the DAG with it.")


def located(location: str) -> str:
    return locate(location.strip(), Path.cwd())
