"""Say an error in the words of the form or the job file that the user filled in."""

from typing import Any

from cpcore.jobs.wording import JOB_KEYS, reworded

_PARAMETERS = {"--text-column": "text_columns", "--sink": "write_back"}


def for_users(message: str, dag: Any) -> str:
    titles = {name: dag.params.get_param(name).schema.get("title") for name in dag.params}
    names = {name: f'"{title}"' for name, title in titles.items() if title}
    options = {f"--{name.replace('_', '-')}": name for name in names} | _PARAMETERS
    of_form = {option: names[name] for option, name in options.items() if name in names}
    return reworded(message, JOB_KEYS | names | of_form)
