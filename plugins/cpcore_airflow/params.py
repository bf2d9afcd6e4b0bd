"""The parameters of the DAGs that a person triggers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Param

from cpcore.spec.errors import InputError
from cpcore.spec.locations import locate
from cpcore.spec.settings import Preset
from cpcore.spec.sources import SourceSpec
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


FILES, SERVER = "Columns", "Elasticsearch or OpenSearch"
COMMON = {
    "documents": required("Documents", "A file, a folder or a URL; with a connection, an index."),
    "out": required("Output folder", "A path or a URL."),
    "preset": Param("default", type="string", enum=list(map(str, Preset)), title="Preset"),
}
SOURCE = {
    "text_columns": optional(FILES, "Text columns", "One a line. By default, text.", "array"),
    "id_column": optional(FILES, "Id column", "By default, id or the row number."),
    "connection": optional(SERVER, "Source connection", "The server that holds the index."),
    "query": optional(SERVER, "Query", "Lucene's syntax, or JSON query DSL."),
}


def source_of(params: Mapping[str, Any]) -> SourceSpec:
    where: dict[str, Any]
    if params["connection"]:
        where = {"connection": params["connection"], "index": params["documents"]}
    elif params["query"] or params.get("write_back"):
        raise InputError("`query` and `write_back` need an index. Give its `connection`.")
    else:
        where = {"path": located(params["documents"])}
    text = tuple(params["text_columns"] or ["text"])
    return SourceSpec(**where, query=params["query"], text=text, id=params["id_column"])
