"""Where job files are, and what their DAGs are called."""

from pathlib import Path

from airflow.providers.common.compat.sdk import conf

from cpcore.jobs.job_file import JobSpec, load_job

TAG = "cpcore"
TRAIN, SCORE = "train", "score"


def jobs_folder() -> Path:
    default = Path(str(conf.get("core", "dags_folder")), "jobs")
    return Path(conf.get("cpcore", "jobs_folder", fallback=None) or default)


def job_files(folder: Path) -> list[Path]:
    found = (path for path in folder.glob("*") if path.suffix.lower() in {".yaml", ".yml"})
    return sorted(path for path in found if not path.name.startswith("."))


def dag_id_of(name: str, role: str) -> str:
    return f"cpcore_{name}_{role}"


def job_of(dag_id: str) -> JobSpec | None:
    for path in job_files(jobs_folder()):
        if dag_id in {dag_id_of(path.stem, role) for role in (TRAIN, SCORE)}:
            return load_job(path)
    return None
