"""Write a workbench's results: a run's folder, and a job file for Airflow."""

import yaml

from cpcore.io.outputs import replacing
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.publish import RunFolder
from cpcore.review.groups import has_dates
from cpcore.spec.settings import CHOICES, Settings, TableFormat
from cpcore.workbench.pile import Pile
from cpcore.workbench.project import ANSWERS, CATEGORIES, EXPORT, Project

JOB = "job.yaml"
FILES = ("predictions.csv", "predictions.parquet", "report.html", "summary.json", JOB)


def export(artifacts: Artifacts, project: Project, pile: Pile) -> None:
    folder = RunFolder(project.folder / EXPORT, TableFormat.CSV)
    with folder.held():
        folder.publish(artifacts, kept_from=pile.source)
        with replacing(folder.path / JOB) as new:
            new.write_text(_job_file(artifacts, project, pile), encoding="utf-8")


def _job_file(artifacts: Artifacts, project: Project, pile: Pile) -> str:
    source, folder = pile.source, project.folder.resolve()
    dated = (name for name, cells in pile.columns.items() if has_dates(cells[:200].to_pylist()))
    time_field = next(dated, None)
    reading = {"id": source.id_column} | vars(source.dialect) | {"is_binding": None}
    chosen = {name: getattr(artifacts.settings, name) for name in CHOICES}
    job = {
        "source": {
            "path": str(source.path.resolve()),
            "text": [source.account.columns.get(name, name) for name in source.text_columns],
            **{name: value for name, value in reading.items() if value},
        },
        "time_field": time_field or "created",
        "categories": str(folder / CATEGORIES),
        **({"examples": str(folder / ANSWERS)} if artifacts.job.examples else {}),
        "store": str(folder / "store"),
        **{
            x: str(own) if x == "preset" else own
            for x, own in chosen.items()
            if own != getattr(Settings(), x)
        },
    }
    advice = "# A job takes its file's name. Point `source` at where new documents arrive.\n"
    advice += "# The documents have no column of dates: name one in `time_field`.\n" * (
        not time_field
    )
    return advice + yaml.safe_dump(job, sort_keys=False, allow_unicode=True)
