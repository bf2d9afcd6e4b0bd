"""Messages name the command line's options. Say them as a job's file, or a form, does."""

import re
from collections.abc import Mapping

JOB_KEYS = {
    "--text-column": "source.text",
    "--id-column": "source.id",
    "--query": "source.query",
    "--encoding": "source.encoding",
    "--separator": "source.separator",
    "--label-column": "training.label_column",
    "--work-dir": "store",
}
_OPTION = re.compile(r"(?<![\w'-])--[a-z][a-z-]*(?: \(\w+ in Python\))?")


def in_job_words(message: str) -> str:
    return reworded(message, JOB_KEYS)


def reworded(message: str, names: Mapping[str, str]) -> str:
    """`names` are by option, or by a word between backticks."""

    def name_of(found: re.Match[str]) -> str:
        option = found[0].partition(" ")[0]
        return names.get(option, option.removeprefix("--").replace("-", "_"))

    named = _OPTION.sub(name_of, message)
    return re.sub(r"`([^`]*)`", lambda found: names.get(found[1], found[1]), named)
